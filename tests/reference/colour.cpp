#include "colour.hpp"

#include <algorithm>
#include <cmath>

namespace pixfuse::reference {

// BT.2100, table 4.
namespace pq {
constexpr double m1 = 2610.0 / 16384, m2 = 2523.0 / 32, c1 = 3424.0 / 4096, c2 = 2413.0 / 128, c3 = 2392.0 / 128;
double encode(double light)
{
    const double y = std::pow(std::max(light, 0.0) * white_nits / 10000, m1);
    return std::pow((c1 + c2 * y) / (1 + c3 * y), m2);
}
double decode(double v)
{
    const double e = std::pow(v, 1 / m2);
    return std::pow(std::max(e - c1, 0.0) / (c2 - c3 * e), 1 / m1) * 10000 / white_nits;
}
} // namespace pq

Matrix operator*(const Matrix &a, const Matrix &b)
{
    Matrix product{};
    for (int i = 0; i < 3; ++i)
        for (int j = 0; j < 3; ++j)
            product[i][j] = dot(a[i], {b[0][j], b[1][j], b[2][j]});
    return product;
}

Matrix diagonal(const Colour &d) { return {{{d[0], 0, 0}, {0, d[1], 0}, {0, 0, d[2]}}}; }

Matrix inverse(const Matrix &m)
{
    Matrix adjugate{};
    for (int i = 0; i < 3; ++i)
        for (int j = 0; j < 3; ++j)
            adjugate[j][i] = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
                             m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
    const double s = 1 / (m * adjugate)[0][0];
    return diagonal({s, s, s}) * adjugate;
}

double hable(double v) { return (v * (0.15 * v + 0.05) + 0.004) / (v * (0.15 * v + 0.5) + 0.06) - 1.0 / 15; }

// BT.2390, section 5.4.1.
double eetf(double x, double peak, double target, double offset)
{
    const double top = pq::encode(peak);
    const double e = pq::encode(x) / top;
    const double max_lum = pq::encode(target) / top;
    const double knee = (1 + offset) * max_lum - offset;
    if (e < knee)
        return x;
    const double t = (e - knee) / (1 - knee);
    const double t2 = t * t;
    const double t3 = t2 * t;
    return pq::decode(
        top * unit((2 * t3 - 3 * t2 + 1) * knee + (t3 - 2 * t2 + t) * (1 - knee) + (3 * t2 - 2 * t3) * max_lum));
}

namespace {

// H.273, table 4.
Colour luma_weights(pixfuse_matrix matrix)
{
    switch (matrix) {
    case PIXFUSE_MATRIX_BT601: return {0.299, 0.587, 0.114};
    case PIXFUSE_MATRIX_BT709: return {0.2126, 0.7152, 0.0722};
    case PIXFUSE_MATRIX_FCC: return {0.30, 0.59, 0.11};
    case PIXFUSE_MATRIX_SMPTE240M: return {0.212, 0.701, 0.087};
    default: return {0.2627, 0.6780, 0.0593};
    }
}

// BT.2020, table 4.
namespace camera {
constexpr double a = 1.09929682680944, b = 0.018053968510807;
double encode(double e) { return e < b ? 4.5 * e : a * std::pow(e, 0.45) - (a - 1); }
double decode(double v) { return v < 4.5 * b ? v / 4.5 : std::pow((v + a - 1) / a, 1 / 0.45); }
double blue_divisor(double difference) { return difference <= 0 ? 1.9404 : 1.5816; }
double red_divisor(double difference) { return difference <= 0 ? 1.7184 : 0.9936; }
} // namespace camera

// BT.2100, table 5.
namespace hlg {
constexpr double a = 0.17883277, b = 0.28466892, c = 0.55991073, gamma = 1.2, peak = 1000 / white_nits;
double encode(double e) { return e <= 1.0 / 12 ? std::sqrt(3 * e) : a * std::log(12 * e - b) + c; }
double decode(double v) { return v <= 0.5 ? v * v / 3 : (std::exp((v - c) / a) + b) / 12; }
double luminance(const Colour &rgb) { return dot(rgb, luma_weights(PIXFUSE_MATRIX_BT2020_NCL)); }
} // namespace hlg

// IEC 61966-2-1.
namespace srgb {
double encode(double l) { return l <= 0.0031308 ? 12.92 * l : 1.055 * std::pow(l, 1 / 2.4) - 0.055; }
double decode(double v) { return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4); }
} // namespace srgb

// H.273, table 3, but with BT.1886 from 0 to 1.
namespace extended {
double encode(pixfuse_transfer transfer, double l)
{
    l = std::clamp(l, -16.0, 16.0);
    if (l >= 0)
        return l <= 1 ? std::pow(l, 1 / 2.4) : camera::encode(l);
    return transfer == PIXFUSE_TRANSFER_XVYCC ? -camera::encode(-l) : -camera::encode(-4 * l) / 4;
}
double decode(pixfuse_transfer transfer, double v)
{
    v = std::clamp(v, -4.0, 4.0);
    if (v >= 0)
        return v <= 1 ? std::pow(v, 2.4) : camera::decode(v);
    return transfer == PIXFUSE_TRANSFER_XVYCC ? -camera::decode(-v) : -camera::decode(-4 * v) / 4;
}
} // namespace extended

double exponent(pixfuse_transfer transfer)
{
    return transfer == PIXFUSE_TRANSFER_GAMMA22 ? 2.2 : transfer == PIXFUSE_TRANSFER_GAMMA28 ? 2.8 : 2.4;
}

// H.273, table 2: x and y of red, green, blue and white.
std::array<double, 8> chromaticities(pixfuse_primaries primaries)
{
    switch (primaries) {
    case PIXFUSE_PRIMARIES_BT601_625: return {0.64, 0.33, 0.29, 0.60, 0.15, 0.06, 0.3127, 0.3290};
    case PIXFUSE_PRIMARIES_BT601_525: return {0.63, 0.34, 0.31, 0.595, 0.155, 0.07, 0.3127, 0.3290};
    case PIXFUSE_PRIMARIES_BT2020: return {0.708, 0.292, 0.170, 0.797, 0.131, 0.046, 0.3127, 0.3290};
    case PIXFUSE_PRIMARIES_DCI_P3: return {0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.314, 0.351};
    case PIXFUSE_PRIMARIES_DISPLAY_P3: return {0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.3290};
    case PIXFUSE_PRIMARIES_BT470M: return {0.67, 0.33, 0.21, 0.71, 0.14, 0.08, 0.310, 0.316};
    case PIXFUSE_PRIMARIES_FILM: return {0.681, 0.319, 0.243, 0.692, 0.145, 0.049, 0.310, 0.316};
    case PIXFUSE_PRIMARIES_XYZ: return {1, 0, 0, 1, 0, 0, 1.0 / 3, 1.0 / 3};
    case PIXFUSE_PRIMARIES_EBU3213: return {0.63, 0.34, 0.295, 0.605, 0.155, 0.077, 0.3127, 0.3290};
    default: return {0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290};
    }
}

double tone(double x, pixfuse_tonemap curve, double peak, double target)
{
    if (peak <= target || curve == PIXFUSE_TONEMAP_CLIP)
        return std::min(x, target);
    if (x >= peak)
        return target;
    const double u = x / target;
    const double p = peak / target;
    constexpr double j = 0.3;
    switch (curve) {
    case PIXFUSE_TONEMAP_REINHARD: return target * u * (1 + u / (p * p)) / (1 + u);
    case PIXFUSE_TONEMAP_HABLE: return target * hable(2 * u) / hable(2 * p);
    case PIXFUSE_TONEMAP_MOBIUS:
        return u <= j ? x : target * (j + (u - j) / (1 + (1 / (1 - j) - 1 / (p - j)) * (u - j)));
    default: return eetf(x, peak, target, 0.5);
    }
}

} // namespace

Colour operator*(const Matrix &matrix, const Colour &colour)
{
    return {dot(matrix[0], colour), dot(matrix[1], colour), dot(matrix[2], colour)};
}

Colour to_rgb(pixfuse_matrix matrix, Colour yuv)
{
    const auto [y, u, v] = yuv;
    const auto [kr, kg, kb] = luma_weights(matrix);
    if (matrix == PIXFUSE_MATRIX_RGB)
        return yuv;
    if (matrix == PIXFUSE_MATRIX_YCGCO)
        return {y - u + v, y + u, y - u - v};
    if (matrix == PIXFUSE_MATRIX_BT2020_CL) {
        const double r = unit(y + v * camera::red_divisor(v));
        const double b = unit(y + u * camera::blue_divisor(u));
        const double green = (camera::decode(unit(y)) - kr * camera::decode(r) - kb * camera::decode(b)) / kg;
        return {r, camera::encode(unit(green)), b};
    }
    const double r = y + 2 * (1 - kr) * v;
    const double b = y + 2 * (1 - kb) * u;
    return {r, (y - kr * r - kb * b) / kg, b};
}

Colour from_rgb(pixfuse_matrix matrix, Colour rgb)
{
    if (matrix == PIXFUSE_MATRIX_RGB)
        return rgb;
    const auto [r, g, b] = matrix == PIXFUSE_MATRIX_BT2020_CL ? each(rgb, unit) : rgb;
    const Colour k = luma_weights(matrix);
    if (matrix == PIXFUSE_MATRIX_YCGCO)
        return {g / 2 + (r + b) / 4, g / 2 - (r + b) / 4, (r - b) / 2};
    if (matrix == PIXFUSE_MATRIX_BT2020_CL) {
        const double y = camera::encode(dot(k, each({r, g, b}, camera::decode)));
        return {y, (b - y) / camera::blue_divisor(b - y), (r - y) / camera::red_divisor(r - y)};
    }
    const double y = dot(k, rgb);
    return {y, (b - y) / (2 * (1 - k[2])), (r - y) / (2 * (1 - k[0]))};
}

Colour decode(pixfuse_transfer transfer, Colour rgb)
{
    const Colour signal = each(rgb, unit);
    switch (transfer) {
    case PIXFUSE_TRANSFER_LINEAR: return rgb;
    case PIXFUSE_TRANSFER_SRGB: return each(signal, srgb::decode);
    case PIXFUSE_TRANSFER_PQ: return each(signal, pq::decode);
    case PIXFUSE_TRANSFER_HLG: {
        const Colour scene = each(signal, hlg::decode);
        return scaled(scene, hlg::peak * std::pow(hlg::luminance(scene), hlg::gamma - 1));
    }
    case PIXFUSE_TRANSFER_LOG100: return each(signal, [](double v) { return std::pow(100, v - 1); });
    case PIXFUSE_TRANSFER_LOG316: return each(signal, [](double v) { return std::pow(100 * std::sqrt(10), v - 1); });
    case PIXFUSE_TRANSFER_XVYCC:
    case PIXFUSE_TRANSFER_BT1361: return each(rgb, [&](double v) { return extended::decode(transfer, v); });
    case PIXFUSE_TRANSFER_SMPTE428: return each(signal, [](double v) { return 52.37 * std::pow(v, 2.6) / 48; });
    default: return each(signal, [&](double v) { return std::pow(v, exponent(transfer)); });
    }
}

Colour encode(pixfuse_transfer transfer, Colour light)
{
    if (transfer == PIXFUSE_TRANSFER_XVYCC || transfer == PIXFUSE_TRANSFER_BT1361)
        return each(light, [&](double l) { return extended::encode(transfer, l); });
    light = each(light, [](double l) { return std::max(l, 0.0); });
    switch (transfer) {
    case PIXFUSE_TRANSFER_LINEAR: return each(light, unit);
    case PIXFUSE_TRANSFER_SRGB: return each(each(light, unit), srgb::encode);
    case PIXFUSE_TRANSFER_PQ: return each(each(light, pq::encode), unit);
    case PIXFUSE_TRANSFER_HLG: {
        const double y = hlg::luminance(light) / hlg::peak;
        const double gain = y > 0 ? std::pow(y, (1 - hlg::gamma) / hlg::gamma) / hlg::peak : 0;
        return each(each(scaled(light, gain), hlg::encode), unit);
    }
    case PIXFUSE_TRANSFER_LOG100: return each(light, [](double l) { return unit(1 + std::log10(l) / 2); });
    case PIXFUSE_TRANSFER_LOG316: return each(light, [](double l) { return unit(1 + std::log10(l) / 2.5); });
    case PIXFUSE_TRANSFER_SMPTE428:
        return each(light, [](double l) { return unit(std::pow(48 * l / 52.37, 1 / 2.6)); });
    default: return each(light, [&](double l) { return std::pow(unit(l), 1 / exponent(transfer)); });
    }
}

// SMPTE RP 177.
Matrix to_xyz(pixfuse_primaries primaries)
{
    const auto [rx, ry, gx, gy, bx, by, wx, wy] = chromaticities(primaries);
    const Matrix corners{{{rx, gx, bx}, {ry, gy, by}, {1 - rx - ry, 1 - gx - gy, 1 - bx - by}}};
    return corners * diagonal(inverse(corners) * Colour{wx / wy, 1, (1 - wx - wy) / wy});
}

Matrix change_primaries(pixfuse_primaries from, pixfuse_primaries to)
{
    if (from == to)
        return diagonal({1, 1, 1});
    constexpr Matrix bradford{{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
    const Colour a = bradford * (to_xyz(from) * Colour{1, 1, 1});
    const Colour b = bradford * (to_xyz(to) * Colour{1, 1, 1});
    return inverse(bradford * to_xyz(to)) * diagonal({b[0] / a[0], b[1] / a[1], b[2] / a[2]}) * bradford * to_xyz(from);
}

Colour into_gamut(Colour light, const Colour &luminance_weights)
{
    const double m = std::min({light[0], light[1], light[2]});
    const double y = std::max(dot(light, luminance_weights), 0.0);
    return m >= 0 ? light : each(light, [&](double c) { return (c - m) * y / (y - m); });
}

double target_peak(pixfuse_transfer transfer)
{
    if (transfer == PIXFUSE_TRANSFER_SMPTE428)
        return 52.37 / 48;
    return transfer == PIXFUSE_TRANSFER_PQ ? 10000 / white_nits : transfer == PIXFUSE_TRANSFER_HLG ? hlg::peak : 1;
}

Colour map_tone(Colour light, pixfuse_tonemap curve, double peak, double target)
{
    const double x = std::max(largest(light), 1e-9); // f(x) / x has a limit at 0
    return scaled(light, tone(x, curve, peak, target) / x);
}

} // namespace pixfuse::reference
