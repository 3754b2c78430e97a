// The second pass of the matrix and staged kernels. A warp filters 8 by 4 pixel blocks from shared memory, and each
// lane ends with one.
#pragma once

#include "cuda/kernels/matrix_weights.hpp"
#include "cuda/stages/finish.hpp"

namespace pixfuse::gpu {

// Adds a product of 32 rows to `total`, less its lowest 2 * Limbs - 3 bytes, so that it fits in 32 bits. Three limbs
// are for work that shows every bit, so there the bytes that are dropped are rounded.
template <int Limbs>
DEVICE void add_product(Sums &total, const WideOperand *samples, const NarrowOperand *weights)
{
    // Partial product n has the pairs of limbs whose numbers add up to n.
    const auto add_partial = [&](Sums &sums, int n) {
        UNROLL
        for (int w = 0; w < Limbs; w++) {
            if (n - w < 0 || n - w >= Limbs)
                continue;
            if (w == Limbs - 1)
                product<false, true>(sums, samples[n - w], weights[w]);
            else
                product<false, false>(sums, samples[n - w], weights[w]);
        }
    };
    const auto each_sum = [](auto body) {
        each_lane([&](int lane) {
            UNROLL
            for (int i = 0; i < 4; i++)
                body(lane, i);
        });
    };

    constexpr int kept = 2 * Limbs - 3;
    Sums low{};
    if (Limbs == 3) {
        add_partial(low, kept - 2);
        each_sum([&](int lane, int i) { low[lane][i] = (low[lane][i] >> 8) + 128; });
    }
    add_partial(low, kept - 1);
    each_sum([&](int lane, int i) { total[lane][i] += u32(int(low[lane][i]) >> 8); });
    add_partial(total, kept);
    Sums high{};
    add_partial(high, kept + 1);
    each_sum([&](int lane, int i) { total[lane][i] += high[lane][i] << 8; });
}

// A pixel block is four products of 2x2 values. They share their weights or, when transposed, their samples.
// pixels_of(lane) is where the results go, for the channels before `Channels`.
template <int G, int Channels, class PixelsOf>
DEVICE void filter_vertically(const Constants &k, const Params &p, int warp, PixelsOf pixels_of)
{
    constexpr int step_quads = product_depth / quad_rows;
    const Group &group = k.group[G];
    const Extent extent = extent_of(k, G);
    const MatrixWeights<G> source{k, p};
    const int band = extent.band_of(warp);
    const BandEntry entry = source.band_entry(band);
    const auto each_part = [&](auto body) {
        UNROLL
        for (int part = 0; part < 4; part++) {
            UNROLL
            for (int c = G; c < Channels; c++)
                if (part < 4 >> group.half_x && group.slot[c] >= 0)
                    body(c, part);
        }
    };

    Sums totals[4][4];
    each_part([&](int c, int part) {
        const u32 start = own_field(k, p).group[G].start[vertical];
        each_lane([&](int lane) { totals[c][part][lane] = {start, start, start, start}; });
    });
    for (int step = 0; step < k.tiling.group[G].steps[vertical]; step++)
        each_part([&](int c, int part) {
            WideOperand samples[max_limbs];
            NarrowOperand weights[max_limbs];
            each_lane([&](int lane) {
                const int block = extent.block_column_of(warp, lane) & (extent.horizontal_blocks - 1);
                const int column = block * extent.block_columns + (k.transposed ? 0 : 2 * part);
                const int word = lane_word(k, G, entry.first_quad + lane % 4, column);
                UNROLL
                for (int d = 0; d < max_limbs; d++) {
                    if (d >= k.limbs)
                        continue;
                    const auto columns = [&](int further) -> Words<2> {
                        const int plane = plane_word(k, G, c, d, step * step_quads + further);
                        return extent.block_columns == 1 ? Words<2>{load_shared<1>(word, plane)[0], 0}
                                                         : load_shared<2>(word, plane);
                    };
                    const Words<2> near = columns(0);
                    const Words<2> far = columns(step_quads / 2);
                    samples[d][lane] = {near[0], near[1], far[0], far[1]};
                    weights[d][lane] = source.narrow_fragment(band, entry, step, k.transposed ? part : 0, d, lane);
                }
            });
            if (k.limbs == 2)
                add_product<2>(totals[c][part], samples, weights);
            else
                add_product<3>(totals[c][part], samples, weights);
        });
    each_part([&](int c, int part) {
        each_lane([&](int lane) {
            const Words<4> &total = totals[c][part][lane];
            auto &rows = pixels_of(lane).value[c];
            rows[0][2 * part] = float(int(total[0]));
            rows[0][2 * part + 1] = float(int(k.transposed ? total[1] : total[2]));
            rows[1][2 * part] = float(int(k.transposed ? total[2] : total[1]));
            rows[1][2 * part + 1] = float(int(total[3]));
        });
    });
}

// Calls filter(warp, pixels_of) for each warp that has pixel blocks to make, and then finishes them.
template <class Filter>
DEVICE void filter_and_finish(const Constants &k, const Params &p, Filter filter)
{
    PerThread<PixelBlock> blocks;
    PerThread<ThreadPos> positions;
    each_warp([&](int warp) {
        const Extent extent = extent_of(k, 0);
        each_lane([&](int lane) {
            const int column = extent.block_column_of(warp, lane);
            const int row = extent.block_row_of(warp, lane);
            positions[warp * warp_size + lane] =
                thread_pos_at(k, own_field(k, p), k.transposed ? row : column, k.transposed ? column : row,
                              column < extent.horizontal_blocks && row < extent.vertical_blocks);
            blocks[warp * warp_size + lane] = {};
        });
        const int busy_warps = extent.warps_in_band() * extent.bands();
        if (k.tiling.threads <= busy_warps * warp_size || warp < busy_warps)
            filter(warp, [&](int lane) -> PixelBlock & { return blocks[warp * warp_size + lane]; });
    });
    finish(blocks, positions, k, p, own_field(k, p));
}

} // namespace pixfuse::gpu
