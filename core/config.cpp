#include "core/config.hpp"

#include <array>

#include "core/format.hpp"

namespace pixfuse {
namespace {

template <class T>
void default_to(T &value, T fallback)
{
    if (value == T{})
        value = fallback;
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
        c.src.matrix = to_rgb ? PIXFUSE_MATRIX_UNSPECIFIED : c.dst.matrix;
    default_to(c.src.matrix, PIXFUSE_MATRIX_BT601);
    default_to(c.dst.matrix, c.src.matrix);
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

pixfuse_config with_rectangles(pixfuse_config c)
{
    default_to(c.crop_w, c.src.width - c.crop_x);
    default_to(c.crop_h, c.src.height - c.crop_y);
    default_to(c.place_w, c.dst.width - c.place_x);
    default_to(c.place_h, c.dst.height - c.place_y);
    return c;
}

pixfuse_desc output_tags(const pixfuse_config &config)
{
    const Format &src = format_of(config.src.format);
    const Format &dst = format_of(config.dst.format);
    pixfuse_desc tags = config.dst;
    if (config.depth)
        return tags;

    if (dst.is_rgb())
        tags.matrix = PIXFUSE_MATRIX_RGB;
    else if (tags.matrix <= PIXFUSE_MATRIX_RGB && src.is_rgb())
        tags.matrix = PIXFUSE_MATRIX_BT709;
    else if (tags.matrix <= PIXFUSE_MATRIX_RGB)
        tags.matrix = config.src.matrix == PIXFUSE_MATRIX_RGB ? PIXFUSE_MATRIX_UNSPECIFIED : config.src.matrix;
    tags.range = output_range(config, src, dst);
    if (src.sub_x == dst.sub_x)
        default_to(tags.chroma_loc, config.src.chroma_loc);
    else if (dst.sub_x)
        default_to(tags.chroma_loc, PIXFUSE_CHROMA_LEFT);
    default_to(tags.transfer, config.src.transfer);
    default_to(tags.primaries, config.src.primaries);
    return tags;
}

pixfuse_config made_explicit(const pixfuse_config &config)
{
    pixfuse_config c = with_rectangles(config);
    c.dst = output_tags(config);
    settle_matrices(c);
    default_to(c.src.transfer, is_sdr_gamma(c.dst.transfer) ? c.dst.transfer : PIXFUSE_TRANSFER_BT1886);
    default_to(c.dst.transfer, c.src.transfer);
    default_to(c.src.primaries, is_bt601(c.dst.primaries) ? c.dst.primaries : PIXFUSE_PRIMARIES_BT709);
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
    const bool depth_falls = src.is(Format::floating) || dst.depth() < c.bayer_bits;
    default_to(c.dither, depth_falls ? PIXFUSE_DITHER_ORDERED : PIXFUSE_DITHER_NONE);
    if (dst.is(Format::floating))
        c.dither = PIXFUSE_DITHER_NONE;
    if (c.src.transfer == PIXFUSE_TRANSFER_PQ || c.src.transfer == PIXFUSE_TRANSFER_HLG)
        default_to(c.peak, 1000.0);
    else if (c.src.transfer != PIXFUSE_TRANSFER_LINEAR)
        c.peak = 0;
    for (int i = 0; i < 3; i++) {
        default_to(c.std[i], 1.0F);
        default_to(c.wb_gains[i], 1.0F);
    }
    if (c.depth)
        strip_for_depth(c);
    return c;
}

const char *name_of(pixfuse_matrix matrix)
{
    return std::array{"unknown", "rgb", "bt601", "bt709", "fcc", "smpte240m", "bt2020nc", "bt2020c", "ycgco"}[matrix];
}

const char *name_of(pixfuse_transfer transfer)
{
    return std::array{"unknown", "bt1886", "srgb", "gamma22", "gamma28", "linear", "pq", "hlg"}[transfer];
}

const char *name_of(pixfuse_primaries primaries)
{
    return std::array{"unknown", "bt709", "bt470bg", "smpte170m", "bt2020", "dci-p3", "display-p3"}[primaries];
}

const char *name_of(pixfuse_interp interp)
{
    return std::array{"bicubic", "nearest", "bilinear", "lanczos", "spline36", "area"}[interp];
}

const char *name_of(pixfuse_tonemap tonemap)
{
    return std::array{"bt2390", "hable", "mobius", "reinhard", "clip"}[tonemap];
}

} // namespace pixfuse
