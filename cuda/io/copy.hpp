// Copies the canvas, all but the area that the same launch draws.
#pragma once

#include "cuda/abi/layer.hpp"
#include "cuda/io/row_registers.hpp"

namespace pixfuse::gpu {

// For a piece that is misaligned, ends its row early or meets the area.
DEVICE void copy_bytes(const u8 *from, u8 *to, int begin, int end, int skip_begin, int skip_end)
{
    const bool has_words = (reinterpret_cast<u64>(from) | reinterpret_cast<u64>(to)) % 4 == 0;
    ROLLED
    for (int at = begin; at < end; at++) {
        if (at >= skip_begin && at < skip_end) {
            at = skip_end - 1;
        } else if (has_words && at % 4 == 0 && at + 4 <= end) {
            store<1>(to + at, load<1>(from + at));
            at += 3;
        } else {
            store_u8(to + at, load_u8(from + at));
        }
    }
}

// A thread has all its loads under way before the first store.
DEVICE void copy_around(const Constants &k, const LayerParams &p, const Box &area, int thread)
{
    const Layout &layout = k.writer.layout;
    int plane = 0, block_row_bytes = layout.block_row_bytes[0], sub_y = 0;
    UNROLL
    for (int i = 1; i < 4; i++)
        if (layout.block_row_bytes[i] && block_index_x() >= p.first_copy_block[i]) {
            plane = i;
            block_row_bytes = layout.block_row_bytes[i];
            sub_y = is_chroma(i) ? layout.sub_y : 0;
        }
    const int row_bytes = p.to.row_bytes[plane];
    const u32 index = block_index_x() - p.first_copy_block[plane];
    const u32 across = u32(row_bytes - 1) / (copy_columns * copy_piece_bytes) + 1;
    const int begin = int(index % across * copy_columns + u32(thread) % copy_columns) * copy_piece_bytes;
    const int top = int((index / across * k.tiling.threads + thread) / copy_columns) * copy_piece_rows;
    const int end = min(begin + copy_piece_bytes, row_bytes);
    const int bottom = min(top + copy_piece_rows, sub_y ? p.to.chroma_height : p.to.height);
    const Box drawn{int(u32(area.left) / block_width) * block_row_bytes, area.top >> sub_y,
                    int(u32(area.right) / block_width) * block_row_bytes, area.bottom >> sub_y};

    const auto is_drawn = [&](int y) { return y >= drawn.top && y < drawn.bottom; };
    const bool beside = end <= drawn.left || begin >= drawn.right;
    const bool whole = beside || (begin >= drawn.left && end <= drawn.right);
    if (layout.aligned && end == begin + copy_piece_bytes && whole) {
        const auto is_copied = [&](int y) { return y < bottom && (beside || !is_drawn(y)); };
        Words<4> words[copy_piece_rows] = {};
        UNROLL
        for (int i = 0; i < copy_piece_rows; i++)
            if (is_copied(top + i))
                words[i] = load<4>(row_of(p.from, plane, top + i) + begin);
        UNROLL
        for (int i = 0; i < copy_piece_rows; i++)
            if (is_copied(top + i))
                store<4>(row_of(p.to, plane, top + i) + begin, words[i]);
        return;
    }
    ROLLED
    for (int y = top; y < bottom; y++)
        copy_bytes(row_of(p.from, plane, y), row_of(p.to, plane, y), begin, end, drawn.left,
                   is_drawn(y) ? drawn.right : 0);
}

} // namespace pixfuse::gpu
