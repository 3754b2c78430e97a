// A cursor's covers: its sprite over its rings. A pixel has many taps, so each has a thread of its own.
#pragma once

#include "cuda/stages/colour.hpp"
#include "cuda/stages/covers.hpp"

namespace pixfuse::gpu {

// The pixel becomes rgb + inverted * (under XOR mask) + (1 - alpha - inverted) * under.
struct Cover {
    float rgb[3] = {0, 0, 0};
    float alpha = 0;
    float inverted = 0;
    u32 mask = 0xffffff; // red in the low byte
};

// The texels that one pixel sees along one axis of the shape.
struct CursorTaps {
    CursorFilter filter;
    float centre, narrowness;
    int first, last, nearest;
    float total = 0;

    DEVICE CursorTaps(const CursorAxis &axis, CursorFilter filter, float i, float j)
        : filter(filter), centre(fma(axis.per_x, i, fma(axis.per_y, j, axis.start))), narrowness(axis.narrowness),
          first(int(floor(centre - axis.reach)) + 1), last(int(floor(centre + axis.reach))),
          // A pixel often looks exactly between two texels. The bias keeps rounding errors from choosing.
          nearest(int(floor(centre + (0.5F + 1.0F / 512))))
    {
        if (filter == CursorFilter::nearest)
            first = last = nearest;
        for (int texel = first; texel <= last; texel++)
            total += weight(texel);
        first = max(first, 0);
        last = min(last, axis.size - 1);
    }

    DEVICE float weight(int texel) const
    {
        if (filter == CursorFilter::nearest)
            return 1;
        const float d = max(float(texel) - centre, centre - float(texel)) * narrowness;
        if (filter == CursorFilter::tent)
            return max(1 - d, 0.0F);
        // Mitchell-Netravali with B = 0 and C = 0.6, factored so that whole distances give exact zeros.
        const float past = min(d - 2, 0.0F);
        return d < 1 ? (1 - d) * fma(fma(-1.4F, d, 1.0F), d, 1.0F) : 0.6F * (1 - d) * past * past;
    }
};

DEVICE void add_weighted(Cover &sum, const Cover &term, float weight)
{
    UNROLL
    for (int c = 0; c < 3; c++)
        sum.rgb[c] = fma(term.rgb[c], weight, sum.rgb[c]);
    sum.alpha = fma(term.alpha, weight, sum.alpha);
    sum.inverted = fma(term.inverted, weight, sum.inverted);
}

// Inversion is filtered like alpha, so a thin I-beam survives scaling.
DEVICE Cover sample_sprite(const CursorSprite &sprite, int x, int y)
{
    Cover cover;
    if (!contains(sprite.box, x, y))
        return cover;
    const CursorTaps u(sprite.u, sprite.filter, float(x - sprite.box.left), float(y - sprite.box.top));
    const CursorTaps v(sprite.v, sprite.filter, float(x - sprite.box.left), float(y - sprite.box.top));
    const float gain = sprite.opacity * reciprocal(u.total * v.total);

    for (int j = v.first; j <= v.last; j++) {
        Cover row;
        for (int i = u.first; i <= u.last; i++) {
            const Words<4> words = load<4>(sprite.texels + sizeof(CursorTexel) * u32(j * sprite.u.size + i));
            const Cover texel{{as_float(words[0]), as_float(words[1]), as_float(words[2])}, as_float(words[3])};
            const float weight = u.weight(i);
            if (texel.alpha >= 0) {
                add_weighted(row, texel, weight);
                continue;
            }
            row.inverted += weight;
            if (i == u.nearest && j == v.nearest)
                cover.mask = u32(texel.rgb[0]) | u32(texel.rgb[1]) << 8 | u32(texel.rgb[2]) << 16;
        }
        add_weighted(cover, row, v.weight(j) * gain);
    }
    return cover;
}

// Each edge fades over one pixel.
DEVICE void put_ring_under(Cover &cover, const CursorRing &ring, int x, int y)
{
    const float dx = float(x - ring.x) + ring.dx;
    const float dy = float(y - ring.y) + ring.dy;
    const float distance = sqrt(fma(dx, dx, dy * dy)) - 0.5F;
    const float share = saturate(ring.outer - distance) - saturate(ring.inner - distance);
    const CursorTexel &colour = ring.colour;
    add_weighted(cover, {{colour.rgb[0], colour.rgb[1], colour.rgb[2]}, colour.alpha},
                 share * (1 - cover.alpha - cover.inverted));
}

DEVICE Cover cover_at(const CursorParams &p, int x, int y)
{
    if (!contains(p.clip, x, y))
        return {};
    Cover cover = sample_sprite(p.sprite, x, y);
    if (p.ring_count) {
        UNROLL
        for (int i = cursor_max_rings - 1; i >= 0; i--)
            if (i < p.ring_count)
                put_ring_under(cover, p.rings[i], x, y);
    }
    return cover;
}

// For premultiplied colour.
DEVICE Pixel in_canvas_channels(const CursorColours &colours, const float (&rgb)[3], float alpha)
{
    Pixel pixel{{0, 0, 0, alpha}};
    UNROLL
    for (int c = 0; c < 3; c++)
        pixel.c[c] =
            fma(colours.to_canvas.offset[c], alpha, dot(colours.to_canvas.m[c], {{rgb[0], rgb[1], rgb[2], 0}}));
    return pixel;
}

// A whole mask inverts, and stops at the cursor's white. Any other acts on the colour rounded to 8 bits.
DEVICE float apply_mask(const CursorColours &colours, float value, u32 mask)
{
    const float part = saturate(value * colours.per_white);
    const float result = mask == 255 ? 1 - part : float(u32(fma(part, 255.0F, 0.5F)) ^ mask) * (1.0F / 255);
    return mask ? result * colours.white : value;
}

// What the XOR of the cover at `word` adds over these codes.
DEVICE Pixel inversion_of(const CursorColours &colours, int word, Pixel under)
{
    const Words<2> inversion = load_shared<2>(word, xor_word);
    const float share = as_float(inversion[0]);
    mix_channels(under, colours.to_rgb);
    float rgb[3];
    UNROLL
    for (int c = 0; c < 3; c++)
        rgb[c] = share * apply_mask(colours, under.c[c], inversion[1] >> 8 * c & 255);
    return in_canvas_channels(colours, rgb, share);
}

// XOR makes the colour of a cover depend on the canvas. This adds that part, for one pixel and any chroma of its block.
DEVICE void add_inversion(const Covers &covers, const LayerParams &p, int x, int y)
{
    const LayerConstants &k = covers.k;
    Layout layout = k.engine.writer.layout;
    layout.aligned = 0; // green of x2rgb10 starts on an odd byte
    const auto sample = [&](int c, int column, int row) {
        return load_sample(layout, layout.channel[c], p.from, min(column, p.from.width - 1),
                           min(row, p.from.height - 1));
    };
    Pixel under{{sample(0, x, y), p.cursor.colours.neutral, p.cursor.colours.neutral, 0}};
    UNROLL
    for (int c = 1; c < 3; c++)
        if (layout.channel[c].bits)
            under.c[c] = sample(c, x >> layout.sub_x, y >> layout.sub_y);

    const int word = covers.word_at(x, y);
    const Pixel added = inversion_of(p.cursor.colours, word, under);
    Pixel cover = load_cover(word);
    UNROLL
    for (int c = 0; c < 3; c++)
        cover.c[c] += c == 0 || !layout.sub_x ? added.c[c] : 0;
    store_cover(word, cover);
    if (!layout.sub_x || (x & 1) || (y & layout.sub_y))
        return;

    // A tap outside the block takes the nearest luma inside, since another block of threads may be writing its own.
    float chroma[2] = {0, 0};
    ROLLED
    for (int j = first_chroma_tap(k.site_y); j <= last_chroma_tap(k.site_y); j++) {
        ROLLED
        for (int i = first_chroma_tap(k.site_x); i <= last_chroma_tap(k.site_x); i++) {
            under.c[0] = sample(0, x + max(i, 0), y + clamp(j, 0, 1));
            const Pixel tap = inversion_of(p.cursor.colours, covers.word_at(x + i, y + j), under);
            const float weight = chroma_weight(k.site_x, i) * chroma_weight(k.site_y, j);
            chroma[0] = fma(tap.c[1], weight, chroma[0]);
            chroma[1] = fma(tap.c[2], weight, chroma[1]);
        }
    }
    store_shared<2>(word, {as_bits(chroma[0]), as_bits(chroma[1])}, xor_chroma_word);
}

DEVICE Covers cover_with_cursor(const LayerConstants &k, const LayerParams &p, const Box &tile)
{
    const Covers covers{k, tile, tile.left - 1, tile.top + first_chroma_tap(k.site_y)};
    const auto each_pixel_in = [&](const Box &box, auto body) {
        each_thread([&](int thread) {
            const Cell cell(thread, k.engine.tiling.blocks_x * block_width + 1);
            if (contains(box, covers.left + cell.column, covers.top + cell.row))
                body(covers.left + cell.column, covers.top + cell.row);
        });
        barrier();
    };
    each_pixel_in(covers.needed(), [&](int x, int y) {
        const Cover cover = cover_at(p.cursor, clamp(x, 0, p.to.width - 1), clamp(y, 0, p.to.height - 1));
        Pixel pixel = in_canvas_channels(p.cursor.colours, cover.rgb, cover.alpha);
        pixel.c[3] += cover.inverted;
        store_cover(covers.word_at(x, y), pixel);
        store_shared<4>(covers.word_at(x, y), {as_bits(cover.inverted), cover.mask, 0, 0}, xor_word);
    });
    if (p.cursor.inverts)
        each_pixel_in({tile.left, tile.top, min(tile.right, p.to.width), min(tile.bottom, p.to.height)},
                      [&](int x, int y) { add_inversion(covers, p, x, y); });
    return covers;
}

} // namespace pixfuse::gpu
