#include "shapes.h"

#include <math.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/error.h"
#include "libavutil/mem.h"

static void free_decoded(DecodedShape *shape)
{
    ff_cursor_shape_free(&shape->text);
    av_freep(&shape->pixels);
}

static CursorImage image_of(const CursorShapeText *text, const uint8_t *pixels)
{
    return (CursorImage){
        .shape = {.format = text->format, .width = text->width, .height = text->height, .data = pixels},
        .hot_x = text->hot_x,
        .hot_y = text->hot_y};
}

static int replace_decoded(CursorShapes *shapes, DecodedShape *slot, const CursorShapeText *text, CursorWhy *why)
{
    DecodedShape decoded = {0};
    int ret = ff_cursor_shape_decode(text, &decoded.pixels, why);
    if (ret >= 0)
        ret = ff_cursor_shape_copy(&decoded.text, text);
    if (ret < 0) {
        free_decoded(&decoded);
        return ret;
    }
    const CursorImage image = image_of(text, decoded.pixels);
    decoded.in_folder = ff_cursor_folder_find_image(&shapes->folder, &image);
    if (shapes->given.data == slot->pixels)
        shapes->given.data = NULL;
    free_decoded(slot);
    *slot = decoded;
    return 0;
}

/* The slot with this id, or else an empty one, or else NULL. */
static DecodedShape *find_slot(CursorShapes *shapes, const char *id)
{
    for (int i = 0; i < CURSOR_MAX_REGISTERED; i++)
        if (!shapes->registered[i].pixels || !strcmp(shapes->registered[i].text.id, id))
            return &shapes->registered[i];
    return NULL;
}

int ff_cursor_shapes_load(CursorShapes *shapes, const char *path, CursorWhy *why)
{
    CursorTheme theme = {0};
    const int ret = *path ? ff_cursor_theme_load(&theme, path, why) : 0;
    if (ret < 0)
        return ret;
    ff_cursor_theme_free(&shapes->file);
    shapes->file = theme;
    shapes->given.data = NULL;
    return 0;
}

int ff_cursor_shapes_register(CursorShapes *shapes, const char *definition, CursorWhy *why)
{
    CursorShapeText text;
    CursorSpan id_word, data_word;
    if (ff_cursor_read_shape(ff_cursor_span(definition), &text, &id_word, &data_word, why) < 0)
        return AVERROR_INVALIDDATA;

    char id[CURSOR_MAX_ID + 1];
    av_strlcpy(id, id_word.begin, ff_cursor_span_size(id_word) + 1);
    DecodedShape *slot = find_slot(shapes, id);
    if (!slot)
        return ff_cursor_refuse(why, "there are %d shapes already; use one of their ids again", CURSOR_MAX_REGISTERED);

    char *data = av_strndup(data_word.begin, ff_cursor_span_size(data_word));
    text.id = id;
    text.data = data;
    const int ret = data ? replace_decoded(shapes, slot, &text, why) : AVERROR(ENOMEM);
    av_free(data);
    if (ret >= 0)
        shapes->last_registered = slot;
    return ret;
}

/* Leaves `image` and `match` alone unless the metadata or a command has given a shape. */
static int find_decoded(CursorShapes *shapes, const CursorShapeText *metadata, CursorImage *image, CursorMatch *match,
                        CursorWhy *why)
{
    if (metadata->data) {
        DecodedShape *known = &shapes->from_metadata;
        const int ret = ff_cursor_shape_is(metadata, &known->text) ? 0 : replace_decoded(shapes, known, metadata, why);
        *image = image_of(metadata, known->pixels);
        *match = known->in_folder;
        return ret;
    }
    const DecodedShape *registered = metadata->id ? find_slot(shapes, metadata->id) : shapes->last_registered;
    if (registered && registered->pixels) {
        *image = image_of(&registered->text, registered->pixels);
        *match = registered->in_folder;
    }
    return 0;
}

static pixfuse_cursor_format with_alpha(pixfuse_cursor_format format, int alpha)
{
    if (alpha == CURSOR_ALPHA_AUTO || format == PIXFUSE_CURSOR_MONO || format == PIXFUSE_CURSOR_MASKED_BGRA)
        return format;
    if (format == PIXFUSE_CURSOR_BGRA || format == PIXFUSE_CURSOR_BGRA_PREMUL)
        return alpha == CURSOR_ALPHA_STRAIGHT ? PIXFUSE_CURSOR_BGRA : PIXFUSE_CURSOR_BGRA_PREMUL;
    return alpha == CURSOR_ALPHA_STRAIGHT ? PIXFUSE_CURSOR_RGBA : PIXFUSE_CURSOR_RGBA_PREMUL;
}

/* For a shape that the theme does not have pixel for pixel. With no shape and no name, this is the theme's arrow. */
static CursorMatch match_by_name(const CursorFolder *folder, const char *name, const CursorImage *image,
                                 int64_t time_ms)
{
    CursorMatch match = {ff_cursor_folder_find_name(folder, name), image->shape.height, time_ms};

    for (int i = 0; i < 2 && !match.sizes && !image->shape.data; i++)
        match.sizes = ff_cursor_folder_find_name(folder, i ? "left_ptr" : "default");
    for (int i = 0; match.sizes && i < match.sizes->count; i++)
        if (match.sizes->images[i].shape.height == image->shape.height)
            match.size = match.sizes->images[i].nominal_size;
    return match;
}

int ff_cursor_shapes_apply(CursorShapes *shapes, const CursorShapeOptions *options, const CursorShapeText *metadata,
                           const char *name, int64_t time_ms, pixfuse_cursor *cursor, pixfuse_cursor_state *state,
                           CursorWhy *why)
{
    CursorImage image = {0};
    CursorMatch match = {shapes->file.count ? &shapes->file : NULL, 0, time_ms};
    int ret = match.sizes ? 0 : find_decoded(shapes, metadata, &image, &match, why);
    if (!match.sizes)
        match = match_by_name(&shapes->folder, name, &image, time_ms);
    if (ret >= 0 && !image.shape.data && !match.sizes) {
        ret = shapes->arrow.count ? 0 : ff_cursor_theme_arrow(&shapes->arrow);
        match.sizes = &shapes->arrow;
    }
    if (ret < 0)
        return ret;

    double *t = state->transform, texel_size = 1;
    if (match.sizes)
        image = *ff_cursor_theme_pick(match.sizes, options->size ? options->size : match.size,
                                      fmax(hypot(t[0], t[2]), hypot(t[1], t[3])), match.time_ms, &texel_size);
    for (int i = 0; i < 4; i++)
        t[i] *= texel_size;
    state->hot_x = options->hot_x < 0 ? image.hot_x : options->hot_x / texel_size;
    state->hot_y = options->hot_y < 0 ? image.hot_y : options->hot_y / texel_size;

    pixfuse_cursor_shape *shape = &image.shape, *given = &shapes->given;
    shape->format = with_alpha(shape->format, options->alpha);
    if (shape->data == given->data && shape->format == given->format && shape->width == given->width &&
        shape->height == given->height)
        return 0;
    pixfuse_error error;
    if (pixfuse_cursor_set_shape(cursor, shape, &error))
        return error.status == PIXFUSE_ERROR_MEMORY ? AVERROR(ENOMEM) : ff_cursor_refuse(why, "%s", error.message);
    *given = *shape;
    return 0;
}

void ff_cursor_shapes_free(CursorShapes *shapes)
{
    ff_cursor_theme_free(&shapes->file);
    ff_cursor_theme_free(&shapes->arrow);
    ff_cursor_folder_free(&shapes->folder);
    free_decoded(&shapes->from_metadata);
    for (int i = 0; i < CURSOR_MAX_REGISTERED; i++)
        free_decoded(&shapes->registered[i]);
}
