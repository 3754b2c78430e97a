#include "picture.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

extern "C" {
#include <libavutil/adler32.h>
#include <libavutil/imgutils.h>
}

namespace lavfi {
namespace {

// Rows repeat after this many, which makes large pictures quickly. It is prime, so that no tile height divides it.
constexpr int period = 251;

// From 0 to 65535.
uint32_t sample(int x, int y, int component, bool is_chroma, uint32_t &noise)
{
    noise = noise * 1664525 + 1013904223;
    const int slope = std::abs((x * (3 + component) + y * 5 + component * 300) % 1024 - 512) * 64;
    const int edge = (x / 37 + y / 23 + component) % 3 == 0 ? 16384 : 0;
    const auto value = static_cast<uint32_t>(6144 + slope + edge) + (noise >> 21);
    return is_chroma ? 16384 + value / 2 : value;
}

// Floats run from 0 to 1. No sample is small enough to be a denormal half.
uint32_t code_of(uint32_t sample, const AVPixFmtDescriptor &layout, int component)
{
    const int depth = layout.comp[component].depth;
    if (!(layout.flags & AV_PIX_FMT_FLAG_FLOAT))
        return sample >> (16 - depth);
    const auto single = std::bit_cast<uint32_t>(static_cast<float>(sample) / 65536);
    return depth == 32 ? single : (single >> 13) - ((127 - 15) << 10);
}

int rows_of(const AVFrame &host, int plane)
{
    const AVPixFmtDescriptor &format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(host.format));
    return plane == 1 || plane == 2 ? AV_CEIL_RSHIFT(host.height, format.log2_chroma_h) : host.height;
}

uint8_t *row_of(const AVFrame &host, int plane, int y)
{
    return host.data[plane] + ptrdiff_t{y} * host.linesize[plane];
}

} // namespace

Frame picture(AVPixelFormat format, int width, int height, uint32_t seed)
{
    Frame frame = host_frame(format, width, height);
    std::memset(frame->buf[0]->data, 0, frame->buf[0]->size);

    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    if (layout->flags & AV_PIX_FMT_FLAG_BAYER)
        layout = av_pix_fmt_desc_get(layout->comp[0].step == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_GRAY16);

    std::vector<uint32_t> line(width);
    for (int c = 0; c < layout->nb_components; c++) {
        const bool is_chroma = (c == 1 || c == 2) && !(layout->flags & AV_PIX_FMT_FLAG_RGB);
        const int samples = is_chroma ? AV_CEIL_RSHIFT(width, layout->log2_chroma_w) : width;
        for (int y = 0; y < std::min(period, rows_of(*frame, layout->comp[c].plane)); y++) {
            for (int x = 0; x < samples; x++)
                line[x] = code_of(sample(x, y, c, is_chroma, seed), *layout, c);
            av_write_image_line2(line.data(), frame->data, frame->linesize, layout, 0, y, c, samples, 4);
        }
    }
    for (int plane = 0; frame->data[plane]; plane++)
        for (int y = period; y < rows_of(*frame, plane); y++)
            std::memcpy(row_of(*frame, plane, y), row_of(*frame, plane, y - period), frame->linesize[plane]);
    return frame;
}

uint32_t checksum(const AVFrame &host)
{
    AVAdler sum = 1;
    for (int plane = 0; host.data[plane]; plane++) {
        const int bytes = av_image_get_linesize(static_cast<AVPixelFormat>(host.format), host.width, plane);
        for (int y = 0; y < rows_of(host, plane); y++)
            sum = av_adler32_update(sum, row_of(host, plane, y), bytes);
    }
    return sum;
}

pixfuse_desc describe(const AVFrame &host)
{
    pixfuse_desc desc{};
    desc.format = pixfuse_format_from_name(av_get_pix_fmt_name(static_cast<AVPixelFormat>(host.format)));
    desc.width = host.width;
    desc.height = host.height;
    return desc;
}

pixfuse_planes planes_of(const AVFrame &frame)
{
    pixfuse_planes planes{};
    std::copy_n(frame.data, 4, planes.data);
    std::copy_n(frame.linesize, 4, planes.pitch);
    return planes;
}

} // namespace lavfi
