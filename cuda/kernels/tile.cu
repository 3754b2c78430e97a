// The general resampler, in floats. It takes any format, any stage and any ratio.
//
// A block filters its window of the source downwards into shared memory, a chunk of columns at a time, and from there
// across into its tile of output. So shared memory bounds neither the window's width nor its height.
#include "cuda/stages/finish.hpp"
#include "cuda/stages/source.hpp"

namespace pixfuse::gpu {
namespace {

// Thousands of terms would lose the 16-bit promise in a plain float sum, so long ones use Kahan's.
struct Sum {
    float total = 0;
    float lost = 0;

    // A zero weight leaves out even a NaN or an infinity.
    DEVICE void add(const Group &group, float weight, float value)
    {
        if (group.layout.kind == float_samples && weight == 0)
            return;
        if (!group.compensated) {
            total = fma(weight, value, total);
            return;
        }
        const float term = fma(weight, value, lost);
        const float next = total + term;
        lost = term - (next - total);
        if (group.layout.kind == float_samples && (as_bits(next) << 1) >= 0xff000000)
            lost = 0;
        total = next;
    }
};

// A tile's outputs along one source axis, and their taps.
struct Taps {
    const u8 *tables;
    const AxisTable &table;
    int first, count;

    DEVICE int index(int i) const { return clamp(first + i, 0, table.count - 1); }
    DEVICE int start(int i) const { return int(load<1>(tables + table.entries + 4 * index(i))[0]); }
    DEVICE float weight(int i, int tap) const
    {
        return as_float(load<1>(tables + table.weights + 4 * (tap * table.count + index(i)))[0]);
    }
};

DEVICE Taps taps_along(const Constants &k, const Group &group, const Params &p, const AxisTable &table, bool output_x)
{
    const int per_block = output_x ? block_width >> group.half_x : block_height >> group.half_y;
    return {p.tables, table, (output_x ? tile_block_x(k) : tile_block_y(k)) * per_block,
            (output_x ? k.blocks_x : k.blocks_y) * per_block};
}

// Subsampled chroma is premultiplied by alpha brought down to its own grid.
DEVICE void read_chroma_alpha(PixelBlock &pixels, const Constants &k, const Params &p, const Field &field, int block_x,
                              int block_y)
{
    const Layout &layout = k.group[0].layout;
    // Three columns of four rows, or for 4:2:2 of the second row alone.
    const int sub_y = k.reader.alpha_sub_y;
    ROLLED
    for (int tap = sub_y ? 0 : 3; tap < (sub_y ? 12 : 6); tap++) {
        const float weight = p.alpha_weights[tap % 3] * field.alpha_weights[tap / 3];
        UNROLL
        for (int r = 0; r < block_height; r++) {
            const int y = clamp(((block_y * block_height + r) << sub_y) + tap / 3 - 1, 0, field.src.height - 1);
            UNROLL
            for (int i = 0; i < block_width; i++) {
                const int x = clamp(2 * (block_x * block_width + i) + tap % 3 - 1, 0, field.src.width - 1);
                pixels.value[3][r][i] =
                    fma(weight, load_sample(layout, layout.channel[3], field.src, x, y), pixels.value[3][r][i]);
            }
        }
    }
}

template <int G>
DEVICE PixelBlock read_for_resampling(const Constants &k, const Params &p, const Field &field, int block_x, int block_y)
{
    PixelBlock pixels = read_block<G>(k, p, field, block_x, block_y);
    if (G == 0 && k.colour.linearise) {
        each_pixel(pixels, [&](Pixel &pixel) { mix_channels(pixel, p.first); });
        decode_light(pixels, k.colour, p, /*thread=*/0); // no curve is shared yet
    }
    if (k.colour.premultiply) {
        if (G == 1 && !k.group[G].layout.channel[3].bits)
            read_chroma_alpha(pixels, k, p, field, block_x, block_y);
        each_pixel(pixels, [&](Pixel &pixel) {
            if (!k.colour.linearise)
                scale_channels(pixel, p.first, 7);
            pixel.c[3] *= p.first.alpha_gain;
            multiply(pixel, pixel.c[3]);
        });
    }
    return pixels;
}

DEVICE int window_word(const Constants &k, const Group &group, const Taps &down, int c, int row)
{
    return k.window_word + (group.slot[c] * down.count + row) * group.chunk;
}

// The tile is held the way up that it is written.
DEVICE int tile_word(const Constants &k, const Group &group, int c, int x, int y)
{
    const int width = k.blocks_x * block_width >> group.half_x;
    const int height = k.blocks_y * block_height >> group.half_y;
    return group.shared_word + (group.slot[c] * height + y) * width + x;
}

template <int G>
DEVICE void filter_down(const Constants &k, const Params &p, const Taps &down, int block_x, int column, int row)
{
    const Group &group = k.group[G];
    const int first_block_y = down.start(row) / block_height;
    Sum sums[4][block_width];
    ROLLED
    for (int tap = 0; tap < down.table.taps; tap += block_height) {
        const PixelBlock pixels =
            read_for_resampling<G>(k, p, own_field(k, p), block_x, first_block_y + tap / block_height);
        UNROLL
        for (int r = 0; r < block_height; r++) {
            const float weight = down.weight(row, tap + r);
            UNROLL
            for (int c = G; c < 4; c++) {
                UNROLL
                for (int i = 0; i < block_width; i++)
                    sums[c][i].add(group, weight, pixels.value[c][r][i]);
            }
        }
    }
    UNROLL
    for (int c = G; c < 4; c++) {
        UNROLL
        for (int i = 0; i < block_width; i += 4) {
            const Sum *s = sums[c] + i;
            if (group.slot[c] >= 0)
                store_shared<4>(window_word(k, group, down, c, row) + column + i,
                                {as_bits(s[0].total), as_bits(s[1].total), as_bits(s[2].total), as_bits(s[3].total)});
        }
    }
}

struct Chunk {
    int from, to; // source columns
    bool first, last;
};

template <int G>
DEVICE void filter_across(const Constants &k, const Taps &across, const Taps &down, const Chunk &chunk, int i, int row)
{
    const Group &group = k.group[G];
    const auto each_channel = [&](auto body) {
        UNROLL
        for (int c = G; c < 4; c++)
            if (group.slot[c] >= 0)
                body(c);
    };
    const auto word = [&](int c) {
        return k.transposed ? tile_word(k, group, c, row, i) : tile_word(k, group, c, i, row);
    };

    Sum sums[4];
    if (!chunk.first)
        each_channel([&](int c) { sums[c].total = as_float(load_shared<1>(word(c))[0]); });
    const int start = across.start(i);
    for (int x = max(start, chunk.from), end = min(start + across.table.taps, chunk.to); x < end; x++) {
        const float weight = across.weight(i, x - start);
        each_channel([&](int c) {
            sums[c].add(group, weight,
                        as_float(load_shared<1>(window_word(k, group, down, c, row) + x - chunk.from)[0]));
        });
    }
    Pixel pixel{{sums[0].total, sums[1].total, sums[2].total, sums[3].total}};
    const bool floating = group.layout.kind == float_samples;
    if (k.colour.premultiply && chunk.last)
        unpremultiply(pixel, !floating && !k.colour.linearise, floating);
    each_channel([&](int c) { store_shared<1>(word(c), {as_bits(pixel.c[c])}); });
}

template <int G>
DEVICE void resample_group(const Constants &k, const Params &p)
{
    const Group &group = k.group[G];
    const FieldGroup &tables = own_field(k, p).group[G];
    const Taps across = taps_along(k, group, p, tables.across, !k.transposed);
    const Taps down = taps_along(k, group, p, tables.down, k.transposed);
    const int ends[2] = {across.start(0), across.start(across.count - 1)};
    const int from = min(ends[0], ends[1]) / block_width * block_width;
    const int to = max(ends[0], ends[1]) + across.table.taps;

    ROLLED
    for (int x = from; x < to; x += group.chunk) {
        const Chunk chunk{x, min(x + group.chunk, to), x == from, x + group.chunk >= to};
        const u32 columns = u32(chunk.to - chunk.from + block_width - 1) / block_width;
        each_thread([&](int thread) {
            ROLLED
            for (u32 item = thread; item < columns * down.count; item += k.threads) {
                const int column = int(item % columns) * block_width;
                filter_down<G>(k, p, down, (x + column) / block_width, column, int(item / columns));
            }
        });
        barrier();
        each_thread([&](int thread) {
            ROLLED
            for (u32 item = thread; item < u32(across.count * down.count); item += k.threads)
                filter_across<G>(k, across, down, chunk, int(item % u32(across.count)), int(item / u32(across.count)));
        });
        barrier();
    }
}

DEVICE void fetch_channel(PixelBlock &pixels, const Constants &k, const Group &group, int c, int column, int row)
{
    UNROLL
    for (int r = 0; r < block_height; r++) {
        UNROLL
        for (int i = 0; i < block_width; i += 4) {
            if (group.slot[c] < 0 || (r && group.half_y) || (i && group.half_x))
                continue;
            const Words<4> values = load_shared<4>(tile_word(k, group, c, (column * block_width >> group.half_x) + i,
                                                             (row * block_height >> group.half_y) + r));
            UNROLL
            for (int j = 0; j < 4; j++)
                pixels.value[c][r][i + j] = as_float(values[j]);
        }
    }
}

DEVICE void tile(const Constants &k, const Params &p)
{
    resample_group<0>(k, p);
    if (k.group[1].slot[1] >= 0)
        resample_group<1>(k, p);

    PerThread<PixelBlock> blocks;
    PerThread<ThreadPos> positions;
    each_thread([&](int thread) {
        const ThreadPos pos = positions[thread] = thread_pos_in_order(k, own_field(k, p), thread);
        if (!pos.active)
            return;
        blocks[thread] = {};
        UNROLL
        for (int c = 0; c < 4; c++) {
            fetch_channel(blocks[thread], k, k.group[0], c, thread % k.blocks_x, thread / k.blocks_x);
            if (is_chroma(c))
                fetch_channel(blocks[thread], k, k.group[1], c, thread % k.blocks_x, thread / k.blocks_x);
        }
    });
    finish(blocks, positions, k, p);
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::Constants, pixfuse::gpu::Params, pixfuse::gpu::tile)
