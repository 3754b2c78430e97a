// Starts the source on its way to the L2 cache, before any thread needs it.
#pragma once

#include "cuda/io/row_registers.hpp"
#include "cuda/stages/tiling.hpp"

namespace pixfuse::gpu {

DEVICE void prefetch_plane(const Prefetch &crop, const Picture &picture, int plane, int lane)
{
    const int block = block_index_y() * crop.blocks_across + block_index_x();
    const auto rows = float(is_chroma(plane) ? picture.chroma_height : picture.height);
    const auto first_row = [&](int n) {
        return int(clamp(fma(float(n + min(n, crop.ahead)), crop.step, crop.start), crop.top, crop.bottom) * rows);
    };
    const int top = first_row(block), bottom = first_row(block + 1);
    const auto bytes = float(picture.row_bytes[plane]);
    const int right = int(crop.right * bytes);
    ROLLED
    for (int x = int(crop.left * bytes) + lane * cache_line_bytes; x < right; x += warp_size * cache_line_bytes) {
        const u8 *column = address(picture.data[plane], x, 1);
        ROLLED
        for (int y = top; y < bottom; y++)
            prefetch(address(column, y, picture.pitch[plane]));
    }
}

// A kernel starts with this. A warp takes each plane.
DEVICE void prefetch_source(const Constants &k, const Params &p)
{
    if (!k.prefetches)
        return;
    const int warps = int(u32(k.tiling.threads) / warp_size);
    each_warp([&](int warp) {
        UNROLL
        for (int plane = 0; plane < 4; plane++)
            if ((k.group[0].layout.block_row_bytes[plane] | k.group[1].layout.block_row_bytes[plane]) &&
                warp == max(warps - 1 - plane, 0))
                each_lane([&](int lane) { prefetch_plane(p.prefetch, own_field(k, p).src, plane, lane); });
    });
}

} // namespace pixfuse::gpu
