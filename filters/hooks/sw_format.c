#include "sw_format.h"

#include "../common/convert_options.h"
#include "../common/filter_kinds.h"
#include "link.h"
#include "upload.h"

#include "libavfilter/formats.h"

/* ---- Formats that lose nothing ---- */

typedef enum Model { MODEL_GRAY, MODEL_YUV, MODEL_RGB } Model;

/* What a format can hold. */
typedef struct Capacity {
    Model model;
    int bits, is_float, has_alpha, chroma_shift_x, chroma_shift_y;
} Capacity;

static Capacity capacity_of(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);
    Capacity capacity = {
        .model = desc->nb_components < 3 ? MODEL_GRAY : MODEL_YUV,
        .bits = depth_of(format),
        .is_float = has_flag(format, AV_PIX_FMT_FLAG_FLOAT),
        .has_alpha = has_flag(format, AV_PIX_FMT_FLAG_ALPHA),
        .chroma_shift_x = desc->log2_chroma_w,
        .chroma_shift_y = desc->log2_chroma_h,
    };

    if (has_flag(format, AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_XYZ))
        capacity.model = MODEL_RGB;
    return capacity;
}

static int holds(enum AVPixelFormat carrier, enum AVPixelFormat format)
{
    if (has_flag(carrier, AV_PIX_FMT_FLAG_HWACCEL | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_XYZ | AV_PIX_FMT_FLAG_BAYER))
        return 0;
    const Capacity room = capacity_of(carrier), need = capacity_of(format);

    /* scale_cuda has no gray with alpha, and no integers of more than 16 bits. RGBA and floats stand in for them. */
    const int model_fits = room.model == need.model || (need.model == MODEL_GRAY && need.has_alpha && is_rgb(carrier));
    const int type_fits = room.is_float == need.is_float || (room.is_float && need.bits > 16);
    const int range_fits = !is_yuvj(carrier) || is_yuvj(format);
    return model_fits && type_fits && range_fits && room.bits >= need.bits && room.has_alpha >= need.has_alpha &&
           room.chroma_shift_x <= need.chroma_shift_x && room.chroma_shift_y <= need.chroma_shift_y;
}

int ff_format_is_writable(enum AVPixelFormat format)
{
    return pixfuse_format_from_name(av_get_pix_fmt_name(format)) && !has_flag(format, AV_PIX_FMT_FLAG_BAYER);
}

static enum AVPixelFormat nearer(enum AVPixelFormat best, enum AVPixelFormat other, enum AVPixelFormat format)
{
    return av_find_best_pix_fmt_of_2(best, other, format, has_flag(format, AV_PIX_FMT_FLAG_ALPHA), NULL);
}

enum AVPixelFormat ff_format_carrier(enum AVPixelFormat format, const AVFilterFormats *list)
{
    enum AVPixelFormat best[2] = {AV_PIX_FMT_NONE, AV_PIX_FMT_NONE}; /* packed, and planar */

    if (list ? ff_formats_contain(list, format) : ff_format_is_writable(format))
        return format;
    for (int other = 0; other < AV_PIX_FMT_NB; other++)
        if (av_pix_fmt_desc_get(other) && (list ? ff_formats_contain(list, other) : ff_format_is_writable(other)) &&
            holds(other, format)) {
            const int planar = has_flag(other, AV_PIX_FMT_FLAG_PLANAR);
            best[planar] = nearer(best[planar], other, format);
        }

    /* swscale copies planes exactly, but may take planar RGB to packed by way of YUV. */
    if (best[1] != AV_PIX_FMT_NONE && has_flag(format, AV_PIX_FMT_FLAG_PLANAR))
        return best[1];
    return best[1] == AV_PIX_FMT_NONE ? best[0] : nearer(best[0], best[1], format);
}

/* ---- The format on a link ---- */

/* Whether the link's frames reach something that may count on the `stock` format: an encoder, an application, one of
 * FFmpeg's CUDA filters, or a download in just that format. `depth` ends the walk in a graph with a loop. */
static int needs_stock_format(const AVFilterLink *link, enum AVPixelFormat stock, unsigned depth)
{
    const AVFilterContext *filter = link->dst;

    if (filter_is(filter, "hwdownload"))
        return filter->outputs[0]->format == stock;
    if (filter_is_converter(filter)) {
        if (ff_convert_options(filter)->format != AV_PIX_FMT_NONE)
            return 0;
    } else if (!filter_takes_any_frame(filter) || !depth) {
        return 1;
    }

    for (unsigned i = 0; depth && i < filter->nb_outputs; i++)
        if (filter->outputs[i]->type == AVMEDIA_TYPE_VIDEO && needs_stock_format(filter->outputs[i], stock, depth - 1))
            return 1;
    return 0;
}

enum AVPixelFormat ff_converter_output_format(const AVFilterLink *outlink, enum AVPixelFormat input)
{
    const AVFilterContext *converter = outlink->src;
    const ConvertOptions *options = ff_convert_options(converter);

    if (options->format != AV_PIX_FMT_NONE)
        return options->format;
    if (options->config.depth != PIXFUSE_DEPTH_NONE)
        return options->config.depth == PIXFUSE_DEPTH_PACK ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_GRAYF32;
    if (input == AV_PIX_FMT_NONE)
        return input;

    const enum AVPixelFormat stock = ff_upload_narrow_format(converter->inputs[0]);
    if (stock == AV_PIX_FMT_NONE && !filter_is_automatic(converter))
        return input;
    if (stock != AV_PIX_FMT_NONE && needs_stock_format(outlink, stock, converter->graph->nb_filters))
        return stock;
    const enum AVPixelFormat carrier = ff_format_carrier(input, NULL);
    return carrier != AV_PIX_FMT_NONE ? carrier : input;
}

static enum AVPixelFormat sw_format(const AVFilterLink *link, unsigned depth)
{
    const AVFilterContext *filter = link->src;

    if (filter_is(filter, "buffer") && ff_buffersrc_pool(filter))
        return ff_pixfuse_frames(ff_buffersrc_pool(filter))->sw_format;
    if (!filter->nb_inputs || !depth || filter->inputs[0]->format == AV_PIX_FMT_NONE)
        return AV_PIX_FMT_NONE;

    const AVFilterLink *inlink = filter->inputs[0];
    const enum AVPixelFormat input = has_flag(inlink->format, AV_PIX_FMT_FLAG_HWACCEL)
                                         ? sw_format(inlink, depth - 1)
                                         : ff_repacked_format(inlink->format);
    if (filter_is_converter(filter))
        return ff_converter_output_format(link, input);
    if (filter_is(filter, "chromakey_cuda"))
        return AV_PIX_FMT_YUVA420P;
    const enum AVPixelFormat asked = filter_format(filter, "format");
    return asked != AV_PIX_FMT_NONE ? asked : input;
}

enum AVPixelFormat ff_link_sw_format(const AVFilterLink *link) { return sw_format(link, link->src->graph->nb_filters); }

/* ---- Negotiation ---- */

static int is_cuda_download(const AVFilterLink *link)
{
    return filter_is(link->src, "hwdownload") && link->src->inputs[0]->format == AV_PIX_FMT_CUDA;
}

int ff_link_awaits_sw_format(const AVFilterLink *link)
{
    return is_cuda_download(link) && ff_link_sw_format(link->src->inputs[0]) == AV_PIX_FMT_NONE;
}

void ff_link_choose_transfer_format(AVFilterLink *link, const AVFilterLink *ref)
{
    AVFilterFormats *list = link->incfg.formats;
    enum AVPixelFormat source = AV_PIX_FMT_NONE;

    if (is_cuda_download(link))
        source = ff_link_sw_format(link->src->inputs[0]);
    else if (ref && ref->type == AVMEDIA_TYPE_VIDEO && ff_upload_is_wide(link->dst))
        source = ref->format;
    if (source == AV_PIX_FMT_NONE || has_flag(source, AV_PIX_FMT_FLAG_HWACCEL))
        return;

    /* Where something must be lost, FFmpeg's own scores decide what, as they would for software frames. */
    enum AVPixelFormat best = ff_format_carrier(source, list);
    if (best == AV_PIX_FMT_NONE)
        for (unsigned i = 0; i < list->nb_formats; i++)
            best = nearer(best, list->formats[i], source);
    list->formats[0] = best;
    list->nb_formats = 1;
}
