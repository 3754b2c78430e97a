#include "emulator/platform.hpp"

#define NAME tile
#include "cuda/kernels/tile.cu" // NOLINT(bugprone-suspicious-include)
