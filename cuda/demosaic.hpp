// Reads a unit of R, G and B from a Bayer mosaic.
#pragma once

#include "cuda/span.hpp"

namespace pixfuse::gpu {

constexpr int mosaic_halo = 2;

struct Mosaic {
    float site[unit_height + 2 * mosaic_halo][unit_width + 2 * mosaic_halo];
};

// Mirrors about the edge sample, which keeps the pattern, even where there are just two.
DEVICE int mirror(int i, int size)
{
    const int inside = min(max(i, -i), 2 * (size - 1) - max(i, -i));
    return inside < 0 ? i & 1 : inside;
}

DEVICE void load_mosaic_row(float *sites, const Layout &layout, const Picture &picture, int unit_x, int y)
{
    const int bytes = layout.span_bytes[0];
    const int bits = layout.channel[0].bits;
    const int left = picture.row_bytes[0] - unit_x * bytes;
    const u8 *at = row_of(picture, 0, y) + unit_x * bytes;
    u32 words[6] = {};
    const auto into = [&](int first) { return [&words, first](int i, u32 word) { words[first + i] = word; }; };
    load_words<1>(unit_x > 0 ? at - 4 : at, 4, unit_x > 0 ? 4 : left, layout.aligned, into(0));
    load_words<4>(at, bytes, left, layout.aligned, into(1));
    load_words<1>(left > bytes ? at + bytes : at, 4, left > bytes ? left - bytes : left, layout.aligned, into(5));
    if (bits == 8)
        words[3] = words[5];
    UNROLL
    for (int i = -mosaic_halo; i < unit_width + mosaic_halo; i++)
        sites[i] = bits == 8 ? byte_value(words[(i + 4) / 4], (i + 4) % 4 * 8, 8)
                             : byte_value(words[(i + 2) / 2], (i + 2) % 2 * 16, 16);
}

DEVICE void mirror_row_ends(float *sites, bool at_left, int valid)
{
    if (at_left)
        sites[-1] = sites[1];
    UNROLL
    for (int i = 1; i < unit_width + mosaic_halo; i++) {
        if (i == valid)
            sites[i] = sites[i - 2];
        if (i > 1 && i == valid + 1)
            sites[i] = sites[i - 4];
    }
    if (at_left)
        sites[-2] = sites[2];
}

DEVICE Mosaic load_mosaic(const Constants &k, const Params &p, const Picture &picture, int unit_x, int unit_y)
{
    Mosaic mosaic;
    UNROLL
    for (int r = 0; r < unit_height + 2 * mosaic_halo; r++)
        load_mosaic_row(mosaic.site[r] + mosaic_halo, k.group[0].layout, picture, unit_x,
                        mirror(unit_y * unit_height + r - mosaic_halo, picture.height));

    const int valid = picture.width - unit_x * unit_width;
    if (unit_x == 0 || valid < unit_width + mosaic_halo) {
        UNROLL
        for (auto &row : mosaic.site)
            mirror_row_ends(row + mosaic_halo, unit_x == 0, valid);
    }
    if (k.reader.levels) {
        UNROLL
        for (int r = 0; r < unit_height + 2 * mosaic_halo; r++) {
            UNROLL
            for (int i = 0; i < unit_width + 2 * mosaic_halo; i++) {
                const int site = r % 2 * 2 + i % 2;
                mosaic.site[r][i] = clamp((mosaic.site[r][i] - p.black_level) * p.site_gain[site], 0.0F, p.site_limit);
            }
        }
    }
    return mosaic;
}

// The gradient filter's coefficients are those of Malvar, He and Cutler (2004), figure 2.
DEVICE void demosaic(Unit &unit, const Constants &k, const Params &p, const Picture &picture, int unit_x, int unit_y)
{
    const Mosaic mosaic = load_mosaic(k, p, picture, unit_x, unit_y);
    const bool gradient = k.reader.demosaic == gradient_demosaic;
    UNROLL
    for (int r = 0; r < unit_height; r++) {
        UNROLL
        for (int i = 0; i < unit_width; i++) {
            const auto at = [&](int dx, int dy) { return mosaic.site[r + mosaic_halo + dy][i + mosaic_halo + dx]; };
            const auto column = [&](int dx, int reach) { return at(dx, -reach) + at(dx, reach); };
            const float own = at(0, 0);
            const float beside = at(-1, 0) + at(1, 0);
            const float corners = column(-1, 1) + column(1, 1);
            const float far_beside = at(-2, 0) + at(2, 0);

            const float ring = fma(own, -4.0F, far_beside + column(0, 2));
            const float cross = beside + column(0, 1);
            const float green = gradient ? fma(ring, -0.125F, 0.25F * cross) : 0.25F * cross;
            const float opposite = gradient ? fma(ring, -0.1875F, 0.25F * corners) : 0.25F * corners;

            const float base = fma(corners, -0.125F, 0.625F * own);
            const auto between = [&](float near, float far_along, float far_across) {
                return gradient ? fma(near, 0.5F, fma(far_along, -0.125F, fma(far_across, 0.0625F, base)))
                                : 0.5F * near;
            };
            const float of_row = between(beside, far_beside, column(0, 2));
            const float of_column = between(column(0, 1), column(0, 2), far_beside);

            const int site = (2 * r + i % 2) ^ k.reader.red_site; // 0 is red, 1 green in red's row, and 3 blue
            unit.value[0][r][i] = site == 0 ? own : site == 1 ? of_row : site == 2 ? of_column : opposite;
            unit.value[1][r][i] = site == 0 || site == 3 ? green : own;
            unit.value[2][r][i] = site == 3 ? own : site == 2 ? of_row : site == 1 ? of_column : opposite;
        }
    }
}

} // namespace pixfuse::gpu
