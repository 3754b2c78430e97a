#include "core/curve.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace pixfuse {
namespace {

using Cubic = std::array<float, 4>;

// The cubic in (x - start) through f at the ends and at the quarters, which are the Chebyshev-Lobatto points.
// Meeting f at the ends keeps the curve continuous.
Cubic fit(const std::function<double(double)> &f, double start, double width)
{
    if (width <= 0)
        return {float(f(start)), 0, 0, 0};
    const double first = f(start);
    const double a = f(start + width / 4) - first;
    const double b = f(start + width * 3 / 4) - first;
    const double c = f(start + width) - first;
    return {float(first), float((24 * a - 8 * b + 3 * c) / 3), float((-56 * a + 40 * b - 16 * c) / 3),
            float((32 * a - 32 * b + 16 * c) / 3)};
}

} // namespace

gpu::Curve add_curve(Tables &tables, const std::function<double(double)> &f, int low_octave, double high,
                     int segment_bits)
{
    gpu::Curve curve{};
    curve.low = std::ldexp(1.0F, low_octave);
    curve.high = float(high);
    curve.shift = 23 - segment_bits;

    const uint32_t first = std::bit_cast<uint32_t>(curve.low) >> curve.shift;
    const uint32_t last = std::bit_cast<uint32_t>(curve.high) >> curve.shift;
    std::vector<Cubic> segments{{float(f(0)), 0, 0, 0}};
    for (uint32_t index = first + 1; index <= last; index++) {
        const double start = std::bit_cast<float>(index << curve.shift);
        const double end = std::bit_cast<float>((index + 1) << curve.shift);
        const double width = std::min<double>(end, curve.high) - start;
        Cubic cubic = fit(f, start, width);
        // The kernel's argument is the offset in units of the octave's start, which keeps every term in range.
        const double unit = width > 0 ? std::ldexp(1.0, std::ilogb(start)) / width : 0;
        double power = 1;
        for (float &coefficient : cubic) {
            coefficient = float(coefficient * power);
            power *= unit;
        }
        segments.push_back(cubic);
    }
    curve.offset = tables.add(segments) - int(first * sizeof(Cubic));
    return curve;
}

} // namespace pixfuse
