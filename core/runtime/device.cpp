#include "core/runtime/device.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/runtime/buffer.hpp"
#include "core/runtime/driver.hpp"
#include "core/runtime/kernel.hpp"
#include "core/runtime/scratch.hpp"

namespace pixfuse {
namespace {

// A CUresult that nv-codec-headers leaves out.
constexpr int out_of_memory = 2;

constexpr int oldest_compute_capability = 61;
constexpr size_t cached_kernels = 64;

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
        int major = 0;
        int minor = 0;
        CALL(*this, cuCtxGetDevice, &device_);
        CALL(*this, cuDeviceComputeCapability, &major, &minor, device_);
        compute_capability_ = major * 10 + minor;
        if (compute_capability_ < oldest_compute_capability)
            fail(PIXFUSE_ERROR_UNSUPPORTED, "this GPU has compute capability %d.%d; pixfuse needs 6.1 or later", major,
                 minor);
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
    if (const char *lower = std::getenv("PIXFUSE_COMPUTE_CAPABILITY"))
        compute_capability_ = int(std::min<long>(compute_capability_, std::strtol(lower, nullptr, 10)));
    if (compute_capability_ >= overlap::first_compute_capability && driver_version_ >= overlap::first_driver_version)
        launch_overlapping_ = std::bit_cast<overlap::Launch *>(FFNV_SYM_FUNC(cu_->lib, "cuLaunchKernelEx"));
}

Device::~Device() { release(); }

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
    const auto found = std::ranges::find_if(kernels_, [&](const auto &kernel) {
        return &kernel->source_ == &module && kernel->constants_ == constants && kernel->waits_last_ == waits_last;
    });
    if (found == kernels_.end())
        return nullptr;
    kernels_.splice(kernels_.begin(), kernels_, found);
    return kernels_.front();
}

bool Device::has_kernel(std::string_view name, const std::vector<int> &constants)
{
    const std::lock_guard lock(mutex_);
    return find_kernel(find_module(name), constants, false) != nullptr;
}

std::shared_ptr<const Kernel> Device::kernel(std::string_view name, const std::vector<int> &constants,
                                             const KernelLimits &limits)
{
    const Module &module = find_module(name);
    const ptx::Program *program = nullptr;
    {
        const std::lock_guard lock(mutex_);
        if (std::shared_ptr<const Kernel> found = find_kernel(module, constants, limits.waits_last))
            return found;
        program = &programs_.try_emplace(&module, module.ptx).first->second;
    }
    // Compiling takes a while, so other threads go on meanwhile.
    auto loaded = std::make_shared<const Kernel>(*this, module, *program, constants, limits);
    const std::lock_guard lock(mutex_);
    kernels_.push_front(loaded);
    if (kernels_.size() > cached_kernels)
        kernels_.pop_back();
    return loaded;
}

} // namespace pixfuse
