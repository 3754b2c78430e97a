// Copies the picture in the launch that draws on it. A tile copies its own bytes, and other blocks all the rest.
#pragma once

#include "cuda/abi/cursor_params.hpp"
#include "cuda/platform/device.hpp"

namespace pixfuse::gpu {

DEVICE const u8 *source_row(const CursorRows &rows, int y) { return rows.from + i64(y) * rows.from_pitch; }
DEVICE u8 *target_row(const CursorRows &rows, int y) { return rows.to + i64(y) * rows.to_pitch; }

// The bytes and rows of a plane that hold a box of pixels, whose edges are even.
DEVICE CursorBox bytes_of(const CursorPlane &plane, const CursorBox &box)
{
    return {(box.left >> 1) * plane.pair_bytes, box.top >> plane.sub_y,
            min((box.right >> 1) * plane.pair_bytes, plane.row_bytes), min(box.bottom >> plane.sub_y, plane.row_count)};
}

DEVICE void copy_tile(const CursorParams &p, const CursorBox &tile, int column, int row)
{
    UNROLL
    for (int i = 0; i < 4; i++) {
        const CursorPlane &plane = p.planes[i];
        const CursorBox box = bytes_of(plane, tile);
        const int y = box.top + row;
        if (i < p.plane_count && y < box.bottom) {
            for (int at = box.left + column; at < box.right; at += cursor_block_side)
                store_u8(target_row(plane.rows, y) + at, load_u8(source_row(plane.rows, y) + at));
        }
    }
}

// For a piece that is misaligned, ends its row early or meets the tiles.
DEVICE void copy_piece(const CursorRows &rows, int y, int begin, int end, int skip_begin, int skip_end)
{
    const u8 *from = source_row(rows, y);
    u8 *to = target_row(rows, y);
    const bool has_words = (reinterpret_cast<u64>(from) | reinterpret_cast<u64>(to)) % 4 == 0;
    for (int at = begin; at < end; at++) {
        if (has_words && at % 4 == 0 && at + 4 <= end && (at + 4 <= skip_begin || at >= skip_end)) {
            store<1>(to + at, load<1>(from + at));
            at += 3;
        } else if (at < skip_begin || at >= skip_end) {
            store_u8(to + at, load_u8(from + at));
        }
    }
}

// A thread takes 16 bytes of each of four rows, and has all its loads under way before the first store.
DEVICE void copy_around_tiles(const CursorParams &p, int block, int thread)
{
    constexpr int piece = 16;
    constexpr int columns = cursor_copy_bytes / piece;
    constexpr int pieces = cursor_copy_rows * columns / cursor_threads;

    CursorPlane plane = p.planes[0];
    UNROLL
    for (int i = 1; i < 4; i++)
        if (i < p.plane_count && block >= p.planes[i].first_block)
            plane = p.planes[i];

    const u32 index = block - plane.first_block;
    const u32 block_columns = u32(plane.row_bytes + cursor_copy_bytes - 1) / cursor_copy_bytes;
    const int begin = int(index % block_columns * cursor_copy_bytes + u32(thread) % columns * piece);
    const int top = int(index / block_columns * cursor_copy_rows + u32(thread) / columns * pieces);
    const int end = min(begin + piece, plane.row_bytes);
    const int bottom = min(top + pieces, plane.row_count);
    const CursorBox tiles = bytes_of(plane, p.tiles);

    const bool meets_tiles = begin < tiles.right && end > tiles.left && top < tiles.bottom && bottom > tiles.top;
    if (p.aligned && end == begin + piece && !meets_tiles) {
        Words<4> words[pieces] = {};
        UNROLL
        for (int i = 0; i < pieces; i++)
            if (top + i < bottom)
                words[i] = load<4>(source_row(plane.rows, top + i) + begin);
        UNROLL
        for (int i = 0; i < pieces; i++)
            if (top + i < bottom)
                store<4>(target_row(plane.rows, top + i) + begin, words[i]);
        return;
    }
    for (int y = top; y < bottom; y++)
        copy_piece(plane.rows, y, begin, end, tiles.left, y >= tiles.top && y < tiles.bottom ? tiles.right : 0);
}

} // namespace pixfuse::gpu
