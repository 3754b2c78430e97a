#include "table.h"

#include <math.h>
#include <string.h>

#include "libavutil/avstring.h"

#include "metadata.h"

#define ROW_FORM "a line is: seconds x y [buttons [shape]]"

/* ---- Cells ---- */

static CursorRow empty_row(CursorSpan text, char separator)
{
    CursorRow row = {.separator = separator, .text = text, .extra = {text.end, text.end}};
    for (int field = 0; field < CURSOR_FIELDS; field++)
        row.fields[field] = row.extra;
    return row;
}

CursorRow ff_cursor_plain_row(CursorSpan line)
{
    CursorRow row = empty_row(line, 0);
    for (int field = 0; field < CURSOR_FIELDS && line.begin < line.end; field++) {
        row.fields[field] = ff_cursor_next_word(&line);
        row.cells = row.filled_cells += row.fields[field].begin < row.fields[field].end;
    }
    row.extra = ff_cursor_next_word(&line);
    row.extra_index = CURSOR_FIELDS;
    return row;
}

static int column_of(const CursorTable *table, int field)
{
    return table->columns.count ? table->columns.index[field] : field;
}

static CursorRow split(const CursorTable *table, CursorSpan text, char separator)
{
    const CursorColumns *columns = &table->columns;
    CursorRow row = empty_row(text, separator);
    CursorCells cells = {.rest = text, .separator = separator};
    for (CursorSpan cell; ff_cursor_next_cell(&cells, &cell); row.cells++) {
        int field = CURSOR_FIELDS - 1;
        while (field >= 0 && column_of(table, field) != row.cells)
            field--;
        /* Under a header that tabs line up, a gap is padding, and text there means that the columns have shifted. */
        const int in_a_gap = separator == '\t' && columns->gap && row.cells == columns->gap;
        if (field < 0 && row.cells < columns->count && !in_a_gap) {
            row.filled_cells += cell.begin < cell.end;
            continue;
        }

        const char *comment = memchr(cell.begin, '#', ff_cursor_span_size(cell));
        if (comment && !ff_cursor_span_size(ff_cursor_error_value((CursorSpan){cell.begin, text.end}))) {
            CursorCells before = {.rest = {cell.begin, comment}, .separator = '#'};
            ff_cursor_next_cell(&before, &cell);
            cells.done = 1;
        }
        row.filled_cells += cell.begin < cell.end;
        if (field >= 0) {
            row.fields[field] = cell;
        } else if (row.extra.begin == row.extra.end) {
            row.extra = cell;
            row.extra_index = row.cells;
        }
    }
    return row;
}

/* No desktop is so wide that "100 200" is one coordinate. */
static int read_number(const CursorRow *row, int field, CursorNumber *number)
{
    if (!row->separator)
        return ff_cursor_read_plain_number(row->fields[field], number);
    return ff_cursor_read_local_number(row->fields[field], number) &&
           !(field != CURSOR_FIELD_TIME && number->has_spaces && fabs(number->value) >= 10000);
}

/* How many required cells hold a number. Empty ones count too, or tabs would lose to spaces, which shift columns. */
static int fitness(const CursorTable *table, const CursorRow *row)
{
    int count = 0;
    for (int field = 0; field < CURSOR_REQUIRED_FIELDS; field++) {
        CursorNumber number;
        count += row->fields[field].begin == row->fields[field].end ? column_of(table, field) < row->cells
                                                                    : read_number(row, field, &number);
    }
    return count;
}

CursorRow ff_cursor_table_row(const CursorTable *table, CursorSpan text)
{
    if (table->separator_is_given || (table->separator && table->separator != ' ')) {
        const CursorRow row = split(table, text, table->separator);
        if (table->separator_is_given || row.cells >= CURSOR_REQUIRED_FIELDS)
            return row;
    }

    CursorRow best = empty_row(text, ' ');
    int best_fitness = -1;
    /* The comma is last, since numbers may have one too. */
    for (const char *separator = ";\t ,"; *separator && best_fitness < CURSOR_REQUIRED_FIELDS; separator++) {
        const CursorRow row = split(table, text, *separator);
        const int fit = fitness(table, &row);
        if (fit > best_fitness || (fit == best_fitness && row.cells > best.cells)) {
            best = row;
            best_fitness = fit;
        }
    }
    return best;
}

int ff_cursor_row_is_title(const CursorRow *row)
{
    CursorNumber number;
    const int has_position = read_number(row, CURSOR_FIELD_X, &number) && read_number(row, CURSOR_FIELD_Y, &number);
    const CursorSpan time = row->fields[CURSOR_FIELD_TIME];
    return !has_position && time.begin < time.end && !av_isdigit(*time.begin) &&
           !read_number(row, CURSOR_FIELD_TIME, &number) &&
           (row->separator == ' ' || row->filled_cells < CURSOR_REQUIRED_FIELDS);
}

/* ---- Numbers ---- */

static int refuse_cell(const CursorTable *table, const CursorRow *row, int field, CursorWhy *why)
{
    const CursorSpan cell = row->fields[field];
    const char *name = ff_cursor_field_name(field);
    const int column = column_of(table, field) + 1;
    if (cell.begin == cell.end && column <= row->cells && row->separator != ' ')
        return ff_cursor_refuse(why, "column %d is empty, but %s needs a value; fill it in, or delete the row", column,
                                name);

    const char *wanted = field == CURSOR_FIELD_TIME      ? "a number of seconds"
                         : field == CURSOR_FIELD_BUTTONS ? "a whole number from 0 to 255"
                                                         : "a number from -1e9 to 1e9";
    const char *fix = table->columns.count ? "correct it, or delete the row" : ROW_FORM;
    if (ff_cursor_span_size(ff_cursor_error_value(cell)))
        fix = "correct the spreadsheet's formula, or delete the row";
    for (CursorSpan rest = cell; rest.begin < rest.end;)
        if (ff_cursor_next_character(&rest) == CURSOR_NOT_UTF8)
            fix = "save the track as UTF-8";
    return ff_cursor_refuse(why, "%s is '%.*s' in column %d, not %s; %s", name, CURSOR_QUOTE(cell), column, wanted,
                            fix);
}

/* Among ordinary spaces, the no-break one in "0.5 1 234 20" may join 1234, or part x from y. */
static int check_no_break_spaces(const CursorRow *row, CursorWhy *why)
{
    if (row->separator != ' ' || row->filled_cells <= CURSOR_REQUIRED_FIELDS ||
        !memchr(row->text.begin, ' ', ff_cursor_span_size(row->text)))
        return 0;
    for (int field = CURSOR_FIELD_X; field <= CURSOR_FIELD_Y; field++) {
        const CursorSpan pair = {row->fields[field].begin, row->fields[field + 1].end};
        const char *between = row->fields[field].end;
        CursorNumber number;
        if (between < pair.end && *between != ' ' && ff_cursor_read_local_number(pair, &number) &&
            fabs(number.value) < 10000)
            return ff_cursor_refuse(why, "'%.*s' may be one number or two; remove that space, or make it a plain one",
                                    CURSOR_QUOTE(pair));
    }
    return 0;
}

int ff_cursor_table_read(const CursorTable *table, CursorRow *row, CursorWhy *why)
{
    for (int field = 0; field <= CURSOR_FIELD_BUTTONS; field++) {
        if (field == CURSOR_FIELD_BUTTONS && row->fields[field].begin == row->fields[field].end)
            break;
        if (!read_number(row, field, &row->numbers[field]))
            return refuse_cell(table, row, field, why);
        const double value = row->numbers[field].value;
        if (field == CURSOR_FIELD_BUTTONS ? value < 0 || value > CURSOR_ALL_BUTTONS || value != floor(value)
                                          : field != CURSOR_FIELD_TIME && fabs(value) > CURSOR_MAX_NUMBER)
            return refuse_cell(table, row, field, why);
    }
    if (row->extra.begin < row->extra.end)
        return ff_cursor_refuse(why, "column %d has '%.*s', but no name; name every column in a header row%s",
                                row->extra_index + 1, CURSOR_QUOTE(row->extra),
                                row->separator == ',' ? ", and put numbers that have a comma in quotes"
                                                      : ", or start a comment with #");
    return check_no_break_spaces(row, why);
}

void ff_cursor_table_accept(CursorTable *table, const CursorRow *row, int line)
{
    if (row->separator)
        table->separator = row->separator;
    for (int field = 0; field < CURSOR_REQUIRED_FIELDS; field++) {
        const CursorNumber *number = &row->numbers[field];
        CursorDecimalMark *mark = number->decimal_mark == ',' ? &table->comma : &table->point;
        if (number->is_doubtful && !mark->doubtful_line)
            *mark = (CursorDecimalMark){mark->sure_line, line, field, row->fields[field]};
        else if (number->decimal_mark && !number->is_doubtful && !mark->sure_line)
            mark->sure_line = line;
    }
}

int ff_cursor_table_check_marks(const CursorTable *table, int *line, CursorWhy *why)
{
    const CursorDecimalMark *point = &table->point, *comma = &table->comma;
    /* Spreadsheets choose semicolons where the comma is the decimal mark. */
    const int comma_is_decimal = (comma->sure_line || table->separator == ';') && !point->sure_line;
    const int point_is_decimal = !comma->sure_line && !comma->doubtful_line;
    const CursorDecimalMark *mark = comma->doubtful_line && !comma_is_decimal   ? comma
                                    : point->doubtful_line && !point_is_decimal ? point
                                                                                : NULL;
    if (!mark)
        return 0;
    *line = mark->doubtful_line;
    return ff_cursor_refuse(why,
                            "%s is '%.*s' in column %d, whose %s may mark decimals or thousands; save the track with "
                            "decimal points and no thousands separators",
                            ff_cursor_field_name(mark->doubtful_field), CURSOR_QUOTE(mark->doubtful_cell),
                            column_of(table, mark->doubtful_field) + 1, mark == comma ? "comma" : "point");
}
