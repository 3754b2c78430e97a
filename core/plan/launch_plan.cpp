#include "core/plan/launch_plan.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>

#include "core/plan/tuning.hpp"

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

void forget_steps(gpu::Constants &k)
{
    std::memset(k.ends_short, 0, sizeof k.ends_short);
    std::ranges::fill(k.one_step, 0);
}

size_t stage_param_bytes(const gpu::Constants &k)
{
    return k.colour.light ? offsetof(gpu::Params, tiling)
                          : offsetof(gpu::Params, field) + std::max(k.fields, 1) * sizeof(gpu::Field);
}

gpu::Constants LaunchPlan::constants_for(bool aligned) const
{
    gpu::Constants k = constants;
    k.writer.layout.aligned = aligned && !k.writer.layout.surface;
    for (gpu::Group &group : k.group)
        group.layout.aligned = aligned && window_is_aligned;
    // Only a kernel that serves other crops or sizes needs the code for a prefetch that this plan leaves out.
    if (k.limbs && !k.device_weights && !any_size && !params.prefetch.blocks_across)
        k.prefetches = 0;
    if (any_size) {
        leave_open(k.tiling);
        forget_steps(k);
        for (gpu::Staging &staging : k.staging)
            leave_open(staging);
    }
    return k;
}

size_t LaunchPlan::param_bytes() const
{
    if (gpu::is_graded(constants.colour))
        return sizeof(gpu::GradedParams);
    if (uses_staging())
        return sizeof params;
    if (constants.device_weights)
        return offsetof(gpu::Params, staging);
    return any_size ? offsetof(gpu::Params, sampling) : stage_param_bytes(constants);
}

void LaunchPlan::serve_any_size()
{
    any_size = true;
    shared_words += overrun_words(*this);
    if (constants.open_rows)
        most_registers = column_registers(constants, true);
    // The integer kernels' usual limits are for loops that are unrolled.
    if (constants.limbs)
        most_registers = constants.colour.light && !constants.staged ? tuning::any_size_registers_with_curves : 0;
}

} // namespace pixfuse
