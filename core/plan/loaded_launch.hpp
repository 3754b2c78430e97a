// A launch plan on a device.
#pragma once

#include <memory>
#include <mutex>

#include "core/plan/launch_plan.hpp"
#include "core/runtime/kernel.hpp"

namespace pixfuse {

class LoadedLaunch {
public:
    // Moves the plan's tables to the end of `tables`, for the caller to upload.
    LoadedLaunch(Device &device, LaunchPlan plan, bool only_aligned, Tables &tables);

    const LaunchPlan &plan() const { return plan_; }

    // Loads the kernels, unless they are loaded. kernel() does so too.
    void load() const;
    const Kernel &kernel(bool aligned) const;

    // Completes a job's launch with its planes, and with where the uploaded tables lie.
    void address(Launch &launch, const Conversion &conversion, const pixfuse_job &job, const gpu::u8 *tables) const;

private:
    Device &device_;
    LaunchPlan plan_;
    bool only_aligned_;
    int tables_offset_;
    mutable std::mutex mutex_;
    mutable std::shared_ptr<const Kernel> for_aligned_, for_any_;
};

} // namespace pixfuse
