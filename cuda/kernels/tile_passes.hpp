// The tile kernel's two passes. Shared memory is slower than arithmetic, so a thread filters several lines into several
// outputs at once, and every value that it loads takes part in several products.
#pragma once

#include "cuda/kernels/tile_layout.hpp"

namespace pixfuse::gpu {

// By output of the band, and then by line.
struct BandSums {
    float value[band_size][4];
};

// Adds four source samples of each of a thread's lines, which lie `apart` words from each other.
DEVICE void add_four_taps(float (&sums)[most_lines][band_size], const Constants &k, int weights_word, int samples_word,
                          int apart)
{
    Words<4> weights[4];
    UNROLL
    for (int t = 0; t < 4; t++)
        weights[t] = load_shared<4>(weights_word, band_header_words + t * band_size);
    UNROLL
    for (int line = 0; line < most_lines; line++) {
        if (line >= k.lines)
            continue;
        const Words<4> samples = load_shared<4>(samples_word, line * apart);
        with_products(k, [&](auto add) {
            UNROLL
            for (int i = 0; i < 4 * band_size; i++)
                add(sums[line][i % band_size], weights[i / band_size][i % band_size], samples[i / band_size]);
        });
    }
}

// From the chunk that stage_rows() has decoded. Neighbouring threads take neighbouring lines, and the same weights.
template <int G>
DEVICE void filter_horizontally(const Constants &k, const Window &window, int first_row)
{
    const Staging &staging = k.staging[G];
    const int channels = channels_of(k, G);
    const int spacing = int(u32(staging.chunk_rows * channels + k.lines - 1) / u32(k.lines)); // of a thread's lines
    const u32 items = spacing * (u32(staging.outputs[horizontal]) / band_size);
    const int lines = min(window.down.to - window.down.from - first_row, staging.chunk_rows) * channels;
    each_thread([&](int thread) {
        ROLLED
        for (u32 item = thread; item < items; item += k.tiling.threads) {
            const Cell cell(item, spacing);
            const int line = cell.column, band = cell.row;
            int weights = band_word(k, G, horizontal, band);
            const Words<2> taps = load_shared<2>(weights);
            float sums[most_lines][band_size] = {};
            ROLLED
            for (int x = int(taps[0]); x < int(taps[1]); x += 4, weights += 4 * band_size)
                add_four_taps(sums, k, weights, source_word(k, G, line, x), spacing * source_stride(k, G));
            UNROLL
            for (int i = 0; i < most_lines; i++)
                if (i < k.lines && line + i * spacing < lines)
                    store_floats(filtered_word(k, G, first_row * channels + line, band * band_size), sums[i],
                                 i * spacing * filtered_stride(k, G));
        }
    });
}

// Calls put(sums, slot, first column, first row) for each 4x4 outputs of each channel. The sums are by row.
template <int G, class Put>
DEVICE void filter_vertically(const Constants &k, Put put)
{
    const Staging &staging = k.staging[G];
    const int channels = channels_of(k, G);
    const int row_words = channels * filtered_stride(k, G);
    const u32 columns = u32(staging.outputs[horizontal]) / 4;
    const u32 items = columns * channels * (u32(staging.outputs[vertical]) / band_size);
    each_thread([&](int thread) {
        ROLLED
        for (u32 item = thread; item < items; item += k.tiling.threads) {
            const Cell across(item, columns), down(across.row, channels);
            const int column = across.column * 4, slot = down.column, band = down.row;
            int weights = band_word(k, G, vertical, band);
            const Words<2> taps = load_shared<2>(weights);
            int samples = filtered_word(k, G, int(taps[0]) * channels + slot, column);
            BandSums sums{};
            const auto add_row = [&](int r) {
                const Words<4> weight = load_shared<4>(weights, band_header_words + r * band_size);
                const Words<4> sample = load_shared<4>(samples, r * row_words);
                with_products(k, [&](auto add) {
                    UNROLL
                    for (int i = 0; i < band_size * 4; i++)
                        add(sums.value[i / 4][i % 4], weight[i / 4], sample[i % 4]);
                });
            };
            int rows = int(taps[1] - taps[0]);
            ROLLED
            for (; rows >= 2; rows -= 2, weights += 2 * band_size, samples += 2 * row_words) {
                add_row(0);
                add_row(1);
            }
            if (rows == 1)
                add_row(0);
            put(sums, slot, column, band * band_size);
        }
    });
}

// The same sums with a thread for each output, for a region that has few. Calls put(sum, slot, column, row).
template <int G, class Put>
DEVICE void filter_each_vertically(const Constants &k, Put put)
{
    const Staging &staging = k.staging[G];
    const int channels = channels_of(k, G);
    const int row_words = channels * filtered_stride(k, G);
    const u32 items = staging.outputs[horizontal] * channels * staging.outputs[vertical];
    each_thread([&](int thread) {
        if (u32(thread) < items) {
            const Cell across(thread, staging.outputs[horizontal]), down(across.row, channels);
            const int band = band_word(k, G, vertical, int(u32(down.row) / band_size));
            const Words<2> taps = load_shared<2>(band);
            int weights = band + (down.row & (band_size - 1));
            int samples = filtered_word(k, G, int(taps[0]) * channels + down.column, across.column);
            float sum = 0;
            const auto add_row = [&](int r) {
                const u32 weight = load_shared<1>(weights, band_header_words + r * band_size)[0];
                const u32 sample = load_shared<1>(samples, r * row_words)[0];
                with_products(k, [&](auto add) { add(sum, weight, sample); });
            };
            int rows = int(taps[1] - taps[0]);
            ROLLED
            for (; rows >= 8; rows -= 8, weights += 8 * band_size, samples += 8 * row_words) {
                UNROLL
                for (int r = 0; r < 8; r++)
                    add_row(r);
            }
            ROLLED
            for (; rows > 0; rows--, weights += band_size, samples += row_words)
                add_row(0);
            put(sum, down.column, across.column, down.row);
        }
    });
}

// The same sums for one pixel block of the tile, whose two rows are a pair of a band's outputs.
DEVICE PixelBlock filter_into_block(const Constants &k, int block_x, int block_y)
{
    const int band = band_word(k, 0, vertical, block_y >> 1), pair = block_y & 1;
    const u32 span = load_shared<1>(band + pair, 2)[0];
    const int first = int(span & 0xffff), line = (int(load_shared<1>(band)[0]) + first) * channels_of(k, 0);
    int weights = band + first * band_size + 2 * pair;
    int left = filtered_word(k, 0, line, block_x * block_width),
        right = filtered_word(k, 0, line, block_x * block_width + 4);
    const int row_words = channels_of(k, 0) * filtered_stride(k, 0);
    PixelBlock pixels{};
    ROLLED
    for (int row = first; row < int(span >> 16); row++, weights += band_size, left += row_words, right += row_words) {
        const Words<2> weight = load_shared<2>(weights, band_header_words);
        UNROLL
        for (int c = 0; c < 4; c++) {
            if (k.group[0].slot[c] < 0)
                continue;
            const int plane = k.group[0].slot[c] * filtered_stride(k, 0);
            const Words<4> samples[] = {load_shared<4>(left, plane), load_shared<4>(right, plane)};
            with_products(k, [&](auto add) {
                UNROLL
                for (int i = 0; i < block_height * block_width; i++) {
                    const int r = i / block_width, x = i % block_width;
                    add(pixels.value[c][r][x], weight[r], samples[x / 4][x % 4]);
                }
            });
        }
    }
    return pixels;
}

} // namespace pixfuse::gpu
