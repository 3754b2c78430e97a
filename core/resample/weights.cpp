#include "core/resample/weights.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/picture/geometry.hpp"

namespace pixfuse {
namespace {

double sinc(double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }

// Mitchell and Netravali's cubic, with B = 0.
double cubic(double x, double c)
{
    return x < 1 ? ((2 - c) * x + c - 3) * x * x + 1 : -c * (x - 1) * (x - 2) * (x - 2);
}

// The natural cubic spline through six samples. Each lobe has a root at its end.
double spline36(double x)
{
    const double t = x - std::floor(x);
    if (x < 1)
        return (1 - t) * (209 + (206 - 247 * t) * t) / 209;
    return (x < 2 ? -6 : 1) * t * (1 - t) * (26 - 19 * t) / 209;
}

double weight_at(const Filter &filter, double distance)
{
    if (distance >= filter.radius())
        return 0;
    const double x = distance / filter.width;
    switch (filter.interp) {
    case PIXFUSE_INTERP_BILINEAR: return 1 - x;
    case PIXFUSE_INTERP_BICUBIC: return cubic(x, filter.param);
    case PIXFUSE_INTERP_LANCZOS: return sinc(x) * sinc(x / filter.param);
    case PIXFUSE_INTERP_SPLINE36: return spline36(x);
    default: return std::min({filter.radius() - distance, filter.width, 1.0}) / filter.width;
    }
}

Taps taps_at(const Axis &axis, double position)
{
    const auto visible = [&](double index) { return int(std::clamp<double>(index, axis.low, axis.high)); };
    if (axis.filter.interp == PIXFUSE_INTERP_NEAREST)
        return {visible(std::floor(position + nearest_slack)), {1}};

    const double centre = position - 0.5;
    const int from = int(std::ceil(centre - axis.filter.radius()));
    const int to = int(std::floor(centre + axis.filter.radius()));
    Taps taps{visible(from), std::vector<double>(visible(to) - visible(from) + 1)};
    std::vector<double> &weights = taps.weights;
    for (int j = from; j <= to; j++)
        weights[visible(j) - taps.start] += weight_at(axis.filter, std::fabs(j - centre));

    // A kernel's roots come out as 1e-17 or so, and must be real zeros for a sample on the grid to be copied.
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double &weight : weights)
        weight = std::fabs(weight / sum) < 1e-11 ? 0 : weight / sum;
    while (weights.back() == 0)
        weights.pop_back();
    const auto first = std::find_if(weights.begin(), weights.end(), [](double weight) { return weight != 0; });
    taps.start += int(first - weights.begin());
    weights.erase(weights.begin(), first);
    return taps;
}

Filter filter_of(const Conversion &conversion, bool chroma, double step)
{
    const pixfuse_config &c = conversion.config;
    if (chroma && conversion.keeps_size && step > 1)
        return {PIXFUSE_INTERP_AREA, 0, step};
    if (chroma && conversion.keeps_size && c.interp != PIXFUSE_INTERP_NEAREST)
        return {PIXFUSE_INTERP_BILINEAR, 0, 1};
    return widened_filter(c, step);
}

int source_shift(const Conversion &conversion, int group, gpu::Direction direction)
{
    return direction == gpu::horizontal ? conversion.src.shift_x(group) : conversion.src.shift_y(group);
}

int output_shift(const Conversion &conversion, int group, gpu::Direction direction)
{
    if (conversion.mixes)
        return 0;
    const bool output_is_x = (direction == gpu::horizontal) != conversion.transposed;
    return output_is_x ? conversion.dst.shift_x(group) : conversion.dst.shift_y(group);
}

} // namespace

Filter widened_filter(const pixfuse_config &c, double step)
{
    const double width = c.no_widen ? std::min(step, 1.0) : step;
    return {c.interp, c.param, c.interp == PIXFUSE_INTERP_AREA ? width : std::max(width, 1.0)};
}

double plane_ratio(const Conversion &conversion, int group, gpu::Direction direction)
{
    return double(1 << output_shift(conversion, group, direction)) / (1 << source_shift(conversion, group, direction));
}

double Filter::radius() const
{
    switch (interp) {
    case PIXFUSE_INTERP_NEAREST: return 0;
    case PIXFUSE_INTERP_BILINEAR: return width;
    case PIXFUSE_INTERP_BICUBIC: return 2 * width;
    case PIXFUSE_INTERP_LANCZOS: return param * width;
    case PIXFUSE_INTERP_SPLINE36: return 3 * width;
    default: return (width + 1) / 2;
    }
}

int Filter::most_taps() const { return int(2 * radius()) + 1; }

std::vector<Taps> Axis::taps() const
{
    std::vector<Taps> all;
    all.reserve(count);
    for (int i = 0; i < count; i++)
        all.push_back(taps_at(*this, origin + step * std::clamp(i, first, last)));
    return all;
}

Axis axis_of(const Conversion &conversion, int group, gpu::Direction direction, int field, int window_start)
{
    const bool source_x = direction == gpu::horizontal;
    const pixfuse_config &c = conversion.config;
    const Mapping mapping = mapping_of(c, source_x);
    const int src_shift = source_shift(conversion, group, direction);
    const int dst_shift = output_shift(conversion, group, direction);
    const int fields = source_x ? 1 : conversion.fields();
    const int parity = source_x ? 0 : field;
    const double step = mapping.scale() * plane_ratio(conversion, group, direction);

    Axis axis{};
    axis.filter = filter_of(conversion, group == 1, step);
    axis.step = mapping.reversed ? -step : step;

    // A field is a picture of its own, whose row 0 has its centre on that of the frame's row `parity`.
    const double field_shift = fields == 2 ? parity - 0.5 : 0;
    const double output = dst_shift ? chroma_offset(c, c.dst, mapping.output_is_x, field) : 0.5;
    const double source = (mapping.to_source(output * fields + field_shift) - window_start - field_shift) / fields;
    const bool by_blocks = axis.filter.interp == PIXFUSE_INTERP_NEAREST && fields == 1;
    axis.origin = src_shift ? (source - (by_blocks ? 1 : chroma_offset(c, c.src, source_x, field))) / 2 + 0.5 : source;

    const auto in_field = [&](int samples) { return rows_in_field(samples, fields, parity); };
    const int size = source_x ? c.src.width : c.src.height;
    const int end = std::min(int(std::ceil(mapping.crop + mapping.crop_size)), size) - window_start;
    axis.low = in_field((int(mapping.crop) - window_start) >> src_shift);
    axis.high = in_field(ceil_shift(end, src_shift)) - 1;
    axis.count = in_field(ceil_shift(mapping.output_size, dst_shift));
    axis.first = in_field(mapping.rect >> dst_shift);
    axis.last = in_field(ceil_shift(mapping.rect + mapping.rect_size, dst_shift)) - 1;
    return axis;
}

} // namespace pixfuse
