// Where a cursor falls on a picture, and which blocks of threads draw and copy what.
#pragma once

#include "core/layers/cursor_shape.hpp"
#include "core/picture/format.hpp"

namespace pixfuse {

// Checks the state, and fills in the size, tiles, clip, sprite and rings. The rings' colours are still sRGB.
gpu::CursorParams place_cursor(const Format &format, const pixfuse_desc &desc, const CursorShape &shape,
                               const pixfuse_cursor_state &state);

// Fills in the channels and, if there is a `src` to copy, the planes. Gives the number of blocks.
unsigned address_cursor(gpu::CursorParams &params, const Format &format, const pixfuse_planes *src,
                        const pixfuse_planes &dst);

} // namespace pixfuse
