// A warp's product of byte matrices, c += a * b, for a of 16x32 and b of 32x8. It is exact, so every route agrees.
//
// Lane 4 g + t holds, four bytes to a word:
//   a: words 0 and 2 of row g, words 1 and 3 of row g + 8; k is 4 t on in words 0 and 1, and 16 + 4 t on in 2 and 3
//   b: column g; k is 4 t on in word 0, and 16 + 4 t on in word 1
//   c: columns 2 t and 2 t + 1, of row g in words 0 and 1, and of row g + 8 in words 2 and 3
#pragma once

#include "cuda/platform/device.hpp"

#ifndef TENSOR_CORES
#define TENSOR_CORES 1
#endif

namespace pixfuse::gpu {

using Sums = PerLane<Words<4>>;
using WideOperand = PerLane<Words<4>>;
using NarrowOperand = PerLane<Words<2>>;

template <bool SignedA, bool SignedB>
DEVICE void product_by_dots(Sums &c, const WideOperand &a, const NarrowOperand &b)
{
    each_lane([&](int lane) {
        ROLLED
        for (int t = 0; t < 4; t++) {
            const int row_lane = (lane & ~3) + t;
            const int column_lane = lane % 4 * 8 + t;
            UNROLL
            for (int half = 0; half < 2; half++) {
                const u32 rows[2] = {from_lane<4>(a, 2 * half, row_lane), from_lane<4>(a, 2 * half + 1, row_lane)};
                const u32 columns[2] = {from_lane<2>(b, half, column_lane), from_lane<2>(b, half, column_lane + 4)};
                UNROLL
                for (int i = 0; i < 4; i++)
                    c[lane][i] = dot_bytes<SignedA, SignedB>(rows[i / 2], columns[i % 2], c[lane][i]);
            }
        }
    });
}

template <bool SignedA, bool SignedB>
DEVICE void product(Sums &c, const WideOperand &a, const NarrowOperand &b)
{
    if (TENSOR_CORES)
        tensor_product<SignedA, SignedB>(c, a, b);
    else
        product_by_dots<SignedA, SignedB>(c, a, b);
}

} // namespace pixfuse::gpu
