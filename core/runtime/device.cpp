#include "core/runtime/device.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/runtime/buffer.hpp"
#include "core/runtime/driver.hpp"
#include "core/runtime/kernel.hpp"
#include "core/runtime/scratch.hpp"

namespace pixfuse {
namespace {

// A CUresult and some attributes, which not every release of nv-codec-headers has.
constexpr int out_of_memory = 2;
constexpr int multiprocessor_count = 16;
constexpr int l2_cache_size = 38;
constexpr int max_shared_memory_per_multiprocessor = 81;

constexpr int oldest_compute_capability = 61;

} // namespace

Device::Device(CUcontext context) : context_(context)
{
    if (cuda_load_functions(&cu_, nullptr) < 0)
        fail(PIXFUSE_ERROR_DRIVER, "cannot load the CUDA driver library; install the NVIDIA driver");
    try {
        CALL(*this, cuInit, 0);
        if (!context_)
            CALL(*this, cuCtxGetCurrent, &context_);
        if (!context_) {
            CALL(*this, cuDeviceGet, &device_, 0);
            CALL(*this, cuDevicePrimaryCtxRetain, &context_, device_);
            holds_primary_ = true;
        }
        const Current current(*this);
        CALL(*this, cuCtxGetDevice, &device_);
        describe_chip();
        CALL(*this, cuDriverGetVersion, &driver_version_);
        pool_ = std::make_unique<MemoryPool>(*this);
        scratch_ = ScratchPool::of(*this);
    } catch (...) {
        release();
        throw;
    }
    is_capturing_ = std::bit_cast<decltype(is_capturing_)>(FFNV_SYM_FUNC(cu_->lib, "cuStreamIsCapturing"));
    exchange_capture_mode_ =
        std::bit_cast<decltype(exchange_capture_mode_)>(FFNV_SYM_FUNC(cu_->lib, "cuThreadExchangeStreamCaptureMode"));
    if (chip_.compute_capability >= overlap::first_compute_capability &&
        driver_version_ >= overlap::first_driver_version)
        launch_overlapping_ = std::bit_cast<overlap::Launch *>(FFNV_SYM_FUNC(cu_->lib, "cuLaunchKernelEx"));
}

Device::~Device() { release(); }

void Device::describe_chip()
{
    int major = 0;
    int minor = 0;
    CALL(*this, cuDeviceComputeCapability, &major, &minor, device_);
    chip_.compute_capability = major * 10 + minor;
    if (chip_.compute_capability < oldest_compute_capability)
        fail(PIXFUSE_ERROR_UNSUPPORTED, "this GPU has compute capability %d.%d; pixfuse needs 6.1 or later", major,
             minor);
    if (const char *lower = std::getenv("PIXFUSE_COMPUTE_CAPABILITY"))
        chip_.compute_capability = int(std::min<long>(chip_.compute_capability, std::strtol(lower, nullptr, 10)));
    chip_.prefers_column = std::getenv("PIXFUSE_PREFER_COLUMN") != nullptr;

    char name[256];
    CALL(*this, cuDeviceGetName, name, sizeof name, device_);
    chip_.has_tensor_cores = has_tensor_cores(chip_.compute_capability, name);
    for (const auto &[value, attribute] : {std::pair{&chip_.multiprocessors, multiprocessor_count},
                                           {&chip_.multiprocessor_shared_bytes, max_shared_memory_per_multiprocessor},
                                           {&chip_.cache_bytes, l2_cache_size}})
        CALL(*this, cuDeviceGetAttribute, value, CUdevice_attribute(attribute), device_);
}

void Device::release()
{
    captured_.clear();
    pool_.reset();
    scratch_.reset();
    kernels_.clear();
    if (holds_primary_)
        cu_->cuDevicePrimaryCtxRelease(device_);
    cuda_free_functions(&cu_);
}

void Device::check(CUresult result, const char *call) const
{
    if (result == CUDA_SUCCESS)
        return;
    const char *name = nullptr;
    cu_->cuGetErrorName(result, &name);
    if (int(result) == out_of_memory)
        fail(PIXFUSE_ERROR_MEMORY, "%s failed: the GPU is out of memory; free some, or use smaller or fewer frames",
             call);
    fail(PIXFUSE_ERROR_DRIVER, "%s failed: %s (%d)", call, name ? name : "unknown error", int(result));
}

std::shared_ptr<const Kernel> Device::find_kernel(const Module &module, const std::vector<int> &constants,
                                                  bool waits_last)
{
    return kernels_.find([&](const Kernel &kernel) {
        return &kernel.source_ == &module && kernel.constants_ == constants && kernel.waits_last_ == waits_last;
    });
}

bool Device::has_kernel(std::string_view name, const std::vector<int> &constants)
{
    return find_kernel(find_module(name), constants, false) != nullptr;
}

std::shared_ptr<const Kernel> Device::kernel(std::string_view name, const std::vector<int> &constants,
                                             const KernelLimits &limits)
{
    const Module &module = find_module(name);
    if (std::shared_ptr<const Kernel> found = find_kernel(module, constants, limits.waits_last))
        return found;
    std::unique_lock lock(mutex_);
    const ptx::Program &program = programs_.try_emplace(&module, module.ptx).first->second;
    lock.unlock(); // compiling takes a while
    auto loaded = std::make_shared<const Kernel>(*this, module, program, constants, limits);
    kernels_.add(loaded);
    return loaded;
}

} // namespace pixfuse
