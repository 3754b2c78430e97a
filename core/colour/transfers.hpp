// Transfer curves, primaries and tone curves, in double precision. Linear 1.0 is reference white.
#pragma once

#include "core/colour/matrices.hpp"

namespace pixfuse {

constexpr double reference_white_nits = 203; // BT.2408
constexpr double pq_peak = 10000 / reference_white_nits;
constexpr double hlg_peak = 1000 / reference_white_nits;
constexpr double smpte428_peak = 52.37 / 48; // white is 48 nits, and the largest code 52.37

// Of the transfer's largest signal, relative to reference white.
double peak_of(pixfuse_transfer transfer);

// Floats from this many times white on count as infinite, which leaves later stages room not to overflow.
constexpr double brightest_light = 0x1p24;

// One channel, from signal to light and back. For HLG that is scene light, 0 to 1. Only linear and the extended
// transfers take negative values. The logarithms give a negative signal for light below their range.
double decode_transfer(pixfuse_transfer transfer, double signal);
double encode_transfer(pixfuse_transfer transfer, double light);

// HLG's OOTF and its inverse multiply all channels by these, given the scene's or the display's luminance.
double hlg_display_gain(double scene_luminance);
double hlg_scene_gain(double display_luminance);

// Display light to a signal of 0 to 1, with HLG's inverse OOTF.
Vec3 encode_light(pixfuse_transfer transfer, Vec3 light);

// BT.2020's camera curve, which constant luminance is built on.
double camera_encode(double light);
double camera_decode(double signal);

// As rgb_to_yuv, but right for constant luminance too.
Vec3 encode_matrix(pixfuse_matrix matrix, const Vec3 &rgb);

// Unspecified primaries are BT.709. Row 1 of rgb_to_xyz is luminance.
Affine rgb_to_xyz(pixfuse_primaries primaries);
Affine convert_primaries(pixfuse_primaries from, pixfuse_primaries to);

} // namespace pixfuse
