/* Deinterlacing. A frame is held back until the next has come, and then each of its fields that is wanted becomes a
 * job. Which frames count as interlaced, and their timestamps, are as in FFmpeg's bwdif and yadif. */
#include "convert.h"

#include "../common/compat.h"

static int is_interlaced(const AVFrame *frame) { return !!(frame->flags & AV_FRAME_FLAG_INTERLACED); }

/* Beside soft telecine, a frame's flag only says which field comes first. */
static int is_telecined(const AVFrame *frame) { return !is_interlaced(frame) && frame->repeat_pict; }

static int has_fields(const AVFilterContext *ctx)
{
    const Convert *s = ctx->priv;
    const Fields *fields = &s->fields;

    return !ctx->is_disabled &&
           (!s->options.deint.only_flagged ||
            (is_interlaced(fields->own) && !is_telecined(fields->previous) && !is_telecined(fields->next)));
}

static int is_like(const AVFrame *a, const AVFrame *b)
{
    return a->width == b->width && a->height == b->height && ff_pixfuse_sw_format(a) == ff_pixfuse_sw_format(b);
}

void ff_convert_add_fields(const Fields *fields, pixfuse_job *job)
{
    job->field = fields->job_field;
    if (is_like(fields->previous, fields->own))
        job->previous = ff_pixfuse_planes(fields->previous);
    if (is_like(fields->next, fields->own))
        job->next = ff_pixfuse_planes(fields->next);
}

int ff_convert_config_fields(AVFilterContext *ctx)
{
    AVFilterLink *inlink = ctx->inputs[0], *outlink = ctx->outputs[0];
    Convert *s = ctx->priv;
    Fields *fields = &s->fields;
    AVRational half;

    if (!s->options.deint.retimes)
        return 0;
    fields->halves_time_base =
        av_reduce(&half.num, &half.den, inlink->time_base.num, 2LL * inlink->time_base.den, INT_MAX);
    outlink->time_base = fields->halves_time_base ? half : inlink->time_base;
    ff_filter_link(outlink)->frame_rate =
        av_mul_q(ff_filter_link(inlink)->frame_rate, (AVRational){s->options.deint.each_field ? 2 : 1, 1});
    ff_ccfifo_uninit(&fields->captions);
    return ff_ccfifo_init(&fields->captions, ff_filter_link(outlink)->frame_rate, ctx);
}

/* Timestamps wrap, as they would in FFmpeg, and do not overflow. */
static int64_t sum_of(int64_t a, int64_t b)
{
    return a == AV_NOPTS_VALUE || b == AV_NOPTS_VALUE ? AV_NOPTS_VALUE : (int64_t)((uint64_t)a + (uint64_t)b);
}

/* A second field lies halfway to the next frame. */
static void retime(const Convert *s, AVFrame *frame)
{
    const Fields *fields = &s->fields;
    const int is_field = s->options.deint.each_field && !(fields->job_field & PIXFUSE_FIELD_PROGRESSIVE);

    frame->pts = sum_of(frame->pts, fields->job_field & PIXFUSE_FIELD_SECOND ? fields->next->pts : frame->pts);
    if (!is_field)
        frame->duration = sum_of(frame->duration, frame->duration);
    if (fields->halves_time_base)
        return;
    if (frame->pts != AV_NOPTS_VALUE)
        frame->pts >>= 1;
    frame->duration >>= 1;
}

static int send_field(AVFilterContext *ctx, unsigned field)
{
    Convert *s = ctx->priv;
    AVFrame *frame = av_frame_clone(s->fields.own);
    if (!frame)
        return AVERROR(ENOMEM);

    s->fields.job_field = field;
    if (!(field & PIXFUSE_FIELD_PROGRESSIVE))
        compat_mark_progressive(frame);
    int ret = ff_convert_frame(ctx, frame);
    if (ret >= 0 && s->options.deint.retimes) {
        retime(s, frame);
        ret = ff_ccfifo_inject(&s->fields.captions, frame);
    }
    if (ret >= 0)
        return ff_filter_frame(ctx->outputs[0], frame);
    av_frame_free(&frame);
    return ret;
}

/* Takes `next`, and sends the frame before it. */
static int advance(AVFilterContext *ctx, AVFrame *next, int is_last)
{
    Convert *s = ctx->priv;
    Fields *fields = &s->fields;
    const DeintOptions *options = &s->options.deint;

    /* The first frame is its own predecessor. */
    AVFrame *own = fields->next ? fields->next : av_frame_clone(next);
    if (!own) {
        av_frame_free(&next);
        return AVERROR(ENOMEM);
    }
    av_frame_free(&fields->previous);
    fields->previous = fields->own;
    fields->own = own;
    fields->next = next;
    if (!fields->previous)
        return 0;
    if (!has_fields(ctx))
        return send_field(ctx, PIXFUSE_FIELD_PROGRESSIVE);

    const int is_bottom_first =
        options->parity >= 0 ? options->parity : is_interlaced(own) && !(own->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST);
    const unsigned order = is_bottom_first ? PIXFUSE_FIELD_BOTTOM_FIRST : 0;
    const int ret = send_field(ctx, order | (fields->has_started || is_last ? 0 : PIXFUSE_FIELD_ALONE));
    fields->has_started = 1;
    if (ret < 0 || !options->each_field)
        return ret;
    return send_field(ctx, order | PIXFUSE_FIELD_SECOND | (is_last ? PIXFUSE_FIELD_ALONE : 0));
}

int ff_convert_hold_frame(AVFilterContext *ctx, AVFrame *frame)
{
    Convert *s = ctx->priv;
    int ret = ff_pixfuse_check_frame(ctx, frame, s->pool);

    if (ret >= 0 && s->options.deint.retimes)
        ret = ff_ccfifo_extract(&s->fields.captions, frame);
    if (ret >= 0)
        return advance(ctx, frame, 0);
    av_frame_free(&frame);
    return ret;
}

/* At the end of the input, the last frame is its own successor, one frame's time later. */
int ff_convert_request_frame(AVFilterContext *ctx)
{
    Fields *fields = &((Convert *)ctx->priv)->fields;
    const int ret = ff_request_frame(ctx->inputs[0]);

    if (ret != AVERROR_EOF || !fields->next || fields->has_ended)
        return ret;
    fields->has_ended = 1;
    AVFrame *again = av_frame_clone(fields->next);
    if (!again)
        return AVERROR(ENOMEM);
    again->pts =
        sum_of(sum_of(again->pts, again->pts), fields->own->pts == AV_NOPTS_VALUE ? AV_NOPTS_VALUE : -fields->own->pts);
    return advance(ctx, again, 1);
}

void ff_convert_free_fields(Fields *fields)
{
    av_frame_free(&fields->previous);
    av_frame_free(&fields->own);
    av_frame_free(&fields->next);
    ff_ccfifo_uninit(&fields->captions);
}
