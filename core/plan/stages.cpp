// Starts from every stage in order, and drops those that would change nothing.
#include "core/plan/stages.hpp"

#include <algorithm>

#include "core/colour/transfers.hpp"
#include "core/picture/config.hpp"

namespace pixfuse {
namespace {

bool goes_linear(const Conversion &c) { return c.changes_light || c.linearises; }

bool is_constant_luminance(const Conversion &c, const pixfuse_desc &desc)
{
    return c.mixes && desc.matrix == PIXFUSE_MATRIX_BT2020_CL;
}

bool goes_through_rgb(const Conversion &c)
{
    return !c.config.depth && (goes_linear(c) || c.config.lut || c.config.src.matrix != c.config.dst.matrix);
}

bool changes_primaries(const Conversion &c) { return c.config.src.primaries != c.config.dst.primaries; }

// Whether light is brought within the output's gamut and peak, where it could lie outside them.
bool limits_light(const Conversion &c)
{
    // Most of an extended transfer's signals outside 0..1 are chroma's overshoot. Taking one towards grey would lift
    // the pixel's other dark channel.
    return c.changes_light && is_bounded(c.config.dst) && !is_extended(c.config.dst.transfer) &&
           (changes_primaries(c) || !is_extended(c.config.src.transfer));
}

bool may_leave_gamut(const Conversion &c)
{
    return changes_primaries(c) || c.linearises || c.config.src.transfer == PIXFUSE_TRANSFER_LINEAR;
}

bool needs_tone_map(const Conversion &c)
{
    if (c.changes_light && is_extended(c.config.dst.transfer))
        return c.config.peak > reference_white_nits;
    return limits_light(c) && (may_leave_gamut(c) || peak_of(c.config.src.transfer) > 1);
}

bool normalises(const Conversion &c)
{
    const pixfuse_config &config = c.config;
    bool changes = false;
    for (int i = 0; i < 3; i++)
        changes |= double(config.dst.float_white) - config.dst.float_black != config.std[i] ||
                   config.dst.float_black != config.mean[i];
    return changes && c.dst.is(Format::floating) && !c.keeps_floats();
}

bool is_needed(Stage stage, const Conversion &c)
{
    const pixfuse_config &config = c.config;
    const pixfuse_desc &src = config.src;
    const pixfuse_desc &dst = config.dst;
    const bool mosaic = c.src.model == Model::bayer;
    // A resampler takes each plane straight to the output's grid. Otherwise chroma changes its grid in a stage.
    const bool reads_chroma = c.src.is_chroma(1) && c.reads(1);
    const bool moves_chroma = reads_chroma && c.is_pointwise();

    switch (stage) {
    case Stage::unpack:
    case Stage::pack: return true;
    case Stage::deinterlace: return config.deint;
    case Stage::deband: return config.deband != 0;
    case Stage::replace_non_finite:
        return c.src.is(Format::floating) && !config.depth &&
               (!c.dst.is(Format::floating) || config.clamp || goes_linear(c) || config.lut);
    case Stage::bayer_levels: return c.has_bayer_levels();
    case Stage::demosaic: return mosaic;
    case Stage::upsample_chroma:
        return (moves_chroma || (reads_chroma && c.reads_pixels())) &&
               (c.is_on_pixel_grid() ? c.src.sub_x : c.src.sub_x > c.dst.sub_x || c.src.sub_y > c.dst.sub_y);
    case Stage::premultiply:
    case Stage::unpremultiply: return c.premultiplies;
    case Stage::resample: return !c.is_pointwise();
    case Stage::dolby_vision: return config.dolby_vision;
    case Stage::lut: return config.lut;
    case Stage::to_rgb: return goes_through_rgb(c) && !c.src.is_rgb() && !config.dolby_vision;
    case Stage::from_constant_luminance: return is_constant_luminance(c, src);
    case Stage::decode_transfer: return goes_linear(c) && src.transfer != PIXFUSE_TRANSFER_LINEAR;
    case Stage::hlg_ootf: return goes_linear(c) && src.transfer == PIXFUSE_TRANSFER_HLG;
    case Stage::primaries: return changes_primaries(c);
    case Stage::gamut:
        return limits_light(c) && may_leave_gamut(c) && dst.primaries != PIXFUSE_PRIMARIES_XYZ && !c.maps_own_gamut();
    case Stage::tone_map: return needs_tone_map(c);
    case Stage::inverse_hlg_ootf: return goes_linear(c) && dst.transfer == PIXFUSE_TRANSFER_HLG;
    case Stage::encode_transfer: return goes_linear(c) && is_bounded(dst);
    case Stage::to_constant_luminance: return is_constant_luminance(c, dst);
    case Stage::to_yuv: return goes_through_rgb(c) && !c.dst.is_rgb();
    case Stage::range: return !goes_through_rgb(c) && src.range != dst.range;
    case Stage::pack_depth: return config.depth == PIXFUSE_DEPTH_PACK;
    case Stage::unpack_depth: return config.depth == PIXFUSE_DEPTH_UNPACK;
    case Stage::downsample_chroma:
        return !c.is_layer &&
               (c.mixes ? c.dst.sub_x : moves_chroma && (c.dst.sub_x > c.src.sub_x || c.dst.sub_y > c.src.sub_y));
    case Stage::dither: return config.dither == PIXFUSE_DITHER_ORDERED;
    case Stage::clamp: return c.dst.is(Format::floating) && config.clamp;
    case Stage::normalise: return normalises(c);
    case Stage::border: return c.has_border;
    }
    return false;
}

// Resampling does all of these, by where it takes its taps from.
std::string geometry_of(const Conversion &c)
{
    const auto part = [](bool applies, const std::string &text) { return applies ? ", " + text : ""; };
    return part(c.config.crop_moves || c.changes() & PIXFUSE_CHANGE_CROP, "crop") +
           part(c.config.rotate, "rotate " + std::to_string(c.config.rotate)) + part(c.config.hflip, "hflip") +
           part(c.config.vflip, "vflip") + part(c.config.interlaced, "by fields");
}

std::string describe(Stage stage, const Conversion &c)
{
    const pixfuse_config &config = c.config;
    const auto with = [](const char *name, const std::string &detail) { return name + (" (" + detail + ")"); };
    const auto range = [](const pixfuse_desc &desc) { return desc.range == PIXFUSE_RANGE_FULL ? "full" : "limited"; };
    const auto coding = [&](const pixfuse_desc &desc) { return name_of(desc.matrix) + std::string(" ") + range(desc); };
    const auto change = [](const char *from, const char *to) { return from + std::string(" to ") + to; };
    const bool rolls_off = config.peak / reference_white_nits > target_light(config) || c.maps_own_gamut();

    switch (stage) {
    case Stage::deband: return "deband";
    case Stage::unpack: return with("unpack", c.src.name);
    case Stage::deinterlace: return with("deinterlace", name_of(config.deint));
    case Stage::replace_non_finite: return "replace Inf and NaN";
    case Stage::bayer_levels: return "black level and white balance";
    case Stage::demosaic: return with("demosaic", config.debayer == PIXFUSE_DEBAYER_BILINEAR ? "bilinear" : "gradient");
    case Stage::upsample_chroma: return "upsample chroma";
    case Stage::premultiply: return "premultiply";
    case Stage::resample: return with("resample", name_of(config.interp) + geometry_of(c));
    case Stage::unpremultiply: return "unpremultiply";
    case Stage::to_rgb: return with("YUV to RGB", coding(config.src));
    case Stage::dolby_vision: return "Dolby Vision reshaping";
    case Stage::lut: return "LUT";
    case Stage::from_constant_luminance: return "undo constant luminance";
    case Stage::decode_transfer: return with("linearise", name_of(config.src.transfer));
    case Stage::hlg_ootf: return "HLG OOTF";
    case Stage::primaries:
        return with("primaries", change(name_of(config.src.primaries), name_of(config.dst.primaries)));
    case Stage::gamut: return "gamut map";
    case Stage::tone_map:
        return with("tone map", name_of(rolls_off ? config.tonemap : PIXFUSE_TONEMAP_CLIP) +
                                    (config.tonemap_mode ? std::string(" on ") + name_of(config.tonemap_mode) : "") +
                                    (config.peak_detect ? ", with peak detection" : ""));
    case Stage::inverse_hlg_ootf: return "inverse HLG OOTF";
    case Stage::encode_transfer: return with("delinearise", name_of(config.dst.transfer));
    case Stage::to_constant_luminance: return "constant luminance";
    case Stage::to_yuv: return with("RGB to YUV", coding(config.dst));
    case Stage::range: return with("range", change(range(config.src), range(config.dst)));
    case Stage::pack_depth: return "encode depth";
    case Stage::unpack_depth: return "decode depth";
    case Stage::downsample_chroma: return "downsample chroma";
    case Stage::dither: return "dither";
    case Stage::clamp: return "clamp";
    case Stage::normalise: return "normalise";
    case Stage::border: return "border";
    case Stage::pack: return with("pack", c.dst.name);
    }
    return {};
}

} // namespace

double target_light(const pixfuse_config &config)
{
    return config.target_peak > 0 ? config.target_peak / reference_white_nits : peak_of(config.dst.transfer);
}

bool is_bounded(const pixfuse_desc &dst)
{
    return dst.transfer != PIXFUSE_TRANSFER_LINEAR || !format_of(dst.format).is(Format::floating);
}

Pipeline::Pipeline(const Conversion &conversion) : Conversion(conversion)
{
    for (size_t i = 0; i < stages_.size(); i++)
        stages_[i] = Stage(i);
    const auto at = [&](Stage stage) { return stages_.begin() + int(stage); };
    if (linearises)
        std::rotate(at(Stage::premultiply), at(Stage::dolby_vision), at(Stage::lut));
    count_ = std::remove_if(stages_.begin(), stages_.end(), [&](Stage stage) { return !is_needed(stage, *this); }) -
             stages_.begin();
}

bool Pipeline::has(Stage stage) const { return std::ranges::count(stages(), stage); }

bool Pipeline::has_curves() const
{
    return goes_linear(*this) || has(Stage::lut) || has(Stage::from_constant_luminance) ||
           has(Stage::to_constant_luminance);
}

std::string Pipeline::describe_stages() const
{
    std::string text;
    for (const Stage stage : stages())
        text += (text.empty() ? "" : " > ") + pixfuse::describe(stage, *this);
    return text;
}

} // namespace pixfuse
