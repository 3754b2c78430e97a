#include "emulator/platform.hpp"

#define NAME batch
#include "cuda/kernels/batch.cu" // NOLINT(bugprone-suspicious-include)
