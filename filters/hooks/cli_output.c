#include "cli.h"

#include <math.h>

#include <pixfuse.h>

#include "../common/compat.h"
#include "../common/filter_kinds.h"

#include "libavutil/display.h"
#include "libavutil/hwcontext.h"

/* Its encoder takes any format, but the muxer only these. */
static const char y4m_formats[] = "yuv420p|yuv422p|yuv444p|yuv411p|yuvj420p|yuvj422p|yuvj444p|yuva444p|"
                                  "yuv420p10|yuv422p10|yuv444p10|yuv420p12|yuv422p12|yuv444p12|"
                                  "yuv420p16|yuv422p16|yuv444p16|gray|gray10|gray12|gray16";

static int uploads_to_cuda(AVFilterContext *hwupload)
{
    uint8_t *derived = NULL;
    if (!hwupload->hw_device_ctx || av_opt_get(hwupload, "derive_device", AV_OPT_SEARCH_CHILDREN, &derived) < 0)
        return 0;
    const enum AVHWDeviceType type = *derived ? av_hwdevice_find_type_by_name((const char *)derived)
                                              : ((AVHWDeviceContext *)hwupload->hw_device_ctx->data)->type;
    av_free(derived);
    return type == AV_HWDEVICE_TYPE_CUDA;
}

static int decides_device(const AVFilterContext *filter)
{
    return filter_is_cuda(filter) || filter_is(filter, "hwdownload") || filter->filter->flags & AVFILTER_FLAG_HWDEVICE;
}

/* Formats are not negotiated yet, but only a few filters move frames on or off a device. */
static int gives_cuda_frames(AVFilterContext *last)
{
    AVFilterContext *filter = filter_upstream(last, decides_device);

    if (filter_is(filter, "hwupload"))
        return uploads_to_cuda(filter);
    return filter_is(filter, "buffer") ? filter_format(filter, "pix_fmt") == AV_PIX_FMT_CUDA : filter_is_cuda(filter);
}

static int takes_cuda_frames(const AVCodec *encoder)
{
    const enum AVPixelFormat *taken = NULL;

    avcodec_get_supported_config(NULL, encoder, AV_CODEC_CONFIG_PIX_FORMAT, 0, (const void **)&taken, NULL);
    while (taken && *taken != AV_PIX_FMT_NONE && *taken != AV_PIX_FMT_CUDA)
        taken++;
    return taken && *taken == AV_PIX_FMT_CUDA;
}

/* Where -pix_fmt can be had without a download, it moves from `format` to `output`. */
static int needs_download(CudaOutput *output, int *format)
{
    if (*format == AV_PIX_FMT_NONE)
        return !takes_cuda_frames(output->encoder) &&
               !(output->encoder->id == AV_CODEC_ID_WRAPPED_AVFRAME && av_match_name(output->muxer, "null"));

    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(*format);
    if (desc->flags & AV_PIX_FMT_FLAG_HWACCEL)
        return 0;
    if (output->is_open || !takes_cuda_frames(output->encoder) || !pixfuse_format_from_name(desc->name))
        return 1;
    output->on_gpu = desc->name;
    *format = AV_PIX_FMT_CUDA;
    return 0;
}

/* These formats cannot name a matrix, so every viewer reads them as BT.601. */
static int is_always_bt601(enum AVCodecID codec)
{
    return codec == AV_CODEC_ID_MJPEG || codec == AV_CODEC_ID_LJPEG || codec == AV_CODEC_ID_AMV ||
           codec == AV_CODEC_ID_WEBP || codec == AV_CODEC_ID_VP8;
}

static void warn_of_lost_rotation(const CudaOutput *output, AVFilterContext *last)
{
    const int32_t *matrix = filter_pending_rotation(last);

    if (matrix && fabs(av_display_rotation_get(matrix)) >= 1 &&
        !av_match_name(output->muxer, "null,mp4,mov,ipod,3gp,3g2,ismv,f4v,psp,avif,dash,matroska,webm"))
        av_log(NULL, AV_LOG_WARNING,
               "The video is stored turned, ffmpeg does not turn CUDA frames, and %s output may lose the rotation; "
               "scale_cuda=rotate=auto turns it upright\n",
               output->muxer);
}

int cuda_output_convert(CudaOutput *output, ChainEnd end, CudaOutputTarget target)
{
    const int is_first = !output->is_open;
    if (!output->encoder || !avfilter_get_by_name("scale_cuda"))
        return 0;

    const int is_cuda = gives_cuda_frames(*end.filter);
    int resize = target.may_resize && (*target.width || *target.height);
    const int download = is_cuda && (target.may_convert || resize) && avfilter_get_by_name("hwdownload") &&
                         needs_download(output, target.format);
    output->is_open = 1;

    if (is_first)
        warn_of_lost_rotation(output, *end.filter);
    if (is_first && target.may_convert && *target.matrix == AVCOL_SPC_UNSPECIFIED &&
        is_always_bt601(output->encoder->id) &&
        (is_cuda || filter_is_converter(filter_upstream(*end.filter, filter_is_converter))))
        *target.matrix = AVCOL_SPC_BT470BG;

    if (COMPAT_ENCODER_FOLLOWS_SIZE && *target.format == AV_PIX_FMT_CUDA && !output->size_asked && !output->on_gpu)
        resize = 0;
    if (!is_cuda || !(resize || download || output->on_gpu || filter_has_pending_crop(*end.filter)))
        return 0;

    char options[128] = "w=iw:h=ih";
    if (resize)
        snprintf(options, sizeof(options), "w=%d:h=%d", *target.width, *target.height);
    if (output->on_gpu)
        av_strlcatf(options, sizeof(options), ":format=%s", output->on_gpu);
    *target.width = *target.height = 0;

    /* libavfilter picks the download's format among the encoder's, and then gives it to this scale_cuda. */
    int ret = cuda_chain_append(end, "scale_cuda", options);
    if (ret >= 0 && download)
        ret = cuda_chain_append(end, "hwdownload", NULL);
    if (ret >= 0 && download && *target.format == AV_PIX_FMT_NONE && av_match_name(output->muxer, "yuv4mpegpipe"))
        ret = cuda_chain_append(end, "format", y4m_formats);
    return ret;
}
