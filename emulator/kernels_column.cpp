#include "emulator/platform.hpp"

#define NAME column
#include "cuda/kernels/column.cu" // NOLINT(bugprone-suspicious-include)
