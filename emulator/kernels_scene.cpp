#include "emulator/platform.hpp"

#define NAME scene
#include "cuda/kernels/scene.cu" // NOLINT(bugprone-suspicious-include)
