// Draws overlays, and holds them against the reference.
#pragma once

#include "conversion.hpp"

namespace pixfuse::test {

pixfuse_desc desc_of(std::string_view format, int width, int height);
Picture copy_of(const Picture &picture);

// An overlay with its picture, and the layer that draws it.
struct Scene {
    explicit Scene(Picture own, bool on_host = false, bool premultiplied = false);

    // After `picture` has changed.
    void set_picture();
    // Each draws and judges. With `src`, the canvas becomes a copy of that.
    void check(Picture &canvas, const Picture *src = nullptr, bool canvas_premultiplied = false) const;
    // For a layer that scales: `drawn` is what the picture should become.
    void check_as(const Picture &drawn, Picture &canvas, const Picture *src = nullptr,
                  bool canvas_premultiplied = false) const;

    Picture picture;
    pixfuse_overlay_picture given{};
    Overlay overlay;
    pixfuse_layer layer{};
};

} // namespace pixfuse::test
