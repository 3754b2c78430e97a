/* Part of the ffmpeg program, with the optional patch: does -s and -pix_fmt on CUDA frames with scale_cuda, and
 * downloads them for an encoder that takes software frames. It may use only the libraries' public functions. */
#ifndef PIXFUSE_FILTERS_CLI_OUTPUT_H
#define PIXFUSE_FILTERS_CLI_OUTPUT_H

#include "config.h"

#include "libavcodec/avcodec.h"
#include "libavfilter/avfilter.h"
#include "libavfilter/version_major.h"
#include "libavutil/avstring.h"
#include "libavutil/hwcontext.h"
#include "libavutil/mem.h"
#include "libavutil/opt.h"
#include "libavutil/pixdesc.h"

/* What one output remembers from one building of its graph to the next. */
typedef struct CudaOutput {
    const AVCodec *encoder;        /* NULL where the output feeds another graph */
    const AVBufferRef *input_pool; /* the frames context of the graph's first input, or NULL */
    int size_asked;
    int is_open;        /* the graph was built before, so the encoder's format is fixed */
    const char *on_gpu; /* the name of -pix_fmt, where the encoder takes it inside CUDA frames */
} CudaOutput;

#if CONFIG_LIBPIXFUSE

#include <pixfuse.h>

#include "compat.h"

static int is_filter(const AVFilterContext *filter, const char *name) { return !strcmp(filter->filter->name, name); }

static AVFilterContext *video_source_of(const AVFilterContext *filter)
{
    for (unsigned i = 0; i < filter->nb_inputs; i++)
        if (filter->inputs[i] && filter->inputs[i]->type == AVMEDIA_TYPE_VIDEO)
            return filter->inputs[i]->src;
    return NULL;
}

/* NONE unless the filter has the option, and it names one format. */
static enum AVPixelFormat format_option(AVFilterContext *filter, const char *option)
{
    uint8_t *text = NULL;
    if (av_opt_get(filter, option, AV_OPT_SEARCH_CHILDREN, &text) < 0 || !text)
        return AV_PIX_FMT_NONE;
    const enum AVPixelFormat format = av_get_pix_fmt((const char *)text);
    av_free(text);
    return format;
}

static int uploads_to_cuda(AVFilterContext *hwupload)
{
    uint8_t *derived = NULL;
    if (!hwupload->hw_device_ctx || av_opt_get(hwupload, "derive_device", AV_OPT_SEARCH_CHILDREN, &derived) < 0)
        return 0;
    const enum AVHWDeviceType type = *derived ? av_hwdevice_find_type_by_name((const char *)derived)
                                              : ((AVHWDeviceContext *)hwupload->hw_device_ctx->data)->type;
    av_free(derived);
    return type == AV_HWDEVICE_TYPE_CUDA;
}

/* Formats are not negotiated yet, but only a few filters move frames on or off a device.
 * The count ends the walk in a graph with a loop. */
static int gives_cuda_frames(AVFilterContext *filter)
{
    for (unsigned left = filter->graph->nb_filters; filter && left; filter = video_source_of(filter), left--) {
        if (is_filter(filter, "hwupload"))
            return uploads_to_cuda(filter);
        if (strstr(filter->filter->name, "_cuda") || strstr(filter->filter->name, "_npp"))
            return 1;
        if (is_filter(filter, "hwdownload") || filter->filter->flags & AVFILTER_FLAG_HWDEVICE)
            return 0;
        if (is_filter(filter, "buffer"))
            return format_option(filter, "pix_fmt") == AV_PIX_FMT_CUDA;
    }
    return 0;
}

static int is_software(enum AVPixelFormat format)
{
    return format != AV_PIX_FMT_NONE && !(av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_HWACCEL);
}

/* The last format that the graph names before this point. It only steers the choice among an encoder's formats. */
static enum AVPixelFormat likely_format(const CudaOutput *output, AVFilterContext *filter)
{
    static const char *const options[] = {"format", "pix_fmts", "pix_fmt"};
    for (unsigned left = filter->graph->nb_filters; filter && left; filter = video_source_of(filter), left--)
        for (size_t i = 0; i < FF_ARRAY_ELEMS(options); i++)
            if (is_software(format_option(filter, options[i])))
                return format_option(filter, options[i]);
    return output->input_pool ? ((const AVHWFramesContext *)output->input_pool->data)->sw_format : AV_PIX_FMT_NV12;
}

static int is_writable(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);
    return pixfuse_format_from_name(desc->name) != PIXFUSE_FORMAT_NONE && !(desc->flags & AV_PIX_FMT_FLAG_BAYER);
}

static int lists_format(const enum AVPixelFormat *list, enum AVPixelFormat format)
{
    while (*list != AV_PIX_FMT_NONE && *list != format)
        list++;
    return *list == format;
}

/* The format nearest to `like` that scale_cuda writes, from `list` unless that is NULL. NONE if it has none. */
static enum AVPixelFormat nearest_writable(enum AVPixelFormat like, const enum AVPixelFormat *list)
{
    if (is_writable(like) && (!list || lists_format(list, like)))
        return like;
    const int has_alpha = !!(av_pix_fmt_desc_get(like)->flags & AV_PIX_FMT_FLAG_ALPHA);
    enum AVPixelFormat best = AV_PIX_FMT_NONE;
    for (const AVPixFmtDescriptor *desc = NULL; (desc = av_pix_fmt_desc_next(desc));) {
        const enum AVPixelFormat format = av_pix_fmt_desc_get_id(desc);
        if (is_writable(format) && (!list || lists_format(list, format)))
            best = av_find_best_pix_fmt_of_2(best, format, like, has_alpha, NULL);
    }
    return best;
}

static int append_filter(AVFilterContext **last, int *pad, const char *name, const char *options)
{
    char label[64];
    AVFilterContext *filter = NULL;
    snprintf(label, sizeof(label), "auto_%s_out_%u", name, (*last)->graph->nb_filters);
    int status =
        avfilter_graph_create_filter(&filter, avfilter_get_by_name(name), label, options, NULL, (*last)->graph);
    if (status >= 0)
        status = avfilter_link(*last, *pad, filter, 0);
    *last = filter;
    *pad = 0;
    return status;
}

/* Decides between the GPU and a download. Gives the format to download in, or NONE. */
static enum AVPixelFormat choose_download(CudaOutput *output, AVFilterContext *last, int *format)
{
    const enum AVPixelFormat *taken = NULL;
    avcodec_get_supported_config(NULL, output->encoder, AV_CODEC_CONFIG_PIX_FORMAT, 0, (const void **)&taken, NULL);

    if (is_software(*format)) {
        if (output->is_open || !taken || !lists_format(taken, AV_PIX_FMT_CUDA) || !is_writable(*format))
            return nearest_writable(*format, NULL);
        output->on_gpu = av_get_pix_fmt_name(*format);
        *format = AV_PIX_FMT_CUDA;
        return AV_PIX_FMT_NONE;
    }
    if (*format != AV_PIX_FMT_NONE || output->encoder->id == AV_CODEC_ID_WRAPPED_AVFRAME ||
        (taken && lists_format(taken, AV_PIX_FMT_CUDA)))
        return AV_PIX_FMT_NONE;

    /* An encoder whose formats are all foreign to scale_cuda is served by the CPU's scale, after the download. */
    const enum AVPixelFormat like = likely_format(output, last), nearest = nearest_writable(like, taken);
    return nearest == AV_PIX_FMT_NONE && taken && is_software(taken[0]) ? nearest_writable(like, NULL) : nearest;
}

/* Appends to `last`, and takes what it has dealt with out of `format`, `width` and `height`. */
static int cuda_output_convert(CudaOutput *output, AVFilterContext **last, int *pad, int *format, int *width,
                               int *height, int may_resize, int may_convert)
{
    enum AVPixelFormat download = AV_PIX_FMT_NONE;
    int resize = may_resize && (*width || *height);
    const int applies = output->encoder && avfilter_get_by_name("scale_cuda") && gives_cuda_frames(*last);
    if (applies && (may_convert || resize) && avfilter_get_by_name("hwdownload"))
        download = choose_download(output, *last, format);
    output->is_open = 1;

    if (COMPAT_ENCODER_FOLLOWS_SIZE && *format == AV_PIX_FMT_CUDA && !output->size_asked && !output->on_gpu)
        resize = 0;
    const char *name = download == AV_PIX_FMT_NONE ? output->on_gpu : av_get_pix_fmt_name(download);
    if (!applies || !(resize || name))
        return 0;

    char options[128] = "w=iw:h=ih";
    if (resize)
        snprintf(options, sizeof(options), "w=%d:h=%d", *width, *height);
    if (name)
        av_strlcatf(options, sizeof(options), ":format=%s", name);
    *width = *height = 0;

    int status = append_filter(last, pad, "scale_cuda", options);
    if (status >= 0 && download != AV_PIX_FMT_NONE && (status = append_filter(last, pad, "hwdownload", NULL)) >= 0)
        status = append_filter(last, pad, "format", name);
    return status;
}

#else

#define cuda_output_convert(...) 0

#endif

#endif
