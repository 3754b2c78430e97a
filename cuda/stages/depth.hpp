// Packs depth maps into codes, and unpacks them.
#pragma once

#include "cuda/stages/pixel.hpp"

namespace pixfuse::gpu {

DEVICE float triangle(int n) { return float(min(n & 511, 511 - (n & 511))); }

DEVICE void pack_metres(Pixel &pixel, bool three_planes)
{
    // The product is exact in a double, and never negative.
    const int depth = int(double(clamp(pixel.c[0], 0.0F, 66.0F)) * 1000.0 + 0.5);
    const int held = min(depth, 65279);
    // The eighth makes the mean of four round its halves up.
    constexpr float code = 1 / 255.0F;
    pixel = {{three_planes ? float(held >> 8) * code : float(depth) * (1 / 65535.0F), (triangle(held) + 0.125F) * code,
              (triangle(held + 384) + 0.125F) * code, 0}};
}

DEVICE void unpack_metres(Pixel &pixel, bool three_planes)
{
    const int phase = pixel.c[2] < 128 ? int(pixel.c[1]) : 511 - int(pixel.c[1]);
    const int depth = max(phase + ((int(pixel.c[0]) * 256 + 383 - phase) & ~511), 0);
    pixel.c[0] = (three_planes ? float(depth) : pixel.c[0]) / 1000.0F;
}

} // namespace pixfuse::gpu
