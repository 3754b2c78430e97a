// A cursor's shape in the one form that the kernel reads.
#pragma once

#include <vector>

#include "cuda/abi/cursor.hpp"
#include "pixfuse.h"

namespace pixfuse {

struct CursorShape {
    int width = 0, height = 0;
    std::vector<gpu::CursorTexel> texels; // sRGB
    gpu::Box ink{};                       // round those that are not clear
    bool inverts = false;                 // some of them XOR the picture

    CursorShape() = default;
    explicit CursorShape(const pixfuse_cursor_shape &shape);
};

} // namespace pixfuse
