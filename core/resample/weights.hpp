// Resampling weights, in double precision.
#pragma once

#include <vector>

#include "core/picture/conversion.hpp"
#include "cuda/abi/tiling.hpp"

namespace pixfuse {

struct Filter {
    pixfuse_interp interp;
    double param;
    double width; // the factor that widens the kernel, or for area the box's width

    double radius() const;
    // At least as many as any output has, wherever it lies.
    int most_taps() const;
};

// The configuration's filter, for `step` source samples an output sample.
Filter widened_filter(const pixfuse_config &config, double step);
// A group's step over luma's.
double plane_ratio(const Conversion &conversion, int group, gpu::Direction direction);

// Added to a position before the nearest sample is found, so that rounding errors cannot decide a tie.
constexpr double nearest_slack = 1e-9;

// One output sample's weights. They sum to one, and the first and the last are not zero.
struct Taps {
    int start;
    std::vector<double> weights;

    int end() const { return start + int(weights.size()); }
};

// One plane along one axis. Source sample j covers j to j + 1.
struct Axis {
    Filter filter;
    double origin, step; // output sample i lies at origin + step * i
    int count;           // of output samples
    int first, last;     // the outputs that show the picture; the others repeat the nearest of these
    int low, high;       // the source samples that may be read

    std::vector<Taps> taps() const;
};

// For luma or RGB (group 0) or for chroma (group 1). `window_start` is the source pixel that the kernel calls 0.
Axis axis_of(const Conversion &conversion, int group, gpu::Direction direction, int field, int window_start);

} // namespace pixfuse
