// The picture that layers are drawn on, and the part of a launch that is the same for every kind of layer.
#pragma once

#include "core/picture/format.hpp"
#include "core/runtime/kernel.hpp"
#include "cuda/abi/layer.hpp"

namespace pixfuse {

struct Canvas {
    pixfuse_desc desc;
    bool premultiplied;
    const pixfuse_planes *src; // null to draw in place
    const pixfuse_planes &dst;

    // Refuses planes that are wrong.
    void check() const;
    bool is_aligned() const;
};

// Refuses a description that is wrong, or a picture that nothing can be drawn on.
const Format &canvas_format(const pixfuse_desc &desc);

bool is_empty(const gpu::Box &box);

// Fills in the canvas's layout and siting, and the tiling for the kind of layer that `k` has.
void plan_canvas(gpu::LayerConstants &k, const pixfuse_desc &desc, bool aligned);

// Fills in the pictures and the blocks, for the bounds that `params` has. The grid is empty if there is nothing to do.
LaunchShape address_canvas(gpu::LayerParams &params, const gpu::LayerConstants &k, const Canvas &canvas);

// How much of the params the kernel reads.
size_t layer_param_bytes(const gpu::LayerConstants &k);
int layer_registers(const gpu::LayerConstants &k);
std::shared_ptr<const Kernel> load_layer_kernel(Device &device, const gpu::LayerConstants &k);

} // namespace pixfuse
