// What can be decided about drawing an overlay without a GPU. docs/pixels.md, "Layers", has the rules.
#pragma once

#include "core/runtime/tables.hpp"
#include "cuda/abi/layer.hpp"
#include "pixfuse.h"

namespace pixfuse {

// Everything that an overlay's kernel and tables depend on. It has no padding, so that memcmp compares it.
struct OverlayRecipe {
    pixfuse_desc picture, canvas; // the picture as it is drawn, after any scaling
    int premultiplied, canvas_premultiplied;
    float white;
    int aligned, canvas_aligned;
};

struct OverlayPlan {
    // Refuses a picture that cannot be converted to the canvas's colour.
    explicit OverlayPlan(const OverlayRecipe &recipe);

    gpu::LayerConstants constants{};
    gpu::Params params{};
    Tables tables;
};

// The conversion from the picture's colour to the canvas's, at the picture's size.
pixfuse_config overlay_conversion(const pixfuse_desc &picture, const pixfuse_desc &canvas);

} // namespace pixfuse
