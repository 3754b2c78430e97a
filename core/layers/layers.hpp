// A list of layers of either kind.
#pragma once

#include <span>

#include "core/layers/canvas.hpp"

namespace pixfuse {

// Refuses a count that is out of range, or a null list.
std::span<const pixfuse_layer> layers_of(const pixfuse_layer *layers, int count);

// Refuses a layer that is wrong, or gives whether it would change the picture.
bool layer_touches(const pixfuse_layer &layer, const pixfuse_desc &desc);
// Refuses the canvas or any of the layers.
void check_layers(std::span<const pixfuse_layer> layers, const Canvas &canvas);
// For what has been checked. The first layer's launch makes any copy.
void draw_layers(std::span<const pixfuse_layer> layers, Canvas canvas, CUstream stream);

} // namespace pixfuse
