#include "emulator/platform.hpp"

#define NAME layer
#include "cuda/kernels/layer.cu" // NOLINT(bugprone-suspicious-include)
