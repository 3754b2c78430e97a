/* Xcursor files, as the Xcursor(3) manual page lays them out. */
#ifndef PIXFUSE_FILTERS_CURSOR_XCURSOR_H
#define PIXFUSE_FILTERS_CURSOR_XCURSOR_H

#include <pixfuse.h>

#include "text.h"

#define CURSOR_FILE_MAX_BYTES (64 << 20)
#define CURSOR_FILE_MAX_IMAGES 4096

/* The images of one nominal size, in order, are an animation. */
typedef struct CursorImage {
    pixfuse_cursor_shape shape;
    int hot_x, hot_y;
    int nominal_size;
    uint32_t delay_ms;
} CursorImage;

/* Gives the number of images, at least 1. They point into `file`, and the array is for av_free(). */
int ff_cursor_xcursor_parse(const uint8_t *file, size_t size, CursorImage **images, CursorWhy *why);

#endif
