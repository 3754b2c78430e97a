#include "emulator/platform.hpp"

#define NAME convert
#include "cuda/kernels/convert.cu" // NOLINT(bugprone-suspicious-include)
