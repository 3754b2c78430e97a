/* The lavfi.cursor.* keys of a frame's metadata. docs/cursor.md defines them. */
#ifndef PIXFUSE_FILTERS_CURSOR_METADATA_H
#define PIXFUSE_FILTERS_CURSOR_METADATA_H

#include <pixfuse.h>

#include "libavutil/dict.h"

#include "shape_text.h"

#define CURSOR_KEY(name) "lavfi.cursor." name

enum { CURSOR_LEFT = 1, CURSOR_RIGHT = 4, CURSOR_ALL_BUTTONS = 255 };

/* What a position is measured in. All 0 means the frame's own pixels. */
typedef struct CursorSpace {
    double ref[2];
    double transform[8]; /* from the desktop to `ref`, as 2 rows of 3; then the desktop's size */
    double clip[4];      /* x, y, width, height */
    int has_clip;
} CursorSpace;

typedef struct CursorMetadata {
    int has_position;
    double x, y;
    CursorSpace space;
    int visible, buttons, drawn;
    int64_t clicks;    /* -1 if not given */
    int click_history; /* 0 if not given */
    CursorShapeText shape;
} CursorMetadata;

/* A click history has a decimal digit for each of the latest presses, with the latest last: 113 is left, left, right.
 */
enum { CURSOR_HISTORY_LENGTH = 9, CURSOR_MAX_HISTORY = 888888888 };

/* Adds a press of each button in the mask. */
int ff_cursor_history_add(int history, int buttons);
/* The mask of the button that went down `age` presses before the latest, or 0 if the history does not say. */
int ff_cursor_history_button(int history, int age);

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

/* These read the values that metadata and tracks share. */
int ff_cursor_read_transform(CursorSpan text, CursorSpace *space, CursorWhy *why);
int ff_cursor_read_clip(CursorSpan text, CursorSpace *space, CursorWhy *why);

#endif
