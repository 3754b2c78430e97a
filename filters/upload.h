/* Lets hwupload and hwupload_cuda take more formats where that breaks no stock command line. */
#ifndef PIXFUSE_FILTERS_UPLOAD_H
#define PIXFUSE_FILTERS_UPLOAD_H

#include "config.h"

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

#else

#define FF_UPLOAD_OPTIONS
#define ff_upload_widen(uploader, all_formats) 0

#endif

/* If the configured `link` comes from an uploader that widened its list unasked, and holds one of the added formats:
 * the format that the uploader would have chosen from its narrow list. Else AV_PIX_FMT_NONE. */
enum AVPixelFormat ff_upload_narrow_format(AVFilterLink *link);

#endif
