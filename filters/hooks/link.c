#include "link.h"

#include "../common/compat.h"
#include "../common/filter_kinds.h"

#include "libavfilter/formats.h"

int ff_formats_contain(const AVFilterFormats *list, int format)
{
    for (unsigned i = 0; list && i < list->nb_formats; i++)
        if (list->formats[i] == format)
            return 1;
    return 0;
}

static int share(AVFilterFormats *list, AVFilterFormats **a, AVFilterFormats **b)
{
    const int ret = ff_formats_ref(list, a);
    return ret < 0 ? ret : ff_formats_ref(list, b);
}

int ff_link_share_cuda_lists(AVFilterFormatsConfig *in, AVFilterFormatsConfig *out)
{
    int ret = share(ff_make_formats_list_singleton(AV_PIX_FMT_CUDA), &in->formats, &out->formats);

    if (ret >= 0)
        ret = share(ff_all_color_spaces(), &in->color_spaces, &out->color_spaces);
    if (ret >= 0)
        ret = share(ff_all_color_ranges(), &in->color_ranges, &out->color_ranges);
#if COMPAT_NEGOTIATES_ALPHA
    if (ret >= 0)
        ret = share(ff_all_alpha_modes(), &in->alpha_modes, &out->alpha_modes);
#endif
    return ret;
}

const AVFilter *ff_link_cuda_converter(const AVFilterLink *link)
{
    const AVFilterFormats *given = link->incfg.formats, *taken = link->outcfg.formats;
    if (link->type == AVMEDIA_TYPE_VIDEO && ff_formats_contain(given, AV_PIX_FMT_CUDA) &&
        ff_formats_contain(taken, AV_PIX_FMT_CUDA) && (given->nb_formats == 1 || taken->nb_formats == 1))
        return avfilter_get_by_name("scale_cuda");
    return NULL;
}

int ff_link_check_upload(const AVFilterLink *link, void *log)
{
    const AVFilterFormats *given = link->incfg.formats, *taken = link->outcfg.formats;
    if (link->type != AVMEDIA_TYPE_VIDEO || !ff_formats_contain(taken, AV_PIX_FMT_CUDA) || taken->nb_formats != 1 ||
        !given || !given->nb_formats || ff_formats_contain(given, AV_PIX_FMT_CUDA))
        return 0;
    av_log(log, AV_LOG_ERROR,
           "'%s' takes CUDA frames, but '%s' gives %s%s: put hwupload_cuda between them, or decode with "
           "-hwaccel cuda -hwaccel_output_format cuda\n",
           link->dst->name, link->src->name, given->nb_formats > 1 ? "formats such as " : "",
           av_get_pix_fmt_name(given->formats[0]));
    return AVERROR(ENOSYS);
}

/* A filter that keeps the size copies the crop fields with the frame's other properties. Ours apply them instead. */
static int keeps_crop_fields(const AVFilterLink *outlink)
{
    const AVFilterContext *filter = outlink->src;
    const AVFilterLink *inlink = filter->nb_inputs ? filter->inputs[0] : NULL;
    return inlink && inlink->w == outlink->w && inlink->h == outlink->h && !filter_is_converter(filter);
}

void ff_link_visible_size(AVFilterLink *link, int *width, int *height)
{
    int w = 0, h = 0;

    if (link->format == AV_PIX_FMT_CUDA) {
        for (unsigned left = link->src->graph->nb_filters;
             left && !ff_filter_link(link)->visible_w && keeps_crop_fields(link); left--)
            link = link->src->inputs[0];
        w = ff_filter_link(link)->visible_w;
        h = ff_filter_link(link)->visible_h;
        if (filter_is(link->src, "buffer"))
            av_opt_get_image_size(link->src->priv, "visible_size", 0, &w, &h);
    }
    *width = w > 0 ? FFMIN(w, link->w) : link->w;
    *height = h > 0 ? FFMIN(h, link->h) : link->h;
}

static const int32_t *matrix_in(SideData side_data)
{
    const AVFrameSideData *entry =
        side_data.entries ? av_frame_side_data_get(*side_data.entries, *side_data.count, AV_FRAME_DATA_DISPLAYMATRIX)
                          : NULL;
    return entry && entry->size >= DISPLAY_MATRIX_BYTES ? (const int32_t *)entry->data : NULL;
}

const int32_t *ff_link_display_matrix(const AVFilterLink *link)
{
    const int32_t *matrix = matrix_in(compat_link_side_data((AVFilterLink *)link));

    /* The ffmpeg program gives it to the graph's source instead. */
    return matrix ? matrix : filter_display_matrix(filter_upstream(link->src, filter_applies_display_matrix));
}

/* The ffmpeg program of 9.0 takes the matrix off the links as if it were about to turn the picture, which it does only
 * with software frames. Encoders read it from the sink's link. */
int ff_graph_keep_display_matrices(AVFilterGraph *graph)
{
    for (unsigned i = 0; i < graph->nb_filters; i++) {
        AVFilterContext *sink = graph->filters[i];
        const int32_t *matrix = filter_is(sink, "buffersink") ? filter_pending_rotation(sink) : NULL;
        if (!matrix)
            continue;

        const SideData side_data = compat_link_side_data(sink->inputs[0]);
        if (!side_data.entries || matrix_in(side_data))
            continue;
        AVFrameSideData *entry = av_frame_side_data_new(side_data.entries, side_data.count, AV_FRAME_DATA_DISPLAYMATRIX,
                                                        DISPLAY_MATRIX_BYTES, AV_FRAME_SIDE_DATA_FLAG_UNIQUE);
        if (!entry)
            return AVERROR(ENOMEM);
        memcpy(entry->data, matrix, DISPLAY_MATRIX_BYTES);
    }
    return 0;
}
