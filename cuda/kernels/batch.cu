// Makes many outputs in one launch, each from a box or an affine map of a source of any size. The grid's third
// dimension counts the outputs. The host need not know a box, so each thread block works out its own geometry.
#include "cuda/kernels/batch_filter.hpp"
#include "cuda/kernels/batch_pillow.hpp"
#include "cuda/kernels/batch_warp.hpp"
#include "cuda/stages/finish.hpp"

namespace pixfuse::gpu {
namespace {

// These never apply here, which saves compiling them.
DEVICE BatchConstants without_unused(BatchConstants batch)
{
    Constants &k = batch.engine;
    k.reader.demosaic = no_demosaic;
    k.colour.linearise = k.colour.dolby_vision = k.colour.shared_lines = 0;
    k.writer.halves = k.writer.layout.surface = k.transposed = 0;
    k.fields = 1;
    k.writer.border = rare_border;
    k.tiling.blocks_x = batch_tile / block_width;
    k.tiling.blocks_y = batch_tile / block_height;
    k.tiling.threads = batch_threads;
    UNROLL
    for (int g = 0; g < group_count; g++)
        k.group[g].layout.surface = k.group[g].layout.sub_x = k.group[g].layout.sub_y = 0;
    return batch;
}

// The first threads find the source, and where each output lies in it.
DEVICE void place_source(const BatchConstants &batch, const BatchParams &p, int thread)
{
    if (thread >= (batch.method == by_matrix ? 1 : has_chroma_group(batch.engine) ? 4 * batch_tile : 2 * batch_tile))
        return;
    const int index = source_index(p);
    if (index < 0)
        return thread ? void() : store_shared<4>(0, {});
    const Picture source = picture_at(p.sources, index);
    if (thread == 0)
        store_picture(batch_source_word, source);
    if (batch.method == by_filter)
        write_taps(batch, p, source, thread);
    else if (batch.method == as_pillow)
        write_pillow_taps(batch, p, source, thread);
    else
        write_map(p);
}

DEVICE bool reaches_tile(const Constants &k, const Box &box)
{
    const int left = tile_outputs(k, 0, horizontal).first, top = tile_outputs(k, 0, vertical).first;
    return max(box.left, left) < min(box.right, left + batch_tile) &&
           max(box.top, top) < min(box.bottom, top + batch_tile);
}

DEVICE void make_samples(const BatchConstants &batch, const BatchParams &p, const Field &field)
{
    if (batch.method == by_filter) {
        filter_tile(batch, p, field);
    } else if (batch.method == as_pillow) {
        filter_as_pillow(batch, field.src);
    } else {
        warp_tile<0>(batch.engine, p, field.src);
        if (has_chroma_group(batch.engine))
            warp_tile<1>(batch.engine, p, field.src);
    }
    barrier();
}

DEVICE void aim_at_output(Field &field, const Box &shown)
{
    field.dst = load_picture(batch_output_word);
    field.rect_left = shown.left;
    field.rect_right = shown.right;
    field.rect_top = shown.top;
    field.rect_bottom = shown.bottom;
    field.chroma_rect_bottom = (shown.bottom + 1) >> 1;
}

DEVICE void make_batch(const BatchConstants &constants, const BatchParams &p)
{
    const BatchConstants batch = without_unused(constants);
    const Constants &k = batch.engine;
    each_thread([&](int thread) {
        if (thread == batch_threads - 1)
            store_picture(batch_output_word, picture_at(p.outputs, block_index_z()));
        else
            place_source(batch, p, thread);
    });
    barrier();
    Field field = p.engine.field[0];
    const bool has_samples = reaches_tile(k, load_shown());
    if (has_samples) {
        field.src = load_picture(batch_source_word);
        make_samples(batch, p, field);
    }

    PerThread<PixelBlock> blocks;
    PerThread<ThreadPos> positions;
    each_thread([&](int thread) {
        positions[thread] = {};
        if (thread >= k.tiling.blocks_x * k.tiling.blocks_y)
            return;
        aim_at_output(field, has_samples ? load_shown() : Box{});
        const ThreadPos pos = positions[thread] = thread_pos_in_order(k, field, thread);
        if (!has_samples) {
            blocks[thread] = {};
            return;
        }
        load_pixel_block<0>(blocks[thread], k, pos);
        if (has_chroma_group(k))
            load_pixel_block<1>(blocks[thread], k, pos);
    });
    finish(blocks, positions, k, p.engine, field);
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::BatchConstants, pixfuse::gpu::BatchParams, pixfuse::gpu::make_batch)
