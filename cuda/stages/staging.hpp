// The stages before resampling. Each pixel block under a tile goes through them once, into shared memory.
#pragma once

#include "cuda/stages/colour.hpp"
#include "cuda/stages/source.hpp"
#include "cuda/stages/tiling.hpp"

namespace pixfuse::gpu {

// The constants, with whatever they leave open taken from the params.
DEVICE Constants with_staging(const Constants &constants, const Params &p)
{
    Constants k = with_tiling(constants, p);
    UNROLL
    for (int g = 0; g < group_count; g++) {
        Staging &staging = k.staging[g];
        const Staging &param = p.staging[g];
        settle(staging.chunk_rows, param.chunk_rows);
        settle(staging.source_word, param.source_word);
        settle(staging.filtered_word, param.filtered_word);
        UNROLL
        for (int direction = 0; direction < 2; direction++) {
            settle(staging.size[direction], param.size[direction]);
            settle(staging.outputs[direction], param.outputs[direction]);
            settle(staging.weights_word[direction], param.weights_word[direction]);
            settle(staging.band_words[direction], param.band_words[direction]);
        }
    }
    return k;
}

// The source samples that a block filters at one go.
struct Window {
    Interval across, down;
};

DEVICE int channels_of(const Constants &k, int group)
{
    const int *slot = k.group[group].slot;
    return max(max(slot[0], slot[1]), max(slot[2], slot[3])) + 1;
}

// The alpha over a row of a block of chroma, with the sample to its left.
struct AlphaRow {
    float value[1 + 2 * block_width];
};

DEVICE AlphaRow read_alpha_row(const Layout &layout, const Picture &picture, int block_x, int y)
{
    const int x = 2 * block_x * block_width;
    AlphaRow row;
    row.value[0] = load_sample(layout, layout.channel[3], picture, max(x - 1, 0), y);
    UNROLL
    for (int half = 0; half < 2; half++) {
        RowRegisters regs;
        load_plane<4>(regs, layout, picture, 3, 2 * block_x + (half && x + block_width < picture.width), y);
        unpack<block_width, false>(row.value + 1 + half * block_width, regs, layout, 3);
    }
    return row;
}

// The picture has `columns` more from the block's first on.
DEVICE void halve_alpha_row(float *halved, const AlphaRow &row, const Params &p, int columns)
{
    UNROLL
    for (int i = 0; i < block_width; i++) {
        const float even = row.value[2 * i + 1], odd = row.value[2 * i + 2];
        halved[i] = fma(p.alpha_weights[2], 2 * i + 1 == columns ? even : odd,
                        fma(p.alpha_weights[1], even, p.alpha_weights[0] * row.value[2 * i]));
    }
}

// Subsampled chroma is premultiplied by alpha brought down to its own grid.
DEVICE void read_chroma_alpha(PixelBlock &pixels, const Constants &k, const Params &p, const Field &field, int block_x,
                              int block_y)
{
    const Reader &reader = k.reader;
    const auto read = [&](int y) {
        return read_alpha_row(k.group[0].layout, field.src, block_x, clamp(y, 0, field.src.height - 1));
    };
    UNROLL
    for (int r = 0; r < block_height; r++) {
        const int y = (block_y * block_height + r) << reader.alpha_sub_y;
        AlphaRow row = read(y);
        // A row of 4:2:0 chroma takes up to four of alpha: the one above, its own two, and the one below.
        const auto add = [&](int tap) {
            const AlphaRow other = read(y + tap - 1);
            UNROLL
            for (int i = 0; i <= 2 * block_width; i++)
                row.value[i] = fma(field.alpha_weights[tap], other.value[i], row.value[i]);
        };
        if (reader.alpha_sub_y) {
            UNROLL
            for (int i = 0; i <= 2 * block_width; i++)
                row.value[i] *= field.alpha_weights[1];
            add(2);
        }
        if (reader.alpha_above)
            add(0);
        if (reader.alpha_below)
            add(3);
        halve_alpha_row(pixels.value[3][r], row, p, field.src.width - 2 * block_x * block_width);
    }
}

// From codes to what is filtered in floats: linear light, or colour times alpha.
template <int G, int Columns>
DEVICE void prepare_for_resampling(Pixels<Columns> &pixels, const Constants &k, const Params &p, int thread)
{
    if (G == 0 && k.colour.linearise) {
        mix(pixels, k.colour.first_mixing, p.first, 7);
        decode_light(pixels, k.colour, p, thread);
    }
    if (k.colour.premultiply) {
        if (!k.colour.linearise)
            each_pixel(pixels, [&](Pixel &pixel) { scale_channels(pixel, p.first, 7); });
        each_pixel(pixels, [&](Pixel &pixel) {
            pixel.c[3] *= p.first.alpha_gain;
            multiply(pixel, pixel.c[3]);
        });
    }
}

template <int G>
DEVICE PixelBlock read_with_alpha(const Constants &k, const Params &p, const Field &field, int block_x, int block_y)
{
    PixelBlock pixels = read_block<G>(k, p, field, block_x, block_y);
    if (G == 1 && k.colour.premultiply && !k.group[G].layout.channel[3].bits)
        read_chroma_alpha(pixels, k, p, field, block_x, block_y);
    return pixels;
}

template <int G>
DEVICE PixelBlock read_for_resampling(const Constants &k, const Params &p, const Field &field, int block_x, int block_y,
                                      int thread)
{
    PixelBlock pixels = read_with_alpha<G>(k, p, field, block_x, block_y);
    prepare_for_resampling<G>(pixels, k, p, thread);
    return pixels;
}

// Reads the chunk of a window's rows that starts `first_row` rows down it. Calls put(pixels, column, row, thread) for
// each pixel block, with its place in the chunk. A barrier must follow.
template <int G, class Put>
DEVICE void stage_rows(const Constants &k, const Params &p, const Window &window, int first_row, Put put)
{
    const Staging &staging = k.staging[G];
    const u32 columns = u32(staging.size[horizontal]) / block_width;
    const u32 items = columns * (u32(staging.chunk_rows) / block_height);
    each_thread([&](int thread) {
        ROLLED
        for (u32 item = thread; item < items; item += k.tiling.threads) {
            const Cell cell(item, columns);
            const int column = cell.column * block_width, row = cell.row * block_height;
            const int x = window.across.from + column, y = window.down.from + first_row + row;
            if (x >= window.across.to || y >= window.down.to)
                continue;
            PixelBlock pixels =
                read_with_alpha<G>(k, p, own_field(k, p), int(u32(x) / block_width), int(u32(y) / block_height));
            put(pixels, column, row, thread);
        }
    });
}

// Moves a group's resampled channels into a pixel block. Each group has an alpha of its own to divide by.
template <int G>
DEVICE void take_group(PixelBlock &pixels, PixelBlock &own, const Constants &k)
{
    const bool floating = k.group[G].layout.kind == float_samples;
    if (k.colour.premultiply)
        each_pixel(own, [&](Pixel &pixel) { unpremultiply(pixel, !floating && !k.colour.linearise, floating); });
    UNROLL
    for (int i = 0; i < 4 * block_height * block_width; i++) {
        const int c = i / (block_height * block_width), r = i / block_width % block_height;
        if (G == 0 || is_chroma(c))
            pixels.value[c][r][i % block_width] = own.value[c][r][i % block_width];
    }
}

} // namespace pixfuse::gpu
