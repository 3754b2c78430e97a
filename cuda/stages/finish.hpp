// The end of every scaling kernel: the colour stages, chroma downsampling, and the store.
//
// Downsampling may need the pixels just outside a thread's pixel block, so threads pass those through shared memory.
// At a tile's edge they come from a halo: pixels that the tile computes for that alone, and its neighbour writes.
#pragma once

#include "cuda/io/write.hpp"
#include "cuda/stages/colour.hpp"
#include "cuda/stages/tiling.hpp"

namespace pixfuse::gpu {

// `top` is the tile's first row of pixel blocks.
DEVICE ThreadPos thread_pos_at(const Constants &k, const Field &field, int column, int row, bool in_tile, int top)
{
    const int x = tile_block_x(k) + (column << k.writer.halves);
    const int y = top + row;
    const bool in_columns =
        k.writer.halves ? x * (block_width / 2) < field.dst.width : u32(x * block_width) < u32(field.dst.width);
    const bool in_rows = u32(y * block_height) < u32(field.dst.height);
    return {x, y, column, row, bool(int(in_tile) & int(in_columns) & int(in_rows))};
}

DEVICE ThreadPos thread_pos_at(const Constants &k, const Field &field, int column, int row, bool in_tile)
{
    return thread_pos_at(k, field, column, row, in_tile, tile_block_y(k));
}

DEVICE ThreadPos thread_pos_in_order(const Constants &k, const Field &field, int thread)
{
    const int blocks = k.tiling.blocks_x * k.tiling.blocks_y;
    return thread_pos_at(k, field, int(u32(thread) % u32(k.tiling.blocks_x)), int(u32(thread) / u32(k.tiling.blocks_x)),
                         blocks == k.tiling.threads || thread < blocks);
}

DEVICE bool is_halo(const Constants &k, const ThreadPos &pos)
{
    return (halo_left(k) && !k.writer.halves && pos.column == 0) || (k.writer.halo_above && pos.row == 0) ||
           (k.writer.halo_below && pos.row == k.tiling.blocks_y - 1);
}

// Each pixel block has a slot of four floats in each of up to five exchange buffers.
DEVICE int exchange_slot(const Constants &k, int buffer, const ThreadPos &pos, int right = 0, int down = 0)
{
    return k.tiling.exchange_word +
           4 * ((buffer * k.tiling.blocks_y + pos.row + down) * k.tiling.blocks_x + pos.column + right);
}

DEVICE int row_buffer(const Constants &k, int r, int c)
{
    return halo_left(k) + (r && k.writer.halo_below ? 2 : 0) + c - 1;
}

DEVICE Words<4> column_of(const PixelBlock &pixels, int i)
{
    const auto &v = pixels.value;
    return {as_bits(v[1][0][i]), as_bits(v[1][1][i]), as_bits(v[2][0][i]), as_bits(v[2][1][i])};
}

DEVICE Words<4> halved_row_of(const PixelBlock &pixels, int c, int r)
{
    const float *v = pixels.value[c][r];
    return {as_bits(v[0]), as_bits(v[1]), as_bits(v[2]), as_bits(v[3])};
}

// Where rows are halved too, their weights take this along.
DEVICE float column_weight(const Constants &k) { return halo_left(k) ? 0.25F : k.writer.downsample_x ? 0.5F : 1.0F; }

DEVICE void halve_columns(PixelBlock &pixels, const Constants &k, const ThreadPos &pos)
{
    const Words<4> left = halo_left(k) && min(pos.x, pos.column) > 0 ? load_shared<4>(exchange_slot(k, 0, pos, -1))
                                                                     : column_of(pixels, 0);
    UNROLL
    for (int line = 0; line < 4; line++) {
        float *v = pixels.value[1 + line / 2][line % 2];
        float before = as_float(left[line]);
        UNROLL
        for (int i = 0; i < block_width / 2; i++) {
            const float even = v[2 * i];
            const float odd = v[2 * i + 1];
            v[i] = halo_left(k) ? fma(even, 2.0F, before + odd) : even + odd;
            before = odd;
        }
    }
    if (!k.writer.downsample_y)
        each_pixel(pixels, [&](Pixel &pixel) {
            pixel.c[1] *= column_weight(k);
            pixel.c[2] *= column_weight(k);
        });
}

// The columns are halved by now, since no format halves its rows alone.
DEVICE void halve_rows(PixelBlock &pixels, const Constants &k, const Field &field, const ThreadPos &pos)
{
    float weights[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        weights[i] = field.downsample_weights[i] * column_weight(k);
    const bool has_above = k.writer.halo_above && pos.y > 0;
    const bool has_below = k.writer.halo_below && (pos.y + 1) * block_height < field.dst.height;
    UNROLL
    for (int c = 1; c < 3; c++) {
        const Words<4> above =
            has_above ? load_shared<4>(exchange_slot(k, row_buffer(k, 1, c), pos, 0, -1)) : halved_row_of(pixels, c, 0);
        const Words<4> below =
            has_below ? load_shared<4>(exchange_slot(k, row_buffer(k, 0, c), pos, 0, 1)) : halved_row_of(pixels, c, 1);
        UNROLL
        for (int i = 0; i < block_width / 2; i++) {
            float sum = fma(pixels.value[c][1][i], weights[2], pixels.value[c][0][i] * weights[1]);
            if (k.writer.halo_above)
                sum = fma(as_float(above[i]), weights[0], sum);
            if (k.writer.halo_below)
                sum = fma(as_float(below[i]), weights[3], sum);
            pixels.value[c][0][i] = sum;
        }
    }
}

// Past the picture's right and bottom edges, a pixel block must repeat its last pixels.
DEVICE void finish(PerThread<PixelBlock> &blocks, const PerThread<ThreadPos> &positions, const Constants &k,
                   const Params &p, const Field &field)
{
    const Writer &writer = k.writer;
    const auto each_active = [&](auto body) {
        each_thread([&](int thread) {
            if (positions[thread].active)
                body(blocks[thread], positions[thread], thread);
        });
    };
    const bool downsamples = writer.downsample_x || writer.downsample_y || k.colour.mixing == differences ||
                             k.colour.last_mixing == differences;
    const auto bound_chroma = [&](PixelBlock &pixels, const ThreadPos &pos) {
        bound_channel(pixels, k, p, field, 1, pos);
        bound_channel(pixels, k, p, field, 2, pos);
    };

    if (k.resamples && shares_curve_after(k.colour)) { // the convert kernel starts with this
        barrier();
        each_thread([&](int thread) { share_curves(k, p.light, thread); });
        barrier();
    }
    each_active([&](PixelBlock &pixels, const ThreadPos &pos, int thread) {
        convert_colour(pixels, k, p, thread);
        bound_channel(pixels, k, p, field, 0, pos);
        bound_channel(pixels, k, p, field, 3, pos);
        if (!downsamples)
            bound_chroma(pixels, pos);
        if (halo_left(k))
            store_shared<4>(exchange_slot(k, 0, pos), column_of(pixels, block_width - 1));
    });
    if (halo_left(k))
        barrier();
    each_active([&](PixelBlock &pixels, const ThreadPos &pos, int /*thread*/) {
        if (writer.downsample_x)
            halve_columns(pixels, k, pos);
        UNROLL
        for (int c = 1; c < 3; c++) {
            if (writer.halo_below)
                store_shared<4>(exchange_slot(k, row_buffer(k, 0, c), pos), halved_row_of(pixels, c, 0));
            if (writer.halo_above)
                store_shared<4>(exchange_slot(k, row_buffer(k, 1, c), pos), halved_row_of(pixels, c, 1));
        }
    });
    if (writer.halo_above || writer.halo_below)
        barrier();
    each_active([&](PixelBlock &pixels, const ThreadPos &pos, int /*thread*/) {
        if (is_halo(k, pos))
            return;
        if (writer.downsample_y)
            halve_rows(pixels, k, field, pos);
        if (k.colour.mixing == differences)
            differences_to_chroma(pixels, p.main);
        if (k.colour.last_mixing == differences)
            differences_to_chroma(pixels, p.last);
        if (downsamples)
            bound_chroma(pixels, pos);
        write_block(pixels, k, p, field, pos);
    });
}

} // namespace pixfuse::gpu
