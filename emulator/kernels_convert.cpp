#define NAME convert
#include "cuda/convert.cu" // NOLINT(bugprone-suspicious-include)
