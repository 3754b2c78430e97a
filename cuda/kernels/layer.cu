// Draws a layer, which is an overlay or a cursor, on a canvas: in place, or on a copy that the same launch makes.
//
// A thread block works out what covers each pixel of a tile, and then each thread blends that into one pixel block.
// docs/design.md has the figure.
#define WRITES_WHAT_IT_READS

#include "cuda/io/copy.hpp"
#include "cuda/stages/blend.hpp"
#include "cuda/stages/cursor_cover.hpp"
#include "cuda/stages/overlay_cover.hpp"

namespace pixfuse::gpu {
namespace {

// These never apply here, which saves compiling them.
DEVICE LayerConstants without_unused(LayerConstants k)
{
    Constants &engine = k.engine;
    engine.reader.demosaic = no_demosaic;
    engine.colour.shared_decode = engine.colour.linearise = 0;
    engine.colour.tone_method = no_tone_method;
    engine.colour.lut_1d = engine.colour.lut_3d = engine.colour.dolby_vision = 0;
    engine.writer.halves = engine.writer.layout.surface = 0;
    engine.fields = 1;
    return k;
}

// What the launch draws. It may run past the canvas's right and bottom edges, and is all zeros if it is empty.
DEVICE Box area_of(const LayerConstants &k, const LayerParams &p)
{
    Box box = p.bounds;
    if (!k.cursor && p.found_box) {
        const Words<4> found = load<4>(p.found_box);
        box = {max(box.left, p.x + scan_origin - int(found[0])), max(box.top, p.y + scan_origin - int(found[1])),
               min(box.right, p.x + int(found[2])), min(box.bottom, p.y + int(found[3]))};
    }
    if (box.left >= box.right || box.top >= box.bottom)
        return {};
    return {box.left & -layer_grid_x, box.top & -layer_grid_y, (box.right + layer_grid_x - 1) & -layer_grid_x,
            (box.bottom + layer_grid_y - 1) & -layer_grid_y};
}

DEVICE void draw_tile(const LayerConstants &k, const LayerParams &p, const Box &tile)
{
    const Covers covers = k.cursor ? cover_with_cursor(k, p, tile) : cover_with_overlay(k, p, tile);
    each_thread([&](int thread) {
        const Cell cell(thread, k.engine.tiling.blocks_x);
        const int x = tile.left + cell.column * block_width, y = tile.top + cell.row * block_height;
        if (x < min(tile.right, p.to.width) && y < min(tile.bottom, p.to.height))
            blend_block(covers, p, int(u32(x) / block_width), int(u32(y) / block_height));
    });
}

DEVICE void draw_layer(const LayerConstants &constants, const LayerParams &p)
{
    const LayerConstants k = without_unused(constants);
    if (!k.cursor && p.scans)
        return scan_overlay(k, p);
    const Box area = area_of(k, p);
    if (block_index_x() >= p.tile_blocks)
        return each_thread([&](int thread) { copy_around(k.engine, p, area, thread); });

    // The host cannot know how large a box the device has found, so blocks take tiles in turn.
    const int width = k.engine.tiling.blocks_x * block_width, height = k.engine.tiling.blocks_y * block_height;
    const u32 columns = u32(area.right - area.left + width - 1) / u32(width);
    const u32 tiles = columns * (u32(area.bottom - area.top + height - 1) / u32(height));
    ROLLED
    for (u32 index = block_index_x(); index < tiles; index += p.tile_blocks) {
        if (index >= u32(p.tile_blocks))
            barrier();
        const int left = area.left + int(index % columns) * width, top = area.top + int(index / columns) * height;
        draw_tile(k, p, {left, top, min(left + width, area.right), min(top + height, area.bottom)});
    }
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::LayerConstants, pixfuse::gpu::LayerParams, pixfuse::gpu::draw_layer)
