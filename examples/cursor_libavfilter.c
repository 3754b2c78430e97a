/* Draws a moving cursor on a capture buffer that must not be written, through libavfilter.
 *
 * Usage: cursor_libavfilter OUT.ppm     It writes ten pictures, one after another. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/base64.h>
#include <libavutil/hwcontext.h>
#include <libavutil/mem.h>

enum { WIDTH = 320, HEIGHT = 180, SIDE = 15, FRAMES = 10 };

static void check(int status, const char *what)
{
    if (status < 0) {
        fprintf(stderr, "%s failed: %s\n", what, av_err2str(status));
        exit(1); // NOLINT(concurrency-mt-unsafe): there is one thread
    }
}

static void *need(void *allocated)
{
    check(allocated ? 0 : AVERROR(ENOMEM), "Allocating");
    return allocated;
}

/* Stands in for the compositor: a grey desktop in device memory. */
static AVFrame *capture_desktop(void)
{
    AVBufferRef *device;
    check(av_hwdevice_ctx_create(&device, AV_HWDEVICE_TYPE_CUDA, NULL, NULL, 0), "Opening the GPU");
    AVBufferRef *pool = need(av_hwframe_ctx_alloc(device));
    AVHWFramesContext *frames = (AVHWFramesContext *)pool->data;
    AVFrame *host = need(av_frame_alloc()), *desktop = need(av_frame_alloc());
    frames->format = AV_PIX_FMT_CUDA;
    host->format = frames->sw_format = AV_PIX_FMT_RGB0;
    host->width = frames->width = WIDTH;
    host->height = frames->height = HEIGHT;
    check(av_hwframe_ctx_init(pool), "Making a pool");

    check(av_frame_get_buffer(host, 0), "Allocating a picture");
    memset(host->data[0], 96, (size_t)host->linesize[0] * HEIGHT);
    check(av_hwframe_get_buffer(pool, desktop, 0), "Allocating on the GPU");
    check(av_hwframe_transfer_data(desktop, host, 0), "Uploading");
    av_frame_free(&host);
    av_buffer_unref(&pool);
    av_buffer_unref(&device);
    return desktop;
}

/* With copy=always the GPU has finished reading by now, so a real program can requeue the buffer here. */
static void give_back(void *returned, av_unused uint8_t *memory) { ++*(int *)returned; }

static void wrap(AVFrame *frame, const AVFrame *desktop, int *returned)
{
    frame->format = AV_PIX_FMT_CUDA;
    frame->width = WIDTH;
    frame->height = HEIGHT;
    frame->data[0] = desktop->data[0];
    frame->linesize[0] = desktop->linesize[0];
    frame->hw_frames_ctx = need(av_buffer_ref(desktop->hw_frames_ctx));
    frame->buf[0] = need(av_buffer_create(frame->data[0], (size_t)frame->linesize[0] * HEIGHT, give_back, returned,
                                          AV_BUFFER_FLAG_READONLY));
}

/* A white cross. Encode a shape once, when the compositor sends it, and give each new one a new id. */
static AVDictionary *describe_shape(void)
{
    uint8_t pixels[SIDE][SIDE][4];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            memset(pixels[y][x], x == SIDE / 2 || y == SIDE / 2 ? 255 : 0, 4);
    char data[AV_BASE64_SIZE(sizeof pixels)];
    av_base64_encode(data, sizeof data, (const uint8_t *)pixels, sizeof pixels);

    AVDictionary *shape = NULL;
    check(av_dict_set(&shape, "lavfi.cursor.id", "cross", 0) | av_dict_set(&shape, "lavfi.cursor.data", data, 0) |
              av_dict_set(&shape, "lavfi.cursor.format", "bgra_premul", 0) |
              av_dict_set_int(&shape, "lavfi.cursor.w", SIDE, 0) | av_dict_set_int(&shape, "lavfi.cursor.h", SIDE, 0) |
              av_dict_set_int(&shape, "lavfi.cursor.hot_x", SIDE / 2, 0) |
              av_dict_set_int(&shape, "lavfi.cursor.hot_y", SIDE / 2, 0),
          "Describing the shape");
    return shape;
}

static AVFilterGraph *make_graph(AVBufferRef *pool, AVFilterContext **source, AVFilterContext **sink)
{
    AVFilterGraph *graph = need(avfilter_graph_alloc());
    AVBufferSrcParameters *input = need(av_buffersrc_parameters_alloc());
    input->format = AV_PIX_FMT_CUDA;
    input->width = WIDTH;
    input->height = HEIGHT;
    input->time_base = (AVRational){1, 60};
    input->hw_frames_ctx = pool;
    *source = need(avfilter_graph_alloc_filter(graph, avfilter_get_by_name("buffer"), "in"));
    check(av_buffersrc_parameters_set(*source, input), "Describing the input");
    check(avfilter_init_str(*source, NULL), "Making the source");
    av_free(input);

    AVFilterContext *overlay;
    check(avfilter_graph_create_filter(&overlay, avfilter_get_by_name("overlay_cursor_cuda"), "cursor",
                                       "copy=always:highlight=20", NULL, graph),
          "Making the overlay");
    check(avfilter_graph_create_filter(sink, avfilter_get_by_name("buffersink"), "out", NULL, NULL, graph),
          "Making the sink");
    check(avfilter_link(*source, 0, overlay, 0), "Linking the source");
    check(avfilter_link(overlay, 0, *sink, 0), "Linking the sink");
    check(avfilter_graph_config(graph, NULL), "Configuring the graph");
    return graph;
}

/* An encoder would take the CUDA frame as it is. */
static void save(const AVFrame *frame, FILE *file)
{
    AVFrame *host = need(av_frame_alloc());
    check(av_hwframe_transfer_data(host, frame, 0), "Downloading");
    fprintf(file, "P6\n%d %d\n255\n", WIDTH, HEIGHT);
    for (ptrdiff_t y = 0; y < HEIGHT; y++)
        for (ptrdiff_t x = 0; x < WIDTH; x++)
            fwrite(host->data[0] + y * host->linesize[0] + x * 4, 1, 3, file);
    av_frame_free(&host);
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "wb") : NULL;
    if (!file) {
        fprintf(stderr, "Usage: cursor_libavfilter OUT.ppm, which must be writable\n");
        return 1;
    }

    AVFrame *desktop = capture_desktop(), *frame = need(av_frame_alloc());
    AVDictionary *shape = describe_shape();
    AVFilterContext *source, *sink;
    AVFilterGraph *graph = make_graph(desktop->hw_frames_ctx, &source, &sink);
    int returned = 0;

    for (int i = 0; i < FRAMES; i++) {
        wrap(frame, desktop, &returned);
        frame->pts = i;
        check(av_dict_copy(&frame->metadata, shape, 0), "Attaching the shape");
        check(av_dict_set_int(&frame->metadata, "lavfi.cursor.x", 25 + 30 * i, 0), "Attaching x");
        check(av_dict_set_int(&frame->metadata, "lavfi.cursor.y", 90, 0), "Attaching y");
        check(av_buffersrc_add_frame(source, frame), "Pushing a frame");
        check(av_buffersink_get_frame(sink, frame), "Drawing");
        save(frame, file);
        av_frame_unref(frame);
    }
    printf("%d frames drawn, %d capture buffers given back\n", FRAMES, returned);

    avfilter_graph_free(&graph);
    av_dict_free(&shape);
    av_frame_free(&frame);
    av_frame_free(&desktop);
    check(ferror(file) | fclose(file) ? AVERROR(EIO) : 0, "Writing");
    return 0;
}
