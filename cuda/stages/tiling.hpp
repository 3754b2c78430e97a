// Which part of the output a thread block makes.
#pragma once

#include "cuda/abi/params.hpp"
#include "cuda/platform/device.hpp"

namespace pixfuse::gpu {

DEVICE void settle(int &constant, int param) { constant = constant == from_params ? param : constant; }

// The constants, with whatever they leave open of the tiling taken from the params.
DEVICE Constants with_tiling(Constants k, const Params &p)
{
    settle(k.tiling.blocks_x, p.tiling.blocks_x);
    settle(k.tiling.blocks_y, p.tiling.blocks_y);
    settle(k.tiling.threads, p.tiling.threads);
    settle(k.tiling.exchange_word, p.tiling.exchange_word);
    settle(k.tiling.zeros_word, p.tiling.zeros_word);
    UNROLL
    for (int g = 0; g < group_count; g++) {
        GroupTiling &group = k.tiling.group[g];
        const GroupTiling &param = p.tiling.group[g];
        settle(group.samples_word, param.samples_word);
        settle(group.row_blocks, param.row_blocks);
        settle(group.quads, param.quads);
        settle(group.shift, param.shift);
        UNROLL
        for (int direction = 0; direction < 2; direction++) {
            settle(group.records_word[direction], param.records_word[direction]);
            settle(group.record_words[direction], param.record_words[direction]);
            settle(group.steps[direction], param.steps[direction]);
        }
    }
    return k;
}

DEVICE int field_index(const Constants &k) { return k.fields == 2 ? block_index_z() : 0; }
DEVICE const Field &own_field(const Constants &k, const Params &p) { return p.field[field_index(k)]; }

DEVICE bool has_chroma_group(const Constants &k) { return k.group[1].slot[1] >= 0; }

DEVICE int halo_left(const Constants &k) { return k.writer.downsample_x == cosited; }

// The tile's first pixel block, halo included, counted as in ThreadPos.
DEVICE int tile_block_x(const Constants &k)
{
    return block_index_x() * ((k.tiling.blocks_x << k.writer.halves) - halo_left(k)) - halo_left(k);
}
DEVICE int tile_block_y(const Constants &k)
{
    return block_index_y() * (k.tiling.blocks_y - k.writer.halo_above - k.writer.halo_below) - k.writer.halo_above;
}

// The output samples of one group that the tile covers along a direction of the source.
struct TileOutputs {
    int first, count;
};

DEVICE TileOutputs tile_outputs(const Constants &k, int group, int direction)
{
    const int width = block_width >> k.group[group].half_x;
    const int height = block_height >> k.group[group].half_y;
    if ((direction == horizontal) != bool(k.transposed))
        return {tile_block_x(k) * (width >> k.writer.halves), k.tiling.blocks_x * width};
    return {tile_block_y(k) * height, k.tiling.blocks_y * height};
}

} // namespace pixfuse::gpu
