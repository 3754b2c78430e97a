#include "core/plan/launch_plan.hpp"

#include <bit>
#include <cstddef>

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

size_t LaunchPlan::param_bytes() const
{
    return constants.device_weights ? sizeof params
                                    : offsetof(gpu::Params, field) + constants.fields * sizeof(gpu::Field);
}

void LaunchPlan::serve_any_size()
{
    any_size = true;
    most_registers = 0; // the limits are for loops that are unrolled
}

} // namespace pixfuse
