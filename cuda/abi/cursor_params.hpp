// What the host tells the cursor kernel.
#pragma once

#include "cuda/abi/types.hpp"

namespace pixfuse::gpu {

// A block draws a square tile. One more pixel all round serves the chroma taps that reach past it.
constexpr int cursor_block_side = 16;
constexpr int cursor_tile_side = cursor_block_side - 2;
constexpr int cursor_threads = cursor_block_side * cursor_block_side;
constexpr int cursor_shared_words = 8; // for each thread

// Or else it copies this much of one plane.
constexpr int cursor_copy_bytes = 1024;
constexpr int cursor_copy_rows = 16;

constexpr int cursor_max_rings = 6;

struct CursorConstants {
    int channels;     // 1 or 3
    int wide;         // a sample lies in two bytes
    int sub_x, sub_y; // log2 of chroma subsampling
};

// Premultiplied, in the picture's own R'G'B'.
// A negative alpha marks a texel that XORs the picture with `rgb`, 0 to 255.
struct CursorTexel {
    float rgb[3];
    float alpha;
};

// `right` and `bottom` lie outside.
struct CursorBox {
    int left, top, right, bottom;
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
    CursorBox box;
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

// `from` is `to` when drawing in place.
struct CursorRows {
    const u8 *from;
    u8 *to;
    int from_pitch, to_pitch;
};

struct CursorChannel {
    CursorRows rows; // at the first byte of the first sample
    int step_bytes, shift;
};

struct CursorPlane {
    CursorRows rows;
    int row_bytes, row_count;
    int pair_bytes; // for two pixels across
    int sub_y;
    int first_block; // of those that copy it
};

struct CursorColours {
    float to_codes[3][3], to_rgb[3][3];
    float black[3];         // codes
    float white, per_white; // the R'G'B' value that inverts to black, and its reciprocal
    u32 top_code;
    int site_x, site_y; // of chroma in its block, in half pixels; 0 if it is not subsampled
};

struct CursorParams {
    int width, height;
    CursorBox tiles; // starts on even pixels, and is whole tiles in size
    int tile_columns, tile_count;
    CursorBox clip;
    CursorSprite sprite;
    CursorColours colours;
    CursorChannel channels[3];
    int ring_count;
    int plane_count; // to copy
    int aligned;     // to 16 bytes
    CursorPlane planes[4];
    CursorRing rings[cursor_max_rings];
};

} // namespace pixfuse::gpu
