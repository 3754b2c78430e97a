#include "core/resample/fixed_point.hpp"

#include <algorithm>
#include <cmath>

namespace pixfuse {
namespace {

double negative_part(const Taps &taps)
{
    double sum = 0;
    for (const double weight : taps.weights)
        sum -= std::min(weight, 0.0);
    return sum;
}

// Samples the filter's phases far from any edge. An edge only merges weights, which cannot add to their negative part.
double negative_part_at_any_phase(const Filter &filter)
{
    constexpr int phases = 64;
    const int margin = filter.most_taps();
    double most = 0;
    for (const Taps &taps : Axis{filter, double(margin), 1.0 / phases, phases, 0, phases - 1, 0, 2 * margin + 1}.taps())
        most = std::max(most, negative_part(taps));
    return most * 1.1;
}

// The largest sum that fits and has five significant bits. Its trailing zeros keep flat areas exact through the shifts.
int choose_sum(double largest_weight, int limbs)
{
    const double room = std::min((std::ldexp(1, 8 * limbs - 1) - 2) / largest_weight, std::ldexp(1, 8 * limbs + 4));
    const int zeros = std::ilogb(room) - 4;
    return int(room) >> zeros << zeros;
}

// Rounds to the nearest, and then moves the weights that were nearest to a tie until the sum is exact.
FixedTaps round_weights(const Taps &taps, int sum, double &error)
{
    FixedTaps fixed{taps.start, {}};
    std::vector<double> lost;
    int missing = sum;
    for (const double weight : taps.weights) {
        fixed.weights.push_back(int(std::lround(weight * sum)));
        lost.push_back(weight * sum - fixed.weights.back());
        missing -= fixed.weights.back();
    }
    while (missing) {
        const int nudge = missing > 0 ? 1 : -1;
        const auto [least, most] = std::minmax_element(lost.begin(), lost.end());
        const auto i = (nudge > 0 ? most : least) - lost.begin();
        fixed.weights[i] += nudge;
        lost[i] -= nudge;
        missing -= nudge;
    }
    // The errors sum to zero, so the worst picture is white under the positive ones and black elsewhere.
    double positive = 0;
    for (const double each : lost)
        positive += std::max(each, 0.0);
    error = std::max(error, positive / sum);
    return fixed;
}

} // namespace

FixedAxis::FixedAxis(const std::vector<Axis> &axes, int limbs, bool any_origin) : negative(0), error(0)
{
    std::vector<std::vector<Taps>> exact;
    double largest = 0;
    for (const Axis &axis : axes)
        for (const Taps &taps : exact.emplace_back(axis.taps())) {
            negative = std::max(negative, negative_part(taps));
            for (const double weight : taps.weights)
                largest = std::max(largest, std::fabs(weight));
        }
    const Filter &filter = axes[0].filter;
    if (any_origin) {
        negative = negative_part_at_any_phase(filter);
        largest = 1 + negative;
    }

    sum = choose_sum(largest, limbs);
    for (const std::vector<Taps> &field : exact) {
        std::vector<FixedTaps> &rounded = fields.emplace_back();
        for (const Taps &taps : field)
            rounded.push_back(round_weights(taps, sum, error));
    }
    if (any_origin)
        error = filter.most_taps() / 4.0 / sum;
    negative += error;
}

} // namespace pixfuse
