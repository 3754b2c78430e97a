#include "xstack_layout.h"

#include <stdlib.h>
#include <string.h>

#include "../common/frames.h"
#include "../hooks/link.h"

#include "libavutil/mem.h"
#include "libavutil/parseutils.h"

static int count_of(const char *text, char separator)
{
    int count = 1;
    for (; *text; text++)
        count += *text == separator;
    return count;
}

/* Cuts `*text` at the separator, and gives what came before it. NULL once nothing is left. */
static char *next_part(char **text, char separator)
{
    char *part = *text, *end = part ? strchr(part, separator) : NULL;

    if (end)
        *end++ = 0;
    *text = end;
    return part;
}

/* A sum of numbers and of tiles' sizes, such as w0+w1+8. Negative if it is anything else. */
static int read_sum(char *text, const StackLayout *layout, unsigned count)
{
    int sum = 0;

    for (char *term; (term = next_part(&text, '+'));) {
        term += strspn(term, " ");
        const int is_size = *term == 'w' || *term == 'h';
        char *end;
        const long number = av_isdigit(term[is_size]) ? strtol(term + is_size, &end, 10) : -1;
        if (number < 0 || end[strspn(end, " ")] || number >= (is_size ? (long)count : PIXFUSE_MAX_SIZE))
            return -1;
        sum += is_size ? layout->places[number].size[*term == 'h'] : (int)number;
        sum = FFMIN(sum, PIXFUSE_MAX_SIZE);
    }
    return sum;
}

/* Sizes come first, so that a position may name any tile. */
static int read_places(AVFilterContext *ctx, StackLayout *layout, char *text)
{
    char *sums[STACK_MOST_INPUTS][2];
    unsigned wrong = 0;

    for (unsigned i = 0; i < ctx->nb_inputs; i++) {
        char *entry = next_part(&text, '|');
        int *size = layout->places[i].size;
        sums[i][0] = next_part(&entry, '_');
        sums[i][1] = next_part(&entry, '_');
        if (!wrong && (!sums[i][1] || (entry && (av_parse_video_size(&size[0], &size[1], entry) < 0 ||
                                                 FFMAX(size[0], size[1]) > PIXFUSE_MAX_SIZE))))
            wrong = i + 1;
    }
    for (unsigned i = 0; i < 2 * ctx->nb_inputs && !wrong; i++)
        if ((layout->places[i / 2].position[i % 2] = read_sum(sums[i / 2][i % 2], layout, ctx->nb_inputs)) < 0)
            wrong = i / 2 + 1;
    if (wrong)
        av_log(ctx, AV_LOG_ERROR,
               "Cannot read the layout of input %u; write X_Y or X_Y_SIZE, such as w0+8_0_640x360, where wN and hN are "
               "the "
               "width and the height of input N's tile\n",
               wrong - 1);
    return wrong ? AVERROR(EINVAL) : 0;
}

static int place_by_text(AVFilterContext *ctx, StackLayout *layout)
{
    if (count_of(layout->text, '|') != (int)ctx->nb_inputs) {
        av_log(ctx, AV_LOG_ERROR, "The layout has %d places, and inputs is %u; make them agree\n",
               count_of(layout->text, '|'), ctx->nb_inputs);
        return AVERROR(EINVAL);
    }
    char *text = av_strdup(layout->text);
    const int ret = text ? read_places(ctx, layout, text) : AVERROR(ENOMEM);
    av_free(text);
    return ret;
}

static void place_in_grid(StackLayout *layout, int count)
{
    const StackPlace first = layout->places[0];

    for (int i = 0; i < 2 * count; i++) {
        const int axis = i % 2, tile = i / 2, cell = axis ? tile / layout->grid[0] : tile % layout->grid[0];
        const int size = FFMIN(layout->tile_size[0] ? layout->tile_size[axis] : first.size[axis], PIXFUSE_MAX_SIZE);
        layout->places[tile].size[axis] = size;
        layout->places[tile].position[axis] = cell * size;
    }
}

static int overlap(const StackPlace *a, const StackPlace *b)
{
    for (int axis = 0; axis < 2; axis++)
        if (a->position[axis] >= b->position[axis] + b->size[axis] ||
            b->position[axis] >= a->position[axis] + a->size[axis])
            return 0;
    return 1;
}

static int measure(AVFilterContext *ctx, StackLayout *layout, enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);
    const int block[2] = {1 << desc->log2_chroma_w, 1 << desc->log2_chroma_h};
    int64_t covered = 0;

    layout->size[0] = layout->size[1] = layout->has_overlaps = 0;
    for (unsigned i = 0; i < ctx->nb_inputs; i++) {
        const StackPlace *place = &layout->places[i];
        if (place->position[0] % block[0] || place->position[1] % block[1]) {
            av_log(ctx, AV_LOG_ERROR,
                   "Input %u would lie at %d,%d, and in %s a tile must start on a whole %dx%d block; use even sizes "
                   "and positions\n",
                   i, place->position[0], place->position[1], desc->name, block[0], block[1]);
            return AVERROR(EINVAL);
        }
        for (int axis = 0; axis < 2; axis++)
            layout->size[axis] = FFMAX(layout->size[axis], place->position[axis] + place->size[axis]);
        for (unsigned other = 0; other < i; other++)
            layout->has_overlaps |= overlap(place, &layout->places[other]);
        covered += (int64_t)place->size[0] * place->size[1];
    }
    layout->has_gaps = layout->has_overlaps || covered < (int64_t)layout->size[0] * layout->size[1];
    if (FFMAX(layout->size[0], layout->size[1]) <= PIXFUSE_MAX_SIZE)
        return 0;
    av_log(ctx, AV_LOG_ERROR, "The stack would be %dx%d, and each side may be at most %d; use smaller tiles\n",
           layout->size[0], layout->size[1], PIXFUSE_MAX_SIZE);
    return AVERROR(EINVAL);
}

int ff_stack_lay_out(AVFilterContext *ctx, StackLayout *layout, enum AVPixelFormat format)
{
    for (unsigned i = 0; i < ctx->nb_inputs; i++)
        ff_link_visible_size(ctx->inputs[i], &layout->places[i].size[0], &layout->places[i].size[1]);
    if (!layout->text)
        place_in_grid(layout, (int)ctx->nb_inputs);
    const int ret = layout->text ? place_by_text(ctx, layout) : 0;
    return ret < 0 ? ret : measure(ctx, layout, format);
}
