#include "core/batch/batch_plan.hpp"

#include <algorithm>
#include <cstddef>

#include "core/colour/lut.hpp"
#include "core/picture/config.hpp"
#include "core/picture/geometry.hpp"
#include "core/plan/plan.hpp"
#include "core/plan/tuning.hpp"
#include "core/resample/sampling.hpp"
#include "core/runtime/error.hpp"

namespace pixfuse {
namespace {

void refuse_unless(bool supported, const char *what, const char *instead)
{
    if (!supported)
        fail(PIXFUSE_ERROR_UNSUPPORTED, "a batch cannot take %s; %s", what, instead);
}

void check_for_batch(const pixfuse_config &c)
{
    constexpr const char *convert_first = "use pixfuse_convert for that first";
    for (const Format *format : {&format_of(c.src.format), &format_of(c.dst.format)})
        refuse_unless(format->model != Model::bayer && !format->is(Format::surface) && !format->is(Format::rgb210),
                      format->name, convert_first);
    refuse_unless(same_config(c, without_window(c)), "a crop or a place", "give it boxes and a fit");
    refuse_unless(!c.rotate && !c.hflip && !c.vflip, "rotate, hflip or vflip", "give it matrices");
    refuse_unless(!c.interlaced && !c.deint && c.deband == 0, "interlaced, deint or deband", convert_first);
    refuse_unless(!c.linear_light && !c.depth, "linear_light or depth", convert_first);
    refuse_unless(!c.peak_detect && !c.dolby_vision, "peak_detect or dolby_vision", convert_first);
}

void follow_convention(pixfuse_config &c, pixfuse_convention convention)
{
    if (!convention)
        return;
    const bool is_opencv = convention == PIXFUSE_CONVENTION_OPENCV;
    PIXFUSE_REQUIRE(!c.has_param && !c.no_widen, "a convention has its own `param` and `no_widen`; clear those");
    PIXFUSE_REQUIRE(c.interp != PIXFUSE_INTERP_SPLINE36 && (is_opencv || c.interp != PIXFUSE_INTERP_AREA),
                    "that convention has no filter like %s; use bilinear, bicubic, lanczos or nearest",
                    name_of(c.interp));
    c.has_param = c.clamp = 1;
    c.param = c.interp == PIXFUSE_INTERP_LANCZOS ? (is_opencv ? 4 : 3) : is_opencv ? 0.75 : 0.5;
    c.no_widen = is_opencv && c.interp != PIXFUSE_INTERP_AREA;
}

Pipeline pipeline_of(const BatchRecipe &recipe)
{
    pixfuse_config config = recipe.config;
    check_for_batch(config);
    validate(config);
    config.crop_moves = 1;
    follow_convention(config, recipe.convention);
    Conversion conversion(config);
    conversion.premultiplies = conversion.premultiplies && !recipe.warps;
    return Pipeline(conversion);
}

bool has_pillows_arithmetic(const Pipeline &pipeline, pixfuse_convention convention)
{
    const pixfuse_config &c = pipeline.config;
    return convention == PIXFUSE_CONVENTION_PILLOW && pipeline.src.model != Model::yuv && pipeline.src.depth() == 8 &&
           !pipeline.premultiplies && (c.interp == PIXFUSE_INTERP_BILINEAR || c.interp == PIXFUSE_INTERP_BICUBIC);
}

gpu::Framing framing_of(const Pipeline &pipeline, pixfuse_convention convention)
{
    const pixfuse_config &c = pipeline.config;
    gpu::Framing f{};
    f.nearest_by_corner = convention == PIXFUSE_CONVENTION_OPENCV;
    for (const gpu::Direction direction : directions) {
        const bool along_x = direction == gpu::horizontal;
        f.source_site[direction] = float(chroma_offset(c, c.src, along_x, 0));
        f.output_site[direction] = float(chroma_offset(c, c.dst, along_x, 0));
        f.source_shift[direction] = along_x ? pipeline.src.sub_x : pipeline.src.sub_y;
        f.place_shift[direction] = along_x ? pipeline.dst.sub_x : pipeline.dst.sub_y;
        f.output_shift[direction] = pipeline.mixes ? 0 : f.place_shift[direction];
    }
    f.widens = !c.no_widen;
    f.param = float(c.param);
    f.inverse_param = c.interp == PIXFUSE_INTERP_LANCZOS ? float(1 / c.param) : 0;
    f.radius = float(Filter{c.interp, c.param, 1}.radius());
    return f;
}

// A warp blends its fill with the source's samples, so it must come out of the later stages as it was asked for.
void plan_source_fill(float (&fill)[4], const Pipeline &pipeline)
{
    const pixfuse_config &c = pipeline.config;
    const float *rgb = c.fill_rgb;
    const bool is_grey = rgb[0] == rgb[1] && rgb[1] == rgb[2], is_black = is_grey && rgb[0] == 0;
    if ((!is_black && pipeline.changes_light) || c.lut || (!is_grey && pipeline.src.model == Model::gray) ||
        (c.fill_transparency != 0 && pipeline.dst.has_alpha() && !pipeline.src.has_alpha()))
        fail(
            PIXFUSE_ERROR_UNSUPPORTED,
            "a warp blends the fill into the source, and this one would not come through from %s unchanged; use opaque "
            "black, repeat the edge, or convert the source first",
            pipeline.src.name);

    pixfuse_config same{};
    same.src = same.dst = c.src;
    std::ranges::copy(c.fill_rgb, same.fill_rgb);
    same.fill_transparency = c.fill_transparency;
    same.premultiplied = c.premultiplied;
    LaunchPlan launch;
    plan_colour(launch, Pipeline(same));
    for (int i = 0; i < 4; i++)
        fill[i] = launch.params.border[i] / launch.params.output_code;
}

} // namespace

BatchRecipe::BatchRecipe(const pixfuse_config &given, const pixfuse_batch &batch)
    : config(given), convention(batch.convention), warps(batch.matrices != nullptr),
      has_fill(warps && batch.outside == PIXFUSE_OUTSIDE_FILL), lut_serial(given.lut ? given.lut->serial : 0)
{
    config.src.width = config.src.height = config.dst.width = config.dst.height = gpu::batch_tile;
    config.crop_moves = config.aligned = 0;
    if (!warps)
        return;
    if (config.interp == PIXFUSE_INTERP_BICUBIC && !config.has_param) // which is how zero reads
        config.interp = PIXFUSE_INTERP_BILINEAR;
    PIXFUSE_REQUIRE(config.interp == PIXFUSE_INTERP_BILINEAR || config.interp == PIXFUSE_INTERP_NEAREST,
                    "a warp is bilinear or nearest; set `interp` to one of those");
}

bool BatchRecipe::operator==(const BatchRecipe &other) const
{
    return same_config(config, other.config) && convention == other.convention && warps == other.warps &&
           has_fill == other.has_fill && lut_serial == other.lut_serial;
}

BatchPlan::BatchPlan(const BatchRecipe &recipe, const Chip &chip) : pipeline(pipeline_of(recipe))
{
    const pixfuse_config &c = pipeline.config;
    constants.method = recipe.warps                                          ? gpu::by_matrix
                       : has_pillows_arithmetic(pipeline, recipe.convention) ? gpu::as_pillow
                                                                             : gpu::by_filter;
    constants.shared_words = std::min(chip.block_shared_bytes(), tuning::batch_shared_bytes) / 4;
    constants.reads_codes =
        constants.method == gpu::by_filter && !pipeline.src.is(Format::floating) && !pipeline.premultiplies;
    constants.drops_taps =
        recipe.convention && recipe.convention != PIXFUSE_CONVENTION_OPENCV && c.interp != PIXFUSE_INTERP_NEAREST;

    LaunchPlan launch;
    plan_resampling_readers(launch, pipeline);
    plan_writer(launch, pipeline);
    use_device_weights(launch, pipeline);
    const double unit = constants.reads_codes ? gpu::batch_code_unit : 1;
    plan_colour(launch, pipeline, {unit, unit, unit, unit});
    gpu::Reader &reader = launch.constants.reader;
    reader.non_finite = pipeline.src.is(Format::floating) && (pipeline.dst.is(Format::floating) || !reader.substitutes);
    set_tile(launch, pipeline, gpu::batch_tile / gpu::block_width, gpu::batch_tile / gpu::block_height,
             gpu::batch_threads);
    launch.constants.tiling.exchange_word = gpu::batch_samples_word + gpu::group_count * gpu::batch_tile_words(4);
    for (const gpu::Direction direction : directions)
        tile_stride[direction] = tile_axis(launch, 0, direction).stride;

    for (int g = 0; g < gpu::group_count; g++)
        constants.rows_at_once[g] = slots_of(launch.constants.group[g]) <= tuning::batch_two_row_channels ? 2 : 1;
    constants.engine = launch.constants;
    params.engine = {launch.params, launch.grading};
    params.framing = framing_of(pipeline, recipe.convention);
    tables = std::move(launch.tables);
    if (recipe.has_fill)
        plan_source_fill(params.fill, pipeline);
}

gpu::BatchConstants BatchPlan::constants_for(bool sources_aligned, bool outputs_aligned) const
{
    gpu::BatchConstants k = constants;
    for (gpu::Group &group : k.engine.group)
        group.layout.aligned = sources_aligned && k.method == gpu::by_filter; // the others read bytes
    k.engine.writer.layout.aligned = outputs_aligned;
    return k;
}

// Dolby Vision's params come last, and would take the launch past what a driver accepts.
size_t BatchPlan::param_bytes() const
{
    const size_t grading = gpu::is_graded(constants.engine.colour) ? offsetof(gpu::Grading, dolby) : 0;
    const size_t engine = grading ? sizeof(gpu::Params) + grading : stage_param_bytes(constants.engine);
    return sizeof params - sizeof params.engine + engine;
}

int BatchPlan::most_registers(bool sources_aligned) const
{
    const bool is_plain =
        !pipeline.has_curves() && !pipeline.src.is(Format::floating) && !pipeline.reads(alpha_channel);
    if (is_plain && sources_aligned)
        return tuning::batch_registers;
    return is_plain && PIXFUSE_NVCC ? tuning::unaligned_batch_registers : 0;
}

} // namespace pixfuse
