#include "core/layers/canvas.hpp"

#include <algorithm>
#include <cstddef>

#include "core/picture/config.hpp"
#include "core/picture/planes.hpp"
#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"
#include "core/runtime/error.hpp"

namespace pixfuse {
namespace {

int tiles_along(int from, int to, int grid, int tile) { return divide_up(to - from / grid * grid, tile); }

} // namespace

void Canvas::check() const
{
    const PlacedPicture target{"destination", desc, dst};
    check_planes(target);
    if (!src)
        return check_apart(target);
    const PlacedPicture source{"source", desc, *src};
    check_planes(source);
    check_apart(target, source);
}

bool Canvas::is_aligned() const
{
    return pixfuse::is_aligned({"", desc, dst}) && (!src || pixfuse::is_aligned({"", desc, *src}));
}

const Format &canvas_format(const pixfuse_desc &desc)
{
    check_desc("the picture's ", desc);
    const Format &format = format_of(desc.format);
    if (format.model == Model::bayer || format.is(Format::surface) || format.is(Format::rgb210))
        fail(PIXFUSE_ERROR_UNSUPPORTED, "cannot draw on %s; convert it to a YUV or RGB format first", format.name);
    return format;
}

bool is_empty(const gpu::Box &box) { return box.left >= box.right || box.top >= box.bottom; }

void plan_canvas(gpu::LayerConstants &k, const pixfuse_desc &desc, bool aligned)
{
    using enum gpu::Site;
    // In pixfuse_chroma_loc's order.
    constexpr gpu::Site sites[][2] = {{on_first, between_both}, {on_first, between_both}, {between_both, between_both},
                                      {on_first, on_first},     {between_both, on_first}, {on_first, on_second},
                                      {between_both, on_second}};
    const Format &format = format_of(desc.format);
    k.site_x = format.sub_x ? sites[desc.chroma_loc][0] : not_subsampled;
    k.site_y = format.sub_y ? sites[desc.chroma_loc][1] : not_subsampled;
    k.engine.writer.layout = whole_layout(format);
    k.engine.writer.layout.aligned = aligned;
    const tuning::Tile &tile = k.cursor ? tuning::cursor : tuning::overlay;
    k.engine.tiling.blocks_x = tile.horizontal;
    k.engine.tiling.blocks_y = tile.vertical;
    k.engine.tiling.threads = tile.threads;
}

LaunchShape address_canvas(gpu::LayerParams &params, const gpu::LayerConstants &k, const Canvas &canvas)
{
    const Format &format = format_of(canvas.desc.format);
    const gpu::Tiling &tiling = k.engine.tiling;
    const gpu::Box &bounds = params.bounds;
    const Window whole{0, 0, canvas.desc.width, canvas.desc.height};
    params.to = picture_of(format, canvas.dst, whole);
    params.from = canvas.src ? picture_of(format, *canvas.src, whole) : params.to;
    params.copies = canvas.src != nullptr;

    const int tiles = tiles_along(bounds.left, bounds.right, gpu::layer_grid_x, tiling.blocks_x * gpu::block_width) *
                      tiles_along(bounds.top, bounds.bottom, gpu::layer_grid_y, tiling.blocks_y * gpu::block_height);
    params.tile_blocks = is_empty(bounds) ? 0 : params.found_box ? std::min(tiles, tuning::found_box_blocks) : tiles;

    int blocks = params.tile_blocks;
    const bool draws_all = !params.found_box && bounds.left == 0 && bounds.top == 0 && bounds.right == whole.width &&
                           bounds.bottom == whole.height;
    for (int plane = 0, count = canvas.src && !draws_all ? format.planes() : 0; plane < count; plane++) {
        params.first_copy_block[plane] = blocks;
        blocks +=
            divide_up(params.to.row_bytes[plane], gpu::copy_columns * gpu::copy_piece_bytes) *
            divide_up(format.rows(plane, whole.height), tiling.threads / gpu::copy_columns * gpu::copy_piece_rows);
    }
    const int words =
        gpu::cover_row_pixels(tiling.blocks_x) * gpu::cover_rows(tiling.blocks_y) * gpu::cover_words(k.cursor);
    return {{unsigned(blocks), 1, 1}, unsigned(tiling.threads), unsigned(words) * 4};
}

size_t layer_param_bytes(const gpu::LayerConstants &k)
{
    return k.cursor ? offsetof(gpu::LayerParams, x) : offsetof(gpu::LayerParams, engine) + stage_param_bytes(k.engine);
}

int layer_registers(const gpu::LayerConstants &k)
{
    const bool is_plain = k.engine.writer.layout.aligned && !k.canvas_alpha && !k.premultiplied;
    if (!is_plain || (PIXFUSE_NVCC && !k.cursor)) // nvcc's overlay would spill
        return 0;
    return k.cursor ? tuning::cursor_registers : tuning::overlay_registers;
}

std::shared_ptr<const Kernel> load_layer_kernel(Device &device, const gpu::LayerConstants &k)
{
    return device.kernel("layer", constants_of(k), {layer_registers(k), layer_param_bytes(k)});
}

} // namespace pixfuse
