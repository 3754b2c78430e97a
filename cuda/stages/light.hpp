// The stages in linear light, and the curves that lead there and back.
#pragma once

#include "cuda/stages/curve.hpp"
#include "cuda/stages/dolby_vision.hpp"
#include "cuda/stages/lut.hpp"
#include "cuda/stages/tone.hpp"

namespace pixfuse::gpu {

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

// Each step runs over the whole pixel block, so that a step that is off costs the driver one branch to drop.
template <int Columns>
DEVICE void decode_light(Pixels<Columns> &pixels, const Colour &colour, const Params &p, int thread)
{
    if (colour.from_constant_luminance)
        each_pixel(pixels, [&](Pixel &pixel) { from_constant_luminance(pixel, p); });
    if (colour.dolby_vision)
        each_quad(pixels, [&](PixelQuad &quad) { reshape(quad, grading_of(p).dolby); });
    if (colour.shared_decode)
        each_pixel(pixels, [&](Pixel &pixel) { apply(pixel, [&](float x) { return evaluate_shared(thread, x); }); });
    else if (colour.from_extended)
        each_pixel(pixels, [&](Pixel &pixel) {
            apply(pixel, [&](float x) { return evaluate_signed(p.light.decode, p.light.decode_negative, x); });
        });
    else if (colour.decode)
        each_pixel(pixels,
                   [&](Pixel &pixel) { apply(pixel, [&](float x) { return evaluate_unscaled(p.light.decode, x); }); });
    if (colour.dolby_vision)
        mix_dolby_light(pixels, grading_of(p).dolby);
    if (colour.from_hlg)
        each_pixel(pixels,
                   [&](Pixel &pixel) { multiply(pixel, evaluate(p.light.display_gain, bt2020_luminance(pixel))); });
}

// Most pixel blocks lie wholly inside, and their sign bits say so. The reader lets no NaN get here.
DEVICE bool leaves_gamut(PixelBlock &pixels)
{
    u32 signs = 0;
    each_pixel(pixels, [&](Pixel &pixel) {
        UNROLL
        for (int c = 0; c < 3; c++)
            signs |= as_bits(pixel.c[c]);
    });
    return int(signs) < 0;
}

// The roundings upwards give a colour inside a gain of exactly 1, and leave the lowest channel of one outside no trace
// of light for the encoding to magnify. Black makes a NaN, which saturates to 0.
DEVICE void bring_into_gamut(Pixel &pixel, const Params &p)
{
    const float lowest = lowest_from_zero(pixel);
    const float luminance = saturate(dot(p.light.luminance, pixel));
    const float gain = saturate(multiply_up(luminance, reciprocal(fma(lowest, -luminance_scale, luminance))));
    const float grey = -multiply_up(lowest, gain);
    apply(pixel, [&](float x) { return fma(x, gain, grey); });
}

DEVICE void apply_tone_gain(PixelBlock &pixels, const Colour &colour, const Light &light)
{
    const auto apply_lines = [&](auto gain_of) {
        each_pixel(pixels, [&](Pixel &pixel) {
            multiply(pixel, gain_of(largest_from(pixel, light.tone_floor) * light.tone_gain.scale));
        });
    };
    constexpr int word = shared_tone_word - 2 * first_shared_tone_line;
    if (colour.shared_lines)
        apply_lines([](float x) { return evaluate_shared_lines(word, tone_line_bits, x); });
    else if (colour.coarse_tone)
        apply_lines([&](float x) { return evaluate_coarse(light.tone_gain, x); });
    else // with largest_from() here, the layer kernel spills more
        each_pixel(pixels, [&](Pixel &pixel) {
            multiply(pixel, evaluate(light.tone_gain, max(largest_of(pixel), light.tone_floor)));
        });
}

DEVICE void encode_light(PixelBlock &pixels, const Colour &colour, const Params &p)
{
    apply_lut(pixels, colour, p);
    map_before_primaries(pixels, colour, p);
    if (colour.primaries)
        each_pixel(pixels, [&](Pixel &pixel) { mix_keeping_grey(pixel, p.light.primaries); });
    map_after_primaries(pixels, colour, p);
    if (colour.gamut && leaves_gamut(pixels))
        each_pixel(pixels, [&](Pixel &pixel) { bring_into_gamut(pixel, p); });
    if (colour.tone)
        apply_tone_gain(pixels, colour, p.light);
    if (colour.to_hlg)
        each_pixel(pixels, [&](Pixel &pixel) {
            pixel = {{max(pixel.c[0], 0.0F), max(pixel.c[1], 0.0F), max(pixel.c[2], 0.0F), pixel.c[3]}};
            multiply(pixel, evaluate(p.light.scene_gain, bt2020_luminance(pixel)));
        });
    if (colour.shared_lines)
        each_pixel(pixels, [&](Pixel &pixel) {
            apply(pixel, [](float x) { return evaluate_shared_lines(shared_encoding_word, encoding_line_bits, x); });
        });
    else if (colour.coarse)
        each_pixel(pixels,
                   [&](Pixel &pixel) { apply(pixel, [&](float x) { return evaluate_coarse(p.light.encode, x); }); });
    else if (colour.to_extended)
        each_pixel(pixels, [&](Pixel &pixel) {
            apply(pixel, [&](float x) { return evaluate_signed(p.light.encode, p.light.encode_negative, x); });
        });
    else if (colour.encode)
        each_pixel(pixels, [&](Pixel &pixel) { apply(pixel, [&](float x) { return evaluate(p.light.encode, x); }); });
    if (colour.to_log)
        each_pixel(pixels, [&](Pixel &pixel) { apply(pixel, [](float x) { return saturate(x); }); });
    if (colour.to_constant_luminance)
        each_pixel(pixels, [&](Pixel &pixel) { to_constant_luminance(pixel, p); });
}

} // namespace pixfuse::gpu
