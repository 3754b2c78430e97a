// Reads a pixel block of R, G and B from a Bayer mosaic.
#pragma once

#include "cuda/io/row_registers.hpp"

namespace pixfuse::gpu {

constexpr int mosaic_halo = 2;
constexpr int mosaic_rows = block_height + 2 * mosaic_halo;

// As they are in memory. A row has the word to the block's left, up to four of its own, and the word to its right.
struct MosaicWords {
    u32 word[mosaic_rows][6];
};

template <int Columns>
struct Mosaic {
    float site[mosaic_rows][Columns + 2 * mosaic_halo];
};

// Row `offset` from a pixel block's first, mirrored about the edge rows, which keeps the pattern. Two rows take a
// second bounce.
DEVICE int mirrored_row(int first, int offset, int height)
{
    const int y = first + offset;
    if (offset == 0)
        return y;
    const int inside = offset < 0 ? y : min(y, 2 * (height - 1) - y);
    if (offset == -2 && height == 2)
        return 0;
    return offset < 0 || offset == 3 ? add_distance(inside, 0, 0) : inside;
}

template <int Columns>
DEVICE void load_mosaic_row(MosaicWords &mosaic, int r, const Layout &layout, const Picture &picture, int block_x,
                            int block_y)
{
    const int bytes = row_bytes_of<Columns>(layout, 0);
    const int left = picture.row_bytes[0] - block_x * bytes;
    const int y = mirrored_row(block_y * block_height, r - mosaic_halo, picture.height);
    const u8 *at = block_row_address(picture, 0, block_x, bytes, y);
    u32 *words = mosaic.word[r];
    const auto into = [&](int first) { return [words, first](int i, u32 word) { words[first + i] = word; }; };
    load_words<Columns / 2>(at, bytes, left, layout.aligned, into(1));
    if (block_x > 0)
        load_words<1>(at - 4, 4, left + 4, layout.aligned, into(0));
    if (left > bytes)
        load_words<1>(at + bytes, 4, left - bytes, layout.aligned, into(5));
}

// The rows from `First` on.
template <int Columns, int First = 0>
DEVICE MosaicWords load_mosaic(const Layout &layout, const Picture &picture, int block_x, int block_y)
{
    MosaicWords mosaic{};
    UNROLL
    for (int r = First; r < mosaic_rows; r++)
        load_mosaic_row<Columns>(mosaic, r, layout, picture, block_x, block_y);
    return mosaic;
}

template <int Columns>
DEVICE void unpack_mosaic_row(float *sites, const u32 *words, int bytes)
{
    // The bits of a small float count in equal steps, so a code in place is already a value; see site_unit.
    UNROLL
    for (int i = -mosaic_halo; i < Columns + mosaic_halo; i++)
        sites[i] = as_float(bytes == Columns
                                ? permute(words[i < Columns ? (i + 4) / 4 : 5], 0, 0x4044 + (i + 4) % 4 * 0x100)
                                : permute(words[i < Columns ? (i + 2) / 2 : 5], 0, (i + 2) % 2 ? 0x4324 : 0x4104));
}

template <int Columns>
DEVICE void mirror_row_ends(float *sites, bool at_left, int valid, int from)
{
    const auto take = [&](bool wanted, int to, int source) {
        const float own = sites[to];
        const float mirrored = sites[source];
        sites[to] = wanted ? mirrored : own;
    };
    take(at_left, -1, 1);
    UNROLL
    for (int i = from; i < Columns + mosaic_halo; i++) {
        take(i == valid, i, i - 2);
        if (i > from)
            take(i == valid + 1, i, i - 4);
    }
    take(at_left, -2, 2);
}

template <int Columns>
DEVICE Mosaic<Columns> unpack_mosaic(const MosaicWords &words, const Constants &k, const Params &p,
                                     const Picture &picture, int block_x)
{
    Mosaic<Columns> mosaic;
    UNROLL
    for (int r = 0; r < mosaic_rows; r++)
        unpack_mosaic_row<Columns>(mosaic.site[r] + mosaic_halo, words.word[r],
                                   row_bytes_of<Columns>(k.group[0].layout, 0));

    const int valid = picture.width - block_x * Columns;
    const auto mirror_from = [&](int column) {
        UNROLL
        for (auto &row : mosaic.site)
            mirror_row_ends<Columns>(row + mosaic_halo, block_x == 0, valid, column);
    };
    // Most pictures end with a whole pixel block, which has far fewer cases.
    if (block_x == 0 || valid < Columns + mosaic_halo) {
        if (valid < Columns)
            mirror_from(1);
        else
            mirror_from(Columns);
    }
    if (k.reader.levels) {
        UNROLL
        for (int r = 0; r < mosaic_rows; r++) {
            UNROLL
            for (int i = 0; i < Columns + 2 * mosaic_halo; i++) {
                const float gain = p.site_gain[r % 2 * 2 + i % 2];
                mosaic.site[r][i] = min(saturate(fma(mosaic.site[r][i], gain, -p.black_level * gain)), p.site_limit);
            }
        }
    }
    return mosaic;
}

// The gradient filter's coefficients are those of Malvar, He and Cutler (2004), figure 2.
template <int Columns>
DEVICE void demosaic(Pixels<Columns> &pixels, const MosaicWords &words, const Constants &k, const Params &p,
                     const Picture &picture, int block_x)
{
    const Mosaic<Columns> mosaic = unpack_mosaic<Columns>(words, k, p, picture, block_x);
    const bool gradient = k.reader.demosaic == gradient_demosaic;
    UNROLL
    for (int r = 0; r < block_height; r++) {
        UNROLL
        for (int i = 0; i < Columns; i++) {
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
            const auto between = [&](float near, float far_along, float far_crosswise) {
                return gradient ? fma(near, 0.5F, fma(far_along, -0.125F, fma(far_crosswise, 0.0625F, base)))
                                : 0.5F * near;
            };
            const float of_row = between(beside, far_beside, column(0, 2));
            const float of_column = between(column(0, 1), column(0, 2), far_beside);

            const int site = (2 * r + i % 2) ^ k.reader.red_site; // 0 is red, 1 green in red's row, and 3 blue
            pixels.value[0][r][i] = site == 0 ? own : site == 1 ? of_row : site == 2 ? of_column : opposite;
            pixels.value[1][r][i] = site == 0 || site == 3 ? green : own;
            pixels.value[2][r][i] = site == 3 ? own : site == 2 ? of_row : site == 1 ? of_column : opposite;
        }
    }
}

} // namespace pixfuse::gpu
