/* The lavfi.cursor.* keys of a frame's metadata. docs/cursor.md defines them. */
#ifndef PIXFUSE_FILTERS_CURSOR_METADATA_H
#define PIXFUSE_FILTERS_CURSOR_METADATA_H

#include <pixfuse.h>

#include "libavutil/dict.h"

#include "cursor_text.h"

#define CURSOR_KEY(name) "lavfi.cursor." name
#define CURSOR_MAX_ID 63

enum { CURSOR_LEFT = 1, CURSOR_RIGHT = 4, CURSOR_ALL_BUTTONS = 255 };

/* What a position is measured in. All 0 means the frame's own pixels. */
typedef struct CursorSpace {
    double ref[2];
    double transform[8]; /* from the desktop to `ref`, as 2 rows of 3; then the desktop's size */
    double clip[4];      /* x, y, width, height */
    int has_clip;
} CursorSpace;

/* A shape as text. Its strings belong to whatever was parsed. */
typedef struct CursorShapeText {
    const char *id;   /* or NULL */
    const char *data; /* base64, or NULL; parsing does not look at it */
    pixfuse_cursor_format format;
    int width, height, hot_x, hot_y;
} CursorShapeText;

typedef struct CursorMetadata {
    int has_position;
    double x, y;
    CursorSpace space;
    int visible, buttons, drawn;
    int64_t clicks; /* -1 if not given */
    CursorShapeText shape;
} CursorMetadata;

/* Allocates nothing. A dictionary without cursor keys gives the defaults. */
int ff_cursor_metadata_read(const AVDictionary *metadata, CursorMetadata *cursor, CursorWhy *why);
/* Replaces all cursor keys. With a NULL `cursor` it removes them. */
int ff_cursor_metadata_write(AVDictionary **metadata, const CursorMetadata *cursor);

/* Takes the cursor through a conversion, whose pixfuse_config_transform() is `m`. Bad metadata is left alone. */
int ff_cursor_metadata_transform(AVDictionary **metadata, const pixfuse_config *config, const double m[6]);

/* The cursor in a frame's pixels. */
typedef struct CursorPlace {
    double x, y;
    double transform[4]; /* as in pixfuse_cursor_state */
    double clip[4];      /* left, top, right, bottom */
} CursorPlace;

/* `src_rect` is the x, y, width and height of the desktop that a software crop left, or has a width of 0. */
CursorPlace ff_cursor_metadata_place(const CursorMetadata *cursor, const int src_rect[4], int width, int height);

/* These read the values that metadata, tracks and commands share. */
int ff_cursor_read_transform(CursorSpan text, CursorSpace *space, CursorWhy *why);
int ff_cursor_read_clip(CursorSpan text, CursorSpace *space, CursorWhy *why);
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
