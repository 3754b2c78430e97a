// Decides between a kernel that is tuned to one size and the kernel that serves every size.
//
// Both give the same bytes. A tuned kernel is faster, but takes the driver a tenth of a second to compile. That pays
// for a video, and not for a folder of photographs that each have a size of their own.
#pragma once

#include <list>
#include <mutex>

#include "core/plan/launch_plan.hpp"
#include "core/runtime/device.hpp"

namespace pixfuse {

class KernelChooser {
public:
    explicit KernelChooser(Device &device) : device_(device) {}

    // Leaves the plan tuned if that kernel is loaded, or if this context has few tuned ones for these formats and
    // stages. Otherwise makes it serve any size.
    void choose(LaunchPlan &launch, const Conversion &conversion);

private:
    // Conversions whose kernels differ only by what the sizes decide.
    struct Family {
        std::vector<int> constants;
        std::array<double, 2> crop_size; // the first that it met
        int tuned;                       // kernels so far, counting those for unaligned planes
    };

    Device &device_;
    std::mutex mutex_;
    std::list<Family> families_; // the newest first
};

} // namespace pixfuse
