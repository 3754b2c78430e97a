// The fast resampler for integer samples: two banded matrix products on tensor cores.
//
// Weights and samples are split into limbs of one byte, the limbs are multiplied exactly, and the partial products are
// put together again. docs/design.md follows a frame through it.
#include "cuda/kernels/matrix_horizontal.hpp"
#include "cuda/kernels/matrix_vertical.hpp"
#include "cuda/stages/finish.hpp"

namespace pixfuse::gpu {
namespace {

DEVICE void matrix(const Constants &constants, const Params &p)
{
    const Constants k = with_tiling(constants, p);
    const Field &field = own_field(k, p);
    if (k.device_weights)
        write_records(k, p);

    each_warp([&](int warp) {
        const HorizontalPass<0> luma{k, p, field};
        const HorizontalPass<1> chroma{k, p, field};
        // Both groups' entries are asked for first, so that only one wait for them shows.
        const auto luma_work = luma.work_of(warp);
        const auto chroma_work = has_chroma_group(k) ? chroma.work_of(warp) : HorizontalPass<1>::Work{};
        luma.run(luma_work);
        if (has_chroma_group(k))
            chroma.run(chroma_work);
    });
    barrier();

    PerThread<PixelBlock> blocks;
    PerThread<ThreadPos> positions;
    each_warp([&](int warp) {
        const Extent extent = extent_of(k, 0);
        each_lane([&](int lane) {
            const int column = extent.block_column_of(warp, lane);
            const int row = extent.block_row_of(warp, lane);
            positions[warp * warp_size + lane] =
                thread_pos_at(k, field, k.transposed ? row : column, k.transposed ? column : row,
                              column < extent.horizontal_blocks && row < extent.vertical_blocks);
            blocks[warp * warp_size + lane] = {};
        });
        const int busy_warps = extent.warps_in_band() * extent.bands();
        if (k.tiling.threads > busy_warps * warp_size && warp >= busy_warps)
            return;
        filter_vertically<0>(blocks, k, p, warp);
        if (has_chroma_group(k))
            filter_vertically<1>(blocks, k, p, warp);
        if (k.colour.premultiply)
            each_lane([&](int lane) {
                each_pixel(blocks[warp * warp_size + lane], [&](Pixel &pixel) {
                    multiply(pixel, p.first.m[0][0]);
                    pixel.c[3] *= p.first.alpha_gain;
                    unpremultiply(pixel, true);
                });
            });
    });
    finish(blocks, positions, k, p);
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::Constants, pixfuse::gpu::Params, pixfuse::gpu::matrix)
