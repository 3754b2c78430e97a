// A picture in device memory that the library owns: an overlay that is scaled, or one that comes from the host.
#pragma once

#include "core/runtime/buffer.hpp"
#include "cuda/abi/types.hpp"
#include "pixfuse.h"

namespace pixfuse {

class DevicePicture {
public:
    explicit DevicePicture(const Device &device) : memory_(device) {}

    // Makes room for a picture that a kernel will write.
    void reserve(const pixfuse_desc &desc, CUstream stream);
    // Takes the pixels of `box` from host memory. All others become zeros, which are transparent.
    void upload(const pixfuse_desc &desc, const pixfuse_planes &host, const gpu::Box &box, CUstream stream);

    const pixfuse_planes &planes() const { return planes_; }

private:
    struct Range {
        size_t begin = 0, end = 0;
    };

    DeviceBuffer memory_;
    size_t bytes_ = 0;
    std::array<Range, 4> written_{}; // all other bytes of `bytes_` are zero
    pixfuse_planes planes_{};
};

// The box round the pixels of a picture in host memory that are not wholly transparent, with the chroma that they
// reach. It is all zeros if there are none.
gpu::Box visible_box(const pixfuse_desc &desc, const pixfuse_planes &host);

} // namespace pixfuse
