// The one place that chooses a kernel and its module.
#include <algorithm>

#include "core/picture/geometry.hpp"
#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"

namespace pixfuse {
namespace {

// Floats have no bounds, and linear light needs more bits near black than integer products have.
bool suits_integers(const Pipeline &pipeline)
{
    return !pipeline.src.is(Format::floating) && !pipeline.linearises && !pipeline.config.depth;
}

// On large pictures, the staged kernel falls behind as the ratio grows, and where deep colour times alpha needs a third
// limb.
std::optional<LaunchPlan> plan_faster_floats(const gpu::Constants &staged, const Pipeline &pipeline, const Chip &chip,
                                             bool has_scratch)
{
    const pixfuse_config &c = pipeline.config;
    if (c.crop_w * c.crop_h < tuning::least_large_pixels && !chip.prefers_column)
        return std::nullopt;
    const double ratio = std::min(mapping_of(c, true).scale(), mapping_of(c, false).scale());
    const bool one_grid = groups_of(staged) == 1;
    const bool deep = staged.limbs == 3 && pipeline.premultiplies && pipeline.src.depth() > 8;
    if ((deep && ratio > 1) || (one_grid && ratio >= tuning::tile_beats_staged))
        return plan_floats(pipeline, chip, has_scratch);
    if (!one_grid || (ratio < tuning::column_beats_staged && !chip.prefers_column))
        return std::nullopt;
    LaunchPlan floats = plan_floats(pipeline, chip, has_scratch);
    const int open_rows = floats.constants.open_rows;
    if (open_rows && (open_rows <= tuning::bicubic_open_rows || chip.prefers_column))
        return floats;
    return std::nullopt;
}

LaunchPlan choose_kernel(const Pipeline &pipeline, const Chip &chip, bool has_scratch)
{
    if (!pipeline.has(Stage::resample))
        return plan_convert(pipeline, chip);
    std::optional<LaunchPlan> integers = suits_integers(pipeline) ? plan_matrix(pipeline, chip) : std::nullopt;
    if (!integers)
        return plan_floats(pipeline, chip, has_scratch);
    if (integers->constants.staged)
        if (std::optional<LaunchPlan> floats = plan_faster_floats(integers->constants, pipeline, chip, has_scratch))
            return std::move(*floats);
    return std::move(*integers);
}

void suit_chip(LaunchPlan &launch, const Pipeline &pipeline, const Chip &chip)
{
    launch.chip = chip;
    launch.constants.prefetches = choose_prefetching(launch, pipeline);
    if (launch.uses_staging())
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
