#include "overlay.h"

#include <math.h>

#include "../common/compat.h"
#include "../common/frames.h"
#include "metadata.h"

#include "libavutil/hwcontext_cuda_internal.h"
/* This one needs the driver's types first. */
#include "libavutil/cuda_check.h"
#include "libavutil/pixdesc.h"

enum { WARNED_BAD = 1, WARNED_MISSING = 2, WARNED_TWICE = 4 };

static const pixfuse_cursor_state nothing = {.transparency = 1};

void ff_cursor_overlay_release(CursorOverlay *s)
{
    pixfuse_cursor_destroy(s->cursor);
    pixfuse_context_destroy(s->context);
    av_buffer_unref(&s->pool);
    s->cursor = NULL;
    s->context = NULL;
    s->shapes.given.data = NULL;
}

int ff_cursor_overlay_config_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx = outlink->src;
    CursorOverlay *s = ctx->priv;
    const AVFilterLink *inlink = ctx->inputs[0];
    AVBufferRef *input_pool = ff_pixfuse_input_pool(ctx);
    if (!input_pool)
        return AVERROR(EINVAL);
    const enum AVPixelFormat format = ff_pixfuse_frames(input_pool)->sw_format;

    ff_cursor_overlay_release(s);
    int ret = s->settings.copy == CURSOR_COPY_ALWAYS
                  ? ff_pixfuse_pool_create(ctx, input_pool, format, inlink->w, inlink->h, &s->pool)
                  : av_buffer_replace(&s->pool, input_pool);
    if (ret >= 0)
        ret = av_buffer_replace(&ff_filter_link(outlink)->hw_frames_ctx, s->pool);
    if (ret >= 0)
        ret = ff_pixfuse_context_create(ctx, s->pool, &s->context);
    if (ret < 0)
        return ret;

    const pixfuse_desc desc = {
        .format = pixfuse_format_from_name(av_get_pix_fmt_name(format)), .width = inlink->w, .height = inlink->h};
    pixfuse_error error;
    int touches;
    if (pixfuse_cursor_create(s->context, &s->cursor, &error) ||
        pixfuse_cursor_touches(s->cursor, &desc, &nothing, &touches, &error))
        return ff_pixfuse_error(ctx, &error);
    return 0;
}

/* ---- What to draw ---- */

static void warn_once(AVFilterContext *ctx, unsigned kind, const char *what, const char *cause)
{
    CursorOverlay *s = ctx->priv;
    if (!(s->warned & kind))
        av_log(ctx, AV_LOG_WARNING, "Frame %" PRId64 " %s: %s. This is said once\n",
               ff_filter_link(ctx->inputs[0])->frame_count_out, what, cause);
    s->warned |= kind;
}

/* In microseconds. A frame with no timestamp goes by its number. */
static int64_t frame_time(AVFilterLink *inlink, const AVFrame *frame)
{
    const FilterLink *link = ff_filter_link(inlink);
    const AVRational period = link->frame_rate.num > 0 ? av_inv_q(link->frame_rate) : (AVRational){1, 25};
    const int64_t time = frame->pts == AV_NOPTS_VALUE ? av_rescale_q(link->frame_count_out, period, AV_TIME_BASE_Q)
                                                      : av_rescale_q(frame->pts, inlink->time_base, AV_TIME_BASE_Q);
    return av_clip64(time, INT64_MIN / 4, INT64_MAX / 4);
}

/* Expressions measure the visible picture. Metadata measures the whole frame, since `crop` does not change it. */
static void evaluate(AVFilterContext *ctx, const AVFrame *frame, CursorMoment *now, int *visible)
{
    const CursorOverlay *s = ctx->priv;
    const double left = (double)frame->crop_left, top = (double)frame->crop_top;
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(ff_pixfuse_frames(frame->hw_frames_ctx)->sw_format);
    const double variables[CURSOR_VARS] = {
        [CURSOR_VAR_T] = (double)now->time / AV_TIME_BASE,
        [CURSOR_VAR_N] = (double)ff_filter_link(ctx->inputs[0])->frame_count_out,
        [CURSOR_VAR_W] = frame->width - left - (double)frame->crop_right,
        [CURSOR_VAR_H] = frame->height - top - (double)frame->crop_bottom,
        [CURSOR_VAR_CX] = now->x - left,
        [CURSOR_VAR_CY] = now->y - top,
        [CURSOR_VAR_HSUB] = 1 << format->log2_chroma_w,
        [CURSOR_VAR_VSUB] = 1 << format->log2_chroma_h,
    };
    for (int i = 0; i < CURSOR_EXPRS; i++) {
        if (!s->exprs[i])
            continue;
        const double value = av_expr_eval(s->exprs[i], variables, NULL);
        switch (i) {
        case CURSOR_EXPR_X: now->x = left + value; break;
        case CURSOR_EXPR_Y: now->y = top + value; break;
        case CURSOR_EXPR_VISIBLE: *visible = fabs(value) > 0; break;
        default: now->buttons = (int)fmin(fmax(value, 0), CURSOR_ALL_BUTTONS); now->clicks = -1;
        }
    }
}

/* Gives 0 if no pixel's centre is inside. */
static int set_clip(pixfuse_cursor_state *state, const double clip[4], const pixfuse_desc *desc)
{
    int edges[4];
    for (int i = 0; i < 4; i++)
        edges[i] = (int)av_clipd(ceil(clip[i] - 0.5), 0, i % 2 ? desc->height : desc->width);
    state->clip_x = edges[0];
    state->clip_y = edges[1];
    state->clip_w = edges[2] - edges[0];
    state->clip_h = edges[3] - edges[1];
    return state->clip_w > 0 && state->clip_h > 0;
}

/* Gives 1 if `state` holds a cursor, 0 if there is none, and AVERROR_INVALIDDATA with a reason if it is bad. */
static int compose(AVFilterContext *ctx, const AVFrame *frame, const pixfuse_desc *desc, pixfuse_cursor_state *state,
                   CursorWhy *why)
{
    CursorOverlay *s = ctx->priv;
    const CursorSettings *settings = &s->settings;
    CursorMetadata metadata;
    if (ff_cursor_metadata_read(frame->metadata, &metadata, why) < 0)
        return AVERROR_INVALIDDATA;

    const CursorPlace place = ff_cursor_metadata_place(&metadata, s->src_rect, frame->width, frame->height);
    CursorMoment now = {
        .time = frame_time(ctx->inputs[0], frame),
        .x = metadata.has_position ? place.x : NAN,
        .y = metadata.has_position ? place.y : NAN,
        .buttons = metadata.buttons,
        .clicks = metadata.clicks,
        .click_history = metadata.click_history,
        .pressed = s->pressed,
    };
    int visible = metadata.visible;
    evaluate(ctx, frame, &now, &visible);
    now.buttons |= s->held;
    s->pressed = 0;
    if (!isfinite(now.x) || !isfinite(now.y)) {
        if (visible && !ctx->is_disabled)
            warn_once(ctx, WARNED_MISSING, "gets no cursor",
                      s->exprs[CURSOR_EXPR_X] && s->exprs[CURSOR_EXPR_Y]
                          ? "the expression for x or y is not a finite number"
                          : "it has no " CURSOR_KEY("x") "; set x and y, or use cursor_track or -export_mouse 1");
        return 0;
    }

    *state = (pixfuse_cursor_state){
        .x = now.x,
        .y = now.y,
        .interp = settings->interp,
        .white = (float)settings->white,
        .keep_colors = settings->keep_colors,
    };
    for (int i = 0; i < 4; i++)
        state->transform[i] = place.transform[i] * settings->scale;
    ff_cursor_effects_apply(&s->effects, &settings->effects, now, state);

    const int placed_by_hand = s->exprs[CURSOR_EXPR_X] || s->exprs[CURSOR_EXPR_Y];
    if (!visible || ctx->is_disabled || (!placed_by_hand && !set_clip(state, place.clip, desc)))
        return 0;
    if (metadata.drawn && !placed_by_hand && settings->effects.opacity > 0)
        warn_once(ctx, WARNED_TWICE, "gets a second cursor", "it shows one already; x11grab needs -draw_mouse 0");
    const AVDictionaryEntry *name =
        s->theme ? av_dict_get(frame->metadata, CURSOR_KEY("name"), NULL, AV_DICT_MATCH_CASE) : NULL;
    const int ret = ff_cursor_shapes_apply(&s->shapes, &settings->shape, &metadata.shape, name ? name->value : NULL,
                                           now.time / 1000, s->cursor, state, why);
    return ret < 0 ? ret : 1;
}

/* Gives 1 if `state` will change the frame. */
static int find_cursor(AVFilterContext *ctx, const AVFrame *frame, const pixfuse_desc *desc,
                       pixfuse_cursor_state *state)
{
    const CursorOverlay *s = ctx->priv;
    CursorWhy why;
    pixfuse_error error;
    int ret = compose(ctx, frame, desc, state, &why);
    if (ret > 0 && pixfuse_cursor_touches(s->cursor, desc, state, &ret, &error))
        ret = error.status == PIXFUSE_ERROR_INVALID ? ff_cursor_refuse(&why, "%s", error.message)
                                                    : ff_pixfuse_error(ctx, &error);
    if (ret != AVERROR_INVALIDDATA)
        return ret;
    warn_once(ctx, WARNED_BAD, "gets no cursor", why.text);
    return 0;
}

/* ---- Drawing ---- */

static int wait_for_stream(AVFilterContext *ctx, const AVBufferRef *pool)
{
    const AVCUDADeviceContext *device = ff_pixfuse_frames(pool)->device_ctx->hwctx;
    const CudaFunctions *cu = device->internal->cuda_dl;
    CUcontext popped;
    const int pushed = FF_CUDA_CHECK_DL(ctx, cu, cu->cuCtxPushCurrent(device->cuda_ctx));
    if (pushed < 0)
        return pushed;
    const int waited = FF_CUDA_CHECK_DL(ctx, cu, cu->cuStreamSynchronize(device->stream));
    const int ret = FF_CUDA_CHECK_DL(ctx, cu, cu->cuCtxPopCurrent(&popped));
    return waited < 0 ? waited : ret;
}

static int draw(AVFilterContext *ctx, const pixfuse_desc *desc, const pixfuse_cursor_state *state, const AVFrame *from,
                const AVFrame *to)
{
    const CursorOverlay *s = ctx->priv;
    const pixfuse_planes src = ff_pixfuse_planes(from), dst = ff_pixfuse_planes(to);
    pixfuse_error error;
    if (pixfuse_cursor_draw(s->cursor, desc, state, from == to ? NULL : &src, &dst, ff_pixfuse_stream(s->pool), &error))
        return ff_pixfuse_error(ctx, &error);
    return 0;
}

/* Gives the frame a buffer of its own, which the launch that draws also fills. */
static int draw_on_copy(AVFilterContext *ctx, const pixfuse_desc *desc, const pixfuse_cursor_state *state,
                        AVFrame *frame)
{
    const CursorOverlay *s = ctx->priv;
    const int always = s->settings.copy == CURSOR_COPY_ALWAYS;
    AVBufferRef *pool = always ? s->pool : frame->hw_frames_ctx;
    AVFrame *copy = av_frame_alloc();
    int ret = copy ? ff_pixfuse_pool_get_like(ctx, pool, frame, copy) : AVERROR(ENOMEM);
    if (ret >= 0)
        ret = draw(ctx, desc, state, frame, copy);
    if (ret >= 0 && always)
        ret = wait_for_stream(ctx, pool);
    if (ret >= 0)
        ff_pixfuse_swap_pictures(frame, copy);
    av_frame_free(&copy);
    return ret;
}

static int overlay(AVFilterContext *ctx, AVFrame *frame)
{
    CursorOverlay *s = ctx->priv;
    pixfuse_desc desc;
    int ret = ff_pixfuse_check_frame(ctx, frame, s->pool);
    if (ret < 0 || (ret = ff_pixfuse_describe_frame(ctx, frame, &s->warned_of_gbr, &desc)) < 0)
        return ret;

    pixfuse_cursor_state state;
    const int found = find_cursor(ctx, frame, &desc, &state);
    if (found < 0)
        return found;
    if (found && ff_pixfuse_has_foreign_matrix(frame)) {
        av_log(ctx, AV_LOG_ERROR,
               "Cannot draw a cursor on the matrix %s; if that tag is wrong, put setparams before this filter\n",
               ff_pixfuse_tag_name(TAG_MATRIX, frame->colorspace));
        return AVERROR(ENOSYS);
    }

    if (s->settings.copy == CURSOR_COPY_ALWAYS || (found && !av_frame_is_writable(frame)))
        ret = draw_on_copy(ctx, &desc, found ? &state : &nothing, frame);
    else if (found)
        ret = draw(ctx, &desc, &state, frame, frame);
    if (ret >= 0 && found && state.transparency < 1)
        ret = av_dict_set(&frame->metadata, CURSOR_KEY("drawn"), "1", AV_DICT_MATCH_CASE);
    return ret;
}

int ff_cursor_overlay_filter_frame(AVFilterLink *inlink, AVFrame *frame)
{
    const int ret = overlay(inlink->dst, frame);
    if (ret >= 0)
        return ff_filter_frame(inlink->dst->outputs[0], frame);
    av_frame_free(&frame);
    return ret;
}
