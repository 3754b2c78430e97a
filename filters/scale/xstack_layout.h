/* Where xstack_cuda puts each input. */
#ifndef PIXFUSE_FILTERS_XSTACK_LAYOUT_H
#define PIXFUSE_FILTERS_XSTACK_LAYOUT_H

#include "libavfilter/avfilter.h"

#define STACK_MOST_INPUTS 256

/* Each pair is across and down. */
typedef struct StackPlace {
    int position[2], size[2];
} StackPlace;

typedef struct StackLayout {
    char *text;
    int grid[2], tile_size[2]; /* 0 if not given */

    StackPlace places[STACK_MOST_INPUTS];
    int size[2];
    int has_overlaps, has_gaps;
} StackLayout;

/* Fills in the second half, for the filter's configured inputs, or says what is wrong with the first. */
int ff_stack_lay_out(AVFilterContext *ctx, StackLayout *layout, enum AVPixelFormat format);

#endif
