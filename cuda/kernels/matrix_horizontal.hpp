// The matrix kernel's first pass. A warp filters 16 outputs by 16 source rows at a time, straight from the picture
// into shared memory.
#pragma once

#include "cuda/io/row_registers.hpp"
#include "cuda/kernels/matrix_weights.hpp"

namespace pixfuse::gpu {

// ---- Splitting samples into limbs. Each digit of a permute() selector picks a byte of its two words ----

constexpr u32 even_bytes = 0x6420;
constexpr u32 odd_bytes = 0x7531;
constexpr u32 low_halves = 0x5410;
constexpr u32 high_halves = 0x7632;
constexpr u32 low_halves_interleaved = 0x5140;
constexpr u32 third_bytes = 0x62;

// Four bytes that lie `step` apart. Neighbouring channels ask for the same pairs, which are then made once.
DEVICE u32 gather(const RowRegisters &regs, u32 first, u32 step)
{
    const auto word = [&](u32 i) { return regs.get((first + i * step) / 4); };
    const auto pair = [&](u32 i) {
        const u32 a = (first + i * step) % 4;
        const u32 b = (first + (i + 1) * step) % 4 + 4;
        // With an even step, the high half takes the bytes one further on, which the next channel wants.
        const u32 aligned = (a & 2) | (b & 6) << 4;
        return permute(word(i), word(i + 1), step % 2 ? a | b << 4 : aligned | (aligned + 0x11) << 8);
    };
    if (step == 1)
        return word(0);
    if (step == 2)
        return permute(word(0), word(2), first % 2 ? odd_bytes : even_bytes);
    return permute(pair(0), pair(2), step % 2 == 0 && first % 2 ? high_halves : low_halves);
}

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

// Four samples of a channel as two limbs. They stay where they lie in their word, so p010 counts in 64s.
DEVICE Words<2> sample_limbs(const Constants &k, const Layout &layout, const RowRegisters &regs, int c, int first)
{
    const auto limb = [&](const Channel &channel, int d) {
        const u32 mask = ((1U << channel.bits) - 1) << channel.offset_bits % 8 >> 8 * d & 255;
        return gather(regs, bit_of(channel, first) / 8 + d, channel.step_bits / 8) & mask * 0x01010101;
    };
    const u32 low = limb(layout.channel[c], 0);
    if (!k.colour.premultiply)
        return {low, layout.channel[c].bits > 8 ? limb(layout.channel[c], 1) : 0};
    if (c == 3)
        return {0, low};
    const u32 alpha = limb(layout.channel[3], 0);
    u32 products[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        products[i] = dot_bytes<false, false>(low, alpha & 255U << 8 * i, 0);
    return low_limbs(products);
}

DEVICE bool has_limb(const Constants &k, const Layout &layout, int c, int d)
{
    return k.colour.premultiply ? d == 1 || c < 3 : d == 0 || layout.channel[c].bits > 8;
}

// ---- The pass ----

// Partial products by channel. Number n counts in units of 256^n.
struct Partials {
    Sums sum[4][max_limbs + 1];
};

template <int G>
struct HorizontalPass {
    const Constants &k;
    const Params &p;
    const Field &field;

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
        for (int c = G; c < 4 - G; c++)
            if (k.group[G].slot[c] >= 0)
                body(c);
    }

    // Adds 32 samples of eight rows. Lane 4 g + t reads pixel block t of them, in row g / 2 * 4 + g % 2.
    DEVICE void add_step(Partials &partials, const Work &work, int step, int first_row) const
    {
        const Layout &layout = k.group[G].layout;
        const int first_block = work.entry.first_block + step * (product_depth / block_width);
        const int last_block = int(u32((G ? field.src.chroma_width : field.src.width) - 1) / block_width);
        NarrowOperand samples[4][2];
        WideOperand weights[max_limbs];
        each_lane([&](int lane) {
            const int y = min(first_row + lane / 8 * quad_rows + lane / 4 % 2, work.rows.last_row);
            const RowRegisters regs = load_row<16>(layout, field.src, min(first_block + lane % 4, last_block), y);
            each_channel([&](int c) {
                const Words<2> first = sample_limbs(k, layout, regs, c, 0);
                const Words<2> second = sample_limbs(k, layout, regs, c, 4);
                samples[c][0][lane] = {first[0], second[0]};
                samples[c][1][lane] = {first[1], second[1]};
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
                if (!has_limb(k, layout, c, d))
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
        const int count = k.limbs + has_limb(k, k.group[G].layout, c, 1);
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

    DEVICE void run(const Work &work) const
    {
        const int count = k.device_weights ? int(u32(work.rows.last_row - work.rows.first_row) / strip_rows) + 1
                                           : k.tiling.group[G].row_blocks;
        const int stride = int(u32(k.tiling.threads / warp_size) / u32(extent_of(k, G).strips()));
        for (int base = 0; base < count; base += stride)
            if ((count & (stride - 1)) == 0 || base + work.first_row_block < count)
                filter(work, base + work.first_row_block);
    }
};

} // namespace pixfuse::gpu
