// The driver, bound to one CUDA context, with the kernels that are loaded in it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include <ffnvcodec/dynlink_cuda.h>

#include "core/runtime/chip.hpp"
#include "core/runtime/overlap.hpp"
#include "core/runtime/recent.hpp"
#include "ptx/module.hpp"

struct CudaFunctions;

namespace pixfuse {

class Kernel;
class MemoryPool;
class ScratchPool;

// Each must suit every launch of a kernel with those constants, since the first that is loaded serves them all.
// 0 leaves it to the driver.
struct KernelLimits {
    int registers = 0;
    std::size_t param_bytes = 0;
    int shared_bytes = 0;
    bool waits_last = false; // see core/runtime/overlap.hpp
};

class Device {
public:
    // Null takes the current context, or else retains the primary context of device 0.
    explicit Device(CUcontext context);
    Device(const Device &) = delete;
    Device &operator=(const Device &) = delete;
    ~Device();

    // PIXFUSE_COMPUTE_CAPABILITY in the environment can lower its capability, to test older chips' kernels.
    const Chip &chip() const { return chip_; }

    bool overlaps_launches() const { return launch_overlapping_ != nullptr; }

    // Null if the driver has none.
    ScratchPool *scratch() const { return scratch_.get(); }

    // Loads a specialised kernel, or finds it among the last ones asked for.
    std::shared_ptr<const Kernel> kernel(std::string_view name, const std::vector<int> &constants,
                                         const KernelLimits &limits = {});
    bool has_kernel(std::string_view name, const std::vector<int> &constants);

private:
    friend class Capture;
    friend class Kernel;
    friend class DeviceBuffer;
    friend class MemoryPool;
    friend class ScratchPool;
    friend class Uploads;
    class Current;

    void check(CUresult result, const char *call) const;
    void describe_chip();
    void release();
    std::shared_ptr<const Kernel> find_kernel(const Module &module, const std::vector<int> &constants, bool waits_last);

    CudaFunctions *cu_ = nullptr;
    CUcontext context_;
    CUdevice device_ = 0;
    bool holds_primary_ = false;
    Chip chip_;
    int driver_version_ = 0;
    overlap::Launch *launch_overlapping_ = nullptr;                           // where the chip and the driver have it
    CUresult(CUDAAPI *is_capturing_)(CUstream stream, int *status) = nullptr; // nv-codec-headers has neither
    CUresult(CUDAAPI *exchange_capture_mode_)(int *mode) = nullptr;
    std::unique_ptr<MemoryPool> pool_;
    std::unique_ptr<ScratchPool> scratch_;
    std::mutex mutex_;
    std::map<const Module *, ptx::Program> programs_;
    Recent<const Kernel> kernels_;
    std::set<std::shared_ptr<const void>> captured_; // what CUDA graphs use
};

} // namespace pixfuse
