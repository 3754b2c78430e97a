// Matrices, transfers, primaries and tone mapping, from the standards that docs/pixels.md names.
#pragma once

#include <pixfuse.h>

#include <algorithm>
#include <array>

namespace pixfuse::reference {

using Colour = std::array<double, 3>;
using Matrix = std::array<Colour, 3>;

constexpr double white_nits = 203;

inline double unit(double v) { return std::clamp(v, 0.0, 1.0); }
inline double dot(const Colour &a, const Colour &b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double largest(const Colour &c) { return std::max({c[0], c[1], c[2]}); }

template <class F>
Colour each(const Colour &c, F f)
{
    return {f(c[0]), f(c[1]), f(c[2])};
}

inline Colour scaled(const Colour &c, double gain) { return {c[0] * gain, c[1] * gain, c[2] * gain}; }

namespace pq {
double encode(double light);
double decode(double v);
} // namespace pq

Colour to_rgb(pixfuse_matrix matrix, Colour yuv);
Colour from_rgb(pixfuse_matrix matrix, Colour rgb);

// Between R'G'B' and display light, in which 1 is reference white.
Colour decode(pixfuse_transfer transfer, Colour rgb);
Colour encode(pixfuse_transfer transfer, Colour light);

Matrix to_xyz(pixfuse_primaries primaries);
Matrix change_primaries(pixfuse_primaries from, pixfuse_primaries to);
Colour operator*(const Matrix &matrix, const Colour &colour);

Matrix inverse(const Matrix &m);

double hable(double v);
double eetf(double x, double peak, double target, double offset);
Colour into_gamut(Colour light, const Colour &luminance_weights);
double target_peak(pixfuse_transfer transfer);
Colour map_tone(Colour light, pixfuse_tonemap curve, double peak, double target);

} // namespace pixfuse::reference
