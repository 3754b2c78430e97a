/* scale_cuda: one conversion, with every option. */
#include "scale_options.h"

static av_cold int init(AVFilterContext *ctx)
{
    const int ret = ff_scale_settle_options(ctx);
    return ret < 0 ? ret : ff_convert_init(ctx);
}

static int query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **in, AVFilterFormatsConfig **out)
{
    const Tags *wanted = &((const Scale *)ctx->priv)->convert.options.out;
    return ff_convert_negotiate(ctx, in[0], out[0], wanted->of[TAG_MATRIX], wanted->of[TAG_RANGE]);
}

static int process_command(AVFilterContext *ctx, const char *command, const char *argument, av_unused char *reply,
                           av_unused int reply_size, av_unused int flags)
{
    const int ret = ff_convert_set_crop(ctx, command, argument);
    return ret < 0 ? ret : av_opt_set(ctx->priv, command, argument, 0);
}

static const AVOption scale_cuda_options[] = {
    TEXT_OPTION("w", "Output video width", OWN(w), "iw"),
    TEXT_OPTION("h", "Output video height", OWN(h), "ih"),
#include "scale_option_rows.h"
    {0},
};

AVFILTER_DEFINE_CLASS(scale_cuda);

const FFFilter ff_vf_scale_cuda = {
    .FILTER_PUBLIC(name) = "scale_cuda",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("GPU accelerated video resizer"),
    .FILTER_PUBLIC(priv_class) = &scale_cuda_class,
    .priv_size = sizeof(Scale),
    .init = init,
    .uninit = ff_convert_uninit,
    .process_command = process_command,
    FILTER_INPUTS(ff_convert_inputs),
    FILTER_OUTPUTS(ff_convert_outputs),
    FILTER_QUERY_FUNC2(query_formats),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
