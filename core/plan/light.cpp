// Plans the stages in linear light, and their curves.
#include <algorithm>
#include <cmath>

#include "core/colour/curve.hpp"
#include "core/colour/tone.hpp"
#include "core/colour/transfers.hpp"
#include "core/picture/config.hpp"
#include "core/plan/grading.hpp"

namespace pixfuse {
namespace {

// The extended transfers reach this many octaves past white, and as far below black. YUV's codes span less.
constexpr int extended_signal_octaves = 2;
constexpr int extended_light_octaves = 4;

// A change of primaries may make a channel some times brighter than any that was read.
constexpr double primaries_gain = 16;

// Whether the output is coarse enough for cheaper curves, whose error is then under a tenth of an 8-bit code.
bool is_shallow(const Pipeline &pipeline)
{
    return pipeline.dst.depth() <= 10 && !pipeline.has(Stage::to_constant_luminance);
}

// The shared curve is rough just above black, where the encoding curve is steep.
bool suits_shared_curve(const Pipeline &pipeline, bool coarse)
{
    const pixfuse_transfer from = pipeline.config.src.transfer, to = pipeline.config.dst.transfer;
    if (pipeline.is_layer)
        return false;
    if (coarse && is_hdr(from))
        return to != PIXFUSE_TRANSFER_GAMMA28;
    // On the way back through the same curve, that comes to less than a tenth of a 10-bit code.
    constexpr std::array gentle{PIXFUSE_TRANSFER_BT1886, PIXFUSE_TRANSFER_SRGB, PIXFUSE_TRANSFER_GAMMA22,
                                PIXFUSE_TRANSFER_PQ, PIXFUSE_TRANSFER_HLG};
    return pipeline.linearises && !pipeline.changes_light && std::ranges::count(gentle, from) &&
           (is_shallow(pipeline) || pipeline.src.depth() <= 10);
}

// From HDR to coarse SDR, if no light can be above `high`. That is known where it comes straight from the decoding
// curve.
bool suits_tone_lines(const gpu::Colour &k, const Pipeline &pipeline, double high)
{
    const pixfuse_config &c = pipeline.config;
    return gpu::shares_curve_after(k) && !c.lut && !c.dolby_vision &&
           high >= primaries_gain * pipeline.light_gain * peak_of(c.src.transfer);
}

void plan_tone(LaunchPlan &launch, const Pipeline &pipeline)
{
    const pixfuse_config &c = pipeline.config;
    const double target = target_light(c);
    const bool only_clips = c.tonemap == PIXFUSE_TONEMAP_CLIP || c.tonemap == PIXFUSE_TONEMAP_BT2446A;
    const double peak = only_clips ? target : std::max(c.peak / reference_white_nits, target);
    const pixfuse_tonemap tonemap = peak > target ? c.tonemap : PIXFUSE_TONEMAP_CLIP;
    const auto gain = [&](double light) {
        light = std::max(light, 0x1p-24 * peak);
        return tone_curve(tonemap, light, peak, target) / light;
    };
    // A power of two times the peak puts the curve's corner between two segments.
    const double headroom = primaries_gain * brightest_light;
    const double high = headroom * peak;
    // Lookups are faster the fewer segments they spread over, so the table is as coarse as it may be, and all light
    // below the knee takes one segment.
    int octaves = std::ilogb(headroom) + signal_octaves;
    while (gain(std::ldexp(high, 1 - octaves)) == gain(0))
        octaves--;
    gpu::Light &light = launch.params.light;
    light.tone_floor = float(std::ldexp(high, -octaves));

    // Lines are cheaper, but reach only so far above the knee.
    const double lines_high = std::ldexp(high, gpu::tone_line_octaves - octaves);
    if (suits_tone_lines(launch.constants.colour, pipeline, lines_high))
        if (const std::optional<gpu::Curve> lines = add_tone_lines(launch.tables, gain, lines_high)) {
            light.tone_gain = *lines;
            launch.constants.colour.coarse_tone = 1;
            return;
        }
    const int bits = segment_bits_for(gain, octaves, high, is_shallow(pipeline) ? 1e-4 : 1e-5);
    light.tone_gain = add_curve(launch.tables, gain, octaves, high, bits);
}

void plan_decoding(LaunchPlan &launch, pixfuse_transfer from, double gain)
{
    const gpu::Colour &k = launch.constants.colour;
    gpu::Light &light = launch.params.light;
    Tables &tables = launch.tables;
    const auto decode = [&](double signal) { return gain * decode_transfer(from, signal); };
    if (k.from_extended) {
        const int octaves = signal_octaves + extended_signal_octaves;
        const double high = 1 << extended_signal_octaves;
        const auto mirrored = [&](double signal) { return -decode(-signal); };
        light.decode = add_curve(tables, decode, octaves, high, 5);
        light.decode_negative = add_curve(tables, mirrored, octaves, high, 5);
    } else if (k.shared_decode) {
        light.decode = add_shared_curve(tables, decode, k.linearise);
    } else {
        light.decode = add_curve(tables, decode, signal_octaves, 1, 5);
    }
}

void plan_encoding(LaunchPlan &launch, pixfuse_transfer to)
{
    const gpu::Colour &k = launch.constants.colour;
    gpu::Light &light = launch.params.light;
    Tables &tables = launch.tables;
    const auto encode = [&](double value) { return encode_transfer(to, value); };
    if (k.to_extended) {
        const int octaves = light_octaves + extended_light_octaves;
        const double high = 1 << extended_light_octaves;
        const auto mirrored = [&](double value) { return -encode(-value); };
        light.encode = add_curve(tables, encode, octaves, high, 3);
        light.encode_negative = add_curve(tables, mirrored, octaves, high, 5);
    } else if (k.coarse) {
        light.encode = add_coarse_curve(tables, encode, light_octaves);
    } else {
        light.encode = add_curve(tables, encode, light_octaves, k.to_hlg ? 1 : peak_of(to), 3);
    }
}

} // namespace

void plan_light(LaunchPlan &launch, const Pipeline &pipeline)
{
    const pixfuse_config &c = pipeline.config;
    gpu::Colour &k = launch.constants.colour;
    gpu::Light &light = launch.params.light;
    Tables &tables = launch.tables;
    const pixfuse_transfer from = c.src.transfer;
    const pixfuse_transfer to = c.dst.transfer;

    k.light = 1;
    k.from_constant_luminance = pipeline.has(Stage::from_constant_luminance);
    k.decode = pipeline.has(Stage::decode_transfer);
    k.from_hlg = pipeline.has(Stage::hlg_ootf);
    k.primaries = pipeline.has(Stage::primaries);
    k.gamut = pipeline.has(Stage::gamut);
    k.tone = pipeline.has(Stage::tone_map) && !pipeline.maps_own_gamut();
    k.to_hlg = pipeline.has(Stage::inverse_hlg_ootf);
    k.encode = pipeline.has(Stage::encode_transfer);
    k.to_constant_luminance = pipeline.has(Stage::to_constant_luminance);

    // How those stages look their curves up.
    k.from_extended = k.decode && is_extended(from);
    k.to_extended = k.encode && is_extended(to);
    k.to_log = k.encode && (to == PIXFUSE_TRANSFER_LOG100 || to == PIXFUSE_TRANSFER_LOG316);
    k.coarse = k.encode && is_shallow(pipeline) && peak_of(to) == 1 && !k.to_extended;
    k.shared_decode = k.decode && suits_shared_curve(pipeline, k.coarse);

    if (k.from_constant_luminance || k.to_constant_luminance) {
        light.from_camera = add_curve(tables, camera_decode, signal_octaves, 1, 5);
        light.to_camera = add_curve(tables, camera_encode, signal_octaves + 3, 1, 5);
    }
    if (k.decode)
        plan_decoding(launch, from, pipeline.light_gain);
    if (k.from_hlg)
        light.display_gain = add_curve(tables, hlg_display_gain, light_octaves, 2, 3);
    if (k.tone)
        plan_tone(launch, pipeline);
    if (k.to_hlg)
        light.scene_gain = add_curve(tables, hlg_scene_gain, light_octaves, 4 * hlg_peak, 3);
    if (k.encode)
        plan_encoding(launch, to);
    plan_grading(launch, pipeline);

    convert_primaries(c.src.primaries, c.dst.primaries).copy_matrix(light.primaries);
    const Vec3 luminance = rgb_to_xyz(c.dst.primaries).m[1];
    std::ranges::transform(luminance, light.luminance, [](double weight) { return weight * gpu::luminance_scale; });
}

void point_at_tables(gpu::Params &params, const gpu::u8 *tables)
{
    params.tables = tables;
    gpu::Light &light = params.light;
    for (gpu::Curve *curve :
         {&light.from_camera, &light.decode, &light.display_gain, &light.tone_gain, &light.scene_gain, &light.encode,
          &light.to_camera, &light.decode_negative, &light.encode_negative})
        curve->table = tables + curve->offset;
}

} // namespace pixfuse
