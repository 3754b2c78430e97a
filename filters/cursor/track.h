/* Cursor tracks: text files that say where the cursor was, and when. docs/cursor.md defines the format. */
#ifndef PIXFUSE_FILTERS_CURSOR_TRACK_H
#define PIXFUSE_FILTERS_CURSOR_TRACK_H

#include <stdio.h>

#include "metadata.h"

#define CURSOR_TRACK_MAGIC "pixfuse-cursor-track"
#define CURSOR_TRACK_VERSION 1
#define CURSOR_TRACK_MAX_BYTES (256 << 20)
#define CURSOR_TRACK_MAX_ENTRIES 4000000 /* lines that are not blank or comments */
#define CURSOR_TRACK_MAX_SECONDS 1e11

/* Times are in microseconds. */
typedef struct CursorSample {
    int64_t time;
    double x, y;
    int buttons, clicks, click_history;
    int space;
    int shape; /* an index, or one of these: */
} CursorSample;
enum { CURSOR_SHAPE_DEFAULT = -1, CURSOR_SHAPE_HIDDEN = -2 };

/* Lines that were read, but perhaps not as they were meant. */
typedef struct CursorDoubt {
    int count;
    int line; /* of the first, which `why` describes */
    CursorWhy why;
} CursorDoubt;
enum { CURSOR_DOUBT_ERROR_VALUE, CURSOR_DOUBT_TABS, CURSOR_DOUBTS };

typedef struct CursorTrack {
    CursorSample *samples;
    CursorSpace *spaces;
    CursorShapeText *shapes;
    int sample_count, space_count, shape_count;
    int entries;
    int has_header;
    int is_loose; /* it has lines that are not in the plain form, so the writer did not make it */
    int ticks_per_second, unit_is_known; /* of the times in the file */
    CursorDoubt doubts[CURSOR_DOUBTS];
    int cut_line; /* the number of a last line that was left out as unfinished, or 0 */
} CursorTrack;

/* What the user says of a file. With 0, the file decides. */
typedef struct CursorTrackForm {
    int separator; /* ' ', '\t', ',' or ';' */
    int ticks_per_second;
} CursorTrackForm;

/* Free the track whatever the result. `why` also explains a `cut_line`. */
int ff_cursor_track_parse(CursorSpan text, const CursorTrackForm *form, CursorTrack *track, CursorWhy *why);
void ff_cursor_track_free(CursorTrack *track);

typedef struct CursorPlayback {
    int64_t max_gap, smooth;
    int samples_passed; /* at the last call, so that a click between two frames shows on the second */
} CursorPlayback;

/* The track needs at least one sample, and owns the strings of the result. */
CursorMetadata ff_cursor_track_at(const CursorTrack *track, CursorPlayback *playback, int64_t time);

typedef enum CursorFit { CURSOR_FIT_GOOD, CURSOR_FIT_MISSES, CURSOR_FIT_BARELY_STARTS } CursorFit;

/* Whether a track's times can be meant for a video whose frames have these. */
CursorFit ff_cursor_track_fit(const CursorTrack *track, int64_t first_frame, int64_t last_frame);

typedef struct CursorTrackWriter {
    FILE *file;
    int64_t bytes, entries; /* in the file so far */

    int started;
    CursorSample last; /* `shape` is 0 for `shape_name` */
    int last_is_written;
    int64_t clicks;
    CursorSpace space;
    CursorShapeText shape;
    char shape_name[9];
    char defined[256][9]; /* the latest shapes that the file has */
    unsigned defined_count;
} CursorTrackWriter;

/* Adds one frame's cursor, whose `ref` must be set, and flushes. AVERROR_INVALIDDATA means that only this frame was
 * left out. After any other error the writer is spent; AVERROR(EFBIG) says that the track has reached its limits. */
int ff_cursor_track_write(CursorTrackWriter *writer, int64_t time, const CursorMetadata *cursor, CursorWhy *why);
/* Leaves the file to the caller. */
void ff_cursor_track_writer_free(CursorTrackWriter *writer);

#endif
