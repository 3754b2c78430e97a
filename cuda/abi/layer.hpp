// What the host tells the kernel that draws a layer on a picture, the canvas. docs/design.md has the figure.
#pragma once

#include "cuda/abi/cursor.hpp"
#include "cuda/abi/params.hpp"

namespace pixfuse::gpu {

// What is drawn starts and ends on multiples of these, which are whole vectors of every plane.
constexpr int layer_grid_x = 2 * block_width;
constexpr int layer_grid_y = block_height;

// A thread that copies takes this much of a plane, and so many of them lie side by side.
constexpr int copy_piece_bytes = 16;
constexpr int copy_piece_rows = 4;
constexpr int copy_columns = 64;

// Where a chroma sample lies among its two pixels, along one direction.
enum Site : int { not_subsampled, on_first, between_both, on_second };
enum CanvasAlpha : int { alpha_is_kept, straight_alpha, premultiplied_alpha };

struct LayerConstants {
    // The writer's layout is the canvas's, and the tiling is the launch's. The rest converts an overlay to the canvas's
    // colour, on the pixel grid.
    Constants engine;
    int cursor;        // else it is an overlay
    int premultiplied; // the overlay is
    CanvasAlpha canvas_alpha;
    Site site_x, site_y;
};

// A pixel in shared memory has its premultiplied colour and its alpha. A cursor's has four more words, for XOR.
constexpr int cover_words(bool cursor) { return cursor ? 8 : 4; }
// Each pixel block has a spare pixel after it, so that neighbouring threads start in different banks.
constexpr int cover_row_pixels(int blocks_x) { return (blocks_x + 1) * (block_width + 1); }
constexpr int cover_rows(int blocks_y) { return (blocks_y + 1) * block_height; }

// A scan leaves four words, each the largest that any thread found: how far the visible pixels reach to the left of
// scan_origin and above it, and their right and bottom edges. So zeros mean that there are none.
constexpr int scan_origin = 1 << 16;

struct LayerParams {
    Picture from, to;        // the same when drawing in place
    Box bounds;              // of the pixels whose samples may change
    int tile_blocks;         // the launch's first blocks, which draw. Any others copy
    int first_copy_block[4]; // by plane
    int copies;
    CursorParams cursor;
    // An overlay alone has these.
    int x, y;
    float opacity;
    int scans;     // this launch only finds the overlay's visible box
    u8 *found_box; // null, or where it is left
    Params engine;
};

} // namespace pixfuse::gpu
