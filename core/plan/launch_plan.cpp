#include "core/plan/launch_plan.hpp"

#include <bit>

#include "core/plan/tuning.hpp"

namespace pixfuse {

gpu::Constants LaunchPlan::constants_for(bool aligned) const
{
    gpu::Constants k = constants;
    k.writer.layout.aligned = aligned && !k.writer.layout.surface;
    for (gpu::Group &group : k.group)
        group.layout.aligned = aligned && window_is_aligned;
    if (any_size) {
        std::array<int, sizeof(gpu::Tiling) / sizeof(int)> open{};
        open.fill(gpu::from_params);
        k.tiling = std::bit_cast<gpu::Tiling>(open);
    }
    return k;
}

void LaunchPlan::serve_any_size()
{
    any_size = true;
    most_registers = module == "matrix" ? tuning::matrix_registers : 0;
}

} // namespace pixfuse
