// A launch plan on a device.
#pragma once

#include <atomic>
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

    // Loads the kernels, unless they are loaded. queue() does so too.
    void load() const;
    // Launches a job. `launch` is plan(), or a copy that has been adapted to the job, and `tables` is where the caller
    // has uploaded them.
    void queue(const Launch &launch, const Conversion &conversion, const pixfuse_job &job, bool aligned,
               const gpu::u8 *tables, const gpu::u8 *measured, CUstream stream) const;

private:
    KernelLimits limits(bool aligned) const;
    const Kernel &kernel_for(const pixfuse_job &job, bool aligned) const;

    Device &device_;
    LaunchPlan plan_;
    bool only_aligned_;
    int tables_offset_;
    mutable std::mutex mutex_;
    mutable std::atomic<bool> loaded_ = false;
    // For any planes, and for aligned ones.
    mutable std::shared_ptr<const Kernel> kernels_[2], scatter_kernels_[2];
    mutable std::shared_ptr<const Kernel> independent_kernels_[2];
};

} // namespace pixfuse
