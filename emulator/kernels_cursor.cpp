#define NAME cursor
#include "cuda/cursor.cu" // NOLINT(bugprone-suspicious-include)
