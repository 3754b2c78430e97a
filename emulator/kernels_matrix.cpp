#include "emulator/platform.hpp"

#define NAME matrix
#include "cuda/kernels/matrix.cu" // NOLINT(bugprone-suspicious-include)
