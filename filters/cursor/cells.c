#include "cells.h"

#include <float.h>
#include <string.h>

#include "libavutil/avstring.h"

/* ---- Lines and cells ---- */

CursorSpan ff_cursor_next_line(CursorSpan *text)
{
    CursorSpan line = {text->begin, text->begin};
    while (line.end < text->end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    text->begin = line.end + (line.end < text->end);
    text->begin += text->begin < text->end && *line.end == '\r' && *text->begin == '\n';
    return line;
}

static int is_one_of(int c, const char *set) { return c > 0 && c < 128 && strchr(set, c); }

/* Gives NULL if there is none. Inside a quoted cell, two quotes stand for one (RFC 4180). */
static const char *closing_quote(const char *opening, const char *end)
{
    for (const char *c = opening + 1; (c = memchr(c, '"', end - c)); c += 2)
        if (c + 1 == end || c[1] != '"')
            return c;
    return NULL;
}

CursorSpan ff_cursor_next_row(CursorSpan *text)
{
    const char *begin = text->begin, *c = begin;
    for (; c < text->end && *c != '\n' && *c != '\r'; c++) {
        if (*c == '#' && c > begin && c[-1] == ' ')
            break;
        const int opens = *c == '"' && (c == begin || is_one_of(c[-1], ",;\t "));
        const char *closing = opens ? closing_quote(c, text->end) : NULL;
        if (closing && (closing + 1 == text->end || is_one_of(closing[1], ",;\t \r\n")))
            c = closing;
    }
    text->begin = c;
    return (CursorSpan){begin, ff_cursor_next_line(text).end};
}

static int is_padding(int c) { return c == ' ' || c == '\t' || c == CURSOR_ZERO_WIDTH; }

static void skip_padding(CursorSpan *text, char separator)
{
    for (CursorSpan ahead = *text; ahead.begin < ahead.end; *text = ahead) {
        const int c = ff_cursor_next_character(&ahead);
        if (!is_padding(c) || (c == '\t' && separator == '\t'))
            return;
    }
}

static CursorSpan trim(CursorSpan text)
{
    skip_padding(&text, 0);
    CursorSpan trimmed = {text.begin, text.begin};
    while (text.begin < text.end)
        if (!is_padding(ff_cursor_next_character(&text)))
            trimmed.end = text.begin;
    return trimmed;
}

int ff_cursor_next_cell(CursorCells *cells, CursorSpan *cell)
{
    CursorSpan *rest = &cells->rest;
    skip_padding(rest, cells->separator);
    if (cells->done || (cells->separator == ' ' && rest->begin == rest->end))
        return 0;

    *cell = *rest;
    const char *closing = rest->begin < rest->end && *rest->begin == '"' ? closing_quote(rest->begin, rest->end) : NULL;
    if (closing)
        rest->begin = closing + 1;
    for (int c = 0; c != cells->separator && !(c == '\t' && cells->separator == ' ');) {
        cell->end = rest->begin;
        cells->done = rest->begin == rest->end;
        if (cells->done)
            break;
        c = ff_cursor_next_character(rest);
    }

    if (closing) {
        const CursorSpan after = trim((CursorSpan){closing + 1, cell->end});
        const int has_comment = after.begin < after.end && *after.begin == '#';
        cells->done |= has_comment;
        if (has_comment || after.begin == after.end)
            *cell = (CursorSpan){cell->begin + 1, closing};
    }
    *cell = trim(*cell);
    return 1;
}

/* ---- Values ---- */

/* Spreadsheets translate their error values (#VALUE!, #WERT!, #N/D), so this goes by their look, not by a list. */
static int looks_like_an_error(CursorSpan value)
{
    const size_t size = ff_cursor_span_size(value);
    if (size < 3 || (value.begin[1] > 0 && value.begin[1] < 'A'))
        return 0;
    for (const char *c = value.begin; c < value.end; c++)
        if (*c != av_toupper(*c))
            return 0;
    return is_one_of(value.end[-1], "!?") || memchr(value.begin, '/', size) || ff_cursor_span_is(value, "#NV") ||
           ff_cursor_span_is(value, "#GETTING_DATA");
}

CursorSpan ff_cursor_error_value(CursorSpan text)
{
    const CursorSpan none = {text.begin, text.begin};
    if (text.begin == text.end || *text.begin != '#')
        return none;
    CursorSpan value = none;
    int only_hashes = 1;
    for (; value.end < text.end && !is_one_of(*value.end, ",;\t \""); value.end++)
        only_hashes &= *value.end == '#';

    CursorSpan after = {value.end, text.end};
    const int in_a_cell = after.begin < after.end && *after.begin != ' ';
    skip_padding(&after, 0);
    if (only_hashes) {
        /* A column that is too narrow shows ####, but so does a comment's banner. */
        after.begin += after.begin < after.end && is_one_of(*after.begin, ",;");
        const int before_a_number = in_a_cell && after.begin < after.end && av_isdigit(*after.begin);
        return before_a_number && ff_cursor_span_size(value) >= 3 ? value : none;
    }
    const int before_prose = !in_a_cell && after.begin < after.end && !is_one_of(*after.begin, "0123456789+-.#,;");
    return !before_prose && looks_like_an_error(value) ? value : none;
}

static const char *skip_digits(const char *c, const char *end)
{
    while (c < end && av_isdigit(*c))
        c++;
    return c;
}

static int precedes_three_digits(const char *c, const char *end) { return c < end && skip_digits(c + 1, end) == c + 4; }

/* Where the first thousands separator would be: after one to three digits that do not start with 0, before three. */
static const char *thousands_separator(CursorSpan number)
{
    const char *first = number.begin + (number.begin < number.end && is_one_of(*number.begin, "+-"));
    const char *c = skip_digits(first, number.end);
    const int fits = c > first && c <= first + 3 && *first != '0' && precedes_three_digits(c, number.end);
    return fits && is_one_of(*c, "., '") ? c : NULL;
}

int ff_cursor_read_plain_number(CursorSpan cell, CursorNumber *number)
{
    *number = (CursorNumber){0};
    if (memchr(cell.begin, '.', ff_cursor_span_size(cell))) {
        const char *separator = thousands_separator(cell);
        number->decimal_mark = '.';
        number->is_doubtful = separator && separator + 4 == cell.end;
    }
    return ff_cursor_read_number(cell, DBL_MAX, &number->value);
}

int ff_cursor_read_local_number(CursorSpan cell, CursorNumber *number)
{
    char text[CURSOR_MAX_DIGITS] = {0}, *end = text;
    while (cell.begin < cell.end) {
        const int c = ff_cursor_next_character(&cell);
        if (c <= 0 || c > '~' || end == text + sizeof(text))
            return 0;
        *end++ = (char)c;
    }

    char thousands = 0;
    const char *first = thousands_separator((CursorSpan){text, end});
    if (first && (is_one_of(*first, " '") || (first + 4 < end && is_one_of(first[4], ".,")))) {
        thousands = *first;
        for (char *c = text + (first - text); precedes_three_digits(c, end) && *c == thousands; c += 3)
            memmove(c, c + 1, --end - c);
        if (memchr(text, thousands, end - text))
            return 0;
    }

    /* A comma that lacks a digit on either side parts cells, as in "0, 10, 20". */
    char *comma = memchr(text, ',', end - text);
    if (comma && comma > text && av_isdigit(comma[-1]) && comma + 1 < end && av_isdigit(comma[1]))
        *comma = '.';
    if (!ff_cursor_read_plain_number((CursorSpan){text, end}, number))
        return 0;
    if (comma)
        number->decimal_mark = ',';
    number->has_spaces = thousands == ' ';
    return 1;
}
