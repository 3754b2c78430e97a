// Curves from tables, since powers and logarithms would differ between chips.
#pragma once

#include "cuda/device.hpp"
#include "cuda/params.hpp"

namespace pixfuse::gpu {

// A float's exponent and leading bits pick the segment, so accuracy is relative at every scale. NaN counts as 0.
DEVICE float evaluate(const Curve &curve, const u8 *tables, float x)
{
    const u32 bits = as_bits(min(max(x, curve.low), curve.high));
    const Words<4> cubic = load<4>(tables + curve.offset + u64(bits >> curve.shift) * 16);
    const float t = as_float((bits & ((1U << curve.shift) - 1)) | as_bits(1.0F)) - 1.0F;
    return fma(fma(fma(as_float(cubic[3]), t, as_float(cubic[2])), t, as_float(cubic[1])), t, as_float(cubic[0]));
}

} // namespace pixfuse::gpu
