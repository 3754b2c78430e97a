// Rounds a unit and writes it in any format.
#pragma once

#include "cuda/io/row_registers.hpp"

namespace pixfuse::gpu {

// The unit that a thread makes.
struct Seat {
    int x, y;        // in units, or for x in halves of them if the writer has those
    int column, row; // in the tile
    bool active;     // within the tile and the picture
};

// The 8x8 Bayer matrix is the exclusive or of a part for the column and a part for the row.
DEVICE u32 dither_column(u32 x) { return (x & 1) << 5 | (x & 2) << 2 | (x & 4) >> 1; }
DEVICE u32 dither_row(u32 y) { return dither_column(y) | dither_column(y) >> 1; }

// Where a row of one channel lies, in that channel's samples.
struct RowPlace {
    int x, width;
    int grid; // x is a multiple of this
    int frame_y;
    int inside_from, inside_to; // the columns of the unit that are not fill
};

DEVICE RowPlace row_place(const Constants &k, const Params &p, const Field &field, int c, int unit_x, int y)
{
    const int sub_x = is_chroma(c) ? k.writer.layout.sub_x : 0;
    const int sub_y = is_chroma(c) ? k.writer.layout.sub_y : 0;
    const int grid = unit_width >> sub_x >> k.writer.halves;
    const int x = unit_x * grid;
    const bool inside = y >= field.place_top && (sub_y ? y / 2 < field.chroma_place_bottom : y < field.place_bottom);
    return {x,
            field.dst.width,
            grid,
            k.fields == 2 ? (y >> sub_y) * 2 + block_z() : y >> sub_y,
            (p.place_left >> sub_x) - x,
            inside ? ((p.place_right + sub_x) >> sub_x) - x : 0};
}

// Adds 1 + k / 64 codes. The colour stage has already taken dither_bias off.
DEVICE void dither_values(float *values, const RowPlace &place, float code)
{
    UNROLL
    for (int i = 0; i < unit_width; i++) {
        // Adding i to x is an exclusive or, unless it carries into the third bit.
        const int carried = place.grid == 2 ? i & 2 : 0;
        const u32 start = as_bits(1.0F) | (dither_row(place.frame_y) ^ dither_column(place.x + carried)) << 17;
        values[i] = fma(as_float(start ^ dither_column(i - carried) << 17), code, values[i]);
    }
}

// Dithers and saturates a channel. Called straight after its last product, the saturation is free.
DEVICE void bound_channel(Unit &unit, const Constants &k, const Params &p, const Field &field, int c, const Seat &seat)
{
    UNROLL
    for (int r = 0; r < unit_height; r++) {
        float *values = unit.value[c][r];
        if (c < 3 && k.writer.dither)
            dither_values(values, row_place(k, p, field, c, seat.x, seat.y * unit_height + r), p.output_code);
        if (k.writer.layout.kind != float_samples || k.writer.clamp) {
            UNROLL
            for (int i = 0; i < unit_width; i++)
                values[i] = saturate(values[i]);
        }
    }
}

DEVICE void pack(Span &span, float *values, const Constants &k, const Params &p, int c, const RowPlace &place)
{
    const Writer &writer = k.writer;
    const Channel &channel = writer.layout.channel[c];
    const bool floating = writer.layout.kind == float_samples;
    const u32 top = floating ? 0 : (1U << channel.bits) - 1;
    const auto each_value = [&](auto change) {
        UNROLL
        for (int i = 0; i < unit_width; i++)
            values[i] = change(values[i], i);
    };

    if (c < 3 && writer.rescale)
        each_value([&](float value, int) { return fma(value, p.float_gain[c], p.float_offset[c]); });
    if (writer.tidy_nan) // CPUs and GPUs make different NaNs
        each_value([](float value, int) { return (as_bits(value) << 1) > 0xff000000 ? as_float(0x7fffffff) : value; });
    if (writer.fill)
        each_value(
            [&](float value, int i) { return i >= place.inside_from && i < place.inside_to ? value : p.fill[c]; });

    if (c == 0 && writer.layout.sub_x && !writer.layout.channel[1].plane) // the spare luma of packed 4:2:2
        each_value([&](float value, int i) { return i % 2 && place.x + i == place.width ? values[i & ~1] : value; });

    u32 codes[unit_width];
    const auto encode = [&](auto code_of) {
        UNROLL
        for (int i = 0; i < unit_width; i++)
            codes[i] = code_of(values[i]);
    };
    if (!floating)
        encode([&](float value) { return round_product(value, top); });
    else if (channel.bits == 32)
        encode([](float value) { return as_bits(value); });
    else
        encode([](float value) { return float_to_half(value); });

    const auto insert = [&](int from) {
        UNROLL
        for (int i = from; i < from + unit_width / 2; i++) {
            const u32 bit = bit_of(channel, i);
            span.set(bit / 32, span.get(bit / 32) + (codes[i] << bit % 32));
        }
    };
    insert(0);
    if (!(is_chroma(c) && writer.layout.sub_x))
        insert(unit_width / 2);
}

template <int MaxWords>
DEVICE void store_plane(const Span &span, const Writer &writer, const Picture &picture, int plane, const Seat &seat,
                        int y)
{
    const int bytes = writer.layout.span_bytes[plane];
    if (!writer.halves) {
        store_piece<MaxWords>(span, writer.layout, picture, plane, 0, bytes, seat.x, y);
        return;
    }
    if (seat.column > 0)
        store_piece<half_span_words>(span, writer.layout, picture, plane, 0, bytes / 2, seat.x, y);
    store_piece<half_span_words>(span, writer.layout, picture, plane, bytes / 8, bytes / 2, seat.x + 1, y);
}

DEVICE void write_unit(Unit &unit, const Constants &k, const Params &p, const Field &field, const Seat &seat)
{
    const Layout &layout = k.writer.layout;
    UNROLL
    for (int r = 0; r < unit_height; r++) {
        const int y = seat.y * unit_height + r;
        if (r && y >= field.dst.height)
            break;
        const bool has_chroma = !(layout.sub_y && r);
        Span span;
        UNROLL
        for (int word = 0; word < span_words; word++)
            span.set(word, 0);
        UNROLL
        for (int c = 0; c < 4; c++)
            if (layout.channel[c].bits && (has_chroma || !is_chroma(c)))
                pack(span, unit.value[c][r], k, p, c, row_place(k, p, field, c, seat.x, y));

        store_plane<first_plane_words>(span, k.writer, field.dst, 0, seat, y);
        // The second field may have a chroma row fewer than its luma needs.
        if (has_chroma && (k.fields == 1 || y >> layout.sub_y < field.dst.chroma_height)) {
            store_plane<other_plane_words>(span, k.writer, field.dst, 1, seat, y >> layout.sub_y);
            store_plane<other_plane_words>(span, k.writer, field.dst, 2, seat, y >> layout.sub_y);
        }
        store_plane<other_plane_words>(span, k.writer, field.dst, 3, seat, y);
    }
}

} // namespace pixfuse::gpu
