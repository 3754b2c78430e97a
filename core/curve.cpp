#include "core/curve.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace pixfuse {
namespace {

using Function = std::function<double(double)>;

// The cubic through f at the ends and the quarters, which are the Chebyshev-Lobatto points. Meeting f at the ends keeps
// the curve continuous. Its argument counts from `start` in units of the octave's start, which keeps every term in
// range.
std::array<float, 4> fit_cubic(const Function &f, double start, double width)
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

std::array<float, 2> fit_line(const Function &f, double start, double width)
{
    const double first = f(start);
    const double slope = (f(start + width) - first) / width;
    return {float(first - slope * start), float(slope)};
}

// The table has a segment for every float from 0 to 1, so that a kernel need only saturate its argument.
template <class Segment>
gpu::Curve add_segments(Tables &tables, const Function &f, int octaves, double high, int segment_bits,
                        Segment (*fit)(const Function &, double, double))
{
    const int shift = 23 - segment_bits;
    const uint32_t last = std::bit_cast<uint32_t>(1.0F) >> shift;
    const Function of_fraction = [&](double fraction) { return f(fraction * high); };
    std::vector<Segment> segments(last + 1, {float(f(0))});
    for (uint32_t index = last - (octaves << segment_bits); index < last; index++) {
        const double start = std::bit_cast<float>(index << shift);
        segments[index] = fit(of_fraction, start, std::bit_cast<float>((index + 1) << shift) - start);
    }
    segments[last] = {float(f(high))};
    return {nullptr, tables.add(segments), shift, sizeof(Segment), float(1 / high)};
}

} // namespace

gpu::Curve add_curve(Tables &tables, const Function &f, int octaves, double high, int segment_bits)
{
    return add_segments(tables, f, octaves, high, segment_bits, fit_cubic);
}

gpu::Curve add_coarse_curve(Tables &tables, const Function &f, int octaves, double high)
{
    return add_segments(tables, f, octaves, high, 4, fit_line);
}

} // namespace pixfuse
