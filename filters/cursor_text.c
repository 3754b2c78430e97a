#include "cursor_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/error.h"
#include "libavutil/file.h"
#include "libavutil/log.h"

CursorSpan ff_cursor_span(const char *string) { return (CursorSpan){string, string + strlen(string)}; }

int ff_cursor_span_is(CursorSpan span, const char *string)
{
    return ff_cursor_span_size(span) == strlen(string) && !memcmp(span.begin, string, ff_cursor_span_size(span));
}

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
    if (ff_cursor_span_size(word) > 64)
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
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->text, sizeof(why->text), format, arguments);
    va_end(arguments);
    for (char *c = why->text; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    return AVERROR_INVALIDDATA;
}

int ff_cursor_map_file(const char *path, uint8_t **bytes, size_t *size, CursorWhy *why)
{
    const int ret = av_file_map(path, bytes, size, AV_LOG_DEBUG - AV_LOG_ERROR, NULL);
    if (ret < 0)
        ff_cursor_refuse(why, "%s", ret == AVERROR(ENODEV) ? "it is not a regular file" : av_err2str(ret));
    return ret;
}
