#include "cursor_track.h"

#include <math.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/mem.h"
#include "libavutil/tree.h"

typedef struct ShapeName {
    CursorSpan name;
    int shape;
} ShapeName;

typedef struct Parser {
    CursorTrack *track;
    CursorWhy why;
    struct AVTreeNode *names;
    CursorSpace space;
    int space_is_stored;
    int last_fields; /* of the sample before */
    int unfinished;  /* this line lacks its line break */
} Parser;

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

static int name_shape(Parser *p, CursorSpan name, int shape)
{
    ShapeName *entry = av_memdup(&(ShapeName){name, shape}, sizeof(ShapeName));
    struct AVTreeNode *node = av_tree_node_alloc();
    const int ret = entry && node ? 0 : AVERROR(ENOMEM);
    ShapeName *old = ret < 0 ? NULL : av_tree_insert(&p->names, entry, compare_names, &node);
    if (old && node) /* the name was there, so the tree took nothing */
        old->shape = shape;
    if (ret < 0 || node)
        av_free(entry);
    av_free(node);
    return ret;
}

static int parse_shape(Parser *p, CursorSpan rest)
{
    CursorShapeText shape;
    CursorSpan name, data;
    int ret = ff_cursor_read_shape(rest, &shape, &name, &data, &p->why);
    if (ret < 0)
        return ret;
    if (ff_cursor_span_is(name, "default") || ff_cursor_span_is(name, "hidden"))
        return ff_cursor_refuse(&p->why, "a shape cannot be named '%.*s'", CURSOR_QUOTE(name));

    char *id = av_malloc(9);
    uint8_t *pixels = NULL;
    shape.id = id;
    shape.data = av_strndup(data.begin, ff_cursor_span_size(data));
    ret = id && shape.data ? ff_cursor_shape_decode(&shape, &pixels, &p->why) : AVERROR(ENOMEM);
    av_free(pixels);
    if (ret >= 0) {
        /* A name may be defined again, so it cannot be the key that shapes are cached by. */
        ff_cursor_shape_checksum(&shape, id);
        ret = append(&p->track->shapes, &p->track->shape_count, &shape, sizeof(shape));
    }
    if (ret < 0) {
        ff_cursor_shape_free(&shape);
        return ret;
    }
    return name_shape(p, name, p->track->shape_count - 1);
}

static int parse_size(Parser *p, CursorSpan rest)
{
    CursorSpan words = rest;
    p->space = (CursorSpace){0};
    if (!ff_cursor_read_integer(ff_cursor_next_word(&words), 1, CURSOR_MAX_NUMBER, &p->space.ref[0]) ||
        !ff_cursor_read_integer(ff_cursor_next_word(&words), 1, CURSOR_MAX_NUMBER, &p->space.ref[1]) ||
        ff_cursor_span_size(ff_cursor_next_word(&words)))
        return ff_cursor_refuse(&p->why, "the size is '%.*s', not two whole numbers such as 1920 1080",
                                CURSOR_QUOTE(rest));
    return 0;
}

static int parse_header(Parser *p, CursorSpan rest)
{
    double version;
    if (!ff_cursor_read_numbers(rest, 1, &version) || version != CURSOR_TRACK_VERSION)
        return ff_cursor_refuse(&p->why, "the track's version is '%.*s', and this release of pixfuse reads version %d",
                                CURSOR_QUOTE(rest), CURSOR_TRACK_VERSION);
    p->track->has_header = 1;
    return 0;
}

static int refuse_field(Parser *p, const char *field, CursorSpan word, const char *wanted)
{
    const size_t size = ff_cursor_span_size(word);
    const int punctuated = memchr(word.begin, ',', size) || memchr(word.begin, ';', size);
    return ff_cursor_refuse(&p->why, "%s is '%.*s', not %s; a line is: seconds x y [buttons [shape]]%s", field,
                            CURSOR_QUOTE(word), wanted,
                            punctuated ? ", with spaces or tabs between, and a point for decimals" : "");
}

/* The writer gives a header, times with six decimals, and all five fields. Where one of its lines has fewer, the last
 * number may have lost digits too. */
static int is_by_the_writer(const Parser *p, CursorSpan time)
{
    return p->track->has_header && p->last_fields == 5 && ff_cursor_span_size(time) > 7 && time.end[-7] == '.';
}

static int parse_sample(Parser *p, CursorSpan line)
{
    CursorTrack *track = p->track;
    const CursorSample before = track->sample_count ? track->samples[track->sample_count - 1]
                                                    : (CursorSample){.time = INT64_MIN, .shape = CURSOR_SHAPE_DEFAULT};
    CursorSample sample = {.shape = before.shape};

    CursorSpan words[6];
    int fields = 0;
    for (int i = 0; i < 6; i++) {
        words[i] = ff_cursor_next_word(&line);
        fields += ff_cursor_span_size(words[i]) > 0;
    }

    double seconds, buttons = 0;
    if (!ff_cursor_read_number(words[0], CURSOR_TRACK_MAX_SECONDS, &seconds))
        return refuse_field(p, "the time", words[0], "a number of seconds");
    if (!ff_cursor_read_number(words[1], CURSOR_MAX_NUMBER, &sample.x))
        return refuse_field(p, "x", words[1], "a number from -1e9 to 1e9");
    if (!ff_cursor_read_number(words[2], CURSOR_MAX_NUMBER, &sample.y))
        return refuse_field(p, "y", words[2], "a number from -1e9 to 1e9");
    if (fields > 3 && !ff_cursor_read_integer(words[3], 0, CURSOR_ALL_BUTTONS, &buttons))
        return refuse_field(p, "the button mask", words[3], "a whole number from 0 to 255");
    if (fields > 5)
        return refuse_field(p, "the sixth word", words[5], "a # comment");
    if (fields > 4) {
        const ShapeName *name = av_tree_find(p->names, &(ShapeName){words[4], 0}, compare_names, NULL);
        if (!name)
            return ff_cursor_refuse(&p->why, "no line before it defines the shape '%.*s'", CURSOR_QUOTE(words[4]));
        sample.shape = name->shape;
    }
    if (p->unfinished && fields < 5 && is_by_the_writer(p, words[0]))
        return ff_cursor_refuse(&p->why, "it looks cut short; if it is whole, end it with a line break");
    p->last_fields = fields;

    sample.time = llround(seconds * 1e6);
    if (sample.time < before.time)
        return ff_cursor_refuse(&p->why, "the time %.*s is earlier than the line before; sort the lines by time",
                                CURSOR_QUOTE(words[0]));
    sample.buttons = (int)buttons;
    sample.clicks = before.clicks + av_popcount(sample.buttons & ~before.buttons);

    if (!p->space_is_stored && append(&track->spaces, &track->space_count, &p->space, sizeof(p->space)) < 0)
        return AVERROR(ENOMEM);
    p->space_is_stored = 1;
    sample.space = track->space_count - 1;
    return append(&track->samples, &track->sample_count, &sample, sizeof(sample));
}

static int parse_line(Parser *p, CursorSpan line)
{
    if (memchr(line.begin, 0, ff_cursor_span_size(line)))
        return ff_cursor_refuse(&p->why, "it has zero bytes, as UTF-16 and binary files do; save the track as UTF-8");
    const char *comment = memchr(line.begin, '#', ff_cursor_span_size(line));
    if (comment)
        line.end = comment;
    if (ff_cursor_span_size(line) >= 3 && !memcmp(line.begin, "\xef\xbb\xbf", 3))
        line.begin += 3;

    CursorSpan rest = line;
    const CursorSpan word = ff_cursor_next_word(&rest);
    if (!ff_cursor_span_size(word))
        return 0;
    if (++p->track->entries > CURSOR_TRACK_MAX_ENTRIES)
        return ff_cursor_refuse(&p->why, "a track holds at most %d lines; split it", CURSOR_TRACK_MAX_ENTRIES);
    if (av_isdigit(*word.begin))
        return parse_sample(p, line);

    CursorSpan ahead = rest;
    rest.begin = ff_cursor_next_word(&ahead).begin;
    if (ff_cursor_span_is(word, CURSOR_TRACK_MAGIC))
        return parse_header(p, rest);
    if (ff_cursor_span_is(word, "shape"))
        return parse_shape(p, rest);

    const int ret = ff_cursor_span_is(word, "size")        ? parse_size(p, rest)
                    : ff_cursor_span_is(word, "transform") ? ff_cursor_read_transform(rest, &p->space, &p->why)
                    : ff_cursor_span_is(word, "clip")      ? ff_cursor_read_clip(rest, &p->space, &p->why)
                                                           : 1;
    if (ret > 0)
        return parse_sample(p, line);
    p->space_is_stored = 0;
    return ret;
}

int ff_cursor_track_parse(CursorSpan text, CursorTrack *track, CursorWhy *why)
{
    *track = (CursorTrack){0};
    if (ff_cursor_span_size(text) > CURSOR_TRACK_MAX_BYTES)
        return ff_cursor_refuse(why, "a track holds at most %d MiB; split it", CURSOR_TRACK_MAX_BYTES >> 20);

    Parser p = {.track = track};
    int ret = name_shape(&p, ff_cursor_span("default"), CURSOR_SHAPE_DEFAULT);
    if (ret >= 0)
        ret = name_shape(&p, ff_cursor_span("hidden"), CURSOR_SHAPE_HIDDEN);

    for (int number = 1; ret >= 0 && text.begin < text.end; number++) {
        CursorSpan line = {text.begin, text.begin};
        while (line.end < text.end && *line.end != '\n' && *line.end != '\r')
            line.end++;
        p.unfinished = line.end == text.end;
        text.begin = p.unfinished ? text.end : line.end + 1;
        text.begin += text.begin < text.end && *line.end == '\r' && *text.begin == '\n';

        ret = parse_line(&p, line);
        if (ret == AVERROR_INVALIDDATA && p.unfinished && (track->sample_count || track->has_header)) {
            track->cut_line = number;
            ret = 0;
        }
        if (ret == AVERROR_INVALIDDATA || track->cut_line)
            ff_cursor_refuse(why, "line %d: %s", number, p.why.text);
    }
    av_tree_enumerate(p.names, NULL, NULL, free_name);
    av_tree_destroy(p.names);
    return ret;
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
