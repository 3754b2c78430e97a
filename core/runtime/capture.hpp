// Lets a call that makes and drops plans by itself be captured in a CUDA graph.
#pragma once

#include "core/runtime/device.hpp"

namespace pixfuse {

// If the stream is being captured, this thread may load kernels and allocate for as long as this lives.
class Capture {
public:
    Capture(Device &device, CUstream stream);
    Capture(const Capture &) = delete;
    Capture &operator=(const Capture &) = delete;
    ~Capture();

    bool is_on() const { return is_on_; }
    // Nobody tells us when a graph ends, so what it uses stays for as long as the context.
    void keep(std::shared_ptr<const void> used) const;

private:
    Device &device_;
    bool is_on_ = false;
    int mode_;
};

} // namespace pixfuse
