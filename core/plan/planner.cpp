// The one place that chooses a kernel and its module.
#include "core/plan/launch_plan.hpp"

namespace pixfuse {
namespace {

Blueprint choose_kernel(const Conversion &conversion)
{
    if (conversion.is_pointwise())
        return plan_convert(conversion);
    if (std::optional<Blueprint> matrix = plan_matrix(conversion))
        return std::move(*matrix);
    return plan_tile(conversion);
}

} // namespace

Blueprint plan_conversion(const Conversion &conversion, int compute_capability)
{
    Blueprint blueprint = choose_kernel(conversion);
    plan_finishing_memory(blueprint);
    if (blueprint.module == "matrix" && compute_capability < 80) {
        const std::string route = compute_capability < 75 ? "dp4a" : "sm75";
        blueprint.kernel += " (" + route + ")";
        blueprint.module += "_" + route;
        blueprint.most_registers = 0; // the limits suit one instruction a product
    }
    return blueprint;
}

} // namespace pixfuse
