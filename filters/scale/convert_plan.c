/* Keeps the library's plan in step with the frames, and submits each frame to it as a job. */
#include "convert.h"

/* Loads the kernels for a crop that moves, so that the frame on which it starts to move need not wait for them. */
static pixfuse_status load_moving_kernels(pixfuse_context *context, pixfuse_config config, pixfuse_error *error)
{
    pixfuse_plan *plan;

    config.crop_moves = 1;
    const pixfuse_status status = pixfuse_plan_create(context, &config, &plan, error);
    pixfuse_plan_destroy(plan);
    return status;
}

static int update_plan(AVFilterContext *ctx, int aligned)
{
    Convert *s = ctx->priv;
    pixfuse_config config = s->conversion.config;
    void *stream = ff_pixfuse_stream(s->pool);
    pixfuse_error error;

    s->plan_is_current = 0;
    s->plan_is_aligned = config.aligned = aligned;

    const int ret = s->context ? 0 : ff_pixfuse_context_create(ctx, s->pool, &s->context);
    if (ret < 0)
        return ret;
    if ((!s->plan && s->link_is_cropped && load_moving_kernels(s->context, config, &error)) ||
        (s->plan ? pixfuse_plan_update(s->plan, &config, stream, &error)
                 : pixfuse_plan_create(s->context, &config, &s->plan, &error)) ||
        (!s->crop_has_moved && pixfuse_plan_pin_crop(s->plan, stream, &error)))
        return ff_pixfuse_error(ctx, &error);

    av_log(ctx, AV_LOG_VERBOSE, "%s\n", pixfuse_plan_describe(s->plan));
    av_log(ctx, AV_LOG_VERBOSE, "stages: %s\n", pixfuse_plan_stages(s->plan));
    s->plan_is_current = 1;
    return 0;
}

int ff_convert_run(AVFilterContext *ctx, const AVFrame *in, const AVFrame *out)
{
    const Convert *s = ctx->priv;
    const pixfuse_config *config = &s->conversion.config;
    pixfuse_job job = {
        .size = sizeof(job),
        .src = ff_pixfuse_planes(in),
        .dst = ff_pixfuse_planes(out),
        .crop_x = config->crop_x,
        .crop_y = config->crop_y,
        .crop_w = config->crop_w,
        .crop_h = config->crop_h,
        .place_x = config->place_x,
        .place_y = config->place_y,
        .place_w = config->place_w,
        .place_h = config->place_h,
        .frame_number = (unsigned)(int64_t)s->visible.n,
        .scene_peak = s->scene.peak,
        .scene_mean = s->scene.mean,
        .dolby_vision = config->dolby_vision ? &s->dolby_vision.mapping : NULL,
    };
    if (config->deint)
        ff_convert_add_fields(&s->fields, &job);
    const int aligned = pixfuse_planes_are_aligned(&config->src, &job.src) &&
                        pixfuse_planes_are_aligned(&config->dst, &job.dst) &&
                        (!config->deint || (pixfuse_planes_are_aligned(&config->src, &job.previous) &&
                                            pixfuse_planes_are_aligned(&config->src, &job.next)));
    pixfuse_error error;

    if (!s->plan_is_current || (s->plan_is_aligned && !aligned)) {
        const int ret = update_plan(ctx, aligned);
        if (ret < 0)
            return ret;
    } else {
        job.independent = s->is_independent;
    }
    return pixfuse_plan_submit(s->plan, &job, 1, ff_pixfuse_stream(s->pool), &error) ? ff_pixfuse_error(ctx, &error)
                                                                                     : 0;
}
