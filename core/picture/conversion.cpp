#include "core/picture/conversion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <tuple>

#include "core/picture/config.hpp"
#include "core/picture/geometry.hpp"

namespace pixfuse {
namespace {

pixfuse_config checked(const pixfuse_config &given)
{
    validate(given);
    return made_explicit(given);
}

bool has_crop(const pixfuse_job &job)
{
    return job.crop_x != 0 || job.crop_y != 0 || job.crop_w != 0 || job.crop_h != 0;
}
bool has_rect(const pixfuse_job &job) { return job.place_x || job.place_y || job.place_w || job.place_h; }

template <class... Values>
std::string printed(const char *format, Values... values)
{
    std::array<char, 128> text{};
    std::snprintf(text.data(), text.size(), format, values...);
    return text.data();
}

std::string describe_picture(const pixfuse_desc &desc, bool with_light)
{
    std::string text = printed("%s %dx%d", format_of(desc.format).name, desc.width, desc.height);
    if (desc.matrix != PIXFUSE_MATRIX_RGB)
        text += printed(" %s %s", name_of(desc.matrix), desc.range == PIXFUSE_RANGE_FULL ? "full" : "limited");
    if (with_light)
        text += printed(" %s/%s", name_of(desc.transfer), name_of(desc.primaries));
    return text;
}

} // namespace

Conversion::Conversion(const pixfuse_config &given)
    : config(checked(given)), src(format_of(config.src.format)), dst(format_of(config.dst.format))
{
    const pixfuse_config &c = config;
    transposed = c.rotate % 180;
    measure_window();
    // A crop that may move between pixels must not change kernels when it does.
    const bool between_pixels = c.crop_moves || c.crop_x != std::floor(c.crop_x) || c.crop_y != std::floor(c.crop_y);
    resampled = c.interp != PIXFUSE_INTERP_NEAREST && (!keeps_size || between_pixels);
    changes_light =
        c.src.transfer != c.dst.transfer || c.src.primaries != c.dst.primaries || c.target_peak > 0 || c.dolby_vision;
    linearises = c.linear_light && resampled;
    premultiplies = src.has_alpha() && dst.has_alpha() && !c.premultiplied && resampled;
    mixes = c.src.matrix != c.dst.matrix || changes_light || reads_pixels() || c.depth || c.lut;
}

bool Conversion::has_bayer_levels() const
{
    return src.model == Model::bayer && (config.bayer_bits != src.depth() || config.black_level != 0 ||
                                         std::ranges::any_of(config.wb_gains, [](float gain) { return gain != 1; }));
}

void Conversion::measure_window()
{
    keeps_size = mapping_of(config, true).scale() == 1 && mapping_of(config, false).scale() == 1;
    has_border = config.place_w != config.dst.width || config.place_h != config.dst.height;
}

void Conversion::set_window(const pixfuse_job &job)
{
    pixfuse_config next = config;
    if (has_crop(job))
        std::tie(next.crop_x, next.crop_y, next.crop_w, next.crop_h) =
            std::tie(job.crop_x, job.crop_y, job.crop_w, job.crop_h);
    if (has_rect(job))
        std::tie(next.place_x, next.place_y, next.place_w, next.place_h) =
            std::tie(job.place_x, job.place_y, job.place_w, job.place_h);
    check_geometry(next);
    config = with_rectangles(next);
    measure_window();
}

bool Conversion::is_window_of(const pixfuse_job &job) const
{
    const pixfuse_config &c = config;
    const auto same = [](auto from, auto size, auto own_from, auto own_size, int limit) {
        return from == own_from && (size != 0 ? size : limit - from) == own_size;
    };
    return (!has_crop(job) || (same(job.crop_x, job.crop_w, c.crop_x, c.crop_w, c.src.width) &&
                               same(job.crop_y, job.crop_h, c.crop_y, c.crop_h, c.src.height))) &&
           (!has_rect(job) || (same(job.place_x, job.place_w, c.place_x, c.place_w, c.dst.width) &&
                               same(job.place_y, job.place_h, c.place_y, c.place_h, c.dst.height)));
}

unsigned Conversion::changes() const
{
    const pixfuse_config &c = config;
    const auto flag = [](bool applies, pixfuse_change change) { return applies ? unsigned(change) : 0; };
    return flag(c.src.width != c.dst.width || c.src.height != c.dst.height, PIXFUSE_CHANGE_SIZE) |
           flag(c.crop_w != c.src.width || c.crop_h != c.src.height, PIXFUSE_CHANGE_CROP) |
           flag(c.rotate || c.hflip || c.vflip, PIXFUSE_CHANGE_ORIENTATION) | flag(has_border, PIXFUSE_CHANGE_BORDER) |
           flag(src.model != dst.model || c.src.matrix != c.dst.matrix || c.src.range != c.dst.range,
                PIXFUSE_CHANGE_CODING) |
           flag(changes_light || c.lut, PIXFUSE_CHANGE_LIGHT) |
           flag(src.has_alpha() != dst.has_alpha(), PIXFUSE_CHANGE_ALPHA);
}

bool Conversion::reads(int channel) const
{
    if (channel == alpha_channel)
        return src.has_alpha() && (dst.has_alpha() || is_layer);
    return src.components[channel].bits && (channel == 0 || mixes || dst.model != Model::gray);
}

bool Conversion::is_pointwise() const
{
    const pixfuse_config &c = config;
    const int mosaic = src.model == Model::bayer;
    if (!keeps_size || c.crop_moves || has_border || transposed || mapping_of(c, true).reversed ||
        mapping_of(c, false).reversed)
        return false;
    if (std::fmod(c.crop_x, 1 << (src.sub_x + mosaic)) != 0 ||
        std::fmod(c.crop_y, fields() << (src.sub_y + mosaic)) != 0)
        return false;
    // A last Bayer block of one site is read from the block before it.
    if (mosaic && (c.crop_x + 1 == c.src.width || c.crop_y + 1 == c.src.height))
        return false;
    const auto moves = [&](bool along_x) {
        return chroma_offset(c, c.src, along_x, 0) != chroma_offset(c, c.dst, along_x, 0);
    };
    return is_on_pixel_grid() || !((src.sub_x && dst.sub_x && moves(true)) || (src.sub_y && dst.sub_y && moves(false)));
}

bool Conversion::keeps_floats() const
{
    const pixfuse_config &c = config;
    for (int i = 0; i < 3; i++)
        if (c.mean[i] != 0 || c.std[i] != 1)
            return false;
    return src.is(Format::floating) && dst.is(Format::floating) && !is_on_pixel_grid() && !premultiplies && !c.clamp &&
           c.src.float_black == c.dst.float_black && c.src.float_white == c.dst.float_white;
}

bool Conversion::keeps_samples() const
{
    const pixfuse_config &c = config;
    return src.id == dst.id && c.src.width == c.dst.width && c.src.height == c.dst.height && is_pointwise() && !mixes &&
           c.deband == 0 && (src.is(Format::floating) ? keeps_floats() : c.src.range == c.dst.range);
}

std::string Conversion::describe() const
{
    const pixfuse_config &c = config;
    std::string text = describe_picture(c.src, changes_light) + " -> " + describe_picture(c.dst, changes_light);
    const auto add = [&](bool applies, const std::string &step) { text += applies ? ", " + step : ""; };
    add(c.deint, name_of(c.deint));
    add(c.deband != 0, "deband");
    add(changes() & PIXFUSE_CHANGE_CROP, printed("crop %gx%g at %g,%g", c.crop_w, c.crop_h, c.crop_x, c.crop_y));
    add(src.model == Model::bayer, c.debayer == PIXFUSE_DEBAYER_BILINEAR ? "bilinear demosaic" : "gradient demosaic");
    add(c.dolby_vision, "Dolby Vision");
    add(c.lut, "LUT");
    add(linearises, "linear light");
    add(premultiplies, "premultiplied");
    add(resampled || !keeps_size, name_of(c.interp));
    add(c.interlaced, "by fields");
    add(c.rotate, printed("rotate %d", c.rotate));
    add(c.hflip, "hflip");
    add(c.vflip, "vflip");
    add(changes_light && c.peak > 0, printed("peak %g nits, tonemap %s", c.peak, name_of(c.tonemap)));
    add(c.target_peak > 0, printed("to %g nits", double(c.target_peak)));
    add(c.depth, c.depth == PIXFUSE_DEPTH_PACK ? "pack depth" : "unpack depth");
    add(has_border, printed("place %dx%d at %d,%d", c.place_w, c.place_h, c.place_x, c.place_y));
    add(c.dither == PIXFUSE_DITHER_ORDERED, "dither");
    return text;
}

} // namespace pixfuse
