#include "frames.h"

#include "filter_kinds.h"

#include "libavfilter/filters.h"
#include "libavutil/hwcontext_cuda_internal.h"

/* Where several of FFmpeg's values mean the same, the first is the one that output gets. */
static const struct {
    Tag tag;
    int av_value, value;
} tag_values[] = {
    {TAG_MATRIX, AVCOL_SPC_UNSPECIFIED, PIXFUSE_MATRIX_UNSPECIFIED},
    {TAG_MATRIX, AVCOL_SPC_RESERVED, PIXFUSE_MATRIX_UNSPECIFIED},
    {TAG_MATRIX, AVCOL_SPC_RGB, PIXFUSE_MATRIX_RGB},
    {TAG_MATRIX, AVCOL_SPC_BT470BG, PIXFUSE_MATRIX_BT601},
    {TAG_MATRIX, AVCOL_SPC_SMPTE170M, PIXFUSE_MATRIX_BT601},
    {TAG_MATRIX, AVCOL_SPC_BT709, PIXFUSE_MATRIX_BT709},
    {TAG_MATRIX, AVCOL_SPC_FCC, PIXFUSE_MATRIX_FCC},
    {TAG_MATRIX, AVCOL_SPC_SMPTE240M, PIXFUSE_MATRIX_SMPTE240M},
    {TAG_MATRIX, AVCOL_SPC_BT2020_NCL, PIXFUSE_MATRIX_BT2020_NCL},
    {TAG_MATRIX, AVCOL_SPC_BT2020_CL, PIXFUSE_MATRIX_BT2020_CL},
    {TAG_MATRIX, AVCOL_SPC_YCGCO, PIXFUSE_MATRIX_YCGCO},

    {TAG_RANGE, AVCOL_RANGE_UNSPECIFIED, PIXFUSE_RANGE_UNSPECIFIED},
    {TAG_RANGE, AVCOL_RANGE_MPEG, PIXFUSE_RANGE_LIMITED},
    {TAG_RANGE, AVCOL_RANGE_JPEG, PIXFUSE_RANGE_FULL},

    {TAG_CHROMA_LOC, AVCHROMA_LOC_UNSPECIFIED, PIXFUSE_CHROMA_UNSPECIFIED},
    {TAG_CHROMA_LOC, AVCHROMA_LOC_LEFT, PIXFUSE_CHROMA_LEFT},
    {TAG_CHROMA_LOC, AVCHROMA_LOC_CENTER, PIXFUSE_CHROMA_CENTER},
    {TAG_CHROMA_LOC, AVCHROMA_LOC_TOPLEFT, PIXFUSE_CHROMA_TOPLEFT},
    {TAG_CHROMA_LOC, AVCHROMA_LOC_TOP, PIXFUSE_CHROMA_TOP},
    {TAG_CHROMA_LOC, AVCHROMA_LOC_BOTTOMLEFT, PIXFUSE_CHROMA_BOTTOMLEFT},
    {TAG_CHROMA_LOC, AVCHROMA_LOC_BOTTOM, PIXFUSE_CHROMA_BOTTOM},

    {TAG_TRANSFER, AVCOL_TRC_UNSPECIFIED, PIXFUSE_TRANSFER_UNSPECIFIED},
    {TAG_TRANSFER, AVCOL_TRC_RESERVED0, PIXFUSE_TRANSFER_UNSPECIFIED},
    {TAG_TRANSFER, AVCOL_TRC_RESERVED, PIXFUSE_TRANSFER_UNSPECIFIED},
    {TAG_TRANSFER, AVCOL_TRC_BT709, PIXFUSE_TRANSFER_BT1886},
    {TAG_TRANSFER, AVCOL_TRC_SMPTE170M, PIXFUSE_TRANSFER_BT1886},
    {TAG_TRANSFER, AVCOL_TRC_SMPTE240M, PIXFUSE_TRANSFER_BT1886},
    {TAG_TRANSFER, AVCOL_TRC_BT2020_10, PIXFUSE_TRANSFER_BT1886},
    {TAG_TRANSFER, AVCOL_TRC_BT2020_12, PIXFUSE_TRANSFER_BT1886},
    {TAG_TRANSFER, AVCOL_TRC_IEC61966_2_1, PIXFUSE_TRANSFER_SRGB},
    {TAG_TRANSFER, AVCOL_TRC_GAMMA22, PIXFUSE_TRANSFER_GAMMA22},
    {TAG_TRANSFER, AVCOL_TRC_GAMMA28, PIXFUSE_TRANSFER_GAMMA28},
    {TAG_TRANSFER, AVCOL_TRC_LINEAR, PIXFUSE_TRANSFER_LINEAR},
    {TAG_TRANSFER, AVCOL_TRC_SMPTE2084, PIXFUSE_TRANSFER_PQ},
    {TAG_TRANSFER, AVCOL_TRC_ARIB_STD_B67, PIXFUSE_TRANSFER_HLG},
    {TAG_TRANSFER, AVCOL_TRC_LOG, PIXFUSE_TRANSFER_LOG100},
    {TAG_TRANSFER, AVCOL_TRC_LOG_SQRT, PIXFUSE_TRANSFER_LOG316},
    {TAG_TRANSFER, AVCOL_TRC_IEC61966_2_4, PIXFUSE_TRANSFER_XVYCC},
    {TAG_TRANSFER, AVCOL_TRC_BT1361_ECG, PIXFUSE_TRANSFER_BT1361},
    {TAG_TRANSFER, AVCOL_TRC_SMPTE428, PIXFUSE_TRANSFER_SMPTE428},

    {TAG_PRIMARIES, AVCOL_PRI_UNSPECIFIED, PIXFUSE_PRIMARIES_UNSPECIFIED},
    {TAG_PRIMARIES, AVCOL_PRI_RESERVED0, PIXFUSE_PRIMARIES_UNSPECIFIED},
    {TAG_PRIMARIES, AVCOL_PRI_RESERVED, PIXFUSE_PRIMARIES_UNSPECIFIED},
    {TAG_PRIMARIES, AVCOL_PRI_BT709, PIXFUSE_PRIMARIES_BT709},
    {TAG_PRIMARIES, AVCOL_PRI_BT470BG, PIXFUSE_PRIMARIES_BT601_625},
    {TAG_PRIMARIES, AVCOL_PRI_SMPTE170M, PIXFUSE_PRIMARIES_BT601_525},
    {TAG_PRIMARIES, AVCOL_PRI_SMPTE240M, PIXFUSE_PRIMARIES_BT601_525},
    {TAG_PRIMARIES, AVCOL_PRI_BT2020, PIXFUSE_PRIMARIES_BT2020},
    {TAG_PRIMARIES, AVCOL_PRI_SMPTE431, PIXFUSE_PRIMARIES_DCI_P3},
    {TAG_PRIMARIES, AVCOL_PRI_SMPTE432, PIXFUSE_PRIMARIES_DISPLAY_P3},
    {TAG_PRIMARIES, AVCOL_PRI_BT470M, PIXFUSE_PRIMARIES_BT470M},
    {TAG_PRIMARIES, AVCOL_PRI_FILM, PIXFUSE_PRIMARIES_FILM},
    {TAG_PRIMARIES, AVCOL_PRI_SMPTE428, PIXFUSE_PRIMARIES_XYZ},
    {TAG_PRIMARIES, AVCOL_PRI_EBU3213, PIXFUSE_PRIMARIES_EBU3213},
};

/* -1 if the table lacks it. */
static int find_tag(Tag tag, int av_value)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(tag_values); i++)
        if (tag_values[i].tag == tag && tag_values[i].av_value == av_value)
            return tag_values[i].value;
    return -1;
}

int ff_pixfuse_tag_from_av(Tag tag, int av_value)
{
    const int value = find_tag(tag, av_value);
    return FFMAX(value, 0);
}

int ff_pixfuse_tag_to_av(Tag tag, int value)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(tag_values); i++)
        if (tag_values[i].tag == tag && tag_values[i].value == value)
            return tag_values[i].av_value;
    return -1;
}

int ff_pixfuse_tag_is_set(Tag tag, int av_value) { return av_value >= 0 && find_tag(tag, av_value) != 0; }

const char *ff_pixfuse_tag_name(Tag tag, int av_value)
{
    const char *name = tag == TAG_MATRIX       ? av_color_space_name(av_value)
                       : tag == TAG_RANGE      ? av_color_range_name(av_value)
                       : tag == TAG_CHROMA_LOC ? av_chroma_location_name(av_value)
                       : tag == TAG_TRANSFER   ? av_color_transfer_name(av_value)
                                               : av_color_primaries_name(av_value);
    return name ? name : "invalid";
}

int ff_pixfuse_has_foreign_matrix(const AVFrame *frame)
{
    return is_yuv(ff_pixfuse_sw_format(frame)) && ff_pixfuse_tag_is_set(TAG_MATRIX, frame->colorspace) &&
           !ff_pixfuse_tag_from_av(TAG_MATRIX, frame->colorspace);
}

Tags ff_pixfuse_get_tags(const AVFrame *frame)
{
    return (Tags){
        {frame->colorspace, frame->color_range, frame->chroma_location, frame->color_trc, frame->color_primaries}};
}

void ff_pixfuse_set_tags(AVFrame *frame, const Tags *tags)
{
    frame->colorspace = tags->of[TAG_MATRIX];
    frame->color_range = tags->of[TAG_RANGE];
    frame->chroma_location = tags->of[TAG_CHROMA_LOC];
    frame->color_trc = tags->of[TAG_TRANSFER];
    frame->color_primaries = tags->of[TAG_PRIMARIES];
}

enum AVPixelFormat ff_pixfuse_gbr_format(AVFilterContext *ctx, enum AVPixelFormat format)
{
    const char *depth;
    char name[32];

    if (!av_strstart(av_get_pix_fmt_name(format), "yuv444p", &depth) ||
        filter_is_uploader(filter_upstream(ctx, filter_is_uploader)))
        return AV_PIX_FMT_NONE;
    snprintf(name, sizeof(name), "gbrp%s", depth);
    return av_get_pix_fmt(name);
}

pixfuse_desc ff_pixfuse_desc(enum AVPixelFormat format, int width, int height, const Tags *tags)
{
    const char *name = av_get_pix_fmt_name(format);
    return (pixfuse_desc){
        .format = name ? pixfuse_format_from_name(name) : PIXFUSE_FORMAT_NONE,
        .width = width,
        .height = height,
        .matrix = ff_pixfuse_tag_from_av(TAG_MATRIX, tags->of[TAG_MATRIX]),
        .range = ff_pixfuse_tag_from_av(TAG_RANGE, tags->of[TAG_RANGE]),
        .chroma_loc = ff_pixfuse_tag_from_av(TAG_CHROMA_LOC, tags->of[TAG_CHROMA_LOC]),
        .transfer = ff_pixfuse_tag_from_av(TAG_TRANSFER, tags->of[TAG_TRANSFER]),
        .primaries = ff_pixfuse_tag_from_av(TAG_PRIMARIES, tags->of[TAG_PRIMARIES]),
    };
}

int ff_pixfuse_describe_frame(AVFilterContext *ctx, const AVFrame *frame, int *warned, pixfuse_desc *desc)
{
    enum AVPixelFormat format = ff_pixfuse_sw_format(frame);
    Tags tags = ff_pixfuse_get_tags(frame);

    if (is_yuv(format) && frame->colorspace == AVCOL_SPC_RGB) {
        const enum AVPixelFormat gbr = frame->hw_frames_ctx ? ff_pixfuse_gbr_format(ctx, format) : AV_PIX_FMT_NONE;
        if (gbr != AV_PIX_FMT_NONE) {
            format = gbr;
        } else {
            tags.of[TAG_MATRIX] = AVCOL_SPC_UNSPECIFIED;
            av_log_once(ctx, AV_LOG_WARNING, AV_LOG_TRACE, warned,
                        "These %s frames are tagged gbr, which is no YUV matrix, so they count as untagged; "
                        "setparams=colorspace= sets the real one\n",
                        av_get_pix_fmt_name(format));
        }
    }
    *desc = ff_pixfuse_desc(format, frame->width, frame->height, &tags);
    if (desc->format)
        return 0;
    av_log(ctx, AV_LOG_ERROR, "Unsupported format: %s; use one such as nv12, p010, yuva420p or bgra\n",
           av_get_pix_fmt_name(format));
    return AVERROR(ENOSYS);
}

pixfuse_planes ff_pixfuse_planes(const AVFrame *frame)
{
    pixfuse_planes planes;
    for (int i = 0; i < 4; i++) {
        planes.data[i] = frame->data[i];
        planes.pitch[i] = frame->linesize[i];
    }
    return planes;
}

int ff_pixfuse_error(AVFilterContext *ctx, const pixfuse_error *error)
{
    av_log(ctx, AV_LOG_ERROR, "%s\n", error->message);
    switch (error->status) {
    case PIXFUSE_ERROR_INVALID: return AVERROR(EINVAL);
    case PIXFUSE_ERROR_UNSUPPORTED: return AVERROR(ENOSYS);
    case PIXFUSE_ERROR_MEMORY: return AVERROR(ENOMEM);
    default: return AVERROR_EXTERNAL;
    }
}

static const AVCUDADeviceContext *device_of(const AVBufferRef *pool)
{
    return ff_pixfuse_frames(pool)->device_ctx->hwctx;
}

AVBufferRef *ff_pixfuse_input_pool(AVFilterContext *ctx)
{
    AVBufferRef *pool = ff_filter_link(ctx->inputs[0])->hw_frames_ctx;
    if (!pool)
        av_log(ctx, AV_LOG_ERROR, "The input has no CUDA frames context; put hwupload_cuda before this filter\n");
    return pool;
}

int ff_pixfuse_is_beside(const AVFrame *frame, const AVBufferRef *pool)
{
    return frame->hw_frames_ctx && device_of(frame->hw_frames_ctx)->cuda_ctx == device_of(pool)->cuda_ctx &&
           device_of(frame->hw_frames_ctx)->stream == device_of(pool)->stream;
}

int ff_pixfuse_check_frame(AVFilterContext *ctx, const AVFrame *frame, const AVBufferRef *pool)
{
    if (frame->format != AV_PIX_FMT_CUDA || !frame->hw_frames_ctx ||
        ff_pixfuse_frames(frame->hw_frames_ctx)->format != AV_PIX_FMT_CUDA) {
        av_log(ctx, AV_LOG_ERROR, "Got a %s frame with no CUDA frames context; upload it with hwupload_cuda\n",
               (const char *)av_x_if_null(av_get_pix_fmt_name(frame->format), "formatless"));
        return AVERROR(EINVAL);
    }

    if (!ff_pixfuse_is_beside(frame, pool)) {
        av_log(ctx, AV_LOG_ERROR, "Got a frame of another CUDA context or stream; make a new graph for it\n");
        return AVERROR(EINVAL);
    }
    return 0;
}

static int fields_fit(size_t before, size_t after, int size)
{
    return size > 0 && before < (size_t)size && after < (size_t)size - before;
}

int ff_pixfuse_check_crop_fields(AVFilterContext *ctx, const AVFrame *frame)
{
    if (!fields_fit(frame->crop_left, frame->crop_right, frame->width) ||
        !fields_fit(frame->crop_top, frame->crop_bottom, frame->height)) {
        av_log(ctx, AV_LOG_ERROR,
               "Crop fields of left %zu, right %zu, top %zu and bottom %zu leave nothing of a %dx%d frame\n",
               frame->crop_left, frame->crop_right, frame->crop_top, frame->crop_bottom, frame->width, frame->height);
        return AVERROR(EINVAL);
    }
    return 0;
}

void *ff_pixfuse_stream(const AVBufferRef *pool) { return device_of(pool)->stream; }

int ff_pixfuse_context_create(AVFilterContext *ctx, const AVBufferRef *pool, pixfuse_context **context)
{
    pixfuse_error error;

    if (!pixfuse_context_create(device_of(pool)->cuda_ctx, context, &error))
        return 0;
    if (error.status == PIXFUSE_ERROR_UNSUPPORTED && !filter_is(ctx, "overlay_cursor_cuda,xstack_cuda"))
        av_strlcatf(error.message, sizeof(error.message), "; FFmpeg's own filter, %s_stock, runs on older cards",
                    filter_is(ctx, "tonemap_cuda,multiscale_cuda") ? "scale_cuda" : ctx->filter->name);
    return ff_pixfuse_error(ctx, &error);
}

int ff_pixfuse_pool_create(AVFilterContext *ctx, const AVBufferRef *sibling, enum AVPixelFormat format, int width,
                           int height, AVBufferRef **pool)
{
    *pool = av_hwframe_ctx_alloc(ff_pixfuse_frames(sibling)->device_ref);
    if (!*pool)
        return AVERROR(ENOMEM);

    AVHWFramesContext *frames = ff_pixfuse_frames(*pool);
    frames->format = AV_PIX_FMT_CUDA;
    frames->sw_format = format;
    frames->width = width;
    frames->height = height;

    const int ret = av_hwframe_ctx_init(*pool);
    if (ret < 0) {
        av_log(ctx, AV_LOG_ERROR, "FFmpeg cannot make %dx%d %s CUDA frames: %s%s\n", width, height,
               av_get_pix_fmt_name(format), av_err2str(ret),
               ret == AVERROR(EINVAL) ? "; it holds about 268 million pixels or 2 GiB, so pick a smaller size" : "");
        av_buffer_unref(pool);
    }
    return ret;
}

/* Applications often give the graph their decoder's frames context. NVDEC's has buffers with no memory behind them. */
int ff_pixfuse_pool_serves(AVBufferRef *pool, int width, int height, AVFrame *frame)
{
    const int serves = av_hwframe_get_buffer(pool, frame, 0) >= 0 && frame->data[0] && frame->width >= width &&
                       frame->height >= height;
    av_frame_unref(frame);
    return serves;
}

int ff_pixfuse_pool_get(AVFilterContext *ctx, AVBufferRef *pool, AVFrame *frame)
{
    const AVHWFramesContext *frames = ff_pixfuse_frames(pool);
    const int ret = av_hwframe_get_buffer(pool, frame, 0);
    if (ret < 0)
        av_log(ctx, AV_LOG_ERROR, "No memory for a %dx%d %s frame on the GPU; free some, or pick a smaller size\n",
               frames->width, frames->height, av_get_pix_fmt_name(frames->sw_format));
    return ret;
}

int ff_pixfuse_pool_get_like(AVFilterContext *ctx, AVBufferRef *pool, const AVFrame *like, AVFrame *frame)
{
    const AVHWFramesContext *room = ff_pixfuse_frames(pool), *own = ff_pixfuse_frames(like->hw_frames_ctx);
    if (like->width > room->width || like->height > room->height || own->sw_format != room->sw_format) {
        av_log(ctx, AV_LOG_ERROR, "Got a %dx%d %s frame on a link for %dx%d %s; make a new graph for it\n", like->width,
               like->height, av_get_pix_fmt_name(own->sw_format), room->width, room->height,
               av_get_pix_fmt_name(room->sw_format));
        return AVERROR(EINVAL);
    }

    const int ret = ff_pixfuse_pool_get(ctx, pool, frame);
    frame->width = like->width;
    frame->height = like->height;
    return ret;
}

void ff_pixfuse_swap_pictures(AVFrame *a, AVFrame *b)
{
    for (int i = 0; i < AV_NUM_DATA_POINTERS; i++) {
        FFSWAP(AVBufferRef *, a->buf[i], b->buf[i]);
        FFSWAP(uint8_t *, a->data[i], b->data[i]);
        FFSWAP(int, a->linesize[i], b->linesize[i]);
    }
    FFSWAP(AVBufferRef *, a->hw_frames_ctx, b->hw_frames_ctx);
    FFSWAP(int, a->width, b->width);
    FFSWAP(int, a->height, b->height);
}
