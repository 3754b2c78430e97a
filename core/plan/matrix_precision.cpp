// Bounds the matrix kernel's error on the worst picture, so that the planner can choose how many limbs it needs.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/plan/matrix_kernel.hpp"

namespace pixfuse {
namespace {

// The share of the accuracy promise that is left after the final rounding, as a fraction of the output's range.
double error_budget(const Pipeline &pipeline)
{
    const Format &dst = pipeline.dst;
    if (dst.is(Format::floating) || pipeline.has_curves())
        return 9e-6;
    return (dst.depth() == 8 ? 0.098 : dst.depth() < 16 ? 0.49 : 3.4) / ((1 << dst.depth()) - 1);
}

} // namespace

Precision::Precision(const Conversion &conversion, int group, int limbs, const WeightScale &horizontal,
                     const WeightScale &vertical, int vertical_taps)
    : samples(conversion, group)
{
    const double top = samples.top;
    const double sums = top * horizontal.sum;

    // Between the passes a sample is unsigned, so it gets a bias as large as its undershoot can be.
    constexpr int bias_step = 256; // lets the bias leave the second pass exactly
    while (std::ldexp(sums * horizontal.gain(), -shift) + bias_step + 2 >= std::ldexp(1, 8 * limbs))
        shift++;
    const int bias = int(std::ceil(std::ldexp(sums * horizontal.negative, -shift) / bias_step)) * bias_step;
    const int dropped = 8 * (2 * limbs - 3); // by the second pass
    start = {int(256U * bias + 128), -int(int64_t(bias) * vertical.sum >> dropped)};
    unit = std::ldexp(double(horizontal.sum) * vertical.sum, -shift - dropped);
    start[gpu::vertical] -= int(samples.bias * unit);

    // Each product of 32 rows loses less than one with its low bytes.
    const int products = vertical_taps / gpu::product_depth + 2;
    rounding = (std::ldexp(0.5, shift) / sums + samples.rounding / top * horizontal.gain()) * vertical.gain() +
               products / (unit * top);
    error = rounding + horizontal.error * vertical.gain() + vertical.error * horizontal.gain();
    rounding *= samples.stretch;
    error *= samples.stretch;
}

bool is_accurate(const Pipeline &pipeline, const Affine &colour, const Precisions &precisions)
{
    // Alpha's error counts once more in premultiplied colour.
    const double top = ((1 << pipeline.src.depth()) - 1) * (pipeline.premultiplies ? 2 : 1);
    const double budget = error_budget(pipeline);
    for (const Vec3 &gains : colour.m) {
        double error = 0;
        double rounding = 0;
        for (int c = 0; c < 3; c++) {
            const Precision &precision = precisions[pipeline.src.is_chroma(c)];
            error += std::fabs(gains[c]) * top * precision.error;
            rounding += std::fabs(gains[c]) * top * precision.rounding;
        }
        // A flat area, or a picture that is only moved, must keep its very codes.
        if (error > budget || (rounding * ((1 << std::min(pipeline.dst.depth(), 16)) - 1) > 0.4))
            return false;
    }
    return true;
}

} // namespace pixfuse
