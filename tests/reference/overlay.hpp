// An overlay drawn on a canvas, by the "Layers" section of docs/pixels.md. All planes are in host memory.
#pragma once

#include "reference.hpp"

namespace pixfuse::reference {

struct Drawing {
    pixfuse_desc canvas;
    bool canvas_premultiplied;
    pixfuse_overlay_picture picture; // at the size that it is drawn
    pixfuse_layer layer;
};

// Samples that nothing covers must be as they were. Judges the whole canvas, or `window` of it.
Verdict compare(const Drawing &drawing, const pixfuse_planes &before, const pixfuse_planes &after,
                std::optional<Rect> window = {});

} // namespace pixfuse::reference
