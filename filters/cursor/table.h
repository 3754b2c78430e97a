/* The rows of a track: which cell is which field, and what their numbers are. */
#ifndef PIXFUSE_FILTERS_CURSOR_TABLE_H
#define PIXFUSE_FILTERS_CURSOR_TABLE_H

#include "cells.h"
#include "columns.h"

typedef struct CursorRow {
    char separator; /* 0 for a line in the plain form */
    CursorSpan text, fields[CURSOR_FIELDS];
    CursorSpan extra; /* the first text that no column accounts for */
    int extra_index;
    int cells, filled_cells;
    CursorNumber numbers[CURSOR_FIELD_SHAPE];
} CursorRow;

typedef struct CursorDecimalMark {
    int sure_line;     /* the first that uses it beyond doubt, or 0 */
    int doubtful_line; /* the first where it may part thousands, or 0 */
    int doubtful_field;
    CursorSpan doubtful_cell;
} CursorDecimalMark;

/* What the rows so far have settled. */
typedef struct CursorTable {
    CursorColumns columns;
    char separator; /* or 0 */
    int separator_is_given;
    CursorDecimalMark point, comma;
} CursorTable;

/* A line in the plain form, which has lost its comment: words between spaces and tabs. */
CursorRow ff_cursor_plain_row(CursorSpan line);
/* A row in any form, with the table's separator or else the one that suits it best. */
CursorRow ff_cursor_table_row(const CursorTable *table, CursorSpan text);
/* Whether a row that does not read is mere text, rather than a damaged row or a header with unknown names. */
int ff_cursor_row_is_title(const CursorRow *row);

/* Fills in the row's numbers. The time is not checked against any limit. */
int ff_cursor_table_read(const CursorTable *table, CursorRow *row, CursorWhy *why);
/* Learns the separator and the decimal mark from a row that has been read. */
void ff_cursor_table_accept(CursorTable *table, const CursorRow *row, int line);
/* After the last row: refuses a number such as 1,234 that the others have not settled, and sets its `line`. */
int ff_cursor_table_check_marks(const CursorTable *table, int *line, CursorWhy *why);

#endif
