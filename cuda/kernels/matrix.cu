// The fast resampler for integer samples: two banded matrix products on tensor cores.
//
// Weights and samples are split into byte limbs, the limbs are multiplied exactly, and the partial products are put
// together again. First each warp filters strips of 16 outputs by 16 source rows across, straight from memory into
// shared memory. Then it filters 8 by 4 pixel blocks down, which leaves each lane with a whole pixel block.
// core/plan/matrix_kernel.cpp builds the weights in the order that the lanes take them.
#include "cuda/platform/product.hpp"
#include "cuda/stages/finish.hpp"

namespace pixfuse::gpu {
namespace {

constexpr int max_digits = 3;
constexpr int strip_width = 16;
constexpr int block_rows = 16;

// A group's tile along the source's axes.
struct Extent {
    int across_per_unit, down_per_unit;
    int across_units, down_units;

    DEVICE int columns() const { return across_per_unit * across_units; }
    DEVICE int warps_across() const { return (across_units + 7) / 8; }
    DEVICE int warps_down() const { return (down_units + 3) / 4; }
};

DEVICE Extent extent_of(const Constants &k, const Group &group)
{
    const int width = block_width >> group.half_x;
    const int height = block_height >> group.half_y;
    return k.transposed ? Extent{height, width, k.blocks_y, k.blocks_x} : Extent{width, height, k.blocks_x, k.blocks_y};
}

// A word holds one limb of four rows of a column. Its place is the sum of these two, of which the second is the same
// for every lane. The exclusive or spreads both phases' accesses over all banks.
DEVICE int lane_word(const Constants &k, const Group &group, int quad, int column)
{
    return quad * max(extent_of(k, group).columns(), 32) + (column ^ (quad & 3) * 10);
}

DEVICE int plane_word(const Constants &k, const Group &group, int c, int limb, int quads_on)
{
    return group.shared_word +
           ((group.slot[c] * k.limbs + limb) * group.quads + quads_on) * max(extent_of(k, group).columns(), 32);
}

// For a tile's warp `down`: its first quad, its weights' offset, and the tile's first and last source rows.
DEVICE Words<4> down_entry(const Constants &k, const Params &p, const Group &group, const FieldGroup &tables, int down)
{
    const int tile = k.transposed ? block_index_x() : block_index_y();
    return load<4>(address(p.tables + tables.down.entries, tile * extent_of(k, group).warps_down() + down, 16));
}

// ---- Across ----

// Four bytes that lie `step` apart. Neighbouring channels ask for the same pairs, which are then made once.
DEVICE u32 gather(const RowRegisters &regs, u32 first, u32 step)
{
    const auto word = [&](u32 i) { return regs.get((first + i * step) / 4); };
    const auto pair = [&](u32 i) {
        const u32 a = (first + i * step) % 4;
        const u32 b = (first + (i + 1) * step) % 4 + 4;
        return permute(word(i), word(i + 1), step % 2 ? a | b << 4 : ((a & 2) | (b & 6) << 4) * 0x101 + 0x1100);
    };
    if (step == 1)
        return word(0);
    if (step == 2)
        return permute(word(0), word(2), first % 2 ? 0x7531 : 0x6420);
    return permute(pair(0), pair(2), step % 2 == 0 && first % 2 ? 0x7632 : 0x5410);
}

// The low two bytes of four words, as a word of low bytes and a word of high ones.
DEVICE Words<2> split_digits(const u32 *values)
{
    const u32 first = permute(values[0], values[1], 0x5140);
    const u32 second = permute(values[2], values[3], 0x5140);
    return {permute(first, second, 0x5410), permute(first, second, 0x7632)};
}

// Four samples of a channel as two limbs. They stay where they lie in their word, so p010 counts in 64s.
DEVICE Words<2> sample_digits(const Constants &k, const Layout &layout, const RowRegisters &regs, int c, int first)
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
    return split_digits(products);
}

DEVICE bool has_digit(const Constants &k, const Layout &layout, int c, int d)
{
    return k.colour.premultiply ? d == 1 || c < 3 : d == 0 || layout.channel[c].bits > 8;
}

// Sums by channel and by the weight of their limb.
struct Partials {
    Sums level[4][max_digits + 1];
};

template <int G>
struct Across {
    const Constants &k;
    const Params &p;
    const Field &field;

    template <class Body>
    DEVICE void each_channel(Body body) const
    {
        UNROLL
        for (int c = G; c < 4 - G; c++)
            if (k.group[G].slot[c] >= 0)
                body(c);
    }

    // Adds 32 samples of eight rows.
    DEVICE void step(Partials &sums, int first_unit, const u8 *weights, int first_row, int last_row) const
    {
        const Layout &layout = k.group[G].layout;
        const int last_unit = int(u32((G ? field.src.chroma_width : field.src.width) - 1) / block_width);
        NarrowOperand samples[4][2];
        WideOperand weight[max_digits];
        each_lane([&](int lane) {
            const int y = min(first_row + lane / 8 * 4 + lane / 4 % 2, last_row);
            const RowRegisters regs = load_row<16>(layout, field.src, min(first_unit + lane % 4, last_unit), y);
            each_channel([&](int c) {
                const Words<2> first = sample_digits(k, layout, regs, c, 0);
                const Words<2> second = sample_digits(k, layout, regs, c, 4);
                samples[c][0][lane] = {first[0], second[0]};
                samples[c][1][lane] = {first[1], second[1]};
            });
            UNROLL
            for (int w = 0; w < max_digits; w++)
                if (w < k.limbs)
                    weight[w][lane] = load<4>(address(weights, lane, 16) + 512 * w);
        });
        each_channel([&](int c) {
            UNROLL
            for (int d = 0; d < 2; d++) {
                if (!has_digit(k, layout, c, d))
                    continue;
                product<false, false>(sums.level[c][d], weight[0], samples[c][d]);
                if (k.limbs == 2) {
                    product<true, false>(sums.level[c][d + 1], weight[1], samples[c][d]);
                } else {
                    product<false, false>(sums.level[c][d + 1], weight[1], samples[c][d]);
                    product<true, false>(sums.level[c][d + 2], weight[2], samples[c][d]);
                }
            }
        });
    }

    // The whole sum, shifted right, without ever holding more than 32 bits of it.
    DEVICE u32 combine(const Partials &sums, int c, int lane, int i) const
    {
        const int shift = k.group[G].shift;
        const int levels = k.limbs + has_digit(k, k.group[G].layout, c, 1);
        int total = int(sums.level[c][0][lane][i]);
        UNROLL
        for (int l = 1; l <= max_digits; l++) {
            const u32 sum = sums.level[c][l][lane][i];
            if (l < levels)
                total = int(8 * l <= shift ? u32(total >> 8) + sum : u32(total) + (sum << (8 * l - (shift & ~7))));
        }
        return u32(total) >> (shift & 7);
    }

    DEVICE int strips() const { return extent_of(k, k.group[G]).columns() / strip_width; }

    // For a strip: its first pixel block of the source, and its weights' offset.
    DEVICE Words<2> across_entry(int strip) const
    {
        const int tile = k.transposed ? block_index_y() : block_index_x();
        return load<2>(address(p.tables + field.group[G].across.entries, tile * strips() + strip, 8));
    }

    DEVICE void filter(int strip, int row_block, const Words<2> &entry, const Words<4> &rows) const
    {
        const Group &group = k.group[G];
        const FieldGroup &tables = field.group[G];

        // A lane ends with four rows of two columns: two rows from each half.
        struct Results {
            u32 value[4][2][4];
        };
        PerLane<Results> results;
        UNROLL
        for (int half = 0; half < 2; half++) {
            Partials sums;
            each_channel([&](int c) {
                UNROLL
                for (int l = 0; l <= max_digits; l++) {
                    const u32 start = l == group.shift / 8 ? tables.across_start : 8 * (l + 1) == group.shift ? 128 : 0;
                    each_lane([&](int lane) { sums.level[c][l][lane] = {start, start, start, start}; });
                }
            });
            for (int s = 0; s < group.across_steps; s++)
                step(sums, int(entry[0]) + 4 * s, p.tables + tables.across.weights + entry[1] + s * k.limbs * 512,
                     int(rows[2]) + row_block * block_rows + 2 * half, int(rows[3]));
            each_channel([&](int c) {
                each_lane([&](int lane) {
                    UNROLL
                    for (int i = 0; i < 4; i++)
                        results[lane].value[c][i / 2][2 * half + i % 2] = combine(sums, c, lane, i);
                });
            });
        }
        each_channel([&](int c) {
            each_lane([&](int lane) {
                const auto &columns = results[lane].value[c];
                const int word = lane_word(k, group, lane % 4, strip * strip_width + lane / 4 * 2);
                const auto plane = [&](int limb) { return plane_word(k, group, c, limb, row_block * 4); };
                const Words<2> left = split_digits(columns[0]);
                const Words<2> right = split_digits(columns[1]);
                store_shared<2>(word, {left[0], right[0]}, plane(0));
                store_shared<2>(word, {left[1], right[1]}, plane(1));
                const auto third = [](const u32 *v) {
                    return permute(permute(v[0], v[1], 0x62), permute(v[2], v[3], 0x62), 0x5410);
                };
                if (k.limbs == 3)
                    store_shared<2>(word, {third(columns[0]), third(columns[1])}, plane(2));
            });
        });
    }

    // A warp keeps to one strip. Chroma starts from the last warp, which luma has left with the least to do.
    struct Job {
        int strip, first_block;
        Words<2> entry;
        Words<4> rows;
    };

    DEVICE Job job(int warp) const
    {
        const u32 pos = G ? k.threads / warp_size - 1 - warp : warp;
        const int strip = int(pos % u32(strips()));
        return {strip, int(pos / u32(strips())), across_entry(strip), down_entry(k, p, k.group[G], field.group[G], 0)};
    }

    DEVICE void run(const Job &job) const
    {
        const int blocks = k.group[G].row_blocks;
        const int stride = k.threads / warp_size / strips();
        for (int base = 0; base < blocks; base += stride)
            if (blocks % stride == 0 || base + job.first_block < blocks)
                filter(job.strip, base + job.first_block, job.entry, job.rows);
    }
};

// ---- Down ----

// Adds a product of 32 rows to `total`, less its low 2 * limbs - 3 limbs. Three limbs are for work that shows every
// bit, so there the rest is rounded.
template <int Digits>
DEVICE void add_product(Sums &total, const WideOperand *samples, const NarrowOperand *weights)
{
    const auto add_level = [&](Sums &sums, int level) {
        UNROLL
        for (int w = 0; w < Digits; w++) {
            if (level - w < 0 || level - w >= Digits)
                continue;
            if (w == Digits - 1)
                product<false, true>(sums, samples[level - w], weights[w]);
            else
                product<false, false>(sums, samples[level - w], weights[w]);
        }
    };
    const auto each_sum = [](auto body) {
        each_lane([&](int lane) {
            UNROLL
            for (int i = 0; i < 4; i++)
                body(lane, i);
        });
    };

    constexpr int kept = 2 * Digits - 3;
    Sums low{};
    if (Digits == 3) {
        add_level(low, kept - 2);
        each_sum([&](int lane, int i) { low[lane][i] = (low[lane][i] >> 8) + 128; });
    }
    add_level(low, kept - 1);
    each_sum([&](int lane, int i) { total[lane][i] += u32(int(low[lane][i]) >> 8); });
    add_level(total, kept);
    Sums high{};
    add_level(high, kept + 1);
    each_sum([&](int lane, int i) { total[lane][i] += high[lane][i] << 8; });
}

// A pixel block is four products of 2x2 values. They share their weights, or when transposed their samples.
template <int G>
DEVICE void filter_down(PerThread<PixelBlock> &blocks, const Constants &k, const Params &p, int warp)
{
    const Group &group = k.group[G];
    const FieldGroup &tables = own_field(k, p).group[G];
    const Extent extent = extent_of(k, group);
    const int parts = 4 >> group.half_x;
    const int weight_sets = k.transposed ? parts : 1;
    const Words<4> entry = down_entry(k, p, group, tables, int(u32(warp) / u32(extent.warps_across())));
    const auto each_part = [&](auto body) {
        UNROLL
        for (int part = 0; part < 4; part++) {
            UNROLL
            for (int c = G; c < 4 - G; c++)
                if (part < parts && group.slot[c] >= 0)
                    body(c, part);
        }
    };

    Sums totals[4][4];
    each_part([&](int c, int part) {
        const u32 start = tables.down_start;
        each_lane([&](int lane) { totals[c][part][lane] = {start, start, start, start}; });
    });
    for (int s = 0; s < group.down_steps; s++)
        each_part([&](int c, int part) {
            WideOperand samples[max_digits];
            NarrowOperand weights[max_digits];
            each_lane([&](int lane) {
                const u32 pixels = (u32(warp) % u32(extent.warps_across()) * 8 + lane / 4) % u32(extent.across_units);
                const int column = int(pixels) * extent.across_per_unit + (k.transposed ? 0 : 2 * part);
                const int quad = int(entry[0]) + lane % 4;
                const int set = s * weight_sets + (k.transposed ? part : 0);
                UNROLL
                for (int d = 0; d < max_digits; d++) {
                    if (d >= k.limbs)
                        continue;
                    const auto columns = [&](int further) -> Words<2> {
                        const int word = lane_word(k, group, quad, column);
                        const int plane = plane_word(k, group, c, d, 8 * s + further);
                        return extent.across_per_unit == 1 ? Words<2>{load_shared<1>(word, plane)[0], 0}
                                                           : load_shared<2>(word, plane);
                    };
                    const Words<2> near = columns(0);
                    const Words<2> far = columns(4);
                    samples[d][lane] = {near[0], near[1], far[0], far[1]};
                    weights[d][lane] = load<2>(address(p.tables + tables.down.weights + entry[1], lane, 8) +
                                               256 * (set * k.limbs + d));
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
            auto &rows = blocks[warp * warp_size + lane].value[c];
            rows[0][2 * part] = float(int(total[0]));
            rows[0][2 * part + 1] = float(int(k.transposed ? total[1] : total[2]));
            rows[1][2 * part] = float(int(k.transposed ? total[2] : total[1]));
            rows[1][2 * part + 1] = float(int(total[3]));
        });
    });
}

DEVICE void matrix(const Constants &k, const Params &p)
{
    const Field &field = own_field(k, p);
    const bool has_chroma = k.group[1].slot[1] >= 0;
    each_warp([&](int warp) {
        const Across<0> luma{k, p, field};
        const Across<1> chroma{k, p, field};
        // Both groups' entries are asked for first, so that only one wait for them shows.
        const auto luma_job = luma.job(warp);
        const auto chroma_job = has_chroma ? chroma.job(warp) : Across<1>::Job{};
        luma.run(luma_job);
        if (has_chroma)
            chroma.run(chroma_job);
    });
    barrier();

    PerThread<PixelBlock> blocks;
    PerThread<ThreadPos> positions;
    each_warp([&](int warp) {
        const Extent extent = extent_of(k, k.group[0]);
        each_lane([&](int lane) {
            const int across = int(u32(warp) % u32(extent.warps_across())) * 8 + lane / 4;
            const int down = int(u32(warp) / u32(extent.warps_across())) * 4 + lane % 4;
            positions[warp * warp_size + lane] =
                thread_pos_at(k, field, k.transposed ? down : across, k.transposed ? across : down,
                              across < extent.across_units && down < extent.down_units);
            blocks[warp * warp_size + lane] = {};
        });
        if (k.threads > extent.warps_across() * extent.warps_down() * warp_size &&
            warp >= extent.warps_across() * extent.warps_down())
            return;
        filter_down<0>(blocks, k, p, warp);
        if (has_chroma)
            filter_down<1>(blocks, k, p, warp);
        if (k.colour.premultiply)
            each_lane([&](int lane) {
                each_pixel(blocks[warp * warp_size + lane], [&](Pixel &pixel) {
                    multiply(pixel, p.first.m[0][0]);
                    pixel.c[3] *= p.first.alpha_gain;
                    unpremultiply(pixel, true);
                });
            });
    });
    finish(blocks, positions, k, p);
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::Constants, pixfuse::gpu::Params, pixfuse::gpu::matrix)
