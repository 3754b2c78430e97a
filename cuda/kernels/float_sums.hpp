// What the two resamplers in floats share.
#pragma once

#include "cuda/stages/tiling.hpp"

namespace pixfuse::gpu {

// Calls body(add) once, where add(sum, weight, sample) adds a product to a sum. Both factors are a float's bits.
template <class Body>
DEVICE void with_products(const Constants &k, Body body)
{
    if (k.reader.non_finite)
        body(
            [](float &sum, u32 weight, u32 sample) { sum = fma_unless_zero(as_float(weight), as_float(sample), sum); });
    else
        body([](float &sum, u32 weight, u32 sample) { sum = fma(as_float(weight), as_float(sample), sum); });
}

DEVICE void store_floats(int word, const float *values, int more = 0)
{
    store_shared<4>(word, {as_bits(values[0]), as_bits(values[1]), as_bits(values[2]), as_bits(values[3])}, more);
}

template <int G>
DEVICE Interval interval_in_table(const Constants &k, const Params &p, Direction direction, int index)
{
    const WeightTable &table = own_field(k, p).group[G].table[direction];
    const Words<4> entry = load<4>(address(p.tables + table.entries, index, sizeof(Interval)));
    return {int(entry[0]), int(entry[1]), int(entry[2]), int(entry[3])};
}

} // namespace pixfuse::gpu
