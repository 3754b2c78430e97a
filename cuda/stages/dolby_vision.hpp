// What Dolby Vision does before the PQ curve and after it. docs/pixels.md, "Dolby Vision", has the formulas.
#pragma once

#include "cuda/abi/grading.hpp"
#include "cuda/stages/pixel.hpp"

namespace pixfuse::gpu {

// Every thread goes through all the pieces and keeps the one that applies, so a warp reads each coefficient once.
template <class Piece>
DEVICE void reshape_channel(const PixelQuad &in, PixelQuad &out, const DolbyVision &dolby, int c, Piece piece_at)
{
    ROLLED
    for (int piece = 0; piece < dolby.pieces[c]; piece++) {
        // A sample that is exactly at a pivot may have been rounded to either side of it.
        const float from = piece ? dolby.pivots[c][piece] - 0x1p-20F : -1;
        UNROLL
        for (int i = 0; i < 4; i++) {
            const float value = piece_at(piece, in.pixel[i]);
            out.pixel[i].c[c] = in.pixel[i].c[c] >= from ? value : out.pixel[i].c[c];
        }
    }
    const float low = dolby.pivots[c][0], high = dolby.pivots[c][dolby.pieces[c]];
    out.each([&](Pixel &pixel) { pixel.c[c] = clamp(pixel.c[c], low, high); });
}

DEVICE float regression(const float *coefficients, const Pixel &pixel)
{
    const float y = pixel.c[0], u = pixel.c[1], v = pixel.c[2];
    const float terms[dolby_terms] = {y, u, v, y * u, y * v, u * v, y * u * v};
    float sum = coefficients[0];
    UNROLL
    for (int j = 0; j < dolby_terms; j++) {
        const float *own = coefficients + 1 + j;
        sum = fma(fma(fma(own[2 * dolby_terms], terms[j], own[dolby_terms]), terms[j], own[0]), terms[j], sum);
    }
    return sum;
}

// From fractions of the base layer's largest code to three PQ signals.
DEVICE void reshape(PixelQuad &pixels, const DolbyVision &dolby)
{
    pixels.each([](Pixel &pixel) { apply(pixel, [](float x) { return saturate(x); }); });
    const PixelQuad in = pixels;
    UNROLL
    for (int c = 1; c < 3; c++)
        reshape_channel(in, pixels, dolby, c,
                        [&](int piece, const Pixel &pixel) { return regression(dolby.chroma[c - 1][piece], pixel); });
    reshape_channel(in, pixels, dolby, 0, [&](int piece, const Pixel &pixel) {
        const float *own = dolby.luma[piece];
        return fma(fma(own[2], pixel.c[0], own[1]), pixel.c[0], own[0]);
    });
    pixels.each([&](Pixel &pixel) {
        const Pixel reshaped = pixel;
        UNROLL
        for (int c = 0; c < 3; c++)
            pixel.c[c] = dot(dolby.to_signal[c], reshaped) + dolby.offset[c];
    });
}

// From the light of those signals to BT.2020's.
template <int Columns>
DEVICE void mix_dolby_light(Pixels<Columns> &pixels, const DolbyVision &dolby)
{
    each_pixel(pixels, [&](Pixel &pixel) {
        const Pixel in = pixel;
        UNROLL
        for (int c = 0; c < 3; c++)
            pixel.c[c] = max(dot(dolby.to_light[c], in), 0.0F);
    });
}

} // namespace pixfuse::gpu
