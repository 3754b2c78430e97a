#include "emulator/platform.hpp"

#define NAME cursor
#include "cuda/kernels/cursor.cu" // NOLINT(bugprone-suspicious-include)
