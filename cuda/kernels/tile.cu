// The general resampler, in floats. It takes any format, any stage and any ratio.
//
// A thread block filters its window of the source vertically into shared memory, a chunk of columns at a time, and from
// there horizontally into its tile of output. So shared memory bounds neither the window's width nor its height.
#include "cuda/kernels/tile_weights.hpp"
#include "cuda/stages/finish.hpp"
#include "cuda/stages/source.hpp"

namespace pixfuse::gpu {
namespace {

// A zero weight leaves out even a NaN or an infinity.
DEVICE void add_tap(CompensatedSum &sum, const Group &group, float weight, float value)
{
    const bool floating = group.layout.kind == float_samples;
    if (floating && weight == 0)
        return;
    if (!group.compensated) {
        sum.total = fma(weight, value, sum.total);
        return;
    }
    sum.add(weight, value);
    if (floating && (as_bits(sum.total) << 1) >= 0xff000000) // infinite, so that what was lost is NaN
        sum.lost = 0;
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

DEVICE int window_word(const Constants &k, int group, int c, int row)
{
    const int rows = tile_outputs(k, group, vertical).count;
    return k.tiling.window_word + (k.group[group].slot[c] * rows + row) * k.tiling.group[group].chunk;
}

// The tile is held the way up that it is written.
DEVICE int tile_word(const Constants &k, int group, int c, int x, int y)
{
    const int width = k.tiling.blocks_x * block_width >> k.group[group].half_x;
    const int height = k.tiling.blocks_y * block_height >> k.group[group].half_y;
    return k.tiling.group[group].samples_word + (k.group[group].slot[c] * height + y) * width + x;
}

template <int G>
DEVICE void filter_vertically(const Constants &k, const Params &p, int block_x, int column, int row)
{
    const Group &group = k.group[G];
    const Taps taps(k, p, G, vertical, row);
    CompensatedSum sums[4][block_width];
    ROLLED
    for (int y = taps.start; y < taps.end; y += block_height) {
        const PixelBlock pixels = read_for_resampling<G>(k, p, own_field(k, p), block_x, int(u32(y) / block_height));
        UNROLL
        for (int r = 0; r < block_height; r++) {
            const float weight = taps.weight(y + r);
            UNROLL
            for (int c = G; c < 4; c++) {
                UNROLL
                for (int i = 0; i < block_width; i++)
                    add_tap(sums[c][i], group, weight, pixels.value[c][r][i]);
            }
        }
    }
    UNROLL
    for (int c = G; c < 4; c++) {
        UNROLL
        for (int i = 0; i < block_width; i += 4) {
            const CompensatedSum *s = sums[c] + i;
            if (group.slot[c] >= 0)
                store_shared<4>(window_word(k, G, c, row) + column + i,
                                {as_bits(s[0].total), as_bits(s[1].total), as_bits(s[2].total), as_bits(s[3].total)});
        }
    }
}

struct Chunk {
    int from, to; // source columns
    bool first, last;
};

template <int G>
DEVICE void filter_horizontally(const Constants &k, const Params &p, const Chunk &chunk, int i, int row)
{
    const Group &group = k.group[G];
    const auto each_channel = [&](auto body) {
        UNROLL
        for (int c = G; c < 4; c++)
            if (group.slot[c] >= 0)
                body(c);
    };
    const auto word = [&](int c) { return k.transposed ? tile_word(k, G, c, row, i) : tile_word(k, G, c, i, row); };

    CompensatedSum sums[4];
    if (!chunk.first)
        each_channel([&](int c) { sums[c].total = as_float(load_shared<1>(word(c))[0]); });
    const Taps taps(k, p, G, horizontal, i);
    for (int x = max(taps.start, chunk.from), end = min(taps.end, chunk.to); x < end; x++) {
        const float weight = taps.weight(x);
        each_channel([&](int c) {
            add_tap(sums[c], group, weight, as_float(load_shared<1>(window_word(k, G, c, row) + x - chunk.from)[0]));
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
    const u32 outputs = tile_outputs(k, G, horizontal).count;
    const u32 rows = tile_outputs(k, G, vertical).count;
    const int width = k.tiling.group[G].chunk;
    // Outputs run forwards or backwards through the source, so the two ends bound the window.
    const Taps one_end(k, p, G, horizontal, 0), other_end(k, p, G, horizontal, int(outputs) - 1);
    const int from = min(one_end.start, other_end.start) / block_width * block_width;
    const int to = max(one_end.end, other_end.end);

    ROLLED
    for (int x = from; x < to; x += width) {
        const Chunk chunk{x, min(x + width, to), x == from, x + width >= to};
        const u32 columns = u32(chunk.to - chunk.from + block_width - 1) / block_width;
        each_thread([&](int thread) {
            ROLLED
            for (u32 item = thread; item < columns * rows; item += k.tiling.threads) {
                const int column = int(item % columns) * block_width;
                filter_vertically<G>(k, p, (x + column) / block_width, column, int(item / columns));
            }
        });
        barrier();
        each_thread([&](int thread) {
            ROLLED
            for (u32 item = thread; item < outputs * rows; item += k.tiling.threads)
                filter_horizontally<G>(k, p, chunk, int(item % outputs), int(item / outputs));
        });
        barrier();
    }
}

DEVICE void fetch_channel(PixelBlock &pixels, const Constants &k, int g, int c, const ThreadPos &pos)
{
    const Group &group = k.group[g];
    UNROLL
    for (int r = 0; r < block_height; r++) {
        UNROLL
        for (int i = 0; i < block_width; i += 4) {
            if (group.slot[c] < 0 || (r && group.half_y) || (i && group.half_x))
                continue;
            const Words<4> values = load_shared<4>(tile_word(k, g, c, (pos.column * block_width >> group.half_x) + i,
                                                             (pos.row * block_height >> group.half_y) + r));
            UNROLL
            for (int j = 0; j < 4; j++)
                pixels.value[c][r][i + j] = as_float(values[j]);
        }
    }
}

DEVICE void tile(const Constants &constants, const Params &p)
{
    const Constants k = with_tiling(constants, p);
    if (k.device_weights)
        write_float_records(k, p);
    resample_group<0>(k, p);
    if (has_chroma_group(k))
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
            fetch_channel(blocks[thread], k, 0, c, pos);
            if (is_chroma(c))
                fetch_channel(blocks[thread], k, 1, c, pos);
        }
    });
    finish(blocks, positions, k, p);
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::Constants, pixfuse::gpu::Params, pixfuse::gpu::tile)
