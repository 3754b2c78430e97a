// Curves from tables, since powers and logarithms would differ between chips.
#pragma once

#include "cuda/abi/params.hpp"
#include "cuda/platform/device.hpp"

namespace pixfuse::gpu {

DEVICE float evaluate_cubic(const Words<4> &cubic, float t)
{
    return fma(fma(fma(as_float(cubic[3]), t, as_float(cubic[2])), t, as_float(cubic[1])), t, as_float(cubic[0]));
}

// A float's exponent and leading bits pick the segment, so accuracy is relative at every scale.
template <int N>
DEVICE Words<N> segment_at(const Curve &curve, float fraction)
{
    return load<N>(address(curve.table, int(as_bits(fraction) >> curve.shift), curve.segment_bytes));
}

// For a curve whose scale is 1. NaN counts as 0.
DEVICE float evaluate_unscaled(const Curve &curve, float x)
{
    const float fraction = saturate(x);
    const Words<4> cubic = segment_at<4>(curve, fraction);
    const float t = as_float((as_bits(fraction) & ((1U << curve.shift) - 1)) | as_bits(1.0F)) - 1.0F;
    return evaluate_cubic(cubic, t);
}

DEVICE float evaluate(const Curve &curve, float x) { return evaluate_unscaled(curve, x * curve.scale); }

// For a function of either sign that is 0 at 0. Each curve then gives 0 on the other's side.
DEVICE float evaluate_signed(const Curve &positive, const Curve &negative, float x)
{
    return evaluate(positive, x) - evaluate(negative, -x);
}

DEVICE float evaluate_line(const Words<2> &line, float fraction)
{
    return fma(as_float(line[1]), fraction, as_float(line[0]));
}

// For a table of lines. The caller applies its scale.
DEVICE float evaluate_coarse(const Curve &curve, float x)
{
    const float fraction = saturate(x);
    return evaluate_line(segment_at<2>(curve, fraction), fraction);
}

// ---- Copies in shared memory ----

// Every thread of a block takes part, and a barrier must follow.
DEVICE void share_curve(const Constants &k, const Curve &curve, int thread)
{
    const u8 *own = address(curve.table, int(u32(thread) / shared_curve_copies), 16);
    const int at_once = k.tiling.threads / shared_curve_copies;
    const auto copy = [&](int first) {
        store_shared<4>(4 * thread, load<4>(own + first * 16), first * shared_curve_copies * 4);
    };
    // A power of two needs no guard, and a guard here makes the driver spill registers in the rest of the kernel.
    if (at_once & (at_once - 1))
        for (int first = 0; first + thread / shared_curve_copies < shared_curve_segments; first += at_once)
            copy(first);
    else
        for (int first = 0; first < shared_curve_segments; first += at_once)
            copy(first);
}

DEVICE float evaluate_shared(int thread, float x)
{
    const float fraction = saturate(x);
    const float centre = fma(fraction, shared_curve_scale, shared_curve_zero);
    const int segment = int(as_bits(centre) - as_bits(shared_curve_zero));
    const Words<4> cubic =
        load_shared<4>(int(u32(thread) % shared_curve_copies) * 4, segment * shared_curve_copies * 4);
    return evaluate_cubic(cubic, fma(fraction, shared_curve_scale, shared_curve_zero - centre));
}

// The count of threads is a power of two.
DEVICE void share_lines(const Constants &k, const u8 *lines, int count, int word, int thread)
{
    const u8 *own = address(lines, thread, 16);
    for (int first = 0; first < count; first += 2 * k.tiling.threads)
        store_shared<4>(4 * thread, load<4>(own + first * 8), word + 2 * first);
}

// All that the stages after resampling look up there. Every thread takes part, and a barrier must follow.
DEVICE void share_curves(const Constants &k, const Light &light, int thread)
{
    share_curve(k, light.decode, thread);
    if (!k.colour.shared_lines)
        return;
    share_lines(k, light.encode.table, shared_encoding_lines, shared_encoding_word, thread);
    share_lines(k, light.tone_gain.table + first_shared_tone_line * 8, shared_tone_lines, shared_tone_word, thread);
}

// As evaluate_coarse(). Line 0 is at `word`, or would be if it had been copied.
DEVICE float evaluate_shared_lines(int word, int bits, float x)
{
    const float fraction = saturate(x);
    return evaluate_line(load_shared<2, 2>(int(as_bits(fraction) >> (23 - bits)), word), fraction);
}

} // namespace pixfuse::gpu
