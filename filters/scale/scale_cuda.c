/* scale_cuda: its options, and how they become a conversion. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "../common/compat.h"
#include "../common/options.h"
#include "../cursor/text.h"
#include "convert.h"

#include "libavutil/file.h"

/* FFmpeg's own scale_cuda gave the first five their numbers. */
enum { ALGO_DEFAULT, ALGO_NEAREST, ALGO_BILINEAR, ALGO_BICUBIC, ALGO_LANCZOS, ALGO_SPLINE36, ALGO_AREA, ALGO_COUNT };

#define PARAM_UNSET 999999

typedef struct Scale {
    Convert convert;
    int interp_algo, use_filters;
    double param;
    uint8_t fillcolor[4];
    char *in_float_range, *out_float_range, *mean, *std, *wb_gains;
    double black_level, target_peak;
    char *lut;
} Scale;

/* Reads `count` numbers, or one for all three channels. */
static int parse_numbers(AVFilterContext *ctx, const char *name, const char *text, int count, float *numbers)
{
    static const char separators[] = "|, \t";
    const char *rest = text;
    int found = 0;

    if (!text)
        return 0;
    while (*(rest += strspn(rest, separators)) && found < count) {
        char *end;
        const double number = av_strtod(rest, &end);
        if (end == rest || !(fabs(number) <= FLT_MAX) || (*end && !strchr(separators, *end)))
            break;
        numbers[found++] = (float)number;
        rest = end;
    }
    if (found == 1 && count == 3)
        numbers[1] = numbers[2] = numbers[0];
    else if (found != count)
        rest = "missing";

    if (!*rest)
        return 0;
    av_log(ctx, AV_LOG_ERROR, "%s is '%s'; it takes %s\n", name, text,
           count == 2 ? "black and white, such as 0|255" : "one number, or three for R, G and B, such as 1|0.5|2");
    return AVERROR(EINVAL);
}

static int parse_float_range(AVFilterContext *ctx, const char *name, const char *text, pixfuse_desc *desc)
{
    float range[2] = {0, 1};
    const int ret = parse_numbers(ctx, name, text, 2, range);

    if (ret >= 0 && range[0] == range[1]) {
        av_log(ctx, AV_LOG_ERROR, "%s is '%s'; black and white must differ\n", name, text);
        return AVERROR(EINVAL);
    }
    desc->float_black = range[0];
    desc->float_white = range[1];
    return ret;
}

/* pixfuse would read a factor of 0 as its default. */
static int parse_factors(AVFilterContext *ctx, const char *name, const char *text, float factors[3])
{
    const int ret = parse_numbers(ctx, name, text, 3, factors);

    if (ret >= 0 && text && (factors[0] == 0 || factors[1] == 0 || factors[2] == 0)) {
        av_log(ctx, AV_LOG_ERROR, "%s is '%s'; none of its numbers may be 0\n", name, text);
        return AVERROR(EINVAL);
    }
    return ret;
}

static int load_lut(AVFilterContext *ctx)
{
    Scale *s = ctx->priv;
    uint8_t *text;
    size_t size;
    CursorWhy why;
    pixfuse_error error;

    int ret = ff_cursor_map_file(s->lut, &text, &size, &why);
    const char *reason = ret < 0 ? why.text : error.message;
    if (ret >= 0) {
        if (pixfuse_lut_create((const char *)text, size, &s->convert.lut, &error))
            ret = error.status == PIXFUSE_ERROR_MEMORY ? AVERROR(ENOMEM) : AVERROR_INVALIDDATA;
        av_file_unmap(text, size);
    }
    if (ret < 0)
        av_log(ctx, AV_LOG_ERROR, "Cannot load the LUT '%s': %s\n", s->lut, reason);
    s->convert.options.config.lut = s->convert.lut;
    return ret;
}

static int settle_light(AVFilterContext *ctx)
{
    Scale *s = ctx->priv;
    ConvertOptions *options = &s->convert.options;
    pixfuse_config *config = &options->config;

    options->tone_maps = (int)config->tonemap != NOT_GIVEN || config->peak_detect;
    if ((int)config->tonemap == NOT_GIVEN)
        config->tonemap = PIXFUSE_TONEMAP_AUTO;
    config->target_peak = (float)s->target_peak;
    if (s->target_peak > 0 && !is_given(&options->out, TAG_TRANSFER))
        options->out.of[TAG_TRANSFER] = AVCOL_TRC_SMPTE2084;
    if (config->peak_detect && config->peak > 0) {
        av_log(ctx, AV_LOG_ERROR, "peak_detect measures the peak; set only one of peak and peak_detect\n");
        return AVERROR(EINVAL);
    }
    if (!s->lut)
        return 0;
    if (options->tone_maps || config->peak > 0) {
        av_log(ctx, AV_LOG_ERROR,
               "A LUT takes the place of tone mapping; give lut and tonemap, peak or peak_detect a scale_cuda each\n");
        return AVERROR(EINVAL);
    }
    return load_lut(ctx);
}

static av_cold int init(AVFilterContext *ctx)
{
    static const pixfuse_interp interps[ALGO_COUNT] = {
        PIXFUSE_INTERP_BICUBIC, PIXFUSE_INTERP_NEAREST,  PIXFUSE_INTERP_BILINEAR, PIXFUSE_INTERP_BICUBIC,
        PIXFUSE_INTERP_LANCZOS, PIXFUSE_INTERP_SPLINE36, PIXFUSE_INTERP_AREA,
    };
    Scale *s = ctx->priv;
    ConvertOptions *options = &s->convert.options;
    const int rotate = options->rotate;
    pixfuse_config *config = &options->config;
    int ret;

    if (rotate != ROTATE_AUTO && rotate % 90) {
        av_log(ctx, AV_LOG_ERROR, "rotate is %d; it takes 0, 90, 180, 270 or auto\n", rotate);
        return AVERROR(EINVAL);
    }

    if (options->out.of[TAG_MATRIX] == MATRIX_GUESS) {
        av_log(ctx, AV_LOG_ERROR, "guess is for in_color_matrix; give out_color_matrix a matrix such as bt709\n");
        return AVERROR(EINVAL);
    }

    options->interl_is_given = options->interl != NOT_GIVEN;
    if (!options->interl_is_given)
        options->interl = 0;
    if (options->deint.method && options->interl) {
        av_log(ctx, AV_LOG_ERROR,
               "deint makes frames progressive, and interl keeps their fields; set only one of them\n");
        return AVERROR(EINVAL);
    }
    if (options->deint.method == PIXFUSE_DEINT_BWDIF)
        options->deint.method = COMPAT_BWDIF;
    options->deint.parity = -1;
    options->deint.only_flagged = 1;
    options->interl_is_given |= options->deint.method;

    config->interp = interps[s->interp_algo];
    config->no_widen = s->use_filters == 0;
    config->has_param = s->param != PARAM_UNSET &&
                        (config->interp == PIXFUSE_INTERP_BICUBIC || config->interp == PIXFUSE_INTERP_LANCZOS);
    config->param = config->has_param ? s->param : 0;
    config->black_level = (float)s->black_level;
    ff_convert_set_fill(options, s->fillcolor);

    if ((ret = settle_light(ctx)) < 0 ||
        (ret = parse_float_range(ctx, "in_float_range", s->in_float_range, &config->src)) < 0 ||
        (ret = parse_float_range(ctx, "out_float_range", s->out_float_range, &config->dst)) < 0 ||
        (ret = parse_numbers(ctx, "mean", s->mean, 3, config->mean)) < 0 ||
        (ret = parse_factors(ctx, "std", s->std, config->std)) < 0 ||
        (ret = parse_factors(ctx, "wb_gains", s->wb_gains, config->wb_gains)) < 0)
        return ret;
    return ff_convert_init(ctx);
}

static int query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **in, AVFilterFormatsConfig **out)
{
    const Tags *wanted = &((const Scale *)ctx->priv)->convert.options.out;
    return ff_convert_negotiate(ctx, in[0], out[0], wanted->of[TAG_MATRIX], wanted->of[TAG_RANGE]);
}

// clang-format off
#define OPTIONS_OF Scale
#define OWN(field) convert.options.field

#define USE_FILTERS \
    CHOICE("use_filters", "Use generic filters instead of fixed function kernels", use_filters, -1, -1, 1, "use_filters"), \
        VALUE("auto", "widen the kernel when downscaling, like 1; 0 does not, and aliases", -1, "use_filters")
#define CROP(name, help, which, initial) \
    OPTION(name, help, OWN(crop[which]), STRING, .str = (initial), 0, 0, OPTION_FLAGS | AV_OPT_FLAG_RUNTIME_PARAM, NULL)
#define TAG(name, help, side, tag, count, unit) CHOICE(name, help, OWN(side.of[tag]), -1, -1, (count) - 1, unit)

/* Values without names are taken in this order, so FFmpeg's own options come first, as each release has them. */
static const AVOption scale_cuda_options[] = {
    TEXT_OPTION("w", "Output video width", OWN(w), "iw"),
    TEXT_OPTION("h", "Output video height", OWN(h), "ih"),
    CHOICE("interp_algo", "Interpolation algorithm used for resizing", interp_algo, ALGO_DEFAULT, 0, ALGO_COUNT - 1, "interp_algo"),
        VALUE("nearest", "nearest neighbour", ALGO_NEAREST, "interp_algo"),
        VALUE("bilinear", "bilinear", ALGO_BILINEAR, "interp_algo"),
        VALUE("bicubic", "bicubic", ALGO_BICUBIC, "interp_algo"),
        VALUE("lanczos", "lanczos", ALGO_LANCZOS, "interp_algo"),
        VALUE("spline36", "three-lobe spline", ALGO_SPLINE36, "interp_algo"),
        VALUE("area", "mean of the pixels covered", ALGO_AREA, "interp_algo"),
        VALUE("super", "scale_npp's name for area", ALGO_AREA, "interp_algo"),
    OPTION("format", "Output video pixel format", OWN(format), PIXEL_FMT, .i64 = AV_PIX_FMT_NONE, INT_MIN, INT_MAX, OPTION_FLAGS, "format"),
        VALUE("same", "the input's, as by default", AV_PIX_FMT_NONE, "format"),
    SWITCH("passthrough", "Do not process frames at all if parameters match", OWN(passthrough), 1),
#if FFMPEG_MAJOR >= 9
    USE_FILTERS,
#endif
    REAL("param", "Algorithm-Specific parameter", param, PARAM_UNSET, -FLT_MAX, FLT_MAX),
    CHOICE("force_original_aspect_ratio", "decrease or increase w/h if necessary to keep the original AR", OWN(force_original_aspect_ratio), 0, 0, 2, "force_oar"),
        VALUE("disable", "use w and h as they are", 0, "force_oar"),
        VALUE("decrease", "fit within w and h", 1, "force_oar"),
        VALUE("increase", "cover w and h", 2, "force_oar"),
    INTEGER("force_divisible_by", "enforce that the output resolution is divisible by a defined integer when force_original_aspect_ratio is used", OWN(force_divisible_by), 1, 1, 256),
    SWITCH("reset_sar", "reset SAR to 1 and scale to square pixels if scaling proportionally", OWN(reset_sar), 0),
#if FFMPEG_MAJOR < 9
    USE_FILTERS,
#endif

    CHOICE("in_color_matrix", "Read the input with this YUV matrix", OWN(in.of[TAG_MATRIX]), -1, MATRIX_GUESS, AVCOL_SPC_NB - 1, "matrix"),
    CHOICE("out_color_matrix", "Convert to this YUV matrix", OWN(out.of[TAG_MATRIX]), -1, MATRIX_GUESS, AVCOL_SPC_NB - 1, "matrix"),
        VALUE("auto", "the frame's; else BT.601, BT.709 from RGB, and BT.2020 for HDR", -1, "matrix"),
        VALUE("guess", "input only: as auto, but untagged HD is BT.709, as in players", MATRIX_GUESS, "matrix"),
        VALUE("bt601", "BT.601", AVCOL_SPC_BT470BG, "matrix"),
        VALUE("bt470", "BT.601", AVCOL_SPC_BT470BG, "matrix"),
        VALUE("smpte170m", "BT.601", AVCOL_SPC_BT470BG, "matrix"),
        VALUE("bt470bg", "BT.601", AVCOL_SPC_BT470BG, "matrix"),
        VALUE("bt709", "BT.709", AVCOL_SPC_BT709, "matrix"),
        VALUE("fcc", "FCC 73.682", AVCOL_SPC_FCC, "matrix"),
        VALUE("smpte240m", "SMPTE 240M", AVCOL_SPC_SMPTE240M, "matrix"),
        VALUE("bt2020", "BT.2020, non-constant luminance", AVCOL_SPC_BT2020_NCL, "matrix"),
        VALUE("bt2020nc", "BT.2020, non-constant luminance", AVCOL_SPC_BT2020_NCL, "matrix"),
        VALUE("bt2020c", "BT.2020, constant luminance", AVCOL_SPC_BT2020_CL, "matrix"),
        VALUE("ycgco", "YCgCo", AVCOL_SPC_YCGCO, "matrix"),
    TAG("in_range", "Read the input with this range", in, TAG_RANGE, AVCOL_RANGE_NB, "range"),
    TAG("out_range", "Convert to this range", out, TAG_RANGE, AVCOL_RANGE_NB, "range"),
        VALUE("auto", "the frame's; limited if untagged, and from RGB", -1, "range"),
        VALUE("unknown", "as auto", AVCOL_RANGE_UNSPECIFIED, "range"),
        VALUE("limited", "16 to 235 at 8 bits", AVCOL_RANGE_MPEG, "range"),
        VALUE("mpeg", "limited", AVCOL_RANGE_MPEG, "range"),
        VALUE("tv", "limited", AVCOL_RANGE_MPEG, "range"),
        VALUE("full", "0 to 255 at 8 bits", AVCOL_RANGE_JPEG, "range"),
        VALUE("jpeg", "full", AVCOL_RANGE_JPEG, "range"),
        VALUE("pc", "full", AVCOL_RANGE_JPEG, "range"),
    TAG("in_chroma_loc", "Read the input with chroma sited here", in, TAG_CHROMA_LOC, AVCHROMA_LOC_NB, "chroma_loc"),
    TAG("out_chroma_loc", "Site the output's chroma here", out, TAG_CHROMA_LOC, AVCHROMA_LOC_NB, "chroma_loc"),
        VALUE("auto", "the frame's; left if untagged", -1, "chroma_loc"),
        VALUE("unknown", "as auto", AVCHROMA_LOC_UNSPECIFIED, "chroma_loc"),
        VALUE("left", "on even columns, between rows", AVCHROMA_LOC_LEFT, "chroma_loc"),
        VALUE("center", "between columns and rows", AVCHROMA_LOC_CENTER, "chroma_loc"),
        VALUE("topleft", "on even columns and rows", AVCHROMA_LOC_TOPLEFT, "chroma_loc"),
        VALUE("top", "between columns, on even rows", AVCHROMA_LOC_TOP, "chroma_loc"),
        VALUE("bottomleft", "on even columns and odd rows", AVCHROMA_LOC_BOTTOMLEFT, "chroma_loc"),
        VALUE("bottom", "between columns, on odd rows", AVCHROMA_LOC_BOTTOM, "chroma_loc"),
    CHOICE("dither", "Dither integer output", OWN(config.dither), PIXFUSE_DITHER_AUTO, 0, PIXFUSE_DITHER_ORDERED, "dither"),
        VALUE("auto", "ordered, when depth falls", PIXFUSE_DITHER_AUTO, "dither"),
        VALUE("none", "round to nearest", PIXFUSE_DITHER_NONE, "dither"),
        VALUE("ordered", "an 8x8 pattern", PIXFUSE_DITHER_ORDERED, "dither"),

    TAG("in_transfer", "Read the input with this transfer curve", in, TAG_TRANSFER, AVCOL_TRC_NB, "transfer"),
    TAG("out_transfer", "Convert to this transfer curve, tone mapping if it is dimmer", out, TAG_TRANSFER, AVCOL_TRC_NB, "transfer"),
        VALUE("auto", "the frame's", -1, "transfer"),
        VALUE("bt709", "BT.709, displayed as BT.1886", AVCOL_TRC_BT709, "transfer"),
        VALUE("smpte170m", "BT.601, displayed as BT.1886", AVCOL_TRC_SMPTE170M, "transfer"),
        VALUE("smpte240m", "SMPTE 240M, displayed as BT.1886", AVCOL_TRC_SMPTE240M, "transfer"),
        VALUE("bt2020-10", "BT.2020, displayed as BT.1886", AVCOL_TRC_BT2020_10, "transfer"),
        VALUE("bt2020-12", "BT.2020, displayed as BT.1886", AVCOL_TRC_BT2020_12, "transfer"),
        VALUE("gamma22", "gamma 2.2", AVCOL_TRC_GAMMA22, "transfer"),
        VALUE("bt470m", "gamma 2.2", AVCOL_TRC_GAMMA22, "transfer"),
        VALUE("gamma28", "gamma 2.8", AVCOL_TRC_GAMMA28, "transfer"),
        VALUE("bt470bg", "gamma 2.8", AVCOL_TRC_GAMMA28, "transfer"),
        VALUE("srgb", "sRGB", AVCOL_TRC_IEC61966_2_1, "transfer"),
        VALUE("iec61966-2-1", "sRGB", AVCOL_TRC_IEC61966_2_1, "transfer"),
        VALUE("linear", "linear light, where 1 is 203 nits", AVCOL_TRC_LINEAR, "transfer"),
        VALUE("smpte2084", "PQ", AVCOL_TRC_SMPTE2084, "transfer"),
        VALUE("arib-std-b67", "HLG, on a 1000-nit display", AVCOL_TRC_ARIB_STD_B67, "transfer"),
        VALUE("log100", "logarithmic, over a range of 100:1", AVCOL_TRC_LOG, "transfer"),
        VALUE("log316", "logarithmic, over a range of 316:1", AVCOL_TRC_LOG_SQRT, "transfer"),
        VALUE("iec61966-2-4", "xvYCC", AVCOL_TRC_IEC61966_2_4, "transfer"),
        VALUE("xvycc", "xvYCC", AVCOL_TRC_IEC61966_2_4, "transfer"),
        VALUE("bt1361e", "BT.1361's extended gamut", AVCOL_TRC_BT1361_ECG, "transfer"),
        VALUE("smpte428", "digital cinema", AVCOL_TRC_SMPTE428, "transfer"),
    TAG("in_primaries", "Read the input with these primaries", in, TAG_PRIMARIES, AVCOL_PRI_NB, "primaries"),
    TAG("out_primaries", "Convert to these primaries", out, TAG_PRIMARIES, AVCOL_PRI_NB, "primaries"),
        VALUE("auto", "the frame's", -1, "primaries"),
        VALUE("bt709", "BT.709 and sRGB", AVCOL_PRI_BT709, "primaries"),
        VALUE("bt470bg", "BT.601, 625 lines", AVCOL_PRI_BT470BG, "primaries"),
        VALUE("smpte170m", "BT.601, 525 lines", AVCOL_PRI_SMPTE170M, "primaries"),
        VALUE("smpte240m", "BT.601, 525 lines", AVCOL_PRI_SMPTE240M, "primaries"),
        VALUE("bt2020", "BT.2020", AVCOL_PRI_BT2020, "primaries"),
        VALUE("smpte431", "DCI-P3", AVCOL_PRI_SMPTE431, "primaries"),
        VALUE("smpte432", "Display P3", AVCOL_PRI_SMPTE432, "primaries"),
        VALUE("bt470m", "NTSC of 1953", AVCOL_PRI_BT470M, "primaries"),
        VALUE("film", "colour filters under illuminant C", AVCOL_PRI_FILM, "primaries"),
        VALUE("smpte428", "CIE XYZ", AVCOL_PRI_SMPTE428, "primaries"),
        VALUE("jedec-p22", "EBU Tech 3213", AVCOL_PRI_EBU3213, "primaries"),
        VALUE("ebu3213", "EBU Tech 3213", AVCOL_PRI_EBU3213, "primaries"),
    CHOICE("tonemap", "Curve that brings a brighter source within the output's peak; without out_transfer, it makes HDR into BT.709", OWN(config.tonemap), PIXFUSE_TONEMAP_AUTO, 0, PIXFUSE_TONEMAP_BT2446A, "tonemap"),
        VALUE("auto", "follows each scene's mean and peak; bt2390 for HDR output", PIXFUSE_TONEMAP_AUTO, "tonemap"),
        VALUE("bt2390", "BT.2390's roll-off, which leaves midtones alone", PIXFUSE_TONEMAP_BT2390, "tonemap"),
        VALUE("hable", "filmic: darker, with more highlight detail", PIXFUSE_TONEMAP_HABLE, "tonemap"),
        VALUE("mobius", "unchanged up to 0.3 of white, then compressed", PIXFUSE_TONEMAP_MOBIUS, "tonemap"),
        VALUE("reinhard", "compressed throughout", PIXFUSE_TONEMAP_REINHARD, "tonemap"),
        VALUE("clip", "unchanged up to white, then cut off", PIXFUSE_TONEMAP_CLIP, "tonemap"),
        VALUE("bt2446a", "BT.2446 method A, for broadcast; bt2390 for HDR output", PIXFUSE_TONEMAP_BT2446A, "tonemap"),
    REAL("peak", "The source's peak in nits; 0 reads its side data, or takes 1000", OWN(config.peak), 0, 0, 10000),
    SWITCH("linear_light", "Resample in linear light", OWN(config.linear_light), 0),

    CHOICE("fit_mode", "How the picture takes an output of another shape", OWN(fit), PIXFUSE_FIT_FILL, 0, PIXFUSE_FIT_COVER, "fit_mode"),
        VALUE("fill", "stretch it, and let SAR say so", PIXFUSE_FIT_FILL, "fit_mode"),
        VALUE("contain", "show all of it, between bars", PIXFUSE_FIT_CONTAIN, "fit_mode"),
        VALUE("cover", "fill the output, and cut off the rest", PIXFUSE_FIT_COVER, "fit_mode"),
    OPTION("fillcolor", "Colour of the bars, in sRGB", fillcolor, COLOR, .str = "black", 0, 0, OPTION_FLAGS, NULL),
    CROP("crop_x", "Left edge of the part to use, as an expression; centred if unset", CROP_X, NULL),
    CROP("crop_y", "Top edge of the part to use, as an expression; centred if unset", CROP_Y, NULL),
    CROP("crop_w", "Width of the part to use, as an expression; iw if unset", CROP_W, NULL),
    CROP("crop_h", "Height of the part to use, as an expression; ih if unset", CROP_H, NULL),
    CHOICE("rotate", "Turn clockwise by 0, 90, 180 or 270 degrees", OWN(rotate), 0, ROTATE_AUTO, 270, "rotate"),
        VALUE("auto", "apply the display matrix, and remove it", ROTATE_AUTO, "rotate"),
    SWITCH("hflip", "Mirror left and right, after turning", OWN(hflip), 0),
    SWITCH("vflip", "Mirror top and bottom, after turning", OWN(vflip), 0),
    OPTION("interl", "Resample the two fields apart; auto follows each frame's flag", OWN(interl), BOOL, .i64 = 0, -1, 1, OPTION_FLAGS, NULL),

    TEXT_OPTION("in_float_range", "The floats that mean black and white in the input", in_float_range, "0|1"),
    TEXT_OPTION("out_float_range", "The floats that mean black and white in the output", out_float_range, "0|1"),
    SWITCH("clamp", "Keep float output between black and white", OWN(config.clamp), 0),
    TEXT_OPTION("mean", "Subtract this from float output, as R|G|B", mean, NULL),
    TEXT_OPTION("std", "Then divide float output by this, as R|G|B", std, NULL),
    CHOICE("debayer", "How Bayer input is demosaiced", OWN(config.debayer), PIXFUSE_DEBAYER_GRADIENT, 0, PIXFUSE_DEBAYER_BILINEAR, "debayer"),
        VALUE("gradient", "the 5x5 gradient-corrected filter", PIXFUSE_DEBAYER_GRADIENT, "debayer"),
        VALUE("bilinear", "mean of the nearest sites", PIXFUSE_DEBAYER_BILINEAR, "debayer"),
    INTEGER("bayer_bits", "Low bits that the sensor uses in each word; 0 means all", OWN(config.bayer_bits), 0, 0, 16),
    REAL("black_level", "The sensor's code for black", black_level, 0, 0, 65535),
    TEXT_OPTION("wb_gains", "White balance of Bayer input, as R|G|B", wb_gains, NULL),
    CHOICE("depth", "Treat the picture as a depth map", OWN(config.depth), PIXFUSE_DEPTH_NONE, 0, PIXFUSE_DEPTH_UNPACK, "depth"),
        VALUE("none", "it is colour", PIXFUSE_DEPTH_NONE, "depth"),
        VALUE("pack", "grayf32 metres to millimetres in gray16 or yuv420p", PIXFUSE_DEPTH_PACK, "depth"),
        VALUE("unpack", "gray16 or yuv420p back to grayf32 metres", PIXFUSE_DEPTH_UNPACK, "depth"),
    CHOICE("deint", "Deinterlace the frames that are flagged as interlaced, giving one for each", OWN(deint.method), PIXFUSE_DEINT_NONE, 0, PIXFUSE_DEINT_YADIF, "deint"),
        VALUE("none", "do not", PIXFUSE_DEINT_NONE, "deint"),
        VALUE("bwdif", "as the bwdif filter does", PIXFUSE_DEINT_BWDIF, "deint"),
        VALUE("yadif", "as the yadif filter does", PIXFUSE_DEINT_YADIF, "deint"),
    SWITCH("peak_detect", "Measure the brightness of HDR frames that have no Dolby Vision level 1, for tonemap=auto", OWN(config.peak_detect), 0),
    REAL("target_peak", "Give PQ with at most this many nits, from 100 up; 0 means no limit", target_peak, 0, 0, 10000),
    SWITCH("apply_dovi", "Decode Dolby Vision by its metadata; 0 takes its base layer", OWN(apply_dovi), 1),
    TEXT_OPTION("lut", "A .cube file to apply; its output is BT.709 unless out_transfer says otherwise", lut, NULL),

    NOTE_IF_GIVEN("tonemap", OWN(config.tonemap)),
    NOTE_IF_GIVEN("interl", OWN(interl)),
    {0},
};
// clang-format on

AVFILTER_DEFINE_CLASS(scale_cuda);

const FFFilter ff_vf_scale_cuda = {
    .FILTER_PUBLIC(name) = "scale_cuda",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("GPU accelerated video resizer"),
    .FILTER_PUBLIC(priv_class) = &scale_cuda_class,
    .priv_size = sizeof(Scale),
    .init = init,
    .uninit = ff_convert_uninit,
    .process_command = ff_convert_command,
    FILTER_INPUTS(ff_convert_inputs),
    FILTER_OUTPUTS(ff_convert_outputs),
    FILTER_QUERY_FUNC2(query_formats),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
