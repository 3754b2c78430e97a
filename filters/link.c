#include "link.h"

#include "compat.h"

#include "libavfilter/formats.h"
#include "libavutil/opt.h"
#include "libavutil/pixdesc.h"

#define MATRIX_BYTES (9 * sizeof(int32_t))

int ff_filter_is_converter(const AVFilterContext *filter)
{
    return !strcmp(filter->filter->name, "scale_cuda") || !strcmp(filter->filter->name, "tonemap_cuda");
}

int ff_formats_contain(const AVFilterFormats *list, int format)
{
    for (unsigned i = 0; list && i < list->nb_formats; i++)
        if (list->formats[i] == format)
            return 1;
    return 0;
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
    return inlink && inlink->format == AV_PIX_FMT_CUDA && inlink->w == outlink->w && inlink->h == outlink->h &&
           !ff_filter_is_converter(filter);
}

void ff_link_visible_size(AVFilterLink *link, int *width, int *height)
{
    while (link->format == AV_PIX_FMT_CUDA && !ff_filter_link(link)->visible_w && keeps_crop_fields(link))
        link = link->src->inputs[0];
    const FilterLink *cropped = ff_filter_link(link);
    *width = cropped->visible_w ? cropped->visible_w : link->w;
    *height = cropped->visible_h ? cropped->visible_h : link->h;
}

static int applies_display_matrix(AVFilterContext *filter)
{
    if (!ff_filter_is_converter(filter))
        return 0;
    const AVOption *automatic = av_opt_find(filter->priv, "auto", "rotate", 0, 0);
    int64_t rotate = 0;
    return automatic && av_opt_get_int(filter->priv, "rotate", 0, &rotate) >= 0 && rotate == automatic->default_val.i64;
}

const int32_t *ff_link_display_matrix(const AVFilterLink *link)
{
    const SideData side_data = compat_link_side_data((AVFilterLink *)link);
    const AVFrameSideData *entry =
        side_data.entries ? av_frame_side_data_get(*side_data.entries, *side_data.count, AV_FRAME_DATA_DISPLAYMATRIX)
                          : NULL;
    if (entry && entry->size >= MATRIX_BYTES)
        return (const int32_t *)entry->data;

    /* The ffmpeg program gives it to the graph's source instead. The count ends the walk in a graph with a loop. */
    AVFilterContext *filter = link->src;
    for (unsigned left = filter->graph->nb_filters; left && filter->nb_inputs && !applies_display_matrix(filter);
         left--)
        filter = filter->inputs[0]->src;
    if (strcmp(filter->filter->name, "buffer") != 0)
        return NULL;

    /* A binary option is a pointer, and then a size. */
    const AVOption *option = av_opt_find(filter->priv, "display_matrix", NULL, 0, 0);
    const int32_t *const *matrix = (const int32_t *const *)((const char *)filter->priv + option->offset);
    return *(const int *)(matrix + 1) == MATRIX_BYTES ? *matrix : NULL;
}
