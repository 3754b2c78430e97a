// Where a resampler gets its weights: from tables that the host has made, or from a description of the filter.
#pragma once

#include "cuda/abi/tiling.hpp"
#include "cuda/abi/types.hpp"

namespace pixfuse::gpu {

// ---- Weights from tables ----

// One direction of one group. Offsets count bytes in Params::tables. The column kernel's horizontal table is the tile
// kernel's, and its vertical one has a Descent for each tile and a RowPair with its weights for each two source rows.
struct WeightTable {
    int entries;   // tile kernel: Intervals. Matrix kernel: a StripEntry or BandEntry for each warp, counted in those
    int weights;   // tile kernel: bands
    int intervals; // tile kernel: for each tile
    int outputs;   // likewise: along this direction
};

// The matrix kernel's sizes follow from the tensor instruction, which multiplies 16x32 bytes by 32x8 bytes.
constexpr int product_depth = 32; // source samples in one product
constexpr int strip_width = 16;   // outputs in a horizontal product: the rows of its first operand
constexpr int strip_rows = 16;    // source rows that a warp filters at once, as two products of 8
constexpr int quad_rows = 4;      // rows whose bytes share a word of shared memory
constexpr int step_quads = product_depth / quad_rows;
constexpr int step_blocks = product_depth / block_width; // pixel blocks in one product
constexpr int step_halves = 2 * step_blocks;
// In the vertical pass a warp makes 8 by 4 pixel blocks, one for each lane. A band is such a row of warps.
constexpr int warp_blocks_horizontal = 8;
constexpr int warp_blocks_vertical = 4;
constexpr int max_limbs = 3; // bytes in a weight

// A fragment is one limb of the weights of one product, in the order that the lanes take them.
constexpr int wide_lane_bytes = 16;  // as the first operand, in the horizontal pass
constexpr int narrow_lane_bytes = 8; // as the second, in the vertical pass
constexpr int wide_fragment_bytes = warp_size * wide_lane_bytes;
constexpr int narrow_fragment_bytes = warp_size * narrow_lane_bytes;
constexpr int weight_unit_bytes = 8;

struct StripEntry {
    int first_block; // the first pixel block of a source row that the strip reads
    int weights;     // where its fragments are in Params::tables, in those units
};

struct BandEntry {
    int first_quad;          // of shared memory, that the band reads
    int weights;             // as above
    int first_row, last_row; // of the source, for the whole tile
};

// ---- Weights from the device ----

enum Interpolation : int { bicubic, nearest, bilinear, lanczos, spline36, area }; // as pixfuse_interp

// Positions are fixed-point, since a float cannot tell 1e-5 of a pixel at column 30,000. These many fraction bits keep
// the last of 32,768 outputs within 3e-10 of its place, and leave room for positions of +-131,072.
constexpr int position_bits = 46;
// A filter can reach further than that: 16 lobes, widened 65,536 times.
constexpr int radius_bits = 42;

// One direction of one group. Source sample j has its centre at j.
struct Sampling {
    i64 origin, step; // output `first + i` lies at origin + step * i
    i64 radius;       // of the widened filter
    int first, last;  // the outputs that show the picture; the others repeat the nearest of these
    int low, high;    // the source samples that may be read
    int taps;         // at most this many samples lie within the radius
    // The plan's own filter, or else `area` or `nearest`: at its own size a picture's chroma has a rule of its own.
    Interpolation interp;
    float width;         // of an area's box, but at most 1
    float inverse_width; // of the widening, or of `width` for an area
    float param, inverse_param;
    float to_integer; // matrix kernel: scales the weights so that they sum to about 2^28 before they are rounded
    float sum;        // matrix kernel: what they must sum to afterwards
};

// A record of the matrix kernel starts with an output's first and last taps. Then come its weights, for 8 samples at a
// time from a multiple of 8 on, with two words for each limb.
constexpr int record_header_words = 2;
constexpr int record_samples = 8;
// A record of the tile kernel has the weights' normalising factor, and the weights of the first and last taps.
constexpr int float_record_words = 4;

} // namespace pixfuse::gpu
