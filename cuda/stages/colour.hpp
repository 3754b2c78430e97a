// The linear colour stages, and the order of all stages. They know nothing of where pixels lie.
#pragma once

#include "cuda/stages/depth.hpp"
#include "cuda/stages/light.hpp"

namespace pixfuse::gpu {

// Channels that are not among `inputs` count as zero.
DEVICE void scale_channels(Pixel &pixel, const Transform &t, int inputs)
{
    UNROLL
    for (int c = 0; c < 3; c++)
        pixel.c[c] = inputs >> c & 1 ? fma(t.m[c][c], pixel.c[c], t.offset[c]) : t.offset[c];
}

DEVICE void mix_channels(Pixel &pixel, const Transform &t, int inputs = 7)
{
    const Pixel in = pixel;
    UNROLL
    for (int c = 0; c < 3; c++) {
        pixel.c[c] = fma(t.m[c][0], in.c[0], t.offset[c]);
        if (inputs & 2)
            pixel.c[c] = fma(t.m[c][2], in.c[2], fma(t.m[c][1], in.c[1], pixel.c[c]));
    }
}

DEVICE void unpremultiply(Pixel &pixel, bool bounded, bool float_alpha = false)
{
    // Float alpha may be infinite, which is past the range where every chip has the same reciprocal.
    const float alpha = max(pixel.c[3], 0x1p-16F);
    multiply(pixel, reciprocal(float_alpha ? min(alpha, 0x1p100F) : alpha));
    if (bounded) {
        UNROLL
        for (int c = 0; c < 3; c++)
            pixel.c[c] = clamp(pixel.c[c], -1.0F, 2.0F);
    }
}

template <int Columns>
DEVICE void mix(Pixels<Columns> &pixels, Mixing mixing, const Transform &t, int inputs)
{
    if (mixing == per_channel)
        each_pixel(pixels, [&](Pixel &pixel) { scale_channels(pixel, t, inputs); });
    if (mixing == full_matrix)
        each_pixel(pixels, [&](Pixel &pixel) { mix_channels(pixel, t, inputs); });
    if (mixing == sparse_matrix)
        each_pixel(pixels, [&](Pixel &pixel) {
            const Pixel yuv = pixel;
            mix_channels(pixel, t);
            pixel.c[0] = fma(t.m[0][2], yuv.c[2], fma(t.m[0][0], yuv.c[0], t.offset[0]));
            pixel.c[2] = fma(t.m[2][1], yuv.c[1], fma(t.m[2][0], yuv.c[0], t.offset[2]));
        });
    if (mixing == differences)
        each_pixel(pixels, [&](Pixel &pixel) {
            const Pixel rgb = pixel;
            mix_channels(pixel, t);
            pixel.c[1] = rgb.c[0] - rgb.c[1];
            pixel.c[2] = rgb.c[2] - rgb.c[1];
        });
}

// Grey has no chroma, so the weights of R, G and B in U and V sum to zero, and G's drops out.
DEVICE void differences_to_chroma(PixelBlock &pixels, const Transform &t)
{
    each_pixel(pixels, [&](Pixel &pixel) {
        const Pixel in = pixel;
        UNROLL
        for (int c = 1; c < 3; c++)
            pixel.c[c] = fma(t.m[c][2], in.c[2], fma(t.m[c][0], in.c[1], t.offset[c]));
    });
}

// From what was read or resampled to fractions of the output's largest code, or of a float's black to white.
DEVICE void convert_colour(PixelBlock &pixels, const Constants &k, const Params &p, int thread)
{
    const Colour &colour = k.colour;
    mix(pixels, colour.mixing, p.main, colour.inputs);
    if (!(colour.inputs & 8))
        each_pixel(pixels, [&](Pixel &pixel) { pixel.c[3] = 1; });
    else if (colour.mixing != no_arithmetic)
        each_pixel(pixels, [&](Pixel &pixel) { pixel.c[3] *= p.main.alpha_gain; });

    if (colour.mixing == pack_depth)
        each_pixel(pixels, [&](Pixel &pixel) { pack_metres(pixel, k.writer.layout.sub_x); });
    if (colour.mixing == unpack_depth)
        each_pixel(pixels, [&](Pixel &pixel) { unpack_metres(pixel, colour.inputs & 2); });
    if (colour.light) {
        if (!colour.linearise)
            decode_light(pixels, colour, p, thread);
        encode_light(pixels, colour, p);
        mix(pixels, colour.last_mixing, p.last, 7);
    }
}

} // namespace pixfuse::gpu
