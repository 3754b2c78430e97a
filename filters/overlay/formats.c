/* The output is the main input's in every respect. The overlay may have any tags, and may be a software frame. */
#include "overlay.h"

#include "../common/compat.h"
#include "../hooks/link.h"

#include "libavfilter/formats.h"

static int is_readable(const AVPixFmtDescriptor *desc)
{
    return pixfuse_format_from_name(desc->name) != PIXFUSE_FORMAT_NONE;
}

/* Where an earlier filter can give several formats, FFmpeg would take the first, and might drop the alpha. */
static int must_have_alpha(const AVFilterFormats *offered)
{
    if (!offered)
        return 1;
    for (unsigned i = 0; i < offered->nb_formats; i++)
        if (has_flag(offered->formats[i], AV_PIX_FMT_FLAG_ALPHA))
            return 1;
    return 0;
}

static int list_overlay_formats(const AVFilterLink *link, AVFilterFormats **list)
{
    const int needs_alpha = must_have_alpha(link->incfg.formats);
    int ret = ff_add_format(list, AV_PIX_FMT_CUDA);

    for (const AVPixFmtDescriptor *desc = NULL; ret >= 0 && (desc = av_pix_fmt_desc_next(desc));)
        if (is_readable(desc) && (!needs_alpha || desc->flags & AV_PIX_FMT_FLAG_ALPHA))
            ret = ff_add_format(list, av_pix_fmt_desc_get_id(desc));
    return ret;
}

int ff_overlay_negotiate(const AVFilterContext *ctx, AVFilterFormatsConfig **in, AVFilterFormatsConfig **out)
{
    AVFilterFormats *formats = NULL;
    int ret;

    /* The overlay's input waits one round, by when the filters before it have said what they can give. */
    if (!in[MAIN]->formats)
        return (ret = ff_link_share_cuda_lists(in[MAIN], out[0])) < 0 ? ret : AVERROR(EAGAIN);

    if ((ret = list_overlay_formats(ctx->inputs[OVERLAY], &formats)) < 0 ||
        (ret = ff_formats_ref(formats, &in[OVERLAY]->formats)) < 0 ||
        (ret = ff_formats_ref(ff_all_color_spaces(), &in[OVERLAY]->color_spaces)) < 0)
        return ret;
    return ff_formats_ref(ff_all_color_ranges(), &in[OVERLAY]->color_ranges);
}
