#include "folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/error.h"
#include "libavutil/mem.h"

/* Themes also hold index files and links that lead nowhere, so whatever is not an Xcursor file is left out. */
static int add_file(CursorFolder *folder, const char *directory, const char *name, size_t *bytes)
{
    struct NamedCursor cursor = {.name = av_strdup(name)};
    char *path = av_append_path_component(directory, name);
    CursorWhy ignored;
    int ret = path && cursor.name ? ff_cursor_theme_load(&cursor.sizes, path, &ignored) : AVERROR(ENOMEM);

    av_free(path);
    if (ret >= 0 && cursor.sizes.images->nominal_size) {
        for (int i = 0; i < cursor.sizes.count; i++)
            *bytes += (size_t)cursor.sizes.images[i].shape.width * cursor.sizes.images[i].shape.height * 4;
        folder->cursors[folder->count++] = cursor;
        return 0;
    }
    av_free(cursor.name);
    ff_cursor_theme_free(&cursor.sizes);
    return ret == AVERROR(ENOMEM) ? ret : 0;
}

static int add_files(CursorFolder *folder, const char *directory, CursorWhy *why)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return errno == ENOMEM ? AVERROR(ENOMEM) : ff_cursor_refuse(why, "%s", av_err2str(AVERROR(errno)));

    size_t bytes = 0;
    int ret = 0, files = 0;
    for (const struct dirent *entry; ret >= 0 && (entry = readdir(listing));) {
        if (*entry->d_name == '.')
            continue;
        if (++files > CURSOR_FOLDER_MAX_FILES || bytes > CURSOR_FOLDER_MAX_BYTES)
            ret = ff_cursor_refuse(why, "it has more than %d files or %d MiB of cursors", CURSOR_FOLDER_MAX_FILES,
                                   CURSOR_FOLDER_MAX_BYTES >> 20);
        else
            ret = add_file(folder, directory, entry->d_name, &bytes);
    }
    closedir(listing);
    return ret;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct NamedCursor *)a)->name, ((const struct NamedCursor *)b)->name);
}

int ff_cursor_folder_load(CursorFolder *folder, const char *path, CursorWhy *why)
{
    char *inner = av_append_path_component(path, "cursors");
    *folder = (CursorFolder){av_calloc(CURSOR_FOLDER_MAX_FILES, sizeof(*folder->cursors)), 0};
    int ret = inner && folder->cursors ? add_files(folder, inner, why) : AVERROR(ENOMEM);

    av_free(inner);
    if (ret != AVERROR(ENOMEM) && !folder->count)
        ret = add_files(folder, path, why);
    if (ret >= 0 && !folder->count)
        ret = ff_cursor_refuse(why, "it has no Xcursor files; name a folder such as /usr/share/icons/Adwaita");
    if (ret < 0) {
        ff_cursor_folder_free(folder);
        return ret;
    }
    qsort(folder->cursors, folder->count, sizeof(*folder->cursors), compare_names);
    return 0;
}

void ff_cursor_folder_free(CursorFolder *folder)
{
    for (int i = 0; i < folder->count; i++) {
        av_free(folder->cursors[i].name);
        ff_cursor_theme_free(&folder->cursors[i].sizes);
    }
    av_free(folder->cursors);
    *folder = (CursorFolder){0};
}

static int is_same(const CursorImage *a, const CursorImage *b)
{
    return a->shape.format == b->shape.format && a->shape.width == b->shape.width &&
           a->shape.height == b->shape.height && a->hot_x == b->hot_x && a->hot_y == b->hot_y &&
           !memcmp(a->shape.data, b->shape.data, (size_t)a->shape.width * a->shape.height * 4);
}

CursorMatch ff_cursor_folder_find_image(const CursorFolder *folder, const CursorImage *image)
{
    for (int i = 0; i < folder->count; i++) {
        const CursorTheme *sizes = &folder->cursors[i].sizes;
        for (int j = 0; j < sizes->count; j++) {
            if (!is_same(&sizes->images[j], image))
                continue;
            CursorMatch match = {sizes, sizes->images[j].nominal_size, 0};
            for (int before = 0; before < j; before++)
                match.time_ms += sizes->images[before].nominal_size == match.size ? sizes->images[before].delay_ms : 0;
            return match;
        }
    }
    return (CursorMatch){0};
}

const CursorTheme *ff_cursor_folder_find_name(const CursorFolder *folder, const char *name)
{
    for (int i = 0; name && i < folder->count; i++)
        if (!strcmp(folder->cursors[i].name, name))
            return &folder->cursors[i].sizes;
    return NULL;
}
