// The column kernel's second pass. A thread filters a pixel block from two of a round's rows.
#pragma once

#include "cuda/kernels/column_layout.hpp"

namespace pixfuse::gpu {

// Adds four samples of each of a pixel block's lines to one of its two bands.
DEVICE void add_step(PixelBlock &pixels, const Constants &k, int band, const u8 *step, int column,
                     const int (&row_words)[block_height])
{
    Words<4> weights[4];
    UNROLL
    for (int t = 0; t < 4; t++)
        weights[t] = load<4>(step + 4 * (band_header_words + t * band_size));
    UNROLL
    for (int line = 0; line < 4 * block_height; line++) {
        const int c = line / block_height, r = line % block_height;
        if (k.group[0].slot[c] < 0)
            continue;
        const Words<4> samples = load_shared<4>(row_words[r] + column, k.group[0].slot[c] * line_words(k));
        with_products(k, [&](auto add) {
            UNROLL
            for (int i = 0; i < 4 * band_size; i++)
                add(pixels.value[c][r][band * band_size + i % band_size], weights[i / band_size][i % band_size],
                    samples[i / band_size]);
        });
    }
}

// The weights are in the tile kernel's bands, but stay in global memory, since each thread has two of its own. Those
// take their steps together, so that they wait for their weights together. A short band repeats its last samples.
DEVICE PixelBlock filter_across(const Constants &k, const u8 *bands, const int (&row_words)[block_height])
{
    const int band_words = k.staging[0].band_words[horizontal];
    const int samples = int(u32(band_words - band_header_words) / band_size);
    const Words<2> taps[] = {load<2>(bands), load<2>(bands + 4 * band_words)};
    PixelBlock pixels{};
    ROLLED
    for (int x = 0; x < samples; x += 4, bands += 4 * 4 * band_size) {
        UNROLL
        for (int band = 0; band < block_width / band_size; band++)
            add_step(pixels, k, band, bands + 4 * band * band_words,
                     min(int(taps[band][0]) + x, int(taps[band][1] - 1) & -4), row_words);
    }
    return pixels;
}

} // namespace pixfuse::gpu
