// Where the column kernel keeps a round's rows in shared memory. A line is one channel of one row.
#pragma once

#include "cuda/abi/column.hpp"
#include "cuda/kernels/float_sums.hpp"
#include "cuda/stages/staging.hpp"

namespace pixfuse::gpu {

// The output rows that shared memory holds.
struct Round {
    int first, last;
};

DEVICE int line_words(const Constants &k) { return k.staging[0].size[horizontal]; }

DEVICE int row_word(const Constants &k, int row)
{
    return k.staging[0].source_word + round_row_word(row, channels_of(k, 0) * line_words(k));
}

} // namespace pixfuse::gpu
