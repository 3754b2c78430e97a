/* Conversions that are allowed, and yet probably not what the user wants. Each warning comes once, and names the option
 * that settles the matter. */
#include "convert.h"

#include <math.h>

static void warn_of_matrix(AVFilterContext *ctx, const Source *source, const Conversion *conversion)
{
    const int reads_matrix = is_rgb(conversion->dst_format) || !keeps(conversion, PIXFUSE_CHANGE_LIGHT) ||
                             (is_yuv(conversion->dst_format) && conversion->config.dst.matrix);

    if (conversion->ignores_gbr_tag)
        WARN_ONCE(ctx, WARNING_MATRIX,
                  "These %s frames are tagged gbr, which is no YUV matrix, so they count as untagged; "
                  "in_color_matrix sets the real one\n",
                  av_get_pix_fmt_name(source->format));
    if (reads_matrix && ff_convert_matrix_is_open(source, &conversion->in) && is_hd(source->width, source->height))
        WARN_ONCE(
            ctx, WARNING_MATRIX,
            "The %dx%d input has no matrix tag and is read as BT.601, though players would show it as BT.709; set "
            "scale_cuda's in_color_matrix to bt709, bt601 or guess\n",
            source->width, source->height);
}

static int is_normalised(const pixfuse_config *config)
{
    int result = config->dst.float_black != 0 || (config->dst.float_white != 0 && config->dst.float_white != 1);
    for (int i = 0; i < 3; i++)
        result |= config->mean[i] != 0 || config->std[i] != 0;
    return result;
}

/* PNG and JPEG viewers, and networks, take their input to be SDR whatever its tags say. */
static int is_read_as_sdr(enum AVPixelFormat format, const pixfuse_config *config)
{
    if (has_flag(format, AV_PIX_FMT_FLAG_FLOAT))
        return config->clamp || is_normalised(config);
    return depth_of(format) <= 8 && (!is_yuv(format) || is_yuvj(format));
}

static void warn_of_light(AVFilterContext *ctx, const Source *source, const Conversion *conversion)
{
    const ConvertOptions *options = ff_convert_options(ctx);
    const int transfer = conversion->in.of[TAG_TRANSFER];
    const int keeps_hdr = is_hdr(transfer) && !is_given(&conversion->wanted, TAG_TRANSFER);
    const int looks_like_hdr =
        conversion->in.of[TAG_MATRIX] == AVCOL_SPC_BT2020_NCL || conversion->in.of[TAG_PRIMARIES] == AVCOL_PRI_BT2020;

    if (keeps_hdr && conversion->dst_format != conversion->src_format &&
        is_read_as_sdr(conversion->dst_format, &conversion->config))
        WARN_ONCE(ctx, WARNING_HDR,
                  "HDR (%s) goes to %s without tone mapping, and will look washed out; give scale_cuda tonemap=auto "
                  "for SDR, or out_transfer=%s to keep it HDR\n",
                  av_color_transfer_name(transfer), av_get_pix_fmt_name(conversion->dst_format),
                  av_color_transfer_name(transfer));
    if (keeps_hdr && options->config.peak > 0)
        WARN_ONCE(ctx, WARNING_HDR, "peak does nothing without tonemap or out_transfer\n");
    if (options->config.peak_detect && is_hdr(transfer) && is_hdr(conversion->tags.of[TAG_TRANSFER]))
        WARN_ONCE(ctx, WARNING_HDR, "peak_detect does nothing for HDR output, whose curve is fixed\n");

    if (!ff_pixfuse_tag_is_set(TAG_TRANSFER, transfer) &&
        (options->tone_maps || (looks_like_hdr && options->out.of[TAG_TRANSFER] >= 0)))
        WARN_ONCE(
            ctx, WARNING_TRANSFER,
            "The input has no transfer tag, so it is read as SDR and not tone mapped; say what it is with "
            "scale_cuda's in_transfer, or with setparams=color_trc=smpte2084 (PQ), arib-std-b67 (HLG) or bt709\n");

    if (!isnan(source->implausible_peak) && !keeps(conversion, PIXFUSE_CHANGE_LIGHT))
        WARN_ONCE(ctx, WARNING_PEAK,
                  "Ignoring an implausible peak of %g nits in the HDR metadata, and taking %g; peak sets another\n",
                  source->implausible_peak, source->peak > 0 ? source->peak : 1000);

    if (source->dolby_vision_5 && !source->decodes_dolby_vision && !conversion->keeps_samples &&
        options->format == AV_PIX_FMT_NONE)
        WARN_ONCE(ctx, WARNING_DOLBY_VISION,
                  "Dolby Vision profile 5 will look green and purple unless a later filter or the encoder uses its "
                  "metadata; if one does, set format=%s\n",
                  av_get_pix_fmt_name(source->format));
}

static void warn_of_fields(AVFilterContext *ctx, const Source *source, const Conversion *conversion)
{
    const double scale_y = conversion->transform[4], shift_y = conversion->transform[5];

    if (source->unasked_fields && (fabs(scale_y) != 1 || shift_y != floor(shift_y)))
        WARN_ONCE(ctx, WARNING_FIELDS,
                  "Interlaced frames are resampled as if progressive, which mixes their fields; give scale_cuda "
                  "deint=bwdif to deinterlace first, interl=1 to keep the fields apart or interl=0 to mix them\n");
}

static void warn_of_idle_options(AVFilterContext *ctx, const Conversion *conversion)
{
    const pixfuse_config *config = &ff_convert_options(ctx)->config;
    const enum AVPixelFormat from = conversion->src_format, to = conversion->dst_format;

    if (is_normalised(config) && !has_flag(to, AV_PIX_FMT_FLAG_FLOAT))
        WARN_ONCE(ctx, WARNING_FLOAT_OUTPUT, "mean, std and out_float_range do nothing for %s; set format to gbrpf32\n",
                  av_get_pix_fmt_name(to));
    if ((config->src.float_black != 0 || config->src.float_white > 1) && !has_flag(from, AV_PIX_FMT_FLAG_FLOAT))
        WARN_ONCE(ctx, WARNING_FLOAT_INPUT, "in_float_range does nothing for %s, which is not a float format\n",
                  av_get_pix_fmt_name(from));
    if ((config->debayer || config->bayer_bits || config->black_level != 0 || config->wb_gains[0] != 0) &&
        !has_flag(from, AV_PIX_FMT_FLAG_BAYER))
        WARN_ONCE(ctx, WARNING_BAYER,
                  "debayer, bayer_bits, black_level and wb_gains do nothing for %s, which is not a Bayer format\n",
                  av_get_pix_fmt_name(from));
}

void ff_convert_warn(AVFilterContext *ctx, const Source *source, const Conversion *conversion)
{
    warn_of_fields(ctx, source, conversion);
    warn_of_idle_options(ctx, conversion);
    if (conversion->config.depth)
        return;
    warn_of_matrix(ctx, source, conversion);
    if (!conversion->config.lut)
        warn_of_light(ctx, source, conversion);
}
