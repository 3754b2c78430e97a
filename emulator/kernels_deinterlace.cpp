#include "emulator/platform.hpp"

#define NAME deinterlace
#include "cuda/kernels/deinterlace.cu" // NOLINT(bugprone-suspicious-include)
