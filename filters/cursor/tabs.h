/* Two tabs in a row are a spreadsheet's empty cell, or padding that lines up a typed track's columns. In a track with
 * no header row, only its other rows can tell which. */
#ifndef PIXFUSE_FILTERS_CURSOR_TABS_H
#define PIXFUSE_FILTERS_CURSOR_TABS_H

#include "columns.h"

typedef enum CursorTabs { CURSOR_TABS_HARMLESS, CURSOR_TABS_DOUBTFUL, CURSOR_TABS_EMPTY_CELL } CursorTabs;

/* What the full rows look like: those with a number in each required cell. */
typedef struct CursorTabGrid {
    CursorSpan text; /* the whole track, which is measured when a row first needs it */
    int is_measured;
    int is_typed;         /* some row is spaced as no spreadsheet would */
    uint32_t cell_counts; /* bit n is set if a full row has n cells */
    size_t shortest[CURSOR_REQUIRED_FIELDS];
} CursorTabGrid;

/* Unless the tabs are harmless, `field` is the required cell that they leave empty. */
CursorTabs ff_cursor_judge_tabs(CursorTabGrid *grid, CursorSpan line, int *field);

#endif
