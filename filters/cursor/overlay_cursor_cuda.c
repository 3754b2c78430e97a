/* The overlay_cursor_cuda filter's options and commands. */
#include "../common/compat.h"
#include "overlay.h"

#include "libavutil/avstring.h"
#include "libavutil/mem.h"

#define OPTIONS_OF CursorOverlay
#include "../common/options.h"

static const char *const expr_names[CURSOR_EXPRS] = {"x", "y", "visible", "buttons"};
static const char *const variable_names[CURSOR_VARS + 1] = {"t", "n", "W", "H", "cx", "cy", "hsub", "vsub", NULL};

static int refuse(AVFilterContext *ctx, const char *name, const char *value, const char *cause)
{
    av_log(ctx, AV_LOG_ERROR, "Cannot use %s '%.200s': %s\n", name, value, cause);
    return AVERROR(EINVAL);
}

/* An empty text gives NULL, which leaves the value to the metadata. */
static int parse_expr(AVFilterContext *ctx, int which, const char *text, AVExpr **expr)
{
    *expr = NULL;
    const int ret = *text ? av_expr_parse(expr, text, variable_names, NULL, NULL, NULL, NULL, 0, ctx) : 0;
    if (ret >= 0 || ret == AVERROR(ENOMEM))
        return ret;
    return refuse(ctx, expr_names[which], text, "it is not an expression of t, n, W, H, cx, cy, hsub and vsub");
}

/* Sets `count` expressions from `first` on, or none of them. */
static int set_exprs(AVFilterContext *ctx, int first, int count, const char *const *texts)
{
    CursorOverlay *s = ctx->priv;
    AVExpr *parsed[CURSOR_EXPRS] = {0};
    int ret = 0;
    for (int i = 0; i < count && ret >= 0; i++)
        ret = parse_expr(ctx, first + i, texts[i], &parsed[i]);
    for (int i = 0; i < count; i++) {
        if (ret >= 0)
            FFSWAP(AVExpr *, s->exprs[first + i], parsed[i]);
        av_expr_free(parsed[i]);
    }
    return ret;
}

static int set_file(AVFilterContext *ctx, const char *path)
{
    CursorOverlay *s = ctx->priv;
    CursorWhy why;
    const int ret = ff_cursor_shapes_load(&s->shapes, path, &why);
    if (ret < 0)
        av_log(ctx, AV_LOG_ERROR, "Cannot load the cursor '%s': %s\n", path,
               ret == AVERROR(ENOMEM) ? av_err2str(ret) : why.text);
    return ret;
}

static int load_theme(AVFilterContext *ctx)
{
    CursorOverlay *s = ctx->priv;
    CursorWhy why;
    const int ret = ff_cursor_folder_load(&s->shapes.folder, s->theme, &why);
    if (ret < 0)
        av_log(ctx, AV_LOG_ERROR, "Cannot load the theme '%s': %s\n", s->theme,
               ret == AVERROR(ENOMEM) ? av_err2str(ret) : why.text);
    return ret;
}

static int set_src_rect(AVFilterContext *ctx, const char *text)
{
    CursorOverlay *s = ctx->priv;
    int rect[4] = {0}, used = 0;
    if (*text && (av_sscanf(text, "%7dx%7d%8d%8d%n", &rect[2], &rect[3], &rect[0], &rect[1], &used) != 4 ||
                  text[used] || !strpbrk(text, "+-") || rect[2] < 1 || rect[3] < 1))
        return refuse(ctx, "src_rect", text, "write WxH+X+Y, as in 1280x720+100+50");
    memcpy(s->src_rect, rect, sizeof(rect));
    return 0;
}

static av_cold int init(AVFilterContext *ctx)
{
    const CursorOverlay *s = ctx->priv;
    const char *texts[CURSOR_EXPRS];
    for (int i = 0; i < CURSOR_EXPRS; i++)
        texts[i] = s->expr_text[i] ? s->expr_text[i] : "";

    int ret = set_exprs(ctx, 0, CURSOR_EXPRS, texts);
    if (ret >= 0 && s->src_rect_text)
        ret = set_src_rect(ctx, s->src_rect_text);
    if (ret >= 0 && s->path)
        ret = set_file(ctx, s->path);
    if (ret >= 0 && s->theme)
        ret = load_theme(ctx);
    return ret;
}

static av_cold void uninit(AVFilterContext *ctx)
{
    CursorOverlay *s = ctx->priv;
    ff_cursor_overlay_release(s);
    ff_cursor_shapes_free(&s->shapes);
    for (int i = 0; i < CURSOR_EXPRS; i++)
        av_expr_free(s->exprs[i]);
}

/* ---- Commands. One that is refused changes nothing ---- */

static int move(AVFilterContext *ctx, const char *argument)
{
    char *words = av_strdup(argument), *rest = NULL;
    if (!words)
        return AVERROR(ENOMEM);
    const char *texts[3];
    for (int i = 0; i < 3; i++)
        texts[i] = av_strtok(i ? NULL : words, " \t", &rest);
    const int ret = texts[1] && !texts[2] ? set_exprs(ctx, CURSOR_EXPR_X, 2, texts)
                                          : refuse(ctx, "move", argument, "give X and Y, with a space between");
    av_free(words);
    return ret;
}

static int set_button(AVFilterContext *ctx, const char *command, const char *argument)
{
    CursorOverlay *s = ctx->priv;
    double number;
    if (!ff_cursor_read_integer(ff_cursor_span(argument), 1, 8, &number))
        return refuse(ctx, command, argument, "give a button from 1 to 8; 1 is left, 2 middle and 3 right");
    const int button = 1 << ((int)number - 1);
    if (!strcmp(command, "press")) {
        s->pressed |= button & ~s->held;
        s->held |= button;
    } else {
        s->held &= ~button;
    }
    return 0;
}

static int process_command(AVFilterContext *ctx, const char *command, const char *argument, char *response,
                           int response_size, int flags)
{
    CursorOverlay *s = ctx->priv;
    if (!argument)
        argument = "";
    for (int i = 0; i < CURSOR_EXPRS; i++)
        if (!strcmp(command, expr_names[i]))
            return set_exprs(ctx, i, 1, &argument);
    if (!strcmp(command, "cursor"))
        return set_file(ctx, argument);
    if (!strcmp(command, "src_rect"))
        return set_src_rect(ctx, argument);
    if (!strcmp(command, "move"))
        return move(ctx, argument);
    if (!strcmp(command, "press") || !strcmp(command, "release"))
        return set_button(ctx, command, argument);
    if (!strcmp(command, "shape")) {
        CursorWhy why;
        const int ret = ff_cursor_shapes_register(&s->shapes, argument, &why);
        return ret == AVERROR_INVALIDDATA ? refuse(ctx, command, argument, why.text) : ret;
    }

    const CursorSettings old = s->settings;
    const int ret = ff_filter_process_command(ctx, command, argument, response, response_size, flags);
    if (ret < 0)
        s->settings = old;
    return ret;
}

// clang-format off
#define LIVE(name, help, field, type, initial, min, max, unit) \
    OPTION(name, help, field, type, initial, min, max, OPTION_FLAGS | AV_OPT_FLAG_RUNTIME_PARAM, unit)
#define LIVE_TEXT(name, help, field) LIVE(name, help, field, STRING, .str = NULL, 0, 0, NULL)
#define LIVE_INT(name, help, field, initial, min, max, unit) LIVE(name, help, settings.field, INT, .i64 = (initial), min, max, unit)
#define LIVE_REAL(name, help, field, initial, min, max) LIVE(name, help, settings.field, DOUBLE, .dbl = (initial), min, max, NULL)
#define LIVE_COLOR(name, help, field, initial) LIVE(name, help, settings.field, COLOR, .str = (initial), 0, 0, NULL)
#define LIVE_TIME(name, help, field, initial) LIVE(name, help, settings.field, DURATION, .i64 = (initial), 0, 86400e6, NULL)

static const AVOption overlay_cursor_cuda_options[] = {
    LIVE_TEXT("x", "The hotspot's x, as an expression; from metadata if unset", expr_text[CURSOR_EXPR_X]),
    LIVE_TEXT("y", "The hotspot's y, as an expression; from metadata if unset", expr_text[CURSOR_EXPR_Y]),
    LIVE_TEXT("visible", "Whether to draw, as an expression; from metadata if unset", expr_text[CURSOR_EXPR_VISIBLE]),
    LIVE_TEXT("buttons", "Buttons held (1 left, 2 middle, 4 right), as an expression; from metadata if unset", expr_text[CURSOR_EXPR_BUTTONS]),
    LIVE_TEXT("cursor", "A PNG or Xcursor file; if unset, the metadata's shape or a built-in arrow", path),
    LIVE_INT("cursor_size", "Nominal size of an Xcursor or the arrow; 0 takes its nearest to 24", shape.size, 0, 0, PIXFUSE_CURSOR_MAX_SIZE, NULL),
    LIVE_INT("hot_x", "The hotspot's x in the shape; -1 takes the shape's own", shape.hot_x, -1, -1, PIXFUSE_CURSOR_MAX_SIZE, NULL),
    LIVE_INT("hot_y", "The hotspot's y in the shape; -1 takes the shape's own", shape.hot_y, -1, -1, PIXFUSE_CURSOR_MAX_SIZE, NULL),
    LIVE_INT("alpha", "How to read the shape's alpha", shape.alpha, CURSOR_ALPHA_AUTO, 0, CURSOR_ALPHA_PREMULTIPLIED, "alpha"),
        VALUE("auto", "as its format says", CURSOR_ALPHA_AUTO, "alpha"),
        VALUE("straight", "colour is not yet multiplied by it", CURSOR_ALPHA_STRAIGHT, "alpha"),
        VALUE("premultiplied", "colour is already multiplied by it", CURSOR_ALPHA_PREMULTIPLIED, "alpha"),
    LIVE_REAL("scale", "Enlarge the shape about its hotspot", scale, 1, 1.0 / 64, 64),
    LIVE_REAL("opacity", "Opacity of the shape", effects.opacity, 1, 0, 1),
    LIVE_INT("interp", "How to resample a shape that is scaled or lies between pixels", interp, PIXFUSE_CURSOR_BILINEAR, 0, PIXFUSE_CURSOR_BICUBIC, "interp"),
        VALUE("bilinear", "smooth", PIXFUSE_CURSOR_BILINEAR, "interp"),
        VALUE("nearest", "hard pixels", PIXFUSE_CURSOR_NEAREST, "interp"),
        VALUE("bicubic", "sharp", PIXFUSE_CURSOR_BICUBIC, "interp"),
    LIVE_TEXT("src_rect", "After a software crop: the part of the desktop that is left, as WxH+X+Y", src_rect_text),
    LIVE_REAL("white", "Brightness of white on PQ and HLG, in nits", white, 203, 1, 10000),
    LIVE_INT("cursor_colors", "What the shape's colours are", keep_colors, 0, 0, 1, "cursor_colors"),
        VALUE("srgb", "sRGB, to be converted", 0, "cursor_colors"),
        VALUE("frame", "already in the frame's transfer and primaries", 1, "cursor_colors"),
    LIVE_REAL("highlight", "Radius of a highlight round the hotspot, in pixels; 0 is none", effects.highlight, 0, 0, 4096),
    LIVE_COLOR("highlight_color", "Colour of the highlight", effects.highlight_color, "yellow@0.35"),
    LIVE_REAL("highlight_width", "Make the highlight a ring this wide; 0 is a disc", effects.highlight_width, 0, 0, 4096),
    LIVE_INT("click", "How to show a click", effects.click, CURSOR_CLICK_NONE, 0, CURSOR_CLICK_RIPPLE, "click"),
        VALUE("none", "not at all", CURSOR_CLICK_NONE, "click"),
        VALUE("ripple", "a ring that grows and fades", CURSOR_CLICK_RIPPLE, "click"),
    LIVE_COLOR("click_color", "Colour of a ripple", effects.click_color, "red"),
    LIVE_COLOR("right_click_color", "Colour of the right button's ripple", effects.right_click_color, "blue"),
    LIVE_REAL("click_radius", "Radius that a ripple grows to, in pixels", effects.click_radius, 32, 1, 4096),
    LIVE_TIME("click_duration", "How long a ripple lasts", effects.click_duration, 400000),
    LIVE_TIME("hide_idle", "Hide a cursor that has rested this long; 0 never does", effects.hide_idle, 0),
    LIVE_TIME("fade", "How long an idle cursor takes to fade", effects.fade, 400000),
    CHOICE("copy", "When to draw on a copy of the frame", settings.copy, CURSOR_COPY_AUTO, 0, CURSOR_COPY_ALWAYS, "copy"),
        VALUE("auto", "if it is shared or read-only", CURSOR_COPY_AUTO, "copy"),
        VALUE("always", "every frame, and finish before releasing it; for imported buffers", CURSOR_COPY_ALWAYS, "copy"),
    TEXT_OPTION("theme", "The folder of an Xcursor theme, whose larger sizes keep an enlarged cursor sharp", theme, NULL),
    {0},
};
// clang-format on

AVFILTER_DEFINE_CLASS(overlay_cursor_cuda);

static const AVFilterPad inputs[] = {
    {.name = "default", .type = AVMEDIA_TYPE_VIDEO, .filter_frame = ff_cursor_overlay_filter_frame},
};

static const AVFilterPad outputs[] = {
    {.name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = ff_cursor_overlay_config_output},
};

const FFFilter ff_vf_overlay_cursor_cuda = {
    .FILTER_PUBLIC(name) = "overlay_cursor_cuda",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("Draw a mouse cursor on CUDA frames"),
    .FILTER_PUBLIC(priv_class) = &overlay_cursor_cuda_class,
    .FILTER_PUBLIC(flags) = AVFILTER_FLAG_SUPPORT_TIMELINE_INTERNAL,
    .priv_size = sizeof(CursorOverlay),
    .init = init,
    .uninit = uninit,
    .process_command = process_command,
    FILTER_INPUTS(inputs),
    FILTER_OUTPUTS(outputs),
    FILTER_SINGLE_PIXFMT(AV_PIX_FMT_CUDA),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
