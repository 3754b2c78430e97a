/* The options of scale_cuda and tonemap_cuda. The hooks read them too, while FFmpeg negotiates formats. */
#ifndef PIXFUSE_FILTERS_CONVERT_OPTIONS_H
#define PIXFUSE_FILTERS_CONVERT_OPTIONS_H

#include "frames.h"

#define ROTATE_AUTO (-1)
#define MATRIX_GUESS (-2)

enum { CROP_X, CROP_Y, CROP_W, CROP_H, CROP_COUNT };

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

    int format;    /* AVPixelFormat; NONE keeps the input's */
    Tags in, out;  /* where set, they beat the frame's and the link's */
    int tone_maps; /* the user asked for that by name, so HDR becomes BT.709 unless `out` has a transfer */
    int passthrough;

    /* The fields that do not depend on the frame. */
    pixfuse_config config;
} ConvertOptions;

/* Both filters' private data starts with the class, and then these. */
static inline ConvertOptions *ff_convert_options(const AVFilterContext *ctx)
{
    struct Start {
        const AVClass *class;
        ConvertOptions options;
    };
    return &((struct Start *)ctx->priv)->options;
}

#endif
