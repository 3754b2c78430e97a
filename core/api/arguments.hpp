// What the C functions share in checking their arguments.
#pragma once

#include <algorithm>
#include <cstring>

#include "core/runtime/error.hpp"

namespace pixfuse {

template <class T>
T &given(T *pointer, const char *name)
{
    PIXFUSE_REQUIRE(pointer, "`%s` is null", name);
    return *pointer;
}

// Element `index` of an array of structs that start with their size, as the program was built. A later release gives
// the fields that a smaller one lacks their default of zero.
template <class T>
T sized_struct(const T *array, size_t index, size_t least_size, const char *noun)
{
    constexpr size_t largest_size = 4096;
    const size_t size = array->size;
    const char *bytes = reinterpret_cast<const char *>(array) + index * size;
    const size_t known = std::min(size, sizeof(T));
    T own{};
    const bool is_plausible = size >= least_size && size <= largest_size;
    if (is_plausible)
        std::memcpy(&own, bytes, known);
    PIXFUSE_REQUIRE(is_plausible && own.size == size,
                    "%s %zu has a size of %zu; set each %s's `size` to sizeof(pixfuse_%s)", noun, index,
                    is_plausible ? own.size : size, noun, noun);
    if (std::any_of(bytes + known, bytes + size, [](char byte) { return byte != 0; }))
        fail(PIXFUSE_ERROR_UNSUPPORTED, "%s %zu sets a field that pixfuse %s does not have; use a later pixfuse", noun,
             index, PIXFUSE_VERSION);
    return own;
}

} // namespace pixfuse
