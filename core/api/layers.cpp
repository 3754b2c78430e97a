// The C functions for overlays, cursors and layers.
#include "core/layers/layers.hpp"

#include "core/api/arguments.hpp"
#include "core/api/context.hpp"
#include "core/layers/cursor.hpp"
#include "core/layers/overlay.hpp"

using namespace pixfuse;

pixfuse_status pixfuse_overlay_create(pixfuse_context *context, pixfuse_overlay **overlay, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        given(overlay, "overlay") = nullptr;
        pixfuse_context &owner = given(context, "context");
        *overlay = new pixfuse_overlay(owner.device, owner.chooser);
    });
}

pixfuse_status pixfuse_overlay_set_picture(pixfuse_overlay *overlay, const pixfuse_overlay_picture *picture,
                                           pixfuse_error *error)
{
    return guarded(__func__, error, [&] { given(overlay, "overlay").set_picture(given(picture, "picture")); });
}

void pixfuse_overlay_destroy(pixfuse_overlay *overlay) { delete overlay; }

pixfuse_status pixfuse_layer_touches(const pixfuse_layer *layer, const pixfuse_desc *desc, int *touches,
                                     pixfuse_error *error)
{
    return guarded(__func__, error,
                   [&] { given(touches, "touches") = layer_touches(given(layer, "layer"), given(desc, "desc")); });
}

pixfuse_status pixfuse_layers_draw(const pixfuse_layer *layers, int count, const pixfuse_desc *desc, int premultiplied,
                                   const pixfuse_planes *src, const pixfuse_planes *dst, void *stream,
                                   pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        PIXFUSE_REQUIRE(count != 0, "there is no layer to draw; pixfuse_convert copies a picture");
        const Canvas canvas{given(desc, "desc"), premultiplied != 0, src, given(dst, "dst")};
        check_layers(layers_of(layers, count), canvas);
        draw_layers(layers_of(layers, count), canvas, static_cast<CUstream>(stream));
    });
}

pixfuse_status pixfuse_cursor_create(pixfuse_context *context, pixfuse_cursor **cursor, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        PIXFUSE_REQUIRE(cursor, "pixfuse_cursor_create needs a place for the cursor");
        *cursor = nullptr;
        PIXFUSE_REQUIRE(context, "pixfuse_cursor_create needs a context");
        *cursor = std::make_unique<pixfuse_cursor>(context->device).release();
    });
}

pixfuse_status pixfuse_cursor_set_shape(pixfuse_cursor *cursor, const pixfuse_cursor_shape *shape, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        PIXFUSE_REQUIRE(cursor && shape, "pixfuse_cursor_set_shape got a null %s", cursor ? "shape" : "cursor");
        cursor->set_shape(*shape);
    });
}

pixfuse_status pixfuse_cursor_touches(const pixfuse_cursor *cursor, const pixfuse_desc *desc,
                                      const pixfuse_cursor_state *state, int *touches, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        PIXFUSE_REQUIRE(cursor && desc && state && touches, "pixfuse_cursor_touches got a null argument");
        *touches = cursor->touches(*desc, *state);
    });
}

pixfuse_status pixfuse_cursor_draw(pixfuse_cursor *cursor, const pixfuse_desc *desc, const pixfuse_cursor_state *state,
                                   const pixfuse_planes *src, const pixfuse_planes *dst, void *stream,
                                   pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        PIXFUSE_REQUIRE(cursor && desc && state && dst, "pixfuse_cursor_draw got a null argument other than src");
        cursor_target_format(*desc);
        const Canvas canvas{*desc, false, src, *dst};
        canvas.check();
        cursor->draw(canvas, *state, static_cast<CUstream>(stream));
    });
}

void pixfuse_cursor_destroy(pixfuse_cursor *cursor) { delete cursor; }
