/* Reads what a frame's side data says of its light: the static peak, the scene's brightness and Dolby Vision. */
#include "convert.h"

#include <math.h>
#include <string.h>

#include "libavutil/dovi_meta.h"
#include "libavutil/hdr_dynamic_metadata.h"
#include "libavutil/mastering_display_metadata.h"

/* ---- Brightness ---- */

/* Real files have other peaks than SDR's 100 nits up to PQ's end, mostly from tools that wrote the wrong unit or a
 * placeholder. This takes the first that is plausible. A `nits` of 0 means unknown. */
static void consider_peak(Source *source, double nits, double least)
{
    if (source->peak > 0 || nits == 0)
        return;
    if (nits >= FFMAX(least, 100) && nits <= 10000)
        source->peak = nits;
    else if (isnan(source->implausible_peak))
        source->implausible_peak = nits;
}

static void read_peak(const AVFrame *frame, Source *source)
{
    const AVContentLightMetadata *light = side_data_of(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, sizeof(*light));
    const AVMasteringDisplayMetadata *display =
        side_data_of(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, sizeof(*display));

    /* The brightest pixel cannot be darker than the brightest frame's mean. */
    if (light)
        consider_peak(source, light->MaxCLL, light->MaxFALL <= 10000 ? light->MaxFALL : 0);
    if (display && display->has_luminance && display->max_luminance.den)
        consider_peak(source, av_q2d(display->max_luminance), 0);
}

/* Of a 12-bit PQ code. */
static double nits_of(int code)
{
    const double root = pow(FFMIN(code, 4095) / 4095.0, 32 / 2523.0);
    return FFMIN(10000 * pow(FFMAX(root - 107 / 128.0, 0) / (2413 / 128.0 - 2392 / 128.0 * root), 8192 / 1305.0),
                 10000);
}

static double nits_of_fraction(AVRational fraction)
{
    return fraction.den > 0 ? av_clipd(av_q2d(fraction), 0, 1) * 10000 : 0;
}

static Scene scene_of_hdr10_plus(const AVFrame *frame)
{
    const AVDynamicHDRPlus *plus = side_data_of(frame, AV_FRAME_DATA_DYNAMIC_HDR_PLUS, sizeof(*plus));
    double peak = 0;

    if (!plus || !plus->num_windows)
        return (Scene){0, 0};
    const AVHDRPlusColorTransformParams *whole = &plus->params[0];
    for (int c = 0; c < 3; c++)
        peak = FFMAX(peak, nits_of_fraction(whole->maxscl[c]));
    /* Some encoders leave those at zero, and give only percentiles. */
    for (int i = 0, count = peak > 0 ? 0 : FFMIN(whole->num_distribution_maxrgb_percentiles, 15); i < count; i++)
        peak = FFMAX(peak, nits_of_fraction(whole->distribution_maxrgb[i].percentile));
    return (Scene){(float)peak, peak > 0 ? (float)nits_of_fraction(whole->average_maxrgb) : 0};
}

static Scene scene_of_level_1(const AVDOVIMetadata *rpu)
{
    const AVDOVIDmData *block = av_dovi_find_level(rpu, 1);
    return block && block->l1.max_pq ? (Scene){(float)nits_of(block->l1.max_pq), (float)nits_of(block->l1.avg_pq)}
                                     : (Scene){0, 0};
}

/* ---- Dolby Vision's mapping ---- */

static int read_piece(const AVDOVIReshapingCurve *curve, int component, int piece, double unit, float *coefficients)
{
    const int is_polynomial = curve->mapping_idc[piece] == AV_DOVI_MAPPING_POLYNOMIAL;
    const int order = is_polynomial ? curve->poly_order[piece] : curve->mmr_order[piece];

    if (order < 1 || order > (is_polynomial ? 2 : 3))
        return 0;
    coefficients[0] = (float)(unit * (double)(is_polynomial ? curve->poly_coef[piece][0] : curve->mmr_constant[piece]));
    for (int power = 0; power < order; power++) {
        float *weights = &coefficients[1 + 7 * power];
        if (is_polynomial)
            weights[component] = (float)(unit * (double)curve->poly_coef[piece][power + 1]);
        for (int term = 0; term < 7 && !is_polynomial; term++)
            weights[term] = (float)(unit * (double)curve->mmr_coef[piece][power][term]);
    }
    return 1;
}

/* Gives 0 if the RPU makes no sense. */
static int read_mapping(const AVDOVIMetadata *rpu, pixfuse_dolby_vision *mapping)
{
    const AVDOVIRpuDataHeader *header = av_dovi_get_header(rpu);
    const AVDOVIColorMetadata *color = av_dovi_get_color(rpu);
    const double unit = ldexp(1, -header->coef_log2_denom);

    memset(mapping, 0, sizeof(*mapping));
    for (int c = 0; c < 3; c++) {
        const AVDOVIReshapingCurve *curve = &av_dovi_get_mapping(rpu)->curves[c];
        pixfuse_reshaping *reshaping = &mapping->reshaping[c];
        if (curve->num_pivots > AV_DOVI_MAX_PIECES + 1)
            return 0;
        reshaping->pieces = curve->num_pivots - 1;
        for (int i = 0; i < curve->num_pivots; i++)
            reshaping->pivots[i] = (float)curve->pivots[i] / 1023;
        for (int piece = 0; piece < reshaping->pieces; piece++)
            if (!read_piece(curve, c, piece, unit, reshaping->coefficients[piece]))
                return 0;
        mapping->ycc_offset[c] = (float)av_q2d(color->ycc_to_rgb_offset[c]);
    }
    for (int i = 0; i < 9; i++) {
        mapping->ycc_to_rgb[i] = (float)av_q2d(color->ycc_to_rgb_matrix[i]);
        mapping->rgb_to_lms[i] = (float)av_q2d(color->rgb_to_lms_matrix[i]);
    }
    /* FFmpeg gives an RPU that has no colour part a chroma offset of 2. */
    return header->bl_bit_depth == 10 && mapping->ycc_offset[1] <= 1 && !pixfuse_dolby_vision_check(mapping, NULL);
}

static int continues_stream(const Source *last, const Source *source)
{
    return last->format == source->format && !memcmp(&last->tags, &source->tags, sizeof(last->tags));
}

/* Gives whether the frame's RPU is damaged. FFmpeg's decoders drop one that they cannot parse, so that includes a
 * frame with none among frames with one. */
static int read_dolby_vision(AVFilterContext *ctx, const AVFrame *frame, Source *source)
{
    Convert *s = ctx->priv;
    DolbyVision *dolby = &s->dolby_vision;
    const AVDOVIMetadata *rpu = side_data_of(frame, AV_FRAME_DATA_DOVI_METADATA, sizeof(*rpu));
    const AVDOVIRpuDataHeader *header = rpu ? av_dovi_get_header(rpu) : NULL;
    pixfuse_dolby_vision mapping;
    int is_damaged = 0;

    if (!continues_stream(&s->source, source))
        dolby->has_mapping = dolby->is_profile_5 = 0;
    /* This is how FFmpeg's decoders tell the profile. */
    if (header)
        dolby->is_profile_5 = header->vdr_rpu_profile == 0 && header->bl_video_full_range_flag;

    if (!s->options.apply_dovi || (!rpu && !dolby->has_mapping)) {
        dolby->scene = (Scene){0, 0};
    } else if (rpu && header->vdr_rpu_profile == 1 && !header->disable_residual_flag) {
        dolby->has_mapping = 0; /* profile 7, whose mapping is wrong without its second layer */
        dolby->scene = scene_of_level_1(rpu);
    } else if (rpu && read_mapping(rpu, &mapping)) {
        dolby->has_mapping = 1;
        dolby->mapping = mapping;
        dolby->scene = scene_of_level_1(rpu);
        dolby->peak = nits_of(av_dovi_get_color(rpu)->source_max_pq);
    } else {
        is_damaged = 1;
    }
    source->dolby_vision_5 = dolby->is_profile_5;
    source->dolby_vision = dolby->has_mapping && is_yuv(source->format) && depth_of(source->format) >= 10 &&
                           !has_flag(source->format, AV_PIX_FMT_FLAG_ALPHA);
    return is_damaged;
}

/* ---- What applies ---- */

static int transfer_of(const ConvertOptions *options, const Source *source)
{
    return (is_given(&options->in, TAG_TRANSFER) ? &options->in : &source->tags)->of[TAG_TRANSFER];
}

/* Profile 5 keeps its samples and its RPU only where they are left alone, or where `format` says that they should.
 * Other profiles can be shown as they are, so they are decoded only when another transfer is asked for. */
static int decodes_dolby_vision(const AVFilterContext *ctx, const AVFrame *frame, const Source *source)
{
    const Convert *s = ctx->priv;
    const ConvertOptions *options = &s->options;
    const enum AVPixelFormat format = ff_pixfuse_frames(s->pool)->sw_format;

    if (!source->dolby_vision || options->config.lut || options->config.depth)
        return 0;
    if (!source->dolby_vision_5)
        return !is_given(&options->in, TAG_TRANSFER) && !is_given(&options->in, TAG_MATRIX) &&
               !is_given(&options->in, TAG_RANGE) && !is_given(&options->in, TAG_PRIMARIES) &&
               (is_given(&options->out, TAG_TRANSFER) ? options->out.of[TAG_TRANSFER] != source->tags.of[TAG_TRANSFER]
                                                      : options->tone_maps);
    const int is_resized = frame->width != ctx->outputs[0]->w || frame->height != ctx->outputs[0]->h;
    return asks_for_light(options) || options->loses_side_data || options->config.linear_light ||
           is_given(&options->out, TAG_MATRIX) || is_given(&options->out, TAG_RANGE) || !is_yuv(format) ||
           depth_of(format) < 10 || (is_resized && options->format == AV_PIX_FMT_NONE);
}

/* Whether the automatic curve is certain to apply, so that the peak can go with each job and not into the plan. */
static int follows_scenes(const ConvertOptions *options, int transfer)
{
    const int to = ff_pixfuse_tag_from_av(TAG_TRANSFER, options->out.of[TAG_TRANSFER]);
    const int to_sdr = to ? to <= PIXFUSE_TRANSFER_GAMMA28 : options->tone_maps;
    return options->config.tonemap == PIXFUSE_TONEMAP_AUTO && is_hdr(transfer) && to_sdr;
}

void ff_convert_read_hdr(AVFilterContext *ctx, const AVFrame *frame, Source *source)
{
    Convert *s = ctx->priv;
    const ConvertOptions *options = &s->options;
    const DolbyVision *dolby = &s->dolby_vision;

    source->peak = options->config.peak;
    source->implausible_peak = NAN;
    s->scene = (Scene){0, 0};
    if (!frame->nb_side_data && !dolby->has_mapping)
        return;

    const int is_damaged = read_dolby_vision(ctx, frame, source);
    source->decodes_dolby_vision = decodes_dolby_vision(ctx, frame, source);
    if (is_damaged && (source->decodes_dolby_vision || asks_for_light(options)))
        WARN_ONCE(ctx, WARNING_RPU, "A frame's Dolby Vision RPU is damaged or missing; using %s\n",
                  dolby->has_mapping ? "the previous frame's" : "the base layer alone");

    /* HLG is relative to whatever display shows it, so the one that it was graded on says nothing of its codes. */
    const int transfer = source->decodes_dolby_vision ? AVCOL_TRC_SMPTE2084 : transfer_of(options, source);
    if (asks_for_light(options) && (transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_LINEAR))
        read_peak(frame, source);
    if (source->decodes_dolby_vision)
        consider_peak(source, dolby->peak, 0);

    if (!follows_scenes(options, transfer) || options->config.peak > 0)
        return;
    /* HDR10+ describes the largest channel, which makes a darker picture than a measurement of luma does. */
    if (transfer == AVCOL_TRC_SMPTE2084)
        s->scene = dolby->scene.peak > 0 || options->config.peak_detect ? dolby->scene : scene_of_hdr10_plus(frame);
    if (s->scene.peak == 0 && !options->config.peak_detect)
        s->scene.peak = (float)source->peak;
    if (isnan(source->implausible_peak))
        source->peak = 0;
}
