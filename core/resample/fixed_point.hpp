// Integer weights for the matrix kernel, with a bound on the error that they cause.
#pragma once

#include <vector>

#include "core/resample/weights.hpp"

namespace pixfuse {

struct FixedTaps {
    int start;
    std::vector<int> weights;

    int end() const { return start + int(weights.size()); }
};

// One axis of one group. Both fields share one scale.
struct FixedAxis {
    // With `any_origin`, everything but `fields` holds wherever the crop lies.
    FixedAxis(const std::vector<Axis> &axes, int limbs, bool any_origin);

    std::vector<std::vector<FixedTaps>> fields;
    int sum;         // of every output's weights
    double negative; // the largest sum of an output's negative weights, over `sum`
    double error;    // the most that rounding the weights can move an output, for samples of 0 to 1

    double gain() const { return 1 + 2 * negative; }
};

} // namespace pixfuse
