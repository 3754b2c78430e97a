/* Decides what each line of a track is. A line is tried in the plain form first, so that the forms of spreadsheets can
 * never change what a plain line means. */
#include "track.h"

#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/bprint.h"
#include "libavutil/error.h"

#include "tabs.h"
#include "track_build.h"

/* Above the first row. A file with more is taken for something other than a track. */
#define MAX_TITLE_LINES 100

typedef struct Refusal {
    int line; /* 0 if there is none */
    CursorWhy why;
} Refusal;

typedef struct Parser {
    CursorTrack *track;
    CursorTrackBuilder builder;
    CursorTable table;
    CursorTabGrid tabs;
    CursorColumns commented_header;
    int given_ticks_per_second;

    CursorSpan text; /* after this line */
    int line;
    int unfinished; /* this line lacks its line break, and may be where a recording broke off */
    int last_cells; /* of the row before */
    CursorWhy why;

    /* Of the lines above the first row that do not read. A header row below excuses them all. */
    int title_lines;
    Refusal first_title, first_damaged_row;
} Parser;

static int refuse_as_before(Parser *p, const Refusal *refusal)
{
    p->line = refusal->line;
    p->why = refusal->why;
    p->unfinished = 0;
    return AVERROR_INVALIDDATA;
}

/* Gives where to describe the doubt if it is the first of its kind, and else NULL. */
static CursorWhy *doubt(Parser *p, int kind)
{
    CursorDoubt *doubt = &p->track->doubts[kind];
    if (doubt->count++)
        return NULL;
    doubt->line = p->line;
    return &doubt->why;
}

static void note_error_value(Parser *p, CursorSpan value, const char *loss)
{
    CursorWhy *why = doubt(p, CURSOR_DOUBT_ERROR_VALUE);
    if (why)
        ff_cursor_refuse(why, "'%.*s' is a spreadsheet's error value, so %s is left out; correct it, or delete the row",
                         CURSOR_QUOTE(value), loss);
}

/* ---- Rows ---- */

/* Only Unix times in a finer unit lie beyond the limit, and each unit is a thousand times further than the last. */
static int ticks_per_second(const Parser *p, const CursorRow *row)
{
    if (p->given_ticks_per_second || p->table.columns.ticks_per_second)
        return p->given_ticks_per_second ? p->given_ticks_per_second : p->table.columns.ticks_per_second;
    if (p->track->sample_count)
        return p->track->ticks_per_second;
    int ticks = 1;
    while (ticks < 1000000000 && row->numbers[CURSOR_FIELD_TIME].value / ticks > CURSOR_TRACK_MAX_SECONDS)
        ticks *= 1000;
    return ticks;
}

/* The writer gives a header, times with six decimals, and all five fields. Where one of its lines has fewer, the last
 * number may have lost digits too. */
static int is_cut_short(const Parser *p, const CursorRow *row)
{
    const CursorSpan time = row->fields[CURSOR_FIELD_TIME];
    return p->unfinished && p->track->has_header && p->last_cells == CURSOR_FIELDS && row->cells < CURSOR_FIELDS &&
           ff_cursor_span_size(time) > 7 && time.end[-7] == '.';
}

static int read_row(Parser *p, CursorRow *row, CursorSample *sample)
{
    int ret = ff_cursor_table_read(&p->table, row, &p->why);
    if (ret >= 0)
        ret = ff_cursor_build_sample(&p->builder, row, ticks_per_second(p, row), sample, &p->why);
    if (ret >= 0 && is_cut_short(p, row))
        ret = ff_cursor_refuse(&p->why, "it looks cut short; if it is whole, end it with a line break");
    return ret;
}

static int add_row(Parser *p, const CursorRow *row, CursorSample sample)
{
    if (p->first_damaged_row.line)
        return refuse_as_before(p, &p->first_damaged_row);
    CursorTrack *track = p->track;
    track->ticks_per_second = ticks_per_second(p, row);
    track->unit_is_known =
        p->given_ticks_per_second || p->table.columns.ticks_per_second || track->ticks_per_second > 1;
    track->is_loose |= row->separator || track->ticks_per_second > 1;
    p->last_cells = row->cells;
    ff_cursor_table_accept(&p->table, row, p->line);
    return ff_cursor_build_append(&p->builder, sample);
}

static int check_tabs(Parser *p, CursorSpan line)
{
    int field;
    const CursorTabs tabs =
        p->table.separator_is_given ? CURSOR_TABS_HARMLESS : ff_cursor_judge_tabs(&p->tabs, line, &field);
    if (tabs == CURSOR_TABS_EMPTY_CELL) {
        p->unfinished = 0;
        return ff_cursor_refuse(&p->why,
                                "column %d is empty, but %s needs a value; fill it in, or give separator=space if the "
                                "tabs only line up the columns",
                                field + 1, ff_cursor_field_name(field));
    }
    CursorWhy *why = tabs == CURSOR_TABS_DOUBTFUL ? doubt(p, CURSOR_DOUBT_TABS) : NULL;
    if (why)
        ff_cursor_refuse(why,
                         "column %d is empty, so %s is taken from the next; give separator=space if that is right, or "
                         "separator=tab to refuse such rows",
                         field + 1, ff_cursor_field_name(field));
    return 0;
}

/* ---- Lines as spreadsheets save them ---- */

/* "size;1920;1080;;", or "size 1920 1080" in one cell. Gives 1 if the row starts with no keyword. */
static int parse_loose_keyword_line(Parser *p, const CursorRow *row)
{
    AVBPrint plain;
    av_bprint_init(&plain, 0, AV_BPRINT_SIZE_UNLIMITED);
    CursorCells cells = {.rest = row->text, .separator = row->separator};
    int count = 0, is_keyword = 1;
    for (CursorSpan cell, word; is_keyword && ff_cursor_next_cell(&cells, &cell);) {
        for (CursorCells words = {.rest = cell, .separator = ' '}; ff_cursor_next_cell(&words, &word); count++) {
            CursorNumber number;
            is_keyword = count || ff_cursor_is_keyword(word);
            if (!is_keyword)
                break;
            const int is_number = ff_cursor_read_local_number(word, &number) && !number.is_doubtful &&
                                  !ff_cursor_read_plain_number(word, &(CursorNumber){0});
            if (is_number)
                av_bprintf(&plain, "%s", ff_cursor_write_numbers(1, &number.value).text);
            for (const char *c = word.begin; !is_number && c < word.end; c++)
                av_bprint_chars(&plain, (char)(count ? *c : av_tolower(*c)), 1);
            av_bprint_chars(&plain, ' ', 1);
        }
    }
    int ret = av_bprint_is_complete(&plain) ? 1 : AVERROR(ENOMEM);
    if (ret > 0 && count) {
        const CursorSpan line = {plain.str, plain.str + strcspn(plain.str, "#")};
        ret = ff_cursor_build_keyword_line(&p->builder, (CursorSpan){line.begin, line.end - (line.end[-1] == ' ')},
                                           &p->why);
    }
    av_bprint_finalize(&plain, NULL);
    return ret;
}

static void use_header(Parser *p, const CursorColumns *columns)
{
    p->table.columns = *columns;
    if (!p->table.separator_is_given)
        p->table.separator = columns->separator;
    p->first_title.line = p->first_damaged_row.line = 0;
}

/* Holds back the refusal of a line above the first row, which may turn out to be a title. */
static int excuse(Parser *p, int is_title)
{
    const CursorTrack *track = p->track;
    if (track->sample_count || p->table.columns.count || (p->unfinished && track->has_header))
        return AVERROR_INVALIDDATA;
    Refusal *first = is_title ? &p->first_title : &p->first_damaged_row;
    if (!first->line)
        *first = (Refusal){p->line, p->why};
    return ++p->title_lines > MAX_TITLE_LINES ? refuse_as_before(p, first) : 0;
}

/* A row that is neither a sample nor a keyword line. `p->why` says why it is no sample. */
static int parse_heading(Parser *p, const CursorRow *row)
{
    CursorColumns *columns = &p->table.columns, found;
    const int unit = ff_cursor_ticks_per_second(row->fields[CURSOR_FIELD_TIME]);
    int ret = ff_cursor_read_columns(row->text, &found, &p->why);
    if (ret > 0) {
        use_header(p, &found);
    } else if (ret < 0) {
        return excuse(p, 0);
    } else if (unit && columns->count && !p->track->sample_count) {
        columns->ticks_per_second = unit;
    } else if ((ret = parse_loose_keyword_line(p, row)) > 0) {
        return excuse(p, ff_cursor_row_is_title(row));
    } else if (ret == AVERROR_INVALIDDATA) {
        /* A title such as "Clip 3" has a capital, and a damaged keyword line does not. */
        const CursorSpan first = row->fields[CURSOR_FIELD_TIME];
        return first.begin < first.end && *first.begin != av_tolower(*first.begin) ? excuse(p, 0) : ret;
    }
    return ret < 0 ? ret : 0;
}

/* Gives 1 if the row holds nothing to read: no text, a comment, a Markdown fence, or a leading error value. */
static int skip_row(Parser *p, const CursorRow *row)
{
    CursorCells cells = {.rest = row->text, .separator = row->separator};
    CursorSpan first;
    if (!ff_cursor_next_cell(&cells, &first) || first.begin == first.end)
        return !row->filled_cells;
    const CursorSpan value = ff_cursor_error_value((CursorSpan){first.begin, row->text.end});
    if (value.begin == value.end)
        return *first.begin == '#' || (ff_cursor_span_size(first) >= 3 && !memcmp(first.begin, "```", 3));

    int is_read = !p->table.columns.count;
    for (int field = 0; field < CURSOR_FIELDS; field++)
        is_read |= p->table.columns.index[field] == 0;
    if (is_read)
        note_error_value(p, value, "the row");
    return is_read;
}

static int parse_loose(Parser *p, CursorSpan text)
{
    CursorRow row = ff_cursor_table_row(&p->table, text);
    if (skip_row(p, &row))
        return 0;
    const CursorColumns *commented = &p->commented_header;
    if (!p->table.columns.count && !p->track->sample_count && row.separator == commented->separator &&
        row.filled_cells >= CURSOR_REQUIRED_FIELDS && row.filled_cells <= commented->count) {
        use_header(p, commented);
        row = ff_cursor_table_row(&p->table, text);
    }
    CursorSample sample;
    return read_row(p, &row, &sample) >= 0 ? add_row(p, &row, sample) : parse_heading(p, &row);
}

/* ---- Lines in any form ---- */

static int parse_comment(Parser *p, CursorSpan comment)
{
    if (ff_cursor_span_size(ff_cursor_error_value(comment)))
        return parse_loose(p, comment);
    /* NumPy writes its header as "# x,y,time". Only rows with commas or semicolons follow one: plain rows never did. */
    CursorColumns found;
    if (!p->track->sample_count && ff_cursor_read_columns(comment, &found, &p->why) > 0 &&
        (found.separator == ',' || found.separator == ';'))
        p->commented_header = found;
    return 0;
}

/* Gives 1 if the line is not in the plain form. */
static int parse_plain(Parser *p, CursorSpan words, CursorSpan comment)
{
    const CursorTable *table = &p->table;
    CursorRow row = ff_cursor_plain_row(words);
    if (!av_isdigit(*row.fields[CURSOR_FIELD_TIME].begin)) {
        const int ret = ff_cursor_build_keyword_line(&p->builder, words, &p->why);
        if (ret <= 0)
            return ret == AVERROR_INVALIDDATA ? 1 : ret;
    }
    CursorSample sample;
    const int tabs_part_cells = table->separator_is_given && table->separator == '\t';
    if (table->columns.count || tabs_part_cells || read_row(p, &row, &sample) < 0)
        return 1;

    const CursorSpan value = ff_cursor_error_value(comment);
    if (value.begin < value.end && row.cells < CURSOR_FIELDS)
        note_error_value(p, value, "the rest of the row");
    const int ret = check_tabs(p, words);
    return ret < 0 ? ret : add_row(p, &row, sample);
}

/* After plain lines, a last line that is not plain is always left out. This finds the best words for why. */
static int refuse_unfinished(Parser *p, CursorSpan line)
{
    CursorRow row = ff_cursor_table_row(&p->table, line);
    CursorSample sample;
    if (ff_cursor_is_keyword(row.fields[CURSOR_FIELD_TIME]) || read_row(p, &row, &sample) < 0)
        return AVERROR_INVALIDDATA;
    return ff_cursor_refuse(&p->why, "'%.*s' is not in the form of the lines before; end it with a line break",
                            CURSOR_QUOTE(line));
}

static int parse_line(Parser *p)
{
    CursorTrack *track = p->track;
    CursorSpan line = ff_cursor_next_line(&p->text);
    p->unfinished = line.end == p->text.end && !track->is_loose;
    if (memchr(line.begin, 0, ff_cursor_span_size(line)))
        return ff_cursor_refuse(&p->why, "it has zero bytes, as UTF-16 and binary files do; save the track as UTF-8");
    if (ff_cursor_span_size(line) >= 3 && !memcmp(line.begin, "\xef\xbb\xbf", 3))
        line.begin += 3;

    const char *hash = memchr(line.begin, '#', ff_cursor_span_size(line));
    const CursorSpan comment = {hash ? hash : line.end, line.end}, words = {line.begin, comment.begin};
    if (!ff_cursor_span_size(ff_cursor_next_word(&(CursorSpan){words.begin, words.end})))
        return hash ? parse_comment(p, comment) : 0;
    if (++track->entries > CURSOR_TRACK_MAX_ENTRIES)
        return ff_cursor_refuse(&p->why, "a track holds at most %d lines; split it", CURSOR_TRACK_MAX_ENTRIES);

    int ret = parse_plain(p, words, comment);
    if (ret <= 0)
        return ret;
    if (p->unfinished && track->sample_count)
        return refuse_unfinished(p, line);

    p->text.begin = line.begin;
    const CursorSpan row = ff_cursor_next_row(&p->text);
    ret = parse_loose(p, row);
    if (ret < 0)
        return ret;
    track->is_loose = 1;
    for (CursorSpan more = {line.end, row.end}; more.begin < more.end;)
        p->line += ff_cursor_next_line(&more).end < row.end;
    return 0;
}

int ff_cursor_track_parse(CursorSpan text, const CursorTrackForm *form, CursorTrack *track, CursorWhy *why)
{
    *track = (CursorTrack){0};
    if (ff_cursor_span_size(text) > CURSOR_TRACK_MAX_BYTES)
        return ff_cursor_refuse(why, "a track holds at most %d MiB; split it", CURSOR_TRACK_MAX_BYTES >> 20);

    Parser p = {
        .track = track,
        .builder.track = track,
        .table = {.separator = (char)form->separator, .separator_is_given = !!form->separator},
        .tabs.text = text,
        .given_ticks_per_second = form->ticks_per_second,
        .text = text,
    };
    int ret = 0;
    while (ret >= 0 && p.text.begin < text.end) {
        p.line++;
        ret = parse_line(&p);
    }
    if (ret == AVERROR_INVALIDDATA && p.unfinished && (track->sample_count || track->has_header)) {
        track->cut_line = p.line;
        ret = 0;
    } else if (ret >= 0 && !track->sample_count && (p.first_damaged_row.line || p.first_title.line)) {
        ret = refuse_as_before(&p, p.first_damaged_row.line ? &p.first_damaged_row : &p.first_title);
    } else if (ret >= 0) {
        ret = ff_cursor_table_check_marks(&p.table, &p.line, &p.why);
    }
    if (ret == AVERROR_INVALIDDATA || track->cut_line)
        ff_cursor_refuse(why, "line %d: %s", p.line, p.why.text);
    ff_cursor_build_free(&p.builder);
    return ret;
}
