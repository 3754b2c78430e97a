#define NAME matrix
#include "cuda/matrix.cu" // NOLINT(bugprone-suspicious-include)
