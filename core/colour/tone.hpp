// Tone curves in double precision, as docs/pixels.md defines them. Linear 1.0 is reference white.
#pragma once

#include "core/colour/matrices.hpp"

namespace pixfuse {

// Brings light of up to `peak` within `target`.
double tone_curve(pixfuse_tonemap tonemap, double light, double peak, double target);

// Jellyfin's curve of that name, for light up to `peak`, before it is limited to white. A `param` of 0 is its default.
double jellyfin_curve(pixfuse_tonemap tonemap, double light, double peak, double param);
// How far Jellyfin's `desat` takes a colour towards grey, in ICtCp or in the other modes.
double jellyfin_fade(double light, double peak, double desat, bool in_ictcp);
// From BT.2020 to the L, M and S of ICtCp.
Affine bt2020_to_cones();

// BT.2446 method A, from HDR luma to SDR luma.
double bt2446_luma(double luma, double peak);

// The light that an SDR signal must stand for, so that a display with a contrast of 1000:1 shows the PQ signal which
// lies `fraction` of the way from its black to its white.
double sdr_light(double fraction);

} // namespace pixfuse
