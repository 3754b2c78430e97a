#include "core/colour/curve.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace pixfuse {
namespace {

using Cubic = std::array<float, 4>;
using Line = std::array<float, 2>;
using Function = std::function<double(double)>;

// Where in a segment a cubic meets its function. Chebyshev's points give the least error. Lobatto's give twice that,
// but include the ends, which keeps a curve continuous.
using Points = std::array<double, 4>;
constexpr Points chebyshev{0.03806, 0.30866, 0.69134, 0.96194};
constexpr Points lobatto{0, 0.25, 0.75, 1};
constexpr Points near_start{0, 0.04, 0.35, 1};

// The cubic's argument counts `unit`s from `origin`.
Cubic interpolate(const Function &f, const Points &points, double start, double width, double origin, double unit)
{
    Points at;
    Points terms;
    for (int i = 0; i < 4; i++) {
        at[i] = (start + width * points[i] - origin) / unit;
        terms[i] = f(start + width * points[i]);
    }
    // Newton's divided differences, which are then multiplied out.
    for (int order = 1; order < 4; order++)
        for (int i = 3; i >= order; i--)
            terms[i] = (terms[i] - terms[i - 1]) / (at[i] - at[i - order]);
    for (int point = 2; point >= 0; point--)
        for (int i = point; i < 3; i++)
            terms[i] -= at[point] * terms[i + 1];
    return {float(terms[0]), float(terms[1]), float(terms[2]), float(terms[3])};
}

// Counting in units of the octave's start keeps every term in range.
Cubic fit_cubic(const Function &f, double start, double width)
{
    return interpolate(f, lobatto, start, width, start, std::ldexp(1.0, std::ilogb(start)));
}

// A line sags below the curve, so each point between two lines is raised by half the sag of the next. 1 stays exact.
Line fit_line(const Function &f, double start, double width)
{
    const auto raised = [&](double x) {
        const double next = std::ldexp(width, std::ilogb(x) - std::ilogb(start));
        return x < 1 ? f(x) + (f(x + next / 2) - (f(x) + f(x + next)) / 2) / 2 : f(x);
    };
    const double slope = (raised(start + width) - raised(start)) / width;
    return {float(raised(start) - slope * start), float(slope)};
}

Line fit_chord(const Function &f, double start, double width)
{
    const double slope = (f(start + width) - f(start)) / width;
    return {float(f(start) - slope * start), float(slope)};
}

// Calls body(index, start, width) for each segment of the top `octaves` octaves below 1.
template <class Body>
void each_segment(int octaves, int segment_bits, Body body)
{
    const int shift = 23 - segment_bits;
    const uint32_t last = std::bit_cast<uint32_t>(1.0F) >> shift;
    for (uint32_t index = last - (octaves << segment_bits); index < last; index++) {
        const double start = std::bit_cast<float>(index << shift);
        body(index, start, std::bit_cast<float>((index + 1) << shift) - start);
    }
}

// The table has a segment for every float from 0 to 1, so that a kernel need only saturate its argument.
template <class Segment>
gpu::Curve add_segments(Tables &tables, const Function &f, int octaves, double high, int segment_bits,
                        Segment (*fit)(const Function &, double, double))
{
    const Function of_fraction = [&](double fraction) { return f(fraction * high); };
    std::vector<Segment> segments((127 << segment_bits) + 1, {float(f(0))});
    each_segment(octaves, segment_bits,
                 [&](uint32_t index, double start, double width) { segments[index] = fit(of_fraction, start, width); });
    segments.back() = {float(f(high))};
    return {nullptr, tables.add(segments), 23 - segment_bits, sizeof(Segment), float(1 / high)};
}

} // namespace

gpu::Curve add_curve(Tables &tables, const Function &f, int octaves, double high, int segment_bits)
{
    return add_segments(tables, f, octaves, high, segment_bits, fit_cubic);
}

int segment_bits_for(const Function &f, int octaves, double high, double tolerance)
{
    const Function of_fraction = [&](double fraction) { return f(fraction * high); };
    int bits = 3;
    for (; bits < 7; bits++) {
        double worst = 0;
        each_segment(octaves, bits, [&](uint32_t, double start, double width) {
            const Cubic cubic = fit_cubic(of_fraction, start, width);
            for (const double part : {0.1, 0.5, 0.9}) {
                const double t = std::ldexp(width * part, -std::ilogb(start));
                const double value = ((cubic[3] * t + cubic[2]) * t + cubic[1]) * t + cubic[0];
                worst = std::max(worst, std::fabs(value / of_fraction(start + width * part) - 1));
            }
        });
        if (worst <= tolerance)
            break;
    }
    return bits;
}

gpu::Curve add_coarse_curve(Tables &tables, const Function &f, int octaves)
{
    return add_segments(tables, f, octaves, 1, gpu::encoding_line_bits, fit_line);
}

std::optional<gpu::Curve> add_tone_lines(Tables &tables, const Function &gain, double high)
{
    constexpr double tolerance = 2.5e-4; // 1 / x, which the gain is past the peak, needs nearly all of it
    bool fits = true;
    each_segment(gpu::tone_line_octaves, gpu::tone_line_bits, [&](uint32_t, double start, double width) {
        const auto at = [&](double part) { return gain((start + width * part) * high); };
        for (const double part : {0.25, 0.5, 0.75})
            fits = fits && std::fabs(std::lerp(at(0), at(1), part) / at(part) - 1) <= tolerance;
    });
    if (!fits)
        return std::nullopt;
    return add_segments(tables, gain, gpu::tone_line_octaves, high, gpu::tone_line_bits, fit_chord);
}

gpu::Curve add_shared_curve(Tables &tables, const Function &f, bool favour_black)
{
    const auto centre = [](int segment) {
        const auto sum = std::bit_cast<float>(std::bit_cast<int>(gpu::shared_curve_zero) + segment);
        return double(sum - gpu::shared_curve_zero) / gpu::shared_curve_scale;
    };
    std::vector<Cubic> segments(gpu::shared_curve_segments);
    for (int i = 0; i < gpu::shared_curve_segments; i++) {
        const double start = std::max((centre(i - 1) + centre(i)) / 2, 0.0);
        const double end = std::min((centre(i) + centre(i + 1)) / 2, 1.0);
        // Black must stay exact.
        const Points &at_black = favour_black ? near_start : lobatto;
        segments[i] =
            interpolate(f, i ? chebyshev : at_black, start, end - start, centre(i), 1.0 / gpu::shared_curve_scale);
    }
    return {nullptr, tables.add(segments), 0, sizeof(Cubic), 1};
}

} // namespace pixfuse
