#include "core/picture/config.hpp"

#include <array>

#include "core/picture/format.hpp"

namespace pixfuse {
namespace {

template <class T>
void default_to(T &value, T fallback)
{
    if (value == T{})
        value = fallback;
}

bool is_sdr_gamma(pixfuse_transfer transfer)
{
    return transfer == PIXFUSE_TRANSFER_BT1886 || transfer == PIXFUSE_TRANSFER_SRGB ||
           transfer == PIXFUSE_TRANSFER_GAMMA22 || transfer == PIXFUSE_TRANSFER_GAMMA28 || is_extended(transfer);
}

bool is_bt601(pixfuse_primaries primaries)
{
    return primaries == PIXFUSE_PRIMARIES_BT601_625 || primaries == PIXFUSE_PRIMARIES_BT601_525;
}

// BT.2100 has no primaries or matrix but BT.2020's, so either of its transfers implies them.
bool implies_bt2020(const pixfuse_desc &desc)
{
    return is_hdr(desc.transfer) || desc.primaries == PIXFUSE_PRIMARIES_BT2020;
}

// Untagged SDR that is asked for with standard-definition primaries is taken to have them, as in FFmpeg's scale.
pixfuse_primaries source_primaries(const pixfuse_config &c)
{
    const bool standard_definition = is_bt601(c.dst.primaries) || c.dst.primaries == PIXFUSE_PRIMARIES_BT470M;
    return !c.src.primaries && !is_hdr(c.src.transfer) && standard_definition ? c.dst.primaries : read_primaries(c.src);
}

// For an output whose transfer and primaries are settled.
pixfuse_matrix output_matrix(const pixfuse_desc &src, const pixfuse_desc &dst)
{
    if (format_of(dst.format).is_rgb())
        return PIXFUSE_MATRIX_RGB;
    if (dst.matrix > PIXFUSE_MATRIX_RGB)
        return dst.matrix;
    const Format &format = format_of(src.format);
    if (format.is_rgb())
        return implies_bt2020(dst) ? PIXFUSE_MATRIX_BT2020_NCL : PIXFUSE_MATRIX_BT709;
    if (src.matrix > PIXFUSE_MATRIX_RGB)
        return src.matrix;
    // The samples keep their matrix, so it must be named if the output's other tags would imply another.
    const bool misread = format.model == Model::yuv && implies_bt2020(src) != implies_bt2020(dst);
    return misread ? read_matrix(src) : PIXFUSE_MATRIX_UNSPECIFIED;
}

bool is_always_full(const Format &format) { return format.is_rgb() || format.is(Format::floating); }

pixfuse_range read_range(const pixfuse_desc &desc)
{
    const Format &format = format_of(desc.format);
    if (is_always_full(format))
        return PIXFUSE_RANGE_FULL;
    if (desc.range)
        return desc.range;
    return format.model == Model::gray || format.is(Format::full_range) ? PIXFUSE_RANGE_FULL : PIXFUSE_RANGE_LIMITED;
}

pixfuse_range output_range(const pixfuse_config &config, const Format &src, const Format &dst)
{
    if (is_always_full(dst) || dst.is(Format::full_range) || config.dst.range || src.model != dst.model)
        return read_range(config.dst);
    return src.is(Format::full_range) || is_always_full(src) ? read_range(config.src) : config.src.range;
}

void settle_matrices(pixfuse_config &c)
{
    const Format &src = format_of(c.src.format);
    const bool to_rgb = format_of(c.dst.format).is_rgb();
    if (src.is_rgb())
        c.src.matrix = PIXFUSE_MATRIX_RGB;
    else if (src.model == Model::gray)
        c.src.matrix = to_rgb ? PIXFUSE_MATRIX_BT601 : read_matrix(c.dst);
    else
        c.src.matrix = read_matrix(c.src);
    default_to(c.dst.matrix, c.src.matrix);
}

// What Dolby Vision decodes to, and what a LUT is taken to give.
pixfuse_config with_implied_tags(pixfuse_config c)
{
    if (c.dolby_vision) {
        c.src.matrix = PIXFUSE_MATRIX_BT2020_NCL;
        c.src.transfer = PIXFUSE_TRANSFER_PQ;
        c.src.primaries = PIXFUSE_PRIMARIES_BT2020;
    }
    if (c.lut) {
        default_to(c.dst.transfer, PIXFUSE_TRANSFER_BT1886);
        default_to(c.dst.primaries, is_hdr(c.dst.transfer) ? PIXFUSE_PRIMARIES_BT2020 : PIXFUSE_PRIMARIES_BT709);
    }
    return c;
}

// Only the five plain curves take light to other targets than ordinary SDR.
void settle_tone_mapping(pixfuse_config &c)
{
    const pixfuse_transfer to = c.dst.transfer;
    const bool is_bright = is_hdr(c.src.transfer) || c.peak > 203;
    const bool is_unlimited = to == PIXFUSE_TRANSFER_LINEAR && format_of(c.dst.format).is(Format::floating);
    const bool is_sdr = !is_hdr(to) && !is_extended(to) && to != PIXFUSE_TRANSFER_SMPTE428 && !is_unlimited;
    const bool maps_to_sdr = is_bright && is_sdr && c.src.transfer != to && !c.depth;
    c.peak_detect = c.peak_detect && maps_to_sdr && is_hdr(c.src.transfer);
    if (maps_to_sdr)
        return;
    c.tonemap_mode = PIXFUSE_TONEMAP_MODE_OWN;
    if (c.tonemap > PIXFUSE_TONEMAP_CLIP)
        c.tonemap = c.tonemap == PIXFUSE_TONEMAP_NONE ? PIXFUSE_TONEMAP_CLIP : PIXFUSE_TONEMAP_BT2390;
}

// Depth is not light, so nothing that treats light applies to it.
void strip_for_depth(pixfuse_config &c)
{
    for (pixfuse_desc *desc : {&c.src, &c.dst})
        *desc = {desc->format,
                 desc->width,
                 desc->height,
                 PIXFUSE_MATRIX_BT601,
                 PIXFUSE_RANGE_FULL,
                 PIXFUSE_CHROMA_CENTER,
                 PIXFUSE_TRANSFER_BT1886,
                 PIXFUSE_PRIMARIES_BT709,
                 0,
                 1,
                 {}};
    c.interp = PIXFUSE_INTERP_NEAREST;
    c.dither = PIXFUSE_DITHER_NONE;
    c.linear_light = c.clamp = 0;
    for (int i = 0; i < 3; i++) {
        c.mean[i] = 0;
        c.std[i] = 1;
    }
}

} // namespace

pixfuse_primaries read_primaries(const pixfuse_desc &desc)
{
    if (desc.primaries)
        return desc.primaries;
    return implies_bt2020(desc) ? PIXFUSE_PRIMARIES_BT2020 : PIXFUSE_PRIMARIES_BT709;
}

pixfuse_matrix read_matrix(const pixfuse_desc &desc)
{
    if (desc.matrix > PIXFUSE_MATRIX_RGB)
        return desc.matrix;
    return implies_bt2020(desc) ? PIXFUSE_MATRIX_BT2020_NCL : PIXFUSE_MATRIX_BT601;
}

bool takes_srgb_values(pixfuse_transfer transfer, pixfuse_primaries primaries)
{
    return (!transfer || is_sdr_gamma(transfer)) &&
           (!primaries || primaries == PIXFUSE_PRIMARIES_BT709 || is_bt601(primaries));
}

pixfuse_config with_rectangles(pixfuse_config c)
{
    default_to(c.crop_w, c.src.width - c.crop_x);
    default_to(c.crop_h, c.src.height - c.crop_y);
    default_to(c.place_w, c.dst.width - c.place_x);
    default_to(c.place_h, c.dst.height - c.place_y);
    return c;
}

pixfuse_desc output_tags(const pixfuse_config &given)
{
    const pixfuse_config config = with_implied_tags(given);
    const Format &src = format_of(config.src.format);
    const Format &dst = format_of(config.dst.format);
    pixfuse_desc tags = config.dst;
    if (config.depth)
        return tags;

    default_to(tags.transfer, config.src.transfer);
    // Between SDR and HDR, unspecified primaries would change their meaning.
    const bool misread = is_hdr(config.src.transfer) != is_hdr(tags.transfer);
    default_to(tags.primaries, misread ? read_primaries(config.src) : config.src.primaries);
    tags.matrix = output_matrix(config.src, tags);
    tags.range = output_range(config, src, dst);
    if (src.sub_x == dst.sub_x)
        default_to(tags.chroma_loc, config.src.chroma_loc);
    else if (dst.sub_x)
        default_to(tags.chroma_loc, PIXFUSE_CHROMA_LEFT);
    return tags;
}

pixfuse_config made_explicit(const pixfuse_config &config)
{
    pixfuse_config c = with_rectangles(with_implied_tags(config));
    c.dst = output_tags(config);
    settle_matrices(c);
    if (c.lut) { // which makes any change of light itself
        c.src.transfer = c.dst.transfer;
        c.src.primaries = c.dst.primaries;
    }
    default_to(c.src.transfer, is_sdr_gamma(c.dst.transfer) ? c.dst.transfer : PIXFUSE_TRANSFER_BT1886);
    default_to(c.dst.transfer, c.src.transfer);
    c.src.primaries = source_primaries(c);
    default_to(c.dst.primaries, c.src.primaries);
    for (pixfuse_desc *desc : {&c.src, &c.dst}) {
        desc->range = read_range(*desc);
        default_to(desc->chroma_loc, PIXFUSE_CHROMA_LEFT);
        if (desc->float_black == 0)
            default_to(desc->float_white, 1.0F);
    }

    const Format &src = format_of(c.src.format);
    const Format &dst = format_of(c.dst.format);
    if (!c.has_param)
        c.param = c.interp == PIXFUSE_INTERP_LANCZOS ? 3 : 0.6;
    if (src.model != Model::bayer || !c.bayer_bits)
        c.bayer_bits = src.depth();
    const bool depth_falls = src.is(Format::floating) || dst.depth() < (c.deband != 0 ? 16 : c.bayer_bits);
    default_to(c.dither, depth_falls ? PIXFUSE_DITHER_ORDERED : PIXFUSE_DITHER_NONE);
    if (dst.is(Format::floating))
        c.dither = PIXFUSE_DITHER_NONE;
    if (is_hdr(c.src.transfer))
        default_to(c.peak, 1000.0);
    else if (c.src.transfer != PIXFUSE_TRANSFER_LINEAR)
        c.peak = 0;
    settle_tone_mapping(c);
    for (int i = 0; i < 3; i++) {
        default_to(c.std[i], 1.0F);
        default_to(c.wb_gains[i], 1.0F);
    }
    if (c.depth)
        strip_for_depth(c);
    return c;
}

pixfuse_desc read_tags(const pixfuse_desc &desc)
{
    pixfuse_desc read = desc;
    read.matrix = format_of(desc.format).is_rgb() ? PIXFUSE_MATRIX_RGB : read_matrix(desc);
    read.range = read_range(desc);
    read.primaries = read_primaries(desc);
    default_to(read.transfer, PIXFUSE_TRANSFER_BT1886);
    default_to(read.chroma_loc, PIXFUSE_CHROMA_LEFT);
    return read;
}

const char *name_of(pixfuse_matrix matrix)
{
    return std::array{"unknown", "rgb", "bt601", "bt709", "fcc", "smpte240m", "bt2020nc", "bt2020c", "ycgco"}[matrix];
}

const char *name_of(pixfuse_transfer transfer)
{
    return std::array{"unknown", "bt1886", "srgb",   "gamma22", "gamma28", "linear",  "pq",
                      "hlg",     "log100", "log316", "xvycc",   "bt1361",  "smpte428"}[transfer];
}

const char *name_of(pixfuse_primaries primaries)
{
    return std::array{"unknown",    "bt709",  "bt470bg", "smpte170m", "bt2020", "dci-p3",
                      "display-p3", "bt470m", "film",    "xyz",       "ebu3213"}[primaries];
}

const char *name_of(pixfuse_deint deint)
{
    return std::array{"none", "bwdif", "yadif", "yadif without the spatial check", "bwdif"}[deint];
}

const char *name_of(pixfuse_interp interp)
{
    return std::array{"bicubic", "nearest", "bilinear", "lanczos", "spline36", "area"}[interp];
}

const char *name_of(pixfuse_tonemap tonemap)
{
    return std::array{
        "bt2390", "hable", "mobius", "reinhard", "clip", "auto", "bt2446a", "linear", "gamma", "none"}[tonemap];
}

const char *name_of(pixfuse_tonemap_mode mode) { return std::array{"own", "max", "rgb", "lum", "itp"}[mode]; }

} // namespace pixfuse
