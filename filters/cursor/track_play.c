#include "track.h"

#include <math.h>

#include "libavutil/common.h"

/* Containers such as Matroska round a frame's time to milliseconds. It should still find its own sample. */
#define SNAP 500
#define SECOND INT64_C(1000000)

static int count_up_to(const CursorTrack *track, int64_t time)
{
    int low = 0, high = track->sample_count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (track->samples[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int is_continued_by(const CursorSample *a, const CursorSample *b)
{
    return a->space == b->space && (a->shape == CURSOR_SHAPE_HIDDEN) == (b->shape == CURSOR_SHAPE_HIDDEN);
}

/* Adds `weight` times the position at `origin + offset`, which lies between sample `index` and the next. */
static void add_position(const CursorTrack *track, int64_t max_gap, int index, int64_t origin, double offset,
                         double weight, double sum[2])
{
    const CursorSample *a = &track->samples[FFMAX(index, 0)], *b = a;
    double part = 0;
    if (index >= 0 && index + 1 < track->sample_count && a[1].time - a->time <= max_gap && is_continued_by(a, a + 1)) {
        b = a + 1;
        part = ((double)(origin - a->time) + offset) / (double)(b->time - a->time);
    }
    sum[0] += weight * (a->x + part * (b->x - a->x));
    sum[1] += weight * (a->y + part * (b->y - a->y));
}

/* The window shrinks to nothing towards a press or release, so that the cursor is exactly there at that time. */
static int64_t smoothing_radius(const CursorTrack *track, int64_t time, int64_t radius)
{
    const int first = count_up_to(track, time - radius);
    for (int i = FFMAX(first, 1); i < track->sample_count && track->samples[i].time < time + radius; i++) {
        const CursorSample *sample = &track->samples[i];
        if (sample->buttons != sample[-1].buttons || !is_continued_by(sample - 1, sample))
            radius = FFMIN(radius, FFABS(sample->time - time));
    }
    return radius;
}

/* The path's mean under a triangle. Both are straight between samples, so Simpson's rule is exact there. */
static void add_smoothed(const CursorTrack *track, int64_t max_gap, int64_t time, int64_t radius, double sum[2])
{
    int index = count_up_to(track, time - radius) - 1;
    for (int64_t from = -radius, to; from < radius; from = to) {
        while (index + 1 < track->sample_count && track->samples[index + 1].time - time <= from)
            index++;
        to = from < 0 ? 0 : radius;
        if (index + 1 < track->sample_count)
            to = FFMIN(to, track->samples[index + 1].time - time);
        for (int k = 0; k < 3; k++) {
            const double length = (double)(to - from), at = (double)from + length * k / 2, r = (double)radius;
            add_position(track, max_gap, index, time, at, (k == 1 ? 4 : 1) * length / 6 * (r - fabs(at)) / (r * r),
                         sum);
        }
    }
}

CursorMetadata ff_cursor_track_at(const CursorTrack *track, CursorPlayback *playback, int64_t time)
{
    const int passed = count_up_to(track, time + SNAP);
    const CursorSample *sample = &track->samples[FFMAX(passed - 1, 0)];
    CursorMetadata cursor = {
        .has_position = 1,
        .x = sample->x,
        .y = sample->y,
        .space = track->spaces[sample->space],
        .visible = sample->shape != CURSOR_SHAPE_HIDDEN,
        .buttons = passed ? sample->buttons : 0,
        .clicks = passed ? sample->clicks : 0,
        .click_history = passed ? sample->click_history : 0,
    };
    if (sample->shape >= 0)
        cursor.shape = track->shapes[sample->shape];

    for (int i = playback->samples_passed; i > 0 && i < passed; i++)
        cursor.buttons |= track->samples[i].buttons & ~track->samples[i - 1].buttons;
    playback->samples_passed = passed;

    if (passed && time - sample->time <= SNAP)
        time = sample->time;
    const int64_t radius = smoothing_radius(track, time, playback->smooth);
    if (radius || time != sample->time) {
        double sum[2] = {0, 0};
        if (radius)
            add_smoothed(track, playback->max_gap, time, radius, sum);
        else
            add_position(track, playback->max_gap, passed - 1, time, 0, 1, sum);
        cursor.x = sum[0];
        cursor.y = sum[1];
    }
    return cursor;
}

/* Mice report many times a second, so a track with mostly longer steps is typed, or is not in seconds. */
static int is_sparse(const CursorTrack *track)
{
    int short_steps = 0, long_steps = 0;
    for (int i = 1; i < track->sample_count; i++) {
        const int64_t step = track->samples[i].time - track->samples[i - 1].time;
        short_steps += step > 0 && step < SECOND / 2;
        long_steps += step >= SECOND / 2;
    }
    return long_steps > 2 * short_steps;
}

CursorFit ff_cursor_track_fit(const CursorTrack *track, int64_t first_frame, int64_t last_frame)
{
    const int64_t start = track->samples[0].time, end = track->samples[track->sample_count - 1].time;
    if (start == end)
        return CURSOR_FIT_GOOD;
    if (start > last_frame + SNAP || end < first_frame - SNAP)
        return CURSOR_FIT_MISSES;
    /* A track of some seconds is no suspect: in milliseconds it would last about a frame. */
    const int barely_starts = end - start >= 30 * SECOND && last_frame - start < (end - start) / 20;
    return barely_starts && !track->unit_is_known && is_sparse(track) ? CURSOR_FIT_BARELY_STARTS : CURSOR_FIT_GOOD;
}
