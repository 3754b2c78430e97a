// Device memory that a job holds between its two launches.
#pragma once

#include <bit>

#include "core/runtime/device.hpp"

namespace pixfuse {

// It is taken and given back in stream order, from a pool of the driver's that keeps it. So jobs on different streams
// never share any, the host never waits, and a CUDA graph that captures a job gets memory of its own.
class ScratchPool {
public:
    // Null unless the device and the driver (from CUDA 11.4 on) can do that, in graphs too.
    static std::unique_ptr<ScratchPool> of(const Device &device);

    explicit ScratchPool(const Device &device);
    ScratchPool(const ScratchPool &) = delete;
    ScratchPool &operator=(const ScratchPool &) = delete;
    ~ScratchPool();

    // Makes the driver's pool, unless it is there. Call it before the first lease.
    void prepare();

    class Lease {
    public:
        Lease(const ScratchPool &pool, std::size_t bytes, CUstream stream);
        Lease(const Lease &) = delete;
        Lease &operator=(const Lease &) = delete;
        ~Lease();

        unsigned char *data() const { return std::bit_cast<unsigned char *>(address_); }

    private:
        const ScratchPool &pool_;
        CUstream stream_;
        CUdeviceptr address_ = 0;
    };

private:
    // nv-codec-headers declares none of these.
    CUresult(CUDAAPI *create_)(void **pool, const void *properties);
    CUresult(CUDAAPI *destroy_)(void *pool);
    CUresult(CUDAAPI *set_attribute_)(void *pool, int attribute, void *value);
    CUresult(CUDAAPI *allocate_)(CUdeviceptr *address, std::size_t bytes, void *pool, CUstream stream);
    CUresult(CUDAAPI *free_)(CUdeviceptr address, CUstream stream);

    const Device &device_;
    std::mutex mutex_;
    void *pool_ = nullptr;
};

} // namespace pixfuse
