#include "core/layers/cursor_colour.hpp"

#include <algorithm>

#include "core/colour/transfers.hpp"
#include "core/picture/config.hpp"
#include "core/plan/launch_plan.hpp"
#include "core/runtime/error.hpp"

namespace pixfuse {
namespace {

Affine rgb_to_codes(const Format &format, pixfuse_desc desc)
{
    if (format.is_rgb())
        return encode_range(desc);

    // NVDEC gives RGB video as 4:4:4 planes that hold G, B and R.
    if (desc.matrix == PIXFUSE_MATRIX_RGB && format.model == Model::yuv && !format.sub_x) {
        const double top = (1 << format.depth()) - 1;
        return {{{{0, top, 0}, {0, 0, top}, {top, 0, 0}}}};
    }
    desc.matrix = read_matrix(desc);
    if (desc.range == PIXFUSE_RANGE_UNSPECIFIED && (format.model == Model::gray || format.is(Format::full_range)))
        desc.range = PIXFUSE_RANGE_FULL;
    return encode_range(desc) * rgb_to_yuv(desc.matrix);
}

} // namespace

CursorLight::CursorLight(pixfuse_transfer transfer, pixfuse_primaries primaries, float white_nits)
    : transfer_(transfer), primaries_(primaries), white_nits_(white_nits)
{
    changes_colours_ = !takes_srgb_values(transfer, primaries);
    if (!changes_colours_)
        return;
    const double gain = is_hdr(transfer) && white_nits > 0 ? white_nits / reference_white_nits : 1;
    linear_ = Affine::diagonal({gain, gain, gain}) * convert_primaries(PIXFUSE_PRIMARIES_BT709, primaries);
    white_ = convert({1, 1, 1})[1];
}

bool CursorLight::is_for(pixfuse_transfer transfer, pixfuse_primaries primaries, float white_nits) const
{
    return transfer == transfer_ && primaries == primaries_ && white_nits == white_nits_;
}

Vec3 CursorLight::convert(Vec3 srgb) const
{
    for (double &channel : srgb)
        channel = decode_transfer(PIXFUSE_TRANSFER_SRGB, std::min(channel, 1.0));
    return encode_light(transfer_, linear_(srgb));
}

gpu::CursorTexel CursorLight::operator()(const gpu::CursorTexel &srgb) const
{
    const double alpha = srgb.alpha;
    if (!changes_colours_ || alpha < 0)
        return srgb;
    if (alpha == 0)
        return {};
    const Vec3 rgb = convert({srgb.rgb[0] / alpha, srgb.rgb[1] / alpha, srgb.rgb[2] / alpha});
    return {{float(rgb[0] * alpha), float(rgb[1] * alpha), float(rgb[2] * alpha)}, srgb.alpha};
}

const Format &cursor_target_format(const pixfuse_desc &desc)
{
    check_desc("the picture's ", desc);
    const Format &format = format_of(desc.format);
    if (format.model == Model::bayer || format.is(Format::floating) || format.is(Format::surface) ||
        format.is(Format::rgb210))
        fail(PIXFUSE_ERROR_UNSUPPORTED, "cannot draw a cursor on %s; convert it to an integer YUV or RGB format first",
             format.name);
    if (!format.is_rgb() && desc.matrix == PIXFUSE_MATRIX_BT2020_CL)
        fail(PIXFUSE_ERROR_UNSUPPORTED, "cannot draw a cursor on the matrix bt2020c; convert it to bt2020nc first");
    return format;
}

gpu::CursorColours cursor_colours(const pixfuse_desc &desc, const CursorLight &light)
{
    const Format &format = format_of(desc.format);
    const Affine to_codes = rgb_to_codes(format, desc);
    const double code = 1.0 / ((1 << format.depth()) - 1);
    return {transform_of(Affine::diagonal({code, code, code}) * to_codes), transform_of(to_codes.inverse()),
            float(to_codes.offset[1]), float(light.white()), float(1 / light.white())};
}

} // namespace pixfuse
