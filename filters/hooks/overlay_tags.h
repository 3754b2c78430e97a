/* The negotiation of overlay_cuda_stock, in which the main picture decides the matrix and the range. */
#ifndef PIXFUSE_FILTERS_HOOKS_OVERLAY_TAGS_H
#define PIXFUSE_FILTERS_HOOKS_OVERLAY_TAGS_H

#include "config.h"

#include "libavfilter/filters.h"

#if CONFIG_LIBPIXFUSE
int ff_overlay_query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **in, AVFilterFormatsConfig **out);
#define FF_OVERLAY_CUDA_FORMATS FILTER_QUERY_FUNC2(ff_overlay_query_formats)
#else
#define FF_OVERLAY_CUDA_FORMATS FILTER_SINGLE_PIXFMT(AV_PIX_FMT_CUDA)
#endif

#endif
