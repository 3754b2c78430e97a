/* What a filter does to CUDA frames, told from its name and options.
 * The ffmpeg program includes this too, so it uses only the libraries' public functions. */
#ifndef PIXFUSE_FILTERS_FILTER_KINDS_H
#define PIXFUSE_FILTERS_FILTER_KINDS_H

#include <stdio.h>
#include <string.h>

#include "libavfilter/avfilter.h"
#include "libavutil/avstring.h"
#include "libavutil/mem.h"
#include "libavutil/opt.h"
#include "libavutil/pixdesc.h"

#define DISPLAY_MATRIX_BYTES (9 * sizeof(int32_t))

/* `names` is a list with commas between them. */
static inline int filter_is(const AVFilterContext *filter, const char *names)
{
    return av_match_name(filter->filter->name, names);
}

static inline int filter_is_converter(const AVFilterContext *filter)
{
    return filter_is(filter, "scale_cuda,multiscale_cuda,tonemap_cuda,bwdif_cuda,yadif_cuda,transpose_cuda,pad_cuda,"
                             "colorspace_cuda,xstack_cuda");
}

static inline int filter_is_cuda(const AVFilterContext *filter)
{
    return strstr(filter->filter->name, "_cuda") || strstr(filter->filter->name, "_npp");
}

/* True for the likes of fps, split and crop, which pass CUDA frames on without reading them, and for the cursor. */
static inline int filter_takes_any_frame(const AVFilterContext *filter)
{
    return filter_is(filter, "overlay_cursor_cuda,nullsink") ||
           (filter->nb_outputs && !filter_is_cuda(filter) && !filter_is(filter, "hwdownload,hwmap,hwupload"));
}

/* Whether FFmpeg inserted it, not the user. */
static inline int filter_is_automatic(const AVFilterContext *filter)
{
    return filter->name && av_strstart(filter->name, "auto_", NULL);
}

/* Adds such a filter, still to be initialised and linked. NULL if there is no memory. */
static inline AVFilterContext *filter_alloc_automatic(AVFilterGraph *graph, const char *name)
{
    char label[64];

    snprintf(label, sizeof(label), "auto_%s_%u", name, graph->nb_filters);
    return avfilter_graph_alloc_filter(graph, avfilter_get_by_name(name), label);
}

/* 0 if the filter has no such option. */
static inline int64_t filter_integer(const AVFilterContext *filter, const char *option)
{
    int64_t value = 0;
    return av_opt_get_int((void *)filter, option, AV_OPT_SEARCH_CHILDREN, &value) < 0 ? 0 : value;
}

/* NONE unless the filter has the option, and it names one format. */
static inline enum AVPixelFormat filter_format(const AVFilterContext *filter, const char *option)
{
    uint8_t *text = NULL;
    if (av_opt_get((void *)filter, option, AV_OPT_SEARCH_CHILDREN, &text) < 0 || !text)
        return AV_PIX_FMT_NONE;
    const enum AVPixelFormat format = av_get_pix_fmt((const char *)text);
    av_free(text);
    return format;
}

/* The filter that feeds the first video input, or NULL. */
static inline AVFilterContext *filter_before(const AVFilterContext *filter)
{
    for (unsigned i = 0; i < filter->nb_inputs; i++)
        if (filter->inputs[i] && filter->inputs[i]->type == AVMEDIA_TYPE_VIDEO)
            return filter->inputs[i]->src;
    return NULL;
}

/* The first filter that passes the test, from this one upstream, or else the source.
 * The count ends the walk in a graph with a loop. */
static inline AVFilterContext *filter_upstream(AVFilterContext *filter, int (*test)(const AVFilterContext *))
{
    for (unsigned left = filter->graph->nb_filters; left && !test(filter) && filter_before(filter); left--)
        filter = filter_before(filter);
    return filter;
}

/* rotate=auto is -1. */
static inline int filter_applies_display_matrix(const AVFilterContext *filter)
{
    return filter_is_converter(filter) && filter_integer(filter, "rotate") < 0;
}

/* Whether the user has dealt with the stream's rotation here, in one way or another. */
static inline int filter_settles_rotation(const AVFilterContext *filter)
{
    if (filter_is(filter, "scale_cuda,multiscale_cuda"))
        return filter_integer(filter, "rotate") || (filter_integer(filter, "hflip") && filter_integer(filter, "vflip"));
    return strstr(filter->filter->name, "transpose") || filter_is(filter, "rotate,libplacebo,sidedata");
}

/* The display matrix that a buffer source was told of, or NULL. */
static inline const int32_t *filter_display_matrix(const AVFilterContext *filter)
{
    if (!filter_is(filter, "buffer"))
        return NULL;

    /* A binary option is a pointer, and then a size. */
    const AVOption *option = av_opt_find(filter->priv, "display_matrix", NULL, 0, 0);
    const int32_t *const *matrix = (const int32_t *const *)((const char *)filter->priv + option->offset);
    return *(const int *)(matrix + 1) == DISPLAY_MATRIX_BYTES ? *matrix : NULL;
}

/* The display matrix of a source of CUDA frames, if no filter from there to this one has dealt with it. Else NULL. */
static inline const int32_t *filter_pending_rotation(AVFilterContext *filter)
{
    const AVFilterContext *source = filter_upstream(filter, filter_settles_rotation);
    return filter_format(source, "pix_fmt") == AV_PIX_FMT_CUDA ? filter_display_matrix(source) : NULL;
}

static inline int filter_is_uploader(const AVFilterContext *filter)
{
    return filter_is(filter, "hwupload,hwupload_cuda");
}

static inline int filter_ends_crop_search(const AVFilterContext *filter)
{
    return filter_is(filter, "crop,scale_cuda_stock") || filter_is_uploader(filter) || filter_is_converter(filter);
}

/* For a filter that gives CUDA frames: whether `crop` has left its window in their crop fields, still to be cut out. */
static inline int filter_has_pending_crop(AVFilterContext *filter)
{
    return filter_is(filter_upstream(filter, filter_ends_crop_search), "crop");
}

#endif
