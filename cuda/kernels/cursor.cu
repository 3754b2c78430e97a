// Draws a cursor: one thread works out what covers each pixel, and then blends it into that pixel's samples.
#include "cuda/io/cursor_copy.hpp"
#include "cuda/stages/cursor_cover.hpp"

namespace pixfuse::gpu {
namespace {

// A pixel's three samples, in codes above black.
struct Samples {
    float of[3] = {0, 0, 0};
};

DEVICE float dot(const float (&a)[3], const float (&b)[3]) { return fma(a[0], b[0], fma(a[1], b[1], a[2] * b[2])); }

// A whole mask inverts, and stops at the cursor's white. Any other acts on the colour rounded to 8 bits.
DEVICE float apply_mask(const CursorColours &colours, float value, u32 mask)
{
    const float part = saturate(value * colours.per_white);
    const float result = mask == 255 ? 1 - part : float(u32(fma(part, 255.0F, 0.5F)) ^ mask) * (1.0F / 255);
    return mask ? result * colours.white : value;
}

// Adds `weight` times what the cover adds to each sample. Where it is clear, that is exactly zero.
DEVICE void add_change(const CursorColours &colours, const Cover &cover, const Samples &under, float weight,
                       Samples &change)
{
    float rgb[3] = {cover.rgb[0], cover.rgb[1], cover.rgb[2]};
    if (cover.inverted != 0) {
        UNROLL
        for (int c = 0; c < 3; c++)
            rgb[c] = fma(apply_mask(colours, dot(colours.to_rgb[c], under.of), cover.mask >> 8 * c & 255),
                         cover.inverted, rgb[c]);
    }
    UNROLL
    for (int c = 0; c < 3; c++)
        change.of[c] =
            fma(fma(-(cover.alpha + cover.inverted), under.of[c], dot(colours.to_codes[c], rgb)), weight, change.of[c]);
}

// ---- Samples. They are read and written in bytes, so any alignment works ----

DEVICE u32 load_field(const CursorConstants &k, const u8 *at)
{
    return load_u8(at) | (k.wide ? load_u8(at + 1) << 8 : 0);
}

DEVICE int column_of(const CursorConstants &k, int channel, int x) { return channel ? x >> k.sub_x : x; }
DEVICE int row_of(const CursorConstants &k, int channel, int y) { return channel ? y >> k.sub_y : y; }

DEVICE Samples read_pixel(const CursorConstants &k, const CursorParams &p, int x, int y)
{
    Samples samples;
    UNROLL
    for (int c = 0; c < 3; c++) {
        const CursorChannel &channel = p.channels[c];
        if (c < k.channels) {
            const u8 *at = source_row(channel.rows, row_of(k, c, y)) + i64(column_of(k, c, x)) * channel.step_bytes;
            samples.of[c] = float(load_field(k, at) >> channel.shift & p.colours.top_code) - p.colours.black[c];
        }
    }
    return samples;
}

// Only a sample that changes is written, and the other bits of its bytes stay.
DEVICE void write_sample(const CursorConstants &k, const CursorParams &p, int c, int x, int y, float under,
                         float change)
{
    const CursorChannel &channel = p.channels[c];
    const u32 top = p.colours.top_code;
    const float old = under + p.colours.black[c];
    const float code = clamp(floor(old + change + 0.5F), 0.0F, float(top));
    if (code == old)
        return;
    u8 *at = target_row(channel.rows, row_of(k, c, y)) + i64(column_of(k, c, x)) * channel.step_bytes;
    const u32 field = k.wide ? (load_field(k, at) & ~(top << channel.shift)) | u32(code) << channel.shift : u32(code);
    store_u8(at, field);
    if (k.wide)
        store_u8(at + 1, field >> 8);
}

// ---- Chroma ----

DEVICE void share(int thread, const Cover &cover, float luma)
{
    const int word = thread * cursor_shared_words;
    store_shared<4>(word, {as_bits(cover.rgb[0]), as_bits(cover.rgb[1]), as_bits(cover.rgb[2]), as_bits(cover.alpha)});
    store_shared<4>(word + 4, {as_bits(cover.inverted), cover.mask, as_bits(luma), 0});
}

DEVICE Cover shared_cover(int thread)
{
    const Words<4> colour = load_shared<4>(thread * cursor_shared_words);
    const Words<2> inversion = load_shared<2>(thread * cursor_shared_words + 4);
    return {{as_float(colour[0]), as_float(colour[1]), as_float(colour[2])},
            as_float(colour[3]),
            as_float(inversion[0]),
            inversion[1]};
}

DEVICE float shared_luma(int thread) { return as_float(load_shared<1>(thread * cursor_shared_words + 6)[0]); }

// The share of the pixel at `offset` from a block's first, in a box two pixels wide round the block's chroma.
DEVICE float chroma_weight(int site, int offset)
{
    return !site ? 1.0F : site == 2 || offset == site / 2 ? 0.5F : 0.25F;
}
DEVICE int first_chroma_tap(int site) { return site == 1 ? -1 : 0; }
DEVICE int last_chroma_tap(int site) { return site == 3 ? 2 : site ? 1 : 0; }

// A tap outside the block takes the nearest luma inside, since another block of threads may be writing its own.
DEVICE Samples chroma_change(const CursorColours &colours, int thread, Samples under)
{
    Samples change;
    for (int j = first_chroma_tap(colours.site_y); j <= last_chroma_tap(colours.site_y); j++) {
        for (int i = first_chroma_tap(colours.site_x); i <= last_chroma_tap(colours.site_x); i++) {
            under.of[0] = shared_luma(thread + clamp(j, 0, 1) * cursor_block_side + clamp(i, 0, 1));
            add_change(colours, shared_cover(thread + j * cursor_block_side + i), under,
                       chroma_weight(colours.site_x, i) * chroma_weight(colours.site_y, j), change);
        }
    }
    return change;
}

// ---- The kernel ----

struct TilePixel {
    int x, y;
    Cover cover;
    Samples under;
};

DEVICE void draw_tile(const CursorConstants &k, const CursorParams &p, u32 index)
{
    const int left = p.tiles.left + int(index % u32(p.tile_columns)) * cursor_tile_side;
    const int top = p.tiles.top + int(index / u32(p.tile_columns)) * cursor_tile_side;
    const CursorBox tile{left, top, left + cursor_tile_side, top + cursor_tile_side};

    PerThread<TilePixel> pixels;
    each_thread([&](int thread) {
        const int column = int(u32(thread) % cursor_block_side);
        const int row = int(u32(thread) / cursor_block_side);
        TilePixel pixel{left + column - 1, top + row - 1, {}, {}};
        const int x = clamp(pixel.x, 0, p.width - 1);
        const int y = clamp(pixel.y, 0, p.height - 1);
        const bool in_tile = contains(tile, pixel.x, pixel.y);
        if (in_tile)
            pixel.under = read_pixel(k, p, x, y);
        if (in_tile || k.sub_x)
            pixel.cover = cover_at(p, x, y);
        if (k.sub_x)
            share(thread, pixel.cover, pixel.under.of[0]);
        if (p.plane_count)
            copy_tile(p, tile, column, row);
        pixels[thread] = pixel;
    });
    barrier();
    each_thread([&](int thread) {
        const TilePixel &pixel = pixels[thread];
        if (!contains(tile, pixel.x, pixel.y) || pixel.x >= p.width || pixel.y >= p.height)
            return;
        Samples change;
        add_change(p.colours, pixel.cover, pixel.under, 1, change);
        write_sample(k, p, 0, pixel.x, pixel.y, pixel.under.of[0], change.of[0]);

        if (k.channels == 1 || (pixel.x & k.sub_x) || (pixel.y & k.sub_y))
            return;
        if (k.sub_x)
            change = chroma_change(p.colours, thread, pixel.under);
        write_sample(k, p, 1, pixel.x, pixel.y, pixel.under.of[1], change.of[1]);
        write_sample(k, p, 2, pixel.x, pixel.y, pixel.under.of[2], change.of[2]);
    });
}

DEVICE void draw_cursor(const CursorConstants &k, const CursorParams &p)
{
    if (block_index_x() < p.tile_count)
        draw_tile(k, p, block_index_x());
    else
        each_thread([&](int thread) { copy_around_tiles(p, block_index_x(), thread); });
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::CursorConstants, pixfuse::gpu::CursorParams, pixfuse::gpu::draw_cursor)
