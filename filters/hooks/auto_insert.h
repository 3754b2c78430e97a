/* With the optional patch: inserts the conversions that negotiation cannot see the need for. */
#ifndef PIXFUSE_FILTERS_HOOKS_AUTO_INSERT_H
#define PIXFUSE_FILTERS_HOOKS_AUTO_INSERT_H

#include "config.h"

#include "libavfilter/avfilter.h"

#if CONFIG_LIBPIXFUSE
/* Runs once every link has its format, before links are configured. It makes each hwdownload deliver the format that
 * was chosen for it, and cuts out the window of `crop` for CUDA filters that would not see it. */
int ff_graph_insert_cuda_conversions(AVFilterGraph *graph, int may_insert);
#else
#define ff_graph_insert_cuda_conversions(graph, may_insert) 0
#endif

#endif
