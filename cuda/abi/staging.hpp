// How the staged and tile kernels cut up the source, and where each part lies in shared memory. docs/design.md has the
// figures.
#pragma once

#include "cuda/abi/tiling.hpp"

namespace pixfuse::gpu {

// Each pair is by Direction. Like Tiling, this is among both the constants and the params.
struct Staging {
    int size[2];     // the most source samples under a tile, or the size of a region
    int chunk_rows;  // source rows that are decoded at a time, or for the column kernel the output rows of a round
    int source_word; // those rows
    // The tile kernel has these, and the column kernel the horizontal `outputs` and `band_words`.
    int outputs[2];    // of a tile or a region, rounded up to whole bands
    int filtered_word; // all rows, after the horizontal pass
    int weights_word[2];
    int band_words[2];
};

// ---- The staged kernel ----

// Eight samples of a channel take 16 bytes: the low limbs of four, their high ones, and the same for the next four.
constexpr int staged_block_words = 4;

// In pixel blocks. Eight lanes load at once, four from each of two rows, which this puts in different banks.
constexpr int staged_row_blocks(int samples) { return ((samples / block_width + 3) & -8) + 4; }

// Turns one group's decoded values into integers of 16 bits, which fma(value, gain, offset) leaves in its low bits.
struct Quantiser {
    float gain, offset;
    float inverse; // from the results of both passes back to premultiplied values
};

// ---- The tile kernel ----

// Both passes make 4 neighbouring outputs, a band, from each of several rows or columns at once.
constexpr int band_size = 4;
constexpr int most_lines = 6;
// A band's weights follow a header: its first sample and the one after its last, counted from the window's first, and
// then the same for each of its two pairs of outputs, in 16 bits each and counted from the band's first.
constexpr int band_header_words = 4;
// Rows in shared memory are an odd number of 16-byte units long, so that eight of them start in different banks.
constexpr int row_padding = 4;

// Bayer codes are denormals, whose products would be rounded coarsely. So the first pass has its weights scaled up.
constexpr float mosaic_gain = 0x1p100F;

// Where a tile's window is too large for shared memory, the source is cut into a fixed grid of regions. Each gives a
// partial sum for the outputs whose taps reach into it. The partial sums are always added in the same order.
enum Summing : int {
    whole_window,
    by_regions,   // a block goes through its tile's regions
    to_scratch,   // the first of two launches: each block takes one region
    from_scratch, // the second: each block adds up its tile's partial sums
};

// For a region with so few, the first launch's vertical pass gives each output a thread of its own.
constexpr bool has_few_outputs(const Staging &region, int channels, int threads)
{
    return region.outputs[horizontal] * region.outputs[vertical] * channels <= threads;
}

constexpr int partials_at_once = 12; // loads that wait together, in the second launch

// What a block filters at one go, along one direction: a tile's window, a region, or what the two share.
struct Interval {
    int from, to; // source samples, from the edge of a pixel block on. There are none if no tap reaches a region
    int first_output;
    int weights; // bytes from WeightTable::weights to its bands, which are laid out as in shared memory
};

// The regions that an output's taps reach.
struct Reached {
    int output; // itself, unless it lies in the border and repeats another
    int from, to;
    int unused = 0;
};

// One group's regions, for a conversion of two launches. Each pair is by Direction.
struct Regions {
    int count[2];      // of those that the crop touches
    int reached[2][2]; // by field too: offsets in Params::tables of each output's Reached
    int scratch_word;
};

} // namespace pixfuse::gpu
