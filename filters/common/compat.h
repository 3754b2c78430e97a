/* Every difference between FFmpeg 9.0, 8.1 and 7.1 that the filters meet. */
#ifndef PIXFUSE_FILTERS_COMPAT_H
#define PIXFUSE_FILTERS_COMPAT_H

#include "libavfilter/filters.h"
#include "libavfilter/scale_eval.h"
#include "libavfilter/version_major.h"
#include "libavutil/frame.h"

/* 9, 8 or 7. */
#define FFMPEG_MAJOR (LIBAVFILTER_VERSION_MAJOR - 3)

/* Whether the ffmpeg program passes a change of the input's size on to an encoder of CUDA frames. */
#define COMPAT_ENCODER_FOLLOWS_SIZE (FFMPEG_MAJOR >= 9)

#define COMPAT_NEGOTIATES_ALPHA (FFMPEG_MAJOR >= 8)

/* FFmpeg 9.0 changed how its bwdif treats the outermost rows. Ours gives the samples of the one beside it. */
#define COMPAT_BWDIF (FFMPEG_MAJOR >= 9 ? PIXFUSE_DEINT_BWDIF : PIXFUSE_DEINT_BWDIF_FFMPEG8)

static inline void compat_mark_progressive(AVFrame *frame)
{
    frame->flags &= ~AV_FRAME_FLAG_INTERLACED;
#if FFMPEG_MAJOR < 8
    AV_NOWARN_DEPRECATED(frame->interlaced_frame = 0;)
#endif
}

/* Gives a new link what negotiation chose for another. */
static inline void compat_copy_negotiated(AVFilterLink *to, const AVFilterLink *from)
{
    to->format = from->format;
    to->colorspace = from->colorspace;
    to->color_range = from->color_range;
#if COMPAT_NEGOTIATES_ALPHA
    to->alpha_mode = from->alpha_mode;
#endif
}

/* Where a frame or a link keeps its side data. Both pointers are NULL for a link that cannot have any. */
typedef struct SideData {
    AVFrameSideData ***entries;
    int *count;
} SideData;

static inline SideData compat_frame_side_data(AVFrame *frame)
{
    return (SideData){&frame->side_data, &frame->nb_side_data};
}

#if FFMPEG_MAJOR >= 8

/* Define a filter as `const FFFilter ff_vf_x = {.FILTER_PUBLIC(name) = "x", ...}`. The public fields are name,
 * description, priv_class and flags. */
#define FILTER_PUBLIC(field) p.field

static inline SideData compat_link_side_data(AVFilterLink *link)
{
    return (SideData){&link->side_data, &link->nb_side_data};
}

/* `props` is AV_SIDE_DATA_PROP_SIZE_DEPENDENT, AV_SIDE_DATA_PROP_COLOR_DEPENDENT or both. */
static inline void compat_remove_side_data(SideData side_data, int props)
{
    av_frame_side_data_remove_by_props(side_data.entries, side_data.count, props);
}

static inline enum AVAlphaMode compat_alpha_mode(const AVFrame *frame) { return frame->alpha_mode; }
static inline void compat_set_alpha_mode(AVFrame *frame, enum AVAlphaMode mode) { frame->alpha_mode = mode; }

#define compat_adjust_dimensions ff_scale_adjust_dimensions

#else

typedef AVFilter FFFilter;
#define FILTER_PUBLIC(field) field

static inline SideData compat_link_side_data(av_unused AVFilterLink *link) { return (SideData){NULL, NULL}; }

enum { AV_SIDE_DATA_PROP_SIZE_DEPENDENT = 1 << 2, AV_SIDE_DATA_PROP_COLOR_DEPENDENT = 1 << 3 };

static inline void compat_remove_side_data(SideData side_data, int props)
{
    static const enum AVFrameSideDataType of_size[] = {
        AV_FRAME_DATA_PANSCAN,          AV_FRAME_DATA_MOTION_VECTORS, AV_FRAME_DATA_REGIONS_OF_INTEREST,
        AV_FRAME_DATA_DETECTION_BBOXES, AV_FRAME_DATA_LCEVC,          AV_FRAME_DATA_SPHERICAL,
        AV_FRAME_DATA_VIDEO_HINT};
    static const enum AVFrameSideDataType of_color[] = {
        AV_FRAME_DATA_DYNAMIC_HDR_PLUS, AV_FRAME_DATA_DYNAMIC_HDR_VIVID,          AV_FRAME_DATA_DOVI_RPU_BUFFER,
        AV_FRAME_DATA_DOVI_METADATA,    AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL,
        AV_FRAME_DATA_ICC_PROFILE};

    if (!side_data.entries)
        return;
    for (size_t i = 0; props & AV_SIDE_DATA_PROP_SIZE_DEPENDENT && i < FF_ARRAY_ELEMS(of_size); i++)
        av_frame_side_data_remove(side_data.entries, side_data.count, of_size[i]);
    for (size_t i = 0; props & AV_SIDE_DATA_PROP_COLOR_DEPENDENT && i < FF_ARRAY_ELEMS(of_color); i++)
        av_frame_side_data_remove(side_data.entries, side_data.count, of_color[i]);
}

enum AVAlphaMode { AVALPHA_MODE_UNSPECIFIED, AVALPHA_MODE_PREMULTIPLIED, AVALPHA_MODE_STRAIGHT };

static inline enum AVAlphaMode compat_alpha_mode(av_unused const AVFrame *frame) { return AVALPHA_MODE_UNSPECIFIED; }
static inline void compat_set_alpha_mode(av_unused AVFrame *frame, av_unused enum AVAlphaMode mode) {}

/* Later releases multiply the link's width by `w_adj` in just this way. */
static inline int compat_adjust_dimensions(const AVFilterLink *link, int *width, int *height, int force_aspect,
                                           int divisible_by, double w_adj)
{
    AVFilterLink adjusted = *link;
    adjusted.w = (int)av_clipd(link->w * w_adj, 1, INT_MAX);
    return ff_scale_adjust_dimensions(&adjusted, width, height, force_aspect, divisible_by);
}

#endif

#endif
