// Resampling weights, worked out on the device for a window that changes with each launch.
// The filters are those of core/resample/weights.cpp in single precision, from operations that every chip rounds alike.
#pragma once

#include "cuda/stages/tiling.hpp"

namespace pixfuse::gpu {

// Where one output sample lies in the source.
struct Footprint {
    i64 centre;      // with radius_bits
    int whole;       // the centre again, as a whole number
    float fraction;  // and what is left over
    int from;        // its first tap, which may lie outside the window
    int first, last; // the taps inside the window, of which these two also take the weights of those outside
};

DEVICE Footprint footprint_of(const Sampling &s, int output)
{
    constexpr i64 one = i64(1) << position_bits;
    i64 position = s.origin + s.step * (clamp(output, s.first, s.last) - s.first);
    if (s.interp == nearest)
        position &= -one;
    const i64 centre = position >> (position_bits - radius_bits);
    const int from = int((centre - s.radius) >> radius_bits) + 1;
    return {centre, int(position >> position_bits), float(u32(position >> (position_bits - 32))) * 0x1p-32F,
            from,   clamp(from, s.low, s.high),     clamp(from + s.taps - 1, s.low, s.high)};
}

// sin(pi x) / pi, from its Taylor series about the nearest integer. The first term left out is below 3e-10.
DEVICE float scaled_sine(float x)
{
    const float whole = floor(x + 0.5F);
    const float r = x - whole;
    const float terms[] = {1.4842879e-4F, -2.3460810e-3F, 2.6147848e-2F, -0.19075182F, 0.81174243F, -1.6449341F, 1};
    float sum = 0;
    UNROLL
    for (const float term : terms)
        sum = fma(sum, r * r, term);
    return int(whole) & 1 ? -r * sum : r * sum;
}

// At a distance of x >= 0, before widening.
DEVICE float filter_value(Interpolation interp, const Sampling &s, float x)
{
    if (interp == bilinear)
        return max(1 - x, 0.0F);
    if (interp == bicubic) {
        const float c = s.param;
        const float beyond = min(x, 2.0F) - 2;
        return (x - 1) * (x < 1 ? fma(fma(2 - c, x, -1.0F), x, -1.0F) : -c * beyond * beyond);
    }
    if (interp == spline36) {
        const float t = x - floor(x);
        const float outer = t * fma(t, -19 / 209.0F, 26 / 209.0F) * (x < 2 ? -6.0F : x < 3 ? 1.0F : 0.0F);
        return (1 - t) * (x < 1 ? fma(fma(t, -247 / 209.0F, 206 / 209.0F), t, 1.0F) : outer);
    }
    const float y = max(x, 0x1p-20F); // this near the centre, Lanczos's filter is 1
    return x < s.param ? scaled_sine(y) * scaled_sine(y * s.inverse_param) * s.param * reciprocal(y * y) : 0;
}

// The weight of source sample j, not yet normalised.
DEVICE float raw_weight(const Constants &k, const Sampling &s, const Footprint &footprint, int j)
{
    if (k.interp == area || k.interp == nearest || s.interp != k.interp) {
        // A box may be far narrower than a sample, so its overlap is found before anything is rounded.
        const i64 offset = j * (i64(1) << radius_bits) - footprint.centre;
        const float overlap = float(s.radius - (offset < 0 ? -offset : offset)) * (1.0F / (i64(1) << radius_bits));
        return clamp(overlap, 0.0F, s.width) * s.inverse_width;
    }
    const float distance = __builtin_fabsf(float(j - footprint.whole) - footprint.fraction);
    return filter_value(k.interp, s, distance * s.inverse_width);
}

// Shares out all of a tile's outputs, in both directions of both groups, among the threads of a block.
// Calls body(sampling, footprint, record's first word, record's words) for each. A barrier must follow.
template <class Body>
DEVICE void each_record(const Constants &k, const Params &p, Body body)
{
    int ends[2 * group_count];
    int total = 0;
    UNROLL
    for (int axis = 0; axis < 2 * group_count; axis++)
        ends[axis] = total += axis < 2 || has_chroma_group(k) ? tile_outputs(k, axis / 2, axis % 2).count : 0;

    each_thread([&](int thread) {
        ROLLED
        for (int item = thread; item < total; item += k.tiling.threads) {
            int own_axis = 0, output = 0, word = 0, words = 0;
            UNROLL
            for (int axis = 0; axis < 2 * group_count; axis++) {
                const GroupTiling &tiling = k.tiling.group[axis / 2];
                const int i = item - (axis ? ends[axis - 1] : 0);
                if (axis == 0 || i >= 0) {
                    own_axis = axis;
                    output = tile_outputs(k, axis / 2, axis % 2).first + i;
                    words = tiling.record_words[axis % 2];
                    word = tiling.records_word[axis % 2] + i * words;
                }
            }
            const Sampling sampling = p.sampling[field_index(k)][own_axis / 2][own_axis % 2];
            body(sampling, footprint_of(sampling, output), word, words);
        }
    });
}

} // namespace pixfuse::gpu
