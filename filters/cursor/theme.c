#include "theme.h"

#include <math.h>
#include <string.h>

#include "libavcodec/avcodec.h"
#include "libavutil/file.h"
#include "libavutil/intreadwrite.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#define USUAL_SIZE 24

/* ---- PNG ---- */

static int decode_png(const uint8_t *file, size_t size, AVFrame *frame, CursorWhy *why)
{
    const AVCodec *codec = avcodec_find_decoder(AV_CODEC_ID_PNG);
    if (!codec)
        return ff_cursor_refuse(why, "this FFmpeg has no PNG decoder; build it with zlib, or use an Xcursor file");

    AVCodecContext *decoder = avcodec_alloc_context3(codec);
    AVPacket *packet = av_packet_alloc();
    int ret = decoder && packet ? av_new_packet(packet, (int)size) : AVERROR(ENOMEM);
    if (ret >= 0) {
        memcpy(packet->data, file, size);
        decoder->max_pixels = (int64_t)PIXFUSE_CURSOR_MAX_SIZE * PIXFUSE_CURSOR_MAX_SIZE;
        decoder->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
        ret = avcodec_open2(decoder, codec, NULL);
    }
    if (ret >= 0)
        ret = avcodec_send_packet(decoder, packet);
    if (ret >= 0)
        ret = avcodec_receive_frame(decoder, frame);
    av_packet_free(&packet);
    avcodec_free_context(&decoder);
    return ret >= 0 || ret == AVERROR(ENOMEM) ? ret : ff_cursor_refuse(why, "the PNG is damaged or cut short");
}

/* PNGs decode to gray, RGB or a palette, at 1 to 16 bits, with or without alpha. */
static void read_rgba(const AVFrame *frame, int x, int y, uint8_t rgba[4])
{
    if (frame->format == AV_PIX_FMT_PAL8) {
        const uint32_t argb = ((const uint32_t *)frame->data[1])[frame->data[0][y * frame->linesize[0] + x]];
        AV_WB32(rgba, argb << 8 | argb >> 24);
        return;
    }
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);
    for (int channel = 0; channel < 4; channel++) {
        const int component = channel == 3 ? desc->nb_components - 1 : desc->nb_components < 3 ? 0 : channel;
        const unsigned top = (1U << desc->comp[component].depth) - 1;
        uint16_t value = top;
        if (channel < 3 || desc->flags & AV_PIX_FMT_FLAG_ALPHA)
            av_read_image_line(&value, (const uint8_t **)frame->data, frame->linesize, desc, x, y, component, 1, 0);
        rgba[channel] = (value * 255 + top / 2) / top;
    }
}

static int load_png(CursorTheme *theme, const uint8_t *file, size_t size, CursorWhy *why)
{
    if (size >= 24 && FFMAX(AV_RB32(file + 16), AV_RB32(file + 20)) > PIXFUSE_CURSOR_MAX_SIZE)
        return ff_cursor_refuse(why, "it is %" PRIu32 "x%" PRIu32 ", and the limit is %d a side", AV_RB32(file + 16),
                                AV_RB32(file + 20), PIXFUSE_CURSOR_MAX_SIZE);

    AVFrame *frame = av_frame_alloc();
    int ret = frame ? decode_png(file, size, frame, why) : AVERROR(ENOMEM);
    if (ret >= 0) {
        theme->pixels = av_malloc_array(frame->height, (size_t)frame->width * 4);
        theme->images = av_mallocz(sizeof(CursorImage));
        ret = theme->pixels && theme->images ? 1 : AVERROR(ENOMEM);
    }
    if (ret >= 0) {
        uint8_t *rgba = theme->pixels;
        for (int y = 0; y < frame->height; y++)
            for (int x = 0; x < frame->width; x++, rgba += 4)
                read_rgba(frame, x, y, rgba);
        theme->images->shape = (pixfuse_cursor_shape){
            .format = PIXFUSE_CURSOR_RGBA, .width = frame->width, .height = frame->height, .data = theme->pixels};
    }
    av_frame_free(&frame);
    return ret;
}

/* ---- Files ---- */

/* Gives the number of images. */
static int load_bytes(CursorTheme *theme, const uint8_t *file, size_t size, CursorWhy *why)
{
    if (size > CURSOR_FILE_MAX_BYTES)
        return ff_cursor_refuse(why, "it is larger than %d MiB", CURSOR_FILE_MAX_BYTES >> 20);
    if (size >= 4 && !memcmp(file, "\x89PNG", 4))
        return load_png(theme, file, size, why);
    if (size < 4 || memcmp(file, "Xcur", 4) != 0)
        return ff_cursor_refuse(why, "%s", size ? "it is neither a PNG nor an Xcursor file" : "it is empty");
    /* A copy, since a mapping would fault if the theme were updated during a recording. */
    theme->pixels = av_memdup(file, size);
    return theme->pixels ? ff_cursor_xcursor_parse(theme->pixels, size, &theme->images, why) : AVERROR(ENOMEM);
}

int ff_cursor_theme_load(CursorTheme *theme, const char *path, CursorWhy *why)
{
    *theme = (CursorTheme){0};
    uint8_t *file;
    size_t size;
    int ret = ff_cursor_map_file(path, &file, &size, why);
    if (ret < 0)
        return ret;
    ret = theme->count = load_bytes(theme, file, size, why);
    av_file_unmap(file, size);
    if (ret < 0)
        ff_cursor_theme_free(theme);
    return FFMIN(ret, 0);
}

void ff_cursor_theme_free(CursorTheme *theme)
{
    av_free(theme->pixels);
    av_free(theme->images);
    *theme = (CursorTheme){0};
}

/* ---- The arrow ---- */

/* From a point to the arrow's outline at size 24; negative inside. */
static double arrow_distance(double x, double y)
{
    static const double corners[][2] = {{0.5, 0},     {0.5, 19.2}, {5, 15.2},   {7.7, 21.6},
                                        {12.1, 19.7}, {9.4, 13.6}, {14.9, 13.4}};
    const int count = FF_ARRAY_ELEMS(corners);
    double nearest = INFINITY;
    int inside = 0;
    for (int i = 0; i < count; i++) {
        const double *a = corners[i], *b = corners[(i + 1) % count];
        const double ex = b[0] - a[0], ey = b[1] - a[1], px = x - a[0], py = y - a[1];
        const double along = av_clipd((px * ex + py * ey) / (ex * ex + ey * ey), 0, 1);
        const double dx = px - along * ex, dy = py - along * ey;
        nearest = fmin(nearest, dx * dx + dy * dy);
        inside ^= (y < a[1]) != (y < b[1]) && px < py * ex / ey;
    }
    return inside ? -sqrt(nearest) : sqrt(nearest);
}

/* Black with a white rim, so that it shows on anything. */
int ff_cursor_theme_arrow(CursorTheme *theme)
{
    enum { SIZES = 3, WIDTH = 16, ZOOMS_SQUARED = 1 + 4 + 16 };
    *theme = (CursorTheme){av_malloc((size_t)ZOOMS_SQUARED * WIDTH * USUAL_SIZE * 4),
                           av_calloc(SIZES, sizeof(CursorImage)), SIZES};
    if (!theme->pixels || !theme->images) {
        ff_cursor_theme_free(theme);
        return AVERROR(ENOMEM);
    }

    uint8_t *pixel = theme->pixels;
    for (int i = 0; i < SIZES; i++) {
        const int zoom = 1 << i, width = WIDTH * zoom, height = USUAL_SIZE * zoom;
        theme->images[i] = (CursorImage){.shape = {.width = width, .height = height, .data = pixel},
                                         .hot_x = zoom,
                                         .hot_y = zoom,
                                         .nominal_size = height};
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++, pixel += 4) {
                const double outside = zoom * arrow_distance((x + 0.5) / zoom - 0.5, (y + 0.5) / zoom - 0.5);
                const long alpha = lrint(255 * av_clipd(0.5 - outside, 0, 1));
                const long black = lrint(255 * av_clipd(0.5 - outside - 1.1 * zoom, 0, 1));
                pixel[0] = pixel[1] = pixel[2] = alpha - black;
                pixel[3] = alpha;
            }
    }
    return 0;
}

/* ---- Choosing ---- */

const CursorImage *ff_cursor_theme_pick(const CursorTheme *theme, int size, double zoom, int64_t time_ms,
                                        double *texel_size)
{
    const CursorImage *first = theme->images, *const end = first + theme->count;
    *texel_size = 1;
    if (!first->nominal_size)
        return first;

    if (!size) {
        size = first->nominal_size;
        for (const CursorImage *image = first; image < end; image++)
            if (abs(image->nominal_size - USUAL_SIZE) < abs(size - USUAL_SIZE))
                size = image->nominal_size;
    }

    /* Shrinking looks better than enlarging: take the smallest that is large enough, or else the largest. */
    const double wanted = size * zoom - 0.01;
    for (const CursorImage *image = first; image < end; image++)
        if (first->nominal_size < wanted ? image->nominal_size > first->nominal_size
                                         : image->nominal_size >= wanted && image->nominal_size < first->nominal_size)
            first = image;
    *texel_size = (double)size / first->nominal_size;

    int64_t period = 0;
    for (const CursorImage *image = first; image < end; image++)
        period += image->nominal_size == first->nominal_size ? image->delay_ms : 0;
    int64_t left = period ? (time_ms % period + period) % period : 0;
    for (const CursorImage *image = first; image < end; image++)
        if (image->nominal_size == first->nominal_size && (left -= image->delay_ms) < 0)
            return image;
    return first;
}
