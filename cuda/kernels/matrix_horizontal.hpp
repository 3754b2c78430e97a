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
constexpr u32 third_bytes = 0x62;

// The low two bytes of four words, as a word of low bytes and a word of high ones.
DEVICE Words<2> low_limbs(const u32 *values)
{
    const u32 first = permute(values[0], values[1], low_halves_interleaved);
    const u32 second = permute(values[2], values[3], low_halves_interleaved);
    return {permute(first, second, low_halves), permute(first, second, high_halves)};
}

DEVICE u32 third_limbs(const u32 *values)
{
    return permute(permute(values[0], values[1], third_bytes), permute(values[2], values[3], third_bytes), low_halves);
}

// ---- The pass ----

// Partial products by channel. Number n counts in units of 256^n.
struct Partials {
    Sums sum[4][max_limbs + 1];
};

// Samples is where the kernel gets them from. Its read(block, row, put) calls put(channel, low limbs, high limbs) for
// eight samples of a row, and has_limb(channel, number) says which limbs can be other than zero.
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
    };

    template <class Body>
    DEVICE void each_channel(Body body) const
    {
        UNROLL
        for (int c = G; c < Samples::channels; c++)
            if (k.group[G].slot[c] >= 0)
                body(c);
    }

    // Adds 32 samples of eight rows. Lane 4 g + t reads pixel block t of them, in row g / 2 * 4 + g % 2.
    DEVICE void add_step(Partials &partials, const Work &work, int step, int first_row) const
    {
        const int first_block = work.entry.first_block + step * (product_depth / block_width);
        NarrowOperand samples[4][2];
        WideOperand weights[max_limbs];
        each_lane([&](int lane) {
            const int y = min(first_row + lane / 8 * quad_rows + lane / 4 % 2, work.rows.last_row);
            source.read(first_block + lane % 4, y, [&](int c, const Words<2> &low, const Words<2> &high) {
                samples[c][0][lane] = low;
                samples[c][1][lane] = high;
            });
            UNROLL
            for (int w = 0; w < max_limbs; w++)
                if (w < k.limbs)
                    weights[w][lane] = MatrixWeights<G>{k, p}.wide_fragment(work.strip, work.entry, step, w, lane);
        });
        // Only a weight's top limb is signed.
        each_channel([&](int c) {
            UNROLL
            for (int d = 0; d < 2; d++) {
                if (!source.has_limb(c, d))
                    continue;
                product<false, false>(partials.sum[c][d], weights[0], samples[c][d]);
                if (k.limbs == 2) {
                    product<true, false>(partials.sum[c][d + 1], weights[1], samples[c][d]);
                } else {
                    product<false, false>(partials.sum[c][d + 1], weights[1], samples[c][d]);
                    product<true, false>(partials.sum[c][d + 2], weights[2], samples[c][d]);
                }
            }
        });
    }

    // The sums start from a bias that keeps them positive, and from half of the last bit that combine() keeps.
    DEVICE void start(Partials &partials) const
    {
        const int shift = k.tiling.group[G].shift;
        each_channel([&](int c) {
            UNROLL
            for (int n = 0; n <= max_limbs; n++) {
                const u32 start = n == shift / 8 ? field.group[G].start[horizontal] : 8 * (n + 1) == shift ? 128 : 0;
                each_lane([&](int lane) { partials.sum[c][n][lane] = {start, start, start, start}; });
            }
        });
    }

    // The whole sum, shifted right, without ever holding more than 32 bits of it.
    DEVICE u32 combine(const Partials &partials, int c, int lane, int i) const
    {
        const int shift = k.tiling.group[G].shift;
        const int count = k.limbs + source.has_limb(c, 1);
        int total = int(partials.sum[c][0][lane][i]);
        UNROLL
        for (int n = 1; n <= max_limbs; n++) {
            const u32 sum = partials.sum[c][n][lane][i];
            if (n < count)
                total = int(8 * n <= shift ? u32(total >> 8) + sum : u32(total) + (sum << (8 * n - (shift & ~7))));
        }
        return u32(total) >> (shift & 7);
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
            Partials partials;
            start(partials);
            for (int step = 0; step < k.tiling.group[G].steps[horizontal]; step++)
                add_step(partials, work, step, work.rows.first_row + row_block * strip_rows + 2 * half);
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
                const Words<2> left = low_limbs(columns[0]);
                const Words<2> right = low_limbs(columns[1]);
                store_shared<2>(word, {left[0], right[0]}, plane(0));
                store_shared<2>(word, {left[1], right[1]}, plane(1));
                if (k.limbs == 3)
                    store_shared<2>(word, {third_limbs(columns[0]), third_limbs(columns[1])}, plane(2));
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
        return {strip, int(rank / strips), weights.strip_entry(strip), weights.band_entry(0)};
    }

    DEVICE int row_blocks(const Work &work) const
    {
        return k.device_weights ? int(u32(work.rows.last_row - work.rows.first_row) / strip_rows) + 1
                                : k.tiling.group[G].row_blocks;
    }
};

} // namespace pixfuse::gpu
