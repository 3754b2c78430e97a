#include "upload.h"

#include "../common/filter_kinds.h"
#include "../common/frames.h"
#include "link.h"

#include "libavfilter/filters.h"
#include "libavfilter/formats.h"
#include "libavfilter/video.h"

static int is_narrow(const FilterLink *link, int format)
{
    return link->narrow_upload_formats[format / 8] >> format % 8 & 1;
}

/* overlay_cuda passes its main input's format on, to an encoder that may not take it. */
static int takes_all_formats(const AVFilterLink *link)
{
    const AVFilterContext *filter = link->dst;
    return filter_is_converter(filter) || filter_is(filter, "overlay_cursor_cuda") ||
           (filter_is(filter, "overlay_cuda") && link == filter->inputs[1]);
}

int ff_upload_is_wide(const AVFilterContext *filter)
{
    return filter_is_uploader(filter) &&
           (is_narrow(ff_filter_link(filter->outputs[0]), AV_PIX_FMT_NV12) || filter_integer(filter, "all_formats"));
}

int ff_upload_widen(const AVFilterContext *uploader, int all_formats)
{
    AVFilterFormats **offered = &uploader->inputs[0]->outcfg.formats;
    AVFilterLink *outlink = uploader->outputs[0];
    const unsigned narrow_count = (*offered)->nb_formats;

    if (!ff_formats_contain(outlink->incfg.formats, AV_PIX_FMT_CUDA) || !(all_formats || takes_all_formats(outlink)))
        return 0;

    for (const AVPixFmtDescriptor *desc = NULL; (desc = av_pix_fmt_desc_next(desc));) {
        const enum AVPixelFormat format = av_pix_fmt_desc_get_id(desc);
        if (!pixfuse_format_from_name(av_get_pix_fmt_name(ff_repacked_format(format))) ||
            ff_formats_contain(*offered, format))
            continue;
        const int status = ff_add_format(offered, format);
        if (status < 0)
            return status;
    }

    for (unsigned i = 0; i < narrow_count && !all_formats; i++) {
        const int format = (*offered)->formats[i];
        ff_filter_link(outlink)->narrow_upload_formats[format / 8] |= 1 << format % 8;
    }
    return 0;
}

/* Repeats what negotiation does after a `scale`, inserted or not, whose output is free. */
enum AVPixelFormat ff_upload_narrow_format(AVFilterLink *link)
{
    const FilterLink *uploaded = ff_filter_link(link);
    if (!is_narrow(uploaded, AV_PIX_FMT_NV12))
        return AV_PIX_FMT_NONE;

    AVFilterLink *source = link->src->inputs[0];
    if (has_flag(source->format, AV_PIX_FMT_FLAG_HWACCEL) || is_narrow(uploaded, source->format))
        return AV_PIX_FMT_NONE;
    if (filter_is(source->src, "scale") && source->src->inputs[0]->format != AV_PIX_FMT_NONE)
        source = source->src->inputs[0];

    const int has_alpha = av_pix_fmt_desc_get(source->format)->nb_components % 2 == 0;
    enum AVPixelFormat best = AV_PIX_FMT_NONE;
    for (int format = 0; format < AV_PIX_FMT_NB; format++)
        if (is_narrow(uploaded, format) && !(av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_HWACCEL))
            best = av_find_best_pix_fmt_of_2(best, format, source->format, has_alpha, NULL);
    return best;
}

/* Other filters count on the link's size and format. `depth` ends the walk in a graph with a loop. */
static int ends_in_converters(const AVFilterLink *link, unsigned depth)
{
    const AVFilterContext *filter = link->dst;

    if (filter_is_converter(filter))
        return 1;
    if (!depth || !filter_takes_any_frame(filter))
        return 0;
    for (unsigned i = 0; i < filter->nb_outputs; i++)
        if (!ends_in_converters(filter->outputs[i], depth - 1))
            return 0;
    return 1;
}

static int fits(const AVBufferRef *pool, const AVFrame *frame)
{
    const AVHWFramesContext *room = ff_pixfuse_frames(pool);
    return room->sw_format == ff_repacked_format(frame->format) && room->width >= frame->width &&
           room->height >= frame->height;
}

AVFrame *ff_upload_get_frame(AVFilterLink *outlink, AVBufferRef **pool, const AVFrame *input)
{
    AVFilterContext *uploader = outlink->src;
    const AVBufferRef *of_link = ff_filter_link(outlink)->hw_frames_ctx;

    if (outlink->format != AV_PIX_FMT_CUDA || input->hw_frames_ctx || fits(of_link, input) ||
        !ends_in_converters(outlink, uploader->graph->nb_filters))
        return ff_get_video_buffer(outlink, outlink->w, outlink->h);

    if (!fits(*pool, input)) {
        AVBufferRef *fitting;
        if (ff_pixfuse_pool_create(uploader, of_link, ff_repacked_format(input->format), input->width, input->height,
                                   &fitting) < 0)
            return NULL;
        av_buffer_unref(pool);
        *pool = fitting;
    }

    AVFrame *frame = av_frame_alloc();
    if (frame && ff_pixfuse_pool_get(uploader, *pool, frame) < 0)
        av_frame_free(&frame);
    return frame;
}
