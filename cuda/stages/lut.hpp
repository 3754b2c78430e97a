// Look-up tables, from the source's R'G'B' to the output's.
#pragma once

#include "cuda/abi/grading.hpp"
#include "cuda/stages/pixel.hpp"

namespace pixfuse::gpu {

struct LutPlace {
    int entry;
    float part; // of the way to the next
};

// NaN takes the first entry.
DEVICE LutPlace place_in(const LutTable &lut, int c, float value)
{
    const float last = float(lut.size - 1);
    const float position = clamp(fma(value, lut.scale[c], lut.offset[c]), 0.0F, last);
    const float entry = min(floor(position), last - 1);
    return {round_to_int(entry), position - entry};
}

DEVICE void look_up_channels(Pixel &pixel, const LutTable &lut, const u8 *tables)
{
    UNROLL
    for (int c = 0; c < 3; c++) {
        const LutPlace place = place_in(lut, c, pixel.c[c]);
        const Words<2> line = load<2>(address(tables + lut.offset_in_tables, c * lut.size + place.entry, 8));
        pixel.c[c] = fma(as_float(line[1]), place.part, as_float(line[0]));
    }
}

// The tetrahedron's corners lie on a walk across the cell: first along the axis with the largest part, and last along
// that with the least. Where parts are equal, the corner that could be either has no weight.
DEVICE void look_up_colour(Pixel &pixel, const LutTable &lut, const u8 *tables)
{
    const LutPlace r = place_in(lut, 0, pixel.c[0]), g = place_in(lut, 1, pixel.c[1]), b = place_in(lut, 2, pixel.c[2]);
    const int row = lut.size, layer = row * row;
    const float most = max(max(r.part, g.part), b.part), least = min(min(r.part, g.part), b.part);
    const float middle = max(min(r.part, g.part), min(max(r.part, g.part), b.part));
    const int first = r.entry + g.entry * row + b.entry * layer, last = first + 1 + row + layer;
    const int corners[4] = {first,
                            first + (r.part == most   ? 1
                                     : g.part == most ? row
                                                      : layer),
                            last - (b.part == least   ? layer
                                    : g.part == least ? row
                                                      : 1),
                            last};
    const float weights[4] = {1 - most, most - middle, middle - least, least};
    UNROLL
    for (int i = 0; i < 4; i++) {
        const Words<4> entry = load<4>(address(tables + lut.offset_in_tables, corners[i], 16));
        UNROLL
        for (int c = 0; c < 3; c++)
            pixel.c[c] = i ? fma(weights[i], as_float(entry[c]), pixel.c[c]) : weights[i] * as_float(entry[c]);
    }
}

DEVICE void apply_lut(PixelBlock &pixels, const Colour &colour, const Params &p)
{
    if (colour.lut_1d || colour.lut_3d)
        each_quad(pixels, [&](PixelQuad &quad) {
            if (colour.lut_1d)
                quad.each([&](Pixel &pixel) { look_up_channels(pixel, grading_of(p).lut_1d, p.tables); });
            if (colour.lut_3d)
                quad.each([&](Pixel &pixel) { look_up_colour(pixel, grading_of(p).lut_3d, p.tables); });
        });
}

} // namespace pixfuse::gpu
