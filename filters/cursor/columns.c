#include "columns.h"

#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/macros.h"

#include "cells.h"

/* A column's name is an optional prefix, one of a field's names, and an optional suffix: "Mouse X (px)". The time's
 * suffix is its unit. The lists are in av_match_name()'s form. */
#define PREFIXES "mouse,cursor,pointer,screen,client,pos,position,elapsed,unix"
#define SUFFIXES "px,pixel,pixels,pos,position,coord,coordinate,mask,name"

static const struct {
    const char *description, *names;
} fields[CURSOR_FIELDS] = {
    [CURSOR_FIELD_TIME] = {"the time", "time,t,timestamp,elapsed,zeit,temps,tiempo,tempo,tijd"},
    [CURSOR_FIELD_X] = {"x", "x"},
    [CURSOR_FIELD_Y] = {"y", "y"},
    [CURSOR_FIELD_BUTTONS] = {"the button mask", "buttons,button,btn,click"},
    [CURSOR_FIELD_SHAPE] = {"the shape", "shape"},
};

static const struct {
    const char *names;
    int ticks_per_second;
} units[] = {
    {"s,sec,secs,second,seconds", 1},
    {"ms,msec,millis,milliseconds", 1000},
    {"us,usec,micros,microseconds", 1000000},
    {"ns,nsec,nanos,nanoseconds", 1000000000},
};

const char *ff_cursor_field_name(int field) { return fields[field].description; }

typedef struct Name {
    char text[40];
} Name;

/* Letters in lower case and digits, and nothing else: "Time (ms)" and "time_ms" both give "timems". */
static Name simplify(CursorSpan cell)
{
    enum { MICRO_SIGN = 0xb5, GREEK_MU = 0x3bc };
    Name name = {0};
    for (size_t size = 0; cell.begin < cell.end && size + 1 < sizeof(name.text);) {
        const int c = av_tolower(ff_cursor_next_character(&cell));
        if (c == MICRO_SIGN || c == GREEK_MU)
            name.text[size++] = 'u';
        else if (av_isdigit(c) || (c >= 'a' && c <= 'z'))
            name.text[size++] = (char)c;
        else if (c > '~' && c != CURSOR_ZERO_WIDTH)
            name.text[size++] = '?';
    }
    return name;
}

static int part_is_in(Name name, size_t begin, size_t end, const char *list)
{
    name.text[end] = 0;
    return begin < end && av_match_name(name.text + begin, list);
}

static int unit_at(Name name, size_t begin)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(units); i++)
        if (part_is_in(name, begin, strlen(name.text), units[i].names))
            return units[i].ticks_per_second;
    return 0;
}

int ff_cursor_ticks_per_second(CursorSpan cell) { return unit_at(simplify(cell), 0); }

/* Gives -1 for a name that is not ours. */
static int find_field(CursorSpan cell, int *ticks_per_second)
{
    const Name name = simplify(cell);
    const size_t size = strlen(name.text);
    *ticks_per_second = size > 1 ? unit_at(name, 0) : 0;
    if (*ticks_per_second)
        return CURSOR_FIELD_TIME;

    for (size_t begin = 0; begin < size; begin++) {
        if (begin && !part_is_in(name, 0, begin, PREFIXES))
            continue;
        for (size_t end = size; end > begin; end--) {
            *ticks_per_second = unit_at(name, end);
            const int has_suffix = part_is_in(name, end, size, SUFFIXES);
            for (int field = 0; field < CURSOR_FIELDS; field++)
                if ((end == size || (field == CURSOR_FIELD_TIME ? *ticks_per_second : has_suffix)) &&
                    part_is_in(name, begin, end, fields[field].names))
                    return field;
        }
    }
    return -1;
}

/* Where spaces part the names, "time (ms)" is still one. */
static int next_name(CursorCells *cells, CursorSpan *name)
{
    if (!ff_cursor_next_cell(cells, name))
        return 0;
    CursorCells ahead = *cells;
    CursorSpan next;
    if (cells->separator != ' ')
        return 1;
    if (ff_cursor_next_cell(&ahead, &next) && next.begin < next.end && (*next.begin == '(' || *next.begin == '[')) {
        name->end = next.end;
        *cells = ahead;
    }
    return name->begin == name->end || *name->begin != '#';
}

static int read_with(char separator, CursorSpan row, CursorColumns *columns, CursorWhy *why)
{
    *columns = (CursorColumns){.index = {-1, -1, -1, -1, -1}, .separator = separator};
    CursorCells cells = {.rest = row, .separator = separator};
    int known = 0, required = 0, unnamed = 0, ret = 1;
    for (CursorSpan name; next_name(&cells, &name); columns->count++) {
        if (name.begin == name.end && known)
            unnamed = columns->count;
        int ticks_per_second;
        const int field = find_field(name, &ticks_per_second);
        if (field < 0)
            continue;
        if (columns->index[field] >= 0) {
            ret = ff_cursor_refuse(why, "columns %d and %d ('%.*s') both hold %s; rename the one that is not meant",
                                   columns->index[field] + 1, columns->count + 1, CURSOR_QUOTE(name),
                                   fields[field].description);
            continue;
        }
        known++;
        required += field < CURSOR_REQUIRED_FIELDS;
        columns->index[field] = columns->count;
        columns->gap = unnamed;
        if (field == CURSOR_FIELD_TIME)
            columns->ticks_per_second = ticks_per_second;
    }

    /* A title such as "Mouse x and y over time" has our names too, but mostly other words. */
    if (required < 2 || (separator == ' ' && 2 * known <= columns->count))
        return 0;
    for (int field = 0; field < CURSOR_REQUIRED_FIELDS; field++)
        if (columns->index[field] < 0)
            return ff_cursor_refuse(why, "the header '%.*s' has no column for %s; name the columns time, x and y",
                                    CURSOR_QUOTE(row), fields[field].description);
    return ret;
}

int ff_cursor_read_columns(CursorSpan row, CursorColumns *columns, CursorWhy *why)
{
    int refusal = 0;
    /* Spaces come last here, since "time, x, y" has them too, and names have no decimal commas. */
    for (const char *separator = ";\t, "; *separator; separator++) {
        CursorColumns found;
        CursorWhy later;
        const int ret = read_with(*separator, row, &found, refusal ? &later : why);
        if (ret > 0 && !(refusal && *separator == ' ')) {
            *columns = found;
            return 1;
        }
        refusal = FFMIN(refusal, ret);
    }
    return refusal;
}
