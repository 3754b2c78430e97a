/* Makes a layer of each overlay frame, and draws it on the main frame. */
#include "overlay.h"

#include <math.h>
#include <string.h>

#include "../common/compat.h"
#include "../hooks/link.h"

void ff_overlay_release(Overlay *s)
{
    pixfuse_overlay_destroy(s->overlay);
    pixfuse_context_destroy(s->context);
    av_frame_unref(s->given);
    av_frame_unref(s->downloaded);
    av_buffer_unref(&s->pool);
    s->overlay = NULL;
    s->context = NULL;
}

/* ---- The overlay's picture ---- */

static int is_repeat(const AVFrame *frame, const AVFrame *given)
{
    const Tags tags = ff_pixfuse_get_tags(frame), given_tags = ff_pixfuse_get_tags(given);

    return given->buf[0] && frame->buf[0]->buffer == given->buf[0]->buffer && frame->format == given->format &&
           frame->width == given->width && frame->height == given->height && frame->crop_left == given->crop_left &&
           frame->crop_top == given->crop_top && frame->crop_right == given->crop_right &&
           frame->crop_bottom == given->crop_bottom && compat_alpha_mode(frame) == compat_alpha_mode(given) &&
           !memcmp(frame->data, given->data, sizeof(frame->data)) &&
           !memcmp(frame->linesize, given->linesize, sizeof(frame->linesize)) &&
           !memcmp(&tags, &given_tags, sizeof(tags));
}

/* Cuts out what the crop fields leave. It starts on a whole chroma block, as it does after `crop`. */
static void apply_crop_fields(const AVFrame *frame, enum AVPixelFormat format, pixfuse_overlay_picture *picture)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);
    const int left = (int)frame->crop_left & -(1 << desc->log2_chroma_w),
              top = (int)frame->crop_top & -(1 << desc->log2_chroma_h);
    size_t bytes[4];
    int rows[4];

    pixfuse_format_planes(picture->desc.format, left, 1, bytes, NULL);
    pixfuse_format_planes(picture->desc.format, 1, top, NULL, rows);
    for (int i = 0; i < 4; i++)
        if (bytes[i] || rows[i])
            picture->planes.data[i] =
                (uint8_t *)picture->planes.data[i] + rows[i] * picture->planes.pitch[i] + bytes[i];
    picture->desc.width -= (int)(frame->crop_left + frame->crop_right);
    picture->desc.height -= (int)(frame->crop_top + frame->crop_bottom);
}

static int give_picture(AVFilterContext *ctx, const AVFrame *frame)
{
    Overlay *s = ctx->priv;
    const AVFrame *pixels = frame;
    pixfuse_error error;
    int ret = 0;

    av_frame_unref(s->given);
    av_frame_unref(s->downloaded);
    if (frame->format == AV_PIX_FMT_CUDA && !ff_pixfuse_is_beside(frame, s->pool)) {
        av_log_once(ctx, AV_LOG_WARNING, AV_LOG_TRACE, &s->warned_of_context,
                    "The overlay is in another CUDA context, so each new frame of it goes through system memory; leave "
                    "out its hwupload_cuda, since this filter takes software frames\n");
        ret = av_hwframe_transfer_data(s->downloaded, frame, 0);
        pixels = s->downloaded;
    }
    if (ret < 0)
        return ret;

    pixfuse_overlay_picture picture = {
        .planes = ff_pixfuse_planes(pixels),
        .on_host = pixels->format != AV_PIX_FMT_CUDA,
        .premultiplied = s->alpha_format == OVERLAY_ALPHA_AUTO ? compat_alpha_mode(frame) == AVALPHA_MODE_PREMULTIPLIED
                                                               : s->alpha_format == OVERLAY_ALPHA_PREMULTIPLIED,
    };
    if ((ret = ff_pixfuse_describe_frame(ctx, frame, &s->warned_of_gbr, &picture.desc)) < 0)
        return ret;
    apply_crop_fields(frame, ff_pixfuse_sw_format(frame), &picture);
    if (pixfuse_overlay_set_picture(s->overlay, &picture, &error))
        return ff_pixfuse_error(ctx, &error);
    return av_frame_ref(s->given, frame);
}

/* ---- Drawing ---- */

/* Samples that share a matrix need no formula for it. */
static int check_matrices(AVFilterContext *ctx, const AVFrame *main, const pixfuse_desc *desc, const AVFrame *overlay)
{
    Overlay *s = ctx->priv;
    const int main_is_foreign = ff_pixfuse_has_foreign_matrix(main),
              own_is_foreign = ff_pixfuse_has_foreign_matrix(overlay);
    pixfuse_desc read = *desc;

    if ((main_is_foreign || own_is_foreign) &&
        (main_is_foreign != own_is_foreign || main->colorspace != overlay->colorspace ||
         main->color_trc != overlay->color_trc || main->color_primaries != overlay->color_primaries)) {
        av_log(ctx, AV_LOG_ERROR,
               "Cannot convert the overlay's colour with the matrix %s; if that tag is wrong, put setparams before "
               "this filter\n",
               ff_pixfuse_tag_name(TAG_MATRIX, main_is_foreign ? main->colorspace : overlay->colorspace));
        return AVERROR(ENOSYS);
    }
    if (!s->warned_of_matrix && !desc->matrix && is_hd(desc->width, desc->height) &&
        is_rgb(ff_pixfuse_sw_format(overlay)) && is_yuv(ff_pixfuse_sw_format(main)) &&
        !pixfuse_desc_resolve(&read, NULL) && read.matrix == PIXFUSE_MATRIX_BT601)
        av_log_once(
            ctx, AV_LOG_WARNING, AV_LOG_TRACE, &s->warned_of_matrix,
            "The %dx%d main input has no matrix tag, so the overlay is drawn in BT.601, though players would show it "
            "as BT.709; setparams=colorspace= sets the real one\n",
            desc->width, desc->height);
    return 0;
}

static void measure(const AVFrame *frame, int size[2])
{
    size[0] = frame->width - (int)(frame->crop_left + frame->crop_right);
    size[1] = frame->height - (int)(frame->crop_top + frame->crop_bottom);
}

/* Gives 0 if the overlay is nowhere. A position is rounded towards zero, and then down to a whole chroma block. */
static int place(AVFilterContext *ctx, const AVFrame *main, const AVFrame *overlay, pixfuse_layer *layer)
{
    Overlay *s = ctx->priv;
    const AVFilterLink *inlink = ctx->inputs[MAIN];
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(ff_pixfuse_sw_format(main));
    int own_size[2];

    measure(overlay, own_size);
    const int is_resized = memcmp(own_size, s->moment.own_size, sizeof(own_size)) != 0;
    if (s->eval == OVERLAY_EVAL_FRAME) {
        s->moment = (OverlayMoment){
            .own_size = {own_size[0], own_size[1]},
            .main_format = ff_pixfuse_sw_format(main),
            .n = (double)ff_filter_link(ctx->inputs[MAIN])->frame_count_out,
            .t = main->pts == AV_NOPTS_VALUE ? NAN : (double)main->pts * av_q2d(inlink->time_base),
        };
        measure(main, s->moment.main_size);
        const int ret = ff_overlay_evaluate(ctx);
        if (ret < 0)
            return ret;
    }

    const double *values = s->values, far = 4 * PIXFUSE_MAX_SIZE;
    if (!(fabs(values[OVERLAY_X]) < far && fabs(values[OVERLAY_Y]) < far))
        return 0;
    /* An overlay that was not to be scaled is not, even if its size has changed since the expressions saw it. */
    const int is_scaled = !is_resized || s->eval == OVERLAY_EVAL_FRAME || values[OVERLAY_W] != s->moment.own_size[0] ||
                          values[OVERLAY_H] != s->moment.own_size[1];
    *layer = (pixfuse_layer){
        .overlay = s->overlay,
        .x = ((int)values[OVERLAY_X] + (int)main->crop_left) & -(1 << desc->log2_chroma_w),
        .y = ((int)values[OVERLAY_Y] + (int)main->crop_top) & -(1 << desc->log2_chroma_h),
        .width = is_scaled ? (int)values[OVERLAY_W] : 0,
        .height = is_scaled ? (int)values[OVERLAY_H] : 0,
        .transparency = (float)(1 - s->opacity),
        .white = (float)s->white,
    };
    return 1;
}

static int draw(AVFilterContext *ctx, const pixfuse_layer *layer, const pixfuse_desc *desc, AVFrame *frame)
{
    const Overlay *s = ctx->priv;
    const int in_place = av_frame_is_writable(frame);
    pixfuse_error error;
    int ret = in_place ? 0 : ff_pixfuse_pool_get_like(ctx, frame->hw_frames_ctx, frame, s->spare);

    const pixfuse_planes own = ff_pixfuse_planes(frame), copy = ff_pixfuse_planes(s->spare);
    if (ret >= 0 &&
        pixfuse_layers_draw(layer, 1, desc, compat_alpha_mode(frame) == AVALPHA_MODE_PREMULTIPLIED,
                            in_place ? NULL : &own, in_place ? &own : &copy, ff_pixfuse_stream(s->pool), &error))
        ret = ff_pixfuse_error(ctx, &error);
    if (in_place)
        return ret;
    if (ret >= 0)
        ff_pixfuse_swap_pictures(frame, s->spare);
    av_frame_unref(s->spare);
    return ret;
}

static int blend(AVFilterContext *ctx, AVFrame *main, const AVFrame *overlay)
{
    Overlay *s = ctx->priv;
    pixfuse_layer layer;
    pixfuse_desc desc;
    pixfuse_error error;
    int ret, touches;

    if ((ret = ff_pixfuse_check_frame(ctx, main, s->pool)) < 0 || (ret = ff_pixfuse_check_crop_fields(ctx, main)) < 0 ||
        (ret = ff_pixfuse_check_crop_fields(ctx, overlay)) < 0 || (ret = place(ctx, main, overlay, &layer)) <= 0 ||
        (ret = is_repeat(overlay, s->given) ? 0 : give_picture(ctx, overlay)) < 0 ||
        (ret = ff_pixfuse_describe_frame(ctx, main, &s->warned_of_gbr, &desc)) < 0 ||
        (ret = check_matrices(ctx, main, &desc, overlay)) < 0)
        return ret;
    if (pixfuse_layer_touches(&layer, &desc, &touches, &error))
        return ff_pixfuse_error(ctx, &error);
    return touches ? draw(ctx, &layer, &desc, main) : 0;
}

static int on_event(FFFrameSync *fs)
{
    AVFilterContext *ctx = fs->parent;
    AVFrame *main, *overlay;

    if (!fs->in[MAIN].frame) { /* with `shortest`, an overlay frame that has the time of the last main frame */
        fs->frame_ready = 0;
        return 0;
    }
    int ret = ff_framesync_dualinput_get(fs, &main, &overlay);
    if (ret < 0)
        return ret;
    /* framesync shares each main frame, to repeat the last one under an overlay that goes on. Where that cannot
     * happen, the frame need not be copied. */
    if (fs->opt_shortest || ff_inlink_check_available_frame(ctx->inputs[MAIN]))
        av_frame_free(&fs->in[MAIN].frame);
    if (!overlay || (ret = blend(ctx, main, overlay)) >= 0)
        return ff_filter_frame(ctx->outputs[0], main);
    av_frame_free(&main);
    return ret;
}

int ff_overlay_config_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx = outlink->src;
    Overlay *s = ctx->priv;
    AVBufferRef *pool = ff_pixfuse_input_pool(ctx);
    pixfuse_error error;
    int ret;

    if (!pool)
        return AVERROR(EINVAL);
    ff_overlay_release(s);
    if ((ret = av_buffer_replace(&s->pool, pool)) < 0 ||
        (ret = av_buffer_replace(&ff_filter_link(outlink)->hw_frames_ctx, pool)) < 0 ||
        (ret = ff_pixfuse_context_create(ctx, pool, &s->context)) < 0)
        return ret;
    if (pixfuse_overlay_create(s->context, &s->overlay, &error))
        return ff_pixfuse_error(ctx, &error);

    s->moment = (OverlayMoment){.main_format = ff_pixfuse_frames(pool)->sw_format, .t = NAN};
    ff_link_visible_size(ctx->inputs[MAIN], &s->moment.main_size[0], &s->moment.main_size[1]);
    ff_link_visible_size(ctx->inputs[OVERLAY], &s->moment.own_size[0], &s->moment.own_size[1]);
    s->values[OVERLAY_X] = s->values[OVERLAY_Y] = NAN;
    s->is_configured = 1;
    if ((s->eval == OVERLAY_EVAL_INIT && (ret = ff_overlay_evaluate(ctx)) < 0) ||
        (ret = ff_framesync_init_dualinput(&s->fs, ctx)) < 0)
        return ret;
    s->fs.on_event = on_event;
    outlink->time_base = ctx->inputs[MAIN]->time_base;
    return ff_framesync_configure(&s->fs);
}
