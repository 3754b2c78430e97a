// The tile kernel's partial sums, for windows that do not fit in shared memory; see Summing.
#pragma once

#include "cuda/kernels/tile_passes.hpp"
#include "cuda/kernels/tile_weights.hpp"

namespace pixfuse::gpu {

// Zeros are left out, so that it makes no difference which of the regions that have no weight are visited.
DEVICE void add_partial(CompensatedSum &sum, const Constants &k, float partial)
{
    CompensatedSum next = sum;
    next.add(partial);
    if (k.reader.non_finite && (as_bits(next.total) << 1) >= 0xff000000) // so that what was lost is NaN
        next.lost = 0;
    sum.total = partial == 0 ? sum.total : next.total;
    sum.lost = partial == 0 ? sum.lost : next.lost;
}

// ---- In one launch. What the sums have lost is kept in a second tile, after the first ----

template <int G>
DEVICE void clear_tile(const Constants &k)
{
    each_thread([&](int thread) {
        ROLLED
        for (int word = 4 * thread; word < 2 * channels_of(k, G) * tile_plane_words(k, G); word += 4 * k.tiling.threads)
            store_shared<4>(k.tiling.group[G].samples_word + word, {});
    });
}

template <int G>
DEVICE void add_to_tile(const Constants &k, int word, const float *partials)
{
    const int apart = channels_of(k, G) * tile_plane_words(k, G);
    Words<4> totals = load_shared<4>(word), lost = load_shared<4>(word, apart);
    UNROLL
    for (int i = 0; i < 4; i++) {
        CompensatedSum sum{as_float(totals[i]), as_float(lost[i])};
        add_partial(sum, k, partials[i]);
        totals[i] = as_bits(sum.total);
        lost[i] = as_bits(sum.lost);
    }
    store_shared<4>(word, totals);
    store_shared<4>(word, lost, apart);
}

// ---- In two. Scratch memory holds a group's partial sums by field, region, channel, row and column ----

// Regions are counted from the group's first.
template <int G>
DEVICE u8 *scratch_at(const Constants &k, const Params &p, int region_x, int region_y, int slot, int column, int row)
{
    const Regions &regions = p.regions[G];
    const int *outputs = k.staging[G].outputs;
    const int region = (field_index(k) * regions.count[vertical] + region_y) * regions.count[horizontal] + region_x;
    const int line = (region * channels_of(k, G) + slot) * outputs[vertical] + row;
    return address(p.scratch, regions.scratch_word + line * outputs[horizontal] + column, 4);
}

// For output `i` of the tile.
template <int G>
DEVICE Reached reached_by(const Constants &k, const Params &p, Direction direction, int i)
{
    const int output =
        clamp(tile_outputs(k, G, direction).first + i, 0, own_field(k, p).group[G].table[direction].outputs - 1);
    const Words<4> entry =
        load<4>(address(p.tables + p.regions[G].reached[field_index(k)][direction], output, sizeof(Reached)));
    return {int(entry[0]), int(entry[1]), int(entry[2])};
}

template <int G>
DEVICE float sum_of_partials(const Constants &k, const Params &p, int slot, const Reached &across, const Reached &down)
{
    const auto first_output = [&](Direction direction, int region) {
        return interval_in_table<G>(k, p, direction, region).first_output;
    };
    CompensatedSum sum;
    int x = across.from, y = down.from;
    ROLLED
    while (y < down.to) {
        float partials[partials_at_once];
        UNROLL
        for (float &partial : partials) {
            const int row = min(y, down.to - 1);
            const u8 *at = scratch_at<G>(k, p, x, row, slot, across.output - first_output(horizontal, x),
                                         down.output - first_output(vertical, row));
            const float loaded = as_float(load<1>(at)[0]);
            partial = y < down.to ? loaded : 0;
            x = x + 1 < across.to ? x + 1 : across.from;
            y += x == across.from;
        }
        UNROLL
        for (const float partial : partials)
            add_partial(sum, k, partial);
    }
    return sum.total;
}

// Calls put(sum, slot, column, row) for each output of the tile. Groups share the threads out, chroma from the last.
template <int G, class Put>
DEVICE void gather(const Constants &k, const Params &p, Put put)
{
    const u32 columns = tile_outputs(k, G, horizontal).count, rows = tile_outputs(k, G, vertical).count;
    const u32 items = columns * rows * channels_of(k, G);
    each_thread([&](int thread) {
        ROLLED
        for (u32 item = G ? k.tiling.threads - 1 - thread : thread; item < items; item += k.tiling.threads) {
            const Cell across(item, columns), down(across.row, rows);
            const int column = across.column, row = down.column, slot = down.row;
            put(sum_of_partials<G>(k, p, slot, reached_by<G>(k, p, horizontal, column),
                                   reached_by<G>(k, p, vertical, row)),
                slot, column, row);
        }
    });
}

} // namespace pixfuse::gpu
