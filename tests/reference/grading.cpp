#include "grading.hpp"

#include "job.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pixfuse::reference {
namespace {

double between(double from, double to, double part) { return from + (to - from) * part; }

double smoothstep(double from, double to, double x)
{
    const double t = unit((x - from) / (to - from));
    return 3 * t * t - 2 * t * t * t;
}

constexpr Colour bt2020_weights{0.2627, 0.6780, 0.0593};

// In PQ signals.
double spline(double signal, double peak, double mean)
{
    const double black = pq::encode(0.001), white = pq::encode(1);
    peak = std::max(peak, white);
    const double t = mean > 0 ? std::clamp(mean / peak, 0.1, 0.8) : 0.4;
    const double knee = t * peak;
    const double kept = 0.6 * smoothstep(0.8, 0.4, t) * smoothstep(0.1, 0.4, t);
    const double level = std::clamp(between(between(black, white, t), knee, kept), between(black, white, 0.1),
                                    between(black, white, 0.8));
    const double e = std::clamp(0.75 * (peak / white - 1), 0.1, 0.6), r = (level - black) / knee;
    const double slope = ((1 + e) * r + 1 - e) / ((1 - e) * r + 1 + e);
    const double tangent = level + slope * (std::min(signal, peak) - knee);
    if (signal < knee)
        return tangent + (black - level + slope * knee) * std::pow(1 - signal / knee, 2);
    const double u = unit((signal - knee) / (peak - knee));
    return std::min(tangent + (white - level - slope * (peak - knee)) * u * u * (3 - u) / 2, white);
}

double jellyfin_curve(const pixfuse_config &config, double s, double p)
{
    const auto param = [&](double usual, double low, double high) {
        return config.tonemap_param == 0 ? usual : std::clamp<double>(config.tonemap_param, low, high);
    };
    const double held = std::min(s, p);
    switch (config.tonemap) {
    case PIXFUSE_TONEMAP_NONE: return s;
    case PIXFUSE_TONEMAP_CLIP: return std::min(s * param(1, 0.01, 100), 1.0);
    case PIXFUSE_TONEMAP_LINEAR: return s * param(1, 0.01, 100) / p;
    case PIXFUSE_TONEMAP_HABLE: return hable(held) / hable(p);
    case PIXFUSE_TONEMAP_GAMMA: {
        const double power = 1 / param(1.8, 0.1, 10);
        return s > 0.05 ? std::pow(held / p, power) : s / 0.05 * std::pow(0.05 / p, power);
    }
    case PIXFUSE_TONEMAP_REINHARD: {
        const double contrast = param(0.5, 0.01, 0.99), c = (1 - contrast) / contrast;
        return held / (held + c) * (p + c) / p;
    }
    case PIXFUSE_TONEMAP_MOBIUS: {
        const double j = param(0.3, 0, 0.95);
        return s <= j ? s : j + 1 / (1 / (held - j) + 1 / (1 - j) - 1 / (p - j));
    }
    default: return eetf(held, p, 1, param(1, 0.5, 2));
    }
}

// BT.2100, table 7.
Colour map_ictcp(const Colour &light, const pixfuse_config &config, double peak)
{
    constexpr Matrix to_cones{{{1688, 2146, 262}, {683, 2951, 462}, {99, 309, 3688}}};
    constexpr Matrix to_ictcp{{{2048, 2048, 0}, {6610, -13613, 7003}, {17933, -17390, -543}}};
    const auto [i, ct, cp] =
        to_ictcp * each(to_cones * light, [](double l) { return unit(pq::encode(l / 4096)) / 4096; });
    const double before = std::max(i, 1e-6), level = pq::decode(before);
    const double after = unit(pq::encode(jellyfin_curve(config, level, peak)));
    const double kept = config.desat > 0 ? std::exp(-std::pow(level - (1 - config.desat) / 2, 2) / (2 * peak)) : 1;
    const double gain = kept * std::min(after / before, before / after);
    const Colour signals = inverse(to_ictcp) * Colour{after, ct * gain, cp * gain};
    return inverse(to_cones) * each(signals, [](double v) { return 4096 * pq::decode(unit(4096 * v)); });
}

Colour compress_gamut(Colour light)
{
    constexpr double thresholds[] = {0.94050982, 0.97716080}, limits[] = {1.07500828, 1.08878004};
    const double top = largest(light);
    for (int c = 1; c < 3 && top > 0; c++) {
        const double t = thresholds[c - 1], s = (1 - t) / std::sqrt(limits[c - 1] - 1), distance = 1 - light[c] / top;
        if (distance > t)
            light[c] = top * (1 - t - s * std::sqrt(distance - t + s * s / 4) + s * s / 2);
    }
    return light;
}

// The entry below a value, and how far the value is towards the next.
std::pair<int, double> locate(const LutTable &table, int c, double value)
{
    const double position = unit((value - table.low[c]) / (table.high[c] - table.low[c])) * (table.size - 1);
    const int entry = std::min(static_cast<int>(position), table.size - 2);
    return {entry, position - entry};
}

} // namespace

void measure_scene(const pixfuse_config &config, const pixfuse_planes &src, Grading &grading)
{
    const Side side = Job(config).src;
    int step = 1;
    while ((side.width + step - 1) / step * ((side.height + step - 1) / step) > 1 << 19)
        step++;
    std::vector<double> levels;
    for (int y = 0; y < side.height; y += step)
        for (int x = 0; x < side.width; x += step)
            if (const double v =
                    std::round(255 * unit((side.layout.get(src, 0, x, y) - side.zero(0)) / side.span(0))) / 255;
                v >= 0.02)
                levels.push_back(std::round(4095 * pq::encode(decode(side.transfer, {v, v, v})[0])) / 4095);
    std::ranges::sort(levels, std::greater());
    grading.scene_peak = white_nits * pq::decode(levels.at(levels.size() / 20000));
    grading.scene_mean =
        white_nits * pq::decode(std::reduce(levels.begin(), levels.end()) / static_cast<double>(levels.size()));
}

Colour follow_scene(Colour light, double peak, double mean)
{
    const double intensity = std::max({dot(light, {0.2, 0.65, 0.15}), largest(light) / 16, 0x1p-40});
    const double shown = pq::decode(
        spline(pq::encode(intensity), pq::encode(peak / white_nits), mean > 0 ? pq::encode(mean / white_nits) : 0));
    const double lift = std::pow(0.001, 1 / 2.4);
    const double mapped = std::pow(unit((std::pow(shown, 1 / 2.4) - lift) / (1 - lift)), 2.4);
    light = each(light, [&](double l) {
        const double share = l / intensity;
        return mapped * (share > 0.05 ? share : std::pow(std::max(share + 0.05, 0.0), 2) / 0.2);
    });
    const double start = between(mapped, 1, 0.7), top = largest(light);
    return top <= start ? light : scaled(light, (start + 1 / (1 / (top - start) + 1 / (1 - start))) / top);
}

// BT.2446, tables 2 and 3.
Colour map_by_bt2446(Colour light, double peak)
{
    const Colour signal = each(light, [&](double l) { return std::pow(unit(l / peak), 1 / 2.4); });
    const double luma = dot(signal, bt2020_weights);
    if (luma == 0)
        return {};
    const double hdr = 1 + 32 * std::pow(peak * white_nits / 10000, 1 / 2.4), sdr = 1 + 32 * std::pow(0.01, 1 / 2.4);
    const double p = std::log(1 + (hdr - 1) * luma) / std::log(hdr);
    const auto parabola = [](double x) { return -1.151 * x * x + 2.7811 * x - 0.6302; };
    const double step = between(parabola(0.7399) - 1.077 * 0.7399, parabola(0.9909) - 0.99545, (p - 0.7399) / 0.251);
    const double c = p <= 0.7399 ? 1.077 * p : p < 0.9909 ? parabola(p) - step : 0.5 * p + 0.5;
    const double mapped = (std::pow(sdr, c) - 1) / (sdr - 1);
    const double cb = mapped / (1.1 * luma) * (signal[2] - luma) / 1.8814,
                 cr = mapped / (1.1 * luma) * (signal[0] - luma) / 1.4746;
    return decode(PIXFUSE_TRANSFER_BT1886,
                  to_rgb(PIXFUSE_MATRIX_BT2020_NCL, {mapped - std::max(0.1 * cr, 0.0), cb, cr}));
}

Colour map_as_jellyfin(Colour light, const pixfuse_config &config, double peak, pixfuse_primaries from,
                       pixfuse_primaries to)
{
    const auto faded = [&](const Colour &colour, double level, double grey) {
        const double part = config.desat > 0 && level > 0.18 ? std::pow((level - 0.18) / level, 10 / config.desat) : 0;
        return each(colour, [&](double l) { return between(l, grey, part); });
    };
    const auto gain = [&](double level, double limit) {
        level = std::max(level, 1e-6);
        return std::min(jellyfin_curve(config, level, peak), limit) / level;
    };
    if (config.tonemap_mode == PIXFUSE_TONEMAP_MODE_MAX || config.tonemap_mode == PIXFUSE_TONEMAP_MODE_RGB) {
        light = change_primaries(from, to) * light;
        Colour result = faded(light, largest(light), dot(light, to_xyz(to)[1]));
        for (int c = 0; c < 3; c++)
            result[c] *= gain(config.tonemap_mode == PIXFUSE_TONEMAP_MODE_MAX ? largest(light) : light[c], 1);
        return result;
    }
    if (config.tonemap_mode == PIXFUSE_TONEMAP_MODE_LUM) {
        const double level = std::min(dot(light, bt2020_weights), peak);
        light = change_primaries(from, to) * scaled(faded(light, level, level), gain(level, INFINITY));
    } else {
        light = change_primaries(PIXFUSE_PRIMARIES_BT2020, to) *
                map_ictcp(change_primaries(from, PIXFUSE_PRIMARIES_BT2020) * light, config, peak);
    }
    return from == to ? light : compress_gamut(light);
}

Colour decode_dolby_vision(const pixfuse_dolby_vision &dolby, Colour base)
{
    base = each(base, unit);
    const auto [y, u, v] = base;
    const double terms[] = {y, u, v, y * u, y * v, u * v, y * u * v};
    Colour reshaped{};
    for (int c = 0; c < 3; c++) {
        const pixfuse_reshaping &curve = dolby.reshaping[c];
        const float *weights = curve.coefficients[std::count_if(
            curve.pivots + 1, curve.pivots + curve.pieces, [&](double pivot) { return pivot <= base[c] + 0x1p-20; })];
        double sum = weights[0];
        for (int i = 0; i < 21; i++)
            sum += weights[1 + i] * std::pow(terms[i % 7], i / 7 + 1);
        reshaped[c] = std::clamp<double>(sum, curve.pivots[0], curve.pivots[curve.pieces]) - dolby.ycc_offset[c];
    }
    const auto matrix = [](const float *m) {
        return Matrix{{{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}}};
    };
    constexpr Matrix from_cones{{{3.06441879, -2.16597676, 0.10155818},
                                 {-0.65612108, 1.78554118, -0.12943749},
                                 {0.01736321, -0.04725154, 1.03004253}}};
    const Colour cones = matrix(dolby.rgb_to_lms) * decode(PIXFUSE_TRANSFER_PQ, matrix(dolby.ycc_to_rgb) * reshaped);
    return each(from_cones * cones, [](double l) { return std::max(l, 0.0); });
}

Colour look_up(const Grading &grading, Colour signal)
{
    for (int c = 0; c < 3 && grading.lut_1d.size; c++) {
        const auto [entry, part] = locate(grading.lut_1d, c, signal[c]);
        signal[c] = between(grading.lut_1d.entries[entry][c], grading.lut_1d.entries[entry + 1][c], part);
    }
    const LutTable &cube = grading.lut_3d;
    if (!cube.size)
        return signal;
    std::array<int, 3> corner{}, axes{0, 1, 2};
    Colour parts{};
    for (int c = 0; c < 3; c++)
        std::tie(corner[c], parts[c]) = locate(cube, c, signal[c]);
    const auto entry = [&] { return cube.entries[(corner[2] * cube.size + corner[1]) * cube.size + corner[0]]; };
    std::ranges::sort(axes, [&](int a, int b) { return parts[a] > parts[b]; });
    Colour result = entry();
    for (const int axis : axes) {
        const Colour from = entry();
        corner[axis]++;
        for (int c = 0; c < 3; c++)
            result[c] += parts[axis] * (entry()[c] - from[c]);
    }
    return result;
}

} // namespace pixfuse::reference
