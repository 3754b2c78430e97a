// Every tile size, and the limits that choose among them. Measured on an H100; docs/performance.md has the figures.
#pragma once

namespace pixfuse::tuning {

// In pixel blocks of 8x2, along the source's directions.
// A resampler takes the first tile that fits in shared memory and makes `least_blocks`, or else the last that fits.
// Tall tiles filter fewer rows twice, but a picture needs about 4000 warps to fill the chip.
struct Tile {
    int horizontal, vertical, threads;
    unsigned least_blocks = 0;
};

constexpr Tile convert{32, 4, 128};
// The demosaic has many registers and little to wait for, so small blocks fill the last wave better.
constexpr Tile convert_with_demosaic{32, 2, 64};
// Rows of halo are wasted work, so these tiles are taller.
constexpr Tile convert_with_halo_rows{16, 16, 256};

// A block needs a warp for each 16 columns, and a thread for each pixel block.
constexpr Tile matrix[] = {
    {8, 16, 128, 2000}, {8, 32, 256, 450}, {8, 16, 128, 900}, {8, 16, 256, 330}, {8, 8, 128, 900}, {8, 8, 256, 130},
    {4, 8, 128, 400},   {4, 8, 256, 66},   {8, 4, 256, 66},   {4, 4, 256, 66},   {4, 2, 256},
};
constexpr Tile matrix_transposed[] = {{16, 8, 128, 330}, {16, 4, 128, 66}, {16, 2, 128}};

// The tile kernel takes these as width and height of the output, even when that is transposed.
constexpr Tile tile[] = {{8, 8, 256, 264}, {8, 4, 256, 264}, {4, 4, 256, 264},
                         {2, 4, 256, 264}, {2, 2, 256, 264}, {1, 1, 256}};

// Limits on registers, each the last at which one more block fits on a multiprocessor.
constexpr int convert_registers_with_curves = 80;
// 8-bit 4:2:0 at mild ratios needs 60 to 66.
constexpr int lean_matrix_registers = 64;
constexpr int matrix_registers_with_curves = 96;
// Left alone, the driver holds all of a wide kernel's weights in registers. Spilling some is up to twice as fast.
constexpr int matrix_registers = 128;
constexpr int most_limited_steps = 8; // past this, too much would spill

// Sums of more terms than this are compensated in the tile kernel.
constexpr int plain_sum_taps = 64;
// Past this, a strip's weights are mostly zeros, and its rows outgrow shared memory.
constexpr int matrix_taps = 256;
// A moving window has a tuned kernel up to this ratio. Bicubic then has 8 taps: the most with which two limbs keep the
// promise at 8 bits.
constexpr double mild_ratio = 2;

} // namespace pixfuse::tuning
