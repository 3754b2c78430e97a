/* A cursor's shape in base64, as metadata, tracks and commands carry it. */
#ifndef PIXFUSE_FILTERS_CURSOR_SHAPE_TEXT_H
#define PIXFUSE_FILTERS_CURSOR_SHAPE_TEXT_H

#include <pixfuse.h>

#include "text.h"

#define CURSOR_MAX_ID 63

/* Its strings belong to whatever was parsed. */
typedef struct CursorShapeText {
    const char *id;   /* or NULL */
    const char *data; /* base64, or NULL; parsing does not look at it */
    pixfuse_cursor_format format;
    int width, height, hot_x, hot_y;
} CursorShapeText;

/* The words are FORMAT W H HOT_X HOT_Y. */
int ff_cursor_read_geometry(const CursorSpan words[5], CursorShapeText *shape, CursorWhy *why);
/* "ID FORMAT W H HOT_X HOT_Y BASE64". The shape's strings stay NULL. */
int ff_cursor_read_shape(CursorSpan text, CursorShapeText *shape, CursorSpan *id, CursorSpan *data, CursorWhy *why);

const char *ff_cursor_format_name(pixfuse_cursor_format format);
/* Makes tightly packed rows, for av_free(), and gives their size. */
int ff_cursor_shape_decode(const CursorShapeText *shape, uint8_t **pixels, CursorWhy *why);
/* Eight hex digits that follow from the shape's pixels and geometry. */
void ff_cursor_shape_checksum(const CursorShapeText *shape, char id[9]);
/* Whether a shape is the `known` one, which has its data. Equal ids spare comparing the data. */
int ff_cursor_shape_is(const CursorShapeText *shape, const CursorShapeText *known);
/* Gives `copy` strings of its own, which ff_cursor_shape_free() frees. */
int ff_cursor_shape_copy(CursorShapeText *copy, const CursorShapeText *shape);
void ff_cursor_shape_free(CursorShapeText *shape);

#endif
