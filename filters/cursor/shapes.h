/* Decides which shape each frame gets, and gives it to the library when it changes. */
#ifndef PIXFUSE_FILTERS_CURSOR_SHAPES_H
#define PIXFUSE_FILTERS_CURSOR_SHAPES_H

#include "folder.h"
#include "shape_text.h"

#define CURSOR_MAX_REGISTERED 64

enum { CURSOR_ALPHA_AUTO, CURSOR_ALPHA_STRAIGHT, CURSOR_ALPHA_PREMULTIPLIED };

typedef struct CursorShapeOptions {
    int size;
    int hot_x, hot_y; /* or -1 */
    int alpha;
} CursorShapeOptions;

typedef struct DecodedShape {
    CursorShapeText text;
    uint8_t *pixels;
    CursorMatch in_folder;
} DecodedShape;

typedef struct CursorShapes {
    CursorTheme file, arrow;
    CursorFolder folder; /* it is loaded before any shape is decoded */
    DecodedShape from_metadata;
    DecodedShape registered[CURSOR_MAX_REGISTERED];
    const DecodedShape *last_registered;
    pixfuse_cursor_shape given; /* what the library has; clear `data` when that is no longer so */
} CursorShapes;

/* An empty path forgets the file. After a failure these two have changed nothing. */
int ff_cursor_shapes_load(CursorShapes *shapes, const char *path, CursorWhy *why);
int ff_cursor_shapes_register(CursorShapes *shapes, const char *definition, CursorWhy *why);

/* Gives `cursor` the frame's shape, sets the state's hotspot, and scales its transform to the shape's pixels.
 * `name` is the shape's in its theme, or NULL. */
int ff_cursor_shapes_apply(CursorShapes *shapes, const CursorShapeOptions *options, const CursorShapeText *metadata,
                           const char *name, int64_t time_ms, pixfuse_cursor *cursor, pixfuse_cursor_state *state,
                           CursorWhy *why);

void ff_cursor_shapes_free(CursorShapes *shapes);

#endif
