// What a layer lays over each pixel of a tile, in shared memory: colour that is multiplied by alpha, and alpha.
// Colour is in the canvas's own channels, as fractions of its largest code or as its floats.
#pragma once

#include "cuda/abi/layer.hpp"
#include "cuda/stages/pixel.hpp"

namespace pixfuse::gpu {

DEVICE bool contains(const Box &box, int x, int y)
{
    return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

// The share of the pixel at `offset` from its block's first, in a box two pixels wide round the block's chroma.
DEVICE float chroma_weight(Site site, int offset)
{
    return !site ? 1.0F : site == between_both || offset == site / 2 ? 0.5F : 0.25F;
}
DEVICE int first_chroma_tap(Site site) { return site == on_first ? -1 : 0; }
DEVICE int last_chroma_tap(Site site) { return site == on_second ? 2 : site ? 1 : 0; }

struct Covers {
    const LayerConstants &k;
    Box tile;      // the pixels that are drawn
    int left, top; // the first pixel that is held, which may lie before those

    // The tile, with the pixels that its chroma reaches.
    DEVICE Box needed() const
    {
        return {tile.left + first_chroma_tap(k.site_x), tile.top + first_chroma_tap(k.site_y), tile.right,
                tile.bottom + (k.site_y == on_second)};
    }

    DEVICE int column_word(int x) const { return (x - left + ((x - left) >> 3)) * cover_words(k.cursor); }
    DEVICE int row_word(int y) const
    {
        return (y - top) * cover_row_pixels(k.engine.tiling.blocks_x) * cover_words(k.cursor);
    }
    DEVICE int word_at(int x, int y) const { return row_word(y) + column_word(x); }
};

DEVICE Pixel load_cover(int word)
{
    const Words<4> words = load_shared<4>(word);
    return {{as_float(words[0]), as_float(words[1]), as_float(words[2]), as_float(words[3])}};
}

DEVICE void store_cover(int word, const Pixel &cover, int more = 0)
{
    store_shared<4>(word, {as_bits(cover.c[0]), as_bits(cover.c[1]), as_bits(cover.c[2]), as_bits(cover.c[3])}, more);
}

// A cursor's further words: the share and the mask of its XOR, and what XOR adds to the chroma of the pixel's block.
constexpr int xor_word = 4;
constexpr int xor_chroma_word = 6;

} // namespace pixfuse::gpu
