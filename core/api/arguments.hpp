// What the C functions share in checking their arguments.
#pragma once

#include "core/runtime/error.hpp"

namespace pixfuse {

template <class T>
T &given(T *pointer, const char *name)
{
    PIXFUSE_REQUIRE(pointer, "`%s` is null", name);
    return *pointer;
}

} // namespace pixfuse
