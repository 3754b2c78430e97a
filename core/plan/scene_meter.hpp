// The peak detection of a plan, on a device.
#pragma once

#include <memory>

#include "core/picture/conversion.hpp"
#include "core/runtime/kernel.hpp"
#include "core/runtime/tables.hpp"
#include "cuda/abi/scene.hpp"

namespace pixfuse {

gpu::SceneConstants scene_constants(const Format &format);
// For the conversion's crop of `planes`, but without the addresses of the state and the table.
gpu::SceneParams scene_params(const Conversion &conversion, const pixfuse_planes &planes);

class SceneMeter {
public:
    // `transfer` is that of the samples, which under Dolby Vision is not the conversion's.
    SceneMeter(Device &device, const Format &format, pixfuse_transfer transfer, Tables &tables);

    // `state` is a gpu::SceneState. Gives the address of the curve in it.
    const gpu::u8 *queue(const Conversion &conversion, const pixfuse_planes &planes, const gpu::u8 *tables,
                         gpu::u8 *state, CUstream stream) const;

private:
    std::shared_ptr<const Kernel> kernel_;
    int brightness_offset_;
};

} // namespace pixfuse
