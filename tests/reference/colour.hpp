// Matrices, transfers, primaries and tone mapping, from the standards that docs/pixels.md names.
#pragma once

#include <pixfuse.h>

#include <array>

namespace pixfuse::reference {

using Colour = std::array<double, 3>;
using Matrix = std::array<Colour, 3>;

constexpr double white_nits = 203;

Colour to_rgb(pixfuse_matrix matrix, Colour yuv);
Colour from_rgb(pixfuse_matrix matrix, Colour rgb);

// Between R'G'B' and display light, in which 1 is reference white.
Colour decode(pixfuse_transfer transfer, Colour rgb);
Colour encode(pixfuse_transfer transfer, Colour light);

Matrix to_xyz(pixfuse_primaries primaries);
Matrix change_primaries(pixfuse_primaries from, pixfuse_primaries to);
Colour operator*(const Matrix &matrix, const Colour &colour);

Colour into_gamut(Colour light, const Colour &luminance_weights);
double target_peak(pixfuse_transfer transfer);
Colour map_tone(Colour light, pixfuse_tonemap curve, double peak, double target);

} // namespace pixfuse::reference
