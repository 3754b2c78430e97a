/* Lines, cells and numbers as spreadsheets save them, and as they are pasted from web pages. */
#ifndef PIXFUSE_FILTERS_CURSOR_CELLS_H
#define PIXFUSE_FILTERS_CURSOR_CELLS_H

#include "text.h"

/* Takes a line and its LF, CR or CRLF off `text`, and gives the line alone. */
CursorSpan ff_cursor_next_line(CursorSpan *text);
/* Like ff_cursor_next_line(), but a line break inside a quoted cell does not end the row. */
CursorSpan ff_cursor_next_row(CursorSpan *text);

typedef struct CursorCells {
    CursorSpan rest;
    char separator; /* ' ' stands for any run of spaces and tabs, so it makes no empty cells */
    int done;
} CursorCells;

/* Gives 0 after the last cell. The cell comes without its quotes and the spaces round it. */
int ff_cursor_next_cell(CursorCells *cells, CursorSpan *cell);

/* The error value, such as #N/A or #DIV/0!, that `text` starts with. For a comment the result is empty. */
CursorSpan ff_cursor_error_value(CursorSpan text);

typedef struct CursorNumber {
    double value;
    char decimal_mark; /* '.' or ',', or 0 if the number does not show one */
    int is_doubtful;   /* as 1,234 is: its mark could also be a thousands separator */
    int has_spaces;    /* between its thousands */
} CursorNumber;

/* These give 1 if the cell is a number. The first takes what ff_cursor_read_number() does. The second also takes a
 * decimal comma, thousands separators, and Unicode's other minus signs and digits. */
int ff_cursor_read_plain_number(CursorSpan cell, CursorNumber *number);
int ff_cursor_read_local_number(CursorSpan cell, CursorNumber *number);

#endif
