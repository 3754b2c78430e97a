#include "core/resample/fixed_point.hpp"

#include <algorithm>
#include <cmath>

#include "core/resample/sampling.hpp"

namespace pixfuse {
namespace {

double negative_part(const Taps &taps)
{
    double sum = 0;
    for (const double weight : taps.weights)
        sum -= std::min(weight, 0.0);
    return sum;
}

// The filter's weights at this many positions between two samples, far from any edge.
std::vector<Taps> phases_of(const Filter &filter, int phases)
{
    const int margin = filter.most_taps();
    return Axis{filter, double(margin), 1.0 / phases, phases, 0, phases - 1, 0, 2 * margin + 1}.taps();
}

// An edge only merges weights, which cannot add to their negative part.
double negative_part_at_any_phase(const Filter &filter)
{
    double most = 0;
    for (const Taps &taps : phases_of(filter, 64))
        most = std::max(most, negative_part(taps));
    return most * 1.1; // for the positions in between
}

// Scales the weights so that the largest nearly fills its limbs. The sum is rounded down to m * 2^k with m below 32,
// since its trailing zeros keep flat areas exact through the shifts.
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

FixedAxis::FixedAxis(const std::vector<Axis> &axes, int limbs, bool any_origin)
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

// Past a widening of 4 the weights follow the filter's integrals, which narrower ones have already passed.
FilterBounds::FilterBounds(pixfuse_interp interp, double param)
{
    double overshoot = 0; // of a weight or a merged one, beyond 1
    for (int sixteenths = 16; sixteenths <= 64; sixteenths += sixteenths < 32 ? 1 : 4)
        for (const Taps &taps : phases_of({interp, param, sixteenths / 16.0}, 32)) {
            negative = std::max(negative, negative_part(taps));
            double before = 0;
            for (const double weight : taps.weights) {
                before += weight;
                overshoot = std::max({overshoot, std::fabs(weight) - 1, before - 1, -before});
            }
        }
    // The margins cover the positions and widths between those tried, for every `param`.
    negative = negative * 1.02 + 0.004;
    largest = 1 + overshoot * 1.1 + 0.004;
}

WeightScale device_scale(const FilterBounds &bounds, int limbs, int most_taps, int taps)
{
    const int sum = choose_sum(bounds.largest, limbs);
    // The device rounds running totals. Each but the last is out by half a unit, which one weight gains and the next
    // loses. Their scale is out by a 32nd of a unit in all, and their terms are rounded too.
    // The filter's values are floats. What that costs was found by trial, for every filter and `param`.
    const auto error = [&](int count) {
        const double float_error = 2e-7 + 1e-6 * bounds.negative * bounds.negative;
        return ((count - 1) * 0.5 + (1 + bounds.negative) / 32) / sum + count / device_weight_total + float_error;
    };
    return {sum, bounds.negative + error(most_taps), error(taps)};
}

} // namespace pixfuse
