#include "repack.h"

#include "../common/frames.h"
#include "sw_format.h"

#include "libavutil/mem.h"

enum AVPixelFormat ff_repacked_format(enum AVPixelFormat format)
{
    if (!has_flag(format, AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_BAYER))
        return format;
    const enum AVPixelFormat little_endian =
        has_flag(format, AV_PIX_FMT_FLAG_BE) ? av_pix_fmt_swap_endianness(format) : format;
    const enum AVPixelFormat carrier =
        has_flag(format, AV_PIX_FMT_FLAG_BAYER) ? little_endian : ff_format_carrier(little_endian, NULL);
    return carrier != AV_PIX_FMT_NONE && depth_of(carrier) == depth_of(format) ? carrier : format;
}

/* A Bayer format's descriptor does not describe its samples. They lie as those of gray do. */
static const AVPixFmtDescriptor *layout_of(enum AVPixelFormat format)
{
    if (has_flag(format, AV_PIX_FMT_FLAG_BAYER))
        format = has_flag(format, AV_PIX_FMT_FLAG_BE) ? AV_PIX_FMT_GRAY16BE : AV_PIX_FMT_GRAY16LE;
    return av_pix_fmt_desc_get(format);
}

static void repack(AVFrame *to, const AVFrame *from, uint32_t *row)
{
    const AVPixFmtDescriptor *in = layout_of(from->format), *out = layout_of(to->format);

    for (int y = 0; y < from->height; y++)
        for (int c = 0; c < out->nb_components; c++) {
            /* Gray with alpha gives its first component to R, G and B. */
            const int source = in->nb_components == 2 ? c == 3 : c;
            av_read_image_line2(row, (const uint8_t **)from->data, from->linesize, in, 0, y, source, from->width, 0,
                                sizeof(*row));
            av_write_image_line2(row, to->data, to->linesize, out, 0, y, c, from->width, sizeof(*row));
        }
}

int ff_repack_and_upload(AVFrame *output, const AVFrame *input)
{
    if (output->format != AV_PIX_FMT_CUDA || ff_repacked_format(input->format) == input->format)
        return av_hwframe_transfer_data(output, input, 0);

    AVFrame *repacked = av_frame_alloc();
    uint32_t *row = av_malloc_array(input->width, sizeof(*row));
    int ret = AVERROR(ENOMEM);

    if (repacked && row) {
        repacked->format = ff_repacked_format(input->format);
        repacked->width = input->width;
        repacked->height = input->height;
        ret = av_frame_get_buffer(repacked, 0);
    }
    if (ret >= 0) {
        /* av_write_image_line2() only sets bits. */
        memset(repacked->buf[0]->data, 0, repacked->buf[0]->size);
        repack(repacked, input, row);
        ret = av_hwframe_transfer_data(output, repacked, 0);
    }
    av_free(row);
    av_frame_free(&repacked);
    return ret;
}
