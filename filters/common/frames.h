/* FFmpeg's frames, tags and errors in pixfuse's terms. */
#ifndef PIXFUSE_FILTERS_FRAMES_H
#define PIXFUSE_FILTERS_FRAMES_H

#include <pixfuse.h>

#include "libavfilter/avfilter.h"
#include "libavutil/avstring.h"
#include "libavutil/frame.h"
#include "libavutil/hwcontext.h"
#include "libavutil/pixdesc.h"

static inline int has_flag(enum AVPixelFormat format, uint64_t flag)
{
    return !!(av_pix_fmt_desc_get(format)->flags & flag);
}

static inline int is_rgb(enum AVPixelFormat format) { return has_flag(format, AV_PIX_FMT_FLAG_RGB); }

static inline int is_yuv(enum AVPixelFormat format)
{
    return !is_rgb(format) && av_pix_fmt_desc_get(format)->nb_components >= 3;
}

static inline int is_yuvj(enum AVPixelFormat format) { return av_strstart(av_get_pix_fmt_name(format), "yuvj", NULL); }

/* Of its deepest component. Those of a Bayer format share the bits of one sample. */
static inline int depth_of(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);
    return has_flag(format, AV_PIX_FMT_FLAG_BAYER) ? av_get_bits_per_pixel(desc)
                                                   : FFMAX(desc->comp[0].depth, desc->comp[1].depth);
}

static inline int is_hdr(int transfer) { return transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67; }

/* Whether a player would take an untagged picture of this size for BT.709. */
static inline int is_hd(int width, int height) { return width >= 1280 || height > 576; }

typedef enum Tag { TAG_MATRIX, TAG_RANGE, TAG_CHROMA_LOC, TAG_TRANSFER, TAG_PRIMARIES, TAG_COUNT } Tag;

/* A picture's colour description, in FFmpeg's values. */
typedef struct Tags {
    int of[TAG_COUNT];
} Tags;

Tags ff_pixfuse_get_tags(const AVFrame *frame);
void ff_pixfuse_set_tags(AVFrame *frame, const Tags *tags);

/* pixfuse's value for FFmpeg's: 0 if that is unspecified, or one that pixfuse has no formula for. */
int ff_pixfuse_tag_from_av(Tag tag, int av_value);
/* FFmpeg's value for pixfuse's. */
int ff_pixfuse_tag_to_av(Tag tag, int value);
/* False for FFmpeg's "unspecified" and "reserved", and for an option's -1. */
int ff_pixfuse_tag_is_set(Tag tag, int av_value);
const char *ff_pixfuse_tag_name(Tag tag, int av_value);
/* Whether it is YUV with a matrix that pixfuse has no formula for. */
int ff_pixfuse_has_foreign_matrix(const AVFrame *frame);

/* For YUV frames that are tagged with the RGB matrix: the planar RGB format that they really are, or NONE if the tag is
 * just wrong. NVDEC gives RGB video as 4:4:4 with G, B and R in its planes; a software decoder would have said so. */
enum AVPixelFormat ff_pixfuse_gbr_format(AVFilterContext *ctx, enum AVPixelFormat format);

/* The format is NONE if pixfuse lacks it. */
pixfuse_desc ff_pixfuse_desc(enum AVPixelFormat format, int width, int height, const Tags *tags);
/* Describes a frame, on the GPU or not, by its own tags, or refuses its format. `warned` remembers a wrong gbr tag. */
int ff_pixfuse_describe_frame(AVFilterContext *ctx, const AVFrame *frame, int *warned, pixfuse_desc *desc);
pixfuse_planes ff_pixfuse_planes(const AVFrame *frame);

/* Logs the message, and gives the AVERROR. */
int ff_pixfuse_error(AVFilterContext *ctx, const pixfuse_error *error);

/* The frames context of the filter's first input. NULL, after a message, if it has none. */
AVBufferRef *ff_pixfuse_input_pool(AVFilterContext *ctx);
/* Whether a frame is in the CUDA context, and on the stream, of `pool`. */
int ff_pixfuse_is_beside(const AVFrame *frame, const AVBufferRef *pool);
/* Refuses a frame that is not. */
int ff_pixfuse_check_frame(AVFilterContext *ctx, const AVFrame *frame, const AVBufferRef *pool);
/* Refuses crop fields that leave nothing. */
int ff_pixfuse_check_crop_fields(AVFilterContext *ctx, const AVFrame *frame);

/* The CUstream that orders all work on the pool's frames. */
void *ff_pixfuse_stream(const AVBufferRef *pool);
int ff_pixfuse_context_create(AVFilterContext *ctx, const AVBufferRef *pool, pixfuse_context **context);

/* Makes a pool on the device of `sibling`, with no padding rows. */
int ff_pixfuse_pool_create(AVFilterContext *ctx, const AVBufferRef *sibling, enum AVPixelFormat format, int width,
                           int height, AVBufferRef **pool);
/* Whether someone else's pool gives pictures of this size. It tries one in `frame`, which is and stays empty. */
int ff_pixfuse_pool_serves(AVBufferRef *pool, int width, int height, AVFrame *frame);
/* Gives the empty `frame` a buffer of the pool's size. */
int ff_pixfuse_pool_get(AVFilterContext *ctx, AVBufferRef *pool, AVFrame *frame);
/* The same with the size and format of `like`, or refuses a pool that cannot hold it. */
int ff_pixfuse_pool_get_like(AVFilterContext *ctx, AVBufferRef *pool, const AVFrame *like, AVFrame *frame);
/* Exchanges two frames' buffers, sizes and pools, which costs less than copying their properties. */
void ff_pixfuse_swap_pictures(AVFrame *a, AVFrame *b);

static inline AVHWFramesContext *ff_pixfuse_frames(const AVBufferRef *pool) { return (AVHWFramesContext *)pool->data; }

/* The format of a frame's pixels, on the GPU or not. */
static inline enum AVPixelFormat ff_pixfuse_sw_format(const AVFrame *frame)
{
    return frame->hw_frames_ctx ? ff_pixfuse_frames(frame->hw_frames_ctx)->sw_format
                                : (enum AVPixelFormat)frame->format;
}

#endif
