// One pixel's values, and the ways that stages go over them.
#pragma once

#include "cuda/io/row_registers.hpp"

namespace pixfuse::gpu {

struct Pixel {
    float c[4];
};

DEVICE Pixel pixel_at(const PixelBlock &pixels, int r, int i)
{
    return {{pixels.value[0][r][i], pixels.value[1][r][i], pixels.value[2][r][i], pixels.value[3][r][i]}};
}

template <class Stage>
DEVICE void each_pixel(PixelBlock &pixels, Stage stage)
{
    UNROLL
    for (int r = 0; r < block_height; r++) {
        UNROLL
        for (int i = 0; i < block_width; i++) {
            Pixel pixel = pixel_at(pixels, r, i);
            stage(pixel);
            UNROLL
            for (int c = 0; c < 4; c++)
                pixels.value[c][r][i] = pixel.c[c];
        }
    }
}

DEVICE float dot(const float *weights, const Pixel &pixel)
{
    return fma(weights[2], pixel.c[2], fma(weights[1], pixel.c[1], weights[0] * pixel.c[0]));
}

DEVICE void multiply(Pixel &pixel, float gain)
{
    UNROLL
    for (int c = 0; c < 3; c++)
        pixel.c[c] *= gain;
}

template <class Lookup>
DEVICE void apply(Pixel &pixel, Lookup lookup)
{
    UNROLL
    for (int c = 0; c < 3; c++)
        pixel.c[c] = lookup(pixel.c[c]);
}

} // namespace pixfuse::gpu
