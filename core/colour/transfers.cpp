#include "core/colour/transfers.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/abi/params.hpp"

namespace pixfuse {
namespace {

// BT.2100, table 4.
constexpr double pq_m1 = 2610.0 / 16384;
constexpr double pq_m2 = 2523.0 / 32;
constexpr double pq_c1 = 3424.0 / 4096;
constexpr double pq_c2 = 2413.0 / 128;
constexpr double pq_c3 = 2392.0 / 128;

// BT.2100, table 5.
constexpr double hlg_a = 0.17883277;
constexpr double hlg_b = 0.28466892;
constexpr double hlg_c = 0.55991073;
constexpr double hlg_gamma = 1.2;

// BT.2020, table 4.
constexpr double camera_alpha = 1.09929682680944;
constexpr double camera_beta = 0.018053968510807;

constexpr double smpte428_gamma = 2.6;

// Well below the range of both logarithmic transfers. It keeps black's signal finite.
constexpr double darkest_log_light = 0x1p-10;

double gamma_of(pixfuse_transfer transfer)
{
    return transfer == PIXFUSE_TRANSFER_GAMMA22 ? 2.2 : transfer == PIXFUSE_TRANSFER_GAMMA28 ? 2.8 : 2.4;
}

// The powers of ten that a logarithmic transfer spans (H.273, table 3).
double decades_of(pixfuse_transfer transfer) { return transfer == PIXFUSE_TRANSFER_LOG100 ? 2 : 2.5; }

// From black to white the extended transfers are shown as BT.1886 is. No display defines the rest, so that follows the
// camera's curve, as in zimg. Below black it is mirrored, and BT.1361 shrinks it to a quarter (H.273, table 3).
double extended(pixfuse_transfer transfer, double value, double exponent, double (*camera)(double))
{
    const double shrink = transfer == PIXFUSE_TRANSFER_BT1361 ? 4 : 1;
    if (value < 0)
        return -camera(-value * shrink) / shrink;
    return value > 1 ? camera(value) : std::pow(value, exponent);
}

struct Chromaticity {
    double x, y;

    Vec3 xyz() const { return {x / y, 1, (1 - x - y) / y}; }
};

// Red, green, blue and white, from H.273, table 2.
std::array<Chromaticity, 4> chromaticities(pixfuse_primaries primaries)
{
    constexpr Chromaticity d65{0.3127, 0.3290};
    constexpr Chromaticity illuminant_c{0.310, 0.316};
    switch (primaries) {
    case PIXFUSE_PRIMARIES_BT601_625: return {{{0.64, 0.33}, {0.29, 0.60}, {0.15, 0.06}, d65}};
    case PIXFUSE_PRIMARIES_BT601_525: return {{{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, d65}};
    case PIXFUSE_PRIMARIES_BT2020: return {{{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, d65}};
    case PIXFUSE_PRIMARIES_DCI_P3: return {{{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.314, 0.351}}};
    case PIXFUSE_PRIMARIES_DISPLAY_P3: return {{{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, d65}};
    case PIXFUSE_PRIMARIES_BT470M: return {{{0.67, 0.33}, {0.21, 0.71}, {0.14, 0.08}, illuminant_c}};
    case PIXFUSE_PRIMARIES_FILM: return {{{0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}, illuminant_c}};
    case PIXFUSE_PRIMARIES_EBU3213: return {{{0.630, 0.340}, {0.295, 0.605}, {0.155, 0.077}, d65}};
    default: return {{{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}, d65}};
    }
}

// To Bradford cone responses, relative to the primaries' own white.
Affine rgb_to_cones(pixfuse_primaries primaries)
{
    const Affine bradford{{{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}}};
    const Affine cones = bradford * rgb_to_xyz(primaries);
    return Affine::diagonal(cones({1, 1, 1})).inverse() * cones;
}

} // namespace

double peak_of(pixfuse_transfer transfer)
{
    switch (transfer) {
    case PIXFUSE_TRANSFER_PQ: return pq_peak;
    case PIXFUSE_TRANSFER_HLG: return hlg_peak;
    case PIXFUSE_TRANSFER_SMPTE428: return smpte428_peak;
    default: return 1;
    }
}

double decode_transfer(pixfuse_transfer transfer, double signal)
{
    switch (transfer) {
    case PIXFUSE_TRANSFER_LINEAR: return signal;
    case PIXFUSE_TRANSFER_SRGB: return signal <= 0.04045 ? signal / 12.92 : std::pow((signal + 0.055) / 1.055, 2.4);
    case PIXFUSE_TRANSFER_PQ: {
        const double root = std::pow(signal, 1 / pq_m2);
        return pq_peak * std::pow(std::max(root - pq_c1, 0.0) / (pq_c2 - pq_c3 * root), 1 / pq_m1);
    }
    case PIXFUSE_TRANSFER_HLG:
        return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - hlg_c) / hlg_a) + hlg_b) / 12;
    case PIXFUSE_TRANSFER_LOG100:
    case PIXFUSE_TRANSFER_LOG316: return std::pow(10.0, (signal - 1) * decades_of(transfer));
    case PIXFUSE_TRANSFER_XVYCC:
    case PIXFUSE_TRANSFER_BT1361: return extended(transfer, signal, gamma_of(transfer), camera_decode);
    case PIXFUSE_TRANSFER_SMPTE428: return smpte428_peak * std::pow(signal, smpte428_gamma);
    default: return std::pow(signal, gamma_of(transfer));
    }
}

double encode_transfer(pixfuse_transfer transfer, double light)
{
    switch (transfer) {
    case PIXFUSE_TRANSFER_LINEAR: return light;
    case PIXFUSE_TRANSFER_SRGB: return light <= 0.0031308 ? light * 12.92 : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
    case PIXFUSE_TRANSFER_PQ: {
        const double power = std::pow(light / pq_peak, pq_m1);
        return std::pow((pq_c1 + pq_c2 * power) / (1 + pq_c3 * power), pq_m2);
    }
    case PIXFUSE_TRANSFER_HLG:
        return light <= 1.0 / 12 ? std::sqrt(3 * light) : hlg_a * std::log(12 * light - hlg_b) + hlg_c;
    case PIXFUSE_TRANSFER_LOG100:
    case PIXFUSE_TRANSFER_LOG316: return 1 + std::log10(std::max(light, darkest_log_light)) / decades_of(transfer);
    case PIXFUSE_TRANSFER_XVYCC:
    case PIXFUSE_TRANSFER_BT1361: return extended(transfer, light, 1 / gamma_of(transfer), camera_encode);
    case PIXFUSE_TRANSFER_SMPTE428: return std::pow(light / smpte428_peak, 1 / smpte428_gamma);
    default: return std::pow(light, 1 / gamma_of(transfer));
    }
}

double hlg_display_gain(double scene_luminance) { return hlg_peak * std::pow(scene_luminance, hlg_gamma - 1); }

double hlg_scene_gain(double display_luminance)
{
    return display_luminance > 0 ? std::pow(display_luminance / hlg_peak, 1 / hlg_gamma - 1) / hlg_peak : 0;
}

Vec3 encode_light(pixfuse_transfer transfer, Vec3 light)
{
    for (double &channel : light)
        channel = std::max(channel, 0.0);
    const double luminance = rgb_to_yuv(PIXFUSE_MATRIX_BT2020_NCL)(light)[0];
    const double gain = transfer == PIXFUSE_TRANSFER_HLG ? hlg_scene_gain(luminance) : 1;
    for (double &channel : light)
        channel = std::clamp(encode_transfer(transfer, channel * gain), 0.0, 1.0);
    return light;
}

double camera_encode(double light)
{
    return light < camera_beta ? 4.5 * light : camera_alpha * std::pow(light, 0.45) - (camera_alpha - 1);
}

double camera_decode(double signal)
{
    return signal < 4.5 * camera_beta ? signal / 4.5 : std::pow((signal + camera_alpha - 1) / camera_alpha, 1 / 0.45);
}

Vec3 encode_matrix(pixfuse_matrix matrix, const Vec3 &rgb)
{
    if (matrix != PIXFUSE_MATRIX_BT2020_CL)
        return rgb_to_yuv(matrix)(rgb);
    const Vec3 light{camera_decode(rgb[0]), camera_decode(rgb[1]), camera_decode(rgb[2])};
    const double luma = camera_encode(rgb_to_yuv(PIXFUSE_MATRIX_BT2020_NCL)(light)[0]);
    const double blue = rgb[2] - luma;
    const double red = rgb[0] - luma;
    return {luma, blue / (blue < 0 ? gpu::blue_below : gpu::blue_above),
            red / (red < 0 ? gpu::red_below : gpu::red_above)};
}

Affine rgb_to_xyz(pixfuse_primaries primaries)
{
    if (primaries == PIXFUSE_PRIMARIES_XYZ) // whose white is that of equal energy
        return {};
    const auto points = chromaticities(primaries);
    Affine unscaled;
    for (int column = 0; column < 3; column++)
        for (int row = 0; row < 3; row++)
            unscaled.m[row][column] = points[column].xyz()[row];
    return unscaled * Affine::diagonal(unscaled.inverse()(points[3].xyz()));
}

Affine convert_primaries(pixfuse_primaries from, pixfuse_primaries to)
{
    return from == to ? Affine{} : rgb_to_cones(to).inverse() * rgb_to_cones(from);
}

} // namespace pixfuse
