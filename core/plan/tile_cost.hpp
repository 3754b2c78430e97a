// What the parts of the tile and column kernels cost. Instructions are as counted in their machine code.
#pragma once

#include "core/plan/block_cost.hpp"
#include "cuda/abi/column.hpp"

namespace pixfuse {

inline double microseconds_of(const BlockCost &cost, const Chip &chip, double blocks, int shared_words,
                              int registers = tuning::tile_registers)
{
    const auto fitting = [&](int kept_bytes) {
        return resident_blocks(chip.multiprocessor_shared_bytes - kept_bytes, shared_words, cost.threads, registers);
    };
    // A block that fits only by taking the last of the L1 cache counts as half, since loads wait there.
    const double resident = (fitting(0) + fitting(tuning::least_l1_cache_bytes)) / 2.0;
    const double each = blocks / chip.multiprocessors;
    return cost.microseconds(each, std::max(each / resident, 1.0));
}

inline double bytes_of_pixel(const gpu::Layout &layout)
{
    const int *bytes = layout.block_row_bytes;
    return double(bytes[0] + bytes[1] + bytes[2] + bytes[3]) / gpu::block_width;
}

// For a pixel block.
inline ItemCost decoding_cost(const gpu::Constants &k, int group)
{
    const int channels = slots_of(k.group[group]);
    const gpu::Layout &layout = k.group[group].layout;
    const bool reads_alpha_apart = k.colour.premultiply && !layout.channel[3].bits;
    const double instructions = 4 + channels * (k.colour.premultiply ? 4.5 : 2.5) + (k.reader.demosaic ? 14 : 0) +
                                (k.colour.linearise ? 38 : 0) + (reads_alpha_apart ? 20 : 0);
    const int lookups = k.colour.shared_decode ? 12 : 16;
    const double wavefronts = 1.2 * channels + bytes_of_pixel(layout) / 2 + (k.colour.linearise ? lookups : 0);
    constexpr int pixels = gpu::block_width * gpu::block_height;
    return {pixels * instructions, pixels * wavefronts, k.colour.linearise && !k.colour.shared_decode ? 2.0 : 1.0};
}

// Leaving out weights of zero takes a comparison for each.
inline double product_cost(const gpu::Constants &k) { return k.reader.non_finite ? 1.25 : 1; }

// For a band of `samples` in each of a thread's lines. Bank conflicts come where eight lanes share two bands.
inline ItemCost horizontal_cost(const gpu::Constants &k, double samples, int spacing)
{
    const double conflicts = spacing % 8 == 0 ? 1 : spacing % 4 == 0 ? 1.25 : 1.5;
    return {25 + 6 * k.lines + samples / 4 * (k.lines * (16 * product_cost(k) + 1) + 12),
            conflicts * (samples * (k.lines + 2) + 4 * k.lines)};
}

// For 4x4 outputs of one channel, on their way through the tile or scratch memory.
inline ItemCost vertical_cost(const gpu::Constants &k, double rows)
{
    return {60 + rows * (16 * product_cost(k) + 6), 7.5 * rows + 50};
}

// For one output of a region that has few.
inline ItemCost single_vertical_cost(const gpu::Constants &k, double rows)
{
    return {60 + rows * (product_cost(k) + 3), 2 * rows};
}

// For a pixel block that is filtered into registers.
inline ItemCost block_cost(const gpu::Constants &k, double rows)
{
    const int channels = slots_of(k.group[0]);
    return {20 + rows * (channels * (16 * product_cost(k) + 2) + 7), rows * (9 * channels + 2)};
}

inline BlockCost finishing_cost(const gpu::Constants &k)
{
    BlockCost cost{k.tiling.threads};
    cost.add_loop(k.tiling.threads, {80, 0, 1});
    cost.add_loop(k.tiling.blocks_x * k.tiling.blocks_y, k.colour.light ? ItemCost{700, 250, 1} : ItemCost{300, 30, 0});
    return cost;
}

// The column kernel's, for one thread's part of two source rows.
inline ItemCost row_pair_cost(const gpu::Constants &k)
{
    constexpr double share = double(gpu::column_width) / gpu::block_width;
    const ItemCost decoding = decoding_cost(k, 0);
    const int products = gpu::block_height * gpu::column_width * slots_of(k.group[0]) * k.open_rows;
    return {decoding.instructions * share + products + 50, decoding.wavefronts * share, 1};
}

// And for a pixel block of two bands of `samples`, output stages included.
inline ItemCost round_cost(const gpu::Constants &k, double samples)
{
    const int channels = slots_of(k.group[0]);
    return {2 * samples * (8.5 * channels * product_cost(k) + 3) + (k.colour.light ? 750 : 350),
            2 * samples * (2 * channels + 4), 2};
}

} // namespace pixfuse
