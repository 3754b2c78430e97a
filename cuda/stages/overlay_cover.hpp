// An overlay's covers. Its pixel blocks go through the same source and colour stages as in any conversion.
#pragma once

#include "cuda/stages/colour.hpp"
#include "cuda/stages/covers.hpp"
#include "cuda/stages/source.hpp"

namespace pixfuse::gpu {

// With alpha as it lies in the picture, or 1 if there is none. Past the picture's edges that is 0.
DEVICE PixelBlock read_overlay(const Constants &k, const Params &p, int block_x, int block_y)
{
    const Picture &picture = p.field[0].src;
    PixelBlock pixels = read_block<0>(k, p, p.field[0], block_x, block_y);
    if (!(k.colour.inputs & 8))
        each_pixel(pixels, [](Pixel &pixel) { pixel.c[3] = 1; });
    const int columns = picture.width - block_x * block_width, rows = picture.height - block_y * block_height;
    if (columns < block_width || rows < block_height) {
        UNROLL
        for (int i = 0; i < block_height * block_width; i++) {
            const bool inside = i % block_width < columns && i / block_width < rows;
            UNROLL
            for (int c = 0; c < 4; c++) {
                float &value = pixels.value[c][i / block_width][i % block_width];
                value = inside ? +value : 0;
            }
        }
    }
    return pixels;
}

DEVICE bool is_visible(PixelBlock &pixels)
{
    u32 bits = 0;
    each_pixel(pixels, [&](Pixel &pixel) { bits |= as_bits(pixel.c[3]); });
    return bits != 0;
}

// Divides samples, counted from black, by alpha. Subsampled chroma was multiplied by the mean alpha of its block.
DEVICE void make_straight(PixelBlock &pixels, const Layout &layout, const Params &p)
{
    const PixelBlock given = pixels;
    const auto inverse = [&](float alpha) { return reciprocal(max(saturate(alpha * p.main.alpha_gain), 0x1p-16F)); };
    UNROLL
    for (int n = 0; n < block_height * block_width; n++) {
        const int r = n / block_width, i = n % block_width;
        const auto pair = [&](int row) { return given.value[3][row][i & ~1] + given.value[3][row][i | 1]; };
        const float own = given.value[3][r][i];
        const float of_chroma = layout.sub_y ? 0.25F * (pair(0) + pair(1)) : layout.sub_x ? 0.5F * pair(r) : own;
        UNROLL
        for (int c = 0; c < 3; c++) {
            const float black = p.first.offset[c];
            pixels.value[c][r][i] = fma(given.value[c][r][i] - black, inverse(c ? of_chroma : own), black);
        }
    }
}

DEVICE void convert_to_covers(PixelBlock &pixels, const LayerConstants &k, const LayerParams &p, int thread)
{
    if (k.premultiplied)
        make_straight(pixels, k.engine.group[0].layout, p.engine);
    Constants colour = k.engine;
    colour.colour.inputs |= 8;
    convert_colour(pixels, colour, p.engine, thread);
    if (k.engine.writer.layout.kind == float_samples)
        each_pixel(pixels, [&](Pixel &pixel) {
            apply(pixel, [&](float value) {
                return saturate(pixel.c[3]) > 0 ? fma(value, p.engine.float_gain[0], p.engine.float_offset[0]) : 0;
            });
        });
    else
        each_pixel(pixels, [](Pixel &pixel) { apply(pixel, [](float value) { return saturate(value); }); });
    each_pixel(pixels, [&](Pixel &pixel) {
        pixel.c[3] = saturate(pixel.c[3]) * p.opacity;
        multiply(pixel, pixel.c[3]);
    });
}

// The covers are held on the overlay's own grid of pixel blocks, so that its loads are aligned wherever it lies.
DEVICE Covers cover_with_overlay(const LayerConstants &k, const LayerParams &p, const Box &tile)
{
    Covers covers{k, tile, 0, 0};
    const Box needed = covers.needed();
    const int first_x = (needed.left - p.x) >> 3, first_y = (needed.top - p.y) >> 1;
    covers.left = p.x + first_x * block_width;
    covers.top = p.y + first_y * block_height;
    const Picture &picture = p.engine.field[0].src;
    each_thread([&](int thread) {
        const Cell cell(thread, k.engine.tiling.blocks_x + 1);
        const int x = covers.left + cell.column * block_width, y = covers.top + cell.row * block_height;
        if (x >= needed.right || y >= needed.bottom)
            return;
        PixelBlock pixels{};
        if (u32(x - p.x) < u32(picture.width) && u32(y - p.y) < u32(picture.height)) {
            PixelBlock own = read_overlay(k.engine, p.engine, first_x + cell.column, first_y + cell.row);
            if (is_visible(own)) {
                convert_to_covers(own, k, p, thread);
                pixels = own;
            }
        }
        const int word = covers.word_at(x, y);
        UNROLL
        for (int i = 0; i < block_height * block_width; i++)
            store_cover(word, pixel_at(pixels, i / block_width, i % block_width),
                        covers.row_word(covers.top + i / block_width) + i % block_width * cover_words(false));
    });
    barrier();
    return covers;
}

// Each thread block looks through one row of pixel blocks.
DEVICE void scan_overlay(const LayerConstants &k, const LayerParams &p)
{
    each_thread([&](int thread) {
        int left = scan_origin, right = 0;
        ROLLED
        for (int x = thread * block_width; x < p.engine.field[0].src.width;
             x += k.engine.tiling.threads * block_width) {
            PixelBlock pixels = read_overlay(k.engine, p.engine, int(u32(x) / block_width), block_index_x());
            if (is_visible(pixels)) {
                left = min(left, x);
                right = x + block_width;
            }
        }
        if (right == 0)
            return;
        const int top = block_index_x() * block_height;
        const int reaches[] = {scan_origin - left, scan_origin - top, right, top + block_height};
        UNROLL
        for (int i = 0; i < 4; i++)
            raise_to(p.found_box + 4 * i, reaches[i]);
    });
}

} // namespace pixfuse::gpu
