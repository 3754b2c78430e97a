// The kernel for pictures that keep their size: each thread reads a pixel block and finishes it.
#include "cuda/stages/finish.hpp"
#include "cuda/stages/prefetch.hpp"
#include "cuda/stages/source.hpp"

namespace pixfuse::gpu {
namespace {

DEVICE void repeat_edges(PixelBlock &pixels, const Constants &k, const Picture &picture, const ThreadPos &pos)
{
    const int columns = picture.width - pos.x * block_width;
    const bool one_row = picture.height - pos.y * block_height == 1;
    if (!(k.writer.downsample_x && columns < block_width) && !(k.writer.downsample_y && one_row))
        return;
    UNROLL
    for (int c = 0; c < 3; c++) {
        UNROLL
        for (int i = 0; i < block_width; i++) {
            auto &rows = pixels.value[c];
            if (i % 2 && i == columns) {
                rows[0][i] = rows[0][i - 1];
                rows[1][i] = rows[1][i - 1];
            }
            if (one_row)
                rows[1][i] = rows[0][i];
        }
    }
}

// Lookups in curves are the slow part of a plan that has them, and near pixels share cache lines. So there each warp
// takes a patch of 8 by 4 pixel blocks, and otherwise a row, which suits the picture's own loads best.
DEVICE ThreadPos thread_pos_of(const Constants &k, const Field &field, int thread)
{
    if (!k.colour.light)
        return thread_pos_in_order(k, field, thread);
    const u32 lane = u32(thread) % warp_size;
    const u32 patches = k.tiling.blocks_x / 8;
    const u32 warp = u32(thread) / warp_size;
    return thread_pos_at(k, field, int(warp % patches * 8 + lane / 16 * 4 + lane % 4),
                         int(warp / patches * 4 + lane / 4 % 4), true);
}

DEVICE void convert(const Constants &k, const Params &p)
{
    const Field &field = own_field(k, p);
    prefetch_source(k, p);
    if (k.colour.shared_decode) {
        each_thread([&](int thread) { share_curves(k, p.light, thread); });
        barrier();
    }
    wait_for_source();
    PerThread<PixelBlock> blocks;
    PerThread<ThreadPos> positions;
    each_thread([&](int thread) {
        const ThreadPos pos = positions[thread] = thread_pos_of(k, field, thread);
        if (pos.active) {
            blocks[thread] = read_block<0>(k, p, field, pos.x, pos.y);
            repeat_edges(blocks[thread], k, field.dst, pos);
        }
    });
    finish(blocks, positions, k, p, field);
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::Constants, pixfuse::gpu::GradedParams, pixfuse::gpu::convert)
