#include "core/layers/layers.hpp"

#include "core/layers/cursor.hpp"
#include "core/layers/overlay.hpp"
#include "core/picture/config.hpp"
#include "core/runtime/error.hpp"

namespace pixfuse {

std::span<const pixfuse_layer> layers_of(const pixfuse_layer *layers, int count)
{
    check_range("the number of layers", count, 0, PIXFUSE_MAX_LAYERS);
    PIXFUSE_REQUIRE(layers || !count, "`layers` is null");
    return {layers, size_t(count)};
}

bool layer_touches(const pixfuse_layer &layer, const pixfuse_desc &desc)
{
    check_reserved("the layer's ", layer.reserved);
    PIXFUSE_REQUIRE(!layer.overlay != !layer.cursor, "a layer needs either an overlay or a cursor, and this has %s",
                    layer.overlay ? "both" : "neither");
    if (layer.overlay)
        return layer.overlay->touches(desc, layer);
    PIXFUSE_REQUIRE(layer.cursor_state, "the layer has a cursor and no cursor_state");
    PIXFUSE_REQUIRE(!layer.x && !layer.y && !layer.width && !layer.height && layer.transparency == 0 &&
                        layer.white == 0,
                    "a cursor's position, size, transparency and white belong in its cursor_state, not in the layer");
    return layer.cursor->touches(desc, *layer.cursor_state);
}

void check_layers(std::span<const pixfuse_layer> layers, const Canvas &canvas)
{
    canvas_format(canvas.desc);
    canvas.check();
    for (size_t i = 0; i < layers.size(); i++)
        try {
            layer_touches(layers[i], canvas.desc);
            if (layers[i].overlay)
                layers[i].overlay->check_apart_from(canvas);
        } catch (const Error &refusal) {
            if (layers.size() == 1)
                throw;
            fail(refusal.details.status, "layer %zu: %s", i, refusal.what());
        }
}

void draw_layers(std::span<const pixfuse_layer> layers, Canvas canvas, CUstream stream)
{
    for (const pixfuse_layer &layer : layers) {
        if (layer.overlay)
            layer.overlay->draw(canvas, layer, stream);
        else
            layer.cursor->draw(canvas, *layer.cursor_state, stream);
        canvas.src = nullptr;
    }
}

} // namespace pixfuse
