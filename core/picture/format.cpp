#include "core/picture/format.hpp"

#include <algorithm>
#include <string_view>

#include "core/runtime/error.hpp"

namespace pixfuse {
namespace {

using enum Model;
using Components = std::array<Component, 4>;

constexpr bool high = true; // samples lie in their word's high bits

// `order` has a letter for each word, in memory order, and a space between planes.
constexpr Components layout(std::string_view order, int word_bits, int bits, bool in_high_bits = false)
{
    Components components{};
    for (int plane = 0; !order.empty(); plane++) {
        const std::string_view words = order.substr(0, order.find(' '));
        for (const char letter : words) {
            const size_t channel =
                std::min(std::string_view("YUVA").find(letter), std::string_view("RGB").find(letter));
            components[channel] = {plane, int(words.find(letter)) * word_bits + (in_high_bits ? word_bits - bits : 0),
                                   int(words.size()) * word_bits / int(std::count(words.begin(), words.end(), letter)),
                                   bits};
        }
        order.remove_prefix(std::min(words.size() + 1, order.size()));
    }
    return components;
}

// Three 10-bit fields in a 32-bit word, with green in the middle.
constexpr Components tens(int red_offset, int blue_offset, Component rest)
{
    return {{{0, red_offset, 32, 10}, {0, 10, 32, 10}, {0, blue_offset, 32, 10}, rest}};
}

constexpr Format formats[] = {
    {PIXFUSE_FORMAT_YUV420P, "yuv420p", yuv, 1, 1, layout("Y U V", 8, 8)},
    {PIXFUSE_FORMAT_YUV422P, "yuv422p", yuv, 1, 0, layout("Y U V", 8, 8)},
    {PIXFUSE_FORMAT_YUV444P, "yuv444p", yuv, 0, 0, layout("Y U V", 8, 8)},
    {PIXFUSE_FORMAT_YUVJ420P, "yuvj420p", yuv, 1, 1, layout("Y U V", 8, 8), Format::full_range},
    {PIXFUSE_FORMAT_YUVJ422P, "yuvj422p", yuv, 1, 0, layout("Y U V", 8, 8), Format::full_range},
    {PIXFUSE_FORMAT_YUVJ444P, "yuvj444p", yuv, 0, 0, layout("Y U V", 8, 8), Format::full_range},
    {PIXFUSE_FORMAT_YUVA420P, "yuva420p", yuv, 1, 1, layout("Y U V A", 8, 8)},
    {PIXFUSE_FORMAT_YUVA444P, "yuva444p", yuv, 0, 0, layout("Y U V A", 8, 8)},
    {PIXFUSE_FORMAT_YUV420P10, "yuv420p10", yuv, 1, 1, layout("Y U V", 16, 10)},
    {PIXFUSE_FORMAT_YUV422P10, "yuv422p10", yuv, 1, 0, layout("Y U V", 16, 10)},
    {PIXFUSE_FORMAT_YUV444P10, "yuv444p10", yuv, 0, 0, layout("Y U V", 16, 10)},
    {PIXFUSE_FORMAT_YUV420P12, "yuv420p12", yuv, 1, 1, layout("Y U V", 16, 12)},
    {PIXFUSE_FORMAT_YUV422P12, "yuv422p12", yuv, 1, 0, layout("Y U V", 16, 12)},
    {PIXFUSE_FORMAT_YUV444P12, "yuv444p12", yuv, 0, 0, layout("Y U V", 16, 12)},
    {PIXFUSE_FORMAT_YUV420P16, "yuv420p16", yuv, 1, 1, layout("Y U V", 16, 16)},
    {PIXFUSE_FORMAT_YUV422P16, "yuv422p16", yuv, 1, 0, layout("Y U V", 16, 16)},
    {PIXFUSE_FORMAT_YUV444P16, "yuv444p16", yuv, 0, 0, layout("Y U V", 16, 16)},
    {PIXFUSE_FORMAT_YUV444P10MSB, "yuv444p10msb", yuv, 0, 0, layout("Y U V", 16, 10, high)},
    {PIXFUSE_FORMAT_YUV444P12MSB, "yuv444p12msb", yuv, 0, 0, layout("Y U V", 16, 12, high)},
    {PIXFUSE_FORMAT_NV12, "nv12", yuv, 1, 1, layout("Y UV", 8, 8)},
    {PIXFUSE_FORMAT_NV21, "nv21", yuv, 1, 1, layout("Y VU", 8, 8)},
    {PIXFUSE_FORMAT_NV16, "nv16", yuv, 1, 0, layout("Y UV", 8, 8)},
    {PIXFUSE_FORMAT_NV24, "nv24", yuv, 0, 0, layout("Y UV", 8, 8)},
    {PIXFUSE_FORMAT_P010, "p010", yuv, 1, 1, layout("Y UV", 16, 10, high)},
    {PIXFUSE_FORMAT_P012, "p012", yuv, 1, 1, layout("Y UV", 16, 12, high)},
    {PIXFUSE_FORMAT_P016, "p016", yuv, 1, 1, layout("Y UV", 16, 16, high)},
    {PIXFUSE_FORMAT_P210, "p210", yuv, 1, 0, layout("Y UV", 16, 10, high)},
    {PIXFUSE_FORMAT_P212, "p212", yuv, 1, 0, layout("Y UV", 16, 12, high)},
    {PIXFUSE_FORMAT_P216, "p216", yuv, 1, 0, layout("Y UV", 16, 16, high)},
    {PIXFUSE_FORMAT_P410, "p410", yuv, 0, 0, layout("Y UV", 16, 10, high)},
    {PIXFUSE_FORMAT_P416, "p416", yuv, 0, 0, layout("Y UV", 16, 16, high)},
    {PIXFUSE_FORMAT_YUYV422, "yuyv422", yuv, 1, 0, layout("YUYV", 8, 8)},
    {PIXFUSE_FORMAT_UYVY422, "uyvy422", yuv, 1, 0, layout("UYVY", 8, 8)},
    {PIXFUSE_FORMAT_YVYU422, "yvyu422", yuv, 1, 0, layout("YVYU", 8, 8)},
    {PIXFUSE_FORMAT_Y210, "y210", yuv, 1, 0, layout("YUYV", 16, 10, high)},
    {PIXFUSE_FORMAT_RGB24, "rgb24", rgb, 0, 0, layout("RGB", 8, 8)},
    {PIXFUSE_FORMAT_BGR24, "bgr24", rgb, 0, 0, layout("BGR", 8, 8)},
    {PIXFUSE_FORMAT_RGBA, "rgba", rgb, 0, 0, layout("RGBA", 8, 8)},
    {PIXFUSE_FORMAT_BGRA, "bgra", rgb, 0, 0, layout("BGRA", 8, 8)},
    {PIXFUSE_FORMAT_ARGB, "argb", rgb, 0, 0, layout("ARGB", 8, 8)},
    {PIXFUSE_FORMAT_ABGR, "abgr", rgb, 0, 0, layout("ABGR", 8, 8)},
    {PIXFUSE_FORMAT_RGB0, "rgb0", rgb, 0, 0, layout("RGBA", 8, 8), Format::padded},
    {PIXFUSE_FORMAT_BGR0, "bgr0", rgb, 0, 0, layout("BGRA", 8, 8), Format::padded},
    {PIXFUSE_FORMAT_0RGB, "0rgb", rgb, 0, 0, layout("ARGB", 8, 8), Format::padded},
    {PIXFUSE_FORMAT_0BGR, "0bgr", rgb, 0, 0, layout("ABGR", 8, 8), Format::padded},
    {PIXFUSE_FORMAT_RGB48, "rgb48", rgb, 0, 0, layout("RGB", 16, 16)},
    {PIXFUSE_FORMAT_BGR48, "bgr48", rgb, 0, 0, layout("BGR", 16, 16)},
    {PIXFUSE_FORMAT_RGBA64, "rgba64", rgb, 0, 0, layout("RGBA", 16, 16)},
    {PIXFUSE_FORMAT_BGRA64, "bgra64", rgb, 0, 0, layout("BGRA", 16, 16)},
    {PIXFUSE_FORMAT_X2RGB10, "x2rgb10", rgb, 0, 0, tens(20, 0, {0, 30, 32, 2}), Format::padded},
    {PIXFUSE_FORMAT_X2BGR10, "x2bgr10", rgb, 0, 0, tens(0, 20, {0, 30, 32, 2}), Format::padded},
    {PIXFUSE_FORMAT_GBRP, "gbrp", rgb, 0, 0, layout("G B R", 8, 8)},
    {PIXFUSE_FORMAT_GBRAP, "gbrap", rgb, 0, 0, layout("G B R A", 8, 8)},
    {PIXFUSE_FORMAT_GBRP10, "gbrp10", rgb, 0, 0, layout("G B R", 16, 10)},
    {PIXFUSE_FORMAT_GBRP12, "gbrp12", rgb, 0, 0, layout("G B R", 16, 12)},
    {PIXFUSE_FORMAT_GBRP16, "gbrp16", rgb, 0, 0, layout("G B R", 16, 16)},
    {PIXFUSE_FORMAT_GBRP10MSB, "gbrp10msb", rgb, 0, 0, layout("G B R", 16, 10, high)},
    {PIXFUSE_FORMAT_GBRP12MSB, "gbrp12msb", rgb, 0, 0, layout("G B R", 16, 12, high)},
    {PIXFUSE_FORMAT_GBRPF32, "gbrpf32", rgb, 0, 0, layout("G B R", 32, 32), Format::floating},
    {PIXFUSE_FORMAT_GBRAPF32, "gbrapf32", rgb, 0, 0, layout("G B R A", 32, 32), Format::floating},
    {PIXFUSE_FORMAT_GBRPF16, "gbrpf16", rgb, 0, 0, layout("G B R", 16, 16), Format::floating},
    {PIXFUSE_FORMAT_RGBF32, "rgbf32", rgb, 0, 0, layout("RGB", 32, 32), Format::floating},
    {PIXFUSE_FORMAT_RGBAF32, "rgbaf32", rgb, 0, 0, layout("RGBA", 32, 32), Format::floating},
    {PIXFUSE_FORMAT_RGBAF16, "rgbaf16", rgb, 0, 0, layout("RGBA", 16, 16), Format::floating},
    {PIXFUSE_FORMAT_GRAYF32, "grayf32", gray, 0, 0, layout("Y", 32, 32), Format::floating},
    {PIXFUSE_FORMAT_GRAY, "gray", gray, 0, 0, layout("Y", 8, 8)},
    {PIXFUSE_FORMAT_GRAY10, "gray10", gray, 0, 0, layout("Y", 16, 10)},
    {PIXFUSE_FORMAT_GRAY12, "gray12", gray, 0, 0, layout("Y", 16, 12)},
    {PIXFUSE_FORMAT_GRAY16, "gray16", gray, 0, 0, layout("Y", 16, 16)},
    {PIXFUSE_FORMAT_BAYER_RGGB8, "bayer_rggb8", bayer, 0, 0, layout("Y", 8, 8), 0, 0},
    {PIXFUSE_FORMAT_BAYER_BGGR8, "bayer_bggr8", bayer, 0, 0, layout("Y", 8, 8), 0, 3},
    {PIXFUSE_FORMAT_BAYER_GRBG8, "bayer_grbg8", bayer, 0, 0, layout("Y", 8, 8), 0, 1},
    {PIXFUSE_FORMAT_BAYER_GBRG8, "bayer_gbrg8", bayer, 0, 0, layout("Y", 8, 8), 0, 2},
    {PIXFUSE_FORMAT_BAYER_RGGB16, "bayer_rggb16", bayer, 0, 0, layout("Y", 16, 16), 0, 0},
    {PIXFUSE_FORMAT_BAYER_BGGR16, "bayer_bggr16", bayer, 0, 0, layout("Y", 16, 16), 0, 3},
    {PIXFUSE_FORMAT_BAYER_GRBG16, "bayer_grbg16", bayer, 0, 0, layout("Y", 16, 16), 0, 1},
    {PIXFUSE_FORMAT_BAYER_GBRG16, "bayer_gbrg16", bayer, 0, 0, layout("Y", 16, 16), 0, 2},
    {PIXFUSE_FORMAT_BGRF32, "bgrf32", rgb, 0, 0, layout("BGR", 32, 32), Format::floating},
    {PIXFUSE_FORMAT_BGRAF32, "bgraf32", rgb, 0, 0, layout("BGRA", 32, 32), Format::floating},
    {PIXFUSE_FORMAT_RGB210, "rgb210", rgb, 0, 0, tens(0, 20, {0, 31, 32, 1}), Format::rgb210 | Format::rotated},
    {PIXFUSE_FORMAT_SURFACE_RGBA, "surface_rgba", rgb, 0, 0, layout("RGBA", 8, 8), Format::surface},
    {PIXFUSE_FORMAT_SURFACE_F32, "surface_f32", gray, 0, 0, layout("Y", 32, 32), Format::surface | Format::floating},
    {PIXFUSE_FORMAT_YUVA422P, "yuva422p", yuv, 1, 0, layout("Y U V A", 8, 8)},
    {PIXFUSE_FORMAT_YUVA420P10, "yuva420p10", yuv, 1, 1, layout("Y U V A", 16, 10)},
    {PIXFUSE_FORMAT_YUVA422P10, "yuva422p10", yuv, 1, 0, layout("Y U V A", 16, 10)},
    {PIXFUSE_FORMAT_YUVA444P10, "yuva444p10", yuv, 0, 0, layout("Y U V A", 16, 10)},
    {PIXFUSE_FORMAT_YUVA422P12, "yuva422p12", yuv, 1, 0, layout("Y U V A", 16, 12)},
    {PIXFUSE_FORMAT_YUVA444P12, "yuva444p12", yuv, 0, 0, layout("Y U V A", 16, 12)},
    {PIXFUSE_FORMAT_YUVA420P16, "yuva420p16", yuv, 1, 1, layout("Y U V A", 16, 16)},
    {PIXFUSE_FORMAT_YUVA422P16, "yuva422p16", yuv, 1, 0, layout("Y U V A", 16, 16)},
    {PIXFUSE_FORMAT_YUVA444P16, "yuva444p16", yuv, 0, 0, layout("Y U V A", 16, 16)},
    {PIXFUSE_FORMAT_GBRAP10, "gbrap10", rgb, 0, 0, layout("G B R A", 16, 10)},
    {PIXFUSE_FORMAT_GBRAP12, "gbrap12", rgb, 0, 0, layout("G B R A", 16, 12)},
    {PIXFUSE_FORMAT_GBRAP16, "gbrap16", rgb, 0, 0, layout("G B R A", 16, 16)},
    {PIXFUSE_FORMAT_GBRAPF16, "gbrapf16", rgb, 0, 0, layout("G B R A", 16, 16), Format::floating},
    {PIXFUSE_FORMAT_GRAYF16, "grayf16", gray, 0, 0, layout("Y", 16, 16), Format::floating},
    {PIXFUSE_FORMAT_RGBF16, "rgbf16", rgb, 0, 0, layout("RGB", 16, 16), Format::floating},
    {PIXFUSE_FORMAT_RGB210_UNROTATED, "rgb210_unrotated", rgb, 0, 0, tens(0, 20, {0, 31, 32, 1}), Format::rgb210},
    {PIXFUSE_FORMAT_BGRF16, "bgrf16", rgb, 0, 0, layout("BGR", 16, 16), Format::floating},
    {PIXFUSE_FORMAT_GBRPBF16, "gbrpbf16", rgb, 0, 0, layout("G B R", 16, 16), Format::floating | Format::bfloat},
    {PIXFUSE_FORMAT_RGBBF16, "rgbbf16", rgb, 0, 0, layout("RGB", 16, 16), Format::floating | Format::bfloat},
    {PIXFUSE_FORMAT_BGRBF16, "bgrbf16", rgb, 0, 0, layout("BGR", 16, 16), Format::floating | Format::bfloat},
    {PIXFUSE_FORMAT_GRAYBF16, "graybf16", gray, 0, 0, layout("Y", 16, 16), Format::floating | Format::bfloat},
};

static_assert(
    [] {
        int id = 0;
        return std::all_of(std::begin(formats), std::end(formats), [&](const Format &row) { return row.id == ++id; });
    }(),
    "the rows must follow the order of pixfuse_format");

} // namespace

int Format::planes() const
{
    int count = 0;
    for (const Component &component : components)
        count = std::max(count, component.plane + 1);
    return count;
}

int Format::channels_in(int plane) const
{
    return int(std::ranges::count_if(components, [&](const Component &own) { return own.bits && own.plane == plane; }));
}

size_t Format::row_bytes(int plane, int width) const
{
    size_t bytes = 0;
    for (int c = 0; c < 4; c++)
        if (components[c].plane == plane)
            bytes = std::max(bytes, size_t(ceil_shift(width, shift_x(c))) * components[c].step_bits / 8);
    return bytes;
}

int Format::rows(int plane, int height) const { return ceil_shift(height, shift_y(plane)); }

double Format::bytes_per_pixel() const
{
    constexpr int side = 8;
    double bytes = 0;
    for (int plane = 0; plane < planes(); plane++)
        bytes += double(row_bytes(plane, side)) * rows(plane, side);
    return bytes / (side * side);
}

const Format *find_format(pixfuse_format id)
{
    return id > 0 && size_t(id) <= std::size(formats) ? &formats[id - 1] : nullptr;
}

const Format &format_of(pixfuse_format id)
{
    const Format *format = find_format(id);
    PIXFUSE_REQUIRE(format, "format %d is not a pixfuse_format", int(id));
    return *format;
}

} // namespace pixfuse

const char *pixfuse_format_name(pixfuse_format format)
{
    const pixfuse::Format *row = pixfuse::find_format(format);
    return row ? row->name : nullptr;
}

pixfuse_format pixfuse_format_from_name(const char *name)
{
    std::string_view wanted = name ? name : "";
    if (wanted.ends_with("le"))
        wanted.remove_suffix(2);
    for (const pixfuse::Format &row : pixfuse::formats)
        if (wanted == row.name)
            return row.id;
    return PIXFUSE_FORMAT_NONE;
}

int pixfuse_format_planes(pixfuse_format format, int width, int height, size_t row_bytes[4], int rows[4])
{
    const pixfuse::Format *row = pixfuse::find_format(format);
    const bool valid = row && std::min(width, height) >= 1 && std::max(width, height) <= PIXFUSE_MAX_SIZE;
    const int planes = valid ? row->planes() : 0;
    for (int plane = 0; plane < 4; plane++) {
        if (row_bytes)
            row_bytes[plane] = plane < planes ? row->row_bytes(plane, width) : 0;
        if (rows)
            rows[plane] = plane < planes ? row->rows(plane, height) : 0;
    }
    return planes;
}
