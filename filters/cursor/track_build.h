/* Makes a track out of rows and keyword lines, whatever form the file gave them in. */
#ifndef PIXFUSE_FILTERS_CURSOR_TRACK_BUILD_H
#define PIXFUSE_FILTERS_CURSOR_TRACK_BUILD_H

#include "table.h"
#include "track.h"

typedef struct CursorTrackBuilder {
    CursorTrack *track;
    struct AVTreeNode *names;
    CursorSpace space;
    int space_is_stored;
} CursorTrackBuilder;

/* Whether a word is, in any letter case, one that starts a keyword line: size, shape, and so on. */
int ff_cursor_is_keyword(CursorSpan word);
/* A keyword line in the plain form. Gives 1 if its first word is no keyword. */
int ff_cursor_build_keyword_line(CursorTrackBuilder *builder, CursorSpan line, CursorWhy *why);

/* Makes the sample that a row would add, once ff_cursor_table_read() has taken it. */
int ff_cursor_build_sample(const CursorTrackBuilder *builder, const CursorRow *row, int ticks_per_second,
                           CursorSample *sample, CursorWhy *why);
int ff_cursor_build_append(CursorTrackBuilder *builder, CursorSample sample);

/* Leaves the track to the caller. */
void ff_cursor_build_free(CursorTrackBuilder *builder);

#endif
