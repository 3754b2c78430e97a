#include "scale_options.h"

#include <math.h>
#include <string.h>

#include "../cursor/text.h"

#include "libavutil/file.h"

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

static int settle_deband(AVFilterContext *ctx)
{
    Scale *s = ctx->priv;
    pixfuse_config *config = &s->convert.options.config;

    if (s->deband) {
        config->deband = (float)s->deband_threshold;
        config->deband_radius = s->deband_radius;
        config->deband_grain = (float)s->deband_grain;
    } else if (s->deband_threshold != DEBAND_THRESHOLD || s->deband_radius != DEBAND_RADIUS ||
               s->deband_grain != DEBAND_GRAIN) {
        av_log(ctx, AV_LOG_ERROR, "deband_threshold, deband_radius and deband_grain need deband=1\n");
        return AVERROR(EINVAL);
    }
    return 0;
}

av_cold int ff_scale_settle_options(AVFilterContext *ctx)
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

    if ((ret = settle_light(ctx)) < 0 || (ret = settle_deband(ctx)) < 0 ||
        (ret = parse_float_range(ctx, "in_float_range", s->in_float_range, &config->src)) < 0 ||
        (ret = parse_float_range(ctx, "out_float_range", s->out_float_range, &config->dst)) < 0 ||
        (ret = parse_numbers(ctx, "mean", s->mean, 3, config->mean)) < 0 ||
        (ret = parse_factors(ctx, "std", s->std, config->std)) < 0 ||
        (ret = parse_factors(ctx, "wb_gains", s->wb_gains, config->wb_gains)) < 0)
        return ret;
    return 0;
}
