// The colour stages. They work on one pixel and know nothing of memory.
#pragma once

#include "cuda/curve.hpp"
#include "cuda/span.hpp"

namespace pixfuse::gpu {

struct Pixel {
    float c[4];
};

DEVICE Pixel pixel_at(const Unit &unit, int r, int i)
{
    return {{unit.value[0][r][i], unit.value[1][r][i], unit.value[2][r][i], unit.value[3][r][i]}};
}

template <class Stage>
DEVICE void each_pixel(Unit &unit, Stage stage)
{
    UNROLL
    for (int r = 0; r < unit_height; r++) {
        UNROLL
        for (int i = 0; i < unit_width; i++) {
            Pixel pixel = pixel_at(unit, r, i);
            stage(pixel);
            UNROLL
            for (int c = 0; c < 4; c++)
                unit.value[c][r][i] = pixel.c[c];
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

DEVICE void multiply(Pixel &pixel, float gain)
{
    UNROLL
    for (int c = 0; c < 3; c++)
        pixel.c[c] *= gain;
}

DEVICE void unpremultiply(Pixel &pixel, bool bounded)
{
    multiply(pixel, reciprocal(max(pixel.c[3], 0x1p-16F)));
    if (bounded) {
        UNROLL
        for (int c = 0; c < 3; c++)
            pixel.c[c] = clamp(pixel.c[c], -1.0F, 2.0F);
    }
}

// ---- Light ----

template <class Lookup>
DEVICE void apply(Pixel &pixel, Lookup lookup)
{
    UNROLL
    for (int c = 0; c < 3; c++)
        pixel.c[c] = lookup(pixel.c[c]);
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

DEVICE void from_constant_luminance(Pixel &pixel, const Params &p)
{
    const float luma = pixel.c[0];
    const float blue = saturate(fma(pixel.c[1], pixel.c[1] < 0 ? blue_below : blue_above, luma));
    const float red = saturate(fma(pixel.c[2], pixel.c[2] < 0 ? red_below : red_above, luma));
    Pixel light{{luma, blue, red, 0}};
    apply(light, [&](float x) { return evaluate_unscaled(p.light.from_camera, x); });
    const float weights[3] = {1 / luminance_green, -luminance_blue / luminance_green, -luminance_red / luminance_green};
    pixel = {{red, evaluate(p.light.to_camera, dot(weights, light)), blue, pixel.c[3]}};
}

DEVICE void to_constant_luminance(Pixel &pixel, const Params &p)
{
    Pixel light = pixel;
    apply(light, [&](float x) { return evaluate_unscaled(p.light.from_camera, x); });
    const float luma = evaluate(p.light.to_camera, bt2020_luminance(light));
    const float blue = saturate(pixel.c[2]) - luma;
    const float red = saturate(pixel.c[0]) - luma;
    pixel = {{luma, blue * (blue < 0 ? 1 / blue_below : 1 / blue_above),
              red * (red < 0 ? 1 / red_below : 1 / red_above), pixel.c[3]}};
}

// Each step runs over the whole unit, so that a step that is off costs the driver one branch to drop.
DEVICE void decode_light(Unit &unit, const Colour &colour, const Params &p, int thread)
{
    if (colour.from_constant_luminance)
        each_pixel(unit, [&](Pixel &pixel) { from_constant_luminance(pixel, p); });
    if (colour.shared_decode)
        each_pixel(unit, [&](Pixel &pixel) { apply(pixel, [&](float x) { return evaluate_shared(thread, x); }); });
    else if (colour.decode)
        each_pixel(unit,
                   [&](Pixel &pixel) { apply(pixel, [&](float x) { return evaluate_unscaled(p.light.decode, x); }); });
    if (colour.from_hlg)
        each_pixel(unit,
                   [&](Pixel &pixel) { multiply(pixel, evaluate(p.light.display_gain, bt2020_luminance(pixel))); });
}

// Most units lie wholly inside, and their sign bits say so.
DEVICE bool leaves_gamut(Unit &unit)
{
    u32 signs = 0;
    each_pixel(unit, [&](Pixel &pixel) {
        UNROLL
        for (int c = 0; c < 3; c++)
            signs |= as_bits(pixel.c[c]);
    });
    return int(signs) < 0;
}

// A colour inside gets a gain of 1 to within an ulp or two, which is cheaper than choosing.
DEVICE void bring_into_gamut(Pixel &pixel, const Params &p)
{
    const float lift = -min(min(pixel.c[0], pixel.c[1]), min(pixel.c[2], -0x1p-70F));
    const float luminance = saturate(dot(p.light.luminance, pixel));
    const float gain = luminance * reciprocal(fma(lift, luminance_scale, luminance));
    // Rounded down, this leaves the lowest channel no trace of light for the encoding to magnify.
    const float grey = multiply_towards_zero(lift, gain);
    apply(pixel, [&](float x) { return fma(x, gain, grey); });
}

DEVICE void encode_light(Unit &unit, const Colour &colour, const Params &p)
{
    if (colour.primaries)
        each_pixel(unit, [&](Pixel &pixel) {
            const Pixel in = pixel;
            UNROLL
            for (int c = 0; c < 3; c++)
                pixel.c[c] = weighted_mean(p.light.primaries[c], in);
        });
    if (colour.gamut && leaves_gamut(unit))
        each_pixel(unit, [&](Pixel &pixel) { bring_into_gamut(pixel, p); });
    if (colour.tone)
        each_pixel(unit, [&](Pixel &pixel) {
            const float brightest = max(max(pixel.c[0], pixel.c[1]), max(pixel.c[2], p.light.tone_floor));
            multiply(pixel, evaluate(p.light.tone_gain, brightest));
        });
    if (colour.to_hlg)
        each_pixel(unit, [&](Pixel &pixel) {
            pixel = {{max(pixel.c[0], 0.0F), max(pixel.c[1], 0.0F), max(pixel.c[2], 0.0F), pixel.c[3]}};
            multiply(pixel, evaluate(p.light.scene_gain, bt2020_luminance(pixel)));
        });
    if (colour.coarse)
        each_pixel(unit,
                   [&](Pixel &pixel) { apply(pixel, [&](float x) { return evaluate_coarse(p.light.encode, x); }); });
    else if (colour.encode)
        each_pixel(unit, [&](Pixel &pixel) { apply(pixel, [&](float x) { return evaluate(p.light.encode, x); }); });
    if (colour.to_constant_luminance)
        each_pixel(unit, [&](Pixel &pixel) { to_constant_luminance(pixel, p); });
}

// ---- Depth maps ----

DEVICE float triangle(int n) { return float(min(n & 511, 511 - (n & 511))); }

DEVICE void pack_metres(Pixel &pixel, bool three_planes)
{
    // The product is exact in a double, and never negative.
    const int depth = int(double(clamp(pixel.c[0], 0.0F, 66.0F)) * 1000.0 + 0.5);
    const int held = min(depth, 65279);
    // The eighth makes the mean of four round its halves up.
    constexpr float code = 1 / 255.0F;
    pixel = {{three_planes ? float(held >> 8) * code : float(depth) * (1 / 65535.0F), (triangle(held) + 0.125F) * code,
              (triangle(held + 384) + 0.125F) * code, 0}};
}

DEVICE void unpack_metres(Pixel &pixel, bool three_planes)
{
    const int phase = pixel.c[2] < 128 ? int(pixel.c[1]) : 511 - int(pixel.c[1]);
    const int depth = max(phase + ((int(pixel.c[0]) * 256 + 383 - phase) & ~511), 0);
    pixel.c[0] = (three_planes ? float(depth) : pixel.c[0]) / 1000.0F;
}

DEVICE void mix(Unit &unit, Mixing mixing, const Transform &t, int inputs)
{
    if (mixing == per_channel)
        each_pixel(unit, [&](Pixel &pixel) { scale_channels(pixel, t, inputs); });
    if (mixing == full_matrix)
        each_pixel(unit, [&](Pixel &pixel) { mix_channels(pixel, t, inputs); });
    if (mixing == sparse_matrix)
        each_pixel(unit, [&](Pixel &pixel) {
            const Pixel yuv = pixel;
            mix_channels(pixel, t);
            pixel.c[0] = fma(t.m[0][2], yuv.c[2], fma(t.m[0][0], yuv.c[0], t.offset[0]));
            pixel.c[2] = fma(t.m[2][1], yuv.c[1], fma(t.m[2][0], yuv.c[0], t.offset[2]));
        });
    if (mixing == differences)
        each_pixel(unit, [&](Pixel &pixel) {
            const Pixel rgb = pixel;
            mix_channels(pixel, t);
            pixel.c[1] = rgb.c[0] - rgb.c[1];
            pixel.c[2] = rgb.c[2] - rgb.c[1];
        });
}

// Grey has no chroma, so the weights of R, G and B in U and V sum to zero, and G's drops out.
DEVICE void differences_to_chroma(Unit &unit, const Transform &t)
{
    each_pixel(unit, [&](Pixel &pixel) {
        const Pixel in = pixel;
        UNROLL
        for (int c = 1; c < 3; c++)
            pixel.c[c] = fma(t.m[c][2], in.c[2], fma(t.m[c][0], in.c[1], t.offset[c]));
    });
}

// From what was read or resampled to fractions of the output's largest code, or of a float's black to white.
DEVICE void convert_colour(Unit &unit, const Constants &k, const Params &p, int thread)
{
    const Colour &colour = k.colour;
    mix(unit, colour.mixing, p.main, colour.inputs);
    if (!(colour.inputs & 8))
        each_pixel(unit, [&](Pixel &pixel) { pixel.c[3] = 1; });
    else if (colour.mixing != no_arithmetic)
        each_pixel(unit, [&](Pixel &pixel) { pixel.c[3] *= p.main.alpha_gain; });

    if (colour.mixing == pack_depth)
        each_pixel(unit, [&](Pixel &pixel) { pack_metres(pixel, k.writer.layout.sub_x); });
    if (colour.mixing == unpack_depth)
        each_pixel(unit, [&](Pixel &pixel) { unpack_metres(pixel, colour.inputs & 2); });
    if (colour.light) {
        if (!colour.linearise)
            decode_light(unit, colour, p, thread);
        encode_light(unit, colour, p);
        mix(unit, colour.last_mixing, p.last, 7);
    }
}

} // namespace pixfuse::gpu
