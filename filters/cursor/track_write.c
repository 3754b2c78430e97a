#include "track.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "libavutil/base64.h"
#include "libavutil/bprint.h"
#include "libavutil/common.h"
#include "libavutil/mem.h"

static void print_sample(AVBPrint *out, const CursorTrackWriter *writer, const CursorSample *sample)
{
    const int64_t size = FFABS(sample->time);
    const CursorNumbers position = ff_cursor_write_numbers(2, (double[]){sample->x, sample->y});
    av_bprintf(out, "%s%" PRId64 ".%06" PRId64 " %s %d %s\n", sample->time < 0 ? "-" : "", size / 1000000,
               size % 1000000, position.text, sample->buttons,
               sample->shape == CURSOR_SHAPE_HIDDEN    ? "hidden"
               : sample->shape == CURSOR_SHAPE_DEFAULT ? "default"
                                                       : writer->shape_name);
}

static void print_numbers(AVBPrint *out, const char *word, int count, const double *values)
{
    const CursorNumbers numbers = ff_cursor_write_numbers(count, values);
    av_bprintf(out, "%s %s\n", word, numbers.text);
}

static int same_numbers(const double *a, const double *b, int count)
{
    while (count && a[count - 1] == b[count - 1])
        count--;
    return !count;
}

static int same_space(const CursorSpace *a, const CursorSpace *b)
{
    return same_numbers(a->ref, b->ref, 2) && same_numbers(a->transform, b->transform, 8) &&
           a->has_clip == b->has_clip && same_numbers(a->clip, b->clip, 4);
}

/* Fails before it changes the writer. The data is encoded anew, so that only base64 can reach the file. */
static int change_shape(AVBPrint *out, CursorTrackWriter *writer, const CursorShapeText *shape, CursorWhy *why)
{
    uint8_t *pixels;
    const int bytes = ff_cursor_shape_decode(shape, &pixels, why);
    if (bytes < 0)
        return bytes;
    char *data = av_malloc(AV_BASE64_SIZE(bytes));
    CursorShapeText clean = *shape, copy;
    clean.data = data ? av_base64_encode(data, AV_BASE64_SIZE(bytes), pixels, bytes) : NULL;
    av_free(pixels);
    const int ret = ff_cursor_shape_copy(&copy, &clean);
    av_free(data);
    if (ret < 0)
        return ret;

    ff_cursor_shape_free(&writer->shape);
    writer->shape = copy;
    ff_cursor_shape_checksum(&copy, writer->shape_name);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(writer->defined); i++)
        if (!strcmp(writer->defined[i], writer->shape_name))
            return 0;
    memcpy(writer->defined[writer->defined_count++ % FF_ARRAY_ELEMS(writer->defined)], writer->shape_name,
           sizeof(writer->shape_name));
    av_bprintf(out, "shape %s %s %d %d %d %d %s\n", writer->shape_name, ff_cursor_format_name(copy.format), copy.width,
               copy.height, copy.hot_x, copy.hot_y, copy.data);
    return 0;
}

/* Gives how many presses the frame has counted since the one before, and their `history`. Where the frame has none,
 * presses that its buttons do not show go to a button that is held, or else to the left one. */
static int new_presses(const CursorTrackWriter *writer, const CursorMetadata *cursor, int *history)
{
    *history = cursor->click_history;
    if (!writer->started || writer->clicks < 0)
        return 0;
    const int count = (int)av_clip64(cursor->clicks - writer->clicks, 0, CURSOR_HISTORY_LENGTH);
    if (!count || *history)
        return count;

    const int held = cursor->buttons, rising = held & ~writer->last.buttons;
    for (int i = av_popcount(rising); i < count; i++)
        *history = ff_cursor_history_add(*history, held ? held & -held : CURSOR_LEFT);
    *history = ff_cursor_history_add(*history, rising);
    return count;
}

/* A track has no count of clicks, so each press gets a line of its own, after a release if it needs one. */
static void print_presses(AVBPrint *out, const CursorTrackWriter *writer, CursorSample sample, int count, int history)
{
    const int final = sample.buttons;
    int shown = writer->last.buttons, is_printed = 0;
    for (int age = count - 1; age >= 0; age--) {
        const int button = ff_cursor_history_button(history, age);
        if (!button)
            continue;
        sample.buttons = shown & final & ~button;
        if (shown & button)
            print_sample(out, writer, &sample);
        shown = sample.buttons |= button;
        print_sample(out, writer, &sample);
        is_printed = 1;
    }
    sample.buttons = final;
    if (!is_printed || shown != final)
        print_sample(out, writer, &sample);
}

static int print_frame(AVBPrint *out, CursorTrackWriter *writer, int64_t time, const CursorMetadata *cursor,
                       CursorWhy *why)
{
    const CursorSample last = writer->last;
    const CursorShapeText *shape = &cursor->shape;
    const CursorSample sample = {
        .time = time,
        .x = cursor->x,
        .y = cursor->y,
        .buttons = cursor->buttons,
        .shape = !cursor->visible ? CURSOR_SHAPE_HIDDEN : (shape->data ? 0 : CURSOR_SHAPE_DEFAULT),
    };
    const int new_space = !same_space(&cursor->space, &writer->space);
    const int new_shape =
        sample.shape == 0 && (!ff_cursor_shape_is(shape, &writer->shape) || shape->hot_x != writer->shape.hot_x || //
                              shape->hot_y != writer->shape.hot_y);
    int history;
    const int presses = new_presses(writer, cursor, &history);
    const int changed = !writer->started || new_space || new_shape || presses || sample.x != last.x ||
                        sample.y != last.y || sample.buttons != last.buttons || sample.shape != last.shape;
    if (changed) {
        if (!writer->bytes)
            av_bprintf(out, CURSOR_TRACK_MAGIC " %d\n", CURSOR_TRACK_VERSION);
        /* A rest ends with a line of its own, or the next move would be spread over it. */
        if (writer->started && !writer->last_is_written)
            print_sample(out, writer, &last);
        const int ret = new_shape ? change_shape(out, writer, shape, why) : 0;
        if (ret < 0)
            return ret;
        if (new_space) {
            print_numbers(out, "size", 2, cursor->space.ref);
            if (cursor->space.transform[6] > 0)
                print_numbers(out, "transform", 8, cursor->space.transform);
            if (cursor->space.has_clip)
                print_numbers(out, "clip", 4, cursor->space.clip);
        }
        print_presses(out, writer, sample, presses, history);
    }
    writer->started = 1;
    writer->last = sample;
    writer->last_is_written = changed;
    writer->clicks = cursor->clicks;
    writer->space = cursor->space;
    return av_bprint_is_complete(out) ? 0 : AVERROR(ENOMEM);
}

static int flush(CursorTrackWriter *writer, const AVBPrint *out)
{
    writer->bytes += out->len;
    for (const char *c = out->str; (c = strchr(c, '\n')); c++)
        writer->entries++;
    if (writer->bytes > CURSOR_TRACK_MAX_BYTES || writer->entries > CURSOR_TRACK_MAX_ENTRIES)
        return AVERROR(EFBIG);
    return fwrite(out->str, 1, out->len, writer->file) == out->len && !fflush(writer->file) ? 0 : AVERROR(errno);
}

int ff_cursor_track_write(CursorTrackWriter *writer, int64_t time, const CursorMetadata *cursor, CursorWhy *why)
{
    if (writer->started && time < writer->last.time)
        return ff_cursor_refuse(why, "its time is earlier than the frame before");

    AVBPrint out;
    av_bprint_init(&out, 0, AV_BPRINT_SIZE_UNLIMITED);
    int ret = print_frame(&out, writer, time, cursor, why);
    if (ret >= 0 && out.len)
        ret = flush(writer, &out);
    av_bprint_finalize(&out, NULL);
    return ret;
}

void ff_cursor_track_writer_free(CursorTrackWriter *writer) { ff_cursor_shape_free(&writer->shape); }
