#define NAME tile
#include "cuda/tile.cu" // NOLINT(bugprone-suspicious-include)
