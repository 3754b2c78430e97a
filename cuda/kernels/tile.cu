// The general resampler, in floats. It takes any format, any stage and any ratio.
//
// A thread block decodes its window of the source into shared memory, a chunk of rows at a time, and filters each chunk
// horizontally. Then it filters the results vertically into its tile of output. docs/design.md has the figure.
#include "cuda/kernels/tile_regions.hpp"
#include "cuda/stages/finish.hpp"
#include "cuda/stages/prefetch.hpp"

namespace pixfuse::gpu {
namespace {

// Leaves all of the window's rows in shared memory, filtered horizontally.
template <int G>
DEVICE void filter_rows(const Constants &k, const Params &p, const Window &window)
{
    share_weights<G>(k, p, window);
    ROLLED
    for (int row = 0; row < window.down.to - window.down.from; row += k.staging[G].chunk_rows) {
        stage_rows<G>(k, p, window, row, [&](PixelBlock &pixels, int column, int down, int thread) {
            prepare_for_resampling<G>(pixels, k, p, thread);
            store_source<G>(k, pixels, column, down);
        });
        barrier();
        filter_horizontally<G>(k, window, row);
        barrier();
    }
}

template <int G>
DEVICE void put_in_scratch(const Constants &k, const Params &p, const Cell &region, const BandSums &sums, int slot,
                           int column, int row)
{
    UNROLL
    for (int r = 0; r < band_size; r++) {
        const float *values = sums.value[r];
        store<4>(scratch_at<G>(k, p, region.column, region.row, slot, column, row + r),
                 {as_bits(values[0]), as_bits(values[1]), as_bits(values[2]), as_bits(values[3])});
    }
}

template <int G>
DEVICE void put_in_tile(const Constants &k, const BandSums &sums, int slot, int column, int row)
{
    UNROLL
    for (int i = 0; i < 4; i++) {
        float values[4];
        UNROLL
        for (int j = 0; j < 4; j++) {
            const float turned = sums.value[j][i], upright = sums.value[i][j];
            values[j] = k.transposed ? turned : upright;
        }
        const int word = tile_word(k, G, slot, k.transposed ? row : column, (k.transposed ? column : row) + i);
        if (k.summing == by_regions)
            add_to_tile<G>(k, word, values);
        else
            store_floats(word, values);
    }
}

// Every way of summing shares one copy of the source stages, which are most of the kernel's code.
template <int G>
DEVICE void resample(const Constants &k, const Params &p)
{
    // In the first of two launches a block takes one region. Luma has the first blocks, and chroma the rest.
    const bool scatters = k.summing == to_scratch;
    const auto regions = [&](int g) { return u32(p.regions[g].count[horizontal] * p.regions[g].count[vertical]); };
    const u32 index = scatters ? block_index_x() - (G ? regions(0) : 0) : 0;
    if (scatters && index >= regions(G))
        return;
    const Cell region(index, scatters ? p.regions[G].count[horizontal] : 1);
    const int tile_x = k.transposed ? block_index_y() : block_index_x();
    const int tile_y = k.transposed ? block_index_x() : block_index_y();
    const Intervals<G> across(k, p, horizontal, scatters ? region.column : tile_x);
    const Intervals<G> down(k, p, vertical, scatters ? region.row : tile_y);

    if (k.summing == by_regions)
        clear_tile<G>(k);
    int x = 0, y = 0;
    ROLLED
    do {
        const Window window{across[x], down[y]};
        x = x + 1 < across.count ? x + 1 : 0;
        y += x == 0;
        if (k.summing != whole_window && (window.across.to <= window.across.from || window.down.to <= window.down.from))
            continue;
        filter_rows<G>(k, p, window);
        if (filters_into_blocks(k))
            return;
        if (scatters && has_few_outputs(k.staging[G], channels_of(k, G), k.tiling.threads))
            return filter_each_vertically<G>(k, [&](float sum, int slot, int column, int row) {
                store<1>(scratch_at<G>(k, p, region.column, region.row, slot, column, row), {as_bits(sum)});
            });
        filter_vertically<G>(k, [&](const BandSums &sums, int slot, int column, int row) {
            if (scatters)
                put_in_scratch<G>(k, p, region, sums, slot, column, row);
            else
                put_in_tile<G>(k, sums, slot, column, row);
        });
        if (!scatters)
            barrier();
    } while (k.summing == by_regions && y < down.count);
}

// The second of two launches has the first's staging, but its tile lies as that of a single launch would.
DEVICE Constants with_own_outputs(Constants k)
{
    UNROLL
    for (int axis = 0; axis < 2 * group_count; axis++) {
        const int of_tile = (tile_outputs(k, axis / 2, axis % 2).count + band_size - 1) & -band_size;
        int &outputs = k.staging[axis / 2].outputs[axis % 2];
        outputs = k.summing == to_scratch ? +outputs : of_tile;
    }
    return k;
}

// A thread's pixel block, from the tile.
template <int G>
DEVICE PixelBlock fetch(const Constants &k, const ThreadPos &pos)
{
    const Group &group = k.group[G];
    const int word =
        tile_word(k, G, 0, pos.column * block_width >> group.half_x, pos.row * block_height >> group.half_y);
    PixelBlock own{};
    UNROLL
    for (int part = 0; part < 4 * block_height * 2; part++) {
        const int c = part / 4, r = part / 2 % 2, i = part % 2 * 4;
        if (c < G || group.slot[c] < 0 || (r && group.half_y) || (i && group.half_x))
            continue;
        const Words<4> values =
            load_shared<4>(word, group.slot[c] * tile_plane_words(k, G) + r * tile_stride(k, G) + i);
        UNROLL
        for (int j = 0; j < 4; j++)
            own.value[c][r][i + j] = as_float(values[j]);
    }
    return own;
}

DEVICE void tile(const Constants &constants, const Params &p)
{
    const Constants k = with_staging(constants, p);
    const Constants held = with_own_outputs(k);
    if (k.summing == to_scratch)
        prefetch_source(k, p);
    if (k.summing == from_scratch) {
        const auto put_in = [&](int group) {
            return [&held, group](float sum, int slot, int column, int row) {
                const int x = held.transposed ? row : column, y = held.transposed ? column : row;
                store_shared<1>(tile_word(held, group, slot, x, y), {as_bits(sum)});
            };
        };
        wait_for_source();
        gather<0>(k, p, put_in(0));
        if (has_chroma_group(k))
            gather<1>(k, p, put_in(1));
        barrier();
    } else {
        if (k.device_weights)
            write_float_records(k, p);
        if (shares_curve_before(k.colour)) {
            each_thread([&](int thread) { share_curve(k, p.light.decode, thread); });
            barrier();
        }
        wait_for_source();
        resample<0>(held, p);
        if (has_chroma_group(k))
            resample<1>(held, p);
        if (k.summing == to_scratch)
            return;
    }

    PerThread<PixelBlock> blocks;
    PerThread<ThreadPos> positions;
    each_thread([&](int thread) {
        const ThreadPos pos = positions[thread] = thread_pos_in_order(k, own_field(k, p), thread);
        if (!pos.active)
            return;
        PixelBlock own = filters_into_blocks(k) ? filter_into_block(held, pos.column, pos.row) : fetch<0>(held, pos);
        take_group<0>(blocks[thread], own, k);
        if (has_chroma_group(k)) {
            own = fetch<1>(held, pos);
            take_group<1>(blocks[thread], own, k);
        }
    });
    finish(blocks, positions, k, p, own_field(k, p));
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::Constants, pixfuse::gpu::GradedParams, pixfuse::gpu::tile)
