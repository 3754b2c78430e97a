// How the matrix kernel lays a tile out over its warps, and in shared memory between its two passes.
#pragma once

#include "cuda/stages/tiling.hpp"

namespace pixfuse::gpu {

// A group's tile along the source's directions. Every member is a power of two.
struct Extent {
    int block_columns, block_rows; // samples in a pixel block
    int horizontal_blocks, vertical_blocks;

    DEVICE int columns() const { return block_columns * horizontal_blocks; }
    DEVICE int rows() const { return block_rows * vertical_blocks; }
    DEVICE int strips() const { return columns() / strip_width; }
    DEVICE int warps_in_band() const
    {
        return (horizontal_blocks + warp_blocks_horizontal - 1) / warp_blocks_horizontal;
    }
    DEVICE int bands() const { return (vertical_blocks + warp_blocks_vertical - 1) / warp_blocks_vertical; }

    DEVICE int band_of(int warp) const { return int(u32(warp) / u32(warps_in_band())); }
    // Lane 4 g + t of a warp makes the pixel block g along the band, and t down it.
    DEVICE int block_column_of(int warp, int lane) const
    {
        return (warp & (warps_in_band() - 1)) * warp_blocks_horizontal + lane / 4;
    }
    DEVICE int block_row_of(int warp, int lane) const { return band_of(warp) * warp_blocks_vertical + lane % 4; }
};

DEVICE Extent extent_of(const Constants &k, int group)
{
    const int width = block_width >> k.group[group].half_x;
    const int height = block_height >> k.group[group].half_y;
    const Tiling &tiling = k.tiling;
    return k.transposed ? Extent{height, width, tiling.blocks_y, tiling.blocks_x}
                        : Extent{width, height, tiling.blocks_x, tiling.blocks_y};
}

template <class Body>
DEVICE void each_limb(const Constants &k, Body body)
{
    UNROLL
    for (int limb = 0; limb < max_limbs; limb++)
        if (limb < k.limbs)
            body(limb);
}

// Shared memory has a plane for each limb of each channel. A word of a plane holds a byte from each of four rows of one
// column, which is what a tensor product takes. The word's address is lane_word() + plane_word(), and the second is the
// same for every lane.
DEVICE int quad_words(const Constants &k, int group) { return max(extent_of(k, group).columns(), bank_count); }

// Sixteen lanes move two words each at once, in four quads. Quads start in the same bank, so the quad's number goes
// into the column by exclusive or, in the bits where those lanes' columns agree. In the horizontal pass their columns
// are 2 apart and agree in bits 3 and 4. In the vertical pass they are 8 apart and agree in bits 1 and 2.
constexpr int bank_swizzle = 1 << 3 | 1 << 1;

DEVICE int lane_word(const Constants &k, int group, int quad, int column)
{
    return quad * quad_words(k, group) + (column ^ (quad & 3) * bank_swizzle);
}

DEVICE int plane_word(const Constants &k, int group, int c, int limb, int quads_on)
{
    const GroupTiling &tiling = k.tiling.group[group];
    return tiling.samples_word +
           ((k.group[group].slot[c] * k.limbs + limb) * tiling.quads + quads_on) * quad_words(k, group);
}

} // namespace pixfuse::gpu
