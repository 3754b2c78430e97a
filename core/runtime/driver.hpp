// How this folder's files call the driver.
#pragma once

#include <ffnvcodec/dynlink_loader.h>

#include "core/runtime/device.hpp"
#include "core/runtime/error.hpp"

#define CALL(device, function, ...) (device).check((device).cu_->function(__VA_ARGS__), #function)

namespace pixfuse {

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

} // namespace pixfuse
