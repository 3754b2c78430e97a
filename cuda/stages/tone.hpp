// Tone mapping, other than by a gain on the largest channel. docs/pixels.md, "Tone mapping", defines each method.
#pragma once

#include "cuda/abi/grading.hpp"
#include "cuda/stages/curve.hpp"
#include "cuda/stages/pixel.hpp"

namespace pixfuse::gpu {

constexpr float least_light = 0x1p-40F;

DEVICE float largest_of(const Pixel &pixel) { return max(max(pixel.c[0], pixel.c[1]), pixel.c[2]); }

// ---- The automatic curve ----

DEVICE SceneCurve scene_curve_of(const Tone &tone)
{
    if (!tone.measured)
        return tone.scene;
    const Words<4> a = load<4>(tone.measured), b = load<4>(tone.measured + 16);
    return {as_float(a[0]),
            as_float(a[1]),
            as_float(a[2]),
            as_float(a[3]),
            as_float(b[0]),
            {as_float(b[1]), as_float(b[2])},
            0};
}

DEVICE void follow_scene(Pixel &pixel, const Tone &tone, const SceneCurve &curve)
{
    constexpr float toe = 0.05F, shoulder = 0.3F;
    const float weights[3] = {0.2F, 0.65F, 0.15F};
    // Only negative light can make the weighted sum as small as this part of the largest channel.
    const float intensity = max(dot(weights, pixel), largest_from(pixel, least_light * 0x1p4F) * 0x1p-4F);
    const float past = min(evaluate(tone.to_signal, intensity), curve.peak) - curve.knee;
    const float bend = past < 0 ? curve.below : fma(past, curve.above[1], curve.above[0]);
    const float mapped = evaluate_unscaled(tone.to_light, fma(past, fma(past, bend, curve.slope), curve.level));

    // Channels are now shares of the intensity. One that nears zero does so along a parabola.
    multiply(pixel, reciprocal(intensity));
    apply(pixel, [](float share) {
        const float part = saturate(fma(share, 0.5F / toe, 0.5F));
        return max(share, toe * part * part);
    });

    // A channel that nears white dims the whole colour, along a hyperbola.
    const float largest = largest_from(pixel, 1);
    const float room = max(fma(mapped, -shoulder, shoulder), least_light);
    const float start = min(1 - room, largest * mapped);
    const float over = largest * mapped - start;
    multiply(pixel, fma(start, over + room, over * room) * reciprocal(largest * (over + room)));
}

// ---- BT.2446, method A ----

DEVICE void map_by_bt2446(Pixel &pixel, const Tone &tone)
{
    apply(pixel, [&](float x) { return evaluate(tone.to_signal, x); });
    const float luma = bt2020_luminance(pixel);
    const float gain = evaluate_unscaled(tone.curve, max(luma, 0x1p-20F));
    const float chroma_gain = gain * (1 / 1.1F);
    const float mapped = fma(max(pixel.c[0] - luma, 0.0F) * chroma_gain, -0.1F / 1.4746F, luma * gain);
    apply(pixel, [&](float x) { return evaluate_unscaled(tone.to_light, fma(x - luma, chroma_gain, mapped)); });
}

// ---- Jellyfin's modes ----

DEVICE void fade_to(Pixel &pixel, float grey, float part)
{
    apply(pixel, [&](float x) { return fma(grey - x, part, x); });
}

DEVICE float gain_at(const Tone &tone, float light)
{
    light = max(light, 1e-6F);
    return min(evaluate(tone.curve, light), tone.limit) * reciprocal(light);
}

DEVICE void map_channels(Pixel &pixel, const Colour &colour, const Params &p)
{
    const Tone &tone = grading_of(p).tone;
    const Pixel in = pixel;
    if (colour.fades)
        fade_to(pixel, dot(p.light.luminance, in) * (1 / luminance_scale), evaluate(tone.fade, largest_of(in)));
    if (colour.tone_method == on_largest)
        return multiply(pixel, gain_at(tone, largest_of(in)));
    UNROLL
    for (int c = 0; c < 3; c++)
        pixel.c[c] *= gain_at(tone, in.c[c]);
}

DEVICE void map_luminance(Pixel &pixel, const Colour &colour, const Tone &tone)
{
    const float luminance = min(bt2020_luminance(pixel), tone.peak);
    if (colour.fades)
        fade_to(pixel, luminance, evaluate(tone.fade, luminance));
    multiply(pixel, gain_at(tone, luminance));
}

// Scaling Ct and Cp scales the distance of L', M' and S' from I, so the two are never worked out.
DEVICE void map_ictcp(Pixel &pixel, const Colour &colour, const Tone &tone)
{
    mix_keeping_grey(pixel, tone.to_cones);
    apply(pixel, [&](float x) { return evaluate(tone.to_signal, x); });
    const float intensity = max(0.5F * (pixel.c[0] + pixel.c[1]), 1e-6F);
    const float mapped = min(evaluate(tone.curve, intensity), tone.limit);
    float chroma_gain = min(mapped, intensity) * reciprocal(max(mapped, intensity));
    if (colour.fades)
        chroma_gain *= 1 - evaluate(tone.fade, intensity);
    apply(pixel, [&](float x) { return evaluate_unscaled(tone.to_light, fma(x - intensity, chroma_gain, mapped)); });
    mix_keeping_grey(pixel, tone.from_cones);
}

// A channel's distance below the largest goes from `limit` to 1, along a parabola that starts at `threshold`.
DEVICE float compress_distance(float distance, float threshold, float limit)
{
    const float focus = (1 - threshold) * (1 - threshold) / (4 * (limit - 1));
    const float over = max(distance - threshold, 0.0F);
    return min(distance, threshold) + 2 * (sqrt(focus * (over + focus)) - focus);
}

DEVICE void compress_gamut(Pixel &pixel)
{
    const float largest = largest_from(pixel, least_light);
    const float inverse = reciprocal(largest);
    pixel.c[1] = fma(compress_distance(fma(pixel.c[1], -inverse, 1), 0.94050982F, 1.07500828F), -largest, largest);
    pixel.c[2] = fma(compress_distance(fma(pixel.c[2], -inverse, 1), 0.97716080F, 1.08878004F), -largest, largest);
}

// ---- The methods, by where they come ----

DEVICE void map_before_primaries(PixelBlock &pixels, const Colour &colour, const Params &p)
{
    const Tone &tone = grading_of(p).tone;
    if (colour.tone_method == by_bt2446 || colour.tone_method >= on_luminance)
        each_quad(pixels, [&](PixelQuad &quad) {
            if (colour.tone_method == by_bt2446)
                quad.each([&](Pixel &pixel) { map_by_bt2446(pixel, tone); });
            else if (colour.tone_method == on_luminance)
                quad.each([&](Pixel &pixel) { map_luminance(pixel, colour, tone); });
            else
                quad.each([&](Pixel &pixel) { map_ictcp(pixel, colour, tone); });
        });
}

DEVICE void map_after_primaries(PixelBlock &pixels, const Colour &colour, const Params &p)
{
    const Tone &tone = grading_of(p).tone;
    if (colour.tone_method == by_scene) {
        const SceneCurve curve = scene_curve_of(tone);
        each_pixel(pixels, [&](Pixel &pixel) { follow_scene(pixel, tone, curve); });
    }
    const bool maps_channels = colour.tone_method == on_largest || colour.tone_method == on_each;
    if (maps_channels || (colour.primaries && colour.tone_method >= on_luminance))
        each_quad(pixels, [&](PixelQuad &quad) {
            if (maps_channels)
                quad.each([&](Pixel &pixel) { map_channels(pixel, colour, p); });
            else
                quad.each([](Pixel &pixel) { compress_gamut(pixel); });
        });
}

} // namespace pixfuse::gpu
