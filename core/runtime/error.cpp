#include "core/runtime/error.hpp"

#include <cstdarg>

namespace pixfuse {

void fail(pixfuse_status status, const char *format, ...)
{
    Error error;
    error.details.status = status;
    va_list values;
    va_start(values, format);
    std::vsnprintf(error.details.message, sizeof error.details.message, format, values);
    va_end(values);
    throw error;
}

} // namespace pixfuse
