// The C API's cursor: it keeps the kernel and the shape on the device from one draw to the next.
#pragma once

#include "core/layers/canvas.hpp"
#include "core/layers/cursor_colour.hpp"
#include "core/layers/cursor_shape.hpp"
#include "core/runtime/buffer.hpp"

struct pixfuse_cursor {
    explicit pixfuse_cursor(pixfuse::Device &device) : device_(device), texels_(device) {}

    void set_shape(const pixfuse_cursor_shape &shape);
    // Refuses what draw() would, but for the planes.
    bool touches(const pixfuse_desc &desc, const pixfuse_cursor_state &state) const;
    // On a canvas that has been checked.
    void draw(const pixfuse::Canvas &canvas, const pixfuse_cursor_state &state, CUstream stream);

private:
    enum class Uploaded { nothing, as_given, converted };

    void add_colours(pixfuse::gpu::CursorParams &params, const pixfuse_desc &desc, const pixfuse_cursor_state &state,
                     CUstream stream);
    void upload(Uploaded form, CUstream stream);

    pixfuse::Device &device_;
    pixfuse::CursorShape shape_;
    pixfuse::CursorLight light_;
    pixfuse::DeviceBuffer texels_;
    Uploaded uploaded_ = Uploaded::nothing;
    pixfuse::gpu::LayerConstants constants_{}; // of `kernel_`
    std::shared_ptr<const pixfuse::Kernel> kernel_;
};
