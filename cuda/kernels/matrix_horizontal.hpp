// The first pass of the matrix and staged kernels. A warp filters 16 outputs by 16 source rows at a time, into shared
// memory.
#pragma once

#include "cuda/kernels/matrix_weights.hpp"

namespace pixfuse::gpu {

// ---- Splitting samples into limbs. Each digit of a permute() selector picks a byte of its two words ----

constexpr u32 even_bytes = 0x6420;
constexpr u32 odd_bytes = 0x7531;
constexpr u32 low_halves = 0x5410;
constexpr u32 high_halves = 0x7632;
constexpr u32 low_halves_interleaved = 0x5140;

// Bytes `First` and `First` + 1 of four words, as a word of each.
template <int First>
DEVICE Words<2> limbs_at(const u32 *values)
{
    const u32 first = permute(values[0], values[1], low_halves_interleaved + First * 0x1111);
    const u32 second = permute(values[2], values[3], low_halves_interleaved + First * 0x1111);
    return {permute(first, second, low_halves), permute(first, second, high_halves)};
}

// ---- The pass ----

// Partial products by channel. Number n counts in units of 256^n.
struct Partials {
    Sums sum[4][max_limbs + 1];
};

// Samples is where the kernel gets them from. Its read<Halves>(index, row, put) calls put(channel, low limbs, high
// limbs) for a row of a pixel block, or of half a one, and `index` counts pieces of that size. has_limb(channel,
// number) says which limbs can be other than zero.
template <int G, class Samples>
struct HorizontalPass {
    const Constants &k;
    const Params &p;
    const Field &field;
    Samples source;

    // A warp keeps to one strip, and takes some of its blocks of rows.
    struct Work {
        int strip, first_row_block;
        StripEntry entry;
        BandEntry rows;
        Spans blocks; // without tensor cores
    };

    // Calls add(is_signed, limb of the weights, limb of the samples) for each pair. Only a weight's top limb is signed.
    template <class Add>
    DEVICE void each_product(int c, Add add) const
    {
        UNROLL
        for (int d = 0; d < 2; d++) {
            if (!source.has_limb(c, d))
                continue;
            add(No{}, 0, d);
            if (k.limbs == 2) {
                add(Yes{}, 1, d);
            } else {
                add(No{}, 1, d);
                add(Yes{}, 2, d);
            }
        }
    }

    template <class Body>
    DEVICE void each_channel(Body body) const
    {
        UNROLL
        for (int c = G; c < Samples::channels; c++)
            if (k.group[G].slot[c] >= 0)
                body(c);
    }

    // Adds 32 samples of eight rows, or 16. Lane 4 g + t reads quarter t of them, in row g / 2 * 4 + g % 2.
    template <bool Short>
    DEVICE void add_step(Partials &partials, const Work &work, int step, int first_row) const
    {
        constexpr int halves = Short ? 1 : 2;
        const int first = (work.entry.first_block + step * step_blocks) * 2 / halves;
        NarrowOperand samples[4][2];
        WideOperand weights[max_limbs];
        each_lane([&](int lane) {
            const int y = min(first_row + lane / 8 * quad_rows + lane / 4 % 2, work.rows.last_row);
            source.template read<halves>(first + lane % 4, y, [&](int c, const Words<2> &low, const Words<2> &high) {
                samples[c][0][lane] = low;
                samples[c][1][lane] = high;
            });
            each_limb(k, [&](int w) {
                weights[w][lane] = MatrixWeights<G>{k, p}.template strip_weights<halves>(
                    work.strip, work.entry, step, lane / 4, lane % 4 * halves, w);
            });
        });
        each_channel([&](int c) {
            each_product(c, [&](auto is_signed, int w, int d) {
                tensor_product<is_signed.value, false, Short>(partials.sum[c][d + w], weights[w], samples[c][d]);
            });
        });
    }

    DEVICE Words<4> block_weights(const Work &work, u32 block, int limb, int lane) const
    {
        return MatrixWeights<G>{k, p}.template strip_weights<2>(work.strip, work.entry, int(block / step_blocks),
                                                                lane / 4, int(block % step_blocks) * 2, limb);
    }

    // The same sums for all steps, without tensor cores.
    DEVICE void add_dots(Partials &partials, const Work &work, int first_row, int lane) const
    {
        ROLLED
        for (u32 block = work.blocks[lane][0]; block <= work.blocks[lane][1]; block++) {
            Words<4> weights[max_limbs];
            each_limb(k, [&](int w) { weights[w] = block_weights(work, block, w, lane); });
            UNROLL
            for (int r = 0; r < 2; r++) {
                const int y = min(first_row + lane % 4 * quad_rows + r, work.rows.last_row);
                const auto add = [&](int c, const Words<2> &low, const Words<2> &high) {
                    each_product(c, [&](auto is_signed, int w, int d) {
                        UNROLL
                        for (int i = 0; i < 4; i++) {
                            u32 &sum = partials.sum[c][d + w][lane][i % 2 * 2 + r];
                            sum = dot_bytes<is_signed.value, false>(weights[w][i], d ? high[i / 2] : low[i / 2], sum);
                        }
                    });
                };
                source.template read<2>(work.entry.first_block + int(block), y, add);
            }
        }
    }

    DEVICE void find_blocks(Work &work) const
    {
        each_lane([&](int lane) {
            Words<2> span = empty_span();
            for (int step = 0; step < k.tiling.group[G].steps[horizontal]; step++) {
                const u32 block = step * step_blocks + lane % 4;
                u32 any = 0;
                each_limb(k, [&](int w) {
                    const Words<4> weights = block_weights(work, block, w, lane);
                    any |= weights[0] | weights[1] | weights[2] | weights[3];
                });
                span = any ? joined(span, block, block) : span;
            }
            work.blocks[lane] = span;
        });
        join_spans<4>(work.blocks);
    }

    // The whole sum, shifted right and biased, with its limbs from byte 1 on. It never takes more than 32 bits.
    DEVICE u32 combine(const Partials &partials, int c, int lane, int i) const
    {
        const int shift = k.tiling.group[G].shift - 1;
        const int count = k.limbs + source.has_limb(c, 1);
        int total = int(partials.sum[c][0][lane][i]);
        UNROLL
        for (int n = 1; n <= max_limbs; n++) {
            const u32 sum = partials.sum[c][n][lane][i];
            if (n < count)
                total = int(8 * n <= shift ? u32(total >> 8) + sum : u32(total) + (sum << (8 * n - (shift & ~7))));
        }
        return u32(total) * (128U >> (shift & 7)) + field.group[G].start[horizontal];
    }

    DEVICE void filter(const Work &work, int row_block) const
    {
        // Lane 4 g + t ends with columns 2 g and 2 g + 1 of quad t, whose rows come two from each half.
        struct Results {
            u32 value[4][2][quad_rows];
        };
        PerLane<Results> results;
        UNROLL
        for (int half = 0; half < 2; half++) {
            const int first_row = work.rows.first_row + row_block * strip_rows + 2 * half;
            Partials partials{};
            if (TENSOR_CORES)
                each_step(k.tiling.group[G].steps[horizontal], k.ends_short[G][horizontal],
                          [&](auto is_short, int step) { add_step<is_short.value>(partials, work, step, first_row); });
            else
                each_lane([&](int lane) { add_dots(partials, work, first_row, lane); });
            each_channel([&](int c) {
                each_lane([&](int lane) {
                    UNROLL
                    for (int i = 0; i < 4; i++)
                        results[lane].value[c][i / 2][2 * half + i % 2] = combine(partials, c, lane, i);
                });
            });
        }
        each_channel([&](int c) {
            each_lane([&](int lane) {
                const auto &columns = results[lane].value[c];
                const int word = lane_word(k, G, lane % 4, work.strip * strip_width + lane / 4 * 2);
                const auto plane = [&](int limb) {
                    return plane_word(k, G, c, limb, row_block * strip_rows / quad_rows);
                };
                const Words<2> left = limbs_at<1>(columns[0]);
                const Words<2> right = limbs_at<1>(columns[1]);
                store_shared<2>(word, {left[0], right[0]}, plane(0));
                store_shared<2>(word, {left[1], right[1]}, plane(1));
                if (k.limbs == 3)
                    store_shared<2>(word, {limbs_at<2>(columns[0])[1], limbs_at<2>(columns[1])[1]}, plane(2));
            });
        });
    }

    // Chroma starts from the last warp, which luma has left with the least to do.
    DEVICE Work work_of(int warp) const
    {
        const u32 rank = G ? k.tiling.threads / warp_size - 1 - warp : warp;
        const u32 strips = extent_of(k, G).strips();
        const int strip = int(rank & (strips - 1));
        const MatrixWeights<G> weights{k, p};
        Work work{strip, int(rank / strips), weights.strip_entry(strip), weights.band_entry(0), {}};
        if (!TENSOR_CORES)
            find_blocks(work);
        return work;
    }

    DEVICE int row_blocks(const Work &work) const
    {
        return k.device_weights ? int(u32(work.rows.last_row - work.rows.first_row) / strip_rows) + 1
                                : k.tiling.group[G].row_blocks;
    }
};

} // namespace pixfuse::gpu
