// Curves from tables, since powers and logarithms would differ between chips.
#pragma once

#include "cuda/device.hpp"
#include "cuda/params.hpp"

namespace pixfuse::gpu {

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
    return fma(fma(fma(as_float(cubic[3]), t, as_float(cubic[2])), t, as_float(cubic[1])), t, as_float(cubic[0]));
}

DEVICE float evaluate(const Curve &curve, float x) { return evaluate_unscaled(curve, x * curve.scale); }

// For a table of lines, whose scale is always 1.
DEVICE float evaluate_coarse(const Curve &curve, float x)
{
    const float fraction = saturate(x);
    const Words<2> line = segment_at<2>(curve, fraction);
    return fma(as_float(line[1]), fraction, as_float(line[0]));
}

} // namespace pixfuse::gpu
