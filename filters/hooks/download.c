#include "download.h"

#include "../common/filter_kinds.h"
#include "../common/frames.h"
#include "link.h"
#include "sw_format.h"

#include "libavfilter/filters.h"

void ff_download_explain_format(const AVFilterLink *outlink)
{
    AVFilterLink *inlink = outlink->src->inputs[0];
    if (inlink->format != AV_PIX_FMT_CUDA)
        return;

    const char *held = av_get_pix_fmt_name(ff_pixfuse_frames(ff_filter_link(inlink)->hw_frames_ctx)->sw_format);
    const char *wanted = av_get_pix_fmt_name(outlink->format);
    if (ff_format_is_writable(outlink->format))
        av_log(outlink->src, AV_LOG_ERROR,
               "The CUDA frames hold %s: put scale_cuda=format=%s before hwdownload, or format=%s after it\n", held,
               wanted, held);
    else
        av_log(outlink->src, AV_LOG_ERROR, "The CUDA frames hold %s: write hwdownload,format=%s,scale,format=%s\n",
               held, held, wanted);
}

void ff_download_size_link(AVFilterLink *outlink)
{
    AVFilterLink *inlink = outlink->src->inputs[0];

    if (inlink->format == AV_PIX_FMT_CUDA && filter_has_pending_crop(inlink->src))
        ff_link_visible_size(inlink, &outlink->w, &outlink->h);
}

int ff_download_crop(const AVFilterLink *outlink, AVFrame *output, const AVFrame *input)
{
    const AVFilterLink *inlink = outlink->src->inputs[0];

    if (inlink->format != AV_PIX_FMT_CUDA || !filter_has_pending_crop(inlink->src))
        return 0;
    output->width = input->width;
    output->height = input->height;
    const int ret = av_frame_apply_cropping(output, AV_FRAME_CROP_UNALIGNED);
    if (ret >= 0 && (output->width != outlink->w || output->height != outlink->h)) {
        av_log(outlink->src, AV_LOG_ERROR,
               "The crop has changed from %dx%d to %dx%d; put scale_cuda before hwdownload to keep one size\n",
               outlink->w, outlink->h, output->width, output->height);
        return AVERROR(EINVAL);
    }
    return ret;
}
