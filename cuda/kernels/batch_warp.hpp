// Samples a picture through an affine map. As in OpenCV, pixels have their centres on whole numbers.
#pragma once

#include "cuda/kernels/batch_layout.hpp"

namespace pixfuse::gpu {

// Leaves the map from the output to the source where the records would be. A map with no inverse shows nothing.
DEVICE void write_map(const BatchParams &p)
{
    double m[6];
    UNROLL
    for (int i = 0; i < 6; i++)
        m[i] = as_float(own_word(p.windows, i));
    if (!p.inverse_matrices) {
        const double scale = 1 / (m[0] * m[4] - m[1] * m[3]);
        const double a = m[4] * scale, b = -m[1] * scale, c = -m[3] * scale, d = m[0] * scale, x = m[2], y = m[5];
        m[0] = a, m[1] = b, m[2] = -(a * x + b * y);
        m[3] = c, m[4] = d, m[5] = -(c * x + d * y);
    }
    double size = 0;
    UNROLL
    for (int i = 0; i < 6; i++) {
        size += __builtin_fabs(m[i]);
        store_shared<2>(batch_records_word + 2 * i, as_words(m[i]));
    }
    store_shown(horizontal, 0, size < 1e30 ? p.framing.size[horizontal] - 1 : -1);
    store_shown(vertical, 0, p.framing.size[vertical] - 1);
}

// Of any kind, at any alignment.
DEVICE float load_value(const Constants &k, const Params &p, const Layout &layout, int c, const Picture &picture, int x,
                        int y)
{
    const Channel &channel = layout.channel[c];
    if (layout.kind != float_samples)
        return load_sample(layout, channel, picture, x, y);
    const u8 *at = sample_address(channel, picture, x, y);
    const u32 low = load_u8(at) | load_u8(at + 1) << 8;
    const float value = channel.bits == 16 ? short_float_value(layout, low)
                                           : as_float(low | load_u8(at + 2) << 16 | load_u8(at + 3) << 24);
    return k.reader.substitutes ? finite_value(value, p.substitutes[c / 3]) : value;
}

// Where one output lies along one direction of the source.
struct Between {
    int before, after;
    float share;    // of the second
    float coverage; // how much of the output's pixel shows the picture, and not the fill
};

template <int G>
DEVICE Between locate(const Constants &k, const Framing &f, Direction direction, double x, double y, int size)
{
    const auto entry = [&](int i) {
        const Words<2> words = load_shared<2>(batch_records_word + 2 * (3 * direction + i));
        return as_double(words[0], words[1]);
    };
    double pixel = bounded(entry(0) * x + entry(1) * y + entry(2), -1, size);
    if (k.interp == nearest)
        pixel = __builtin_floor(pixel + 0.5);
    const int shift = G ? f.source_shift[direction] : 0;
    const double centre = !shift                ? pixel
                          : k.interp == nearest ? __builtin_floor(0.5 * pixel)
                                                : 0.5 * (pixel + 0.5 - f.source_site[direction]);
    const double whole = __builtin_floor(centre);
    const int last = (size - 1) >> shift;
    return {clamp(int(whole), 0, last), clamp(int(whole) + 1, 0, last), float(centre - whole),
            f.outside == shows_fill ? saturate(min(float(pixel + 1), float(size - pixel))) : 1};
}

template <int G>
DEVICE void warp_tile(const Constants &k, const BatchParams &p, const Picture &source)
{
    const Framing &f = p.framing;
    const auto position = [&](Direction direction, int i) {
        const int shift = G ? f.output_shift[direction] : 0;
        const int output = clamp(tile_outputs(k, G, direction).first + i, 0, (f.size[direction] - 1) >> shift);
        return (output << shift) + (shift ? f.output_site[direction] - 0.5 : 0);
    };
    const auto blend = [](float from, float to, float share) { return fma_unless_zero(share, to - from, from); };
    each_thread([&](int thread) {
        const ColumnPlace place{int(u32(thread) % batch_tile), int(u32(thread) / batch_tile * batch_rows)};
        if (place.column >= tile_outputs(k, G, horizontal).count || place.row >= tile_outputs(k, G, vertical).count)
            return;
        Column column{};
        UNROLL
        for (int r = 0; r < batch_rows; r++) {
            const double x = position(horizontal, place.column), y = position(vertical, place.row + r);
            const Between across = locate<G>(k, f, horizontal, x, y, source.width);
            const Between down = locate<G>(k, f, vertical, x, y, source.height);
            each_channel_of<G>(k, [&](int c) {
                const auto row = [&](int at) {
                    return blend(load_value(k, p.engine, k.group[G].layout, c, source, across.before, at),
                                 load_value(k, p.engine, k.group[G].layout, c, source, across.after, at), across.share);
                };
                const float value = blend(row(down.before), row(down.after), down.share);
                const float coverage = across.coverage * down.coverage;
                column.value[c][r] = coverage == 1 ? value : blend(p.fill[c], value, coverage);
            });
        }
        store_column<G>(k, column, place);
    });
}

} // namespace pixfuse::gpu
