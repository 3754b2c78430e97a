// The deinterlacing stage of a plan, on a device.
#pragma once

#include <memory>

#include "core/picture/format.hpp"
#include "core/runtime/kernel.hpp"
#include "cuda/abi/deinterlace.hpp"

namespace pixfuse {

gpu::DeinterlaceConstants deinterlace_constants(const pixfuse_config &config, bool aligned);
// For a job whose `previous` and `next` are filled in. It leaves the grid in `shape`.
int deinterlace_registers(const gpu::DeinterlaceConstants &k);
gpu::DeinterlaceParams deinterlace_params(const pixfuse_config &config, const pixfuse_job &job,
                                          const pixfuse_planes &to, LaunchShape &shape);

class Deinterlacer {
public:
    Deinterlacer(Device &device, const pixfuse_config &config);

    // Refuses a job's neighbouring frames, or gives whether they are aligned.
    bool check(const pixfuse_job &job) const;
    // Deinterlaces the job's source into `to`, which has the source's format and size.
    void queue(const pixfuse_job &job, const pixfuse_planes &to, bool aligned, CUstream stream) const;

private:
    pixfuse_config config_;
    std::shared_ptr<const Kernel> kernels_[2]; // for any planes, and for aligned ones
};

} // namespace pixfuse
