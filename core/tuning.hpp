// Every tile size, and the limits that choose among them. Measured on an H100; docs/performance.md has the figures.
#pragma once

namespace pixfuse::tuning {

// In units of 8x2 pixels. `across` runs along source rows, and `down` along source columns.
struct Tile {
    int across, down, threads;
};

constexpr Tile convert{32, 4, 128};
// Rows of halo are wasted work, so these tiles are taller.
constexpr Tile convert_with_halo_rows{16, 16, 256};

// A resampler takes the first tile that fits in `roomy_bytes` of shared memory and makes `enough_blocks`.
// Failing that, it takes the last that fits at all.
constexpr int roomy_bytes = 28 * 1024;
constexpr unsigned enough_blocks = 264;

constexpr Tile matrix[] = {{8, 16, 128}, {8, 8, 128}, {8, 4, 128}, {4, 4, 128}, {4, 2, 128}};
constexpr Tile matrix_transposed[] = {{32, 8, 256}, {16, 8, 128}, {16, 4, 128}, {16, 2, 128}};

// The tile kernel takes these as width and height of the output, even when that is transposed.
constexpr Tile tile[] = {{8, 8, 256}, {8, 4, 256}, {4, 4, 256}, {2, 4, 256}, {2, 2, 256}, {1, 1, 256}};

// Sums of more terms than this are compensated in the tile kernel.
constexpr int plain_sum_taps = 64;
// Past this, a strip's weights are mostly zeros, and its rows outgrow shared memory.
constexpr int matrix_taps = 256;

} // namespace pixfuse::tuning
