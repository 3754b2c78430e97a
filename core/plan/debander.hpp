// The launch that debands a source. It leaves 16-bit planes, so that the conversion has the values between the codes.
#pragma once

#include "core/picture/conversion.hpp"
#include "core/runtime/kernel.hpp"
#include "cuda/abi/deband.hpp"

namespace pixfuse {

// What is left to do after that launch, or all of it if there is none. It refuses a bad configuration.
pixfuse_config after_debanding(const pixfuse_config &config);

gpu::DebandConstants deband_constants(const Format &format, bool aligned);
// Without the planes.
gpu::DebandParams deband_params(const Conversion &conversion);

class Debander {
public:
    Debander(Device &device, const pixfuse_config &config);

    // `to` holds the source of after_debanding(), with rows padded to 8 bytes.
    void queue(const pixfuse_job &job, const pixfuse_planes &to, bool aligned, CUstream stream) const;

private:
    const Format *format_, *deep_format_;
    gpu::DebandParams params_;
    std::shared_ptr<const Kernel> kernels_[2]; // for any planes, and for aligned ones
};

} // namespace pixfuse
