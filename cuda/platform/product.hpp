// A warp's product of byte matrices, c += a * b, for a of 16x32 and b of 32x8.
//
// Lane 4 g + t holds, four bytes to a word:
//   a: words 0 and 2 of row g, words 1 and 3 of row g + 8; k is 4 t on in words 0 and 1, and 16 + 4 t on in 2 and 3
//   b: column g; k is 4 t on in word 0, and 16 + 4 t on in word 1
//   c: columns 2 t and 2 t + 1, of row g in words 0 and 1, and of row g + 8 in words 2 and 3
//
// A short product stops at k = 16. Without tensor cores, each lane adds up its own part of c with dot_bytes(), and
// leaves out the weights that are zero. Both ways are exact, so they agree.
#pragma once

#include "cuda/platform/device.hpp"

#ifndef TENSOR_CORES
#define TENSOR_CORES 1
#endif

namespace pixfuse::gpu {

using Sums = PerLane<Words<4>>;
using WideOperand = PerLane<Words<4>>;
using NarrowOperand = PerLane<Words<2>>;

// For passing a lambda what must be a template's argument.
template <bool Value>
struct Flag {
    static constexpr bool value = Value;
};
using Yes = Flag<true>;
using No = Flag<false>;

// Calls body(is_short, step) for each product along a window.
template <class Body>
DEVICE void each_step(int steps, bool ends_short, Body body)
{
    for (int step = 0; step < steps - ends_short; step++)
        body(No{}, step);
    if (ends_short)
        body(Yes{}, steps - 1);
}

// For each lane, the first and the last place along a window where it has weights.
using Spans = PerLane<Words<2>>;

DEVICE Words<2> empty_span() { return {1U << 30, 0}; }

DEVICE Words<2> joined(const Words<2> &span, u32 first, u32 last)
{
    return {u32(min(int(span[0]), int(first))), u32(max(int(span[1]), int(last)))};
}

// Joins the spans of each run of `Lanes` lanes.
template <int Lanes>
DEVICE void join_spans(Spans &spans)
{
    UNROLL
    for (int apart = 1; apart < Lanes; apart *= 2) {
        const Spans own = spans;
        each_lane([&](int lane) {
            spans[lane] = joined(own[lane], from_lane<2>(own, 0, lane ^ apart), from_lane<2>(own, 1, lane ^ apart));
        });
    }
}

} // namespace pixfuse::gpu
