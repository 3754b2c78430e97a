#include "tabs.h"

#include <string.h>

#include "libavutil/avstring.h"

#include "cells.h"

typedef struct TabRow {
    CursorSpan cells[CURSOR_REQUIRED_FIELDS];
    int count;
    int is_typed;                 /* a cell has two words, or a gap has pushed a number into the shape's column */
    int first_empty, empty_count; /* of the cells before the last one that has text */
} TabRow;

static TabRow split(CursorSpan line)
{
    const char *comment = memchr(line.begin, '#', ff_cursor_span_size(line));
    CursorCells cells = {.rest = {line.begin, comment ? comment : line.end}, .separator = '\t'};
    TabRow row = {.first_empty = -1};
    int empty_count = 0;
    for (CursorSpan cell; row.count < 31 && ff_cursor_next_cell(&cells, &cell); row.count++) {
        if (row.count < CURSOR_REQUIRED_FIELDS)
            row.cells[row.count] = cell;
        if (cell.begin == cell.end) {
            if (!empty_count++)
                row.first_empty = row.count;
            continue;
        }
        row.empty_count = empty_count;
        row.is_typed |= memchr(cell.begin, ' ', ff_cursor_span_size(cell)) ||
                        (empty_count && row.count >= CURSOR_FIELD_SHAPE && av_isdigit(cell.end[-1]));
    }
    return row;
}

static void measure(CursorTabGrid *grid)
{
    for (CursorSpan text = grid->text; text.begin < text.end;) {
        CursorSpan line = ff_cursor_next_line(&text);
        const TabRow row = split(line);
        CursorNumber number;
        grid->is_typed |= row.is_typed && ff_cursor_read_plain_number(ff_cursor_next_word(&line), &number);
        int is_full = row.count >= CURSOR_REQUIRED_FIELDS;
        for (int i = 0; is_full && i < CURSOR_REQUIRED_FIELDS; i++)
            is_full = ff_cursor_read_local_number(row.cells[i], &number);
        if (!is_full)
            continue;
        for (int i = 0; i < CURSOR_REQUIRED_FIELDS; i++)
            if (!grid->cell_counts || ff_cursor_span_size(row.cells[i]) < grid->shortest[i])
                grid->shortest[i] = ff_cursor_span_size(row.cells[i]);
        grid->cell_counts |= 1U << row.count;
    }
    grid->is_measured = 1;
}

/* Whether the cell before the gap ends a tab stop earlier than in every full row, and so needs one more tab. */
static int lines_up(const CursorTabGrid *grid, const TabRow *row, size_t tab_width)
{
    const int before = row->first_empty - 1;
    return before >= 0 && ff_cursor_span_size(row->cells[before]) / tab_width < grid->shortest[before] / tab_width;
}

CursorTabs ff_cursor_judge_tabs(CursorTabGrid *grid, CursorSpan line, int *field)
{
    if (!memchr(line.begin, '\t', ff_cursor_span_size(line)))
        return CURSOR_TABS_HARMLESS;
    const TabRow row = split(line);
    if (row.is_typed || !row.empty_count || row.first_empty >= CURSOR_REQUIRED_FIELDS)
        return CURSOR_TABS_HARMLESS;
    if (!grid->is_measured)
        measure(grid);

    *field = row.first_empty;
    /* A spreadsheet gives every row the same number of cells. Padding adds to that number. */
    if (grid->cell_counts >> row.count & 1)
        return grid->is_typed || lines_up(grid, &row, 8) ? CURSOR_TABS_DOUBTFUL : CURSOR_TABS_EMPTY_CELL;
    if (grid->cell_counts)
        return lines_up(grid, &row, 4) || lines_up(grid, &row, 8) ? CURSOR_TABS_HARMLESS : CURSOR_TABS_DOUBTFUL;
    return row.first_empty > 0 && row.empty_count == 1 ? CURSOR_TABS_DOUBTFUL : CURSOR_TABS_HARMLESS;
}
