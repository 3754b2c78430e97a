#include "cases.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <span>

#include "picture.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

namespace bench {
namespace {

constexpr std::array interp_names{"bicubic", "nearest", "bilinear", "lanczos", "spline36", "area"};

constexpr std::array light_names{"", ",pq", ",pq-kept", ",to-pq"};

pixfuse_format own_format(AVPixelFormat format) { return pixfuse_format_from_name(av_get_pix_fmt_name(format)); }

bool is_rgb(AVPixelFormat format) { return av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_RGB; }

bool is_full(AVPixelFormat format)
{
    const std::string_view name = av_get_pix_fmt_name(format);
    return is_rgb(format) || name.starts_with("yuvj") || name.starts_with("gray");
}

int even(double size) { return std::max(2, static_cast<int>(size / 2) * 2); }

std::string label(const Picture &picture)
{
    const std::string lines = std::to_string(picture.height);
    return std::string(pixfuse_format_name(own_format(picture.format))) + "@" +
           (picture.width * 9 == picture.height * 16 ? lines + "p" : std::to_string(picture.width) + "x" + lines);
}

Case named(Case c)
{
    const bool resamples = (c.rotate ? c.out.height : c.out.width) != c.in.width - 2 * c.crop;
    c.name = label(c.in) + (c.crop ? ",crop" : "") + light_names[int(c.light)] + (c.top_left ? ",topleft" : "") +
             (c.rotate ? ",rotate" : "") + (c.linear_light ? ",linear" : "") + ":" + label(c.out) +
             (resamples ? std::string(",") + interp_names[c.interp] : "");
    return c;
}

// mt19937 is the same everywhere, and the standard's distributions are not.
struct Dice {
    std::mt19937 roll;

    double between(double low, double high) { return low + (high - low) * static_cast<double>(roll() % 1000) / 1000; }
    auto one_of(const auto &list) { return list[roll() % list.size()]; }
};

constexpr std::array swept_interps{PIXFUSE_INTERP_BICUBIC, PIXFUSE_INTERP_BICUBIC, PIXFUSE_INTERP_BILINEAR,
                                   PIXFUSE_INTERP_LANCZOS};

// Sizes, ratios from 1:4 to 8:1, crops and formats that users might pick.
void add_sweep(std::vector<Case> &all, int shrink)
{
    constexpr std::array inputs{AV_PIX_FMT_NV12,    AV_PIX_FMT_NV12, AV_PIX_FMT_NV12,    AV_PIX_FMT_P010,
                                AV_PIX_FMT_YUV420P, AV_PIX_FMT_BGRA, AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUYV422};
    constexpr std::array outputs{AV_PIX_FMT_NV12, AV_PIX_FMT_NV12, AV_PIX_FMT_YUV420P, AV_PIX_FMT_BGRA,
                                 AV_PIX_FMT_RGB24};
    constexpr int count = 32;
    Dice dice{std::mt19937(2160)};

    for (int i = 0; i < count; i++) {
        const double ratio = std::exp2(-2 + 5.0 * i / (count - 1));
        const double larger = dice.between(1280, 4096) / shrink, aspect = dice.between(1.3, 2.4);
        const double width = ratio > 1 ? larger : larger * ratio;

        Case c{"sweep", "", {dice.one_of(inputs), even(width), even(width / aspect)}, {}};
        c.crop = i % 3 == 1 ? even(c.in.height * dice.between(0.02, 0.15)) : 0;
        c.out = {dice.roll() % 2 && c.in.format != AV_PIX_FMT_YUYV422 ? c.in.format : dice.one_of(outputs),
                 even((c.in.width - 2 * c.crop) / ratio + 1.99), even((c.in.height - 2 * c.crop) / ratio + 1.99)};
        c.interp = dice.one_of(swept_interps);
        all.push_back(named(c));
    }
}

// Every format that FFmpeg shares with the library, once as the input, at ratios from 1:8 to 64:1.
void add_wide_sweep(std::vector<Case> &all, int shrink)
{
    std::vector<AVPixelFormat> inputs, outputs;
    for (const AVPixFmtDescriptor *layout = nullptr; (layout = av_pix_fmt_desc_next(layout));) {
        const AVPixelFormat format = av_pix_fmt_desc_get_id(layout);
        if (own_format(format) == PIXFUSE_FORMAT_NONE)
            continue;
        inputs.push_back(format);
        if (!(layout->flags & AV_PIX_FMT_FLAG_BAYER))
            outputs.push_back(format);
    }
    Dice dice{std::mt19937(64)};
    for (const AVPixelFormat format : inputs) {
        const double ratio = std::exp2(dice.between(-3, 6));
        const double larger = dice.between(1280, 4096) / shrink, aspect = dice.between(1.3, 1.8);
        const double width = ratio > 1 ? larger : larger * ratio;
        Case c{"wide", "", {format, even(width), even(width / aspect)}, {}};
        c.out = {dice.roll() % 2 && std::ranges::count(outputs, format) ? format : dice.one_of(outputs),
                 even(c.in.width / ratio + 1.99), even(c.in.height / ratio + 1.99)};
        c.interp = dice.one_of(swept_interps);
        c.linear_light = dice.roll() % 4 == 0;
        all.push_back(named(c));
    }
}

} // namespace

Picture sized(AVPixelFormat format, int lines, int shrink)
{
    return {format, even(lines * 16.0 / 9 / shrink), even(static_cast<double>(lines) / shrink)};
}

double bytes_of(const Picture &picture)
{
    return av_image_get_buffer_size(picture.format, picture.width, picture.height, 1);
}

std::string Case::options(bool stock) const
{
    std::string text = std::string(stock ? "scale_cuda_stock=" : "scale_cuda=") + std::to_string(out.width) + ":" +
                       std::to_string(out.height) + ":format=" + av_get_pix_fmt_name(out.format) +
                       ":interp_algo=" + interp_names[interp];
    if (interp == PIXFUSE_INTERP_BICUBIC)
        text += ":param=0.6";
    if (rotate)
        text += ":rotate=" + std::to_string(rotate);
    if (linear_light)
        text += ":linear_light=1";
    if (bayer_bits)
        text += ":bayer_bits=" + std::to_string(bayer_bits);
    if (light == Light::tone_mapped)
        text += ":tonemap=bt2390:out_transfer=bt709:out_primaries=bt709:out_color_matrix=bt709";
    if (light == Light::linear_to_pq)
        text += ":out_transfer=smpte2084:out_primaries=bt2020:out_color_matrix=bt2020";
    if (group == "wide") // as config() has them, whatever the formats would choose
        text += is_rgb(out.format)
                    ? ":dither=none"
                    : ":dither=none:out_color_matrix=bt709:out_range=" + std::string(is_full(out.format) ? "pc" : "tv");
    return text;
}

// It does not zoom a crop, has an illegal access where only the width changes, and refuses more than 256 taps.
bool Case::stock_can() const
{
    constexpr std::array formats{AV_PIX_FMT_NV12, AV_PIX_FMT_P010, AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV444P,
                                 AV_PIX_FMT_BGRA};
    return std::ranges::count(formats, in.format) && std::ranges::count(formats, out.format) &&
           is_rgb(in.format) == is_rgb(out.format) && !crop && !rotate && light == Light::sdr && !linear_light &&
           (in.width == out.width) == (in.height == out.height) && in.width <= 32 * out.width;
}

double Case::bytes() const { return bytes_of({in.format, in.width - 2 * crop, in.height - 2 * crop}) + bytes_of(out); }

lavfi::Frame Case::input() const
{
    lavfi::Frame frame = lavfi::picture(in.format, in.width, in.height);
    for (int y = 0; bayer_bits && y < in.height; y++)
        for (uint16_t &site :
             std::span(reinterpret_cast<uint16_t *>(frame->data[0] + ptrdiff_t{y} * frame->linesize[0]), in.width))
            site >>= 16 - bayer_bits;
    frame->crop_left = frame->crop_right = frame->crop_top = frame->crop_bottom = crop;
    if (!is_rgb(in.format)) {
        frame->colorspace = light == Light::sdr ? AVCOL_SPC_BT709 : AVCOL_SPC_BT2020_NCL;
        frame->color_range = is_full(in.format) ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    }
    if (light == Light::linear_to_pq) {
        frame->color_trc = AVCOL_TRC_LINEAR;
        frame->color_primaries = AVCOL_PRI_BT709;
    } else if (light != Light::sdr) {
        frame->color_trc = AVCOL_TRC_SMPTE2084;
        frame->color_primaries = AVCOL_PRI_BT2020;
    }
    if (top_left)
        frame->chroma_location = AVCHROMA_LOC_TOPLEFT;
    return frame;
}

pixfuse_config Case::config() const
{
    const auto describe = [](const Picture &picture) {
        pixfuse_desc desc{};
        desc.format = own_format(picture.format);
        desc.width = picture.width;
        desc.height = picture.height;
        desc.matrix = is_rgb(picture.format) ? PIXFUSE_MATRIX_UNSPECIFIED : PIXFUSE_MATRIX_BT709;
        desc.range = is_full(picture.format) ? PIXFUSE_RANGE_FULL : PIXFUSE_RANGE_LIMITED;
        return desc;
    };
    pixfuse_config config{};
    config.src = describe(in);
    config.dst = describe(out);
    config.crop_x = config.crop_y = crop;
    config.crop_w = in.width - 2 * crop;
    config.crop_h = in.height - 2 * crop;
    config.interp = interp;
    config.rotate = rotate;
    config.linear_light = linear_light;
    config.bayer_bits = bayer_bits;
    const auto hdr10 = [](pixfuse_desc &desc) {
        desc.matrix = PIXFUSE_MATRIX_BT2020_NCL;
        desc.transfer = PIXFUSE_TRANSFER_PQ;
        desc.primaries = PIXFUSE_PRIMARIES_BT2020;
    };
    if (light == Light::tone_mapped || light == Light::pq)
        hdr10(config.src);
    if (light == Light::pq || light == Light::linear_to_pq)
        hdr10(config.dst);
    if (light == Light::tone_mapped) {
        config.dst.transfer = PIXFUSE_TRANSFER_BT1886;
        config.dst.primaries = PIXFUSE_PRIMARIES_BT709;
    }
    if (light == Light::linear_to_pq) {
        config.src.transfer = PIXFUSE_TRANSFER_LINEAR;
        config.src.primaries = PIXFUSE_PRIMARIES_BT709;
    }
    if (top_left)
        config.src.chroma_loc = PIXFUSE_CHROMA_TOPLEFT;
    return config;
}

std::vector<Case> cases(int shrink)
{
    constexpr auto nv12 = AV_PIX_FMT_NV12, p010 = AV_PIX_FMT_P010, bgra = AV_PIX_FMT_BGRA, rgb24 = AV_PIX_FMT_RGB24,
                   bayer = AV_PIX_FMT_BAYER_RGGB8;
    constexpr auto bilinear = PIXFUSE_INTERP_BILINEAR, lanczos = PIXFUSE_INTERP_LANCZOS;
    std::vector<Case> all;
    const auto make = [&](const char *group, AVPixelFormat from, int from_lines, AVPixelFormat to, int to_lines,
                          pixfuse_interp interp = PIXFUSE_INTERP_BICUBIC) {
        return Case{group, "", sized(from, from_lines, shrink), sized(to, to_lines, shrink), interp};
    };
    const auto add = [&](auto... arguments) { all.push_back(named(make(arguments...))); };

    add("resample", nv12, 2160, nv12, 1080);
    add("resample", nv12, 2160, nv12, 1080, lanczos);
    add("resample", nv12, 2160, nv12, 1080, bilinear);
    add("resample", nv12, 2160, nv12, 720);
    add("resample", nv12, 2160, nv12, 360, lanczos);
    add("resample", nv12, 1080, nv12, 720);
    add("resample", nv12, 1080, nv12, 2160);
    add("resample", p010, 2160, nv12, 1080);
    add("resample", p010, 4320, p010, 2160);
    add("resample", bgra, 2160, bgra, 1080);
    add("resample", bgra, 2160, nv12, 1080);
    add("resample", nv12, 1080, AV_PIX_FMT_GBRPF32, 360, bilinear);

    add("other", nv12, 720, nv12, 2160, lanczos);
    add("other", AV_PIX_FMT_UYVY422, 2160, nv12, 1080);

    for (const auto &[from, to] : {std::pair{p010, nv12},
                                   {nv12, AV_PIX_FMT_YUV420P},
                                   {nv12, bgra},
                                   {bgra, nv12},
                                   {nv12, rgb24},
                                   {AV_PIX_FMT_UYVY422, nv12},
                                   {bayer, nv12}})
        add("same-size", from, 2160, to, 2160);

    for (const auto &[from, to] : {std::pair{bgra, AV_PIX_FMT_YUV420P}, {bayer, rgb24}, {nv12, AV_PIX_FMT_GBRPF32}})
        add("formats", from, 2160, to, 2160);

    for (const bool top_left : {false, true})
        for (const int lines : {1080, 2160}) {
            Case c = make("hdr", p010, 2160, nv12, lines);
            c.light = Light::tone_mapped;
            c.top_left = top_left;
            all.push_back(named(c));
        }
    for (const AVPixelFormat format : {nv12, bgra}) {
        Case c = make("rotate", format, 2160, format, 2160);
        c.rotate = 90;
        std::swap(c.out.width, c.out.height);
        all.push_back(named(c));
    }

    for (const int lines : {720, 1080, 1440, 2160, 2880, 4320})
        add("growth", nv12, lines, nv12, lines / 2);
    add_sweep(all, shrink);

    // These have a stage before resampling, floats, or a very large ratio.
    const auto staged = [&](AVPixelFormat from, AVPixelFormat to, bool linear = false, Light light = Light::sdr) {
        Case c = make("staged", from, 2160, to, 1080);
        c.linear_light = linear;
        c.light = light;
        c.bayer_bits = from == AV_PIX_FMT_BAYER_RGGB16 ? 12 : 0;
        all.push_back(named(c));
    };
    staged(nv12, nv12, true);
    staged(p010, p010, true, Light::pq);
    staged(bayer, nv12);
    staged(AV_PIX_FMT_BAYER_RGGB16, nv12);
    staged(AV_PIX_FMT_YUVA420P, AV_PIX_FMT_YUVA420P);
    staged(AV_PIX_FMT_X2RGB10, p010);
    staged(AV_PIX_FMT_RGBAF16, p010, false, Light::linear_to_pq);
    staged(AV_PIX_FMT_RGBA64, AV_PIX_FMT_RGBA64);
    staged(AV_PIX_FMT_GBRPF32, AV_PIX_FMT_GBRPF32);
    add("staged", AV_PIX_FMT_GBRPF32, 1080, nv12, 2160);
    add("staged", nv12, 2160, nv12, 36, lanczos);

    add_wide_sweep(all, shrink);
    return all;
}

} // namespace bench
