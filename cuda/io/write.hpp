// Rounds a pixel block and writes it in any format.
#pragma once

#include "cuda/io/row_registers.hpp"

namespace pixfuse::gpu {

// The pixel block that a thread makes.
struct ThreadPos {
    int x, y;        // in pixel blocks, or for x in halves of them if the writer has those
    int column, row; // in the tile
    bool active;     // within the tile and the picture
};

// The 8x8 Bayer matrix is the exclusive or of a part for the column and a part for the row.
DEVICE u32 dither_column(u32 x) { return (x & 1) << 5 | (x & 2) << 2 | (x & 4) >> 1; }
DEVICE u32 dither_row(u32 y) { return dither_column(y) | dither_column(y) >> 1; }

// Where a row of one channel lies, in that channel's samples.
struct RowPos {
    int x, width;
    int grid; // x is a multiple of this
    int frame_y;
    int inside_from, inside_to; // the columns of the pixel block that are not border
};

DEVICE RowPos row_pos(const Constants &k, const Field &field, int c, int block_x, int y)
{
    const int sub_x = is_chroma(c) ? k.writer.layout.sub_x : 0;
    const int sub_y = is_chroma(c) ? k.writer.layout.sub_y : 0;
    const int grid = block_width >> sub_x >> k.writer.halves;
    const int x = block_x * grid;
    const bool inside =
        y + sub_y >= field.rect_top && (sub_y ? y / 2 < field.chroma_rect_bottom : y < field.rect_bottom);
    return {x,
            field.dst.width,
            grid,
            k.fields == 2 ? (y >> sub_y) * 2 + block_index_z() : y >> sub_y,
            (field.rect_left >> sub_x) - x,
            inside ? ((field.rect_right + sub_x) >> sub_x) - x : 0};
}

// Adds 1 + k / 64 codes. The colour stage has already taken dither_bias off.
DEVICE void dither_values(float *values, const RowPos &row, float code)
{
    UNROLL
    for (int i = 0; i < block_width; i++) {
        // Adding i to x is an exclusive or, unless it carries into the third bit.
        const int carried = row.grid == 2 ? i & 2 : 0;
        const u32 start = as_bits(1.0F) | (dither_row(row.frame_y) ^ dither_column(row.x + carried)) << 17;
        values[i] = fma(as_float(start ^ dither_column(i - carried) << 17), code, values[i]);
    }
}

// Dithers and saturates a channel. Called straight after its last product, the saturation is free.
DEVICE void bound_channel(PixelBlock &pixels, const Constants &k, const Params &p, const Field &field, int c,
                          const ThreadPos &pos)
{
    UNROLL
    for (int r = 0; r < block_height; r++) {
        float *values = pixels.value[c][r];
        if (c < 3 && k.writer.dither)
            dither_values(values, row_pos(k, field, c, pos.x, pos.y * block_height + r), p.output_code);
        if (k.writer.layout.kind != float_samples || k.writer.clamp) {
            UNROLL
            for (int i = 0; i < block_width; i++)
                values[i] = saturate(values[i]);
        }
    }
}

DEVICE void pack(RowRegisters &regs, float *values, const Constants &k, const Params &p, int c, const RowPos &row)
{
    const Writer &writer = k.writer;
    const Channel &channel = writer.layout.channel[c];
    const bool floating = writer.layout.kind == float_samples;
    const u32 top = floating ? 0 : (1U << channel.bits) - 1;
    const auto each_value = [&](auto change) {
        UNROLL
        for (int i = 0; i < block_width; i++)
            values[i] = change(values[i], i);
    };

    if (c < 3 && writer.rescale)
        each_value([&](float value, int) { return fma(value, p.float_gain[c], p.float_offset[c]); });
    if (writer.tidy_nan) // CPUs and GPUs make different NaNs
        each_value([](float value, int) { return (as_bits(value) << 1) > 0xff000000 ? as_float(0x7fffffff) : value; });
    if (writer.border && (writer.border != rare_border || row.inside_from > 0 || row.inside_to < block_width))
        each_value([&](float value, int i) { return i >= row.inside_from && i < row.inside_to ? value : p.border[c]; });

    if (c == 0 && writer.layout.sub_x && !writer.layout.channel[1].plane) // the spare luma of packed 4:2:2
        each_value([&](float value, int i) { return i % 2 && row.x + i == row.width ? values[i & ~1] : value; });

    u32 codes[block_width];
    const auto encode = [&](auto code_of) {
        UNROLL
        for (int i = 0; i < block_width; i++)
            codes[i] = code_of(values[i]);
    };
    if (!floating)
        encode([&](float value) { return round_product(value, top); });
    else if (channel.bits == 32)
        encode([](float value) { return as_bits(value); });
    else
        encode([&](float value) { return short_float_bits(writer.layout, value); });

    const auto insert = [&](int from) {
        UNROLL
        for (int i = from; i < from + block_width / 2; i++) {
            const u32 bit = bit_of(channel, i);
            regs.set(bit / 32, regs.get(bit / 32) + (codes[i] << bit % 32));
        }
    };
    insert(0);
    if (!(is_chroma(c) && writer.layout.sub_x))
        insert(block_width / 2);
}

template <int MaxWords>
DEVICE void store_plane(const RowRegisters &regs, const Writer &writer, const Picture &picture, int plane,
                        const ThreadPos &pos, int y)
{
    const int bytes = writer.layout.block_row_bytes[plane];
    if (!writer.halves) {
        store_piece<MaxWords>(regs, writer.layout, picture, plane, 0, bytes, pos.x, y);
        return;
    }
    if (pos.column > 0)
        store_piece<half_row_words>(regs, writer.layout, picture, plane, 0, bytes / 2, pos.x, y);
    store_piece<half_row_words>(regs, writer.layout, picture, plane, bytes / 8, bytes / 2, pos.x + 1, y);
}

DEVICE void store_row(const RowRegisters &regs, const Constants &k, const Picture &picture, const ThreadPos &pos, int y,
                      bool has_chroma)
{
    const int chroma_y = y >> k.writer.layout.sub_y;
    store_plane<first_plane_words>(regs, k.writer, picture, 0, pos, y);
    // The second field may have a chroma row fewer than its luma needs.
    if (has_chroma && (k.fields == 1 || chroma_y < picture.chroma_height)) {
        store_plane<other_plane_words>(regs, k.writer, picture, 1, pos, chroma_y);
        store_plane<other_plane_words>(regs, k.writer, picture, 2, pos, chroma_y);
    }
    store_plane<other_plane_words>(regs, k.writer, picture, 3, pos, y);
}

DEVICE void write_block(PixelBlock &pixels, const Constants &k, const Params &p, const Field &field,
                        const ThreadPos &pos)
{
    const Layout &layout = k.writer.layout;
    UNROLL
    for (int r = 0; r < block_height; r++) {
        const int y = pos.y * block_height + r;
        if (r && y >= field.dst.height)
            break;
        const bool has_chroma = !(layout.sub_y && r);
        RowRegisters regs;
        UNROLL
        for (int word = 0; word < row_register_count; word++)
            regs.set(word, 0);
        UNROLL
        for (int c = 0; c < 4; c++)
            if (layout.channel[c].bits && (has_chroma || !is_chroma(c)))
                pack(regs, pixels.value[c][r], k, p, c, row_pos(k, field, c, pos.x, y));
        store_row(regs, k, field.dst, pos, y, has_chroma);
    }
}

} // namespace pixfuse::gpu
