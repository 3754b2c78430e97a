// The one place that chooses a kernel and its module.
#include "core/plan/launch_plan.hpp"

namespace pixfuse {
namespace {

LaunchPlan choose_kernel(const Conversion &conversion)
{
    if (conversion.is_pointwise())
        return plan_convert(conversion);
    if (std::optional<LaunchPlan> matrix = plan_matrix(conversion))
        return std::move(*matrix);
    return plan_tile(conversion);
}

} // namespace

LaunchPlan plan_conversion(const Conversion &conversion, int compute_capability)
{
    LaunchPlan launch = choose_kernel(conversion);
    plan_finishing_memory(launch);
    if (launch.module == "matrix" && compute_capability < 80) {
        const std::string route = compute_capability < 75 ? "dp4a" : "sm75";
        launch.kernel += " (" + route + ")";
        launch.module += "_" + route;
        launch.most_registers = 0; // the limits suit one instruction a product
    }
    return launch;
}

} // namespace pixfuse
