/* A track's header row: which column holds what, and in which unit the times are. */
#ifndef PIXFUSE_FILTERS_CURSOR_COLUMNS_H
#define PIXFUSE_FILTERS_CURSOR_COLUMNS_H

#include "text.h"

/* In the order that they have without a header. Every row needs those before the buttons. */
enum { CURSOR_FIELD_TIME, CURSOR_FIELD_X, CURSOR_FIELD_Y, CURSOR_FIELD_BUTTONS, CURSOR_FIELD_SHAPE, CURSOR_FIELDS };
enum { CURSOR_REQUIRED_FIELDS = CURSOR_FIELD_BUTTONS };

typedef struct CursorColumns {
    int count;                /* the header's cells, or 0 if there is no header */
    int index[CURSOR_FIELDS]; /* from 0, or -1 if the field has no column */
    int gap;                  /* a column with no name between named ones, or 0 */
    int ticks_per_second;     /* 0 if the header does not say */
    char separator;
} CursorColumns;

/* Gives 1 for a header and 0 for any other row. A header that cannot be used is refused. */
int ff_cursor_read_columns(CursorSpan row, CursorColumns *columns, CursorWhy *why);
/* For a cell such as "ms" or "[s]". Gives 0 if it is not a unit of time. */
int ff_cursor_ticks_per_second(CursorSpan cell);
/* As messages call it: "the time", "x", and so on. */
const char *ff_cursor_field_name(int field);

#endif
