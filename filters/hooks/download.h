/* What hwdownload does beyond copying, for CUDA frames. */
#ifndef PIXFUSE_FILTERS_HOOKS_DOWNLOAD_H
#define PIXFUSE_FILTERS_HOOKS_DOWNLOAD_H

#include "config.h"

#include "libavfilter/avfilter.h"

#if CONFIG_LIBPIXFUSE
/* After hwdownload has refused its output format: names the ways out. */
void ff_download_explain_format(const AVFilterLink *outlink);
/* Shrinks the output link to the window of an earlier `crop`. */
void ff_download_size_link(AVFilterLink *outlink);
/* Cuts that window out of a downloaded frame, which has the properties of `input`. */
int ff_download_crop(const AVFilterLink *outlink, AVFrame *output, const AVFrame *input);
#else
#define ff_download_explain_format(outlink)
#define ff_download_size_link(outlink)
#define ff_download_crop(outlink, output, input) 0
#endif

#endif
