#include "upload.h"

#include "link.h"

#include <pixfuse.h>

#include "libavfilter/filters.h"
#include "libavfilter/formats.h"
#include "libavutil/pixdesc.h"

static int is_narrow(const FilterLink *link, int format)
{
    return link->narrow_upload_formats[format / 8] >> format % 8 & 1;
}

static int takes_all_formats(const AVFilterContext *filter)
{
    return ff_filter_is_converter(filter) || !strcmp(filter->filter->name, "overlay_cursor_cuda");
}

int ff_upload_widen(const AVFilterContext *uploader, int all_formats)
{
    AVFilterFormats **offered = &uploader->inputs[0]->outcfg.formats;
    AVFilterLink *outlink = uploader->outputs[0];
    const unsigned narrow_count = (*offered)->nb_formats;

    if (!ff_formats_contain(outlink->incfg.formats, AV_PIX_FMT_CUDA) ||
        !(all_formats || takes_all_formats(outlink->dst)))
        return 0;

    for (const AVPixFmtDescriptor *desc = NULL; (desc = av_pix_fmt_desc_next(desc));) {
        const enum AVPixelFormat format = av_pix_fmt_desc_get_id(desc);
        if (pixfuse_format_from_name(desc->name) == PIXFUSE_FORMAT_NONE || ff_formats_contain(*offered, format))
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
    if (ff_filter_link(source)->hw_frames_ctx || is_narrow(uploaded, source->format))
        return AV_PIX_FMT_NONE;
    if (!strcmp(source->src->filter->name, "scale"))
        source = source->src->inputs[0];

    const int has_alpha = av_pix_fmt_desc_get(source->format)->nb_components % 2 == 0;
    enum AVPixelFormat best = AV_PIX_FMT_NONE;
    for (int format = 0; format < AV_PIX_FMT_NB; format++)
        if (is_narrow(uploaded, format) && !(av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_HWACCEL))
            best = av_find_best_pix_fmt_of_2(best, format, source->format, has_alpha, NULL);
    return best;
}
