// The matrix kernel's products, for sources that need a stage first and whose values are then bounded: Bayer,
// premultiplied colour, and channels that do not lie on bytes.
//
// A thread block decodes its window a chunk of rows at a time, and leaves it in shared memory as integers of 16 bits.
// The horizontal pass reads them from there. docs/design.md has the figure.
#include "cuda/kernels/matrix_horizontal.hpp"
#include "cuda/kernels/matrix_vertical.hpp"
#include "cuda/stages/prefetch.hpp"
#include "cuda/stages/staging.hpp"

namespace pixfuse::gpu {
namespace {

// Leaves each integer in the low bits of a float. The last product is also the one that premultiplies.
DEVICE void quantise(PixelBlock &pixels, const Constants &k, const Params &p, const Quantiser &quantiser)
{
    const float gain = k.colour.premultiply ? quantiser.gain * p.first.alpha_gain : quantiser.gain;
    each_pixel(pixels, [&](Pixel &pixel) {
        UNROLL
        for (int c = 0; c < 4; c++) {
            const bool premultiplies = c < 3 && k.colour.premultiply;
            const float value = premultiplies
                                    ? fma(p.first.m[c % 3][c % 3] * gain, pixel.c[c], p.first.offset[c % 3] * gain)
                                    : pixel.c[c];
            pixel.c[c] = fma(value, premultiplies ? pixel.c[3] : gain, quantiser.offset);
        }
    });
}

// A chunk, with a plane for each channel.
template <int G>
struct StagedSamples {
    static constexpr int channels = 4;

    const Constants &k;
    int first_block, first_row; // of the source

    DEVICE int row_words() const { return staged_row_blocks(k.staging[G].size[horizontal]) * staged_block_words; }
    DEVICE int word_of(int block, int row) const
    {
        return k.staging[G].source_word + row * row_words() + block * staged_block_words;
    }
    DEVICE int plane_of(int c) const { return k.group[G].slot[c] * k.staging[G].chunk_rows * row_words(); }

    DEVICE void write(const PixelBlock &pixels, int column, int row) const
    {
        UNROLL
        for (int line = G * block_height; line < channels * block_height; line++) {
            const int c = line / block_height, r = line % block_height;
            if (k.group[G].slot[c] < 0)
                continue;
            u32 values[block_width];
            UNROLL
            for (int i = 0; i < block_width; i++)
                values[i] = as_bits(pixels.value[c][r][i]);
            const Words<2> first = limbs_at<0>(values), second = limbs_at<0>(values + 4);
            store_shared<4>(word_of(int(u32(column) / block_width), row), {first[0], first[1], second[0], second[1]},
                            plane_of(c) + r * row_words());
        }
    }

    // A last step may run on past the end of a row, where its weights are zero.
    template <int Halves, class Put>
    DEVICE void read(int index, int y, Put put) const
    {
        const int word = word_of(-first_block, y - first_row) + index * 2 * Halves;
        UNROLL
        for (int c = G; c < channels; c++) {
            if (k.group[G].slot[c] < 0)
                continue;
            const Words<2 *Halves> limbs = load_shared<2 * Halves>(word, plane_of(c));
            put(c, {limbs[0], limbs[2 * Halves - 2]}, {limbs[1], limbs[2 * Halves - 1]});
        }
    }

    DEVICE static bool has_limb(int /*c*/, int /*number*/) { return true; }
};

template <int G>
DEVICE Window window_of_tile(const Constants &k, const Params &p)
{
    const MatrixWeights<G> weights{k, p};
    int first_block = weights.strip_entry(0).first_block;
    for (int strip = 1; strip < extent_of(k, G).strips(); strip++)
        first_block = min(first_block, weights.strip_entry(strip).first_block);
    const Picture &picture = own_field(k, p).src;
    const int left = first_block * block_width;
    const BandEntry rows = weights.band_entry(0);
    return {{left, G ? picture.chroma_width : picture.width, 0, 0}, {rows.first_row, rows.last_row + 1, 0, 0}};
}

// Warps that are left over only help to decode.
template <int G>
DEVICE void filter_chunks(const Constants &k, const Params &p)
{
    const Window window = window_of_tile<G>(k, p);
    const int chunk_rows = k.staging[G].chunk_rows;
    ROLLED
    for (int row = 0; row < window.down.to - window.down.from; row += chunk_rows) {
        const StagedSamples<G> chunk{k, int(u32(window.across.from) / block_width), window.down.from + row};
        stage_rows<G>(k, p, window, row, [&](PixelBlock &pixels, int column, int down, int /*thread*/) {
            quantise(pixels, k, p, p.quantiser[G]);
            chunk.write(pixels, column, down);
        });
        barrier();
        each_warp([&](int warp) {
            const HorizontalPass<G, StagedSamples<G>> pass{k, p, own_field(k, p), chunk};
            const auto work = pass.work_of(warp);
            const int down = work.first_row_block * strip_rows;
            if (down < chunk_rows && chunk.first_row + down < window.down.to)
                pass.filter(work, int(u32(row + down) / strip_rows));
        });
        barrier();
    }
}

template <int G, class PixelsOf>
DEVICE void filter_group(const Constants &k, const Params &p, int warp, PixelsOf pixels_of)
{
    PerLane<PixelBlock> own;
    each_lane([&](int lane) { own[lane] = {}; });
    filter_vertically<G, StagedSamples<G>::channels>(k, p, warp, [&](int lane) -> PixelBlock & { return own[lane]; });
    each_lane([&](int lane) {
        if (k.colour.premultiply)
            each_pixel(own[lane], [&](Pixel &pixel) {
                multiply(pixel, p.quantiser[G].inverse);
                pixel.c[3] *= p.quantiser[G].inverse;
            });
        take_group<G>(pixels_of(lane), own[lane], k);
    });
}

// These never apply here, which saves compiling them.
DEVICE Constants without_floats(Constants k)
{
    k.colour.linearise = k.reader.substitutes = 0;
    return k;
}

DEVICE void staged(const Constants &constants, const Params &p)
{
    const Constants k = without_floats(with_staging(constants, p));
    prefetch_source(k, p);
    if (k.device_weights)
        write_records(k, p);
    wait_for_source();
    filter_chunks<0>(k, p);
    if (has_chroma_group(k))
        filter_chunks<1>(k, p);
    filter_and_finish(k, p, [&](int warp, auto pixels_of) {
        filter_group<0>(k, p, warp, pixels_of);
        if (has_chroma_group(k))
            filter_group<1>(k, p, warp, pixels_of);
    });
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::Constants, pixfuse::gpu::GradedParams, pixfuse::gpu::staged)
