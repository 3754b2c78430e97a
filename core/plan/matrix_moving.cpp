// Plans the tensor-core resampler for windows that come with the jobs, with weights from the device.
//
// It has two classes of kernel. One is tuned to a fixed tile, and takes every window up to a mild ratio. The other
// takes its tile from the params, and serves larger ratios for as long as it keeps the accuracy promise.
#include <algorithm>
#include <cmath>

#include "core/plan/matrix_kernel.hpp"
#include "core/plan/tuning.hpp"
#include "core/resample/sampling.hpp"

namespace pixfuse {
namespace {

using gpu::horizontal;
using gpu::vertical;

// The steps and taps of one job, or the largest that a class takes.
class Ratios final : public Reach {
public:
    static Ratios of_job(const Conversion &job, int groups)
    {
        return {groups, [&](int group, gpu::Direction direction) {
                    const Axis axis = axis_of(job, group, direction, 0, 0);
                    return Each{std::fabs(axis.step), device_taps(axis.filter)};
                }};
    }

    static Ratios up_to(double ratio, const Conversion &conversion, int groups)
    {
        constexpr int same_size_chroma_taps = 3; // whatever the filter
        return {groups, [&](int group, gpu::Direction direction) {
                    const double step = ratio * plane_ratio(conversion, group, direction);
                    const int taps = device_taps(widened_filter(conversion.config, step));
                    return Each{step, std::max(taps, group ? same_size_chroma_taps : 0)};
                }};
    }

    bool is_within(const Ratios &limit) const
    {
        return std::ranges::equal(each_, limit.each_, [](const Each &own, const Each &most) {
            return own.step <= most.step && own.taps <= most.taps;
        });
    }

    int most_taps() const { return std::ranges::max(each_, {}, &Each::taps).taps; }

    int window(int group, gpu::Direction direction, const TileAxis &axis, int outputs, int alignment) const override
    {
        const Each &each = each_[2 * group + direction];
        return window_anywhere(each.step, each.taps, std::min(outputs, axis.samples()), alignment);
    }

    int record_taps(int group, gpu::Direction direction) const override { return each_[2 * group + direction].taps; }

private:
    struct Each {
        double step;
        int taps;
    };

    // Without a chroma group, luma stands in for it.
    template <class Measure>
    Ratios(int groups, Measure measure)
        : each_{measure(0, horizontal), measure(0, vertical), measure(groups - 1, horizontal),
                measure(groups - 1, vertical)}
    {
    }

    std::array<Each, 2 * gpu::group_count> each_;
};

// What is the same for all jobs of a class. The scale of the weights is, so the colour stages need no change.
struct WeightClass {
    FilterBounds bounds;
    int groups, limbs, most_taps;

    WeightScale scale(int taps) const { return device_scale(bounds, limbs, most_taps, taps); }

    Precisions precisions(const Conversion &conversion, const Ratios &ratios) const
    {
        const auto precision = [&](int g) {
            const int vertical_taps = ratios.record_taps(g, vertical);
            return Precision(conversion, g, limbs, scale(ratios.record_taps(g, horizontal)), scale(vertical_taps),
                             vertical_taps);
        };
        return {precision(0), precision(groups - 1)};
    }
};

LaunchPlan start_class(const Pipeline &pipeline, const Chip &chip, int limbs)
{
    LaunchPlan launch = start_matrix(pipeline, chip);
    use_device_weights(launch, pipeline);
    launch.constants.limbs = limbs;
    return launch;
}

std::optional<LaunchPlan> plan_mild_class(const Pipeline &pipeline, const Chip &chip, const FilterBounds &bounds,
                                          int limbs)
{
    LaunchPlan launch = start_class(pipeline, chip, limbs);
    const int groups = groups_of(launch.constants);
    const Ratios limit = Ratios::up_to(tuning::mild_ratio, pipeline, groups);
    const WeightClass weights{bounds, groups, limbs, limit.most_taps()};
    const Precisions precisions = weights.precisions(pipeline, limit);
    if (!is_accurate(pipeline, linear_colour(pipeline), precisions) ||
        !choose_matrix_tile(launch, pipeline, precisions, limit))
        return std::nullopt;
    finish_matrix(launch, pipeline, precisions);
    plan_finishing_memory(launch);

    launch.adapt = [limit, groups, sum = weights.scale(1).sum](Launch &own, const Pipeline &job) {
        if (!Ratios::of_job(job, groups).is_within(limit))
            return false;
        set_sampling(own, job, sum);
        return true;
    };
    return launch;
}

LaunchPlan plan_wide_class(const Pipeline &pipeline, const Chip &chip, const FilterBounds &bounds)
{
    LaunchPlan launch = start_class(pipeline, chip, gpu::max_limbs);
    const WeightClass weights{bounds, groups_of(launch.constants), gpu::max_limbs, tuning::matrix_taps};
    finish_matrix(launch, pipeline, weights.precisions(pipeline, Ratios::up_to(1, pipeline, weights.groups)));
    launch.serve_any_size();

    launch.adapt = [weights, colour = linear_colour(pipeline)](Launch &own, const Pipeline &job) {
        const Ratios ratios = Ratios::of_job(job, weights.groups);
        if (ratios.most_taps() > weights.most_taps)
            return false;
        const Precisions precisions = weights.precisions(job, ratios);
        if (!is_accurate(job, colour, precisions) || !choose_matrix_tile(own, job, precisions, ratios))
            return false;
        plan_finishing_memory(own);
        set_sampling(own, job, weights.scale(1).sum);
        return true;
    };
    return launch;
}

} // namespace

std::vector<LaunchPlan> plan_moving_matrix(const Pipeline &pipeline, const Chip &chip)
{
    const FilterBounds bounds(pipeline.config.interp, pipeline.config.param);
    std::vector<LaunchPlan> classes;
    for (const int limbs : {2, 3})
        if (std::optional<LaunchPlan> mild = plan_mild_class(pipeline, chip, bounds, limbs)) {
            classes.push_back(std::move(*mild));
            break;
        }
    classes.push_back(plan_wide_class(pipeline, chip, bounds));
    return classes;
}

} // namespace pixfuse
