#include "track_build.h"

#include <math.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/mem.h"
#include "libavutil/tree.h"

typedef struct ShapeName {
    CursorSpan name;
    int shape;
    char text[CURSOR_MAX_ID];
} ShapeName;

static int compare_names(const void *a, const void *b)
{
    const CursorSpan x = ((const ShapeName *)a)->name, y = ((const ShapeName *)b)->name;
    const int longer = FFDIFFSIGN(ff_cursor_span_size(x), ff_cursor_span_size(y));
    return longer ? longer : memcmp(x.begin, y.begin, ff_cursor_span_size(x));
}

static int free_name(av_unused void *opaque, void *name)
{
    av_free(name);
    return 0;
}

/* `array` points to the array's pointer, which stays good after a failure. */
static int append(void *array, int *count, const void *item, size_t size)
{
    void **items = array;
    if (!(*count & (*count - 1))) {
        void *grown = av_realloc_array(*items, FFMAX(2 * *count, 1), size);
        if (!grown)
            return AVERROR(ENOMEM);
        *items = grown;
    }
    memcpy((char *)*items + size * (*count)++, item, size);
    return 0;
}

static int name_shape(CursorTrackBuilder *b, CursorSpan name, int shape)
{
    ShapeName *entry = av_malloc(sizeof(ShapeName));
    if (entry) {
        memcpy(entry->text, name.begin, ff_cursor_span_size(name));
        entry->name = (CursorSpan){entry->text, entry->text + ff_cursor_span_size(name)};
        entry->shape = shape;
    }
    struct AVTreeNode *node = av_tree_node_alloc();
    const int ret = entry && node ? 0 : AVERROR(ENOMEM);
    ShapeName *old = ret < 0 ? NULL : av_tree_insert(&b->names, entry, compare_names, &node);
    if (old && node) /* the name was there, so the tree took nothing */
        old->shape = shape;
    if (ret < 0 || node)
        av_free(entry);
    av_free(node);
    return ret;
}

/* ---- Keyword lines ---- */

static int parse_shape(CursorTrackBuilder *b, CursorSpan rest, CursorWhy *why)
{
    CursorShapeText shape;
    CursorSpan name, data;
    int ret = ff_cursor_read_shape(rest, &shape, &name, &data, why);
    if (ret < 0)
        return ret;
    if (ff_cursor_span_is(name, "default") || ff_cursor_span_is(name, "hidden"))
        return ff_cursor_refuse(why, "a shape cannot be named '%.*s'", CURSOR_QUOTE(name));

    char *id = av_malloc(9);
    uint8_t *pixels = NULL;
    shape.id = id;
    shape.data = av_strndup(data.begin, ff_cursor_span_size(data));
    ret = id && shape.data ? ff_cursor_shape_decode(&shape, &pixels, why) : AVERROR(ENOMEM);
    av_free(pixels);
    if (ret >= 0) {
        /* A name may be defined again, so it cannot be the key that shapes are cached by. */
        ff_cursor_shape_checksum(&shape, id);
        ret = append(&b->track->shapes, &b->track->shape_count, &shape, sizeof(shape));
    }
    if (ret < 0) {
        ff_cursor_shape_free(&shape);
        return ret;
    }
    return name_shape(b, name, b->track->shape_count - 1);
}

static int parse_size(CursorTrackBuilder *b, CursorSpan rest, CursorWhy *why)
{
    CursorSpan words = rest;
    b->space = (CursorSpace){0};
    if (!ff_cursor_read_integer(ff_cursor_next_word(&words), 1, CURSOR_MAX_NUMBER, &b->space.ref[0]) ||
        !ff_cursor_read_integer(ff_cursor_next_word(&words), 1, CURSOR_MAX_NUMBER, &b->space.ref[1]) ||
        ff_cursor_span_size(ff_cursor_next_word(&words)))
        return ff_cursor_refuse(why, "the size is '%.*s', not two whole numbers such as 1920 1080", CURSOR_QUOTE(rest));
    return 0;
}

static int parse_version(CursorTrackBuilder *b, CursorSpan rest, CursorWhy *why)
{
    double version;
    if (!ff_cursor_read_numbers(rest, 1, &version) || version != CURSOR_TRACK_VERSION)
        return ff_cursor_refuse(why, "the track's version is '%.*s', and this release of pixfuse reads version %d",
                                CURSOR_QUOTE(rest), CURSOR_TRACK_VERSION);
    b->track->has_header = 1;
    return 0;
}

static int is_in_any_case(CursorSpan word, const char *string)
{
    return ff_cursor_span_size(word) == strlen(string) && !av_strncasecmp(word.begin, string, strlen(string));
}

int ff_cursor_is_keyword(CursorSpan word)
{
    return is_in_any_case(word, CURSOR_TRACK_MAGIC) || is_in_any_case(word, "shape") || is_in_any_case(word, "size") ||
           is_in_any_case(word, "transform") || is_in_any_case(word, "clip");
}

int ff_cursor_build_keyword_line(CursorTrackBuilder *b, CursorSpan line, CursorWhy *why)
{
    const CursorSpan word = ff_cursor_next_word(&line);
    CursorSpan ahead = line;
    line.begin = ff_cursor_next_word(&ahead).begin;
    if (ff_cursor_span_is(word, CURSOR_TRACK_MAGIC))
        return parse_version(b, line, why);
    if (ff_cursor_span_is(word, "shape"))
        return parse_shape(b, line, why);

    const CursorSpace before = b->space;
    const int ret = ff_cursor_span_is(word, "size")        ? parse_size(b, line, why)
                    : ff_cursor_span_is(word, "transform") ? ff_cursor_read_transform(line, &b->space, why)
                    : ff_cursor_span_is(word, "clip")      ? ff_cursor_read_clip(line, &b->space, why)
                                                           : 1;
    if (ret)
        b->space = before;
    else
        b->space_is_stored = 0;
    return ret;
}

/* ---- Samples ---- */

/* A defined name comes first, since one may be "Hidden". */
static int find_shape(const CursorTrackBuilder *b, const CursorRow *row, int *shape, CursorWhy *why)
{
    const CursorSpan word = row->fields[CURSOR_FIELD_SHAPE];
    if (word.begin == word.end)
        return 0;
    int (*const is)(CursorSpan, const char *) = row->separator ? is_in_any_case : ff_cursor_span_is;
    const ShapeName *name = av_tree_find(b->names, &(ShapeName){.name = word}, compare_names, NULL);
    if (!name && !is(word, "default") && !is(word, "hidden"))
        return ff_cursor_refuse(why, "no line before it defines the shape '%.*s'; define it, or use default or hidden",
                                CURSOR_QUOTE(word));
    *shape = name ? name->shape : is(word, "default") ? CURSOR_SHAPE_DEFAULT : CURSOR_SHAPE_HIDDEN;
    return 0;
}

int ff_cursor_build_sample(const CursorTrackBuilder *b, const CursorRow *row, int ticks_per_second,
                           CursorSample *sample, CursorWhy *why)
{
    const CursorTrack *track = b->track;
    const CursorSample before = track->sample_count ? track->samples[track->sample_count - 1]
                                                    : (CursorSample){.time = INT64_MIN, .shape = CURSOR_SHAPE_DEFAULT};
    const CursorSpan time = row->fields[CURSOR_FIELD_TIME];
    const double ticks = row->numbers[CURSOR_FIELD_TIME].value;
    if (fabs(ticks) / ticks_per_second > CURSOR_TRACK_MAX_SECONDS)
        return ff_cursor_refuse(why, "the time is '%.*s', which is beyond 1e11 seconds; give its unit with time_unit",
                                CURSOR_QUOTE(time));

    const int buttons = (int)row->numbers[CURSOR_FIELD_BUTTONS].value, pressed = buttons & ~before.buttons;
    *sample = (CursorSample){
        .time = llround(ticks * (1e6 / ticks_per_second)),
        .x = row->numbers[CURSOR_FIELD_X].value,
        .y = row->numbers[CURSOR_FIELD_Y].value,
        .buttons = buttons,
        .clicks = before.clicks + av_popcount(pressed),
        .click_history = ff_cursor_history_add(before.click_history, pressed),
        .shape = before.shape,
    };
    if (sample->time < before.time)
        return ff_cursor_refuse(why, "the time %.*s is earlier than the line before; sort the lines by time",
                                CURSOR_QUOTE(time));
    return find_shape(b, row, &sample->shape, why);
}

int ff_cursor_build_append(CursorTrackBuilder *b, CursorSample sample)
{
    CursorTrack *track = b->track;
    if (!b->space_is_stored && append(&track->spaces, &track->space_count, &b->space, sizeof(b->space)) < 0)
        return AVERROR(ENOMEM);
    b->space_is_stored = 1;
    sample.space = track->space_count - 1;
    return append(&track->samples, &track->sample_count, &sample, sizeof(sample));
}

void ff_cursor_build_free(CursorTrackBuilder *b)
{
    av_tree_enumerate(b->names, NULL, NULL, free_name);
    av_tree_destroy(b->names);
}

void ff_cursor_track_free(CursorTrack *track)
{
    for (int i = 0; i < track->shape_count; i++)
        ff_cursor_shape_free(&track->shapes[i]);
    av_free(track->shapes);
    av_free(track->spaces);
    av_free(track->samples);
    *track = (CursorTrack){0};
}
