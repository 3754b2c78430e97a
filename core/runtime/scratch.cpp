#include "core/runtime/scratch.hpp"

#include <cstdint>

#include "core/runtime/driver.hpp"

namespace pixfuse {
namespace {

// The numbers and the layout are those of cuda.h.
constexpr int first_driver_version = 11040;
constexpr int memory_pools_supported = 115;
constexpr int reuse_allow_internal_dependencies = 3;
constexpr int release_threshold = 4;

struct PoolProperties {
    int allocation_type = 1; // pinned
    int handle_types = 0;
    int location_type = 1; // a device
    int device = 0;
    void *security_attributes = nullptr;
    unsigned char reserved[64]{};
};

} // namespace

std::unique_ptr<ScratchPool> ScratchPool::of(const Device &device)
{
    int supported = 0;
    if (device.driver_version_ >= first_driver_version)
        CALL(device, cuDeviceGetAttribute, &supported, CUdevice_attribute(memory_pools_supported), device.device_);
    return supported ? std::make_unique<ScratchPool>(device) : nullptr;
}

ScratchPool::ScratchPool(const Device &device) : device_(device)
{
    const auto load = [&]<class Function>(Function &function, const char *name) {
        function = std::bit_cast<Function>(FFNV_SYM_FUNC(device.cu_->lib, name));
    };
    load(create_, "cuMemPoolCreate");
    load(destroy_, "cuMemPoolDestroy");
    load(set_attribute_, "cuMemPoolSetAttribute");
    load(allocate_, "cuMemAllocFromPoolAsync");
    load(free_, "cuMemFreeAsync");
}

ScratchPool::~ScratchPool()
{
    if (pool_)
        Device::Current::clean_up(device_, [&] { destroy_(pool_); });
}

void ScratchPool::prepare()
{
    const std::lock_guard lock(mutex_);
    const Device::Current current(device_);
    if (!pool_) {
        PoolProperties properties;
        properties.device = device_.device_;
        device_.check(create_(&pool_, &properties), "cuMemPoolCreate");
    }
    // The pool keeps its memory for the next job, and never makes one stream wait for what another is using.
    std::uint64_t kept_bytes = UINT64_MAX;
    int makes_streams_wait = 0;
    device_.check(set_attribute_(pool_, release_threshold, &kept_bytes), "cuMemPoolSetAttribute");
    device_.check(set_attribute_(pool_, reuse_allow_internal_dependencies, &makes_streams_wait),
                  "cuMemPoolSetAttribute");
}

ScratchPool::Lease::Lease(const ScratchPool &pool, std::size_t bytes, CUstream stream) : pool_(pool), stream_(stream)
{
    const Device::Current current(pool.device_);
    pool.device_.check(pool.allocate_(&address_, bytes, pool.pool_, stream), "cuMemAllocFromPoolAsync");
}

ScratchPool::Lease::~Lease()
{
    Device::Current::clean_up(pool_.device_, [&] { pool_.free_(address_, stream_); });
}

} // namespace pixfuse
