#include <algorithm>
#include <cmath>

#include "core/picture/config.hpp"
#include "core/picture/format.hpp"
#include "core/runtime/error.hpp"

namespace pixfuse {
namespace {

// Far inside a float's range, so that no gain or offset made from these overflows.
constexpr double largest_value = 1e12;

void check_tags(const pixfuse_config &c, const Format &src, const Format &dst)
{
    PIXFUSE_REQUIRE(dst.model != Model::bayer && !dst.is(Format::rgb210),
                    "%s can only be read; pick another output format", dst.name);
    PIXFUSE_REQUIRE(!dst.is_rgb() || c.dst.matrix <= PIXFUSE_MATRIX_RGB,
                    "%s is RGB and cannot use matrix %s; drop the matrix or pick a YUV format", dst.name,
                    name_of(c.dst.matrix));
    PIXFUSE_REQUIRE(dst.model != Model::yuv || c.dst.matrix != PIXFUSE_MATRIX_RGB,
                    "%s is YUV and cannot use matrix rgb; pick a YUV matrix or an RGB format", dst.name);
    PIXFUSE_REQUIRE(src.model != Model::yuv || c.src.matrix != PIXFUSE_MATRIX_RGB,
                    "the source is %s but has matrix rgb; state its real matrix, or describe it as planar RGB",
                    src.name);
    PIXFUSE_REQUIRE(!dst.is(Format::full_range) || c.dst.range != PIXFUSE_RANGE_LIMITED,
                    "%s is always full range; drop the limited range or pick a format without the j", dst.name);
}

void check_bayer(const pixfuse_config &c, const Format &src)
{
    check_enum("", "debayer", c.debayer, PIXFUSE_DEBAYER_BILINEAR);
    for (const float gain : c.wb_gains)
        check_range("a white balance gain (wb_gains)", gain, 0, 1024);
    if (src.model != Model::bayer)
        return;
    PIXFUSE_REQUIRE(std::min(c.src.width, c.src.height) >= 2,
                    "a Bayer picture of %dx%d lacks a colour; the least is 2x2", c.src.width, c.src.height);
    if (c.bayer_bits)
        check_range("bayer_bits", c.bayer_bits, 8, src.depth());
    check_range("black_level", c.black_level, 0, (1 << (c.bayer_bits ? c.bayer_bits : src.depth())) - 2);
}

void check_depth(const pixfuse_config &c, const Format &src, const Format &dst)
{
    check_enum("", "depth", c.depth, PIXFUSE_DEPTH_UNPACK);
    const bool pack = c.depth == PIXFUSE_DEPTH_PACK;
    const Format &metres = pack ? src : dst;
    const Format &packed = pack ? dst : src;
    PIXFUSE_REQUIRE(!c.depth || (metres.model == Model::gray && metres.is(Format::floating) &&
                                 (packed.id == PIXFUSE_FORMAT_GRAY16 || packed.id == PIXFUSE_FORMAT_YUV420P)),
                    "depth=%s cannot take %s to %s; metres are grayf32, and packed depth is gray16 or yuv420p",
                    pack ? "pack" : "unpack", src.name, dst.name);
}

void check_tone_mapping(const pixfuse_config &c, const Format &src)
{
    check_enum("", "tonemap", c.tonemap, PIXFUSE_TONEMAP_NONE);
    check_enum("", "tonemap_mode", c.tonemap_mode, PIXFUSE_TONEMAP_MODE_ITP);
    check_range("tonemap_param", c.tonemap_param, 0, 1000);
    check_range("desat", c.desat, 0, 1000);
    if (c.tonemap_mode)
        PIXFUSE_REQUIRE(c.tonemap != PIXFUSE_TONEMAP_AUTO && c.tonemap != PIXFUSE_TONEMAP_BT2446A,
                        "the tonemap %s has no tonemap_mode", name_of(c.tonemap));
    else
        PIXFUSE_REQUIRE(
            c.tonemap <= PIXFUSE_TONEMAP_BT2446A && c.tonemap_param == 0 && c.desat == 0,
            "tonemap_param, desat and the curves linear, gamma and none are Jellyfin's; set a tonemap_mode");

    const pixfuse_transfer from = c.dolby_vision ? PIXFUSE_TRANSFER_PQ : c.src.transfer;
    if (c.target_peak != 0) {
        check_range("target_peak, in nits,", c.target_peak, 100, 10000);
        PIXFUSE_REQUIRE((c.dst.transfer ? c.dst.transfer : from) == PIXFUSE_TRANSFER_PQ && !c.depth,
                        "target_peak is for PQ output; other transfers have a peak of their own");
    }
    PIXFUSE_REQUIRE(!c.peak_detect || c.tonemap == PIXFUSE_TONEMAP_AUTO, "peak_detect needs the tonemap auto, not %s",
                    name_of(c.tonemap));
    if (c.peak_detect && is_hdr(from) && !src.has_plain_codes())
        fail(PIXFUSE_ERROR_UNSUPPORTED, "peak_detect cannot measure %s; convert it to a format such as p010 first",
             src.name);
}

void check_lut_and_dolby_vision(const pixfuse_config &c, const Format &src)
{
    PIXFUSE_REQUIRE(!c.lut || !(c.dolby_vision || c.linear_light || c.target_peak != 0 || c.peak_detect || c.depth),
                    "a LUT makes the whole change of colour, so it cannot go with Dolby Vision, linear_light, "
                    "target_peak, peak_detect or depth; use two conversions");
    PIXFUSE_REQUIRE(!c.dolby_vision || (src.model == Model::yuv && src.depth() >= 10 && !src.has_alpha()),
                    "Dolby Vision needs YUV of at least 10 bits with no alpha, not %s", src.name);
}

void check_deint(const pixfuse_config &c, const Format &src)
{
    check_enum("", "deint", c.deint, PIXFUSE_DEINT_BWDIF_FFMPEG8);
    if (!c.deint)
        return;
    const char *name = name_of(c.deint);
    const bool is_yadif = c.deint == PIXFUSE_DEINT_YADIF || c.deint == PIXFUSE_DEINT_YADIF_NOSPATIAL;
    PIXFUSE_REQUIRE(!c.interlaced, "%s makes frames progressive, so they cannot also be resampled by fields", name);
    const bool has_words =
        src.model == Model::gray || (src.components[0].offset_bits - src.components[1].offset_bits) % 8 == 0;
    if (src.model == Model::bayer || src.is(Format::floating) || src.is(Format::surface) || !has_words || c.depth)
        fail(PIXFUSE_ERROR_UNSUPPORTED, "%s cannot deinterlace %s; convert it to a format such as p010 or gbrp16 first",
             name, c.depth ? "a depth map" : src.name);
    if (is_yadif && src.channels_in(0) > 1)
        fail(PIXFUSE_ERROR_UNSUPPORTED, "yadif cannot deinterlace %s, which is packed; use bwdif, or a planar format",
             src.name);
    // As in FFmpeg, bwdif's limits are for each plane.
    const int least_width = is_yadif ? 3 : (2 << src.sub_x) + 1;
    const int least_height = is_yadif ? 3 : (3 << src.sub_y) + 1;
    PIXFUSE_REQUIRE(c.src.width >= least_width && c.src.height >= least_height,
                    "a picture of %dx%d is too small to deinterlace; %s needs at least %dx%d of %s", c.src.width,
                    c.src.height, name, least_width, least_height, src.name);
}

void check_deband(const pixfuse_config &c, const Format &src)
{
    check_range("deband", c.deband, 0, 1000);
    check_range("deband_radius", c.deband_radius, 0, 64);
    check_range("deband_grain", c.deband_grain, 0, 1000);
    PIXFUSE_REQUIRE(c.deband != 0 || (!c.deband_radius && c.deband_grain == 0),
                    "deband_radius and deband_grain need deband");
    if (c.deband != 0 && (!src.has_plain_codes() || c.depth))
        fail(PIXFUSE_ERROR_UNSUPPORTED, "cannot deband %s; it takes integer YUV, RGB or gray",
             c.depth ? "a depth map" : src.name);
}

} // namespace

void check_enum(const char *role, const char *name, int value, int last)
{
    PIXFUSE_REQUIRE(value >= 0 && value <= last, "%s%s is %d; it must be 0 to %d", role, name, value, last);
}

void check_range(const char *name, double value, double low, double high)
{
    PIXFUSE_REQUIRE(value >= low && value <= high, "%s is %g; it must be %g to %g", name, value, low, high);
}

void check_reserved(const char *role, std::span<const int> reserved)
{
    PIXFUSE_REQUIRE(std::all_of(reserved.begin(), reserved.end(), [](int word) { return word == 0; }),
                    "%sreserved is not zero; zero the whole struct first, or use a later pixfuse", role);
}

void check_desc(const char *role, const pixfuse_desc &desc)
{
    PIXFUSE_REQUIRE(find_format(desc.format), "%sformat is %d, which is not a pixfuse_format", role, int(desc.format));
    PIXFUSE_REQUIRE(std::min(desc.width, desc.height) >= 1 && std::max(desc.width, desc.height) <= PIXFUSE_MAX_SIZE,
                    "%ssize is %dx%d; each side must be 1 to %d", role, desc.width, desc.height, PIXFUSE_MAX_SIZE);
    check_enum(role, "matrix", desc.matrix, PIXFUSE_MATRIX_YCGCO);
    check_enum(role, "range", desc.range, PIXFUSE_RANGE_FULL);
    check_enum(role, "chroma_loc", desc.chroma_loc, PIXFUSE_CHROMA_BOTTOM);
    check_enum(role, "transfer", desc.transfer, PIXFUSE_TRANSFER_SMPTE428);
    check_enum(role, "primaries", desc.primaries, PIXFUSE_PRIMARIES_EBU3213);
    const double black = desc.float_black;
    const double white = desc.float_white;
    PIXFUSE_REQUIRE((black == 0 && white == 0) ||
                        (std::fabs(white - black) >= 1 / largest_value && std::fabs(black) <= largest_value &&
                         std::fabs(white) <= largest_value),
                    "%sfloat range is %g to %g; black and white must differ, and lie within +-%g", role, black, white,
                    largest_value);
    check_reserved(role, desc.reserved);
}

void check_geometry(const pixfuse_config &given)
{
    const Format &dst = format_of(given.dst.format);
    PIXFUSE_REQUIRE(given.rotate >= 0 && given.rotate < 360 && given.rotate % 90 == 0,
                    "rotate is %d; it must be 0, 90, 180 or 270", given.rotate);
    check_range("place_x", given.place_x, 0, given.dst.width - 1);
    check_range("place_y", given.place_y, 0, given.dst.height - 1);
    const pixfuse_config c = with_rectangles(given);

    // The slack lets sums of fractions reach the edge.
    const auto crop_fits = [](double from, double size, int limit) {
        return from >= 0 && size >= 1e-3 && from + size <= limit + 1e-6;
    };
    PIXFUSE_REQUIRE(crop_fits(c.crop_x, c.crop_w, c.src.width) && crop_fits(c.crop_y, c.crop_h, c.src.height),
                    "the crop of %gx%g at %g,%g is empty or not inside the %dx%d source", c.crop_w, c.crop_h, c.crop_x,
                    c.crop_y, c.src.width, c.src.height);

    const auto rect_fits = [](int from, int size, int limit, int shift) {
        return size >= 1 && size <= limit - from && from % (1 << shift) == 0;
    };
    PIXFUSE_REQUIRE(
        rect_fits(c.place_x, c.place_w, c.dst.width, dst.sub_x) &&
            rect_fits(c.place_y, c.place_h, c.dst.height, dst.sub_y),
        "the place of %dx%d at %d,%d must lie inside the %dx%d output, and start on a whole %dx%d block of %s",
        c.place_w, c.place_h, c.place_x, c.place_y, c.dst.width, c.dst.height, 1 << dst.sub_x, 1 << dst.sub_y,
        dst.name);

    if (!c.interlaced)
        return;
    if (c.rotate % 180 || format_of(c.src.format).model == Model::bayer)
        fail(PIXFUSE_ERROR_UNSUPPORTED,
             "interlaced pictures cannot be Bayer or take a quarter turn; deinterlace first");
    PIXFUSE_REQUIRE(c.crop_h >= 4 && c.place_h >= 4,
                    "interlaced pictures need at least 4 rows, and this goes from %g to %d", c.crop_h, c.place_h);
    PIXFUSE_REQUIRE(c.place_y % (2 << dst.sub_y) == 0, "place_y is %d; interlaced %s needs a multiple of %d", c.place_y,
                    dst.name, 2 << dst.sub_y);
}

void validate(const pixfuse_config &c)
{
    check_desc("the source's ", c.src);
    check_desc("the output's ", c.dst);
    check_reserved("", c.reserved);
    const Format &src = format_of(c.src.format);
    const Format &dst = format_of(c.dst.format);
    check_tags(c, src, dst);
    check_geometry(c);
    check_bayer(c, src);
    check_depth(c, src, dst);
    check_deint(c, src);
    check_deband(c, src);

    check_enum("", "interp", c.interp, PIXFUSE_INTERP_AREA);
    check_enum("", "dither", c.dither, PIXFUSE_DITHER_ORDERED);
    check_tone_mapping(c, src);
    check_lut_and_dolby_vision(c, src);
    if (c.has_param && c.interp == PIXFUSE_INTERP_BICUBIC)
        check_range("bicubic's param", c.param, -4, 4);
    if (c.has_param && c.interp == PIXFUSE_INTERP_LANCZOS)
        check_range("lanczos's param, its lobes,", c.param, 1, 16);
    check_range("peak, in nits,", c.peak, 0, 10000);
    check_range("fill_transparency", c.fill_transparency, 0, 1);
    for (int i = 0; i < 3; i++) {
        check_range("a channel of fill_rgb", c.fill_rgb[i], 0, 1);
        check_range("a mean", c.mean[i], -largest_value, largest_value);
        if (c.std[i] != 0)
            check_range("the size of a std", std::fabs(c.std[i]), 1 / largest_value, largest_value);
    }
}

} // namespace pixfuse
