// Turns a function into a table curve for kernels.
#pragma once

#include <functional>

#include "core/tables.hpp"
#include "cuda/params.hpp"

namespace pixfuse {

// Fits f from 2^low_octave to `high`, with 2^segment_bits cubics an octave. The curve gives f(0) below that range,
// and f(high) above it. 5 bits suit steep curves such as PQ's decoding, and 3 bits gentle powers.
gpu::Curve add_curve(Tables &tables, const std::function<double(double)> &f, int low_octave, double high,
                     int segment_bits);

} // namespace pixfuse
