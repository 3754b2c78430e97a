/* Scales a CUDA frame and converts it to RGB with scale_cuda, through libavfilter. */
#include <stdio.h>
#include <string.h>

#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/hwcontext.h>
#include <libavutil/mem.h>

enum { WIDTH = 640, HEIGHT = 360 };

/* Stands in for NVDEC, whose frames come with a pool of their own: red, as BT.709 nv12. */
static int make_frame(AVBufferRef *pool, AVFrame *host, AVFrame *frame)
{
    AVHWFramesContext *frames = (AVHWFramesContext *)pool->data;
    int ret;

    frames->format = AV_PIX_FMT_CUDA;
    host->format = frames->sw_format = AV_PIX_FMT_NV12;
    host->width = frames->width = WIDTH;
    host->height = frames->height = HEIGHT;
    if ((ret = av_hwframe_ctx_init(pool)) < 0 || (ret = av_frame_get_buffer(host, 0)) < 0 ||
        (ret = av_hwframe_get_buffer(pool, frame, 0)) < 0)
        return ret;
    memset(host->data[0], 63, (size_t)host->linesize[0] * HEIGHT);
    for (int i = 0; i < host->linesize[1] * HEIGHT / 2; i++)
        host->data[1][i] = i % 2 ? 240 : 102;
    frame->colorspace = AVCOL_SPC_BT709;
    return av_hwframe_transfer_data(frame, host, 0);
}

/* Make the graph once the first frame is there: the source must know that frame's pool and its tags. */
static int make_graph(AVFilterGraph *graph, const AVFrame *like, AVFilterContext **source, AVFilterContext **sink)
{
    AVBufferSrcParameters *input = av_buffersrc_parameters_alloc();
    AVFilterContext *scale;

    *source = avfilter_graph_alloc_filter(graph, avfilter_get_by_name("buffer"), "in");
    int ret = input && *source ? 0 : AVERROR(ENOMEM);
    if (ret >= 0) {
        input->format = like->format;
        input->width = like->width;
        input->height = like->height;
        input->color_space = like->colorspace;
        input->color_range = like->color_range;
        input->time_base = (AVRational){1, 25};
        input->hw_frames_ctx = like->hw_frames_ctx;
        ret = av_buffersrc_parameters_set(*source, input);
    }
    av_free(input);
    if (ret < 0 || (ret = avfilter_init_str(*source, NULL)) < 0 ||
        (ret = avfilter_graph_create_filter(&scale, avfilter_get_by_name("scale_cuda"), "scale",
                                            "w=320:h=-2:format=rgb24", NULL, graph)) < 0 ||
        (ret = avfilter_graph_create_filter(sink, avfilter_get_by_name("buffersink"), "out", NULL, NULL, graph)) < 0 ||
        (ret = avfilter_link(*source, 0, scale, 0)) < 0 || (ret = avfilter_link(scale, 0, *sink, 0)) < 0)
        return ret;
    return avfilter_graph_config(graph, NULL);
}

static int run(AVBufferRef *pool, AVFilterGraph *graph, AVFrame *frame, AVFrame *host)
{
    AVFilterContext *source, *sink;
    int ret;

    if ((ret = make_frame(pool, host, frame)) < 0 || (ret = make_graph(graph, frame, &source, &sink)) < 0 ||
        (ret = av_buffersrc_add_frame(source, frame)) < 0 || (ret = av_buffersink_get_frame(sink, frame)) < 0)
        return ret;

    /* The result is still on the GPU, where an encoder or a network would take it. */
    av_frame_unref(host);
    if ((ret = av_hwframe_transfer_data(host, frame, 0)) >= 0)
        printf("%dx%d, %d,%d,%d\n", host->width, host->height, host->data[0][0], host->data[0][1], host->data[0][2]);
    return ret;
}

int main(void)
{
    AVBufferRef *device = NULL;
    int ret = av_hwdevice_ctx_create(&device, AV_HWDEVICE_TYPE_CUDA, NULL, NULL, 0);
    AVBufferRef *pool = device ? av_hwframe_ctx_alloc(device) : NULL;
    AVFilterGraph *graph = avfilter_graph_alloc();
    AVFrame *frame = av_frame_alloc(), *host = av_frame_alloc();

    if (ret >= 0)
        ret = pool && graph && frame && host ? run(pool, graph, frame, host) : AVERROR(ENOMEM);
    if (ret < 0)
        fprintf(stderr, "%s\n", av_err2str(ret));
    av_frame_free(&host);
    av_frame_free(&frame);
    avfilter_graph_free(&graph);
    av_buffer_unref(&pool);
    av_buffer_unref(&device);
    return ret < 0;
}
