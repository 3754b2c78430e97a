/* Formats that an uploader repacks itself, since swscale would not keep their values: it clips floats to 0..1, and
 * demosaics big-endian Bayer. */
#ifndef PIXFUSE_FILTERS_HOOKS_REPACK_H
#define PIXFUSE_FILTERS_HOOKS_REPACK_H

#include "config.h"

#include "libavutil/frame.h"
#include "libavutil/hwcontext.h"

#if CONFIG_LIBPIXFUSE
/* The format with the same samples that goes to the GPU in place of `format`, or else `format` itself. */
enum AVPixelFormat ff_repacked_format(enum AVPixelFormat format);
/* av_hwframe_transfer_data(), after repacking where `output` is a CUDA frame and `input` needs it. */
int ff_repack_and_upload(AVFrame *output, const AVFrame *input);
#else
#define ff_repacked_format(format) (format)
#define ff_repack_and_upload(output, input) av_hwframe_transfer_data(output, input, 0)
#endif

#endif
