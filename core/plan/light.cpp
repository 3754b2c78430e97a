// Plans the stages in linear light, and their curves.
#include <algorithm>
#include <cmath>

#include "core/colour/curve.hpp"
#include "core/colour/transfers.hpp"
#include "core/picture/config.hpp"
#include "core/plan/launch_plan.hpp"

namespace pixfuse {
namespace {

bool is_constant_luminance(const Conversion &conversion, const pixfuse_desc &desc)
{
    return conversion.mixes && desc.matrix == PIXFUSE_MATRIX_BT2020_CL;
}

double peak_of(pixfuse_transfer transfer)
{
    switch (transfer) {
    case PIXFUSE_TRANSFER_PQ: return pq_peak;
    case PIXFUSE_TRANSFER_HLG: return hlg_peak;
    case PIXFUSE_TRANSFER_SMPTE428: return smpte428_peak;
    default: return 1;
    }
}

// Signals matter down to 2^-24, and the light that they stand for down to about 2^-72.
constexpr int signal_octaves = 24;
constexpr int light_octaves = 72;

// The extended transfers reach this many octaves past white, and as far below black. YUV's codes span less.
constexpr int extended_signal_octaves = 2;
constexpr int extended_light_octaves = 4;

// Whether the output is coarse enough for cheaper curves, whose error is then under a tenth of a code.
bool is_shallow(const Conversion &conversion)
{
    return conversion.dst.depth() <= 10 && !is_constant_luminance(conversion, conversion.config.dst);
}

void plan_tone(LaunchPlan &launch, const Conversion &conversion)
{
    const pixfuse_config &c = conversion.config;
    const double target = peak_of(c.dst.transfer);
    const double peak = c.tonemap == PIXFUSE_TONEMAP_CLIP ? target : std::max(c.peak / reference_white_nits, target);
    const pixfuse_tonemap tonemap = peak > target ? c.tonemap : PIXFUSE_TONEMAP_CLIP;
    const auto gain = [&](double light) {
        light = std::max(light, 0x1p-24 * peak);
        return tone_curve(tonemap, light, peak, target) / light;
    };
    // A power of two times the peak puts the curve's corner between two segments. A change of primaries may make a
    // channel some times brighter than any that was read.
    const double headroom = 16 * brightest_light;
    const double high = headroom * peak;
    // Lookups are faster the fewer segments they spread over, so the table is as coarse as it may be, and all light
    // below the knee takes one segment.
    int octaves = std::ilogb(headroom) + signal_octaves;
    while (gain(std::ldexp(high, 1 - octaves)) == gain(0))
        octaves--;
    const int bits = segment_bits_for(gain, octaves, high, is_shallow(conversion) ? 1e-4 : 1e-5);
    launch.params.light.tone_gain = add_curve(launch.tables, gain, octaves, high, bits);
    launch.params.light.tone_floor = float(std::ldexp(high, -octaves));
}

// Steps 3 and 4 of docs/pixels.md, "Light", where they can change anything.
void choose_gamut_and_tone(gpu::Colour &k, const Conversion &conversion)
{
    const pixfuse_config &c = conversion.config;
    if (!conversion.changes_light || !is_bounded(c.dst))
        return;
    if (is_extended(c.dst.transfer)) {
        k.tone = c.peak > reference_white_nits;
        return;
    }
    // Most signals outside 0..1 are chroma's overshoot. Taking one towards grey would lift the pixel's other dark
    // channel.
    if (is_extended(c.src.transfer) && !k.primaries)
        return;
    const bool may_leave = k.primaries || conversion.linearises || !k.decode;
    k.gamut = may_leave && c.dst.primaries != PIXFUSE_PRIMARIES_XYZ;
    k.tone = may_leave || peak_of(c.src.transfer) > 1;
}

void plan_decoding(LaunchPlan &launch, pixfuse_transfer from)
{
    const gpu::Colour &k = launch.constants.colour;
    gpu::Light &light = launch.params.light;
    Tables &tables = launch.tables;
    const auto decode = [&](double signal) { return decode_transfer(from, signal); };
    if (k.from_extended) {
        const int octaves = signal_octaves + extended_signal_octaves;
        const double high = 1 << extended_signal_octaves;
        const auto mirrored = [&](double signal) { return -decode(-signal); };
        light.decode = add_curve(tables, decode, octaves, high, 5);
        light.decode_negative = add_curve(tables, mirrored, octaves, high, 5);
    } else if (k.shared_decode) {
        light.decode = add_shared_curve(tables, decode);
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

bool needs_light(const Conversion &conversion)
{
    return conversion.changes_light || conversion.linearises ||
           is_constant_luminance(conversion, conversion.config.src) ||
           is_constant_luminance(conversion, conversion.config.dst);
}

bool is_bounded(const pixfuse_desc &dst)
{
    return dst.transfer != PIXFUSE_TRANSFER_LINEAR || !format_of(dst.format).is(Format::floating);
}

void plan_light(LaunchPlan &launch, const Conversion &conversion)
{
    const pixfuse_config &c = conversion.config;
    gpu::Colour &k = launch.constants.colour;
    gpu::Light &light = launch.params.light;
    Tables &tables = launch.tables;
    const pixfuse_transfer from = c.src.transfer;
    const pixfuse_transfer to = c.dst.transfer;

    const bool goes_linear = conversion.changes_light || conversion.linearises;
    k.light = 1;
    k.from_constant_luminance = is_constant_luminance(conversion, c.src);
    k.to_constant_luminance = is_constant_luminance(conversion, c.dst);
    k.decode = goes_linear && from != PIXFUSE_TRANSFER_LINEAR;
    k.from_extended = goes_linear && is_extended(from);
    k.from_hlg = goes_linear && from == PIXFUSE_TRANSFER_HLG;
    k.primaries = c.src.primaries != c.dst.primaries;
    choose_gamut_and_tone(k, conversion);
    k.to_hlg = goes_linear && to == PIXFUSE_TRANSFER_HLG;
    k.to_extended = goes_linear && is_extended(to);
    k.to_log = goes_linear && (to == PIXFUSE_TRANSFER_LOG100 || to == PIXFUSE_TRANSFER_LOG316);
    k.encode = goes_linear && is_bounded(c.dst);
    k.coarse = k.encode && is_shallow(conversion) && peak_of(to) == 1 && !k.to_extended;
    // The shared curve's dark end is too rough for a gamma of 2.8.
    k.shared_decode = k.coarse && is_hdr(from) && to != PIXFUSE_TRANSFER_GAMMA28 && !conversion.linearises;

    if (k.from_constant_luminance || k.to_constant_luminance) {
        light.from_camera = add_curve(tables, camera_decode, signal_octaves, 1, 5);
        light.to_camera = add_curve(tables, camera_encode, signal_octaves + 3, 1, 5);
    }
    if (k.decode)
        plan_decoding(launch, from);
    if (k.from_hlg)
        light.display_gain = add_curve(tables, hlg_display_gain, light_octaves, 2, 3);
    if (k.tone)
        plan_tone(launch, conversion);
    if (k.to_hlg)
        light.scene_gain = add_curve(tables, hlg_scene_gain, light_octaves, 4 * hlg_peak, 3);
    if (k.encode)
        plan_encoding(launch, to);

    convert_primaries(c.src.primaries, c.dst.primaries).copy_matrix(light.primaries);
    const Vec3 luminance = rgb_to_xyz(c.dst.primaries).m[1];
    std::ranges::transform(luminance, light.luminance, [](double weight) { return weight * gpu::luminance_scale; });
}

} // namespace pixfuse
