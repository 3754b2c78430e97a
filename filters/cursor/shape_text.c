#include "shape_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/base64.h"
#include "libavutil/common.h"
#include "libavutil/crc.h"
#include "libavutil/mem.h"

static const char *const format_names[] = {"bgra_premul", "rgba_premul", "bgra", "rgba", "mono", "masked_bgra"};

const char *ff_cursor_format_name(pixfuse_cursor_format format) { return format_names[format]; }

int ff_cursor_read_geometry(const CursorSpan words[5], CursorShapeText *shape, CursorWhy *why)
{
    size_t format = 0;
    while (format < FF_ARRAY_ELEMS(format_names) && !ff_cursor_span_is(words[0], format_names[format]))
        format++;
    if (format == FF_ARRAY_ELEMS(format_names))
        return ff_cursor_refuse(
            why, "the shape's format is '%.*s'; use bgra_premul, rgba_premul, bgra, rgba, mono or masked_bgra",
            CURSOR_QUOTE(words[0]));
    shape->format = format;

    static const char *const names[] = {"w", "h", "hot_x", "hot_y"};
    int *const fields[] = {&shape->width, &shape->height, &shape->hot_x, &shape->hot_y};
    for (int i = 0; i < 4; i++) {
        const int min = i < 2 ? 1 : -PIXFUSE_CURSOR_MAX_SIZE;
        double value;
        if (!ff_cursor_read_integer(words[i + 1], min, PIXFUSE_CURSOR_MAX_SIZE, &value))
            return ff_cursor_refuse(why, "the shape's %s is '%.*s', not a whole number from %d to %d", names[i],
                                    CURSOR_QUOTE(words[i + 1]), min, PIXFUSE_CURSOR_MAX_SIZE);
        *fields[i] = (int)value;
    }
    return 0;
}

int ff_cursor_read_shape(CursorSpan text, CursorShapeText *shape, CursorSpan *id, CursorSpan *data, CursorWhy *why)
{
    CursorSpan words[8];
    for (int i = 0; i < 8; i++)
        words[i] = ff_cursor_next_word(&text);
    if (!ff_cursor_span_size(words[6]) || ff_cursor_span_size(words[7]))
        return ff_cursor_refuse(why, "a shape takes seven words: NAME FORMAT W H HOT_X HOT_Y BASE64");
    if (ff_cursor_span_size(words[0]) > CURSOR_MAX_ID)
        return ff_cursor_refuse(why, "the shape's name is longer than %d bytes", CURSOR_MAX_ID);
    *shape = (CursorShapeText){0};
    *id = words[0];
    *data = words[6];
    return ff_cursor_read_geometry(words + 1, shape, why);
}

int ff_cursor_shape_decode(const CursorShapeText *shape, uint8_t **pixels, CursorWhy *why)
{
    const int bytes = shape->height * (shape->format == PIXFUSE_CURSOR_MONO ? (shape->width + 7) / 8 * 2 //
                                                                            : shape->width * 4);
    /* With one byte to spare, data that is too long shows. */
    *pixels = av_malloc(bytes + 1);
    if (!*pixels)
        return AVERROR(ENOMEM);
    const int found = av_base64_decode(*pixels, shape->data, bytes + 1);
    if (found == bytes)
        return bytes;
    av_freep(pixels);
    if (found < 0)
        return ff_cursor_refuse(why, "the shape's data is not base64");
    return ff_cursor_refuse(why, "the shape's data is too %s: %dx%d %s takes %d bytes",
                            found < bytes ? "short" : "long", shape->width, shape->height, format_names[shape->format],
                            bytes);
}

void ff_cursor_shape_checksum(const CursorShapeText *shape, char id[9])
{
    const AVCRC *table = av_crc_get_table(AV_CRC_32_IEEE_LE);
    char geometry[64];
    const int size = snprintf(geometry, sizeof(geometry), "%s %d %d %d %d ", format_names[shape->format], shape->width,
                              shape->height, shape->hot_x, shape->hot_y);
    const uint32_t start = av_crc(table, UINT32_MAX, (const uint8_t *)geometry, size);
    snprintf(id, 9, "%08" PRIx32, av_crc(table, start, (const uint8_t *)shape->data, strlen(shape->data)));
}

int ff_cursor_shape_is(const CursorShapeText *shape, const CursorShapeText *known)
{
    if (!known->data || shape->format != known->format || shape->width != known->width ||
        shape->height != known->height)
        return 0;
    return shape->id && known->id ? !strcmp(shape->id, known->id) : !strcmp(shape->data, known->data);
}

int ff_cursor_shape_copy(CursorShapeText *copy, const CursorShapeText *shape)
{
    *copy = *shape;
    copy->id = av_strdup(shape->id);
    copy->data = av_strdup(shape->data);
    if (copy->data && (copy->id || !shape->id))
        return 0;
    ff_cursor_shape_free(copy);
    return AVERROR(ENOMEM);
}

void ff_cursor_shape_free(CursorShapeText *shape)
{
    av_freep(&shape->id);
    av_freep(&shape->data);
}
