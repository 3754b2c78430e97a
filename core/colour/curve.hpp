// Turns a function into a table curve for kernels.
#pragma once

#include <functional>
#include <optional>

#include "core/runtime/tables.hpp"
#include "cuda/abi/params.hpp"

namespace pixfuse {

// Signals matter down to 2^-24, and the light that they stand for down to about 2^-72.
constexpr int signal_octaves = 24;
constexpr int light_octaves = 72;

// Fits f over the `octaves` octaves below `high`, with 2^segment_bits cubics in each. The curve gives f(0) below that
// range, and f(high) above it. 5 bits suit steep curves such as PQ's decoding, and 3 bits gentle powers.
gpu::Curve add_curve(Tables &tables, const std::function<double(double)> &f, int octaves, double high,
                     int segment_bits);

// The fewest segment bits, 3 to 7, with which that curve is within `tolerance` of f, relatively.
int segment_bits_for(const std::function<double(double)> &f, int octaves, double high, double tolerance);

// As add_curve up to 1, with 8 lines an octave, which follow an SDR encoding curve to within 2.2e-4.
gpu::Curve add_coarse_curve(Tables &tables, const std::function<double(double)> &f, int octaves);

// Fits a tone curve's gain over the tone_line_octaves below `high`, unless lines would be out by more than a tenth of a
// 10-bit SDR code. They join points of the curve, so light below the knee stays as it is and light past the peak is
// white.
std::optional<gpu::Curve> add_tone_lines(Tables &tables, const std::function<double(double)> &gain, double high);

// Fits f from 0 to 1 in the form that kernels copy to shared memory. It follows PQ's decoding to within 4e-7 of
// the value or 1e-8 of reference white. `favour_black` suits light that is encoded with the same curve again.
gpu::Curve add_shared_curve(Tables &tables, const std::function<double(double)> &f, bool favour_black);

} // namespace pixfuse
