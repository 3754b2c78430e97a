// The one place that chooses a kernel and its module.
#include <algorithm>

#include "core/plan/launch_plan.hpp"

namespace pixfuse {
namespace {

// Every channel must lie alike in its bytes, and the only source stage that it has is premultiplying bytes of RGB.
bool suits_matrix(const Pipeline &pipeline)
{
    const Format &src = pipeline.src;
    const bool plain =
        !src.is(Format::floating) && !src.is(Format::surface) &&
        (src.model == Model::gray || src.components[0].offset_bits % 8 == src.components[1].offset_bits % 8);
    return plain && !pipeline.has_source_stages() && !pipeline.reads_pixels() && !pipeline.config.depth &&
           (!pipeline.has(Stage::premultiply) || (src.is_rgb() && src.depth() == 8));
}

LaunchPlan choose_kernel(const Pipeline &pipeline)
{
    if (!pipeline.has(Stage::resample))
        return plan_convert(pipeline);
    if (suits_matrix(pipeline))
        if (std::optional<LaunchPlan> matrix = plan_matrix(pipeline))
            return std::move(*matrix);
    return plan_tile(pipeline);
}

void choose_module(LaunchPlan &launch, int compute_capability)
{
    if (launch.module != "matrix" || compute_capability >= 80)
        return;
    const std::string route = compute_capability < 75 ? "dp4a" : "sm75";
    launch.kernel += " (" + route + ")";
    launch.module += "_" + route;
    launch.most_registers = 0; // the limits suit one instruction a product
}

} // namespace

LaunchPlan plan_fixed(const Pipeline &pipeline, int compute_capability)
{
    LaunchPlan launch = choose_kernel(pipeline);
    plan_finishing_memory(launch);
    choose_module(launch, compute_capability);
    return launch;
}

std::vector<LaunchPlan> plan_moving(const Pipeline &pipeline, int compute_capability)
{
    std::vector<LaunchPlan> launches;
    if (suits_matrix(pipeline))
        launches = plan_moving_matrix(pipeline);
    std::ranges::move(plan_moving_tile(pipeline), std::back_inserter(launches));
    for (LaunchPlan &launch : launches)
        choose_module(launch, compute_capability);
    return launches;
}

} // namespace pixfuse
