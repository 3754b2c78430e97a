#include "convert.h"

#include <math.h>
#include <string.h>

#include "../common/compat.h"
#include "../cursor/metadata.h"
#include "../hooks/link.h"

#include "libavfilter/scale_eval.h"
#include "libavutil/display.h"

static const char *const crop_names[CROP_COUNT] = {"crop_x", "crop_y", "crop_w", "crop_h"};

static const char *const variable_names[] = {"iw",   "in_w",   "ih", "in_h",     "cw",       "crop_w",
                                             "ch",   "crop_h", "a",  "sar",      "dar",      "hsub",
                                             "vsub", "n",      "t",  "cursor_x", "cursor_y", NULL};
enum { IW, IN_W, IH, IN_H, CW, OWN_W, CH, OWN_H, A, SAR, DAR, HSUB, VSUB, N, T, CURSOR_X, CURSOR_Y, VARIABLE_COUNT };

int ff_convert_parse_crop(AVFilterContext *ctx, int which, const char *text, AVExpr **expression)
{
    const int ret = av_expr_parse(expression, text, variable_names, NULL, NULL, NULL, NULL, 0, ctx);
    if (ret < 0)
        av_log(ctx, AV_LOG_ERROR,
               "Cannot parse %s='%s'; its variables are iw, ih, cw, ch, a, sar, dar, hsub, vsub, n, t, cursor_x and "
               "cursor_y\n",
               crop_names[which], text);
    return ret;
}

static double aspect_or_one(AVRational sar) { return sar.num > 0 && sar.den > 0 ? av_q2d(sar) : 1; }

/* 1920 / (1920 / 804) is not quite 804 in floating point. */
static double evaluate(AVExpr *expression, const double *values, double fallback)
{
    const double value = expression ? av_expr_eval(expression, values, NULL) : fallback;
    return fabs(value - round(value)) < 1e-7 ? round(value) : value;
}

/* Whether any of the crop's expressions from `first` on uses a variable from `first_variable` on. */
static int uses_any(const Convert *s, int first, int first_variable)
{
    unsigned uses[VARIABLE_COUNT] = {0};

    for (int i = first; i < CROP_COUNT; i++)
        if (s->crop[i])
            av_expr_count_vars(s->crop[i], uses, VARIABLE_COUNT);
    for (int i = first_variable; i < VARIABLE_COUNT; i++)
        if (uses[i])
            return 1;
    return 0;
}

static int is_animated(const Convert *s, int first) { return uses_any(s, first, N); }

/* With no position in the metadata, the cursor counts as being in the middle. */
static void find_cursor(const Convert *s, const AVFrame *frame, Visible *visible)
{
    static const int no_rect[4];
    CursorMetadata metadata;
    CursorWhy why;

    visible->cursor[0] = visible->w / 2.0;
    visible->cursor[1] = visible->h / 2.0;
    if (!frame || !uses_any(s, CROP_X, CURSOR_X) || ff_cursor_metadata_read(frame->metadata, &metadata, &why) < 0 ||
        !metadata.has_position)
        return;
    const CursorPlace place = ff_cursor_metadata_place(&metadata, no_rect, frame->width, frame->height);
    visible->cursor[0] = place.x - visible->x;
    visible->cursor[1] = place.y - visible->y;
}

/* A running stream must not end over a size that overshoots, so that is clamped. When the user has just `typed` a fixed
 * size that cannot fit, it is a mistake, and is refused. */
static int evaluate_crop(AVFilterContext *ctx, const Visible *visible, int typed, double crop[CROP_COUNT])
{
    const Convert *s = ctx->priv;
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(visible->format);
    const double aspect = (double)visible->w / visible->h, sar = aspect_or_one(visible->sar);
    double values[VARIABLE_COUNT] = {
        [IW] = visible->w,
        [IN_W] = visible->w,
        [IH] = visible->h,
        [IN_H] = visible->h,
        [CW] = NAN,
        [OWN_W] = NAN,
        [CH] = NAN,
        [OWN_H] = NAN,
        [A] = aspect,
        [SAR] = sar,
        [DAR] = aspect * sar,
        [HSUB] = 1 << desc->log2_chroma_w,
        [VSUB] = 1 << desc->log2_chroma_h,
        [N] = visible->n,
        [T] = visible->t,
        [CURSOR_X] = visible->cursor[0],
        [CURSOR_Y] = visible->cursor[1],
    };
    double asked[2];

    /* The width may depend on the height, so it comes both before and after. */
    for (int pass = 0; pass < 3; pass++) {
        const int axis = pass == 1, name = axis ? CH : CW;
        const double whole = values[axis ? IH : IW];
        asked[axis] = evaluate(s->crop[CROP_W + axis], values, whole);
        values[name] = values[name + 1] = isnan(asked[axis]) ? NAN : av_clipd(asked[axis], 1, whole);
    }

    for (int axis = 0; axis < 2; axis++) {
        const double whole = values[axis ? IH : IW], size = values[axis ? CH : CW];
        const double start = evaluate(s->crop[CROP_X + axis], values, (whole - size) / 2);

        if (isnan(size) || (typed && size != asked[axis] && !is_animated(s, CROP_W))) {
            av_log(ctx, AV_LOG_ERROR, "%s is %.12g; it must be from 1 to the picture's %g\n", crop_names[CROP_W + axis],
                   asked[axis], whole);
            return AVERROR(EINVAL);
        }
        if (isnan(start)) {
            av_log(ctx, AV_LOG_ERROR, "%s is not a number; t is one only where frames have timestamps\n",
                   crop_names[CROP_X + axis]);
            return AVERROR(EINVAL);
        }
        crop[CROP_X + axis] = (axis ? visible->y : visible->x) + av_clipd(start, 0, whole - size);
        crop[CROP_W + axis] = size;
    }
    return 0;
}

/* A display matrix takes (x, y) to (m0 x + m3 y, m1 x + m4 y). */
static int find_rotation(AVFilterContext *ctx, const int32_t *matrix, Source *source)
{
    const ConvertOptions *options = ff_convert_options(ctx);

    source->rotate = FFMAX(options->rotate, 0);
    source->hflip = options->hflip;
    source->vflip = options->vflip;
    if (options->rotate != ROTATE_AUTO || !matrix)
        return 0;

    const double angle = av_display_rotation_get(matrix);
    if (!(fabs(remainder(angle, 90)) < 1)) {
        av_log(ctx, AV_LOG_ERROR,
               "The display matrix rotates by %.0f degrees, and rotate=auto takes right angles; give rotate a number\n",
               angle);
        return AVERROR(ENOSYS);
    }

    const int sideways = fabs(remainder(angle, 180)) > 45;
    const int hflip = sideways ? matrix[3] > 0 : matrix[0] < 0, vflip = sideways ? matrix[1] < 0 : matrix[4] < 0;
    const int half = hflip && vflip;
    source->rotate = 90 * sideways + 180 * half;
    source->hflip ^= hflip && !half;
    source->vflip ^= vflip && !half;
    return 0;
}

static int is_sideways(const Source *source) { return source->rotate % 180 != 0; }

static int keeps_size(const ConvertOptions *options)
{
    return (!options->w || av_match_name(options->w, "iw,in_w,0")) &&
           (!options->h || av_match_name(options->h, "ih,in_h,0")) && options->fit == PIXFUSE_FIT_FILL;
}

/* The link's size was fixed with no knowledge of the frame's crop fields. Their window would be stretched to it, though
 * nobody asked for scaling, so the whole frame is converted instead, as `scale` does. */
static int keeps_crop_fields(const AVFilterContext *ctx, const AVFrame *frame, const Source *source)
{
    const Convert *s = ctx->priv;

    for (int i = 0; i < CROP_COUNT; i++)
        if (s->crop[i])
            return 0;
    return s->link_is_whole && frame->width == ctx->outputs[0]->w && frame->height == ctx->outputs[0]->h &&
           !source->rotate && !source->hflip && !source->vflip;
}

int ff_convert_link_geometry(AVFilterContext *ctx, Source *source)
{
    Convert *s = ctx->priv;
    AVFilterLink *inlink = ctx->inputs[0];
    Visible visible = {.sar = inlink->sample_aspect_ratio, .format = source->format};

    ff_link_visible_size(inlink, &visible.w, &visible.h);
    find_cursor(s, NULL, &visible);
    source->width = inlink->w;
    source->height = inlink->h;
    source->sar = visible.sar;
    s->visible = visible;
    s->link_matrix = ff_link_display_matrix(inlink);
    int ret = evaluate_crop(ctx, &visible, 1, source->crop);
    if (ret >= 0)
        ret = find_rotation(ctx, s->link_matrix, source);
    s->link_is_rotated = is_sideways(source);
    s->link_is_cropped = visible.w != inlink->w || visible.h != inlink->h;
    s->link_is_whole = !s->link_is_cropped && keeps_size(&s->options);
    return ret;
}

int ff_convert_frame_geometry(AVFilterContext *ctx, const AVFrame *frame, Source *source)
{
    Convert *s = ctx->priv;
    AVFilterLink *inlink = ctx->inputs[0];
    int ret = ff_pixfuse_check_crop_fields(ctx, frame);
    if (ret < 0)
        return ret;

    const AVFrameSideData *matrix = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    const int has_matrix = matrix && matrix->size >= 9 * sizeof(int32_t);
    if ((ret = find_rotation(ctx, has_matrix ? (const int32_t *)matrix->data : s->link_matrix, source)) < 0)
        return ret;
    if (is_sideways(source) != s->link_is_rotated)
        WARN_ONCE(ctx, WARNING_LATE_ROTATION,
                  "A frame's display matrix is not the stream's, so it is rotated within the size that the output has, "
                  "and its SAR keeps its shape\n");

    Visible visible = {
        .w = frame->width,
        .h = frame->height,
        .sar = frame->sample_aspect_ratio,
        .format = source->format,
        .n = (double)ff_filter_link(inlink)->frame_count_out - !!s->options.deint.method, /* that holds a frame back */
        .t = frame->pts == AV_NOPTS_VALUE ? NAN : (double)frame->pts * av_q2d(inlink->time_base),
    };
    source->keeps_crop_fields = keeps_crop_fields(ctx, frame, source);
    if (!source->keeps_crop_fields) {
        visible.x = (int)frame->crop_left;
        visible.y = (int)frame->crop_top;
        visible.w -= (int)(frame->crop_left + frame->crop_right);
        visible.h -= (int)(frame->crop_top + frame->crop_bottom);
    }
    find_cursor(s, frame, &visible);
    if ((ret = evaluate_crop(ctx, &visible, 0, source->crop)) < 0)
        return ret;

    s->crop_has_moved = s->crop_has_moved || is_animated(s, CROP_X);
    if (s->source.width == frame->width && s->source.height == frame->height)
        for (int i = 0; i < CROP_COUNT; i++)
            s->crop_has_moved |= s->source.crop[i] != source->crop[i];
    /* A command may move our own crop at any time. Crop fields mostly stand still, and then may get a faster kernel. */
    source->crop_moves = s->crop_has_moved || source->crop[CROP_W] < visible.w || source->crop[CROP_H] < visible.h;
    source->width = frame->width;
    source->height = frame->height;
    source->sar = visible.sar;
    s->visible = visible;
    return 0;
}

/* The size and SAR of the cropped picture, once rotated. */
static AVRational rotated_picture(const Source *source, double *w, double *h)
{
    const int sideways = is_sideways(source);
    *w = source->crop[sideways ? CROP_H : CROP_W];
    *h = source->crop[sideways ? CROP_W : CROP_H];
    if (source->sar.num <= 0 || source->sar.den <= 0)
        return (AVRational){0, 1};
    return sideways ? av_inv_q(source->sar) : source->sar;
}

static int has_square_pixels(const ConvertOptions *options)
{
    return options->reset_sar || options->fit != PIXFUSE_FIT_FILL;
}

int ff_convert_size_link(AVFilterContext *ctx, const Source *source, enum AVPixelFormat format)
{
    const Convert *s = ctx->priv;
    const ConvertOptions *options = &s->options;
    AVFilterLink *outlink = ctx->outputs[0];
    double picture_w, picture_h;
    int w, h;

    if (s->border_of) {
        Border border;
        const int ret = s->border_of(ctx, source, 1, &border);
        outlink->w = border.size[0];
        outlink->h = border.size[1];
        return ret;
    }

    /* FFmpeg's size expressions read links, so they get ones that carry the cropped and rotated picture, and the
     * formats inside the CUDA frames. */
    AVFilterLink picture = *ctx->inputs[0], result = *outlink;
    picture.format = source->format;
    result.format = format;
    picture.sample_aspect_ratio = rotated_picture(source, &picture_w, &picture_h);
    picture.w = (int)lrint(picture_w);
    picture.h = (int)lrint(picture_h);

    int ret = ff_scale_eval_dimensions(ctx, options->w ? options->w : "iw", options->h ? options->h : "ih", &picture,
                                       &result, &w, &h);
    if (ret < 0)
        return ret;
    if (FFABSU(w) <= PIXFUSE_MAX_SIZE && FFABSU(h) <= PIXFUSE_MAX_SIZE)
        ret = compat_adjust_dimensions(&picture, &w, &h, options->force_original_aspect_ratio,
                                       options->force_divisible_by,
                                       has_square_pixels(options) ? aspect_or_one(picture.sample_aspect_ratio) : 1);
    if (ret < 0 || w < 1 || h < 1 || w > PIXFUSE_MAX_SIZE || h > PIXFUSE_MAX_SIZE) {
        av_log(ctx, AV_LOG_ERROR, "The size %dx%d cannot be made; set w and h so that each side is 1 to %d\n", w, h,
               PIXFUSE_MAX_SIZE);
        return AVERROR(EINVAL);
    }
    outlink->w = w;
    outlink->h = h;
    return 0;
}

static AVRational output_sar(const ConvertOptions *options, const Source *source, const pixfuse_desc *dst)
{
    const double grid = 4096; /* so that fractional crops count */
    double w, h;
    AVRational stretch;
    const AVRational sar = rotated_picture(source, &w, &h);

    if (options->is_unscaled)
        return sar;
    if (has_square_pixels(options))
        return (AVRational){1, 1};
    av_reduce(&stretch.num, &stretch.den, llrint(w * grid) * dst->height, llrint(h * grid) * dst->width, INT_MAX);
    return av_mul_q(sar, stretch);
}

/* Puts the picture in the output at its own size, or says why it does not fit. */
static int place_unscaled(AVFilterContext *ctx, const Source *source, pixfuse_config *config)
{
    const Convert *s = ctx->priv;
    Border border = {0};
    double w, h;
    const int ret = s->border_of ? s->border_of(ctx, source, 0, &border) : 0;
    if (ret < 0)
        return ret;

    rotated_picture(source, &w, &h);
    config->place_x = border.position[0];
    config->place_y = border.position[1];
    config->place_w = (int)w;
    config->place_h = (int)h;
    const int spare_w = config->dst.width - config->place_x - config->place_w,
              spare_h = config->dst.height - config->place_y - config->place_h;
    if (s->border_of ? spare_w >= 0 && spare_h >= 0 : !spare_w && !spare_h)
        return 0;
    av_log(ctx, AV_LOG_ERROR,
           "The input's size has changed to %gx%g, which does not fit the %dx%d output; put scale_cuda before this "
           "filter to keep one size\n",
           source->crop[CROP_W], source->crop[CROP_H], config->dst.width, config->dst.height);
    return AVERROR(EINVAL);
}

int ff_convert_place(AVFilterContext *ctx, const Source *source, Conversion *conversion)
{
    const ConvertOptions *options = ff_convert_options(ctx);
    pixfuse_config *config = &conversion->config;
    pixfuse_error error;

    config->crop_x = source->crop[CROP_X];
    config->crop_y = source->crop[CROP_Y];
    config->crop_w = source->crop[CROP_W];
    config->crop_h = source->crop[CROP_H];
    config->crop_moves = source->crop_moves;
    config->rotate = source->rotate;
    config->hflip = source->hflip;
    config->vflip = source->vflip;
    config->interlaced = source->interlaced;
    const int ret = options->is_unscaled ? place_unscaled(ctx, source, config) : 0;
    if (ret < 0)
        return ret;
    if (pixfuse_config_fit(config, options->fit, aspect_or_one(source->sar), &error) ||
        pixfuse_config_transform(config, conversion->transform, &error) ||
        pixfuse_config_changes(config, &conversion->changes, &error))
        return ff_pixfuse_error(ctx, &error);

    conversion->sar = output_sar(options, source, &config->dst);
    return 0;
}

int ff_convert_set_crop(AVFilterContext *ctx, const char *command, const char *argument)
{
    Convert *s = ctx->priv;
    AVExpr *expression = NULL;
    double crop[CROP_COUNT];
    int which = 0;

    while (which < CROP_COUNT && strcmp(command, crop_names[which]) != 0)
        which++;
    if (which == CROP_COUNT)
        return AVERROR(ENOSYS);

    int ret = ff_convert_parse_crop(ctx, which, argument ? argument : "", &expression);
    if (ret < 0)
        return ret;

    FFSWAP(AVExpr *, s->crop[which], expression);
    if (s->visible.w)
        ret = evaluate_crop(ctx, &s->visible, 1, crop);
    if (ret < 0)
        FFSWAP(AVExpr *, s->crop[which], expression);
    av_expr_free(expression);
    return ret;
}
