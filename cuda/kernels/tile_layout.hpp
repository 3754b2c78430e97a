// Where the tile kernel keeps things in shared memory. A line is one channel of one row, and a row's lines are
// adjacent.
#pragma once

#include "cuda/kernels/float_sums.hpp"
#include "cuda/stages/staging.hpp"

namespace pixfuse::gpu {

// Eight lanes move half of a pixel block's row each at once. So that they use every bank, the halves change places in
// every other run of 32 columns.
DEVICE int swizzled(int column) { return column ^ (column >> 3 & 4); }

DEVICE int source_stride(const Constants &k, int group) { return k.staging[group].size[horizontal] + row_padding; }

DEVICE int source_word(const Constants &k, int group, int line, int column)
{
    return k.staging[group].source_word + line * source_stride(k, group) + swizzled(column);
}

DEVICE int filtered_stride(const Constants &k, int group) { return k.staging[group].outputs[horizontal] | row_padding; }

DEVICE int filtered_word(const Constants &k, int group, int line, int column)
{
    return k.staging[group].filtered_word + line * filtered_stride(k, group) +
           (filters_into_blocks(k) ? swizzled(column) : column);
}

DEVICE int band_word(const Constants &k, int group, Direction direction, int band)
{
    return k.staging[group].weights_word[direction] + band * k.staging[group].band_words[direction];
}

// The tile is held the way up that it is written, one channel after another.
DEVICE int tile_stride(const Constants &k, int group)
{
    const int across = k.staging[group].outputs[horizontal], down = k.staging[group].outputs[vertical];
    return (k.transposed ? down : across) | row_padding;
}

DEVICE int tile_plane_words(const Constants &k, int group)
{
    const int across = k.staging[group].outputs[horizontal], down = k.staging[group].outputs[vertical];
    return (k.transposed ? across : down) * tile_stride(k, group);
}

DEVICE int tile_word(const Constants &k, int group, int slot, int x, int y)
{
    return k.tiling.group[group].samples_word + slot * tile_plane_words(k, group) + y * tile_stride(k, group) + x;
}

template <int G>
DEVICE void store_source(const Constants &k, const PixelBlock &pixels, int column, int row)
{
    UNROLL
    for (int i = 0; i < block_width; i += 4) {
        const int word = source_word(k, G, row * channels_of(k, G), column + i);
        UNROLL
        for (int line = 0; line < 4 * block_height; line++) {
            const int r = line / 4, c = line % 4;
            if (c >= G && k.group[G].slot[c] >= 0)
                store_floats(word, pixels.value[c][r] + i,
                             (r * channels_of(k, G) + k.group[G].slot[c]) * source_stride(k, G));
        }
    }
}

} // namespace pixfuse::gpu
