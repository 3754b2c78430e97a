// What the cursor and its rings lay over one pixel, whatever the picture's format.
#pragma once

#include "cuda/abi/cursor_params.hpp"
#include "cuda/platform/device.hpp"

namespace pixfuse::gpu {

// The pixel becomes rgb + inverted * (under XOR mask) + (1 - alpha - inverted) * under.
struct Cover {
    float rgb[3] = {0, 0, 0};
    float alpha = 0;
    float inverted = 0;
    u32 mask = 0xffffff; // red in the low byte
};

DEVICE bool contains(const CursorBox &box, int x, int y)
{
    return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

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

} // namespace pixfuse::gpu
