#include "emulator/platform.hpp"

#define NAME deband
#include "cuda/kernels/deband.cu" // NOLINT(bugprone-suspicious-include)
