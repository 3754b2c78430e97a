/* The options of scale_cuda and the other filters that convert. The hooks read them too, while FFmpeg negotiates
 * formats. */
#ifndef PIXFUSE_FILTERS_CONVERT_OPTIONS_H
#define PIXFUSE_FILTERS_CONVERT_OPTIONS_H

#include "frames.h"

#define ROTATE_AUTO (-1)
#define MATRIX_GUESS (-2)

enum { CROP_X, CROP_Y, CROP_W, CROP_H, CROP_COUNT };

typedef struct DeintOptions {
    int method; /* pixfuse_deint */
    int parity; /* 0 for top field first, 1 for bottom, or -1 to follow each frame's flag */
    int only_flagged;
    int each_field; /* gives a frame */
    int retimes;    /* the time base is halved and captions are shared out, as in FFmpeg's deinterlacers */
} DeintOptions;

/* What the user asked for. */
typedef struct ConvertOptions {
    char *w, *h; /* NULL keeps the size */
    int force_original_aspect_ratio, force_divisible_by, reset_sar;
    char *crop[CROP_COUNT];
    int fit;    /* pixfuse_fit */
    int rotate; /* degrees, or ROTATE_AUTO */
    int hflip, vflip;
    int interl; /* -1 follows each frame's flag */
    int interl_is_given;
    DeintOptions deint;
    int is_unscaled; /* the filter has one job, and must never scale or follow its output link's tags */

    int format;    /* AVPixelFormat; NONE keeps the input's */
    Tags in, out;  /* where set, they beat the frame's and the link's */
    int tone_maps; /* the user asked for that by name, so HDR becomes BT.709 unless `out` has a transfer */
    int apply_dovi;
    int passthrough;
    int loses_side_data; /* so no later filter could decode Dolby Vision */

    /* The fields that do not depend on the frame. */
    pixfuse_config config;
} ConvertOptions;

/* Each such filter's private data starts with the class, and then these. */
static inline ConvertOptions *ff_convert_options(const AVFilterContext *ctx)
{
    struct Start {
        const AVClass *class;
        ConvertOptions options;
    };
    return &((struct Start *)ctx->priv)->options;
}

#endif
