#include "auto_transfer.h"

#include "../common/compat.h"
#include "../common/convert_options.h"
#include "../common/filter_kinds.h"
#include "../common/frames.h"
#include "link.h"
#include "sw_format.h"

#include "libavfilter/formats.h"

static int has_software_format(const AVFilterFormats *list)
{
    for (unsigned i = 0; i < list->nb_formats; i++)
        if (!has_flag(list->formats[i], AV_PIX_FMT_FLAG_HWACCEL))
            return 1;
    return 0;
}

static int is_cuda_device(const AVBufferRef *device)
{
    return device && ((const AVHWDeviceContext *)device->data)->type == AV_HWDEVICE_TYPE_CUDA;
}

/* That of another input comes first, since the two may meet in one filter. NULL if the graph has none. */
static const AVBufferRef *cuda_device_of(const AVFilterGraph *graph)
{
    const AVBufferRef *given = NULL;

    for (unsigned i = 0; i < graph->nb_filters; i++) {
        const AVFilterContext *filter = graph->filters[i];
        const AVBufferRef *pool = filter_is(filter, "buffer") ? ff_buffersrc_pool(filter) : NULL;
        if (pool && is_cuda_device(ff_pixfuse_frames(pool)->device_ref))
            return ff_pixfuse_frames(pool)->device_ref;
        if (!given && is_cuda_device(filter->hw_device_ctx))
            given = filter->hw_device_ctx;
    }
    return given;
}

static int insert(AVFilterLink *link, const char *name)
{
    const AVBufferRef *device = cuda_device_of(link->src->graph);
    AVFilterContext *filter = filter_alloc_automatic(link->src->graph, name);
    int ret = filter ? 0 : AVERROR(ENOMEM);

    if (ret >= 0 && filter_is_uploader(filter))
        ret = device ? av_buffer_replace(&filter->hw_device_ctx, device)
                     : av_hwdevice_ctx_create(&filter->hw_device_ctx, AV_HWDEVICE_TYPE_CUDA, NULL, NULL, 0);
    if (ret < 0 || (ret = avfilter_init_str(filter, NULL)) < 0 ||
        (ret = avfilter_insert_filter(link, filter, 0, 0)) < 0)
        return ret;
    return AVERROR(EAGAIN);
}

static void forget_lists(AVFilterFormatsConfig *lists)
{
    ff_formats_unref(&lists->formats);
    ff_formats_unref(&lists->color_spaces);
    ff_formats_unref(&lists->color_ranges);
#if COMPAT_NEGOTIATES_ALPHA
    ff_formats_unref(&lists->alpha_modes);
#endif
}

/* The ffmpeg program ends a CUDA chain with scale_cuda and hwdownload before anyone knows which filters take CUDA
 * frames. If the frames have come down already, the CPU's scale takes the place of both. */
static int finish_on_cpu(AVFilterLink *inlink, AVFilterContext *download)
{
    AVFilterContext *converter = inlink->dst, *scale = filter_alloc_automatic(converter->graph, "scale");
    AVFilterLink *outlink = download->outputs[0];
    const ConvertOptions *options = ff_convert_options(converter);
    int ret = scale ? 0 : AVERROR(ENOMEM);

    if (ret < 0 || (ret = av_opt_set(scale->priv, "w", options->w, 0)) < 0 ||
        (ret = av_opt_set(scale->priv, "h", options->h, 0)) < 0 ||
        (ret = avfilter_init_str(scale, converter->graph->scale_sws_opts)) < 0)
        return ret;
    forget_lists(&inlink->outcfg);
    forget_lists(&outlink->incfg);
    inlink->dst = outlink->src = scale;
    inlink->dstpad = scale->input_pads;
    outlink->srcpad = scale->output_pads;
    scale->inputs[0] = inlink;
    scale->outputs[0] = outlink;
    converter->inputs[0] = download->outputs[0] = NULL;
    avfilter_free(converter);
    avfilter_free(download);
    return AVERROR(EAGAIN);
}

static int is_automatic(const AVFilterContext *filter, const char *name)
{
    return filter_is(filter, name) && filter_is_automatic(filter);
}

static int upload(AVFilterLink *link, void *log)
{
    AVFilterContext *next = is_automatic(link->dst, "scale_cuda") ? link->dst->outputs[0]->dst : NULL;

    if (next && is_automatic(next, "hwdownload") && avfilter_get_by_name("scale"))
        return finish_on_cpu(link, next);
    /* A filter such as hwdownload takes any device's frames. */
    if (!avfilter_get_by_name("hwupload") ||
        (link->outcfg.formats->nb_formats > 1 && !cuda_device_of(link->src->graph)))
        return 0;
    av_log(log, AV_LOG_INFO, "Uploading the frames of '%s' to the GPU for '%s', since they are in host memory\n",
           link->src->name, link->dst->name);
    return insert(link, "hwupload");
}

int ff_link_insert_transfer(AVFilterLink *link, void *log)
{
    const AVFilterFormats *given = link->incfg.formats, *taken = link->outcfg.formats;

    if (link->type != AVMEDIA_TYPE_VIDEO || !given || !taken)
        return 0;
    const int gives_cuda = ff_formats_contain(given, AV_PIX_FMT_CUDA);
    const int takes_cuda = ff_formats_contain(taken, AV_PIX_FMT_CUDA);
    if (takes_cuda && !gives_cuda && !has_software_format(taken) && has_software_format(given))
        return upload(link, log);
    if (!gives_cuda || given->nb_formats > 1 || takes_cuda || !has_software_format(taken) ||
        !avfilter_get_by_name("hwdownload"))
        return 0;
    av_log(log, AV_LOG_INFO, "Downloading the frames of '%s' from the GPU, since '%s' needs them in host memory\n",
           link->src->name, link->dst->name);
    return insert(link, "hwdownload");
}
