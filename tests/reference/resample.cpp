#include "resample.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numbers>

namespace pixfuse::reference {
namespace {

struct Tap {
    int index;
    double weight;
};

double sinc(double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }

double radius(const Axis &axis)
{
    switch (axis.interp) {
    case PIXFUSE_INTERP_BICUBIC: return 2;
    case PIXFUSE_INTERP_LANCZOS: return axis.param;
    case PIXFUSE_INTERP_SPLINE36: return 3;
    default: return 1;
    }
}

double spline36(double x)
{
    const double t = x - std::floor(x);
    if (x < 1)
        return ((13.0 / 11 * t - 453.0 / 209) * t - 3.0 / 209) * t + 1;
    if (x < 2)
        return ((-6.0 / 11 * t + 270.0 / 209) * t - 156.0 / 209) * t;
    return ((1.0 / 11 * t - 45.0 / 209) * t + 26.0 / 209) * t;
}

// The weight of a sample that lies `distance` samples away.
double weight(const Axis &axis, double distance, double step)
{
    if (axis.interp == PIXFUSE_INTERP_AREA) {
        const double half = (axis.widen ? step : std::min(step, 1.0)) / 2;
        return std::max(0.0, std::min(distance + 0.5, half) - std::max(distance - 0.5, -half));
    }
    const double x = distance / (axis.widen ? std::max(step, 1.0) : 1);
    const double c = axis.param;
    if (x >= radius(axis))
        return 0;
    switch (axis.interp) {
    case PIXFUSE_INTERP_BICUBIC:
        return x < 1 ? (2 - c) * x * x * x + (c - 3) * x * x + 1 : -c * (x * x * x - 5 * x * x + 8 * x - 4);
    case PIXFUSE_INTERP_LANCZOS: return sinc(x) * sinc(x / axis.param);
    case PIXFUSE_INTERP_SPLINE36: return spline36(x);
    default: return 1 - x;
    }
}

std::vector<Tap> taps(const Axis &axis, int out)
{
    double along = out * axis.out.sub + axis.out.offset - axis.to.start -
                   (axis.by_corner && axis.interp == PIXFUSE_INTERP_NEAREST ? 0.5 : 0);
    if (axis.reversed)
        along = axis.to.length - along;
    const double position = axis.from.start + along * axis.from.length / axis.to.length;
    const double step = axis.from.length / axis.to.length * axis.out.sub / axis.in.sub;

    // From here on, samples are counted within their field.
    const int stride = axis.fields ? 2 : 1;
    const int parity = out % stride;
    const Span readable = axis.readable.value_or(axis.from);
    const double first = std::ceil((std::floor(readable.start / axis.in.sub) - parity) / stride);
    const double last = std::floor((std::ceil((readable.start + readable.length) / axis.in.sub) - 1 - parity) / stride);
    double centre = ((position - axis.in.offset) / axis.in.sub - parity) / stride;
    if (axis.drops)
        centre = std::clamp(centre, first - 0.5, last + 0.5);
    const auto sample = [&](double k) {
        return static_cast<int>(std::max(first, std::min(k, last))) * stride + parity;
    };

    if (axis.interp == PIXFUSE_INTERP_NEAREST)
        return {{sample(std::floor((axis.fields ? centre + 0.5 : position / axis.in.sub) + 1e-9)), 1}};

    std::vector<Tap> result;
    double sum = 0;
    const double reach = radius(axis) * (axis.widen ? std::max(step, 1.0) : 1) + 1;
    for (auto k = static_cast<int>(std::floor(centre - reach)); k <= centre + reach; ++k) {
        const double w = weight(axis, std::abs(k - centre), step);
        if (std::abs(w) > 1e-14 &&
            (!axis.drops || (k >= first && k <= last))) { // so that a NaN does not spread through the zeros of a sinc
            result.push_back({sample(k), w});
            sum += w;
        }
    }
    for (Tap &tap : result)
        tap.weight /= sum;
    return result;
}

// The taps of a run of outputs, and the source samples that they reach.
struct Bank {
    std::vector<std::vector<Tap>> outputs;
    int low = INT_MAX, high = INT_MIN;

    Bank(const Axis &axis, int first, int count)
    {
        for (int i = 0; i < count; ++i)
            for (const Tap &tap : outputs.emplace_back(taps(axis, first + i))) {
                low = std::min(low, tap.index);
                high = std::max(high, tap.index);
            }
    }
    [[nodiscard]] int size() const { return high - low + 1; }
};

void add(Pixel &sum, const Pixel &term, double weight)
{
    for (int c = 0; c < 4; ++c)
        sum[c] += term[c] * weight;
}

} // namespace

Grid resample(const Mapping &mapping, const Source &source, Rect area)
{
    const Bank across(mapping.axes[0], area.x, area.w);
    const Bank down(mapping.axes[1], area.y, area.h);
    const Grid in = source(mapping.transposed ? Rect{down.low, across.low, down.size(), across.size()}
                                              : Rect{across.low, down.low, across.size(), down.size()});
    Grid half({area.x, down.low, area.w, down.size()});
    half.rect.each([&](int x, int y) {
        for (const Tap &tap : across.outputs[x - area.x])
            add(half.at(x, y), mapping.transposed ? in.at(y, tap.index) : in.at(tap.index, y), tap.weight);
    });
    Grid out(area);
    area.each([&](int x, int y) {
        for (const Tap &tap : down.outputs[y - area.y])
            add(out.at(x, y), half.at(x, tap.index), tap.weight);
    });
    return out;
}

} // namespace pixfuse::reference
