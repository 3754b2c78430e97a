#include "core/plan/kernel_chooser.hpp"

#include <algorithm>

#include "core/runtime/kernel.hpp"

namespace pixfuse {
namespace {

constexpr size_t remembered_families = 256;
// A family's tuned kernels. The source's first size may have a ladder of outputs. A stream that switches between a few
// sizes keeps its speed, and more sizes than that are taken to be endless.
constexpr int most_tuned_for_first_size = 16;
constexpr int most_tuned_for_other_sizes = 3;

std::vector<int> family_constants(gpu::Constants k)
{
    k.tiling = {};
    k.limbs = 0;
    forget_steps(k);
    k.summing = {};
    k.lines = k.open_rows = 0;
    std::ranges::fill(k.staging, gpu::Staging{});
    return constants_of(k);
}

} // namespace

void KernelChooser::choose(LaunchPlan &launch, const Conversion &conversion)
{
    if (!launch.constants.resamples || device_.has_kernel(launch.module, constants_of(launch.constants_for(true))))
        return;

    const Family own{family_constants(launch.constants), {conversion.config.crop_w, conversion.config.crop_h}, 0};
    const std::lock_guard lock(mutex_);
    auto family = std::ranges::find(families_, own.constants, &Family::constants);
    if (family == families_.end()) {
        family = families_.insert(families_.begin(), own);
        if (families_.size() > remembered_families)
            families_.pop_back();
    }
    const int tuned = family->tuned + (conversion.config.aligned ? 1 : 2) * (launch.has_two_launches() ? 2 : 1);
    if (tuned <= (family->crop_size == own.crop_size ? most_tuned_for_first_size : most_tuned_for_other_sizes))
        family->tuned = tuned;
    else
        launch.serve_any_size();
}

} // namespace pixfuse
