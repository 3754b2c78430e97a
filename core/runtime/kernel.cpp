#include "core/runtime/kernel.hpp"

#include <algorithm>
#include <utility>

#include "core/runtime/driver.hpp"

namespace pixfuse {
namespace {

// What nv-codec-headers leaves out of cuda.h.
constexpr int unsupported_ptx_version = 222;
constexpr int local_size_bytes = 3;
constexpr int register_count = 4;
constexpr int max_dynamic_shared_size_bytes = 8;
using GetAttribute = CUresult CUDAAPI(int *value, int attribute, CUfunction function);
using SetAttribute = CUresult CUDAAPI(CUfunction function, int attribute, int value);

constexpr int register_step = 8; // in which the chip allots registers

} // namespace

Kernel::Kernel(const Device &device, const Module &module, const ptx::Program &program, std::vector<int> constants,
               const KernelLimits &limits)
    : device_(device), source_(module), constants_(std::move(constants)), waits_last_(limits.waits_last)
{
    std::string ptx = prune(specialise(program, constants_));
    if (limits.param_bytes)
        limit_params(ptx, limits.param_bytes);
    if (device.launch_overlapping_)
        ptx = with_overlap(ptx, waits_last_);
    const Device::Current current(device);
    try {
        load(ptx, limits.registers);
        for (int limit = limits.registers; !device.chip().may_spill() && raise_if_spilling(limit);)
            load(ptx, limit);
        if (limits.shared_bytes) {
            auto *const set = std::bit_cast<SetAttribute *>(FFNV_SYM_FUNC(device.cu_->lib, "cuFuncSetAttribute"));
            device.check(set(function_, max_dynamic_shared_size_bytes, limits.shared_bytes), "cuFuncSetAttribute");
        }
    } catch (...) {
        if (module_)
            device.cu_->cuModuleUnload(module_);
        throw;
    }
}

void Kernel::load(std::string ptx, int registers)
{
    if (module_)
        device_.cu_->cuModuleUnload(std::exchange(module_, nullptr));
    if (registers)
        limit_registers(ptx, registers);
    CUmodule module = nullptr;
    const CUresult loaded = device_.cu_->cuModuleLoadData(&module, ptx.c_str());
    if (int(loaded) == unsupported_ptx_version) {
        const int have = device_.driver_version_;
        const int need = needed_driver_version(source_);
        fail(PIXFUSE_ERROR_DRIVER,
             "the NVIDIA driver is for CUDA %d.%d, and this build needs one for CUDA %d.%d or later; update the "
             "driver%s",
             have / 1000, have % 1000 / 10, need / 1000, need % 1000 / 10,
             need > 11000 ? ", or build pixfuse with -Dptx_compiler=clang" : "");
    }
    device_.check(loaded, "cuModuleLoadData");
    module_ = module;
    CALL(device_, cuModuleGetFunction, &function_, module_, source_.name);
}

int Kernel::attribute(int which) const
{
    auto *const get = std::bit_cast<GetAttribute *>(FFNV_SYM_FUNC(device_.cu_->lib, "cuFuncGetAttribute"));
    int value = 0;
    device_.check(get(&value, which, function_), "cuFuncGetAttribute");
    return value;
}

bool Kernel::raise_if_spilling(int &limit) const
{
    const int spilled = attribute(local_size_bytes) / 4;
    if (!spilled || limit == most_thread_registers)
        return false;
    const int needed = std::max(limit, attribute(register_count)) + spilled + register_step;
    limit = std::min((needed + register_step - 1) / register_step * register_step, most_thread_registers);
    return true;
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
