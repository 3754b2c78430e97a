#include "emulator/platform.hpp"

#define NAME staged
#include "cuda/kernels/staged.cu" // NOLINT(bugprone-suspicious-include)
