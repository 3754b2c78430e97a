/* bwdif_cuda and yadif_cuda: the options of FFmpeg's filters, in front of a conversion that only deinterlaces. */
#include "../common/compat.h"
#include "../common/options.h"
#include "convert.h"

/* The bits of `mode`. */
enum { EACH_FIELD = 1, NO_SPATIAL_CHECK = 2 };

typedef struct Deinterlace {
    Convert convert;
    int mode;
} Deinterlace;

static av_cold int init(AVFilterContext *ctx, pixfuse_deint method)
{
    Deinterlace *s = ctx->priv;
    DeintOptions *options = &s->convert.options.deint;

    options->method = method;
    options->each_field = s->mode & EACH_FIELD;
    options->retimes = 1;
    return ff_convert_init_unscaled(ctx);
}

static av_cold int init_bwdif(AVFilterContext *ctx) { return init(ctx, COMPAT_BWDIF); }

static av_cold int init_yadif(AVFilterContext *ctx)
{
    const Deinterlace *s = ctx->priv;
    return init(ctx, s->mode & NO_SPATIAL_CHECK ? PIXFUSE_DEINT_YADIF_NOSPATIAL : PIXFUSE_DEINT_YADIF);
}

/* FFmpeg's bwdif_cuda takes yadif's four modes, so command lines may have them. */
static int config_bwdif(AVFilterLink *inlink)
{
    if (((const Deinterlace *)inlink->dst->priv)->mode & NO_SPATIAL_CHECK)
        av_log(inlink->dst, AV_LOG_WARNING,
               "bwdif always makes its spatial check; use mode=send_frame or send_field\n");
    return 0;
}

// clang-format off
#define OPTIONS_OF Deinterlace

static const AVOption deinterlace_options[] = {
    CHOICE("mode", "How many frames to give", mode, 0, 0, EACH_FIELD | NO_SPATIAL_CHECK, "mode"),
        VALUE("send_frame", "one for each frame", 0, "mode"),
        VALUE("send_field", "one for each field", EACH_FIELD, "mode"),
        VALUE("send_frame_nospatial", "yadif only: one for each frame, with no spatial check", NO_SPATIAL_CHECK, "mode"),
        VALUE("send_field_nospatial", "yadif only: one for each field, with no spatial check", EACH_FIELD | NO_SPATIAL_CHECK, "mode"),
    CHOICE("parity", "Which field comes first", convert.options.deint.parity, -1, -1, 1, "parity"),
        VALUE("tff", "the top one", 0, "parity"),
        VALUE("bff", "the bottom one", 1, "parity"),
        VALUE("auto", "as each frame is flagged; the top one if it is not", -1, "parity"),
    CHOICE("deint", "Which frames to deinterlace", convert.options.deint.only_flagged, 0, 0, 1, "deint"),
        VALUE("all", "every frame", 0, "deint"),
        VALUE("interlaced", "those flagged as interlaced", 1, "deint"),
    {0},
};
// clang-format on

AVFILTER_DEFINE_CLASS_EXT(bwdif_cuda, "bwdif_cuda", deinterlace_options);
AVFILTER_DEFINE_CLASS_EXT(yadif_cuda, "yadif_cuda", deinterlace_options);

static const AVFilterPad bwdif_inputs[] = {
    {.name = "default",
     .type = AVMEDIA_TYPE_VIDEO,
     .config_props = config_bwdif,
     .filter_frame = ff_convert_filter_frame},
};

const FFFilter ff_vf_bwdif_cuda = {
    .FILTER_PUBLIC(name) = "bwdif_cuda",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("Deinterlace CUDA frames"),
    .FILTER_PUBLIC(priv_class) = &bwdif_cuda_class,
    .FILTER_PUBLIC(flags) = AVFILTER_FLAG_SUPPORT_TIMELINE_INTERNAL,
    .priv_size = sizeof(Deinterlace),
    .init = init_bwdif,
    .uninit = ff_convert_uninit,
    FILTER_INPUTS(bwdif_inputs),
    FILTER_OUTPUTS(ff_convert_outputs),
    FILTER_SINGLE_PIXFMT(AV_PIX_FMT_CUDA),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};

const FFFilter ff_vf_yadif_cuda = {
    .FILTER_PUBLIC(name) = "yadif_cuda",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("Deinterlace CUDA frames"),
    .FILTER_PUBLIC(priv_class) = &yadif_cuda_class,
    .FILTER_PUBLIC(flags) = AVFILTER_FLAG_SUPPORT_TIMELINE_INTERNAL,
    .priv_size = sizeof(Deinterlace),
    .init = init_yadif,
    .uninit = ff_convert_uninit,
    FILTER_INPUTS(ff_convert_inputs),
    FILTER_OUTPUTS(ff_convert_outputs),
    FILTER_SINGLE_PIXFMT(AV_PIX_FMT_CUDA),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
