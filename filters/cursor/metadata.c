#include "metadata.h"

#include <math.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/error.h"

/* ---- Values ---- */

int ff_cursor_read_transform(CursorSpan text, CursorSpace *space, CursorWhy *why)
{
    double *t = space->transform;
    if (!ff_cursor_read_numbers(text, 8, t) || fabs(t[0] * t[4] - t[1] * t[3]) < 1e-12 || t[6] < 1 || t[7] < 1)
        return ff_cursor_refuse(why, "the transform is '%.*s', not an invertible 2x3 matrix and then a size",
                                CURSOR_QUOTE(text));
    return 0;
}

int ff_cursor_read_clip(CursorSpan text, CursorSpace *space, CursorWhy *why)
{
    if (!ff_cursor_read_numbers(text, 4, space->clip) || space->clip[2] < 0 || space->clip[3] < 0)
        return ff_cursor_refuse(why, "the clip is '%.*s', not X Y W H", CURSOR_QUOTE(text));
    space->has_clip = 1;
    return 0;
}

int ff_cursor_history_add(int history, int buttons)
{
    const int oldest_place = 100000000; /* 10 to the power of CURSOR_HISTORY_LENGTH - 1 */
    for (int number = 1; buttons; number++, buttons >>= 1)
        if (buttons & 1)
            history = history % oldest_place * 10 + number;
    return history;
}

int ff_cursor_history_button(int history, int age)
{
    while (age--)
        history /= 10;
    return history % 10 ? 1 << (history % 10 - 1) & CURSOR_ALL_BUTTONS : 0;
}

/* ---- Keys ---- */

enum {
    X,
    Y,
    REF_W,
    REF_H,
    VISIBLE,
    BUTTONS,
    CLICKS,
    CLICK_HISTORY,
    DRAWN,
    TRANSFORM,
    CLIP,
    ID,
    FORMAT,
    W,
    H,
    HOT_X,
    HOT_Y,
    DATA,
    KEYS
};

static const struct {
    const char *name;
    double min, max; /* of a whole number */
} keys[KEYS] = {
    [X] = {.name = "x"},
    [Y] = {.name = "y"},
    [REF_W] = {"ref_w", 1, CURSOR_MAX_NUMBER},
    [REF_H] = {"ref_h", 1, CURSOR_MAX_NUMBER},
    [VISIBLE] = {"visible", 0, 1},
    [BUTTONS] = {"buttons", 0, CURSOR_ALL_BUTTONS},
    [CLICKS] = {"clicks", 0, 1e15},
    [CLICK_HISTORY] = {"click_history", 0, CURSOR_MAX_HISTORY},
    [DRAWN] = {"drawn", 0, 1},
    [TRANSFORM] = {.name = "transform"},
    [CLIP] = {.name = "clip"},
    [ID] = {.name = "id"},
    [FORMAT] = {.name = "format"},
    [W] = {.name = "w"},
    [H] = {.name = "h"},
    [HOT_X] = {.name = "hot_x"},
    [HOT_Y] = {.name = "hot_y"},
    [DATA] = {.name = "data"},
};

static void find_keys(const AVDictionary *metadata, const char *values[KEYS])
{
    const size_t prefix = sizeof(CURSOR_KEY("")) - 1;
    for (const AVDictionaryEntry *entry = NULL; (entry = av_dict_iterate(metadata, entry));) {
        if (strncmp(entry->key, CURSOR_KEY(""), prefix) != 0)
            continue;
        const char *name = entry->key + prefix;
        for (int key = 0; key < KEYS; key++)
            if (*name == *keys[key].name && !strcmp(name, keys[key].name))
                values[key] = entry->value;
    }
}

static int read_shape_keys(const char *const values[KEYS], CursorShapeText *shape, CursorWhy *why)
{
    if (values[ID] && av_strnlen(values[ID], CURSOR_MAX_ID + 1) > CURSOR_MAX_ID)
        return ff_cursor_refuse(why, CURSOR_KEY("id") " is longer than %d bytes", CURSOR_MAX_ID);
    shape->id = values[ID];
    shape->data = values[DATA];
    if (!shape->data)
        return 0;

    CursorSpan words[5];
    for (int key = FORMAT; key <= HOT_Y; key++) {
        if (!values[key] && key < HOT_X)
            return ff_cursor_refuse(why, CURSOR_KEY("data") " needs " CURSOR_KEY("%s"), keys[key].name);
        words[key - FORMAT] = ff_cursor_span(values[key] ? values[key] : "0");
    }
    return ff_cursor_read_geometry(words, shape, why);
}

int ff_cursor_metadata_read(const AVDictionary *metadata, CursorMetadata *cursor, CursorWhy *why)
{
    const char *values[KEYS] = {0};
    find_keys(metadata, values);

    double numbers[DRAWN + 1] = {[VISIBLE] = 1, [CLICKS] = -1};
    for (int key = X; key <= DRAWN; key++) {
        if (key <= REF_H && !values[key] && values[key ^ 1])
            return ff_cursor_refuse(why, CURSOR_KEY("%s") " needs " CURSOR_KEY("%s"), keys[key ^ 1].name,
                                    keys[key].name);
        if (!values[key])
            continue;
        const CursorSpan text = ff_cursor_span(values[key]);
        if (key <= Y && !ff_cursor_read_numbers(text, 1, &numbers[key]))
            return ff_cursor_refuse(why, CURSOR_KEY("%s") " is '%.*s', not a number from -1e9 to 1e9", keys[key].name,
                                    CURSOR_QUOTE(text));
        if (key > Y && !ff_cursor_read_integer(text, keys[key].min, keys[key].max, &numbers[key]))
            return ff_cursor_refuse(why, CURSOR_KEY("%s") " is '%.*s', not a whole number from %.0f to %.0f",
                                    keys[key].name, CURSOR_QUOTE(text), keys[key].min, keys[key].max);
    }
    *cursor = (CursorMetadata){
        .has_position = !!values[X],
        .x = numbers[X],
        .y = numbers[Y],
        .space.ref = {numbers[REF_W], numbers[REF_H]},
        .visible = (int)numbers[VISIBLE],
        .buttons = (int)numbers[BUTTONS],
        .drawn = (int)numbers[DRAWN],
        .clicks = (int64_t)numbers[CLICKS],
        .click_history = (int)numbers[CLICK_HISTORY],
    };
    if ((values[TRANSFORM] && ff_cursor_read_transform(ff_cursor_span(values[TRANSFORM]), &cursor->space, why) < 0) ||
        (values[CLIP] && ff_cursor_read_clip(ff_cursor_span(values[CLIP]), &cursor->space, why) < 0))
        return AVERROR_INVALIDDATA;
    return read_shape_keys(values, &cursor->shape, why);
}

/* A NULL value removes the key. `ret` keeps the first failure. */
static void set_text(AVDictionary **metadata, int key, const char *value, int *ret)
{
    char name[32] = CURSOR_KEY("");
    av_strlcat(name, keys[key].name, sizeof(name));
    if (*ret >= 0 && (value || av_dict_get(*metadata, name, NULL, AV_DICT_MATCH_CASE)))
        *ret = av_dict_set(metadata, name, value, AV_DICT_MATCH_CASE);
}

static void set_numbers(AVDictionary **metadata, int key, int count, const double *values, int *ret)
{
    const CursorNumbers numbers = ff_cursor_write_numbers(count, values);
    set_text(metadata, key, count ? numbers.text : NULL, ret);
}

static void set_number(AVDictionary **metadata, int key, double value, int *ret)
{
    set_numbers(metadata, key, 1, &value, ret);
}

static void set_position(AVDictionary **metadata, const CursorMetadata *cursor, int *ret)
{
    const CursorSpace *space = &cursor->space;
    set_number(metadata, X, cursor->x, ret);
    set_number(metadata, Y, cursor->y, ret);
    set_numbers(metadata, REF_W, space->ref[0] > 0, &space->ref[0], ret);
    set_numbers(metadata, REF_H, space->ref[1] > 0, &space->ref[1], ret);
    set_numbers(metadata, TRANSFORM, space->transform[6] > 0 ? 8 : 0, space->transform, ret);
    set_numbers(metadata, CLIP, space->has_clip ? 4 : 0, space->clip, ret);
}

int ff_cursor_metadata_write(AVDictionary **metadata, const CursorMetadata *cursor)
{
    int ret = 0;
    const AVDictionaryEntry *old;
    while (ret >= 0 && (old = av_dict_get(*metadata, CURSOR_KEY(""), NULL, AV_DICT_IGNORE_SUFFIX | AV_DICT_MATCH_CASE)))
        ret = av_dict_set(metadata, old->key, NULL, AV_DICT_MATCH_CASE);
    if (!cursor)
        return ret;

    set_position(metadata, cursor, &ret);
    set_number(metadata, VISIBLE, cursor->visible, &ret);
    set_number(metadata, BUTTONS, cursor->buttons, &ret);
    if (cursor->clicks >= 0)
        set_number(metadata, CLICKS, (double)cursor->clicks, &ret);
    if (cursor->click_history)
        set_number(metadata, CLICK_HISTORY, cursor->click_history, &ret);

    const CursorShapeText *shape = &cursor->shape;
    set_text(metadata, ID, shape->id, &ret);
    if (shape->data) {
        set_text(metadata, FORMAT, ff_cursor_format_name(shape->format), &ret);
        set_number(metadata, W, shape->width, &ret);
        set_number(metadata, H, shape->height, &ret);
        set_number(metadata, HOT_X, shape->hot_x, &ret);
        set_number(metadata, HOT_Y, shape->hot_y, &ret);
        set_text(metadata, DATA, shape->data, &ret);
    }
    return ret;
}

/* ---- Geometry ---- */

static void map_point(const double m[6], double *x, double *y)
{
    const double old_x = *x;
    *x = m[0] * old_x + m[1] * *y + m[2];
    *y = m[3] * old_x + m[4] * *y + m[5];
}

/* Takes the cursor through `m`, leaving `ref` to the caller. */
static void map_cursor(const double m[6], CursorMetadata *cursor)
{
    map_point(m, &cursor->x, &cursor->y);

    double *t = cursor->space.transform;
    const double linear[6] = {m[0], m[1], 0, m[3], m[4], 0};
    map_point(linear, &t[0], &t[3]);
    map_point(linear, &t[1], &t[4]);
    map_point(m, &t[2], &t[5]);

    double *clip = cursor->space.clip;
    map_point(m, &clip[0], &clip[1]);
    map_point(linear, &clip[2], &clip[3]);
    for (int axis = 0; axis < 2; axis++) {
        clip[axis] += fmin(clip[axis + 2], 0);
        clip[axis + 2] = fabs(clip[axis + 2]);
    }
}

/* Restates the cursor in a frame's pixels, with every default filled in. */
static CursorMetadata in_frame(CursorMetadata cursor, int width, int height)
{
    CursorSpace *space = &cursor.space;
    const double ref_w = space->ref[0] > 0 ? space->ref[0] : width, ref_h = space->ref[1] > 0 ? space->ref[1] : height;
    if (space->transform[6] == 0)
        memcpy(space->transform, (double[]){1, 0, 0, 0, 1, 0, ref_w, ref_h}, sizeof(space->transform));
    if (!space->has_clip)
        memcpy(space->clip, (double[]){0, 0, ref_w, ref_h}, sizeof(space->clip));
    map_cursor((double[]){width / ref_w, 0, 0, 0, height / ref_h, 0}, &cursor);
    return cursor;
}

int ff_cursor_metadata_transform(AVDictionary **metadata, const pixfuse_config *config, const double m[6])
{
    CursorMetadata cursor = {0};
    CursorWhy why;
    if (!*metadata || ff_cursor_metadata_read(*metadata, &cursor, &why) < 0 || !cursor.has_position)
        return 0;
    const int size[2] = {config->dst.width, config->dst.height};
    const int start[2] = {config->place_x, config->place_y}, extent[2] = {config->place_w, config->place_h};
    if (m[0] == 1 && m[4] == 1 && m[2] == 0 && m[5] == 0 && size[0] == config->src.width &&
        size[1] == config->src.height && !extent[0] && !extent[1])
        return 0;

    cursor = in_frame(cursor, config->src.width, config->src.height);
    map_cursor(m, &cursor);

    /* What the crop cut away must not show on the bars round the picture. */
    double *clip = cursor.space.clip;
    cursor.space.has_clip = 0;
    for (int axis = 0; axis < 2; axis++) {
        const double end = fmin(clip[axis] + clip[axis + 2], extent[axis] ? start[axis] + extent[axis] : size[axis]);
        clip[axis] = fmax(clip[axis], start[axis]);
        clip[axis + 2] = fmax(end - clip[axis], 0);
        cursor.space.has_clip |= clip[axis + 2] < size[axis] - 1e-6;
        cursor.space.ref[axis] = size[axis];
    }

    int ret = 0;
    set_position(metadata, &cursor, &ret);
    return ret;
}

CursorPlace ff_cursor_metadata_place(const CursorMetadata *cursor, const int src_rect[4], int width, int height)
{
    CursorMetadata c = in_frame(*cursor, width, height);
    const double *t = c.space.transform, *clip = c.space.clip;

    /* The crop came before `t`, and did not tell the metadata: go back to the desktop, crop there, and return. */
    double zoom_x = 1, zoom_y = 1;
    if (src_rect[2]) {
        const double determinant = t[0] * t[4] - t[1] * t[3], dx = c.x - t[2], dy = c.y - t[5];
        zoom_x = t[6] / src_rect[2];
        zoom_y = t[7] / src_rect[3];
        c.x = ((t[4] * dx - t[1] * dy) / determinant - src_rect[0]) * zoom_x;
        c.y = ((t[0] * dy - t[3] * dx) / determinant - src_rect[1]) * zoom_y;
        map_point(t, &c.x, &c.y);
    }
    return (CursorPlace){
        .x = c.x,
        .y = c.y,
        .transform = {t[0] * zoom_x, t[1] * zoom_y, t[3] * zoom_x, t[4] * zoom_y},
        .clip = {clip[0], clip[1], clip[0] + clip[2], clip[1] + clip[3]},
    };
}
