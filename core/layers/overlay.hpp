// The C API's overlay: a picture to draw, and all that is worth keeping for as long as that picture stays.
#pragma once

#include <optional>

#include "core/layers/canvas.hpp"
#include "core/layers/device_picture.hpp"
#include "core/layers/overlay_plan.hpp"
#include "core/plan/plan.hpp"

struct pixfuse_overlay {
    pixfuse_overlay(pixfuse::Device &device, pixfuse::KernelChooser &chooser);

    void set_picture(const pixfuse_overlay_picture &picture);
    // These refuse what draw() would.
    bool touches(const pixfuse_desc &canvas, const pixfuse_layer &layer) const;
    void check_apart_from(const pixfuse::Canvas &canvas) const;
    // For a canvas and a layer that have been checked.
    void draw(const pixfuse::Canvas &canvas, const pixfuse_layer &layer, CUstream stream);

private:
    enum class Scan { not_drawn_yet, due, done };

    // The picture as the layer has it drawn.
    pixfuse_desc drawn_desc(const pixfuse_layer &layer) const;
    bool is_converted(const pixfuse_desc &drawn) const;
    pixfuse::gpu::Box bounds_on(const pixfuse_desc &canvas, const pixfuse_layer &layer) const;

    // Each brings something on the device up to date.
    const pixfuse_planes &on_device(bool is_scaled, CUstream stream);
    const pixfuse_planes &prepared(const pixfuse_desc &drawn, CUstream stream);
    void follow(const pixfuse::OverlayRecipe &recipe, CUstream stream);
    void use_found_box(pixfuse::gpu::LayerParams &params, const pixfuse_desc &drawn, CUstream stream);

    pixfuse::Device &device_;
    pixfuse::KernelChooser &chooser_;
    pixfuse_overlay_picture picture_{};
    pixfuse::gpu::Box known_box_{}; // all that is visible lies within it

    pixfuse::DevicePicture uploaded_;
    std::optional<pixfuse::gpu::Box> uploaded_box_;
    std::unique_ptr<pixfuse_plan> scaler_;
    pixfuse::DevicePicture scaled_;
    bool is_scaled_ = false; // `scaled_` holds this picture, as `scaler_` makes it

    pixfuse::OverlayRecipe recipe_{};
    std::optional<pixfuse::OverlayPlan> plan_;
    pixfuse::DeviceBuffer tables_;
    std::shared_ptr<const pixfuse::Kernel> kernel_;

    Scan scan_ = Scan::not_drawn_yet;
    std::array<int, 2> scan_size_{};
    pixfuse::DeviceBuffer found_box_;
};
