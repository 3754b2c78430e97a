/* alphasrc: transparent frames, on which the subtitles filter draws what overlay_cuda then lays over a video. */
#include <string.h>

#include "../common/compat.h"
#include "../common/options.h"

#include "libavfilter/video.h"
#include "libavutil/pixdesc.h"

typedef struct AlphaSource {
    const AVClass *class;
    int size[2];
    AVRational rate;
    int64_t start, duration; /* in microseconds */

    int64_t pts, end; /* in frames */
} AlphaSource;

static int config_output(AVFilterLink *outlink)
{
    AlphaSource *s = outlink->src->priv;

    outlink->w = s->size[0];
    outlink->h = s->size[1];
    outlink->sample_aspect_ratio = (AVRational){1, 1};
    outlink->time_base = av_inv_q(s->rate);
    ff_filter_link(outlink)->frame_rate = s->rate;
    /* A video that starts at the same time then has a subtitle from its first frame on. */
    s->pts = av_rescale_q_rnd(s->start, AV_TIME_BASE_Q, outlink->time_base, AV_ROUND_DOWN);
    s->end = s->duration ? av_rescale_q_rnd(av_sat_add64(s->start, s->duration), AV_TIME_BASE_Q, outlink->time_base,
                                            AV_ROUND_UP)
                         : INT64_MAX;
    return 0;
}

/* Black as well as transparent, so that what is blended onto it comes out premultiplied. */
static void clear(AVFrame *frame)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);
    const int is_yuv = !(desc->flags & AV_PIX_FMT_FLAG_RGB);

    for (int plane = 0; plane < 4 && frame->data[plane]; plane++) {
        const int is_chroma = plane == 1 || plane == 2;
        const int black = is_yuv && plane == 0 && frame->color_range != AVCOL_RANGE_JPEG ? 16 : 0;
        const int rows = AV_CEIL_RSHIFT(frame->height, is_chroma ? desc->log2_chroma_h : 0);
        memset(frame->data[plane], is_chroma ? 128 : black, (size_t)frame->linesize[plane] * rows);
    }
}

static int request_frame(AVFilterLink *outlink)
{
    AlphaSource *s = outlink->src->priv;

    if (s->pts >= s->end)
        return AVERROR_EOF;
    AVFrame *frame = ff_get_video_buffer(outlink, outlink->w, outlink->h);
    if (!frame)
        return AVERROR(ENOMEM);
    clear(frame);
    frame->pts = s->pts++;
    frame->duration = 1;
    return ff_filter_frame(outlink, frame);
}

// clang-format off
#define OPTIONS_OF AlphaSource

static const AVOption alphasrc_options[] = {
    OPTION("size", "Size of the frames", size, IMAGE_SIZE, .str = "320x240", 0, 0, OPTION_FLAGS, NULL),
    OPTION("s", "Size of the frames", size, IMAGE_SIZE, .str = "320x240", 0, 0, OPTION_FLAGS, NULL),
    OPTION("rate", "Frames a second", rate, VIDEO_RATE, .str = "15", 0, INT_MAX, OPTION_FLAGS, NULL),
    OPTION("r", "Frames a second", rate, VIDEO_RATE, .str = "15", 0, INT_MAX, OPTION_FLAGS, NULL),
    OPTION("start", "Time of the first frame", start, DURATION, .i64 = 0, 0, (double)INT64_MAX, OPTION_FLAGS, NULL),
    OPTION("duration", "How long to go on; 0 is for ever", duration, DURATION, .i64 = 0, 0, (double)INT64_MAX, OPTION_FLAGS, NULL),
    OPTION("d", "How long to go on; 0 is for ever", duration, DURATION, .i64 = 0, 0, (double)INT64_MAX, OPTION_FLAGS, NULL),
    {0},
};
// clang-format on

AVFILTER_DEFINE_CLASS(alphasrc);

static const enum AVPixelFormat formats[] = {AV_PIX_FMT_YUVA420P, AV_PIX_FMT_YUVA422P, AV_PIX_FMT_YUVA444P,
                                             AV_PIX_FMT_BGRA,     AV_PIX_FMT_RGBA,     AV_PIX_FMT_NONE};

static const AVFilterPad outputs[] = {
    {.name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = config_output, .request_frame = request_frame}};

const FFFilter ff_vsrc_alphasrc = {
    .FILTER_PUBLIC(name) = "alphasrc",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("Make transparent frames"),
    .FILTER_PUBLIC(priv_class) = &alphasrc_class,
    .priv_size = sizeof(AlphaSource),
    FILTER_OUTPUTS(outputs),
    FILTER_PIXFMTS_ARRAY(formats),
};
