// Lays a tile's covers over one pixel block of the canvas. Only the bits of its samples change.
#pragma once

#include "cuda/io/write.hpp"
#include "cuda/stages/covers.hpp"

namespace pixfuse::gpu {

// On the canvas's own grids: subsampled chroma uses the first rows and columns, and has an alpha of its own.
struct BlockCover {
    PixelBlock pixels;
    float chroma_alpha[block_height][block_width];
};

// One row's part in a row of subsampled chroma.
struct HalvedCovers {
    Pixel sited[block_width / 2];      // weighted round each sample's site
    float mean_alpha[block_width / 2]; // of its own pixels

    DEVICE void add(const Pixel *row, Site site, float weight, float mean_weight)
    {
        UNROLL
        for (int i = 0; i < block_width / 2; i++) {
            const Pixel &before = row[2 * i - 1], &even = row[2 * i], &odd = row[2 * i + 1];
            UNROLL
            for (int c = 1; c < 4; c++)
                sited[i].c[c] = site == on_first
                                    ? fma(fma(even.c[c], 2.0F, before.c[c] + odd.c[c]), 0.25F * weight, sited[i].c[c])
                                    : fma(even.c[c] + odd.c[c], 0.5F * weight, sited[i].c[c]);
            mean_alpha[i] = fma(even.c[3] + odd.c[3], 0.5F * mean_weight, mean_alpha[i]);
        }
    }
};

// A cursor's chroma is the weighted sum. An overlay's has that colour and its own pixels' alpha, so that it changes no
// sample outside the overlay.
DEVICE void take_chroma(BlockCover &cover, int r, const HalvedCovers &halved, const Covers &covers, int x, int y)
{
    const LayerConstants &k = covers.k;
    const bool reaches_out = k.site_x == on_first || k.site_y == on_first || k.site_y == on_second;
    UNROLL
    for (int i = 0; i < block_width / 2; i++) {
        Pixel sum = halved.sited[i];
        if (k.cursor) {
            const Words<2> inverted = load_shared<2>(covers.word_at(x + 2 * i, y + r), xor_chroma_word);
            sum.c[1] += as_float(inverted[0]);
            sum.c[2] += as_float(inverted[1]);
        } else if (reaches_out) {
            multiply(sum, halved.mean_alpha[i] * reciprocal(max(sum.c[3], 0x1p-60F)));
            sum.c[3] = halved.mean_alpha[i];
        }
        cover.pixels.value[1][r][i] = sum.c[1];
        cover.pixels.value[2][r][i] = sum.c[2];
        cover.chroma_alpha[r][i] = sum.c[3];
    }
}

// Past the canvas's edges, its outermost pixels repeat.
DEVICE BlockCover gather_covers(const Covers &covers, const Picture &canvas, int x, int y)
{
    const LayerConstants &k = covers.k;
    int columns[1 + block_width];
    UNROLL
    for (int i = -1; i < block_width; i++)
        columns[1 + i] = covers.column_word(i < 0 ? max(x - 1, 0) : min(x + i, canvas.width - 1));

    BlockCover cover{};
    HalvedCovers halved{};
    UNROLL
    for (int r = 0; r <= block_height; r++) {
        // The third row is the one above or below, if chroma reaches that.
        const bool own = r < block_height;
        if (!own && k.site_y != on_first && k.site_y != on_second)
            continue;
        const int down = own || k.site_y == on_second ? r : -1;
        const int word = covers.row_word(clamp(y + down, 0, canvas.height - 1));
        Pixel row[1 + block_width]{};
        UNROLL
        for (int i = 0; i <= block_width; i++)
            if (i > 0 || k.site_x == on_first)
                row[i] = load_cover(word + columns[i]);
        UNROLL
        for (int i = 0; own && i < block_width; i++) {
            UNROLL
            for (int c = 0; c < 4; c++)
                cover.pixels.value[c][r][i] = row[1 + i].c[c];
            cover.chroma_alpha[r][i] = row[1 + i].c[3];
        }
        if (!k.site_x)
            continue;
        halved.add(row + 1, k.site_x, chroma_weight(k.site_y, down), !k.site_y ? 1 : own ? 0.5F : 0);
        if (own && !k.site_y) {
            take_chroma(cover, r, halved, covers, x, y);
            halved = {};
        }
    }
    if (k.site_y)
        take_chroma(cover, 0, halved, covers, x, y);
    return cover;
}

// A cursor may add light where its alpha is zero, and its chroma reaches further than its pixels.
DEVICE bool changes_anything(const BlockCover &cover, const LayerConstants &k)
{
    u32 bits = 0;
    UNROLL
    for (int i = 0; i < block_height * block_width; i++) {
        const int r = i / block_width, column = i % block_width;
        const auto &values = cover.pixels.value;
        bits |= as_bits(values[3][r][column]);
        if (k.cursor)
            bits |= as_bits(values[0][r][column]) | as_bits(values[1][r][column]) | as_bits(values[2][r][column]) |
                    as_bits(cover.chroma_alpha[r][column]);
    }
    return bits != 0;
}

// A pixel block's words. They wait here so that both rows are asked for before either is written.
struct HeldRows {
    u32 words[block_height][row_register_count];

    DEVICE HeldRows(const Layout &layout, const Picture &picture, int block_x, int block_y)
    {
        UNROLL
        for (int r = 0; r < block_height; r++) {
            RowRegisters regs = load_row(layout, picture, block_x, min(block_y * block_height + r, picture.height - 1));
            if (layout.sub_y && r == 0) {
                load_plane<4>(regs, layout, picture, 1, block_x, block_y);
                load_plane<2>(regs, layout, picture, 2, block_x, block_y);
            }
            UNROLL
            for (int i = 0; i < row_register_count; i++)
                words[r][i] = regs.get(i);
        }
    }

    DEVICE RowRegisters row(int r) const
    {
        RowRegisters regs;
        UNROLL
        for (int i = 0; i < row_register_count; i++)
            regs.set(i, words[r][i]);
        return regs;
    }
};

DEVICE float code_size(const Layout &layout)
{
    return layout.kind == float_samples ? 1 : 1 / float((1U << layout.channel[0].bits) - 1);
}

// Where the canvas is not opaque, the layer has a larger share of the colour: its alpha over that of both together.
DEVICE void allow_for_canvas_alpha(BlockCover &cover, float (&alpha)[block_height][block_width], const HeldRows &held,
                                   const Layout &layout, int columns)
{
    float under[block_height][block_width];
    UNROLL
    for (int r = 0; r < block_height; r++)
        unpack<block_width, true>(under[r], held.row(r), layout, 3);
    const auto gain = [&](float own, float of_canvas) {
        return reciprocal(max(fma(1 - own, saturate(of_canvas * code_size(layout)), own), 0x1p-60F));
    };
    UNROLL
    for (int n = 0; n < block_height * block_width; n++) {
        const int r = n / block_width, i = n % block_width, even = 2 * i % block_width;
        const auto pair = [&](int row) {
            const float first = under[row][even], second = under[row][even + 1];
            return first + (even + 1 < columns ? second : first);
        };
        const float of_chroma = layout.sub_y   ? 0.25F * (pair(0) + pair(1))
                                : layout.sub_x ? 0.5F * pair(r)
                                               : under[r][i];
        const float luma_gain = gain(alpha[r][i], under[r][i]), chroma_gain = gain(cover.chroma_alpha[r][i], of_chroma);
        cover.pixels.value[0][r][i] *= luma_gain;
        alpha[r][i] *= luma_gain;
        cover.pixels.value[1][r][i] *= chroma_gain;
        cover.pixels.value[2][r][i] *= chroma_gain;
        cover.chroma_alpha[r][i] *= chroma_gain;
    }
}

// Each sample becomes colour + (1 - alpha) * itself. A float that is not covered keeps its bits, and one that is hidden
// has no effect, even if it is infinite.
DEVICE void blend_channel(RowRegisters &regs, const Layout &layout, int c, const float *colour, const float *alpha)
{
    const Channel &channel = layout.channel[c];
    const bool floating = layout.kind == float_samples;
    const u32 top = ~0U >> (32 - channel.bits);
    const float size = code_size(layout);
    float under[block_width];
    u32 codes[block_width], masks[block_width];
    // Subsampled chroma has half as many, and the registers past them hold junk.
    unpack<block_width, true>(under, regs, layout, c);
    UNROLL
    for (int i = 0; i < block_width; i++) {
        const float blended = fma(fma(-alpha[i], size, size), under[i], colour[i]);
        const float value = alpha[i] >= 1 ? +colour[i] : blended;
        const u32 bits = channel.bits == 16 ? short_float_bits(layout, value) : as_bits(value);
        const u32 nan = channel.bits == 16 ? 0x7fff : 0x7fffffff;
        codes[i] = !floating ? round_product(saturate(blended), top) : as_bits(value) << 1 > 0xff000000 ? nan : bits;
        masks[i] = floating && alpha[i] == 0 ? 0 : top;
    }
    UNROLL
    for (int i = 0; i < block_width; i++) {
        const u32 bit = bit_of(channel, i), mask = masks[i] << bit % 32;
        if (i < block_width / 2 || !(is_chroma(c) && layout.sub_x))
            regs.set(bit / 32, (regs.get(bit / 32) & ~mask) | (codes[i] << bit % 32 & mask));
    }
}

DEVICE void blend_block(const Covers &covers, const LayerParams &p, int block_x, int block_y)
{
    const LayerConstants &k = covers.k;
    const Layout &layout = k.engine.writer.layout;
    const int x = block_x * block_width, y = block_y * block_height;
    BlockCover cover = gather_covers(covers, p.to, x, y);
    if (!p.copies && !changes_anything(cover, k))
        return;
    const HeldRows held(layout, p.from, block_x, block_y);

    float alpha[block_height][block_width];
    UNROLL
    for (int n = 0; n < block_height * block_width; n++) {
        const int r = n / block_width, i = n % block_width;
        const bool is_spare = layout.sub_x && !layout.channel[1].plane && i % 2 && x + i == p.to.width; // packed 4:2:2
        const float luma = cover.pixels.value[0][r][i], own = cover.pixels.value[3][r][i];
        cover.pixels.value[0][r][i] = is_spare ? 0 : luma;
        alpha[r][i] = is_spare ? 0 : own;
    }
    if (k.canvas_alpha == straight_alpha)
        allow_for_canvas_alpha(cover, alpha, held, layout, p.to.width - x);

    UNROLL
    for (int r = 0; r < block_height; r++) {
        if (r && y + r >= p.to.height)
            break;
        const bool has_chroma = !(layout.sub_y && r);
        const auto &values = cover.pixels.value;
        RowRegisters regs = held.row(r);
        blend_channel(regs, layout, 0, values[0][r], alpha[r]);
        if (has_chroma && layout.channel[1].bits) {
            blend_channel(regs, layout, 1, values[1][r], cover.chroma_alpha[r]);
            blend_channel(regs, layout, 2, values[2][r], cover.chroma_alpha[r]);
        }
        if (k.canvas_alpha)
            blend_channel(regs, layout, 3, values[3][r], values[3][r]);
        store_row(regs, k.engine, p.to, {block_x, block_y, 0, 0, true}, y + r, has_chroma);
    }
}

} // namespace pixfuse::gpu
