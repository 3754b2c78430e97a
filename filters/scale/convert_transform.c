/* The metadata with which a detector's boxes can be mapped back to the source. docs/scale_cuda.md describes it. */
#include "convert.h"

#include "../cursor/text.h"

#define KEY "lavfi.scale_cuda.transform"

/* Six numbers of the map, and then the source's size and the output's. */
enum { MAP, SOURCE_SIZE = 6, OUTPUT_SIZE = 8, NUMBER_COUNT = 10 };

static void write_text(char text[TRANSFORM_TEXT_SIZE], const double *numbers)
{
    text[0] = 0;
    av_strlcatf(text, TRANSFORM_TEXT_SIZE, "%s %s", ff_cursor_write_numbers(SOURCE_SIZE, numbers).text,
                ff_cursor_write_numbers(NUMBER_COUNT - SOURCE_SIZE, numbers + SOURCE_SIZE).text);
}

/* Gives whether the frame had a transform that ends in the size that it came with. */
static int put_earlier_first(const AVFrame *frame, double *numbers)
{
    const AVDictionaryEntry *entry = av_dict_get(frame->metadata, KEY, NULL, AV_DICT_MATCH_CASE);
    double earlier[NUMBER_COUNT];

    if (!entry || !ff_cursor_read_numbers(ff_cursor_span(entry->value), NUMBER_COUNT, earlier) ||
        earlier[OUTPUT_SIZE] != numbers[SOURCE_SIZE] || earlier[OUTPUT_SIZE + 1] != numbers[SOURCE_SIZE + 1])
        return 0;
    for (double *row = numbers; row < numbers + SOURCE_SIZE; row += 3) {
        const double of_x = row[0], of_y = row[1];
        for (int i = 0; i < 3; i++)
            row[i] = of_x * earlier[i] + of_y * earlier[3 + i] + (i == 2 ? row[2] : 0);
    }
    numbers[SOURCE_SIZE] = earlier[SOURCE_SIZE];
    numbers[SOURCE_SIZE + 1] = earlier[SOURCE_SIZE + 1];
    return 1;
}

int ff_convert_record_transform(AVFilterContext *ctx, AVFrame *frame)
{
    Convert *s = ctx->priv;
    Conversion *conversion = &s->conversion;
    const pixfuse_config *config = &conversion->config;
    const double *m = conversion->transform;
    double numbers[NUMBER_COUNT] = {m[0],
                                    m[1],
                                    m[2],
                                    m[3],
                                    m[4],
                                    m[5],
                                    config->src.width,
                                    config->src.height,
                                    config->dst.width,
                                    config->dst.height};
    char joined[TRANSFORM_TEXT_SIZE];

    if (!s->options.w && keeps(conversion, CHANGES_GEOMETRY))
        return 0;
    const int is_joined = put_earlier_first(frame, numbers);
    char *text = is_joined ? joined : conversion->transform_text;
    if (is_joined || !*text)
        write_text(text, numbers);
    return av_dict_set(&frame->metadata, KEY, text, AV_DICT_MATCH_CASE);
}
