#include "convert.h"

#include <string.h>

#include "../common/compat.h"
#include "../cursor/metadata.h"
#include "../hooks/sw_format.h"

#include "libavutil/pixdesc.h"

int ff_convert_init(AVFilterContext *ctx)
{
    Convert *s = ctx->priv;

    for (int i = 0; i < CROP_COUNT; i++) {
        const int ret = s->options.crop[i] ? ff_convert_parse_crop(ctx, i, s->options.crop[i], &s->crop[i]) : 0;
        if (ret < 0)
            return ret;
    }
    s->spare = av_frame_alloc();
    return s->spare ? 0 : AVERROR(ENOMEM);
}

int ff_convert_init_unscaled(AVFilterContext *ctx)
{
    ConvertOptions *options = ff_convert_options(ctx);

    options->is_unscaled = options->passthrough = options->interl_is_given = options->force_divisible_by = 1;
    options->format = AV_PIX_FMT_NONE;
    for (int i = 0; i < TAG_COUNT; i++)
        options->in.of[i] = options->out.of[i] = -1;
    /* Chroma then moves with its block, and is not interpolated to keep its siting. */
    options->config.interp = PIXFUSE_INTERP_NEAREST;
    return ff_convert_init(ctx);
}

void ff_convert_set_fill(ConvertOptions *options, const uint8_t rgba[4])
{
    for (int i = 0; i < 3; i++)
        options->config.fill_rgb[i] = (float)rgba[i] / 255;
    options->config.fill_transparency = (float)(255 - rgba[3]) / 255;
}

void ff_convert_uninit(AVFilterContext *ctx)
{
    Convert *s = ctx->priv;

    /* The pool keeps the CUDA context alive, so it goes last. */
    pixfuse_plan_destroy(s->plan);
    pixfuse_context_destroy(s->context);
    pixfuse_lut_destroy(s->lut);
    ff_convert_free_fields(&s->fields);
    av_frame_free(&s->spare);
    av_buffer_unref(&s->pool);
    for (int i = 0; i < CROP_COUNT; i++)
        av_expr_free(s->crop[i]);
}

AVFilterContext ff_convert_part(const AVFilterContext *ctx, Convert *part, AVFilterLink **inlink,
                                AVFilterLink **outlink)
{
    AVFilterContext own = *ctx;

    own.priv = part;
    own.inputs = inlink;
    own.outputs = outlink;
    own.nb_inputs = own.nb_outputs = 1;
    return own;
}

void ff_convert_uninit_part(const AVFilterContext *ctx, Convert *part)
{
    AVFilterContext own = ff_convert_part(ctx, part, NULL, NULL);

    part->context = NULL;
    part->lut = NULL;
    ff_convert_uninit(&own);
}

static int decide(AVFilterContext *ctx, const Source *source, enum AVPixelFormat format, Conversion *conversion)
{
    const Convert *s = ctx->priv;
    int ret;

    *conversion = (Conversion){.config = s->options.config};
    conversion->config.deint = source->deint;
    conversion->config.dolby_vision = source->decodes_dolby_vision;
    if ((ret = ff_convert_describe(ctx, source, format, conversion)) < 0 ||
        (ret = ff_convert_place(ctx, source, conversion)) < 0 ||
        (ret = ff_convert_resolve(ctx, source, conversion)) < 0)
        return ret;

    /* A crop that moves may be the whole picture. Its first frame is converted even so, which loads the kernels. */
    pixfuse_config now = conversion->config;
    now.deint = PIXFUSE_DEINT_NONE;
    now.crop_moves = now.crop_moves && !s->plan;
    conversion->keeps_samples = s->options.passthrough && pixfuse_config_is_identity(&now);
    return 0;
}

/* A link knows no transfer, primaries or siting, so this only tries a conversion out. Frames decide the real one. */
int ff_convert_config_output(AVFilterContext *ctx)
{
    AVFilterLink *outlink = ctx->outputs[0];
    const AVFilterLink *inlink = ctx->inputs[0];
    Convert *s = ctx->priv;
    AVBufferRef *input_pool = ff_pixfuse_input_pool(ctx), *pool = NULL;
    Conversion trial;
    int ret;

    if (!input_pool)
        return AVERROR(EINVAL);

    Source source = {
        .format = ff_pixfuse_frames(input_pool)->sw_format,
        .interlaced = s->options.interl > 0,
        .deint = s->options.deint.only_flagged ? PIXFUSE_DEINT_NONE : s->options.deint.method,
        .tags = {{inlink->colorspace, inlink->color_range, AVCHROMA_LOC_UNSPECIFIED, AVCOL_TRC_UNSPECIFIED,
                  AVCOL_PRI_UNSPECIFIED}},
    };
    if (inlink->colorspace == AVCOL_SPC_IPT_C2) /* Dolby Vision's, for which frames may bring a formula */
        source.tags.of[TAG_MATRIX] = AVCOL_SPC_UNSPECIFIED;
    const enum AVPixelFormat format = ff_converter_output_format(outlink, source.format);
    if (!s->pool) {
        s->negotiated_matrix = s->options.is_unscaled ? AVCOL_SPC_UNSPECIFIED : outlink->colorspace;
        s->negotiated_range = s->options.is_unscaled ? AVCOL_RANGE_UNSPECIFIED : outlink->color_range;
    }
    if ((ret = ff_convert_link_geometry(ctx, &source)) < 0 || (ret = ff_convert_size_link(ctx, &source, format)) < 0 ||
        (ret = decide(ctx, &source, format, &trial)) < 0 || (ret = ff_convert_config_fields(ctx)) < 0)
        return ret;

    outlink->sample_aspect_ratio = trial.sar;
    ff_convert_tag_link(outlink, &trial, 0);
    ff_convert_prune_link(&s->options, &trial, outlink);

    /* A link has one pool. Where frames may be passed on that is the input's, and it serves the others too. */
    const int shares_pool = trial.keeps_samples && format == source.format &&
                            ff_pixfuse_pool_serves(input_pool, outlink->w, outlink->h, s->spare);
    if (shares_pool)
        ret = av_buffer_replace(&pool, input_pool);
    else
        ret = ff_pixfuse_pool_create(ctx, input_pool, format, outlink->w, outlink->h, &pool);
    if (ret < 0)
        return ret;
    av_buffer_unref(&s->pool);
    s->pool = pool;
    s->source.width = 0;

    av_log(ctx, AV_LOG_VERBOSE, "w:%d h:%d fmt:%s -> w:%d h:%d fmt:%s%s\n", inlink->w, inlink->h,
           av_get_pix_fmt_name(source.format), outlink->w, outlink->h, av_get_pix_fmt_name(format),
           shares_pool ? " (passthrough where a frame needs no change)" : "");
    return av_buffer_replace(&ff_filter_link(outlink)->hw_frames_ctx, pool);
}

static int config_output(AVFilterLink *outlink) { return ff_convert_config_output(outlink->src); }
static int request_frame(AVFilterLink *outlink) { return ff_convert_request_frame(outlink->src); }

const AVFilterPad ff_convert_inputs[1] = {
    {.name = "default", .type = AVMEDIA_TYPE_VIDEO, .filter_frame = ff_convert_filter_frame}};
const AVFilterPad ff_convert_outputs[1] = {
    {.name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = config_output, .request_frame = request_frame}};

static int is_deinterlacing(const Convert *s)
{
    return s->options.deint.method && !(s->fields.job_field & PIXFUSE_FIELD_PROGRESSIVE);
}

static int only_crop_differs(const Source *a, const Source *b)
{
    const size_t skip = sizeof(a->crop);
    return !memcmp((const char *)a + skip, (const char *)b + skip, sizeof(*a) - skip);
}

int ff_convert_follow(AVFilterContext *ctx, const AVFrame *frame)
{
    Convert *s = ctx->priv;
    int ret = ff_pixfuse_check_frame(ctx, frame, s->pool);
    if (ret < 0)
        return ret;

    Source source = {
        .format = ff_pixfuse_frames(frame->hw_frames_ctx)->sw_format,
        .interlaced = s->options.interl < 0 ? !!(frame->flags & AV_FRAME_FLAG_INTERLACED) : s->options.interl,
        .unasked_fields = !s->options.interl_is_given && frame->flags & AV_FRAME_FLAG_INTERLACED,
        .premultiplied = compat_alpha_mode(frame) == AVALPHA_MODE_PREMULTIPLIED,
        .tags = ff_pixfuse_get_tags(frame),
    };
    /* Progressive frames among interlaced ones keep the plan. Others may have a format that cannot be deinterlaced. */
    const int is_like_last =
        source.format == s->source.format && frame->width == s->source.width && frame->height == s->source.height;
    source.deint = is_deinterlacing(s) ? s->options.deint.method : is_like_last ? s->source.deint : PIXFUSE_DEINT_NONE;
    ff_convert_read_hdr(ctx, frame, &source);
    if ((ret = ff_convert_frame_geometry(ctx, frame, &source)) < 0)
        return ret;

    const int same_but_crop = only_crop_differs(&source, &s->source);
    int same = same_but_crop;
    for (int i = 0; i < CROP_COUNT; i++)
        same = same && source.crop[i] == s->source.crop[i];
    if (same)
        return 0;

    s->plan_is_current &= same_but_crop && source.crop_moves;
    s->source.width = 0;
    if ((ret = decide(ctx, &source, ff_pixfuse_frames(s->pool)->sw_format, &s->conversion)) < 0)
        return ret;
    s->source = source;
    ff_convert_warn(ctx, &source, &s->conversion);
    /* The link follows, as that of scale does. FFmpeg 7.1 stamps its SAR on every frame. */
    ctx->outputs[0]->sample_aspect_ratio = s->conversion.sar;
    ff_convert_tag_link(ctx->outputs[0], &s->conversion, 1);
    return 0;
}

int ff_convert_prepare(AVFilterContext *ctx, const AVFrame *frame)
{
    const Convert *s = ctx->priv;
    const int ret = ff_convert_follow(ctx, frame);

    if (ret < 0 || (s->conversion.keeps_samples && !is_deinterlacing(s) && frame->hw_frames_ctx->data == s->pool->data))
        return ret;
    return ff_pixfuse_pool_get(ctx, s->pool, s->spare);
}

/* Gives `frame` the converted picture in place of its own, which it lets go at once: the stream keeps the order. */
static int replace_picture(AVFilterContext *ctx, AVFrame *frame)
{
    Convert *s = ctx->priv;
    const int ret = ff_convert_run(ctx, frame, s->spare);

    if (ret >= 0) {
        ff_pixfuse_swap_pictures(frame, s->spare);
        frame->width = s->conversion.config.dst.width;
        frame->height = s->conversion.config.dst.height;
        if (!s->source.keeps_crop_fields)
            frame->crop_left = frame->crop_right = frame->crop_top = frame->crop_bottom = 0;
    }
    av_frame_unref(s->spare);
    return ret;
}

int ff_convert_finish(AVFilterContext *ctx, AVFrame *frame)
{
    const Convert *s = ctx->priv;
    const Conversion *conversion = &s->conversion;
    int ret = s->spare->buf[0] ? replace_picture(ctx, frame) : 0;

    if (ret < 0)
        return ret;

    ff_pixfuse_set_tags(frame, &conversion->tags);
    frame->sample_aspect_ratio = conversion->sar;
    if (!keeps(conversion, PIXFUSE_CHANGE_ALPHA) || !has_flag(conversion->dst_format, AV_PIX_FMT_FLAG_ALPHA))
        compat_set_alpha_mode(frame, AVALPHA_MODE_UNSPECIFIED);
    if ((ret = ff_convert_prune_frame(&s->options, conversion, frame)) < 0 ||
        (ret = ff_convert_record_transform(ctx, frame)) < 0)
        return ret;

    return keeps(conversion, CHANGES_GEOMETRY)
               ? 0
               : ff_cursor_metadata_transform(&frame->metadata, &conversion->config, conversion->transform);
}

int ff_convert_frame(AVFilterContext *ctx, AVFrame *frame)
{
    const int ret = ff_convert_prepare(ctx, frame);
    return ret < 0 ? ret : ff_convert_finish(ctx, frame);
}

int ff_convert_filter_frame(AVFilterLink *inlink, AVFrame *frame)
{
    if (ff_convert_options(inlink->dst)->deint.method)
        return ff_convert_hold_frame(inlink->dst, frame);

    const int ret = ff_convert_frame(inlink->dst, frame);
    if (ret < 0) {
        av_frame_free(&frame);
        return ret;
    }
    return ff_filter_frame(inlink->dst->outputs[0], frame);
}
