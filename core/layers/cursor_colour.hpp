// How a cursor's sRGB colours become a picture's samples.
#pragma once

#include "core/colour/matrices.hpp"
#include "cuda/abi/cursor.hpp"

namespace pixfuse {

// From sRGB to the picture's own R'G'B'.
class CursorLight {
public:
    CursorLight() = default;
    CursorLight(pixfuse_transfer transfer, pixfuse_primaries primaries, float white_nits);

    bool is_for(pixfuse_transfer transfer, pixfuse_primaries primaries, float white_nits) const;
    bool changes_colours() const { return changes_colours_; }
    double white() const { return white_; }

    // Both are premultiplied.
    gpu::CursorTexel operator()(const gpu::CursorTexel &srgb) const;

private:
    Vec3 convert(Vec3 srgb) const;

    pixfuse_transfer transfer_ = PIXFUSE_TRANSFER_UNSPECIFIED;
    pixfuse_primaries primaries_ = PIXFUSE_PRIMARIES_UNSPECIFIED;
    float white_nits_ = 0;
    bool changes_colours_ = false;
    Affine linear_;
    double white_ = 1;
};

// Refuses a description that is wrong, or a picture that the kernel cannot draw on.
const Format &cursor_target_format(const pixfuse_desc &desc);

gpu::CursorColours cursor_colours(const pixfuse_desc &desc, const CursorLight &light);

} // namespace pixfuse
