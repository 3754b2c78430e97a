/* pad_cuda: the options of FFmpeg's filter, in front of a conversion that only adds a border. */
#include <float.h>
#include <math.h>

#include "../common/compat.h"
#include "../common/options.h"
#include "convert.h"

enum { WIDTH, HEIGHT, LEFT, TOP, EXPRESSION_COUNT };
enum { EVAL_INIT, EVAL_FRAME };

typedef struct Pad {
    Convert convert;
    char *text[EXPRESSION_COUNT];
    uint8_t color[4];
    int eval;
    AVRational aspect;

    Border first; /* as the link was configured */
} Pad;

/* Each pair is a width and a height, or an x and a y. */
static const char *const variable_names[] = {"in_w", "in_h", "iw", "ih",  "out_w", "out_h", "ow",   "oh",
                                             "x",    "y",    "a",  "sar", "dar",   "hsub",  "vsub", NULL};
enum { IN = 0, IN_SHORT = 2, OUT = 4, OUT_SHORT = 6, POSITION = 8, A = 10, SAR, DAR, SUB, VARIABLE_COUNT = SUB + 2 };

static int evaluate(AVFilterContext *ctx, int which, const double *values, double *result)
{
    static const char *const names[EXPRESSION_COUNT] = {"w", "h", "x", "y"};
    const char *text = ((const Pad *)ctx->priv)->text[which];
    const int ret = av_expr_parse_and_eval(result, text, variable_names, values, NULL, NULL, NULL, NULL, NULL, 0, ctx);

    if (ret < 0 && ret != AVERROR(EINVAL))
        return ret;
    /* A result that is not a number counts as an error there, but may only be waiting for another expression. */
    AVExpr *parsed = NULL;
    const int is_valid = ret >= 0 || av_expr_parse(&parsed, text, variable_names, NULL, NULL, NULL, NULL, 0, NULL) >= 0;
    av_expr_free(parsed);
    if (!is_valid)
        av_log(ctx, AV_LOG_ERROR,
               "Cannot parse %s='%s'; its variables are iw, ih, ow, oh, x, y, a, sar, dar, hsub and vsub\n",
               names[which], text);
    *result = trunc(*result);
    return is_valid ? 0 : ret;
}

/* The first of each pair may depend on the second, so it comes both before and after. */
static int evaluate_pair(AVFilterContext *ctx, int first, double *values)
{
    for (int pass = 0; pass < 3; pass++) {
        const int axis = pass == 1;
        double value;
        const int ret = evaluate(ctx, first + axis, values, &value);
        if (ret < 0)
            return ret;
        if (first == LEFT)
            values[POSITION + axis] = value;
        else
            values[OUT + axis] = values[OUT_SHORT + axis] = value == 0 ? values[IN + axis] : value;
    }
    return 0;
}

static void widen_to_aspect(double *values, AVRational aspect)
{
    const double shape = av_q2d(aspect) / values[SAR];
    const double height = round(values[OUT] / shape);

    if (values[OUT + 1] < height)
        values[OUT + 1] = values[OUT_SHORT + 1] = height;
    else
        values[OUT] = values[OUT_SHORT] = round(values[OUT + 1] * shape);
}

static int find_border(AVFilterContext *ctx, const Source *source, Border *border)
{
    const Pad *s = ctx->priv;
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(source->format);
    const double *size = &source->crop[CROP_W];
    const double sar = source->sar.num > 0 && source->sar.den > 0 ? av_q2d(source->sar) : 1;
    double values[VARIABLE_COUNT] = {size[0],
                                     size[1],
                                     size[0],
                                     size[1],
                                     NAN,
                                     NAN,
                                     NAN,
                                     NAN,
                                     NAN,
                                     NAN,
                                     size[0] / size[1],
                                     sar,
                                     size[0] / size[1] * sar,
                                     1 << desc->log2_chroma_w,
                                     1 << desc->log2_chroma_h};
    int ret = evaluate_pair(ctx, WIDTH, values);

    if (ret >= 0 && s->aspect.num > 0 && s->aspect.den > 0)
        widen_to_aspect(values, s->aspect);
    if (ret < 0 || (ret = evaluate_pair(ctx, LEFT, values)) < 0)
        return ret;
    for (int axis = 0; axis < 2; axis++) {
        const double room = values[OUT + axis] - size[axis], asked = values[POSITION + axis];
        if (!(room >= 0 && values[OUT + axis] <= PIXFUSE_MAX_SIZE)) {
            av_log(ctx, AV_LOG_ERROR, "Cannot pad %gx%g to %gx%g; each side must be from the picture's to %d\n",
                   size[0], size[1], values[OUT], values[OUT + 1], PIXFUSE_MAX_SIZE);
            return AVERROR(EINVAL);
        }
        border->size[axis] = (int)values[OUT + axis];
        border->position[axis] = (int)(asked >= 0 && asked <= room ? asked : room / 2) & -(int)values[SUB + axis];
    }
    return 0;
}

static int border_of(AVFilterContext *ctx, const Source *source, int is_link, Border *border)
{
    Pad *s = ctx->priv;

    *border = s->first;
    const int ret = is_link || s->eval == EVAL_FRAME ? find_border(ctx, source, border) : 0;
    if (is_link)
        s->first = *border;
    if (ret < 0 || (border->size[0] == s->first.size[0] && border->size[1] == s->first.size[1]))
        return ret;
    av_log(ctx, AV_LOG_ERROR, "The padded size has changed from %dx%d to %dx%d; give w and h fixed values\n",
           s->first.size[0], s->first.size[1], border->size[0], border->size[1]);
    return AVERROR(EINVAL);
}

static av_cold int init(AVFilterContext *ctx)
{
    Pad *s = ctx->priv;

    s->convert.border_of = border_of;
    ff_convert_set_fill(&s->convert.options, s->color);
    return ff_convert_init_unscaled(ctx);
}

// clang-format off
#define OPTIONS_OF Pad

static const AVOption pad_cuda_options[] = {
    TEXT_OPTION("width", "Width of the output, as an expression; 0 is the input's", text[WIDTH], "iw"),
    TEXT_OPTION("w", "Width of the output, as an expression; 0 is the input's", text[WIDTH], "iw"),
    TEXT_OPTION("height", "Height of the output, as an expression; 0 is the input's", text[HEIGHT], "ih"),
    TEXT_OPTION("h", "Height of the output, as an expression; 0 is the input's", text[HEIGHT], "ih"),
    TEXT_OPTION("x", "Left edge of the picture, as an expression; centred if it would not fit", text[LEFT], "0"),
    TEXT_OPTION("y", "Top edge of the picture, as an expression; centred if it would not fit", text[TOP], "0"),
    OPTION("color", "Colour of the border, in sRGB", color, COLOR, .str = "black", 0, 0, OPTION_FLAGS, NULL),
    CHOICE("eval", "When to evaluate the expressions", eval, EVAL_INIT, 0, EVAL_FRAME, "eval"),
        VALUE("init", "once", EVAL_INIT, "eval"),
        VALUE("frame", "again when the input's size changes", EVAL_FRAME, "eval"),
    OPTION("aspect", "Enlarge the output to this display aspect ratio", aspect, RATIONAL, .dbl = 0, 0, DBL_MAX, OPTION_FLAGS, NULL),
    {0},
};
// clang-format on

AVFILTER_DEFINE_CLASS(pad_cuda);

const FFFilter ff_vf_pad_cuda = {
    .FILTER_PUBLIC(name) = "pad_cuda",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("Add a border to CUDA frames"),
    .FILTER_PUBLIC(priv_class) = &pad_cuda_class,
    .priv_size = sizeof(Pad),
    .init = init,
    .uninit = ff_convert_uninit,
    FILTER_INPUTS(ff_convert_inputs),
    FILTER_OUTPUTS(ff_convert_outputs),
    FILTER_SINGLE_PIXFMT(AV_PIX_FMT_CUDA),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
