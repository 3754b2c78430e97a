/* The overlay_cuda filter's options and commands. */
#include "overlay.h"

#include <string.h>

#include "../common/compat.h"

#define OPTIONS_OF Overlay
#include "../common/options.h"

static av_cold int init(AVFilterContext *ctx)
{
    Overlay *s = ctx->priv;
    int ret = 0;

    for (int i = 0; i < OVERLAY_EXPRS && ret >= 0; i++)
        ret = ff_overlay_set_expression(ctx, i, s->text[i]);
    s->given = av_frame_alloc();
    s->downloaded = av_frame_alloc();
    s->spare = av_frame_alloc();
    return ret < 0 || (s->given && s->downloaded && s->spare) ? ret : AVERROR(ENOMEM);
}

static av_cold void uninit(AVFilterContext *ctx)
{
    Overlay *s = ctx->priv;

    ff_framesync_uninit(&s->fs);
    ff_overlay_release(s);
    av_frame_free(&s->given);
    av_frame_free(&s->downloaded);
    av_frame_free(&s->spare);
    for (int i = 0; i < OVERLAY_EXPRS; i++)
        av_expr_free(s->exprs[i]);
}

static int activate(AVFilterContext *ctx) { return ff_framesync_activate(&((Overlay *)ctx->priv)->fs); }

/* A size that cannot be made is refused now, so that it does not end the stream. */
static int set_expression(AVFilterContext *ctx, int which, const char *text)
{
    Overlay *s = ctx->priv;
    AVExpr *other = s->exprs[which];
    const int can_evaluate =
        s->is_configured && (s->eval == OVERLAY_EVAL_INIT || (which >= OVERLAY_W && s->moment.n > 0));

    s->exprs[which] = NULL;
    int ret = ff_overlay_set_expression(ctx, which, text);
    if (ret >= 0 && can_evaluate)
        ret = ff_overlay_evaluate(ctx);
    if (ret < 0)
        FFSWAP(AVExpr *, s->exprs[which], other);
    av_expr_free(other);
    return ret < 0 ? ret : av_opt_set(s, ff_overlay_expression_names[which], text, 0);
}

static int process_command(AVFilterContext *ctx, const char *command, const char *argument, char *response,
                           int response_size, int flags)
{
    for (int i = 0; i < OVERLAY_EXPRS; i++)
        if (!strcmp(command, ff_overlay_expression_names[i]))
            return set_expression(ctx, i, argument ? argument : "");
    return ff_filter_process_command(ctx, command, argument, response, response_size, flags);
}

// clang-format off
#define LIVE(name, help, field, type, initial, min, max) \
    OPTION(name, help, field, type, initial, min, max, OPTION_FLAGS | AV_OPT_FLAG_RUNTIME_PARAM, NULL)

/* Values without names are taken in this order, so FFmpeg's own options come first. */
static const AVOption overlay_cuda_options[] = {
    LIVE("x", "Left edge of the overlay, as an expression", text[OVERLAY_X], STRING, .str = "0", 0, 0),
    LIVE("y", "Top edge of the overlay, as an expression", text[OVERLAY_Y], STRING, .str = "0", 0, 0),
    CHOICE("eof_action", "What to do when the overlay ends", fs.opt_eof_action, EOF_ACTION_REPEAT, EOF_ACTION_REPEAT, EOF_ACTION_PASS, "eof_action"),
        VALUE("repeat", "go on drawing its last frame", EOF_ACTION_REPEAT, "eof_action"),
        VALUE("endall", "end the output", EOF_ACTION_ENDALL, "eof_action"),
        VALUE("pass", "go on without it", EOF_ACTION_PASS, "eof_action"),
    CHOICE("eval", "When to evaluate the expressions", eval, OVERLAY_EVAL_FRAME, 0, OVERLAY_EVAL_FRAME, "eval"),
        VALUE("init", "once, and after a command", OVERLAY_EVAL_INIT, "eval"),
        VALUE("frame", "for each frame", OVERLAY_EVAL_FRAME, "eval"),
    SWITCH("shortest", "End when either input ends", fs.opt_shortest, 0),
    SWITCH("repeatlast", "Go on drawing the overlay's last frame", fs.opt_repeatlast, 1),

    CHOICE("alpha_format", "How to read the overlay's alpha", alpha_format, OVERLAY_ALPHA_AUTO, OVERLAY_ALPHA_AUTO, OVERLAY_ALPHA_PREMULTIPLIED, "alpha_format"),
        VALUE("auto", "as its frames are tagged; straight if they are not", OVERLAY_ALPHA_AUTO, "alpha_format"),
        VALUE("straight", "colour is not yet multiplied by it", OVERLAY_ALPHA_STRAIGHT, "alpha_format"),
        VALUE("premultiplied", "colour is already multiplied by it", OVERLAY_ALPHA_PREMULTIPLIED, "alpha_format"),
    LIVE("opacity", "Multiplies the overlay's alpha", opacity, DOUBLE, .dbl = 1, 0, 1),
    LIVE("w", "Scale the overlay to this width, as an expression; -1 keeps its shape", text[OVERLAY_W], STRING, .str = "-1", 0, 0),
    LIVE("h", "Scale the overlay to this height, as an expression; -1 keeps its shape", text[OVERLAY_H], STRING, .str = "-1", 0, 0),
    LIVE("white", "Brightness of an SDR overlay's white on PQ and HLG, in nits", white, DOUBLE, .dbl = 203, 1, 10000),
    {0},
};
// clang-format on

FRAMESYNC_DEFINE_CLASS(overlay_cuda, Overlay, fs);

static const AVFilterPad inputs[] = {
    {.name = "main", .type = AVMEDIA_TYPE_VIDEO},
    {.name = "overlay", .type = AVMEDIA_TYPE_VIDEO},
};

static const AVFilterPad outputs[] = {
    {.name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = ff_overlay_config_output},
};

const FFFilter ff_vf_overlay_cuda = {
    .FILTER_PUBLIC(name) = "overlay_cuda",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("Overlay one video on top of another using CUDA"),
    .FILTER_PUBLIC(priv_class) = &overlay_cuda_class,
    .FILTER_PUBLIC(flags) = AVFILTER_FLAG_SUPPORT_TIMELINE_INTERNAL,
    .priv_size = sizeof(Overlay),
    .preinit = overlay_cuda_framesync_preinit,
    .init = init,
    .uninit = uninit,
    .activate = activate,
    .process_command = process_command,
    FILTER_INPUTS(inputs),
    FILTER_OUTPUTS(outputs),
    FILTER_QUERY_FUNC2(ff_overlay_negotiate),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
