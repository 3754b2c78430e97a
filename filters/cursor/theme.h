/* A cursor in all its sizes and animation steps: from an Xcursor file, from a PNG, or the built-in arrow. */
#ifndef PIXFUSE_FILTERS_CURSOR_THEME_H
#define PIXFUSE_FILTERS_CURSOR_THEME_H

#include "xcursor.h"

typedef struct CursorTheme {
    uint8_t *pixels; /* what the images point into */
    CursorImage *images;
    int count;
} CursorTheme;

/* After a failure these leave the theme empty. */
int ff_cursor_theme_load(CursorTheme *theme, const char *path, CursorWhy *why);
int ff_cursor_theme_arrow(CursorTheme *theme);
void ff_cursor_theme_free(CursorTheme *theme);

/* Picks the image for a cursor of nominal `size` (0 for the theme's nearest to 24) that will be enlarged by `zoom`.
 * `*texel_size` becomes the width of its pixels in those of the cursor before zooming. */
const CursorImage *ff_cursor_theme_pick(const CursorTheme *theme, int size, double zoom, int64_t time_ms,
                                        double *texel_size);

#endif
