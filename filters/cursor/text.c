#include "text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/bprint.h"
#include "libavutil/error.h"
#include "libavutil/file.h"
#include "libavutil/log.h"

CursorSpan ff_cursor_span(const char *string) { return (CursorSpan){string, string + strlen(string)}; }

int ff_cursor_span_is(CursorSpan span, const char *string)
{
    return ff_cursor_span_size(span) == strlen(string) && !memcmp(span.begin, string, ff_cursor_span_size(span));
}

static int next_code_point(CursorSpan *text)
{
    const uint8_t *first = (const uint8_t *)text->begin++, *next = first;
    int32_t code = *first;
    if (code < 0x80)
        return code;
    if (av_utf8_decode(&code, &next, (const uint8_t *)text->end, 0) < 0)
        return CURSOR_NOT_UTF8;
    text->begin = (const char *)next;
    return code;
}

static int is_no_break_space(int code) { return code == 0xa0 || code == 0x2007 || code == 0x202f; }

static int plain_twin(int code)
{
    enum { FULL_WIDTH_OFFSET = 0xff01 - '!' };
    if (code < 0x80)
        return code;
    if (is_no_break_space(code) || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) || code == 0x205f ||
        code == 0x3000)
        return ' ';
    /* The soft hyphen, joiners, line separators, marks of direction, and the byte order mark. */
    if (code == 0xad || (code >= 0x200b && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
        (code >= 0x2060 && code <= 0x2069) || code == 0xfeff)
        return CURSOR_ZERO_WIDTH;
    /* Hyphens and dashes, which word processors put for a minus, and the minus signs proper. */
    if ((code >= 0x2010 && code <= 0x2015) || code == 0x2212 || code == 0xfe63)
        return '-';
    if (code == 0x2019)
        return '\'';
    return code >= '!' + FULL_WIDTH_OFFSET && code <= '~' + FULL_WIDTH_OFFSET ? code - FULL_WIDTH_OFFSET : code;
}

int ff_cursor_next_character(CursorSpan *text) { return plain_twin(next_code_point(text)); }

static int is_blank(char c) { return c == ' ' || c == '\t'; }

CursorSpan ff_cursor_next_word(CursorSpan *text)
{
    while (text->begin < text->end && is_blank(*text->begin))
        text->begin++;
    const char *begin = text->begin;
    while (text->begin < text->end && !is_blank(*text->begin))
        text->begin++;
    return (CursorSpan){begin, text->begin};
}

static int take(CursorSpan *text, char c)
{
    const int found = text->begin < text->end && *text->begin == c;
    text->begin += found;
    return found;
}

static int take_sign(CursorSpan *text)
{
    if (take(text, '-'))
        return -1;
    take(text, '+');
    return 1;
}

/* Appends digits to `value`, and gives their count. */
static int take_digits(CursorSpan *text, double *value)
{
    int count = 0;
    for (; text->begin < text->end && av_isdigit(*text->begin); count++)
        *value = *value * 10 + (*text->begin++ - '0');
    return count;
}

/* strtod() follows the locale, and av_sscanf() would take seconds over a full track. */
int ff_cursor_read_number(CursorSpan word, double limit, double *value)
{
    if (ff_cursor_span_size(word) > CURSOR_MAX_DIGITS)
        return 0;

    double digits = 0, exponent = 0;
    const int sign = take_sign(&word);
    const int whole = take_digits(&word, &digits);
    const int decimals = take(&word, '.') ? take_digits(&word, &digits) : 0;
    if (take(&word, 'e') || take(&word, 'E')) {
        const int exponent_sign = take_sign(&word);
        if (!take_digits(&word, &exponent))
            return 0;
        exponent *= exponent_sign;
    }
    *value = sign * (decimals == exponent ? digits : digits / pow(10, decimals - exponent));
    return whole + decimals && word.begin == word.end && fabs(*value) <= limit;
}

int ff_cursor_read_integer(CursorSpan word, double min, double max, double *value)
{
    return ff_cursor_read_number(word, fmax(-min, max), value) && *value >= min && *value <= max &&
           *value == floor(*value);
}

int ff_cursor_read_numbers(CursorSpan text, int count, double *values)
{
    for (int i = 0; i < count; i++)
        if (!ff_cursor_read_number(ff_cursor_next_word(&text), CURSOR_MAX_NUMBER, &values[i]))
            return 0;
    return !ff_cursor_span_size(ff_cursor_next_word(&text));
}

CursorNumbers ff_cursor_write_numbers(int count, const double *values)
{
    CursorNumbers out;
    char *end = out.text;
    for (int i = 0; i < count; i++) {
        const int64_t unit = 1000000000, fixed = llround(fmin(fabs(values[i]), CURSOR_MAX_NUMBER) * 1e9);
        end += snprintf(end, sizeof(out.text) - (end - out.text), "%s%s%" PRId64 ".%09" PRId64, i ? " " : "",
                        fixed && values[i] < 0 ? "-" : "", fixed / unit, fixed % unit);
        while (end[-1] == '0')
            end--;
        end -= end[-1] == '.';
    }
    *end = 0;
    return out;
}

int ff_cursor_refuse(CursorWhy *why, const char *format, ...)
{
    CursorWhy raw;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw.text, sizeof(raw.text), format, arguments);
    va_end(arguments);

    AVBPrint out;
    av_bprint_init_for_buffer(&out, why->text, sizeof(why->text));
    /* It stops while the longest spelling still fits, so that no character is cut in two. */
    for (CursorSpan text = ff_cursor_span(raw.text); text.begin < text.end && out.len + 20 < out.size;) {
        const char *begin = text.begin;
        const int code = next_code_point(&text), twin = plain_twin(code);
        if (code == CURSOR_NOT_UTF8)
            av_bprintf(&out, "<0x%02X>", (uint8_t)*begin);
        else if (is_no_break_space(code))
            av_bprintf(&out, "<no-break space>");
        else if (code != ' ' && (twin == ' ' || twin == CURSOR_ZERO_WIDTH))
            av_bprintf(&out, "<U+%04X>", code);
        else if (code == '\t')
            av_bprintf(&out, "<tab>");
        else if (code < ' ' || (code > '~' && code < 0xa0))
            av_bprint_chars(&out, '?', 1);
        else
            av_bprint_append_data(&out, begin, text.begin - begin);
    }
    return AVERROR_INVALIDDATA;
}

int ff_cursor_map_file(const char *path, uint8_t **bytes, size_t *size, CursorWhy *why)
{
    const int ret = av_file_map(path, bytes, size, AV_LOG_DEBUG - AV_LOG_ERROR, NULL);
    if (ret < 0)
        ff_cursor_refuse(why, "%s", ret == AVERROR(ENODEV) ? "it is not a regular file" : av_err2str(ret));
    return ret;
}
