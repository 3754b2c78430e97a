/* multiscale_cuda: one scale_cuda for each output, whose kernels run side by side. */
#include <string.h>

#include "scale_options.h"

#include "libavutil/mem.h"
#include "libavutil/parseutils.h"

#define MOST_OUTPUTS 32

typedef struct Rung {
    Convert convert;
    char size[2][12]; /* as expressions */
    AVFrame *frame;   /* on its way through */
} Rung;

typedef struct Multiscale {
    Scale scale; /* has the options, and owns what the rungs share */
    char *sizes;
    Rung *rungs;
    int count;
} Multiscale;

static AVFilterContext rung_context(const AVFilterContext *ctx, unsigned i)
{
    const Multiscale *s = ctx->priv;
    return ff_convert_part(ctx, &s->rungs[i].convert, ctx->inputs, ctx->outputs ? ctx->outputs + i : NULL);
}

static int is_open(const AVFilterContext *ctx, unsigned i) { return !ff_outlink_get_status(ctx->outputs[i]); }

static int config_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx = outlink->src;
    Convert *shared = ctx->priv;
    AVFilterContext own = rung_context(ctx, FF_OUTLINK_IDX(outlink));
    Convert *rung = own.priv;

    int ret = ff_convert_config_output(&own);
    if (ret >= 0 && !shared->context && (ret = av_buffer_replace(&shared->pool, rung->pool)) >= 0)
        ret = ff_pixfuse_context_create(ctx, shared->pool, &shared->context);
    rung->context = shared->context;
    return ret;
}

static int request_frame(AVFilterLink *outlink)
{
    AVFilterContext own = rung_context(outlink->src, FF_OUTLINK_IDX(outlink));
    return ff_convert_request_frame(&own);
}

/* Deinterlacing holds the frame back, and sends what it makes by itself. */
static int prepare(AVFilterContext *ctx, unsigned i, const AVFrame *frame)
{
    Multiscale *s = ctx->priv;
    Rung *rung = &s->rungs[i];
    AVFilterContext own = rung_context(ctx, i);
    AVFrame *copy = av_frame_clone(frame);
    const int holds = rung->convert.options.deint.method;

    if (!copy)
        return AVERROR(ENOMEM);
    rung->frame = holds ? NULL : copy;
    memcpy(rung->convert.warned, s->scale.convert.warned, sizeof(rung->convert.warned));
    const int ret = holds ? ff_convert_hold_frame(&own, copy) : ff_convert_prepare(&own, copy);
    memcpy(s->scale.convert.warned, rung->convert.warned, sizeof(rung->convert.warned));
    return ret;
}

/* Every output's frame is taken before the first launch, so that no work that is queued after that can still use one.
 */
static int filter_frame(AVFilterLink *inlink, AVFrame *frame)
{
    AVFilterContext *ctx = inlink->dst;
    const Multiscale *s = ctx->priv;
    int ret = 0, has_launched = 0;

    for (int i = 0; i < s->count && ret >= 0; i++)
        ret = is_open(ctx, i) ? prepare(ctx, i, frame) : 0;
    for (int i = 0; i < s->count && ret >= 0; i++) {
        Rung *rung = &s->rungs[i];
        AVFilterContext own = rung_context(ctx, i);
        if (!rung->frame)
            continue;
        rung->convert.is_independent = has_launched;
        has_launched |= rung->convert.spare->buf[0] != NULL;
        ret = ff_convert_finish(&own, rung->frame);
    }
    av_frame_free(&frame);

    for (int i = 0; i < s->count; i++) {
        Rung *rung = &s->rungs[i];
        if (rung->frame && ret >= 0)
            ret = ff_filter_frame(ctx->outputs[i], rung->frame);
        else
            av_frame_free(&rung->frame);
        rung->frame = NULL;
        av_frame_unref(rung->convert.spare);
    }
    return ret;
}

/* As in scale_cuda, a side of -n follows the picture's shape in steps of n. */
static int parse_size(const char *text, int size[2])
{
    char rest;

    if (av_sscanf(text, "%6dx%6d %c", &size[0], &size[1], &rest) == 2)
        return size[0] && size[1] ? 0 : AVERROR(EINVAL);
    return av_parse_video_size(&size[0], &size[1], text);
}

static int add_rung(AVFilterContext *ctx, const char *text)
{
    Multiscale *s = ctx->priv;
    int size[2];

    if (s->count == MOST_OUTPUTS || parse_size(text, size) < 0) {
        av_log(ctx, AV_LOG_ERROR, "Cannot add the size '%s'; sizes takes up to %d, such as 1920x1080|hd720|-2x360\n",
               text, MOST_OUTPUTS);
        return AVERROR(EINVAL);
    }
    Rung *rung = &s->rungs[s->count];
    rung->convert = s->scale.convert;
    for (int i = 0; i < 2; i++)
        snprintf(rung->size[i], sizeof(rung->size[i]), "%d", size[i]);
    rung->convert.options.w = rung->size[0];
    rung->convert.options.h = rung->size[1];

    AVFilterContext own = rung_context(ctx, s->count++);
    const int ret = ff_convert_init(&own);
    if (ret < 0)
        return ret;
    AVFilterPad pad = {.name = av_asprintf("output%d", s->count - 1),
                       .type = AVMEDIA_TYPE_VIDEO,
                       .config_props = config_output,
                       .request_frame = request_frame};
    return pad.name ? ff_append_outpad_free_name(ctx, &pad) : AVERROR(ENOMEM);
}

static av_cold int init(AVFilterContext *ctx)
{
    Multiscale *s = ctx->priv;
    int ret = ff_scale_settle_options(ctx);
    if (ret < 0)
        return ret;

    char *sizes = av_strdup(s->sizes ? s->sizes : ""), *rest = NULL;
    s->rungs = av_calloc(MOST_OUTPUTS, sizeof(*s->rungs));
    ret = sizes && s->rungs ? 0 : AVERROR(ENOMEM);
    for (const char *size; ret >= 0 && (size = av_strtok(s->count ? NULL : sizes, "| \t\r\n", &rest));)
        ret = add_rung(ctx, size);
    av_free(sizes);
    if (ret < 0 || s->count)
        return ret;
    av_log(ctx, AV_LOG_ERROR, "Give a size for each output, such as sizes=1920x1080|1280x720\n");
    return AVERROR(EINVAL);
}

static av_cold void uninit(AVFilterContext *ctx)
{
    Multiscale *s = ctx->priv;

    for (int i = 0; i < s->count; i++)
        ff_convert_uninit_part(ctx, &s->rungs[i].convert);
    av_freep(&s->rungs);
    ff_convert_uninit(ctx);
}

static int query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **in, AVFilterFormatsConfig **out)
{
    const Tags *wanted = &ff_convert_options(ctx)->out;
    int ret = 0;

    for (unsigned i = 0; i < ctx->nb_outputs && ret >= 0; i++)
        ret = ff_convert_negotiate(ctx, i ? NULL : in[0], out[i], wanted->of[TAG_MATRIX], wanted->of[TAG_RANGE]);
    return ret;
}

/* The rungs see one input, so either all take a crop or the first refuses it. */
static int process_command(AVFilterContext *ctx, const char *command, const char *argument, av_unused char *reply,
                           av_unused int reply_size, av_unused int flags)
{
    int ret = 0;

    for (unsigned i = 0; i < ctx->nb_outputs && ret >= 0; i++) {
        AVFilterContext own = rung_context(ctx, i);
        ret = ff_convert_set_crop(&own, command, argument);
    }
    return ret < 0 ? ret : av_opt_set(ctx->priv, command, argument, 0);
}

static const AVOption multiscale_cuda_options[] = {
    {"sizes",
     "The size of each output, such as 1920x1080|1280x720|-2x360",
     offsetof(Multiscale, sizes),
     AV_OPT_TYPE_STRING,
     {.str = NULL},
     0,
     0,
     OPTION_FLAGS,
     NULL},
#include "scale_option_rows.h"
    {0},
};

AVFILTER_DEFINE_CLASS(multiscale_cuda);

static const AVFilterPad inputs[] = {{.name = "default", .type = AVMEDIA_TYPE_VIDEO, .filter_frame = filter_frame}};

const FFFilter ff_vf_multiscale_cuda = {
    .FILTER_PUBLIC(name) = "multiscale_cuda",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("Scale CUDA frames to several sizes at once"),
    .FILTER_PUBLIC(priv_class) = &multiscale_cuda_class,
    .FILTER_PUBLIC(flags) = AVFILTER_FLAG_DYNAMIC_OUTPUTS,
    .priv_size = sizeof(Multiscale),
    .init = init,
    .uninit = uninit,
    .process_command = process_command,
    FILTER_INPUTS(inputs),
    FILTER_QUERY_FUNC2(query_formats),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
