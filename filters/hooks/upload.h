/* Lets hwupload and hwupload_cuda take more formats, and frames that change, where that breaks no stock command line.
 */
#ifndef PIXFUSE_FILTERS_HOOKS_UPLOAD_H
#define PIXFUSE_FILTERS_HOOKS_UPLOAD_H

#include "config.h"
#include "repack.h"

#include "libavfilter/avfilter.h"

#if CONFIG_LIBPIXFUSE

/* For the uploaders' option tables, which define OFFSET and FLAGS. */
#define FF_UPLOAD_OPTIONS                                                                                              \
    {"all_formats",                                                                                                    \
     "Upload to CUDA in any format that scale_cuda reads, whatever comes next",                                        \
     OFFSET(all_formats),                                                                                              \
     AV_OPT_TYPE_BOOL,                                                                                                 \
     {.i64 = 0},                                                                                                       \
     0,                                                                                                                \
     1,                                                                                                                \
     FLAGS},

/* The last step of an uploader's query_formats. */
int ff_upload_widen(const AVFilterContext *uploader, int all_formats);

/* A CUDA frame to upload `input` to. Where the link's pool cannot hold it, and only scale_cuda will see the result, it
 * comes from `pool`, which is replaced by a fitting one as needed. */
AVFrame *ff_upload_get_frame(AVFilterLink *outlink, AVBufferRef **pool, const AVFrame *input);

#else

#define FF_UPLOAD_OPTIONS
#define ff_upload_widen(uploader, all_formats) 0
#define ff_upload_get_frame(outlink, pool, input) ff_get_video_buffer(outlink, (outlink)->w, (outlink)->h)

#endif

/* Whether the filter is an uploader that offers all of pixfuse's formats. */
int ff_upload_is_wide(const AVFilterContext *filter);

/* If the negotiated `link` comes from an uploader that widened its list unasked, and holds one of the added formats:
 * the format that the uploader would have chosen from its narrow list. Else AV_PIX_FMT_NONE. */
enum AVPixelFormat ff_upload_narrow_format(AVFilterLink *link);

#endif
