// How the host describes a cursor to the layer kernel.
#pragma once

#include "cuda/abi/params.hpp"

namespace pixfuse::gpu {

constexpr int cursor_max_rings = 6;

// Premultiplied, in the picture's own R'G'B'.
// A negative alpha marks a texel that XORs the picture with `rgb`, 0 to 255.
struct CursorTexel {
    float rgb[3];
    float alpha;
};

enum class CursorFilter { tent, nearest, cubic };

// One of the shape's axes. The pixel at (box.left + i, box.top + j) looks at texel `start + per_x i + per_y j`.
struct CursorAxis {
    float start, per_x, per_y;
    float reach;      // of the filter, in texels
    float narrowness; // 1 / the filter's widening
    int size;
};

struct CursorSprite {
    const u8 *texels;
    Box box;
    CursorAxis u, v;
    CursorFilter filter;
    float opacity;
};

struct CursorRing {
    int x, y;           // the pixel that holds the centre
    float dx, dy;       // from the centre to that pixel's own
    float outer, inner; // radii; `inner` is below -0.5 for a disc
    CursorTexel colour;
};

struct CursorColours {
    Transform to_canvas;    // from R'G'B' to fractions of the largest code
    Transform to_rgb;       // from codes
    float neutral;          // the code of the chroma that gray lacks
    float white, per_white; // the R'G'B' value that inverts to black, and its reciprocal
};

struct CursorParams {
    Box clip;
    CursorSprite sprite;
    CursorColours colours;
    int inverts; // some of the sprite's texels do
    int ring_count;
    CursorRing rings[cursor_max_rings];
};

} // namespace pixfuse::gpu
