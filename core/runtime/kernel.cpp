#include "core/runtime/kernel.hpp"

#include <string>
#include <utility>

#include "core/runtime/driver.hpp"

namespace pixfuse {
namespace {

// What nv-codec-headers leaves out of cuda.h.
constexpr int unsupported_ptx_version = 222;
constexpr int max_dynamic_shared_size_bytes = 8;
using SetAttribute = CUresult CUDAAPI(CUfunction function, int attribute, int value);

} // namespace

Kernel::Kernel(const Device &device, const Module &module, const ptx::Program &program, std::vector<int> constants,
               const KernelLimits &limits)
    : device_(device), source_(module), constants_(std::move(constants)), waits_last_(limits.waits_last)
{
    std::string ptx = specialise(program, constants_);
    if (limits.registers)
        limit_registers(ptx, limits.registers);
    if (limits.param_bytes)
        limit_params(ptx, limits.param_bytes);
    if (device.launch_overlapping_)
        ptx = with_overlap(ptx, waits_last_);
    const Device::Current current(device);
    const CUresult loaded = device.cu_->cuModuleLoadData(&module_, ptx.c_str());
    if (int(loaded) == unsupported_ptx_version) {
        const int have = device.driver_version_;
        const int need = needed_driver_version(module);
        fail(PIXFUSE_ERROR_DRIVER,
             "the NVIDIA driver is for CUDA %d.%d, and this build needs one for CUDA %d.%d or later; update the "
             "driver%s",
             have / 1000, have % 1000 / 10, need / 1000, need % 1000 / 10,
             need > 11000 ? ", or build pixfuse with -Dptx_compiler=clang" : "");
    }
    device.check(loaded, "cuModuleLoadData");
    try {
        CALL(device, cuModuleGetFunction, &function_, module_, module.name);
        if (limits.shared_bytes) {
            auto *const set = std::bit_cast<SetAttribute *>(FFNV_SYM_FUNC(device.cu_->lib, "cuFuncSetAttribute"));
            device.check(set(function_, max_dynamic_shared_size_bytes, limits.shared_bytes), "cuFuncSetAttribute");
        }
    } catch (...) {
        device.cu_->cuModuleUnload(module_);
        throw;
    }
}

Kernel::~Kernel()
{
    Device::Current::clean_up(device_, [&] { device_.cu_->cuModuleUnload(module_); });
}

void Kernel::launch(const LaunchShape &shape, void *params, CUstream stream) const
{
    const Device::Current current(device_);
    if (device_.launch_overlapping_) {
        overlap::Attribute attribute;
        const overlap::Config config{shape.grid, {shape.threads, 1, 1}, shape.shared_bytes, stream, &attribute, 1};
        device_.check(device_.launch_overlapping_(&config, function_, &params, nullptr), "cuLaunchKernelEx");
        return;
    }
    CALL(device_, cuLaunchKernel, function_, shape.grid[0], shape.grid[1], shape.grid[2], shape.threads, 1, 1,
         shape.shared_bytes, stream, &params, nullptr);
}

} // namespace pixfuse
