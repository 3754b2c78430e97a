#include "core/curve.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace pixfuse {
namespace {

using Cubic = std::array<float, 4>;
using Function = std::function<double(double)>;

// The cubic through f at the ends and the quarters, which are the Chebyshev-Lobatto points. Meeting f at the ends keeps
// the curve continuous. Its argument counts from `start` in units of the octave's start, which keeps every term in
// range.
Cubic fit_cubic(const Function &f, double start, double width)
{
    const double first = f(start);
    const double a = f(start + width / 4) - first;
    const double b = f(start + width * 3 / 4) - first;
    const double c = f(start + width) - first;
    const double unit = std::ldexp(1.0, std::ilogb(start)) / width;
    return {float(first), float((24 * a - 8 * b + 3 * c) / 3 * unit),
            float((-56 * a + 40 * b - 16 * c) / 3 * unit * unit),
            float((32 * a - 32 * b + 16 * c) / 3 * unit * unit * unit)};
}

// A line sags below the curve, so each point between two lines is raised by half the sag of the next. 1 stays exact.
std::array<float, 2> fit_line(const Function &f, double start, double width)
{
    const auto raised = [&](double x) {
        const double next = std::ldexp(width, std::ilogb(x) - std::ilogb(start));
        return x < 1 ? f(x) + (f(x + next / 2) - (f(x) + f(x + next)) / 2) / 2 : f(x);
    };
    const double slope = (raised(start + width) - raised(start)) / width;
    return {float(raised(start) - slope * start), float(slope)};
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
    return add_segments(tables, f, octaves, 1, 3, fit_line);
}

} // namespace pixfuse
