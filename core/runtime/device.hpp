// The driver, bound to one CUDA context: its calls, its loaded kernels and its memory.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include <ffnvcodec/dynlink_cuda.h>

#include "core/runtime/overlap.hpp"
#include "ptx/module.hpp"

struct CudaFunctions;

namespace pixfuse {

class Kernel;

// A kernel's struct of constants, as the loader takes it.
template <class Constants>
std::vector<int> constants_of(const Constants &constants)
{
    const auto words = std::bit_cast<std::array<int, sizeof(Constants) / sizeof(int)>>(constants);
    return {words.begin(), words.end()};
}

class Device {
public:
    // Null takes the current context, or else retains the primary context of device 0.
    explicit Device(CUcontext context);
    Device(const Device &) = delete;
    Device &operator=(const Device &) = delete;
    ~Device();

    // As major * 10 + minor. PIXFUSE_COMPUTE_CAPABILITY in the environment can lower it, to test older chips' kernels.
    int compute_capability() const { return compute_capability_; }

    // Loads a specialised kernel, or finds it among the last ones asked for. A limit on registers, where it is not
    // 0, must follow from the constants.
    std::shared_ptr<const Kernel> kernel(std::string_view name, const std::vector<int> &constants,
                                         int most_registers = 0);

private:
    friend class Kernel;
    friend class DeviceBuffer;
    class Current;

    void check(CUresult result, const char *call) const;
    void release();

    CudaFunctions *cu_ = nullptr;
    CUcontext context_;
    CUdevice device_ = 0;
    bool holds_primary_ = false;
    int compute_capability_ = 0;
    int driver_version_ = 0;
    overlap::Launch *launch_overlapping_ = nullptr; // where the chip and the driver have it
    std::mutex mutex_;
    std::map<const Module *, ptx::Program> programs_;
    std::list<std::shared_ptr<const Kernel>> kernels_; // most recently used first
};

struct LaunchShape {
    std::array<unsigned, 3> blocks{1, 1, 1};
    unsigned threads = 0;
    unsigned shared_bytes = 0;
};

class Kernel {
public:
    Kernel(const Device &device, const Module &module, const ptx::Program &program, std::vector<int> constants,
           int most_registers);
    Kernel(const Kernel &) = delete;
    Kernel &operator=(const Kernel &) = delete;
    ~Kernel();

    void launch(const LaunchShape &shape, void *params, CUstream stream) const;

private:
    friend class Device;

    const Device &device_;
    const Module &source_;
    std::vector<int> constants_;
    CUmodule module_ = nullptr;
    CUfunction function_ = nullptr;
};

// Device memory for tables. It only grows.
class DeviceBuffer {
public:
    explicit DeviceBuffer(const Device &device) : device_(device) {}
    DeviceBuffer(const DeviceBuffer &) = delete;
    DeviceBuffer &operator=(const DeviceBuffer &) = delete;
    ~DeviceBuffer();

    // Replaces the contents in order on `stream`. It waits only if it has to grow. `bytes` may be freed on return.
    void replace(std::span<const std::byte> bytes, CUstream stream);
    // Fills a buffer that nothing uses yet, and waits, so that any stream may read it.
    void fill(std::span<const std::byte> bytes);

    const unsigned char *data() const { return std::bit_cast<const unsigned char *>(address_); }

private:
    const Device &device_;
    CUdeviceptr address_ = 0;
    std::size_t capacity_ = 0;
};

} // namespace pixfuse
