/* The option sub2video of the subtitles filter, for frames that become an overlay. */
#ifndef PIXFUSE_FILTERS_HOOKS_SUB2VIDEO_H
#define PIXFUSE_FILTERS_HOOKS_SUB2VIDEO_H

#include "libavfilter/drawutils.h"

typedef struct Sub2Video {
    int is_on, was_empty;
    int64_t end; /* of the last subtitle, in milliseconds */
} Sub2Video;

/* A mask's blend weighs each component by the colour's alpha, alpha too, which would square it. */
static inline void ff_sub2video_mend_color(const Sub2Video *s, FFDrawContext *draw, FFDrawColor *color)
{
    const uint8_t opaque[4] = {color->rgba[0], color->rgba[1], color->rgba[2], 255}, alpha = color->rgba[3];

    if (!s->is_on)
        return;
    ff_draw_color(draw, color, opaque);
    color->rgba[3] = alpha;
}

/* Gives whether to drop the frame. An overlay waits for its next frame, so after the last subtitle none is dropped. */
static inline int ff_sub2video_drops(Sub2Video *s, const FFDrawContext *draw, AVFrame *frame, int is_empty, double time)
{
    if (!s->is_on)
        return 0;
    /* A script may name the matrix that it is drawn in, and the overlay must read it so. */
    frame->colorspace = draw->csp;
    frame->color_range = draw->range;

    const int repeats = is_empty && s->was_empty;
    s->was_empty = is_empty;
    return repeats && time < (double)s->end;
}

#endif
