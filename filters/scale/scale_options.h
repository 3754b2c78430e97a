/* The options that scale_cuda and multiscale_cuda share. */
#ifndef PIXFUSE_FILTERS_SCALE_OPTIONS_H
#define PIXFUSE_FILTERS_SCALE_OPTIONS_H

#include <float.h>

#include "../common/compat.h"
#include "../common/options.h"
#include "convert.h"

/* FFmpeg's own scale_cuda gave the first five their numbers. */
enum { ALGO_DEFAULT, ALGO_NEAREST, ALGO_BILINEAR, ALGO_BICUBIC, ALGO_LANCZOS, ALGO_SPLINE36, ALGO_AREA, ALGO_COUNT };

#define PARAM_UNSET 999999
#define DEBAND_THRESHOLD 4
#define DEBAND_RADIUS 16
#define DEBAND_GRAIN 6

typedef struct Scale {
    Convert convert;
    int interp_algo, use_filters;
    double param;
    uint8_t fillcolor[4];
    char *in_float_range, *out_float_range, *mean, *std, *wb_gains;
    double black_level, target_peak;
    char *lut;
    int deband, deband_radius;
    double deband_threshold, deband_grain;
} Scale;

/* Checks them, and completes `convert.options`. */
int ff_scale_settle_options(AVFilterContext *ctx);

/* For scale_option_rows.h. */
// clang-format off
#define OPTIONS_OF Scale
#define OWN(field) convert.options.field

#define USE_FILTERS \
    CHOICE("use_filters", "Use generic filters instead of fixed function kernels", use_filters, -1, -1, 1, "use_filters"), \
        VALUE("auto", "widen the kernel when downscaling, like 1; 0 does not, and aliases", -1, "use_filters")
#define CROP(name, help, which, initial) \
    OPTION(name, help, OWN(crop[which]), STRING, .str = (initial), 0, 0, OPTION_FLAGS | AV_OPT_FLAG_RUNTIME_PARAM, NULL)
#define TAG(name, help, side, tag, count, unit) CHOICE(name, help, OWN(side.of[tag]), -1, -1, (count) - 1, unit)
// clang-format on

#endif
