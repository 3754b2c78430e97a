// The second pass of the matrix and staged kernels. A warp filters 8 by 4 pixel blocks from shared memory, and each
// lane ends with one.
#pragma once

#include "cuda/kernels/matrix_weights.hpp"
#include "cuda/stages/finish.hpp"

namespace pixfuse::gpu {

// The sums of one part of a pixel block: 2x2 values of one channel. Partial product n has the pairs of limbs whose
// numbers add up to n. The total is kept without its lowest 2 * limbs - 3 bytes, so that it fits in 32 bits, and this
// has the partial products from two below that to one above.
struct PartSums {
    Sums lowest, low, total, high;
};

// Calls add(is_signed, sums, limb of the samples, limb of the weights) for each pair of limbs. With `gathers`, it also
// gathers the total. Three limbs are for work that shows every bit, so there the bytes that are dropped are rounded.
template <int Limbs, class Add>
DEVICE void add_products(PartSums &sums, bool gathers, u32 start, Add add)
{
    const auto add_partial = [&](Sums &partial, int n) {
        UNROLL
        for (int w = 0; w < Limbs; w++) {
            if (n - w < 0 || n - w >= Limbs)
                continue;
            if (w == Limbs - 1)
                add(Yes{}, partial, n - w, w);
            else
                add(No{}, partial, n - w, w);
        }
    };
    const auto carry = [&](Sums &to, const Sums &from, auto moved) {
        each_lane([&](int lane) {
            UNROLL
            for (int i = 0; i < 4; i++)
                if (gathers)
                    to[lane][i] += moved(from[lane][i]);
        });
    };

    constexpr int kept = 2 * Limbs - 3;
    if (Limbs == 3) {
        add_partial(sums.lowest, kept - 2);
        carry(sums.low, sums.lowest, [](u32 sum) { return (sum >> 8) + 128; });
    }
    add_partial(sums.low, kept - 1);
    carry(sums.total, sums.low, [&](u32 sum) { return u32(int(sum) >> 8) + start; });
    add_partial(sums.total, kept);
    add_partial(sums.high, kept + 1);
    carry(sums.total, sums.high, [](u32 sum) { return sum << 8; });
}

// A pixel block is four parts. They share their weights or, when transposed, their samples.
template <int G>
struct VerticalPass {
    const Constants &k;
    const Params &p;
    int warp;
    Extent extent = extent_of(k, G);
    int band = extent.band_of(warp);
    BandEntry entry = MatrixWeights<G>{k, p}.band_entry(band);

    template <class Body>
    DEVICE void each_part(Body body) const
    {
        UNROLL
        for (int part = 0; part < 4; part++)
            if (part < 4 >> k.group[G].half_x)
                body(part);
    }

    template <class Add>
    DEVICE void add(PartSums &sums, bool gathers, Add add_one) const
    {
        const u32 start = own_field(k, p).group[G].start[vertical];
        if (k.limbs == 2)
            add_products<2>(sums, gathers, start, add_one);
        else
            add_products<3>(sums, gathers, start, add_one);
    }

    // One limb of a part's two columns, in quad `quad` + `further` of the band. `further` is a multiple of 4.
    DEVICE Words<2> columns(int c, int part, int limb, int lane, int quad, int further) const
    {
        const int block = extent.block_column_of(warp, lane) & (extent.horizontal_blocks - 1);
        const int word =
            lane_word(k, G, entry.first_quad + quad, block * extent.block_columns) ^ (k.transposed ? 0 : 2 * part);
        const int plane = plane_word(k, G, c, limb, further);
        return extent.block_columns == 1 ? Words<2>{load_shared<1>(word, plane)[0], 0} : load_shared<2>(word, plane);
    }

    template <int Count>
    DEVICE Words<2> weights(int step, int part, int limb, int lane, int from = 0) const
    {
        return MatrixWeights<G>{k, p}.template band_weights<Count>(band, entry, step, k.transposed ? part : 0, limb,
                                                                   lane, from);
    }

    template <bool Short>
    DEVICE void add_step(PartSums &sums, int c, int part, int step) const
    {
        WideOperand samples[max_limbs];
        NarrowOperand factors[max_limbs];
        each_lane([&](int lane) {
            each_limb(k, [&](int d) {
                const Words<2> near = columns(c, part, d, lane, lane % 4, step * step_quads);
                const Words<2> far = Short ? near : columns(c, part, d, lane, lane % 4, step * step_quads + 4);
                samples[d][lane] = {near[0], near[1], far[0], far[1]};
                factors[d][lane] = weights<(Short ? 1 : 2)>(step, part, d, lane);
            });
        });
        add(sums, k.one_step[G], [&](auto is_signed, Sums &partial, int d, int w) {
            tensor_product<false, is_signed.value, Short>(partial, samples[d], factors[w]);
        });
    }

    // The quads for which each lane's pixel block has weights.
    DEVICE Spans find_quads() const
    {
        Spans spans;
        each_lane([&](int lane) {
            Words<2> span = empty_span();
            for (int step = 0; step < k.tiling.group[G].steps[vertical]; step++) {
                u32 near = 0, far = 0;
                each_part([&](int part) {
                    each_limb(k, [&](int w) {
                        const Words<2> both = weights<2>(step, part, w, lane);
                        near |= both[0], far |= both[1];
                    });
                });
                const u32 quad = step * step_quads + lane % 4;
                span = near | far ? joined(span, near ? quad : quad + 4, far ? quad + 4 : quad) : span;
            }
            spans[lane] = span;
        });
        join_spans<8>(spans);
        Spans own;
        each_lane([&](int lane) {
            own[lane] = {from_lane<2>(spans, 0, lane % 4 * 8), from_lane<2>(spans, 1, lane % 4 * 8)};
        });
        return own;
    }

    // The same sums for all steps, without tensor cores.
    DEVICE void add_dots(PartSums (&sums)[4], int c, const Words<2> &quads, int lane) const
    {
        ROLLED
        for (u32 quad = quads[0]; quad <= quads[1]; quad++)
            each_part([&](int part) {
                Words<2> samples[max_limbs];
                u32 factors[max_limbs][2];
                each_limb(k, [&](int d) {
                    samples[d] = columns(c, part, d, lane, int(quad), 0);
                    UNROLL
                    for (int output = 0; output < 2; output++)
                        factors[d][output] = weights<1>(int(quad / step_quads), part, d,
                                                        lane % 4 * 8 + output * 4 + int(quad % 4), quad / 4 % 2)[0];
                });
                add(sums[part], false, [&](auto is_signed, Sums &partial, int d, int w) {
                    UNROLL
                    for (int i = 0; i < 4; i++)
                        partial[lane][i] =
                            dot_bytes<false, is_signed.value>(samples[d][i / 2], factors[w][i % 2], partial[lane][i]);
                });
            });
    }
};

// pixels_of(lane) is where the results go, for the channels before `Channels`.
template <int G, int Channels, class PixelsOf>
DEVICE void filter_vertically(const Constants &k, const Params &p, int warp, PixelsOf pixels_of)
{
    const VerticalPass<G> pass{k, p, warp};
    const Spans quads = TENSOR_CORES ? Spans{} : pass.find_quads();
    UNROLL
    for (int c = G; c < Channels; c++) {
        if (k.group[G].slot[c] < 0)
            continue;
        PartSums sums[4] = {};
        if (TENSOR_CORES) {
            each_step(k.tiling.group[G].steps[vertical], k.ends_short[G][vertical], [&](auto is_short, int step) {
                pass.each_part([&](int part) { pass.template add_step<is_short.value>(sums[part], c, part, step); });
            });
        } else {
            each_lane([&](int lane) { pass.add_dots(sums, c, quads[lane], lane); });
        }
        // A single product gathers its total as it goes. In a loop, that would keep the driver from unrolling it.
        if (!TENSOR_CORES || !k.one_step[G])
            pass.each_part([&](int part) { pass.add(sums[part], true, [](auto, Sums &, int, int) {}); });
        pass.each_part([&](int part) {
            each_lane([&](int lane) {
                const Words<4> &total = sums[part].total[lane];
                auto &rows = pixels_of(lane).value[c];
                rows[0][2 * part] = float(int(total[0]));
                rows[0][2 * part + 1] = float(int(k.transposed ? total[1] : total[2]));
                rows[1][2 * part] = float(int(k.transposed ? total[2] : total[1]));
                rows[1][2 * part + 1] = float(int(total[3]));
            });
        });
    }
}

// Calls filter(warp, pixels_of) for each warp that has pixel blocks to make, and then finishes them. A tall tile has
// more of those than the thread block has warps, and takes several rounds.
template <class Filter>
DEVICE void filter_and_finish(const Constants &k, const Params &p, Filter filter)
{
    const Extent extent = extent_of(k, 0);
    const int warps = int(u32(k.tiling.threads) / warp_size), busy_warps = extent.warps_in_band() * extent.bands();
    int done = 0;
    ROLLED
    do {
        PerThread<PixelBlock> blocks;
        PerThread<ThreadPos> positions;
        each_warp([&](int own) {
            const int warp = done + own;
            each_lane([&](int lane) {
                const int column = extent.block_column_of(warp, lane);
                const int row = extent.block_row_of(warp, lane);
                positions[own * warp_size + lane] =
                    thread_pos_at(k, own_field(k, p), k.transposed ? row : column, k.transposed ? column : row,
                                  column < extent.horizontal_blocks && row < extent.vertical_blocks);
                blocks[own * warp_size + lane] = {};
            });
            if (warps <= busy_warps || warp < busy_warps)
                filter(warp, [&](int lane) -> PixelBlock & { return blocks[own * warp_size + lane]; });
        });
        finish(blocks, positions, k, p, own_field(k, p));
        done += warps;
    } while (done < busy_warps);
}

} // namespace pixfuse::gpu
