// The source stages: unpacks a unit of any format, and demosaics it or upsamples its chroma where the plan asks.
#pragma once

#include "cuda/io/row_registers.hpp"
#include "cuda/stages/demosaic.hpp"

namespace pixfuse::gpu {

constexpr int chroma_width = unit_width / 2;

// A unit's subsampled chroma, with a neighbour at each end.
struct ChromaRow {
    float value[2][chroma_width + 2];
};

DEVICE ChromaRow chroma_row(const Span &span, const Layout &layout, Siting up_x, const Picture &picture, int unit_x,
                            int y)
{
    ChromaRow row{};
    const int x = unit_x * chroma_width;
    UNROLL
    for (int c = 0; c < 2; c++) {
        float *values = row.value[c] + 1;
        unpack<chroma_width, false>(values, span, layout, c + 1);
        if (up_x == centred)
            values[-1] = load_sample(layout, layout.channel[c + 1], picture, max(x - 1, 0), y);
        if (up_x >= centred)
            values[chroma_width] =
                load_sample(layout, layout.channel[c + 1], picture, min(x + chroma_width, picture.chroma_width - 1), y);
    }
    return row;
}

// The two rows of 4:2:0 chroma under a unit, or just its own if it is not to go up.
DEVICE void read_halved_rows(ChromaRow *rows, const Constants &k, const Field &field, int unit_x, int unit_y)
{
    const Layout &layout = k.group[0].layout;
    const auto read = [&](int y) {
        y = clamp(y, 0, field.src.chroma_height - 1);
        Span span;
        load_plane<4>(span, layout, field.src, 1, unit_x, y);
        load_plane<2>(span, layout, field.src, 2, unit_x, y);
        return chroma_row(span, layout, k.reader.up_x, field.src, unit_x, y);
    };
    const ChromaRow own = read(unit_y);
    UNROLL
    for (int r = 0; r < unit_height; r++) {
        rows[r] = own;
        if (r ? k.reader.up_below : k.reader.up_above) {
            const ChromaRow other = read(r ? unit_y + 1 : unit_y - 1);
            UNROLL
            for (int c = 0; c < 2; c++) {
                UNROLL
                for (int i = 0; i < chroma_width + 2; i++)
                    rows[r].value[c][i] =
                        fma(other.value[c][i] - own.value[c][i], field.up_weights[r], own.value[c][i]);
            }
        }
    }
}

// Only the first `valid` samples lie in the picture. The right neighbour holds its last one, which the others take too.
DEVICE void repeat_last_chroma(ChromaRow &row, int valid)
{
    UNROLL
    for (int c = 0; c < 2; c++) {
        UNROLL
        for (int i = 1; i < chroma_width; i++)
            if (i >= valid)
                row.value[c][i + 1] = row.value[c][chroma_width + 1];
    }
}

DEVICE void widen_chroma(float *out, const float *values, Siting up_x)
{
    const auto each_column = [&](auto value) {
        UNROLL
        for (int i = 0; i < unit_width; i++)
            out[i] = value(i, values[i / 2 + 1], values[i / 2 + i % 2 * 2]);
    };
    if (up_x == unchanged)
        each_column([&](int i, float, float) { return values[i % chroma_width + 1]; });
    else if (up_x == replicated)
        each_column([](int, float own, float) { return own; });
    else if (up_x == centred)
        each_column([](int, float own, float other) { return fma(other - own, 0.25F, own); });
    else
        each_column([](int i, float own, float other) { return i % 2 ? 0.5F * (own + other) : own; });
}

// Infinities would cancel to NaN in the sums that follow, and the sign of a NaN differs between chips.
DEVICE void replace_non_finite(float (&rows)[unit_height][unit_width], const StandIns &stand_ins)
{
    const auto each_value = [&](auto body) {
        UNROLL
        for (int i = 0; i < unit_height * unit_width; i++)
            body(rows[i / unit_width][i % unit_width]);
    };
    // One addition a sample rules most units out: a sum of sizes is at least each of them, or is NaN if one is.
    float sum = 0;
    each_value([&](float value) { sum += __builtin_fabsf(value); });
    if (sum < stand_ins.limit)
        return;
    each_value([&](float &value) {
        const float stand_in = value * stand_ins.towards_white > 0 ? stand_ins.bright : stand_ins.black;
        value = __builtin_fabsf(value) < stand_ins.limit ? value : stand_in;
    });
}

// Group 0 holds whole pixels unless chroma is resampled apart, as group 1. Columns past the edge hold junk.
template <int G>
DEVICE Unit read_unit(const Constants &k, const Params &p, const Field &field, int unit_x, int unit_y)
{
    const Layout &layout = k.group[G].layout;
    const Picture &picture = field.src;
    Unit unit{};
    if (G == 0 && k.reader.demosaic) {
        demosaic(unit, k, p, picture, unit_x, unit_y);
        return unit;
    }

    const bool halved = G == 0 && layout.sub_x;
    ChromaRow chroma[unit_height]{};
    UNROLL
    for (int r = 0; r < unit_height; r++) {
        const int y = min(unit_y * unit_height + r, (G ? picture.chroma_height : picture.height) - 1);
        const Span span = load_span < G ? 16 : first_plane_words > (layout, picture, unit_x, y);
        UNROLL
        for (int c = G; c < 4; c++)
            if (layout.channel[c].bits && !(halved && is_chroma(c)))
                unpack<unit_width, G == 0>(unit.value[c][r], span, layout, c);
        if (halved && !layout.sub_y)
            chroma[r] = chroma_row(span, layout, k.reader.up_x, picture, unit_x, y);
    }
    UNROLL
    for (int c = 0; c < 4; c++)
        if (G == 0 && k.reader.stand_ins && layout.channel[c].bits)
            replace_non_finite(unit.value[c], p.stand_ins[c / 3]);
    if (halved) {
        if (layout.sub_y)
            read_halved_rows(chroma, k, field, unit_x, unit_y);
        const int valid = picture.chroma_width - unit_x * chroma_width;
        if (k.reader.up_x >= centred && valid < chroma_width) {
            repeat_last_chroma(chroma[0], valid);
            repeat_last_chroma(chroma[1], valid);
        }
        UNROLL
        for (int r = 0; r < unit_height; r++) {
            widen_chroma(unit.value[1][r], chroma[r].value[0], k.reader.up_x);
            widen_chroma(unit.value[2][r], chroma[r].value[1], k.reader.up_x);
        }
    }
    return unit;
}

} // namespace pixfuse::gpu
