/* The pixel format inside CUDA frames, which FFmpeg does not negotiate: what it will be on a link, and which format
 * carries a picture on or off the GPU without loss. */
#ifndef PIXFUSE_FILTERS_HOOKS_SW_FORMAT_H
#define PIXFUSE_FILTERS_HOOKS_SW_FORMAT_H

#include "config.h"

#include "libavfilter/avfilter.h"

/* Whether scale_cuda can give this format. */
int ff_format_is_writable(enum AVPixelFormat format);

/* The nearest format that keeps the colour model, depth, chroma resolution and alpha of `format`. It comes from `list`
 * or, if that is NULL, from those that scale_cuda writes. NONE if there is none. */
enum AVPixelFormat ff_format_carrier(enum AVPixelFormat format, const AVFilterFormats *list);

/* The format inside a CUDA link's frames, before the link is configured. NONE while that is not decided. */
enum AVPixelFormat ff_link_sw_format(const AVFilterLink *link);

/* The format that scale_cuda, or another filter that converts, makes of `input`. */
enum AVPixelFormat ff_converter_output_format(const AVFilterLink *outlink, enum AVPixelFormat input);

/* The patched buffersrc.c defines this. It gives NULL for software frames. */
const AVBufferRef *ff_buffersrc_pool(const AVFilterContext *source);

#if CONFIG_LIBPIXFUSE
/* During negotiation: true for the output of hwdownload, until the format that it downloads is decided. */
int ff_link_awaits_sw_format(const AVFilterLink *link);
/* During negotiation: settles the format of the link into an uploader or out of hwdownload, where FFmpeg's choice could
 * lose something. `ref` is the link whose format it should resemble, or NULL. */
void ff_link_choose_transfer_format(AVFilterLink *link, const AVFilterLink *ref);
#else
#define ff_link_awaits_sw_format(link) 0
#define ff_link_choose_transfer_format(link, ref)
#endif

#endif
