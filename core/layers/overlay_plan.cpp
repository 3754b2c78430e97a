#include "core/layers/overlay_plan.hpp"

#include <algorithm>

#include "core/colour/transfers.hpp"
#include "core/layers/canvas.hpp"
#include "core/picture/config.hpp"
#include "core/plan/launch_plan.hpp"

namespace pixfuse {
namespace {

bool is_on_canvas_grid(const Format &picture, const Format &canvas)
{
    return picture.sub_x && picture.sub_x == canvas.sub_x && picture.sub_y == canvas.sub_y;
}

Pipeline pipeline_of(const OverlayRecipe &recipe)
{
    pixfuse_config config = overlay_conversion(recipe.picture, recipe.canvas);
    const Format &picture = format_of(recipe.picture.format);
    // Repeating chroma over its block and taking the block's mean gives it back as it was.
    const bool repeats_chroma = recipe.premultiplied || is_on_canvas_grid(picture, format_of(recipe.canvas.format));
    config.interp = repeats_chroma ? PIXFUSE_INTERP_NEAREST : PIXFUSE_INTERP_BILINEAR;
    Conversion conversion(config);
    conversion.is_layer = true;
    if (recipe.white > 0 && is_hdr(config.dst.transfer) && !is_hdr(config.src.transfer))
        conversion.light_gain = recipe.white / reference_white_nits;
    return Pipeline(conversion);
}

} // namespace

pixfuse_config overlay_conversion(const pixfuse_desc &picture, const pixfuse_desc &canvas)
{
    pixfuse_config config{};
    config.dither = PIXFUSE_DITHER_NONE;
    config.src = picture;
    config.dst = read_tags(canvas);
    config.dst.width = picture.width;
    config.dst.height = picture.height;

    // A tag that the canvas lacks is the picture's, if ordinary SDR video could have that.
    if (!canvas.transfer && takes_srgb_values(picture.transfer, PIXFUSE_PRIMARIES_UNSPECIFIED))
        config.dst.transfer = picture.transfer;
    if (!canvas.primaries && !is_hdr(canvas.transfer) && takes_srgb_values({}, read_primaries(picture)))
        config.dst.primaries = picture.primaries;
    const Format &format = format_of(canvas.format);
    if (!format.is_rgb() && !canvas.matrix && config.dst.matrix == PIXFUSE_MATRIX_BT601 &&
        format_of(picture.format).model == Model::yuv && picture.matrix < PIXFUSE_MATRIX_BT2020_NCL && picture.matrix)
        config.dst.matrix = picture.matrix;
    if (format.model == Model::yuv && canvas.matrix == PIXFUSE_MATRIX_RGB)
        config.dst.matrix = PIXFUSE_MATRIX_RGB; // which is refused
    return config;
}

OverlayPlan::OverlayPlan(const OverlayRecipe &recipe)
{
    const Pipeline pipeline = pipeline_of(recipe);
    LaunchPlan launch;
    plan_block_reader(launch, pipeline);
    plan_colour(launch, pipeline);
    constants.engine = launch.constants;
    constants.engine.group[0].layout.aligned = recipe.aligned;
    params = launch.params;
    tables = std::move(launch.tables);

    plan_canvas(constants, recipe.canvas, recipe.canvas_aligned);
    if (is_on_canvas_grid(pipeline.src, pipeline.dst)) {
        constants.site_x = gpu::between_both;
        constants.site_y = pipeline.dst.sub_y ? gpu::between_both : gpu::not_subsampled;
    }
    constants.premultiplied = recipe.premultiplied;
    constants.canvas_alpha = !pipeline.dst.has_alpha()     ? gpu::alpha_is_kept
                             : recipe.canvas_premultiplied ? gpu::premultiplied_alpha
                                                           : gpu::straight_alpha;
    if (!pipeline.src.has_alpha())
        params.main.alpha_gain = 1;

    // The kernel takes the picture's black from `first`, which has no other use here.
    const pixfuse_desc &src = pipeline.config.src;
    const Vec3 black = pipeline.src.is(Format::floating) ? Vec3{src.float_black, src.float_black, src.float_black}
                                                         : encode_range(src).offset;
    std::ranges::copy(black, params.first.offset);
}

} // namespace pixfuse
