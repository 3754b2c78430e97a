/* The overlay_cursor_cuda filter's state. overlay_cursor_cuda.c has its options, and overlay.c its frames. */
#ifndef PIXFUSE_FILTERS_CURSOR_OVERLAY_H
#define PIXFUSE_FILTERS_CURSOR_OVERLAY_H

#include "libavfilter/avfilter.h"
#include "libavutil/eval.h"

#include "effects.h"
#include "shapes.h"

enum { CURSOR_EXPR_X, CURSOR_EXPR_Y, CURSOR_EXPR_VISIBLE, CURSOR_EXPR_BUTTONS, CURSOR_EXPRS };
enum {
    CURSOR_VAR_T,
    CURSOR_VAR_N,
    CURSOR_VAR_W,
    CURSOR_VAR_H,
    CURSOR_VAR_CX,
    CURSOR_VAR_CY,
    CURSOR_VAR_HSUB,
    CURSOR_VAR_VSUB,
    CURSOR_VARS
};
enum { CURSOR_COPY_AUTO, CURSOR_COPY_ALWAYS };

/* The options that own no memory. */
typedef struct CursorSettings {
    double scale, white;
    int interp, keep_colors, copy;
    CursorShapeOptions shape;
    CursorEffectOptions effects;
} CursorSettings;

typedef struct CursorOverlay {
    const AVClass *class;
    char *expr_text[CURSOR_EXPRS], *path, *theme, *src_rect_text;
    CursorSettings settings;

    AVExpr *exprs[CURSOR_EXPRS]; /* NULL where metadata decides */
    int src_rect[4];
    int held, pressed; /* by commands */
    CursorShapes shapes;
    CursorEffects effects;
    unsigned warned;
    int warned_of_gbr;

    AVBufferRef *pool; /* the output's; it keeps the device alive */
    pixfuse_context *context;
    pixfuse_cursor *cursor;
} CursorOverlay;

int ff_cursor_overlay_config_output(AVFilterLink *outlink);
int ff_cursor_overlay_filter_frame(AVFilterLink *inlink, AVFrame *frame);
/* Undoes ff_cursor_overlay_config_output(). */
void ff_cursor_overlay_release(CursorOverlay *s);

#endif
