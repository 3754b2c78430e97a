// Where a cursor falls on a picture.
#pragma once

#include "core/layers/cursor_shape.hpp"
#include "core/picture/format.hpp"

namespace pixfuse {

// Checks the state, and fills in the clip, the sprite and the rings, whose colours are still sRGB. Gives the pixels
// whose samples may change.
gpu::Box place_cursor(gpu::CursorParams &params, const Format &format, const pixfuse_desc &desc,
                      const CursorShape &shape, const pixfuse_cursor_state &state);

} // namespace pixfuse
