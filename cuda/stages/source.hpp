// The source stages: unpacks a pixel block of any format, and demosaics it or upsamples its chroma where the plan asks.
#pragma once

#include "cuda/io/row_registers.hpp"
#include "cuda/stages/demosaic.hpp"

namespace pixfuse::gpu {

// A block's subsampled chroma, with a neighbour at each end.
template <int Samples>
struct ChromaRow {
    float value[2][Samples + 2];
};

template <int Samples>
DEVICE ChromaRow<Samples> chroma_row(const RowRegisters &regs, const Layout &layout, Siting upsample_x,
                                     const Picture &picture, int block_x, int y)
{
    ChromaRow<Samples> row{};
    const int x = block_x * Samples;
    UNROLL
    for (int c = 0; c < 2; c++) {
        float *values = row.value[c] + 1;
        unpack<Samples, false>(values, regs, layout, c + 1);
        if (upsample_x == centred)
            values[-1] = load_sample(layout, layout.channel[c + 1], picture, max(x - 1, 0), y);
        if (upsample_x >= centred)
            values[Samples] =
                load_sample(layout, layout.channel[c + 1], picture, min(x + Samples, picture.chroma_width - 1), y);
    }
    return row;
}

// The two rows of 4:2:0 chroma under a pixel block, or just its own if it is not to go up.
template <int Samples>
DEVICE void read_halved_rows(ChromaRow<Samples> *rows, const Constants &k, const Field &field, int block_x, int block_y)
{
    const Layout &layout = k.group[0].layout;
    const auto read = [&](int y) {
        y = clamp(y, 0, field.src.chroma_height - 1);
        RowRegisters regs;
        load_plane<4, 2 * Samples>(regs, layout, field.src, 1, block_x, y);
        load_plane<2, 2 * Samples>(regs, layout, field.src, 2, block_x, y);
        return chroma_row<Samples>(regs, layout, k.reader.upsample_x, field.src, block_x, y);
    };
    const ChromaRow<Samples> own = read(block_y);
    UNROLL
    for (int r = 0; r < block_height; r++) {
        rows[r] = own;
        if (r ? k.reader.upsample_below : k.reader.upsample_above) {
            const ChromaRow<Samples> other = read(r ? block_y + 1 : block_y - 1);
            UNROLL
            for (int c = 0; c < 2; c++) {
                UNROLL
                for (int i = 0; i < Samples + 2; i++)
                    rows[r].value[c][i] =
                        fma(other.value[c][i] - own.value[c][i], field.upsample_weights[r], own.value[c][i]);
            }
        }
    }
}

// Only the first `valid` samples lie in the picture. The right neighbour holds its last one, which the others take too.
template <int Samples>
DEVICE void repeat_last_chroma(ChromaRow<Samples> &row, int valid)
{
    UNROLL
    for (int c = 0; c < 2; c++) {
        UNROLL
        for (int i = 1; i < Samples; i++)
            if (i >= valid)
                row.value[c][i + 1] = row.value[c][Samples + 1];
    }
}

template <int Columns>
DEVICE void widen_chroma(float (&out)[Columns], const float *values, Siting upsample_x)
{
    const auto each_column = [&](auto value) {
        UNROLL
        for (int i = 0; i < Columns; i++)
            out[i] = value(i, values[i / 2 + 1], values[i / 2 + i % 2 * 2]);
    };
    if (upsample_x == unchanged)
        each_column([&](int i, float, float) { return values[i % (Columns / 2) + 1]; });
    else if (upsample_x == replicated)
        each_column([](int, float own, float) { return own; });
    else if (upsample_x == centred)
        each_column([](int, float own, float other) { return fma(other - own, 0.25F, own); });
    else
        each_column([](int i, float own, float other) { return i % 2 ? 0.5F * (own + other) : own; });
}

DEVICE float finite_value(float value, const Substitutes &substitutes)
{
    const float substitute = value * substitutes.towards_white > 0 ? substitutes.bright : substitutes.black;
    return __builtin_fabsf(value) < substitutes.limit ? value : substitute;
}

// Infinities would cancel to NaN in the sums that follow, and the sign of a NaN differs between chips.
template <int Columns>
DEVICE void replace_non_finite(float (&rows)[block_height][Columns], const Substitutes &substitutes)
{
    const auto each_value = [&](auto body) {
        UNROLL
        for (int i = 0; i < block_height * Columns; i++)
            body(rows[i / Columns][i % Columns]);
    };
    // One addition a sample rules most pixel blocks out: a sum of sizes is at least each of them, or is NaN if one is.
    float sum = 0;
    each_value([&](float value) { sum += __builtin_fabsf(value); });
    if (sum < substitutes.limit)
        return;
    each_value([&](float &value) { value = finite_value(value, substitutes); });
}

// Group 0 holds whole pixels unless chroma is resampled apart, as group 1. Columns past the edge hold junk.
template <int G, int Columns = block_width>
DEVICE Pixels<Columns> read_block(const Constants &k, const Params &p, const Field &field, int block_x, int block_y)
{
    const Layout &layout = k.group[G].layout;
    const Picture &picture = field.src;
    constexpr int chroma_width = Columns / 2;
    Pixels<Columns> pixels{};
    if (G == 0 && k.reader.demosaic) {
        demosaic(pixels, load_mosaic<Columns>(layout, picture, block_x, block_y), k, p, picture, block_x);
        return pixels;
    }

    const bool halved = G == 0 && layout.sub_x;
    ChromaRow<chroma_width> chroma[block_height]{};
    UNROLL
    for (int r = 0; r < block_height; r++) {
        const int y = min(block_y * block_height + r, (G ? picture.chroma_height : picture.height) - 1);
        const RowRegisters regs = load_row<(G ? 16 : first_plane_words), Columns>(layout, picture, block_x, y);
        UNROLL
        for (int c = G; c < 4; c++)
            if (layout.channel[c].bits && !(halved && is_chroma(c)))
                unpack<Columns, G == 0>(pixels.value[c][r], regs, layout, c);
        if (halved && !layout.sub_y)
            chroma[r] = chroma_row<chroma_width>(regs, layout, k.reader.upsample_x, picture, block_x, y);
    }
    UNROLL
    for (int c = 0; c < 4; c++)
        if (G == 0 && k.reader.substitutes && layout.channel[c].bits)
            replace_non_finite(pixels.value[c], p.substitutes[c / 3]);
    if (halved) {
        if (layout.sub_y)
            read_halved_rows(chroma, k, field, block_x, block_y);
        const int valid = picture.chroma_width - block_x * chroma_width;
        if (k.reader.upsample_x >= centred && valid < chroma_width) {
            repeat_last_chroma(chroma[0], valid);
            repeat_last_chroma(chroma[1], valid);
        }
        UNROLL
        for (int r = 0; r < block_height; r++) {
            widen_chroma(pixels.value[1][r], chroma[r].value[0], k.reader.upsample_x);
            widen_chroma(pixels.value[2][r], chroma[r].value[1], k.reader.upsample_x);
        }
    }
    return pixels;
}

} // namespace pixfuse::gpu
