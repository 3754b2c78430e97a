// How a launch is cut into thread blocks, and how each uses its shared memory. docs/design.md has the figures.
#pragma once

namespace pixfuse::gpu {

// A thread makes one pixel block of the output.
constexpr int block_width = 8;
constexpr int block_height = 2;

// Resampling treats the channels that share a grid together: luma or RGB with alpha, and then chroma.
constexpr int group_count = 2;

// Directions are the source's. After a rotation by 90 degrees, the horizontal one runs down the output.
enum Direction : int { horizontal, vertical };

// Shared memory is addressed in 32-bit words, so `x_word` is where x starts.
struct GroupTiling {
    int samples_word; // the group's samples: between the matrix kernel's passes, and after the tile kernel's

    // With weights from the device, each output along a direction has a record of them.
    int records_word[2];
    int record_words[2];

    int steps[2];   // matrix kernel: tensor products for each result
    int row_blocks; // matrix kernel, with weights from a table: blocks of 16 source rows that a tile filters
    int quads;      // matrix kernel: sets of 4 rows that shared memory has room for
    int shift;      // matrix kernel: bits dropped between the two passes
};

// Both the constants and the params hold one of these. Where a member of the constants' is `from_params`, the kernel
// reads the params' instead. So one source gives a kernel that is tuned to one size, and one that serves every size.
struct Tiling {
    int blocks_x, blocks_y; // pixel blocks in a tile, including the halo that chroma needs to be downsampled
    int threads;
    int exchange_word; // where threads pass each other that halo
    int zeros_word;    // matrix kernel: weights for the samples that are not among an output's taps
    GroupTiling group[group_count];
};

constexpr int from_params = -1;

} // namespace pixfuse::gpu
