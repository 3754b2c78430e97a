// Integer weights for the matrix kernel, with a bound on the error that they cause.
#pragma once

#include <vector>

#include "core/resample/weights.hpp"

namespace pixfuse {

// What holds for every output of an axis.
struct WeightScale {
    int sum = 0;         // of an output's weights
    double negative = 0; // the largest sum of an output's negative weights, over `sum`
    double error = 0;    // the most that inexact weights can move an output, for samples of 0 to 1

    double gain() const { return 1 + 2 * negative; }
};

// ---- Weights from the host ----

struct FixedTaps {
    int start;
    std::vector<int> weights;

    int end() const { return start + int(weights.size()); }
};

// One axis of one group. Both fields share one scale.
struct FixedAxis : WeightScale {
    // With `any_origin` the scale holds wherever the crop lies, so that a crop pinned elsewhere has the same kernel.
    FixedAxis(const std::vector<Axis> &axes, int limbs, bool any_origin);

    std::vector<std::vector<FixedTaps>> fields;
};

// ---- Weights from the device ----

// What a filter's weights can come to, at any position and any widening.
struct FilterBounds {
    FilterBounds(pixfuse_interp interp, double param);

    double negative = 0; // as in WeightScale
    double largest = 0;  // in size, of a weight, or of several that an edge has merged
};

// The scale holds for up to `most_taps`, and the error for up to `taps`.
WeightScale device_scale(const FilterBounds &bounds, int limbs, int most_taps, int taps);

} // namespace pixfuse
