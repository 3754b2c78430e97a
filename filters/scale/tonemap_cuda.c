/* tonemap_cuda: jellyfin-ffmpeg's options in front of the same conversion as scale_cuda's. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "../common/compat.h"
#include "../common/options.h"
#include "convert.h"

#include "libavutil/pixdesc.h"

/* The options' own numbers, which command lines may use. */
enum { CURVE_BT2390, CURVE_HABLE, CURVE_MOBIUS, CURVE_REINHARD, CURVE_CLIP, CURVE_NONE, CURVE_LINEAR, CURVE_GAMMA };
enum { MODE_MAX, MODE_RGB, MODE_LUM, MODE_ITP, MODE_AUTO };

static const pixfuse_tonemap curves[] = {PIXFUSE_TONEMAP_BT2390,   PIXFUSE_TONEMAP_HABLE, PIXFUSE_TONEMAP_MOBIUS,
                                         PIXFUSE_TONEMAP_REINHARD, PIXFUSE_TONEMAP_CLIP,  PIXFUSE_TONEMAP_NONE,
                                         PIXFUSE_TONEMAP_LINEAR,   PIXFUSE_TONEMAP_GAMMA};

#define DEFAULT_THRESHOLD 0.2
#define MAX_PEAK 1000 /* in tens of nits */

typedef struct Tonemap {
    Convert convert;
    int curve, mode, matrix;
    char *format;
    int tradeoff;
    double peak, param, desat, threshold;
} Tonemap;

static void warn_if(AVFilterContext *ctx, int asked, const char *message)
{
    if (asked)
        av_log(ctx, AV_LOG_WARNING, "%s\n", message);
}

static av_cold int init(AVFilterContext *ctx)
{
    Tonemap *s = ctx->priv;
    ConvertOptions *options = &s->convert.options;
    const int keeps_format = !s->format || !strcmp(s->format, "same");

    options->format = keeps_format ? AV_PIX_FMT_NONE : av_get_pix_fmt(s->format);
    if (!keeps_format && options->format == AV_PIX_FMT_NONE) {
        av_log(ctx, AV_LOG_ERROR, "Unknown format '%s'; use same, or one such as nv12, yuv420p or p010\n", s->format);
        return AVERROR(EINVAL);
    }

    const int mode = s->mode != MODE_AUTO ? s->mode : s->tradeoff == 1 ? MODE_LUM : MODE_ITP;
    options->config.tonemap = curves[s->curve];
    options->config.tonemap_mode = PIXFUSE_TONEMAP_MODE_MAX + mode;
    /* For the library, 0 is the default. Here that is NaN, and 0 is the low end of the curve's range. */
    options->config.tonemap_param = isnan(s->param) ? 0 : (float)av_clipd(s->param, 1e-6, 1000);
    options->config.desat = (float)FFMIN(s->desat, 1000);
    options->config.peak = FFMIN(s->peak, MAX_PEAK) * 10;
    options->tone_maps = options->out.of[TAG_TRANSFER] >= 0;
    options->passthrough = 1;
    options->force_divisible_by = 1;
    for (int i = 0; i < TAG_COUNT; i++)
        options->in.of[i] = -1;
    options->out.of[TAG_MATRIX] = -1;
    return ff_convert_init(ctx);
}

/* The matrix goes by the link, so that RGB output ignores it. */
static int query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **in, AVFilterFormatsConfig **out)
{
    const Tonemap *s = ctx->priv;
    return ff_convert_negotiate(ctx, in[0], out[0], s->matrix, s->convert.options.out.of[TAG_RANGE]);
}

/* The ffmpeg program initialises a graph twice, and configures it once. */
static int config_input(AVFilterLink *inlink)
{
    AVFilterContext *ctx = inlink->dst;
    const Tonemap *s = ctx->priv;

    warn_if(ctx, s->peak > MAX_PEAK, "peak is in tens of nits, and PQ ends at 1000 of them; using that");
    warn_if(ctx, !isnan(s->param) && (s->curve == CURVE_HABLE || s->curve == CURVE_NONE),
            "param is ignored; this curve has none");
    warn_if(ctx, s->threshold != DEFAULT_THRESHOLD, "threshold is ignored; the peak is not measured");
    return 0;
}

// clang-format off
#define OPTIONS_OF Tonemap
#define WITH_INITIAL(name, initial, ...) CHOICE(name, __VA_ARGS__, name), CHOICE(initial, __VA_ARGS__, name)

static const AVOption tonemap_cuda_options[] = {
    CHOICE("tonemap", "Curve that brings the source within the output's peak", curve, CURVE_BT2390, 0, CURVE_GAMMA, "tonemap"),
        VALUE("bt2390", "BT.2390's roll-off; param moves its knee", CURVE_BT2390, "tonemap"),
        VALUE("hable", "filmic: darker, with more highlight detail", CURVE_HABLE, "tonemap"),
        VALUE("mobius", "unchanged up to param, then compressed", CURVE_MOBIUS, "tonemap"),
        VALUE("reinhard", "compressed throughout; param is its contrast", CURVE_REINHARD, "tonemap"),
        VALUE("clip", "multiplied by param, and cut off at white", CURVE_CLIP, "tonemap"),
        VALUE("none", "unchanged", CURVE_NONE, "tonemap"),
        VALUE("linear", "divided by the peak, and multiplied by param", CURVE_LINEAR, "tonemap"),
        VALUE("gamma", "divided by the peak, and raised to 1 / param", CURVE_GAMMA, "tonemap"),
    CHOICE("tonemap_mode", "What the curve is applied to", mode, MODE_AUTO, 0, MODE_AUTO, "tonemap_mode"),
        VALUE("max", "the largest of R, G and B", MODE_MAX, "tonemap_mode"),
        VALUE("rgb", "each of R, G and B", MODE_RGB, "tonemap_mode"),
        VALUE("lum", "luminance", MODE_LUM, "tonemap_mode"),
        VALUE("itp", "the intensity of ICtCp", MODE_ITP, "tonemap_mode"),
        VALUE("auto", "itp, or lum with tradeoff", MODE_AUTO, "tonemap_mode"),
    WITH_INITIAL("transfer", "t", "Output transfer curve", convert.options.out.of[TAG_TRANSFER], AVCOL_TRC_BT709, -1, AVCOL_TRC_NB - 1),
        VALUE("bt709", "BT.709", AVCOL_TRC_BT709, "transfer"),
        VALUE("bt2020", "BT.2020's SDR curve", AVCOL_TRC_BT2020_10, "transfer"),
        VALUE("smpte2084", "PQ", AVCOL_TRC_SMPTE2084, "transfer"),
    WITH_INITIAL("matrix", "m", "Output YUV matrix", matrix, AVCOL_SPC_BT709, -1, AVCOL_SPC_NB - 1),
        VALUE("bt709", "BT.709", AVCOL_SPC_BT709, "matrix"),
        VALUE("bt2020", "BT.2020, non-constant luminance", AVCOL_SPC_BT2020_NCL, "matrix"),
    WITH_INITIAL("primaries", "p", "Output primaries", convert.options.out.of[TAG_PRIMARIES], AVCOL_PRI_BT709, -1, AVCOL_PRI_NB - 1),
        VALUE("bt709", "BT.709", AVCOL_PRI_BT709, "primaries"),
        VALUE("bt2020", "BT.2020", AVCOL_PRI_BT2020, "primaries"),
    WITH_INITIAL("range", "r", "Output range; the input's if unset", convert.options.out.of[TAG_RANGE], -1, -1, AVCOL_RANGE_NB - 1),
        VALUE("tv", "limited", AVCOL_RANGE_MPEG, "range"),
        VALUE("pc", "full", AVCOL_RANGE_JPEG, "range"),
        VALUE("limited", "16 to 235 at 8 bits", AVCOL_RANGE_MPEG, "range"),
        VALUE("full", "0 to 255 at 8 bits", AVCOL_RANGE_JPEG, "range"),
    TEXT_OPTION("format", "Output pixel format, or same", format, "same"),
    SWITCH("apply_dovi", "Decode Dolby Vision by its metadata; 0 takes its base layer", convert.options.apply_dovi, 1),
    CHOICE("tradeoff", "Whether tonemap_mode=auto takes the cheaper mode", tradeoff, -1, -1, 1, "tradeoff"),
        VALUE("auto", "disabled", -1, "tradeoff"),
        VALUE("disabled", "it takes itp", 0, "tradeoff"),
        VALUE("enabled", "it takes lum", 1, "tradeoff"),
    REAL("peak", "The source's peak in tens of nits; 0 reads its side data, or takes 100", peak, 0, 0, DBL_MAX),
    REAL("param", "Tunes the curve; see each one", param, NAN, -DBL_MAX, DBL_MAX),
    REAL("desat", "How strongly highlights fade towards grey", desat, 0, 0, DBL_MAX),
    REAL("threshold", "Ignored, with a warning: the peak is not measured", threshold, DEFAULT_THRESHOLD, 0, DBL_MAX),
    {0},
};
// clang-format on

AVFILTER_DEFINE_CLASS(tonemap_cuda);

static const AVFilterPad inputs[] = {
    {.name = "default",
     .type = AVMEDIA_TYPE_VIDEO,
     .config_props = config_input,
     .filter_frame = ff_convert_filter_frame},
};

const FFFilter ff_vf_tonemap_cuda = {
    .FILTER_PUBLIC(name) = "tonemap_cuda",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("GPU accelerated HDR to SDR tonemapping"),
    .FILTER_PUBLIC(priv_class) = &tonemap_cuda_class,
    .priv_size = sizeof(Tonemap),
    .init = init,
    .uninit = ff_convert_uninit,
    FILTER_INPUTS(inputs),
    FILTER_OUTPUTS(ff_convert_outputs),
    FILTER_QUERY_FUNC2(query_formats),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
