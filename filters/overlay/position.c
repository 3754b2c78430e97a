/* The overlay's position and size, from their expressions. */
#include "overlay.h"

#include <math.h>

const char *const ff_overlay_expression_names[OVERLAY_EXPRS] = {"x", "y", "w", "h"};

/* Each pair is a width and a height, or an x and a y. */
static const char *const variable_names[] = {"main_w", "main_h", "W",    "H",    "overlay_w", "overlay_h", "w", "h",
                                             "x",      "y",      "hsub", "vsub", "n",         "t",         NULL};
enum { OF_MAIN = 0, OF_MAIN_SHORT = 2, OWN = 4, OWN_SHORT = 6, POSITION = 8, SUB = 10, N = 12, T, VARIABLE_COUNT };

int ff_overlay_set_expression(AVFilterContext *ctx, int which, const char *text)
{
    Overlay *s = ctx->priv;
    AVExpr *parsed = NULL;
    const int ret = av_expr_parse(&parsed, text, variable_names, NULL, NULL, NULL, NULL, 0, ctx);

    if (ret < 0) {
        av_log(ctx, AV_LOG_ERROR, "Cannot parse %s='%s'; its variables are W, H, w, h, x, y, hsub, vsub, n and t\n",
               ff_overlay_expression_names[which], text);
        return ret;
    }
    av_expr_free(s->exprs[which]);
    s->exprs[which] = parsed;
    return 0;
}

/* As in `scale`: 0 is the overlay's own size, and -N keeps its shape with a multiple of N. */
static int evaluate_size(AVFilterContext *ctx, const double *variables, double size[2])
{
    const Overlay *s = ctx->priv;
    const double *own = &variables[OWN];
    double asked[2];

    for (int axis = 0; axis < 2; axis++) {
        asked[axis] = av_expr_eval(s->exprs[OVERLAY_W + axis], variables, NULL);
        asked[axis] = asked[axis] == 0 ? own[axis] : asked[axis] > 0 ? fmax(trunc(asked[axis]), 1) : floor(asked[axis]);
    }
    for (int axis = 0; axis < 2; axis++) {
        const double other = asked[!axis], multiple = -asked[axis];
        size[axis] = !(multiple > 0) ? asked[axis]
                     : other < 0     ? own[axis]
                                     : fmax(round(other * own[axis] / own[!axis] / multiple), 1) * multiple;
    }
    if (size[0] <= PIXFUSE_MAX_SIZE && size[1] <= PIXFUSE_MAX_SIZE)
        return 0;
    av_log(ctx, AV_LOG_ERROR, "Cannot scale the overlay to %gx%g; set w and h so that each side is 1 to %d\n", size[0],
           size[1], PIXFUSE_MAX_SIZE);
    return AVERROR(EINVAL);
}

int ff_overlay_evaluate(AVFilterContext *ctx)
{
    Overlay *s = ctx->priv;
    const OverlayMoment *now = &s->moment;
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(now->main_format);
    double variables[VARIABLE_COUNT] = {
        [SUB] = 1 << desc->log2_chroma_w, [SUB + 1] = 1 << desc->log2_chroma_h, [N] = now->n, [T] = now->t};
    double size[2];

    for (int axis = 0; axis < 2; axis++) {
        variables[OF_MAIN + axis] = variables[OF_MAIN_SHORT + axis] = now->main_size[axis];
        variables[OWN + axis] = variables[OWN_SHORT + axis] = now->own_size[axis];
        variables[POSITION + axis] = s->values[OVERLAY_X + axis];
    }
    const int ret = evaluate_size(ctx, variables, size);
    if (ret < 0)
        return ret;
    for (int axis = 0; axis < 2; axis++)
        variables[OWN + axis] = variables[OWN_SHORT + axis] = s->values[OVERLAY_W + axis] = size[axis];

    /* x may depend on y, so it comes both before and after. */
    for (int pass = 0; pass < 3; pass++) {
        const int axis = pass == 1;
        variables[POSITION + axis] = s->values[OVERLAY_X + axis] =
            av_expr_eval(s->exprs[OVERLAY_X + axis], variables, NULL);
    }
    return 0;
}
