#include "layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

namespace pixfuse::reference {
namespace {

// `order` spells the words of each plane, with a space between planes and X for padding.
Layout spell(pixfuse_format format, std::string_view name, std::string_view order, int bits, int subsampling = 444,
             int shift = 0)
{
    const auto has = [](std::string_view text, const char *part) { return text.find(part) != text.npos; };
    Layout l{format, name, Model::rgb, 1, 1, Number::integer, (bits + 7) / 8, bits, {}, {}};
    if (has(order, "Y"))
        l.model = has(order, "U") ? Model::yuv : name.starts_with("bayer") ? Model::bayer : Model::gray;
    l.sub_x = subsampling == 444 ? 1 : 2;
    l.sub_y = subsampling == 420 ? 2 : 1;
    l.number = bits == 32                              ? Number::single
               : has(name, "bf16") && name != "rgbf16" ? Number::bfloat
               : has(name, "f16")                      ? Number::half
                                                       : Number::integer;
    for (int plane = 0; !order.empty(); ++plane) {
        const std::string_view words = order.substr(0, order.find(' '));
        order.remove_prefix(std::min(order.size(), words.size() + 1));
        for (const char letter : words) {
            const auto repeats = static_cast<int>(std::ranges::count(words, letter));
            const int step = static_cast<int>(words.size()) * l.word_bytes / repeats;
            const Component at{plane, step, static_cast<int>(words.find(letter)) * l.word_bytes, shift};
            (letter == 'X' ? l.padding : l.components.at(std::string_view("YUVARGB").find(letter) % 4)) = at;
        }
    }
    return l;
}

// Three 10-bit fields in a 32-bit word.
Layout fields(pixfuse_format format, std::string_view name, int red_shift, int blue_shift)
{
    Layout l{format, name, Model::rgb, 1, 1, Number::integer, 4, 10, {}, {0, 4, 0, 30}};
    l.components = {{{0, 4, 0, red_shift}, {0, 4, 0, 10}, {0, 4, 0, blue_shift}, {}}};
    if (name.starts_with("rgb210")) {
        l.number = Number::rgb210;
        l.bits = 8;
        l.components[alpha] = {0, 4, 0, 31};
        l.padding = {};
    }
    return l;
}

std::vector<Layout> table()
{
    return {
        spell(PIXFUSE_FORMAT_YUV420P, "yuv420p", "Y U V", 8, 420),
        spell(PIXFUSE_FORMAT_YUV422P, "yuv422p", "Y U V", 8, 422),
        spell(PIXFUSE_FORMAT_YUV444P, "yuv444p", "Y U V", 8),
        spell(PIXFUSE_FORMAT_YUVJ420P, "yuvj420p", "Y U V", 8, 420),
        spell(PIXFUSE_FORMAT_YUVJ422P, "yuvj422p", "Y U V", 8, 422),
        spell(PIXFUSE_FORMAT_YUVJ444P, "yuvj444p", "Y U V", 8),
        spell(PIXFUSE_FORMAT_YUVA420P, "yuva420p", "Y U V A", 8, 420),
        spell(PIXFUSE_FORMAT_YUVA444P, "yuva444p", "Y U V A", 8),
        spell(PIXFUSE_FORMAT_YUV420P10, "yuv420p10", "Y U V", 10, 420),
        spell(PIXFUSE_FORMAT_YUV422P10, "yuv422p10", "Y U V", 10, 422),
        spell(PIXFUSE_FORMAT_YUV444P10, "yuv444p10", "Y U V", 10),
        spell(PIXFUSE_FORMAT_YUV420P12, "yuv420p12", "Y U V", 12, 420),
        spell(PIXFUSE_FORMAT_YUV422P12, "yuv422p12", "Y U V", 12, 422),
        spell(PIXFUSE_FORMAT_YUV444P12, "yuv444p12", "Y U V", 12),
        spell(PIXFUSE_FORMAT_YUV420P16, "yuv420p16", "Y U V", 16, 420),
        spell(PIXFUSE_FORMAT_YUV422P16, "yuv422p16", "Y U V", 16, 422),
        spell(PIXFUSE_FORMAT_YUV444P16, "yuv444p16", "Y U V", 16),
        spell(PIXFUSE_FORMAT_YUV444P10MSB, "yuv444p10msb", "Y U V", 10, 444, 6),
        spell(PIXFUSE_FORMAT_YUV444P12MSB, "yuv444p12msb", "Y U V", 12, 444, 4),
        spell(PIXFUSE_FORMAT_NV12, "nv12", "Y UV", 8, 420),
        spell(PIXFUSE_FORMAT_NV21, "nv21", "Y VU", 8, 420),
        spell(PIXFUSE_FORMAT_NV16, "nv16", "Y UV", 8, 422),
        spell(PIXFUSE_FORMAT_NV24, "nv24", "Y UV", 8),
        spell(PIXFUSE_FORMAT_P010, "p010", "Y UV", 10, 420, 6),
        spell(PIXFUSE_FORMAT_P012, "p012", "Y UV", 12, 420, 4),
        spell(PIXFUSE_FORMAT_P016, "p016", "Y UV", 16, 420),
        spell(PIXFUSE_FORMAT_P210, "p210", "Y UV", 10, 422, 6),
        spell(PIXFUSE_FORMAT_P212, "p212", "Y UV", 12, 422, 4),
        spell(PIXFUSE_FORMAT_P216, "p216", "Y UV", 16, 422),
        spell(PIXFUSE_FORMAT_P410, "p410", "Y UV", 10, 444, 6),
        spell(PIXFUSE_FORMAT_P416, "p416", "Y UV", 16),
        spell(PIXFUSE_FORMAT_YUYV422, "yuyv422", "YUYV", 8, 422),
        spell(PIXFUSE_FORMAT_UYVY422, "uyvy422", "UYVY", 8, 422),
        spell(PIXFUSE_FORMAT_YVYU422, "yvyu422", "YVYU", 8, 422),
        spell(PIXFUSE_FORMAT_Y210, "y210", "YUYV", 10, 422, 6),
        spell(PIXFUSE_FORMAT_RGB24, "rgb24", "RGB", 8),
        spell(PIXFUSE_FORMAT_BGR24, "bgr24", "BGR", 8),
        spell(PIXFUSE_FORMAT_RGBA, "rgba", "RGBA", 8),
        spell(PIXFUSE_FORMAT_BGRA, "bgra", "BGRA", 8),
        spell(PIXFUSE_FORMAT_ARGB, "argb", "ARGB", 8),
        spell(PIXFUSE_FORMAT_ABGR, "abgr", "ABGR", 8),
        spell(PIXFUSE_FORMAT_RGB0, "rgb0", "RGBX", 8),
        spell(PIXFUSE_FORMAT_BGR0, "bgr0", "BGRX", 8),
        spell(PIXFUSE_FORMAT_0RGB, "0rgb", "XRGB", 8),
        spell(PIXFUSE_FORMAT_0BGR, "0bgr", "XBGR", 8),
        spell(PIXFUSE_FORMAT_RGB48, "rgb48", "RGB", 16),
        spell(PIXFUSE_FORMAT_BGR48, "bgr48", "BGR", 16),
        spell(PIXFUSE_FORMAT_RGBA64, "rgba64", "RGBA", 16),
        spell(PIXFUSE_FORMAT_BGRA64, "bgra64", "BGRA", 16),
        fields(PIXFUSE_FORMAT_X2RGB10, "x2rgb10", 20, 0),
        fields(PIXFUSE_FORMAT_X2BGR10, "x2bgr10", 0, 20),
        spell(PIXFUSE_FORMAT_GBRP, "gbrp", "G B R", 8),
        spell(PIXFUSE_FORMAT_GBRAP, "gbrap", "G B R A", 8),
        spell(PIXFUSE_FORMAT_GBRP10, "gbrp10", "G B R", 10),
        spell(PIXFUSE_FORMAT_GBRP12, "gbrp12", "G B R", 12),
        spell(PIXFUSE_FORMAT_GBRP16, "gbrp16", "G B R", 16),
        spell(PIXFUSE_FORMAT_GBRP10MSB, "gbrp10msb", "G B R", 10, 444, 6),
        spell(PIXFUSE_FORMAT_GBRP12MSB, "gbrp12msb", "G B R", 12, 444, 4),
        spell(PIXFUSE_FORMAT_GBRPF32, "gbrpf32", "G B R", 32),
        spell(PIXFUSE_FORMAT_GBRAPF32, "gbrapf32", "G B R A", 32),
        spell(PIXFUSE_FORMAT_GBRPF16, "gbrpf16", "G B R", 16),
        spell(PIXFUSE_FORMAT_RGBF32, "rgbf32", "RGB", 32),
        spell(PIXFUSE_FORMAT_RGBAF32, "rgbaf32", "RGBA", 32),
        spell(PIXFUSE_FORMAT_RGBAF16, "rgbaf16", "RGBA", 16),
        spell(PIXFUSE_FORMAT_GRAYF32, "grayf32", "Y", 32),
        spell(PIXFUSE_FORMAT_GRAY, "gray", "Y", 8),
        spell(PIXFUSE_FORMAT_GRAY10, "gray10", "Y", 10),
        spell(PIXFUSE_FORMAT_GRAY12, "gray12", "Y", 12),
        spell(PIXFUSE_FORMAT_GRAY16, "gray16", "Y", 16),
        spell(PIXFUSE_FORMAT_BAYER_RGGB8, "bayer_rggb8", "Y", 8),
        spell(PIXFUSE_FORMAT_BAYER_BGGR8, "bayer_bggr8", "Y", 8),
        spell(PIXFUSE_FORMAT_BAYER_GRBG8, "bayer_grbg8", "Y", 8),
        spell(PIXFUSE_FORMAT_BAYER_GBRG8, "bayer_gbrg8", "Y", 8),
        spell(PIXFUSE_FORMAT_BAYER_RGGB16, "bayer_rggb16", "Y", 16),
        spell(PIXFUSE_FORMAT_BAYER_BGGR16, "bayer_bggr16", "Y", 16),
        spell(PIXFUSE_FORMAT_BAYER_GRBG16, "bayer_grbg16", "Y", 16),
        spell(PIXFUSE_FORMAT_BAYER_GBRG16, "bayer_gbrg16", "Y", 16),
        spell(PIXFUSE_FORMAT_BGRF32, "bgrf32", "BGR", 32),
        spell(PIXFUSE_FORMAT_BGRAF32, "bgraf32", "BGRA", 32),
        fields(PIXFUSE_FORMAT_RGB210, "rgb210", 0, 20),
        spell(PIXFUSE_FORMAT_SURFACE_RGBA, "surface_rgba", "RGBA", 8),
        spell(PIXFUSE_FORMAT_SURFACE_F32, "surface_f32", "Y", 32),
        spell(PIXFUSE_FORMAT_YUVA422P, "yuva422p", "Y U V A", 8, 422),
        spell(PIXFUSE_FORMAT_YUVA420P10, "yuva420p10", "Y U V A", 10, 420),
        spell(PIXFUSE_FORMAT_YUVA422P10, "yuva422p10", "Y U V A", 10, 422),
        spell(PIXFUSE_FORMAT_YUVA444P10, "yuva444p10", "Y U V A", 10),
        spell(PIXFUSE_FORMAT_YUVA422P12, "yuva422p12", "Y U V A", 12, 422),
        spell(PIXFUSE_FORMAT_YUVA444P12, "yuva444p12", "Y U V A", 12),
        spell(PIXFUSE_FORMAT_YUVA420P16, "yuva420p16", "Y U V A", 16, 420),
        spell(PIXFUSE_FORMAT_YUVA422P16, "yuva422p16", "Y U V A", 16, 422),
        spell(PIXFUSE_FORMAT_YUVA444P16, "yuva444p16", "Y U V A", 16),
        spell(PIXFUSE_FORMAT_GBRAP10, "gbrap10", "G B R A", 10),
        spell(PIXFUSE_FORMAT_GBRAP12, "gbrap12", "G B R A", 12),
        spell(PIXFUSE_FORMAT_GBRAP16, "gbrap16", "G B R A", 16),
        spell(PIXFUSE_FORMAT_GBRAPF16, "gbrapf16", "G B R A", 16),
        spell(PIXFUSE_FORMAT_GRAYF16, "grayf16", "Y", 16),
        spell(PIXFUSE_FORMAT_RGBF16, "rgbf16", "RGB", 16),
        fields(PIXFUSE_FORMAT_RGB210_UNROTATED, "rgb210_unrotated", 0, 20),
        spell(PIXFUSE_FORMAT_BGRF16, "bgrf16", "BGR", 16),
        spell(PIXFUSE_FORMAT_GBRPBF16, "gbrpbf16", "G B R", 16),
        spell(PIXFUSE_FORMAT_RGBBF16, "rgbbf16", "RGB", 16),
        spell(PIXFUSE_FORMAT_BGRBF16, "bgrbf16", "BGR", 16),
        spell(PIXFUSE_FORMAT_GRAYBF16, "graybf16", "Y", 16),
    };
}

std::byte *address(const pixfuse_planes &planes, const Component &at, int x, int y)
{
    return static_cast<std::byte *>(planes.data[at.plane]) + y * planes.pitch[at.plane] +
           static_cast<std::ptrdiff_t>(x) * at.step + at.offset;
}

double from_half(std::uint32_t bits)
{
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const int fraction = static_cast<int>(bits & 1023);
    double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31)
        size = fraction != 0 ? NAN : INFINITY;
    return (bits & 0x8000) != 0 ? -size : size;
}

std::uint32_t to_half(double value)
{
    const std::uint32_t sign = std::signbit(value) ? 0x8000 : 0;
    const double size = std::abs(value);
    if (!(size < 65520))
        return sign | (std::isnan(size) ? 0x7e00 : 0x7c00);
    const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
    return sign | ((exponent + 14) * 1024 + static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent))));
}

// It has 8 significant bits.
std::uint32_t to_bfloat(double value)
{
    const int exponent = std::isnormal(value) ? std::max(std::ilogb(value), -126) - 7 : 0;
    return std::bit_cast<std::uint32_t>(
               static_cast<float>(std::ldexp(std::nearbyint(std::ldexp(value, -exponent)), exponent))) >>
           16;
}

} // namespace

std::span<const Layout> layouts()
{
    static const std::vector<Layout> all = table();
    return all;
}

const Layout &layout(pixfuse_format format) { return *std::ranges::find(layouts(), format, &Layout::format); }

int Layout::planes() const { return std::ranges::max(components, {}, &Component::plane).plane + 1; }

int Layout::row_bytes(int plane, int pixels) const
{
    int bytes = 0;
    for (int c = 0; c < 4; ++c)
        if (components[c].plane == plane)
            bytes = std::max(bytes, width(c, pixels) * components[c].step);
    return bytes;
}

int Layout::rows(int plane, int pixels) const
{
    return height(components[1].plane == plane || components[2].plane == plane ? 1 : 0, pixels);
}

std::uint32_t Layout::word(const pixfuse_planes &planes, const Component &at, int x, int y) const
{
    std::uint32_t result = 0;
    std::memcpy(&result, address(planes, at, x, y), word_bytes);
    return result;
}

double Layout::get(const pixfuse_planes &planes, int c, int x, int y) const
{
    const std::uint32_t field = word(planes, components[c], x, y) >> components[c].shift;
    switch (number) {
    case Number::single: return std::bit_cast<float>(field);
    case Number::bfloat: return std::bit_cast<float>(field << 16);
    case Number::half: return from_half(field);
    case Number::integer: return field & max_code();
    case Number::rgb210: break;
    }
    if (c == alpha)
        return field * 255;
    const auto unrotated =
        static_cast<int>(format == PIXFUSE_FORMAT_RGB210 ? (field & 1023) >> 2 | (field & 3) << 8 : field & 1023);
    return unrotated >= 512 ? 0 : std::min(unrotated, 255);
}

void Layout::set(const pixfuse_planes &planes, int c, int x, int y, double value) const
{
    const Component &at = components[c];
    std::uint32_t result = 0;
    if (is_float()) {
        result = number == Number::half     ? to_half(value)
                 : number == Number::bfloat ? to_bfloat(value)
                                            : std::bit_cast<std::uint32_t>(static_cast<float>(value));
    } else {
        auto field = static_cast<std::uint32_t>(std::lround(value));
        std::uint32_t mask = max_code();
        if (number == Number::rgb210) {
            const std::uint32_t rotated = field << 2 | (field & 1023) >> 8;
            field = c == alpha ? field >= 128 : format == PIXFUSE_FORMAT_RGB210 ? rotated : field;
            mask = 1023;
        }
        result = (word(planes, at, x, y) & ~(mask << at.shift)) | (field & mask) << at.shift;
    }
    std::memcpy(address(planes, at, x, y), &result, word_bytes);
}

} // namespace pixfuse::reference
