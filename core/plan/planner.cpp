// The one place that chooses a kernel and its module.
#include <algorithm>

#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"

namespace pixfuse {
namespace {

// Floats have no bounds, and linear light needs more bits near black than integer products have.
bool suits_integers(const Pipeline &pipeline)
{
    return !pipeline.src.is(Format::floating) && !pipeline.linearises && !pipeline.config.depth;
}

LaunchPlan choose_kernel(const Pipeline &pipeline, const Chip &chip, bool has_scratch)
{
    if (!pipeline.has(Stage::resample))
        return plan_convert(pipeline);
    if (suits_integers(pipeline))
        if (std::optional<LaunchPlan> matrix = plan_matrix(pipeline, chip))
            return std::move(*matrix);
    return plan_tile(pipeline, chip, has_scratch);
}

void suit_chip(LaunchPlan &launch, const Pipeline &pipeline, const Chip &chip)
{
    launch.chip = chip;
    launch.constants.prefetches = suits_prefetching(launch, pipeline);
    if (launch.constants.staged || launch.module == "tile")
        launch.shared_limit = chip.block_shared_bytes();
    if (!launch.constants.limbs || chip.compute_capability >= 80)
        return;
    const std::string route = chip.has_tensor_cores ? "sm75" : "dp4a";
    launch.kernel += " (" + route + ")";
    launch.module += "_" + route;
}

} // namespace

LaunchPlan plan_fixed(const Pipeline &pipeline, const Chip &chip, bool has_scratch)
{
    LaunchPlan launch = choose_kernel(pipeline, chip, has_scratch);
    plan_finishing_memory(launch);
    suit_chip(launch, pipeline, chip);
    plan_prefetching(launch, pipeline);
    return launch;
}

std::vector<LaunchPlan> plan_moving(const Pipeline &pipeline, const Chip &chip)
{
    std::vector<LaunchPlan> launches;
    if (suits_integers(pipeline))
        launches = plan_moving_matrix(pipeline, chip);
    std::ranges::move(plan_moving_tile(pipeline, chip), std::back_inserter(launches));
    for (LaunchPlan &launch : launches)
        suit_chip(launch, pipeline, chip);
    return launches;
}

} // namespace pixfuse
