#include "core/plan/launch_plan.hpp"

#include <bit>
#include <cstddef>

namespace pixfuse {
namespace {

template <class Numbers>
void leave_open(Numbers &numbers)
{
    std::array<int, sizeof(Numbers) / sizeof(int)> open{};
    open.fill(gpu::from_params);
    numbers = std::bit_cast<Numbers>(open);
}

} // namespace

gpu::Constants LaunchPlan::constants_for(bool aligned) const
{
    gpu::Constants k = constants;
    k.writer.layout.aligned = aligned && !k.writer.layout.surface;
    for (gpu::Group &group : k.group)
        group.layout.aligned = aligned && window_is_aligned;
    if (any_size) {
        leave_open(k.tiling);
        for (gpu::Staging &staging : k.staging)
            leave_open(staging);
    }
    return k;
}

size_t LaunchPlan::param_bytes() const
{
    if (gpu::is_graded(constants.colour))
        return sizeof(gpu::GradedParams);
    if (module == "tile" || constants.staged)
        return sizeof params;
    return constants.device_weights ? offsetof(gpu::Params, staging)
                                    : offsetof(gpu::Params, field) + constants.fields * sizeof(gpu::Field);
}

void LaunchPlan::serve_any_size()
{
    any_size = true;
    if (module != "tile")
        most_registers = 0; // the other kernels' limits are for loops that are unrolled
}

} // namespace pixfuse
