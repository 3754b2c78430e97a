/* The overlay_cuda filter's state. overlay_cuda.c has its options, position.c its expressions, formats.c its
 * negotiation, and blend.c its frames. */
#ifndef PIXFUSE_FILTERS_OVERLAY_OVERLAY_H
#define PIXFUSE_FILTERS_OVERLAY_OVERLAY_H

#include "../common/frames.h"

#include "libavfilter/filters.h"
#include "libavfilter/framesync.h"
#include "libavutil/eval.h"

enum { MAIN, OVERLAY };
enum { OVERLAY_X, OVERLAY_Y, OVERLAY_W, OVERLAY_H, OVERLAY_EXPRS };
enum { OVERLAY_EVAL_INIT, OVERLAY_EVAL_FRAME };
enum { OVERLAY_ALPHA_AUTO = -1, OVERLAY_ALPHA_STRAIGHT, OVERLAY_ALPHA_PREMULTIPLIED };

/* What the expressions know. Sizes are of what the crop fields leave. */
typedef struct OverlayMoment {
    int main_size[2], own_size[2];
    enum AVPixelFormat main_format;
    double n, t;
} OverlayMoment;

typedef struct Overlay {
    const AVClass *class;
    FFFrameSync fs;
    char *text[OVERLAY_EXPRS];
    int eval, alpha_format;
    double opacity, white;

    AVExpr *exprs[OVERLAY_EXPRS];
    OverlayMoment moment;         /* of the last evaluation */
    double values[OVERLAY_EXPRS]; /* and its results. A position that is NaN hides the overlay */
    int is_configured;

    AVBufferRef *pool; /* the main input's; it keeps the device alive */
    pixfuse_context *context;
    pixfuse_overlay *overlay;
    AVFrame *given;      /* the frame that `overlay` has. While it is held, nobody can write to it */
    AVFrame *downloaded; /* its pixels, if they are in another CUDA context */
    AVFrame *spare;      /* empty between frames */
    int warned_of_gbr, warned_of_matrix, warned_of_context;
} Overlay;

/* ---- position.c ---- */

/* After a failure the old expression stays. */
int ff_overlay_set_expression(AVFilterContext *ctx, int which, const char *text);
/* Sets `values` for `moment`, or refuses a size. */
int ff_overlay_evaluate(AVFilterContext *ctx);
extern const char *const ff_overlay_expression_names[OVERLAY_EXPRS];

/* ---- formats.c ---- */

int ff_overlay_negotiate(const AVFilterContext *ctx, AVFilterFormatsConfig **in, AVFilterFormatsConfig **out);

/* ---- blend.c ---- */

int ff_overlay_config_output(AVFilterLink *outlink);
/* Undoes that. */
void ff_overlay_release(Overlay *s);

#endif
