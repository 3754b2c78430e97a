// Plans the linear colour stages, and the border's colour.
#include <algorithm>
#include <cmath>

#include "core/colour/transfers.hpp"
#include "core/picture/config.hpp"
#include "core/plan/launch_plan.hpp"

namespace pixfuse {
namespace {

double largest_code(const Format &format) { return format.is(Format::floating) ? 1 : (1 << format.depth()) - 1; }

// From what the reader gives to values of 0 to 1. Gray gets chroma of zero.
Affine decode_source(const Pipeline &pipeline)
{
    const pixfuse_desc &desc = pipeline.config.src;
    if (pipeline.config.dolby_vision) { // whose base layer has 10 bits, and no range
        const double code = 1.0 / (1023 << (pipeline.src.depth() - 10));
        return Affine::diagonal({code, code, code});
    }
    const double black = desc.float_black;
    const double span = desc.float_white - black;
    Affine decode = (pipeline.src.is(Format::floating) ? Affine::diagonal({span, span, span}, {black, black, black})
                                                       : encode_range(desc))
                        .inverse();
    return pipeline.src.model == Model::gray ? Affine::diagonal({1, 0, 0}) * decode : decode;
}

Affine encode_output(const Pipeline &pipeline)
{
    if (pipeline.dst.is(Format::floating))
        return {};
    const double code = 1 / largest_code(pipeline.dst);
    return Affine::diagonal({code, code, code}) * encode_range(pipeline.config.dst);
}

// From values of 0 to 1 on, as far as the stages are linear.
Affine after_decoding(const Pipeline &pipeline)
{
    const pixfuse_config &c = pipeline.config;
    const Affine to_rgb = c.dolby_vision ? Affine{} : rgb_to_yuv(c.src.matrix).inverse();
    const double gain = c.src.transfer == PIXFUSE_TRANSFER_LINEAR ? pipeline.light_gain : 1; // else the curve has it
    if (pipeline.has_curves())
        return Affine::diagonal({gain, gain, gain}) * to_rgb;
    return c.src.matrix == c.dst.matrix ? encode_output(pipeline)
                                        : encode_output(pipeline) * rgb_to_yuv(c.dst.matrix) * to_rgb;
}

gpu::Mixing mixing_from_rgb(const Pipeline &pipeline)
{
    return pipeline.dst.is_rgb()                    ? gpu::per_channel
           : pipeline.has(Stage::downsample_chroma) ? gpu::differences
                                                    : gpu::full_matrix;
}

gpu::Mixing mixing_to_rgb(const Pipeline &pipeline)
{
    const pixfuse_matrix matrix = pipeline.config.src.matrix;
    const bool is_ycbcr =
        pipeline.src.model == Model::yuv && matrix != PIXFUSE_MATRIX_YCGCO && matrix != PIXFUSE_MATRIX_BT2020_CL;
    return pipeline.src.is_rgb() || pipeline.config.dolby_vision ? gpu::per_channel
           : is_ycbcr                                            ? gpu::sparse_matrix
                                                                 : gpu::full_matrix;
}

gpu::Mixing mixing_of(const Pipeline &pipeline)
{
    if (pipeline.has(Stage::pack_depth))
        return gpu::pack_depth;
    if (pipeline.has(Stage::unpack_depth))
        return gpu::unpack_depth;
    if (pipeline.keeps_floats())
        return gpu::no_arithmetic;
    if (pipeline.linearises || !pipeline.mixes)
        return gpu::per_channel;
    if (pipeline.src.is_rgb())
        return pipeline.has_curves() ? gpu::per_channel : mixing_from_rgb(pipeline);
    return pipeline.has_curves() || pipeline.dst.is_rgb() ? mixing_to_rgb(pipeline) : gpu::full_matrix;
}

Vec3 border_signal(const pixfuse_config &c)
{
    Vec3 rgb{c.fill_rgb[0], c.fill_rgb[1], c.fill_rgb[2]};
    if (!takes_srgb_values(c.dst.transfer, c.dst.primaries)) {
        for (double &channel : rgb)
            channel = decode_transfer(PIXFUSE_TRANSFER_SRGB, channel);
        rgb = convert_primaries(PIXFUSE_PRIMARIES_BT709, c.dst.primaries)(rgb);
        if (is_bounded(c.dst))
            rgb = encode_light(c.dst.transfer, rgb);
    }
    return encode_matrix(c.dst.matrix, rgb);
}

// The rule is in docs/pixels.md, "Infinities and NaN".
void plan_substitutes(LaunchPlan &launch, const Pipeline &pipeline)
{
    const pixfuse_config &c = pipeline.config;
    const bool through_curves = pipeline.changes_light || pipeline.linearises;
    const bool limited =
        !pipeline.dst.is(Format::floating) || c.clamp || c.lut || (through_curves && is_bounded(c.dst));
    const auto substitutes = [&](double black, double white, double bright) {
        const double span = white - black;
        const double limit = limited ? std::fabs(black) + brightest_light * std::fabs(span) : INFINITY;
        return gpu::Substitutes{float(limit), span > 0 ? 1.0F : -1.0F, float(black + bright * span), float(black)};
    };
    // Linear light runs on past white, and an infinity must not come out darker than the highlights round it.
    const bool is_light = through_curves && c.src.transfer == PIXFUSE_TRANSFER_LINEAR;
    launch.constants.reader.substitutes = 1;
    launch.params.substitutes[0] = substitutes(c.src.float_black, c.src.float_white, is_light ? brightest_light : 1);
    launch.params.substitutes[1] = substitutes(0, 1, 1);
}

// What the writer does to values, and the border as it would leave them.
void plan_output_values(LaunchPlan &launch, const Pipeline &pipeline)
{
    const pixfuse_config &c = pipeline.config;
    gpu::Writer &writer = launch.constants.writer;
    gpu::Params &params = launch.params;
    const bool floating = pipeline.dst.is(Format::floating);
    const double alpha = pipeline.dst.has_alpha() ? 1 - c.fill_transparency : 1;
    const double coverage = c.premultiplied ? alpha : 1;
    const Vec3 border = (encode_output(pipeline) * Affine::diagonal({coverage, coverage, coverage}))(border_signal(c));

    for (int i = 0; i < 3; i++) {
        const double gain = floating ? (double(c.dst.float_white) - c.dst.float_black) / c.std[i] : 1;
        const double offset = floating ? (double(c.dst.float_black) - c.mean[i]) / c.std[i] : 0;
        params.float_gain[i] = float(gain);
        params.float_offset[i] = float(offset);
        params.border[i] = float((floating && !c.clamp ? border[i] : std::clamp(border[i], 0.0, 1.0)) * gain + offset);
        if (c.depth) // of zero, whose V is tri(384)
            params.border[i] = i == 2 ? 127 / 255.0F : 0;
    }
    params.border[alpha_channel] = float(alpha);
    params.output_code = float(1 / largest_code(pipeline.dst));
    writer.clamp = pipeline.has(Stage::clamp);
    writer.rescale = pipeline.has(Stage::normalise);
    const bool moves_bits = pipeline.keeps_floats() && !pipeline.has(Stage::resample) && pipeline.src.depth() == 32;
    writer.tidy_nan = floating && pipeline.src.is(Format::floating) && !moves_bits;
}

} // namespace

gpu::Transform transform_of(const Affine &affine, double alpha_gain)
{
    gpu::Transform transform{};
    affine.copy_matrix(transform.m);
    std::copy(affine.offset.begin(), affine.offset.end(), transform.offset);
    transform.alpha_gain = float(alpha_gain);
    return transform;
}

Affine linear_colour(const Pipeline &pipeline) { return after_decoding(pipeline) * decode_source(pipeline); }

void plan_colour(LaunchPlan &launch, const Pipeline &pipeline, const std::array<double, 4> &units)
{
    gpu::Colour &k = launch.constants.colour;
    gpu::Params &params = launch.params;
    for (int channel = 0; channel < 4; channel++)
        k.inputs |= (pipeline.reads(channel) || (channel < 3 && pipeline.reads_pixels())) << channel;
    k.premultiply = pipeline.has(Stage::premultiply);
    k.linearise = pipeline.linearises;
    k.first_mixing = k.linearise ? mixing_to_rgb(pipeline) : gpu::no_arithmetic;
    k.mixing = mixing_of(pipeline);

    // Stages that come before resampling take their share of the linear part with them.
    const double code = pipeline.src.model == Model::bayer ? 1 / gpu::site_unit(pipeline.src.depth()) : 1;
    const Affine decode =
        decode_source(pipeline) * Affine::diagonal({code / units[0], code / units[1], code / units[2]});
    const Affine rest = after_decoding(pipeline);
    const double alpha_gain = 1 / (largest_code(pipeline.src) * units[alpha_channel]);
    params.first = transform_of(k.linearise ? rest * decode : decode, alpha_gain);
    params.main = transform_of(k.linearise     ? Affine{}
                               : k.premultiply ? rest
                                               : rest * decode,
                               k.premultiply ? 1 : alpha_gain);

    if (pipeline.has_curves()) {
        plan_light(launch, pipeline);
        k.last_mixing = k.to_constant_luminance ? gpu::per_channel : mixing_from_rgb(pipeline);
        params.last = transform_of(encode_output(pipeline) * rgb_to_yuv(pipeline.config.dst.matrix), 1);
    }
    if (pipeline.has(Stage::replace_non_finite))
        plan_substitutes(launch, pipeline);
    plan_output_values(launch, pipeline);
    if (launch.constants.writer.dither)
        for (float &offset : (k.light ? params.last : params.main).offset)
            offset = float(offset - gpu::dither_bias / largest_code(pipeline.dst));
}

} // namespace pixfuse
