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

// At a large ratio a few blocks share a large source, and premultiplying runs out of registers. Two launches do better.
// The staged kernel is left out, since its tile depends on the chip and this choice changes the bytes.
bool is_slow(const LaunchPlan &matrix, const Pipeline &pipeline)
{
    const gpu::Constants &k = matrix.constants;
    const double blocks = double(matrix.grid[0]) * matrix.grid[1];
    return !k.staged && k.tiling.group[0].steps[gpu::horizontal] > tuning::most_limited_steps &&
           pipeline.config.crop_w * pipeline.config.crop_h / blocks > tuning::long_block_pixels &&
           (pipeline.premultiplies || blocks * groups_of(k) < tuning::few_blocks);
}

LaunchPlan choose_kernel(const Pipeline &pipeline, int shared_bytes, bool has_scratch)
{
    if (!pipeline.has(Stage::resample))
        return plan_convert(pipeline);
    if (suits_integers(pipeline))
        if (std::optional<LaunchPlan> matrix = plan_matrix(pipeline, shared_bytes);
            matrix && !is_slow(*matrix, pipeline))
            return std::move(*matrix);
    return plan_tile(pipeline, shared_bytes, has_scratch);
}

void choose_module(LaunchPlan &launch, int compute_capability)
{
    if (launch.constants.staged || launch.module == "tile")
        launch.shared_limit = shared_bytes_of(compute_capability);
    if (!launch.constants.limbs || compute_capability >= 80)
        return;
    const std::string route = compute_capability < 75 ? "dp4a" : "sm75";
    launch.kernel += " (" + route + ")";
    launch.module += "_" + route;
    launch.most_registers = 0; // the limits suit one instruction a product
}

} // namespace

int shared_bytes_of(int compute_capability)
{
    return compute_capability >= 80 ? 99 * 1024 : compute_capability >= 70 ? 64 * 1024 : gpu::plain_shared_bytes;
}

LaunchPlan plan_fixed(const Pipeline &pipeline, int compute_capability, bool has_scratch)
{
    LaunchPlan launch = choose_kernel(pipeline, shared_bytes_of(compute_capability), has_scratch);
    plan_finishing_memory(launch);
    choose_module(launch, compute_capability);
    return launch;
}

std::vector<LaunchPlan> plan_moving(const Pipeline &pipeline, int compute_capability)
{
    std::vector<LaunchPlan> launches;
    if (suits_integers(pipeline))
        launches = plan_moving_matrix(pipeline);
    std::ranges::move(plan_moving_tile(pipeline), std::back_inserter(launches));
    for (LaunchPlan &launch : launches)
        choose_module(launch, compute_capability);
    return launches;
}

} // namespace pixfuse
