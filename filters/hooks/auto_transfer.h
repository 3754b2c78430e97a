/* With the optional patch: uploads or downloads frames where negotiation would otherwise fail. */
#ifndef PIXFUSE_FILTERS_HOOKS_AUTO_TRANSFER_H
#define PIXFUSE_FILTERS_HOOKS_AUTO_TRANSFER_H

#include "config.h"

#include "libavfilter/avfilter.h"

#if CONFIG_LIBPIXFUSE
/* For a link whose ends have no format in common. AVERROR(EAGAIN) means that the graph has changed, and that
 * negotiation must go round again. 0 means that the link does not lie between the GPU and the host. */
int ff_link_insert_transfer(AVFilterLink *link, void *log);
#else
#define ff_link_insert_transfer(link, log) 0
#endif

#endif
