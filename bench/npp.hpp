// NVIDIA Performance Primitives, loaded from the CUDA Toolkit if it is there.
#pragma once

#include <functional>

#include "cases.hpp"

namespace bench {

class Npp {
public:
    using Job = std::function<void(const AVFrame &in, const AVFrame &out)>;

    // The device's context must be current for the jobs.
    explicit Npp(const lavfi::Device &device);

    bool is_loaded() const { return geometry_ && color_; }
    // Empty where NPP has no such job.
    Job job(const Case &c) const;

private:
    // NppStreamContext
    struct Stream {
        CUstream stream;
        int device, multiprocessors, threads_per_multiprocessor, threads_per_block;
        size_t shared_bytes_per_block;
        int major, minor;
        unsigned flags;
        int reserved;
    };

    Job resize(const Case &c) const;
    Job convert(const Case &c) const;
    template <class... Arguments>
    void call(void *function, Arguments... arguments) const;

    void *geometry_ = nullptr, *color_ = nullptr;
    Stream stream_{};
};

} // namespace bench
