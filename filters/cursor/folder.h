/* A whole Xcursor theme, which has a file for each cursor. It gives a recorded shape its larger sizes. */
#ifndef PIXFUSE_FILTERS_CURSOR_FOLDER_H
#define PIXFUSE_FILTERS_CURSOR_FOLDER_H

#include "theme.h"

#define CURSOR_FOLDER_MAX_FILES 1024
#define CURSOR_FOLDER_MAX_BYTES (512 << 20)

typedef struct CursorFolder {
    struct NamedCursor {
        char *name;
        CursorTheme sizes;
    } * cursors;
    int count;
} CursorFolder;

/* A cursor of the theme, and the arguments of ff_cursor_theme_pick() that give the image which was looked for. */
typedef struct CursorMatch {
    const CursorTheme *sizes; /* NULL if there is none */
    int size;
    int64_t time_ms;
} CursorMatch;

/* Takes a theme's folder, or the `cursors` folder in it. After a failure the folder is empty. */
int ff_cursor_folder_load(CursorFolder *folder, const char *path, CursorWhy *why);
void ff_cursor_folder_free(CursorFolder *folder);

/* The cursor that has this very image. */
CursorMatch ff_cursor_folder_find_image(const CursorFolder *folder, const CursorImage *image);
/* NULL if no file has this name. */
const CursorTheme *ff_cursor_folder_find_name(const CursorFolder *folder, const char *name);

#endif
