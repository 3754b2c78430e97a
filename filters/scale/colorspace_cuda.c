/* colorspace_cuda: the option of FFmpeg's filter, in front of a conversion that only changes the range. */
#include "../common/compat.h"
#include "../common/options.h"
#include "convert.h"

#include "libavfilter/formats.h"

typedef struct Colorspace {
    Convert convert;
    int range;
} Colorspace;

static av_cold int init(AVFilterContext *ctx)
{
    Colorspace *s = ctx->priv;

    if (s->range == AVCOL_RANGE_UNSPECIFIED) {
        av_log(ctx, AV_LOG_ERROR, "Set range to tv or pc; scale_cuda converts the matrix, transfer and primaries\n");
        return AVERROR(EINVAL);
    }
    const int ret = ff_convert_init_unscaled(ctx);
    s->convert.options.out.of[TAG_RANGE] = s->range;
    return ret;
}

static int query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **in, AVFilterFormatsConfig **out)
{
    const Colorspace *s = ctx->priv;
    int ret;

    if ((ret = ff_set_common_formats2(ctx, in, out, ff_make_formats_list_singleton(AV_PIX_FMT_CUDA))) < 0 ||
        (ret = ff_formats_ref(ff_all_color_ranges(), &in[0]->color_ranges)) < 0)
        return ret;
    return ff_formats_ref(ff_make_formats_list_singleton(s->range), &out[0]->color_ranges);
}

static int config_input(AVFilterLink *inlink)
{
    const AVBufferRef *pool = ff_filter_link(inlink)->hw_frames_ctx;
    const enum AVPixelFormat format = pool ? ff_pixfuse_frames(pool)->sw_format : AV_PIX_FMT_NONE;

    if (pool && (is_rgb(format) || has_flag(format, AV_PIX_FMT_FLAG_FLOAT)))
        av_log(inlink->dst, AV_LOG_WARNING, "range does nothing for %s, which is always full range\n",
               av_get_pix_fmt_name(format));
    return 0;
}

// clang-format off
#define OPTIONS_OF Colorspace

static const AVOption colorspace_cuda_options[] = {
    CHOICE("range", "Convert to this range", range, AVCOL_RANGE_UNSPECIFIED, AVCOL_RANGE_UNSPECIFIED, AVCOL_RANGE_NB - 1, "range"),
        VALUE("tv", "limited", AVCOL_RANGE_MPEG, "range"),
        VALUE("mpeg", "limited", AVCOL_RANGE_MPEG, "range"),
        VALUE("pc", "full", AVCOL_RANGE_JPEG, "range"),
        VALUE("jpeg", "full", AVCOL_RANGE_JPEG, "range"),
    {0},
};
// clang-format on

AVFILTER_DEFINE_CLASS(colorspace_cuda);

static const AVFilterPad inputs[] = {
    {.name = "default",
     .type = AVMEDIA_TYPE_VIDEO,
     .config_props = config_input,
     .filter_frame = ff_convert_filter_frame},
};

const FFFilter ff_vf_colorspace_cuda = {
    .FILTER_PUBLIC(name) = "colorspace_cuda",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("Convert the range of CUDA frames"),
    .FILTER_PUBLIC(priv_class) = &colorspace_cuda_class,
    .priv_size = sizeof(Colorspace),
    .init = init,
    .uninit = ff_convert_uninit,
    FILTER_INPUTS(inputs),
    FILTER_OUTPUTS(ff_convert_outputs),
    FILTER_QUERY_FUNC2(query_formats),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
