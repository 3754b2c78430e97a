// The column kernel's vertical weights, and its shared memory. docs/design.md has the figures.
#pragma once

#include "cuda/abi/params.hpp"

namespace pixfuse::gpu {

constexpr int column_width = 4;   // source pixels that a thread takes of each row
constexpr int most_open_rows = 6; // as many as Lanczos has in a reduction

// For Constants::prefetches: the source is too large for the cache, so each thread prefetches just ahead of itself.
constexpr int prefetch_down_columns = 2;
constexpr int prefetched_pairs = 2;

// A tile's way down the source. Tiles may differ in height by a pixel block, so that there can be any number of them.
struct Descent {
    int top, blocks;               // rows of pixel blocks, halo included
    int first_output, last_output; // rows outside these lie in the border, and repeat the nearest
    int from, to;                  // pairs of source rows
    int stagger;                   // the first round is shorter by this many pixel blocks
    int unused = 0;
};

// What a pair of source rows does. Its weights follow: for each open output row in order, those of the two rows.
struct RowPair {
    int completes[block_height]; // the first open row, if this source row is its last, and otherwise -1
    int advances;                // a bit for each source row that follows such a last one, and so closes that row
    int completed;               // all output rows before this one, once the pair is done
};

constexpr int row_pair_words(int open_rows) { return (int(sizeof(RowPair)) / 4 + block_height * open_rows + 3) & -4; }

// A round's height in pixel blocks.
constexpr int round_blocks_of(const Constants &k) { return int(u32(k.staging[0].chunk_rows) / block_height); }

// Of a round's rows in shared memory. Each pair starts four banks after the one before.
constexpr int round_row_word(int row, int row_words) { return row * row_words + (row >> 1) * row_padding; }

} // namespace pixfuse::gpu
