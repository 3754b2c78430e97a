/* Whatever the track parser accepts must play, and what is played must record as a track that plays the same. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "filters/cursor/track.h"
#include "libavutil/common.h"

static CursorMetadata play(const CursorTrack *track, int64_t time, int64_t max_gap, int64_t smooth)
{
    CursorMetadata cursor = ff_cursor_track_at(track, &(CursorPlayback){max_gap, smooth, 0}, time);
    assert(fabs(cursor.x) <= 1.001 * CURSOR_MAX_NUMBER && fabs(cursor.y) <= 1.001 * CURSOR_MAX_NUMBER);
    if (cursor.space.ref[0] == 0)
        cursor.space.ref[0] = cursor.space.ref[1] = 64;
    /* Nine decimals may leave a tiny transform with no inverse. */
    cursor.space.transform[6] = 0;
    return cursor;
}

static void check_recording(const CursorTrack *track)
{
    enum { FRAMES = 12, PERIOD = 40000 };
    const int64_t start = av_clip64(track->samples[0].time, -1e15, 1e15) - PERIOD;
    char *text;
    size_t size;
    CursorWhy why;
    CursorTrackWriter writer = {.file = open_memstream(&text, &size)};
    for (int64_t i = 0; i < FRAMES; i++) {
        const CursorMetadata cursor = play(track, start + i * PERIOD, 250000, 100000);
        const int written = ff_cursor_track_write(&writer, start + i * PERIOD, &cursor, &why);
        assert(written == 0);
    }
    fclose(writer.file);
    ff_cursor_track_writer_free(&writer);

    CursorTrack again;
    const int parsed = ff_cursor_track_parse((CursorSpan){text, text + size}, &(CursorTrackForm){0}, &again, &why);
    assert(parsed == 0 && !again.cut_line && !again.is_loose);
    for (int64_t i = 0; i < FRAMES; i++) {
        const CursorMetadata a = play(track, start + i * PERIOD, 250000, 100000);
        const CursorMetadata b = play(&again, start + i * PERIOD, 250000, 0);
        assert(fabs(a.x - b.x) < 1e-4 && fabs(a.y - b.y) < 1e-4 && a.visible == b.visible && a.buttons == b.buttons);
        assert(a.shape.width == b.shape.width && a.shape.hot_x == b.shape.hot_x && a.shape.format == b.shape.format);
    }
    ff_cursor_track_free(&again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CursorTrack track;
    CursorWhy why;
    const CursorTrackForm form = {.separator = size % 8 < 4 ? " \t,;"[size % 8] : 0};
    if (ff_cursor_track_parse((CursorSpan){(const char *)data, (const char *)data + size}, &form, &track, &why) < 0) {
        assert(!strncmp(why.text, "line ", 5) && !strchr(why.text, '\n'));
    } else if (track.sample_count) {
        play(&track, track.samples[track.sample_count / 2].time + 7000, INT64_MAX, 5000000);
        ff_cursor_track_fit(&track, 0, 40000);
        check_recording(&track);
    }
    ff_cursor_track_free(&track);
    return 0;
}
