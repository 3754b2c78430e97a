#include "core/resample/sampling.hpp"

#include <algorithm>
#include <cmath>

namespace pixfuse {

gpu::Interpolation interpolation_of(pixfuse_interp interp)
{
    constexpr gpu::Interpolation in_order[] = {gpu::bicubic, gpu::nearest,  gpu::bilinear,
                                               gpu::lanczos, gpu::spline36, gpu::area};
    return in_order[interp];
}

// Every filter is zero at its radius, so the samples that lie just there are left out.
int device_taps(const Filter &filter) { return std::max(int(std::ceil(2 * filter.radius())), 1); }

gpu::Sampling sampling_of(const Axis &axis, int sum)
{
    const Filter &filter = axis.filter;
    const auto fixed = [](double value, int bits) { return std::llround(value * double(1LL << bits)); };
    // The nearest sample is found by rounding down, and then has a box one sample wide to itself.
    const bool nearest = filter.interp == PIXFUSE_INTERP_NEAREST;
    const bool box = nearest || filter.interp == PIXFUSE_INTERP_AREA;
    const double width = nearest ? 1 : filter.width;
    const double origin = axis.origin + axis.step * axis.first + (nearest ? nearest_slack : -0.5);

    gpu::Sampling sampling{};
    sampling.origin = fixed(origin, gpu::position_bits);
    sampling.step = fixed(axis.step, gpu::position_bits);
    sampling.radius = fixed(nearest ? 1 : filter.radius(), gpu::radius_bits);
    sampling.first = axis.first;
    sampling.last = axis.last;
    sampling.low = axis.low;
    sampling.high = axis.high;
    sampling.taps = device_taps(filter);
    sampling.interp = interpolation_of(filter.interp);
    sampling.width = float(std::min(width, 1.0));
    sampling.inverse_width = float(1 / (box ? std::min(width, 1.0) : width));
    sampling.param = float(filter.param);
    sampling.inverse_param = filter.interp == PIXFUSE_INTERP_LANCZOS ? float(1 / filter.param) : 0;
    sampling.to_integer = float(device_weight_total / std::max(width, 1.0));
    sampling.sum = float(sum);
    return sampling;
}

} // namespace pixfuse
