#include "core/runtime/device.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include <ffnvcodec/dynlink_loader.h>

#include "core/runtime/error.hpp"

#define CALL(device, function, ...) (device).check((device).cu_->function(__VA_ARGS__), #function)

namespace pixfuse {
namespace {

// CUresult values that nv-codec-headers leaves out.
constexpr int out_of_memory = 2;
constexpr int unsupported_ptx_version = 222;

constexpr int oldest_compute_capability = 61;
constexpr size_t cached_kernels = 64;

} // namespace

// Makes the context current for a scope. Where it already is, as in most programs, that costs one cheap call.
class Device::Current {
public:
    explicit Current(const Device &device) : device_(device)
    {
        CUcontext current = nullptr;
        CALL(device, cuCtxGetCurrent, &current);
        if (current != device.context_) {
            CALL(device, cuCtxPushCurrent, device.context_);
            pushed_ = true;
        }
    }
    Current(const Current &) = delete;
    Current &operator=(const Current &) = delete;
    ~Current()
    {
        CUcontext popped = nullptr;
        if (pushed_)
            device_.cu_->cuCtxPopCurrent(&popped);
    }

    // For destructors, which have nobody to report to: the call is made even if the push fails.
    template <class Call>
    static void clean_up(const Device &device, Call call)
    {
        const bool pushed = device.cu_->cuCtxPushCurrent(device.context_) == CUDA_SUCCESS;
        call();
        CUcontext popped = nullptr;
        if (pushed)
            device.cu_->cuCtxPopCurrent(&popped);
    }

private:
    const Device &device_;
    bool pushed_ = false;
};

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
    } catch (...) {
        release();
        throw;
    }
    if (const char *lower = std::getenv("PIXFUSE_COMPUTE_CAPABILITY"))
        compute_capability_ = int(std::min<long>(compute_capability_, std::strtol(lower, nullptr, 10)));
    if (compute_capability_ >= overlap::first_compute_capability && driver_version_ >= overlap::first_driver_version)
        launch_overlapping_ = std::bit_cast<overlap::Launch *>(FFNV_SYM_FUNC(cu_->lib, "cuLaunchKernelEx"));
}

Device::~Device() { release(); }

void Device::release()
{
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

std::shared_ptr<const Kernel> Device::kernel(std::string_view name, const std::vector<int> &constants,
                                             int most_registers)
{
    const Module &module = find_module(name);
    const ptx::Program *program = nullptr;
    {
        const std::lock_guard lock(mutex_);
        const auto found = std::find_if(kernels_.begin(), kernels_.end(), [&](const auto &kernel) {
            return &kernel->source_ == &module && kernel->constants_ == constants;
        });
        if (found != kernels_.end()) {
            kernels_.splice(kernels_.begin(), kernels_, found);
            return kernels_.front();
        }
        program = &programs_.try_emplace(&module, module.ptx).first->second;
    }
    // Compiling takes a while, so other threads go on meanwhile.
    auto loaded = std::make_shared<const Kernel>(*this, module, *program, constants, most_registers);
    const std::lock_guard lock(mutex_);
    kernels_.push_front(loaded);
    if (kernels_.size() > cached_kernels)
        kernels_.pop_back();
    return loaded;
}

Kernel::Kernel(const Device &device, const Module &module, const ptx::Program &program, std::vector<int> constants,
               int most_registers)
    : device_(device), source_(module), constants_(std::move(constants))
{
    std::string ptx = specialise(program, constants_);
    if (most_registers)
        limit_registers(ptx, most_registers);
    if (device.launch_overlapping_)
        ptx = with_overlap(ptx);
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
    const CUresult found = device.cu_->cuModuleGetFunction(&function_, module_, module.name);
    if (found != CUDA_SUCCESS)
        device.cu_->cuModuleUnload(module_);
    device.check(found, "cuModuleGetFunction");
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
        const overlap::Config config{shape.blocks, {shape.threads, 1, 1}, shape.shared_bytes, stream, &attribute, 1};
        device_.check(device_.launch_overlapping_(&config, function_, &params, nullptr), "cuLaunchKernelEx");
        return;
    }
    CALL(device_, cuLaunchKernel, function_, shape.blocks[0], shape.blocks[1], shape.blocks[2], shape.threads, 1, 1,
         shape.shared_bytes, stream, &params, nullptr);
}

DeviceBuffer::~DeviceBuffer()
{
    if (address_)
        Device::Current::clean_up(device_, [&] { device_.cu_->cuMemFree(address_); });
}

void DeviceBuffer::replace(std::span<const std::byte> bytes, CUstream stream)
{
    if (bytes.empty())
        return;
    const Device::Current current(device_);
    if (bytes.size() > capacity_) {
        if (address_) {
            CALL(device_, cuStreamSynchronize, stream);
            capacity_ = 0;
            CALL(device_, cuMemFree, std::exchange(address_, 0));
        }
        // Headroom, so that contents of nearly the same size do not allocate again.
        const size_t capacity = bytes.size() + bytes.size() / 4;
        CUdeviceptr address = 0;
        CALL(device_, cuMemAlloc, &address, capacity);
        address_ = address;
        capacity_ = capacity;
    }
    // The driver has staged pageable memory by the time that the call returns.
    CALL(device_, cuMemcpyHtoDAsync, address_, bytes.data(), bytes.size(), stream);
}

void DeviceBuffer::fill(std::span<const std::byte> bytes)
{
    if (bytes.empty())
        return;
    const Device::Current current(device_);
    replace(bytes, nullptr);
    CALL(device_, cuStreamSynchronize, nullptr);
}

} // namespace pixfuse
