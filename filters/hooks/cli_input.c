#include "cli.h"

#include "../common/filter_kinds.h"

int cuda_chain_append(ChainEnd end, const char *name, const char *options)
{
    AVFilterGraph *graph = (*end.filter)->graph;
    AVFilterContext *filter = NULL;
    char label[64];

    snprintf(label, sizeof(label), "auto_%s_out_%u", name, graph->nb_filters);
    int ret = avfilter_graph_create_filter(&filter, avfilter_get_by_name(name), label, options, NULL, graph);
    if (ret >= 0)
        ret = avfilter_link(*end.filter, *end.pad, filter, 0);
    *end.filter = filter;
    *end.pad = 0;
    return ret;
}

void cuda_input_describe(CudaInput *input, const AVFrame *frame)
{
    const size_t columns = frame->crop_left + frame->crop_right, rows = frame->crop_top + frame->crop_bottom;

    *input = (CudaInput){0};
    if ((!columns && !rows) || columns >= (size_t)frame->width || rows >= (size_t)frame->height)
        return;
    input->visible_w = frame->width - (int)columns;
    input->visible_h = frame->height - (int)rows;
    input->needs_crop = frame->format == AV_PIX_FMT_CUDA && !frame->crop_right && !frame->crop_bottom;
}

int cuda_input_announce(const CudaInput *input, ChainEnd end, const int32_t *matrix)
{
    void *options = (*end.filter)->priv;
    int ret = av_opt_set_image_size(options, "visible_size", input->visible_w, input->visible_h, 0);

    if (ret >= 0 && matrix)
        ret = av_opt_set_bin(options, "display_matrix", (const uint8_t *)matrix, DISPLAY_MATRIX_BYTES, 0);
    /* It changes no frame. It marks the crop fields as a window that hwdownload and encoders must get. */
    if (ret >= 0 && input->needs_crop)
        ret = cuda_chain_append(end, "crop", "exact=1");
    return ret;
}

/* A graph with no filters is `null`, and its encoder may have been opened for CUDA frames. */
int cuda_upload_may_precede(const AVFilterContext *filter)
{
    return filter_is_cuda(filter) || filter_is(filter, "null");
}
