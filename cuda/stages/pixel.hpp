// One pixel's values, and the ways that stages go over them.
#pragma once

#include "cuda/io/row_registers.hpp"

namespace pixfuse::gpu {

struct Pixel {
    float c[4];
};

template <int Columns>
DEVICE Pixel pixel_at(const Pixels<Columns> &pixels, int r, int i)
{
    return {{pixels.value[0][r][i], pixels.value[1][r][i], pixels.value[2][r][i], pixels.value[3][r][i]}};
}

template <int Columns, class Stage>
DEVICE void each_pixel(Pixels<Columns> &pixels, Stage stage)
{
    UNROLL
    for (int r = 0; r < block_height; r++) {
        UNROLL
        for (int i = 0; i < Columns; i++) {
            Pixel pixel = pixel_at(pixels, r, i);
            stage(pixel);
            UNROLL
            for (int c = 0; c < 4; c++)
                pixels.value[c][r][i] = pixel.c[c];
        }
    }
}

// The pixels of two columns of a block.
struct PixelQuad {
    Pixel pixel[4];

    template <class Stage>
    DEVICE void each(Stage stage)
    {
        UNROLL
        for (int i = 0; i < 4; i++) // NOLINT(modernize-loop-convert): nvcc would put the array on the stack
            stage(pixel[i]);
    }
};

// For long stages, whose code this keeps to a quarter. Registers cannot be indexed in a loop, so each turn takes the
// first two columns, moves the others up, and puts its result last. Alpha stays where it is, and means nothing there.
template <int Columns, class Stage>
DEVICE void each_quad(Pixels<Columns> &pixels, Stage stage)
{
    ROLLED
    for (int turn = 0; turn < Columns / 2; turn++) {
        PixelQuad quad{
            {pixel_at(pixels, 0, 0), pixel_at(pixels, 0, 1), pixel_at(pixels, 1, 0), pixel_at(pixels, 1, 1)}};
        stage(quad);
        UNROLL
        for (int c = 0; c < 3; c++) {
            UNROLL
            for (int r = 0; r < block_height; r++) {
                UNROLL
                for (int i = 0; i < Columns; i++)
                    pixels.value[c][r][i] =
                        i + 2 < Columns ? pixels.value[c][r][(i + 2) % Columns] : quad.pixel[2 * r + i % 2].c[c];
            }
        }
    }
}

DEVICE float dot(const float *weights, const Pixel &pixel)
{
    return fma(weights[2], pixel.c[2], fma(weights[1], pixel.c[1], weights[0] * pixel.c[0]));
}

// For weights that sum to one. Several of these on one pixel share their differences, and grey stays exact.
DEVICE float weighted_mean(const float *weights, const Pixel &pixel)
{
    return fma(weights[2], pixel.c[2] - pixel.c[1], fma(weights[0], pixel.c[0] - pixel.c[1], pixel.c[1]));
}

// For a matrix whose rows sum to one.
DEVICE void mix_keeping_grey(Pixel &pixel, const float (*matrix)[3])
{
    const Pixel in = pixel;
    UNROLL
    for (int c = 0; c < 3; c++)
        pixel.c[c] = weighted_mean(matrix[c], in);
}

// BT.2020's luminance (table 4).
constexpr float luminance_red = 0.2627F;
constexpr float luminance_green = 0.6780F;
constexpr float luminance_blue = 0.0593F;

DEVICE float bt2020_luminance(const Pixel &pixel)
{
    const float weights[3] = {luminance_red, luminance_green, luminance_blue};
    return dot(weights, pixel);
}

// The largest channel, or a positive `floor` if that is larger. Positive floats are in the order of their bits.
DEVICE float largest_from(const Pixel &pixel, float floor)
{
    return max(largest_by_bits<true>(pixel.c[0], pixel.c[1], pixel.c[2]), floor);
}

// The lowest channel, or 0 if that is lower. As unsigned bits, the lowest negative float is the largest.
DEVICE float lowest_from_zero(const Pixel &pixel)
{
    return min(largest_by_bits<false>(pixel.c[0], pixel.c[1], pixel.c[2]), 0.0F);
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
