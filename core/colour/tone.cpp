#include "core/colour/tone.hpp"

#include <algorithm>
#include <cmath>

#include "core/colour/transfers.hpp"
#include "cuda/abi/scene.hpp"

namespace pixfuse {
namespace {

double hable(double v) { return v * (0.14 * v + 1.0 / 60) / (v * (0.15 * v + 0.5) + 0.06); }

double mobius(double light, double peak, double knee)
{
    const double bend = 1 / (1 - knee) - 1 / (peak - knee);
    return light <= knee ? light : knee + (light - knee) / (1 + bend * (light - knee));
}

// The report's Hermite spline, from its upper end. Its own `offset` of 0.5 leaves only the cube.
double bt2390(double light, double peak, double target, double offset)
{
    const double top = encode_transfer(PIXFUSE_TRANSFER_PQ, peak);
    const double signal = encode_transfer(PIXFUSE_TRANSFER_PQ, light) / top;
    const double limit = encode_transfer(PIXFUSE_TRANSFER_PQ, target) / top;
    const double knee = (1 + offset) * limit - offset;
    if (signal <= knee)
        return light;
    const double left = (1 - signal) / (1 - knee);
    const double square = (2 * offset - 1) * (1 - limit) * left * left * (1 - left);
    return decode_transfer(PIXFUSE_TRANSFER_PQ,
                           top * std::max(limit - (limit - knee) * left * left * left - square, 0.0));
}

double bt2446_rho(double nits) { return 1 + 32 * std::pow(nits / 10000, 1 / 2.4); }

} // namespace

double tone_curve(pixfuse_tonemap tonemap, double light, double peak, double target)
{
    if (light >= peak)
        return target;
    const double u = light / target;
    const double p = peak / target;
    switch (tonemap) {
    case PIXFUSE_TONEMAP_BT2390: return bt2390(light, peak, target, 0.5);
    case PIXFUSE_TONEMAP_HABLE: return target * hable(2 * u) / hable(2 * p);
    case PIXFUSE_TONEMAP_REINHARD: return target * u * (1 + u / (p * p)) / (1 + u);
    case PIXFUSE_TONEMAP_MOBIUS: return target * mobius(u, p, 0.3);
    default: return std::min(light, target);
    }
}

double jellyfin_curve(pixfuse_tonemap tonemap, double light, double peak, double param)
{
    const auto setting = [&](double usual, double low, double high) {
        return param == 0 ? usual : std::clamp(param, low, high);
    };
    switch (tonemap) {
    case PIXFUSE_TONEMAP_BT2390: return bt2390(light, peak, 1, setting(1, 0.5, 2));
    case PIXFUSE_TONEMAP_HABLE: return hable(light) / hable(peak);
    case PIXFUSE_TONEMAP_MOBIUS: return mobius(light, peak, setting(0.3, 0, 0.95));
    case PIXFUSE_TONEMAP_REINHARD: {
        const double offset = 1 / setting(0.5, 0.01, 0.99) - 1;
        return light * (peak + offset) / (peak * (light + offset));
    }
    case PIXFUSE_TONEMAP_GAMMA: {
        const double past_toe = std::max(light, 0.05);
        return std::pow(past_toe / peak, 1 / setting(1.8, 0.1, 10)) * light / past_toe;
    }
    case PIXFUSE_TONEMAP_LINEAR: return light * setting(1, 0.01, 100) / peak;
    case PIXFUSE_TONEMAP_CLIP: return light * setting(1, 0.01, 100);
    default: return light;
    }
}

double jellyfin_fade(double light, double peak, double desat, bool in_ictcp)
{
    if (in_ictcp)
        return 1 - std::exp(-std::pow(light - (1 - desat) / 2, 2) / (2 * peak));
    return light > 0.18 ? std::pow(1 - 0.18 / light, 10 / desat) : 0;
}

// BT.2100, table 7.
Affine bt2020_to_cones()
{
    const double unit = 1.0 / 4096;
    return Affine::diagonal({unit, unit, unit}) * Affine{{{{1688, 2146, 262}, {683, 2951, 462}, {99, 309, 3688}}}};
}

double bt2446_luma(double luma, double peak)
{
    const double hdr = bt2446_rho(peak * reference_white_nits), sdr = bt2446_rho(100);
    const double p = std::log1p((hdr - 1) * luma) / std::log(hdr);
    // The report's rounded coefficients leave steps of up to 0.0006 at the joints. Tilting the parabola closes them.
    constexpr double first = 0.7399, second = 0.9909;
    const double part = (p - first) / (second - first);
    const double line = std::lerp(1.077 * first, (second + 1) / 2, part);
    const double compressed = p <= first   ? 1.077 * p
                              : p < second ? line + 1.151 * (p - first) * (second - p)
                                           : (p + 1) / 2;
    return std::expm1(compressed * std::log(sdr)) / (sdr - 1);
}

double sdr_light(double fraction)
{
    const auto signal = [](double part) {
        return std::pow(decode_transfer(PIXFUSE_TRANSFER_PQ, std::lerp(double(gpu::sdr_black), gpu::sdr_white, part)),
                        1 / 2.4);
    };
    return std::pow((signal(fraction) - signal(0)) / (signal(1) - signal(0)), 2.4);
}

} // namespace pixfuse
