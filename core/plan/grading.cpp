#include "core/plan/grading.hpp"

#include <algorithm>
#include <cmath>

#include "core/colour/curve.hpp"
#include "core/colour/lut.hpp"
#include "core/colour/tone.hpp"
#include "core/colour/transfers.hpp"
#include "core/picture/config.hpp"
#include "core/runtime/error.hpp"

namespace pixfuse {
namespace {

double to_pq(double light) { return encode_transfer(PIXFUSE_TRANSFER_PQ, light); }
double from_pq(double signal) { return decode_transfer(PIXFUSE_TRANSFER_PQ, signal); }

// Jellyfin's formulas divide by the peak's distance from white.
double peak_light(const pixfuse_config &c) { return std::max(c.peak / reference_white_nits, 1.001); }

void plan_scene(gpu::Tone &tone, Tables &tables)
{
    tone.to_signal = add_curve(tables, to_pq, light_octaves, pq_peak, 3);
    tone.to_light = add_curve(tables, sdr_light, signal_octaves, 1, 3);
}

void plan_bt2446(gpu::Tone &tone, Tables &tables, double peak)
{
    const auto gain = [&](double luma) { return luma > 0 ? bt2446_luma(luma, peak) / luma : 0; };
    tone.to_signal = add_curve(
        tables, [&](double light) { return std::pow(light / peak, 1 / 2.4); }, light_octaves, peak, 3);
    tone.curve = add_curve(tables, gain, signal_octaves, 1, 7);
    tone.to_light = add_curve(
        tables, [](double signal) { return std::pow(signal, 2.4); }, signal_octaves, 1, 5);
}

// A table cannot follow a corner. So it ends at the peak, from where it is level, and the kernel applies any limit.
void plan_jellyfin(LaunchPlan &launch, const pixfuse_config &c)
{
    gpu::Tone &tone = launch.grading.tone;
    Tables &tables = launch.tables;
    const double peak = peak_light(c);
    const bool in_ictcp = c.tonemap_mode == PIXFUSE_TONEMAP_MODE_ITP;
    const bool is_straight =
        c.tonemap == PIXFUSE_TONEMAP_CLIP || c.tonemap == PIXFUSE_TONEMAP_LINEAR || c.tonemap == PIXFUSE_TONEMAP_NONE;
    const bool is_limited = c.tonemap == PIXFUSE_TONEMAP_CLIP || c.tonemap_mode < PIXFUSE_TONEMAP_MODE_LUM;
    const auto curve = [&](double light) { return jellyfin_curve(c.tonemap, light, peak, c.tonemap_param); };
    const auto fade = [&](double light) { return jellyfin_fade(light, peak, c.desat, in_ictcp); };
    const int bits = is_straight && !in_ictcp ? 3 : 7;
    const int octaves = 2 * signal_octaves;

    launch.constants.colour.fades = c.desat > 0;
    tone.peak = float(peak);
    if (!in_ictcp) {
        tone.curve = add_curve(tables, curve, is_straight ? octaves : 28, is_straight ? brightest_light : peak, bits);
        tone.fade = c.desat > 0 ? add_curve(tables, fade, signal_octaves, 0.18 * 0x1p20, 5) : tone.curve;
        tone.limit = is_limited ? 1 : INFINITY;
        return;
    }
    const Affine to_cones = bt2020_to_cones() * convert_primaries(c.src.primaries, PIXFUSE_PRIMARIES_BT2020);
    to_cones.copy_matrix(tone.to_cones);
    to_cones.inverse().copy_matrix(tone.from_cones);
    tone.to_signal = add_curve(tables, to_pq, light_octaves, pq_peak, 4);
    tone.to_light = add_curve(tables, from_pq, signal_octaves, 1, 5);
    tone.curve = add_curve(
        tables, [&](double signal) { return to_pq(curve(from_pq(signal))); }, signal_octaves,
        is_straight ? 1 : to_pq(peak), bits);
    tone.fade = c.desat > 0 ? add_curve(
                                  tables, [&](double signal) { return fade(from_pq(signal)); }, signal_octaves, 1, 7)
                            : tone.curve;
    tone.limit = is_limited ? float(to_pq(1)) : 1;
}

gpu::LutTable place_table(const pixfuse_lut::Table &table, int offset_in_tables)
{
    gpu::LutTable placed{offset_in_tables, table.size, {}, {}};
    for (int c = 0; c < 3; c++) {
        const double scale = (table.size - 1) / (double(table.high[c]) - table.low[c]);
        placed.scale[c] = float(scale);
        placed.offset[c] = float(-table.low[c] * scale);
    }
    return placed;
}

void plan_lut(LaunchPlan &launch, const pixfuse_lut &lut)
{
    std::vector<std::array<float, 2>> lines;
    const auto &entries = lut.channels.entries;
    for (int c = 0; c < 3; c++)
        for (size_t i = 0; i < entries.size(); i++)
            lines.push_back({entries[i][c], i + 1 < entries.size() ? entries[i + 1][c] - entries[i][c] : 0});
    std::vector<std::array<float, 4>> corners;
    corners.reserve(lut.cube.entries.size());
    for (const auto &[r, g, b] : lut.cube.entries)
        corners.push_back({r, g, b, 0});

    launch.constants.colour.lut_1d = lut.channels.size > 0;
    launch.constants.colour.lut_3d = lut.cube.size > 0;
    launch.grading.lut_1d = place_table(lut.channels, launch.tables.add(lines));
    launch.grading.lut_3d = place_table(lut.cube, launch.tables.add(corners));
}

Affine matrix_of(const float (&values)[9])
{
    Affine affine;
    for (int i = 0; i < 9; i++)
        affine.m[i / 3][i % 3] = values[i];
    return affine;
}

void set_dolby_vision(gpu::DolbyVision &to, const pixfuse_dolby_vision &from)
{
    static_assert(sizeof to.chroma[0] == sizeof from.reshaping[0].coefficients);
    for (int c = 0; c < 3; c++) {
        const pixfuse_reshaping &reshaping = from.reshaping[c];
        to.pieces[c] = reshaping.pieces;
        std::ranges::copy(reshaping.pivots, to.pivots[c]);
        for (int piece = 0; piece < reshaping.pieces; piece++) {
            const auto &own = reshaping.coefficients[piece];
            if (c)
                std::ranges::copy(own, to.chroma[c - 1][piece]);
            else
                std::ranges::copy(std::array{own[0], own[1], own[1 + gpu::dolby_terms]}, to.luma[piece]);
        }
    }
    const Affine to_signal =
        matrix_of(from.ycc_to_rgb) *
        Affine::diagonal({1, 1, 1}, {-from.ycc_offset[0], -from.ycc_offset[1], -from.ycc_offset[2]});
    to_signal.copy_matrix(to.to_signal);
    std::ranges::transform(to_signal.offset, to.offset, [](double value) { return float(value); });

    // The inverse of Hunt, Pointer and Estevez's cone responses to BT.2020.
    const Affine from_cones{{{{3.06441879, -2.16597676, 0.10155818},
                              {-0.65612108, 1.78554118, -0.12943749},
                              {0.01736321, -0.04725154, 1.03004253}}}};
    (from_cones * matrix_of(from.rgb_to_lms)).copy_matrix(to.to_light);
}

void check_numbers(const char *name, std::span<const float> values)
{
    for (const float value : values)
        check_range(name, value, -1e6, 1e6);
}

} // namespace

float pq_signal(double nits) { return float(to_pq(nits / reference_white_nits)); }

void plan_grading(LaunchPlan &launch, const Pipeline &pipeline)
{
    const pixfuse_config &c = pipeline.config;
    gpu::Colour &k = launch.constants.colour;
    k.dolby_vision = pipeline.has(Stage::dolby_vision);
    if (pipeline.has(Stage::lut))
        plan_lut(launch, *c.lut);

    if (c.tonemap == PIXFUSE_TONEMAP_AUTO) {
        k.tone_method = gpu::by_scene;
        plan_scene(launch.grading.tone, launch.tables);
    } else if (c.tonemap == PIXFUSE_TONEMAP_BT2446A) {
        k.tone_method = gpu::by_bt2446;
        plan_bt2446(launch.grading.tone, launch.tables, peak_light(c));
    } else if (c.tonemap_mode) {
        k.tone_method = std::array{gpu::on_largest, gpu::on_each, gpu::on_luminance,
                                   gpu::on_ictcp}[c.tonemap_mode - PIXFUSE_TONEMAP_MODE_MAX];
        plan_jellyfin(launch, c);
    }
}

void check_dolby_vision(const pixfuse_dolby_vision &dolby)
{
    check_reserved("Dolby Vision's ", dolby.reserved);
    check_numbers("a Dolby Vision offset", dolby.ycc_offset);
    check_numbers("an entry of Dolby Vision's ycc_to_rgb", dolby.ycc_to_rgb);
    check_numbers("an entry of Dolby Vision's rgb_to_lms", dolby.rgb_to_lms);
    for (const pixfuse_reshaping &reshaping : dolby.reshaping) {
        check_range("the number of Dolby Vision's pieces", reshaping.pieces, 1, gpu::dolby_pieces);
        for (int i = 0; i <= reshaping.pieces; i++)
            check_range("a Dolby Vision pivot", reshaping.pivots[i], i ? reshaping.pivots[i - 1] : 0, 1);
        for (int piece = 0; piece < reshaping.pieces; piece++)
            check_numbers("a Dolby Vision coefficient", reshaping.coefficients[piece]);
    }
    for (const auto &piece : std::span(dolby.reshaping[0].coefficients, dolby.reshaping[0].pieces))
        for (size_t i = 2; i < std::size(piece); i++)
            if (piece[i] != 0 && i != 1 + gpu::dolby_terms)
                fail(PIXFUSE_ERROR_UNSUPPORTED, "Dolby Vision's luma must be reshaped by quadratics of luma alone");
}

void check_grading(const pixfuse_config &config, const pixfuse_job &job)
{
    check_range("the job's scene_peak, in nits,", job.scene_peak, 0, 10000);
    check_range("the job's scene_mean, in nits,", job.scene_mean, 0, 10000);
    PIXFUSE_REQUIRE(config.tonemap == PIXFUSE_TONEMAP_AUTO || (job.scene_peak == 0 && job.scene_mean == 0),
                    "the job has a scene's brightness, which only PIXFUSE_TONEMAP_AUTO follows");
    PIXFUSE_REQUIRE(!config.dolby_vision == !job.dolby_vision,
                    "`dolby_vision` must be set in both the plan's configuration and the job, or in neither");
    if (job.dolby_vision)
        check_dolby_vision(*job.dolby_vision);
}

void grade_job(gpu::Grading &grading, const Conversion &conversion, const pixfuse_job &job, const gpu::u8 *tables,
               const gpu::u8 *measured)
{
    gpu::Tone &tone = grading.tone;
    for (gpu::Curve *curve : {&tone.to_signal, &tone.to_light, &tone.curve, &tone.fade})
        curve->table = tables + curve->offset;
    tone.measured = measured;
    if (conversion.config.tonemap == PIXFUSE_TONEMAP_AUTO)
        tone.scene = gpu::fit_scene_curve(pq_signal(job.scene_peak > 0 ? job.scene_peak : conversion.config.peak),
                                          job.scene_mean > 0 ? pq_signal(job.scene_mean) : 0);
    if (job.dolby_vision)
        set_dolby_vision(grading.dolby, *job.dolby_vision);
}

} // namespace pixfuse
