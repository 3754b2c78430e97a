/* What a link does not say of itself: what earlier filters know of its frames, and whether it needs one of ours. */
#ifndef PIXFUSE_FILTERS_HOOKS_LINK_H
#define PIXFUSE_FILTERS_HOOKS_LINK_H

#include "config.h"

#include "libavfilter/avfilter.h"

/* False for a list that is not yet declared. */
int ff_formats_contain(const AVFilterFormats *list, int format);

/* Makes an output carry the CUDA frames of an input, with whatever tags those have. */
int ff_link_share_cuda_lists(AVFilterFormatsConfig *in, AVFilterFormatsConfig *out);

/* The size of the picture within the crop fields of a CUDA link's frames, as far as an earlier `crop` or the graph's
 * source has announced them. Else the link's own size. */
void ff_link_visible_size(AVFilterLink *link, int *width, int *height);

/* The nine numbers of the display matrix that the link's frames will carry, or NULL if none is known. */
const int32_t *ff_link_display_matrix(const AVFilterLink *link);

#if CONFIG_LIBPIXFUSE
/* During negotiation: scale_cuda if it is built in and the link can only carry CUDA frames, else NULL. */
const AVFilter *ff_link_cuda_converter(const AVFilterLink *link);
/* During negotiation: refuses a link that has to bring software frames to a filter of CUDA frames. */
int ff_link_check_upload(const AVFilterLink *link, void *log);
/* Once links are configured: gives each sink the display matrix that nothing has applied to its CUDA frames. */
int ff_graph_keep_display_matrices(AVFilterGraph *graph);
#else
#define ff_link_check_upload(link, log) 0
#define ff_link_cuda_converter(link) NULL
#define ff_graph_keep_display_matrices(graph) 0
#endif

#endif
