#include "auto_insert.h"

#include "../common/compat.h"
#include "../common/convert_options.h"
#include "../common/filter_kinds.h"
#include "sw_format.h"

/* Puts a filter into a negotiated link, which becomes its input. The new link after it gets what `link` has now. */
static int insert(AVFilterLink *link, const char *name, const char *options)
{
    AVFilterContext *filter = filter_alloc_automatic(link->src->graph, name);
    int ret = filter ? avfilter_init_str(filter, options) : AVERROR(ENOMEM);

    if (ret < 0 || (ret = avfilter_insert_filter(link, filter, 0, 0)) < 0)
        return ret;
    compat_copy_negotiated(filter->outputs[0], link);
    return 0;
}

/* For a format that scale_cuda cannot write: the one to download, from which the CPU makes it. */
static enum AVPixelFormat format_for_cpu(enum AVPixelFormat wanted, enum AVPixelFormat on_gpu)
{
    const enum AVPixelFormat little_endian = av_pix_fmt_swap_endianness(wanted);

    if (little_endian != AV_PIX_FMT_NONE && ff_format_is_writable(little_endian))
        return little_endian;
    if (on_gpu == AV_PIX_FMT_NONE)
        return on_gpu;
    /* swscale reads planar floats, and not all packed ones. */
    if (is_rgb(on_gpu) && has_flag(on_gpu, AV_PIX_FMT_FLAG_FLOAT))
        return has_flag(on_gpu, AV_PIX_FMT_FLAG_ALPHA) ? AV_PIX_FMT_GBRAPF32 : AV_PIX_FMT_GBRPF32;
    return ff_format_carrier(on_gpu, NULL);
}

static int finish_on_cpu(AVFilterContext *download)
{
    AVFilterLink *inlink = download->inputs[0], *outlink = download->outputs[0];
    const enum AVPixelFormat on_gpu = ff_link_sw_format(inlink);

    if (outlink->format == on_gpu || ff_format_is_writable(outlink->format) || !avfilter_get_by_name("scale"))
        return 0;
    const enum AVPixelFormat format = format_for_cpu(outlink->format, on_gpu);
    if (format == AV_PIX_FMT_NONE)
        return 0;

    const int ret = insert(outlink, "scale", download->graph->scale_sws_opts);
    outlink->format = format;
    outlink->colorspace = is_yuv(format) ? inlink->colorspace : is_rgb(format) ? AVCOL_SPC_RGB : AVCOL_SPC_UNSPECIFIED;
    outlink->color_range = is_yuv(format) ? inlink->color_range : AVCOL_RANGE_JPEG;
    return ret;
}

static int convert_on_gpu(AVFilterContext *download, int may_insert)
{
    const enum AVPixelFormat wanted = download->outputs[0]->format;
    const AVFilterContext *before = download->inputs[0]->src;

    if (wanted == ff_link_sw_format(download->inputs[0]) || !ff_format_is_writable(wanted))
        return 0;
    if (!filter_is(before, "scale_cuda") || !filter_is_automatic(before)) {
        if (!may_insert)
            return 0;
        const int ret = insert(download->inputs[0], "scale_cuda", NULL);
        if (ret < 0)
            return ret;
    }
    ff_convert_options(download->inputs[0]->src)->format = wanted;
    return 0;
}

/* FFmpeg's other CUDA filters leave each pixel in its place, so the crop fields stay true. */
static int apply_pending_crops(const AVFilterContext *filter)
{
    int ret = 0;

    if (filter_is(filter, "overlay_cuda_stock,pad_cuda_stock,transpose_cuda_stock,scale_npp,transpose_npp"))
        for (unsigned i = 0; i < filter->nb_inputs && ret >= 0; i++)
            if (filter_has_pending_crop(filter->inputs[i]->src))
                ret = insert(filter->inputs[i], "scale_cuda", NULL);
    return ret;
}

static int downloads_cuda(const AVFilterContext *filter)
{
    return filter_is(filter, "hwdownload") && filter->inputs[0]->format == AV_PIX_FMT_CUDA;
}

int ff_graph_insert_cuda_conversions(AVFilterGraph *graph, int may_insert)
{
    const unsigned count = avfilter_get_by_name("scale_cuda") ? graph->nb_filters : 0;
    int ret = 0;

    /* What one download takes can change what a scale_cuda before a split gives to another, so all are settled first.
     */
    for (unsigned i = 0; i < count && may_insert && ret >= 0; i++)
        ret = downloads_cuda(graph->filters[i]) ? finish_on_cpu(graph->filters[i])
                                                : apply_pending_crops(graph->filters[i]);
    for (unsigned i = 0; i < count && ret >= 0; i++)
        if (downloads_cuda(graph->filters[i]))
            ret = convert_on_gpu(graph->filters[i], may_insert);
    return ret;
}
