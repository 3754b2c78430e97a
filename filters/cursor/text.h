/* Words, numbers and messages for the cursor's parsers. An application's locale must not change what they mean. */
#ifndef PIXFUSE_FILTERS_CURSOR_TEXT_H
#define PIXFUSE_FILTERS_CURSOR_TEXT_H

#include <stddef.h>
#include <stdint.h>

#include "libavutil/attributes.h"

/* The largest magnitude of a coordinate. */
#define CURSOR_MAX_NUMBER 1e9
#define CURSOR_MAX_NUMBERS 8
/* The most characters in a number. */
#define CURSOR_MAX_DIGITS 64

/* A piece of someone else's text, with no terminator. */
typedef struct CursorSpan {
    const char *begin, *end;
} CursorSpan;

CursorSpan ff_cursor_span(const char *string);
int ff_cursor_span_is(CursorSpan span, const char *string);
static inline size_t ff_cursor_span_size(CursorSpan span) { return span.end - span.begin; }
/* The arguments for "%.*s" that quote the start of a span. */
#define CURSOR_QUOTE(span) (int)(ff_cursor_span_size(span) < 40 ? ff_cursor_span_size(span) : 40), (span).begin

enum { CURSOR_NOT_UTF8 = -1, CURSOR_ZERO_WIDTH = 0x200b };

/* Takes a character off `text`, which must have one. Unicode's other spaces, minus signs and full-width forms come as
 * their ASCII twins, and all that take no room as CURSOR_ZERO_WIDTH. */
int ff_cursor_next_character(CursorSpan *text);

/* Takes the next word off `text`. Spaces and tabs part the words; at the end the word is empty. */
CursorSpan ff_cursor_next_word(CursorSpan *text);

/* These three give 1 only if the whole span is what they ask for. */
int ff_cursor_read_number(CursorSpan word, double limit, double *value);
int ff_cursor_read_integer(CursorSpan word, double min, double max, double *value);
int ff_cursor_read_numbers(CursorSpan text, int count, double *values);

typedef struct CursorNumbers {
    char text[CURSOR_MAX_NUMBERS * 22];
} CursorNumbers;

/* Writes up to nine decimals each, with spaces between. */
CursorNumbers ff_cursor_write_numbers(int count, const double *values);

/* Why some input was refused: one line of UTF-8, in which characters that cannot be seen are spelled out. */
typedef struct CursorWhy {
    char text[400];
} CursorWhy;

/* Gives AVERROR_INVALIDDATA. */
int ff_cursor_refuse(CursorWhy *why, const char *format, ...) av_printf_format(2, 3);

/* av_file_map(), with its complaint in `why`. */
int ff_cursor_map_file(const char *path, uint8_t **bytes, size_t *size, CursorWhy *why);

#endif
