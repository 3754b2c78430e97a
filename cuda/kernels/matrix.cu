// The fast resampler for integer samples: two banded matrix products on tensor cores.
//
// Weights and samples are split into limbs of one byte, the limbs are multiplied exactly, and the partial products are
// put together again. Samples come straight from the picture. docs/design.md follows a frame through it.
#include "cuda/kernels/matrix_horizontal.hpp"
#include "cuda/kernels/matrix_vertical.hpp"
#include "cuda/stages/prefetch.hpp"

namespace pixfuse::gpu {
namespace {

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
    return limbs_at<0>(products);
}

template <int G>
struct PictureSamples {
    static constexpr int channels = 4 - G;

    const Constants &k;
    const Picture &picture;

    template <int Halves, class Put>
    DEVICE void read(int index, int y, Put put) const
    {
        Layout layout = k.group[G].layout;
        UNROLL
        for (int plane = 0; plane < 4; plane++) // NOLINT(modernize-loop-convert): nvcc would put it on the stack
            layout.block_row_bytes[plane] >>= 2 - Halves;
        const int last = int(u32((G ? picture.chroma_width : picture.width) - 1) / (Halves * block_width / 2));
        const RowRegisters regs = load_row<8 * Halves>(layout, picture, min(index, last), y);
        UNROLL
        for (int c = G; c < channels; c++) {
            if (k.group[G].slot[c] < 0)
                continue;
            const Words<2> first = sample_limbs(k, layout, regs, c, 0);
            const Words<2> second = Halves == 2 ? sample_limbs(k, layout, regs, c, 4) : first;
            put(c, {first[0], second[0]}, {first[1], second[1]});
        }
    }

    DEVICE bool has_limb(int c, int d) const
    {
        return k.colour.premultiply ? d == 1 || c < 3 : d == 0 || k.group[G].layout.channel[c].bits > 8;
    }
};

template <int G>
using DirectPass = HorizontalPass<G, PictureSamples<G>>;

template <int G>
DEVICE void filter_strip(const Constants &k, const DirectPass<G> &pass, const typename DirectPass<G>::Work &work)
{
    const int count = pass.row_blocks(work);
    const int stride = int(u32(k.tiling.threads / warp_size) / u32(extent_of(k, G).strips()));
    // Where warps have equal shares, the driver knows the count and can start all of their loads together.
    const int turns = int(u32(count & (stride - 1) ? count + stride - 1 - work.first_row_block : count) / u32(stride));
    for (int turn = 0; turn < turns; turn++)
        pass.filter(work, turn * stride + work.first_row_block);
}

DEVICE void matrix(const Constants &constants, const Params &p)
{
    const Constants k = with_tiling(constants, p);
    const Field &field = own_field(k, p);
    prefetch_source(k, p);
    if (k.device_weights)
        write_records(k, p);

    each_warp([&](int warp) {
        const DirectPass<0> luma{k, p, field, {k, field.src}};
        const DirectPass<1> chroma{k, p, field, {k, field.src}};
        // Both groups' entries are asked for first, so that only one wait for them shows.
        const auto luma_work = luma.work_of(warp);
        const auto chroma_work = has_chroma_group(k) ? chroma.work_of(warp) : DirectPass<1>::Work{};
        wait_for_source();
        filter_strip<0>(k, luma, luma_work);
        if (has_chroma_group(k))
            filter_strip<1>(k, chroma, chroma_work);
    });
    barrier();

    filter_and_finish(k, p, [&](int warp, auto pixels_of) {
        filter_vertically<0, PictureSamples<0>::channels>(k, p, warp, pixels_of);
        if (has_chroma_group(k))
            filter_vertically<1, PictureSamples<1>::channels>(k, p, warp, pixels_of);
        if (k.colour.premultiply)
            each_lane([&](int lane) {
                each_pixel(pixels_of(lane), [&](Pixel &pixel) {
                    multiply(pixel, p.first.m[0][0]);
                    pixel.c[3] *= p.first.alpha_gain;
                    unpremultiply(pixel, true);
                });
            });
    });
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::Constants, pixfuse::gpu::GradedParams, pixfuse::gpu::matrix)
