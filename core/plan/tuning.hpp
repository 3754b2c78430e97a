// Every tile size, and the limits that choose among them. Measured on an H100; docs/performance.md has the figures.
#pragma once

namespace pixfuse::tuning {

// In pixel blocks of 8x2, along the source's directions.
// A resampler takes the first tile that fits in shared memory and makes `least_blocks`, or else the last that fits.
// That count is for 132 multiprocessors, and is scaled to the chip's. Tall tiles filter fewer rows twice, but a
// multiprocessor needs about 30 warps to keep busy.
struct Tile {
    int horizontal, vertical, threads;
    unsigned least_blocks = 0;
};

constexpr Tile convert{32, 4, 128};
// The demosaic has many registers and little to wait for, so small blocks fill the last wave better.
constexpr Tile convert_with_demosaic{32, 2, 64};
// Rows of halo are wasted work, so these tiles are taller.
constexpr Tile convert_with_halo_rows{16, 16, 256};

// A layer needs a thread for each pixel block of its tile with one more each way, or a cursor for each such pixel.
constexpr Tile overlay{14, 3, 64};
constexpr Tile cursor{2, 7, 256};
// A smaller overlay is drawn whole as fast as a part of it.
constexpr int least_scanned_pixels = 256 * 256;
constexpr int found_box_blocks = 1056; // that share the tiles of a box which only the device knows

constexpr int scene_blocks = 270; // that share the rows which peak detection reads

// A block needs a warp for each 16 columns.
constexpr Tile matrix[] = {
    {8, 16, 128, 2000}, {8, 32, 256, 450}, {8, 16, 128, 900}, {8, 16, 256, 330}, {8, 8, 128, 900}, {8, 8, 256, 130},
    {4, 8, 128, 400},   {4, 8, 256, 66},   {8, 4, 256, 66},   {4, 4, 256, 66},   {4, 2, 256},
};
// Most fixed crops then take the one of these with the least estimated time. With more pixel blocks than threads, the
// vertical pass takes several rounds, which suits enlargements.
constexpr Tile estimated_matrix[] = {{8, 64, 128}, {8, 32, 128}, {8, 16, 128}, {8, 32, 256},
                                     {8, 16, 256}, {8, 8, 128},  {8, 8, 256},  {8, 4, 256}};
constexpr int estimated_matrix_registers[] = {64, 80, 96, 128};
constexpr Tile matrix_transposed[] = {{16, 8, 128, 330}, {16, 4, 128, 66}, {16, 2, 128}};
// A fifth warp helps to decode, since a chunk is a little wider than its strips.
constexpr Tile staged[] = {{8, 16, 128, 2000}, {8, 16, 160, 330}, {8, 8, 160, 130}, {4, 8, 128, 66},
                           {4, 4, 128, 66},    {4, 4, 64, 66},    {4, 2, 64}};
constexpr int staged_shared_bytes = 56 * 1024;
constexpr int staged_registers = 96;

// Where the chip has it. A tile from 1080p to 224x224 then fits in one chunk.
constexpr int batch_shared_bytes = 60 * 1024;
// With more channels than this, two rows of sums take too many registers.
constexpr int batch_two_row_channels = 1;

// The tile kernel estimates the time of every combination of these. Widths and heights are the output's, even when that
// is transposed.
constexpr int tile_widths[] = {1, 2, 3, 4, 6, 8, 12, 16};
constexpr int tile_heights[] = {2, 4, 6, 8, 10, 12, 16, 20, 24, 32};
constexpr int tile_threads[] = {64, 128, 192, 256};
constexpr int tile_lines[] = {1, 2, 3, 4, 6};
// A moving window chooses again for each job, so it has fewer, and one kernel.
constexpr Tile moving_tiles[] = {{8, 16, 128}, {8, 8, 128}, {4, 12, 128}, {4, 8, 128},
                                 {3, 6, 128},  {2, 4, 128}, {2, 2, 128},  {1, 2, 128}};
constexpr int usual_lines = 4;
// For large ratios. The first that has room for its halo is the smallest.
constexpr Tile small_tiles[] = {{1, 2, 128}, {1, 4, 128}, {2, 2, 128}, {2, 4, 128}, {4, 4, 128}, {4, 8, 128}};
// Regions, in source samples: those that two launches choose from, and those of one launch.
constexpr int region_widths[] = {8, 16, 32, 64, 96, 128, 192, 256};
constexpr int region_heights[] = {4, 8, 16, 32, 48, 64, 96, 128};
constexpr int region_width = 64;
constexpr int region_height = 48;
constexpr double most_scratch_bytes = 32 << 20;
constexpr int tile_registers = 96;
constexpr int premultiplying_tile_registers = 128; // a pixel block's four channels are decoded together

// What the driver takes for the first of two launches, if the source has no stage and its luma is a group of its own.
constexpr int lean_scatter_registers = 56;

// The column kernel estimates the time of every combination of these, and of every height up to the last.
constexpr int column_threads[] = {64, 96, 128, 192, 256};
constexpr int column_round_blocks[] = {1, 2, 3, 4, 6, 8};
constexpr int most_column_blocks = 32;
// The open rows' sums stay in registers while a round is written. With more than these, that needs every register.
constexpr int column_registers = 168;
constexpr int most_kept_sums = 48;
// The estimates are rough, so it must take less than this share of the tile kernel's time. At a lower ratio than this,
// it gains only in linear light.
constexpr double column_share = 0.9;
constexpr double least_column_ratio = 1.2;
// Its first rounds are staggered from this many bytes of source for each output pixel, with rounds of this many
// pixel blocks, in tiles of at least that many.
constexpr double staggering_bytes = 30;
constexpr int staggering_round_blocks = 4;
constexpr int staggering_blocks = 16;
constexpr double staggered_share = 0.85; // of the time
// For RGB and Bayer, the column kernel beats the staged kernel from the first of these ratios on, unless more rows are
// open than with bicubic. From the second, the tile kernel does too.
constexpr double column_beats_staged = 2;
constexpr int bicubic_open_rows = 4;
constexpr double tile_beats_staged = 5.5;
constexpr double least_large_pixels = 1280 * 720; // below which the staged kernel keeps its work

// For the estimates. Rates are for one multiprocessor, and are the same for every chip.
constexpr int least_l1_cache_bytes = 32 * 1024;
constexpr int multiprocessor_registers = 64 * 1024;
constexpr double issue_rate = 700e3 / 132;     // warp instructions a microsecond
constexpr double serial_rate = 700;            // and by one warp
constexpr double memory_wait = 350;            // as long as this many of those
constexpr double wavefront_rate = 200e3 / 132; // passes through shared memory or the L1 cache a microsecond
constexpr double cache_rate = 3e6 / 132;       // bytes a microsecond
constexpr double second_launch_microseconds = 3;

// Limits on registers, each the last at which one more block fits on a multiprocessor.
constexpr int convert_registers_with_curves = 80;
constexpr int batch_registers = 80;
constexpr int unaligned_batch_registers = 128; // left alone, the driver spills nvcc's kernel
constexpr int cursor_registers = 80;
constexpr int overlay_registers = 128;
constexpr int bwdif_registers = 128;
// 8-bit 4:2:0 at mild ratios needs 60 to 66.
constexpr int lean_matrix_registers = 64;
constexpr int matrix_registers_with_curves = 96;
constexpr int any_size_registers_with_curves = 168;
// Left alone, the driver holds all of a wide kernel's weights in registers. Spilling some is up to twice as fast.
constexpr int matrix_registers = 128;
constexpr int spilling_weight_limbs = 15; // steps times limbs, from which that limit spills
constexpr int most_limited_steps = 8;     // past this, too much would spill

// With less on a multiprocessor, tables of lines in shared memory would leave room for fewer blocks.
constexpr int roomy_shared_bytes = 160 * 1024;

// Prefetching.
constexpr int least_prefetching_cache_bytes = 16 << 20;
constexpr double resident_cache_share = 1.0 / 3;
constexpr int convert_blocks_ahead = 4; // for each multiprocessor

// Longer float sums would lose too much to rounding, so the tile kernel adds them up by regions.
constexpr int plain_sum_taps = 128;
// Past this, a strip's weights are mostly zeros, and its rows outgrow shared memory.
constexpr int matrix_taps = 256;
// The matrix kernel is slow with fewer blocks than this, if each has more source pixels than that.
constexpr int few_blocks = 48;
constexpr int long_block_pixels = 32768;
// A moving window has a tuned kernel up to this ratio. Bicubic then has 8 taps: the most with which two limbs keep the
// promise at 8 bits.
constexpr double mild_ratio = 2;

} // namespace pixfuse::tuning
