// What the host tells the kernel that makes many pictures in one launch. docs/design.md has the figure.
#pragma once

#include "cuda/abi/grading.hpp"

namespace pixfuse::gpu {

// A thread block makes a square of so many pixels of one output, halo included.
constexpr int batch_tile = 32;
// When filtering, a thread has one column of so many rows.
constexpr int batch_rows = 4;
constexpr int batch_threads = batch_tile * batch_tile / batch_rows;

// Shared memory has the part of the output that shows the picture, the source and the output, a record for each output
// of both directions and groups, and then samples.
constexpr int batch_source_word = 4;
constexpr int batch_output_word = batch_source_word + 20;
constexpr int batch_records_word = batch_output_word + 20;
constexpr int batch_record_words = 8;
constexpr int batch_samples_word = batch_records_word + 2 * group_count * batch_tile * batch_record_words;

// Samples lie by column, and then by channel and row. Every eight columns start four banks further on.
constexpr int batch_block_words(int slots) { return block_width * slots * batch_tile + 4; }
// First comes each group's tile of results, and then the room that a method works in.
constexpr int batch_tile_words(int slots) { return batch_tile / block_width * batch_block_words(slots); }

// Integer samples are read as denormal floats, which takes no conversion. The first weights scale them up again.
constexpr float batch_code_gain = 0x1p100F;
constexpr double batch_code_unit = 0x1p-149 * double(batch_code_gain);

// A box must lie within this distance of the origin, and its sides must be at least this long.
constexpr float largest_coordinate = 65536;
constexpr double least_box_side = 1e-3;

enum BatchMethod : int { by_filter, as_pillow, by_matrix };
enum Fit : int { fit_fill, fit_contain, fit_cover };        // as pixfuse_fit
enum Outside : int { repeats_edge, shows_fill, clips_box }; // as pixfuse_outside

struct BatchConstants {
    Constants engine;
    BatchMethod method;
    int shared_words;
    int reads_codes;               // as denormals
    int rows_at_once[group_count]; // that a thread makes in the first pass: 1 or 2
    int drops_taps;                // those past an edge, where otherwise they take its sample
};

// A table of pictures in device memory, or else the first of a stack.
struct alignas(16) ListedPicture : Picture {};
struct PictureList {
    const u8 *table;
    Picture first;
    i64 step[4];
    int count;
};

// Numbers in device memory, with a row for each output.
struct Rows {
    const u8 *first; // may be null
    int pitch;
};

// How a box becomes an output. Each pair is by Direction.
struct Framing {
    int size[2];
    Fit fit;
    int short_side, no_enlarge, top_left;
    Outside outside;
    int taps_leave_box;
    int nearest_by_corner; // as OpenCV's
    // Where each side's chroma lies among its pixels, and the log2 of their number.
    float source_site[2], output_site[2];
    int source_shift[2], output_shift[2];
    int place_shift[2]; // a letterboxed picture starts on whole blocks of the output's chroma
    int widens;
    float param, inverse_param, radius; // of the filter
};

struct BatchParams {
    PictureList sources, outputs;
    Rows windows; // boxes, or matrices
    Rows indices;
    int float_indices;
    int inverse_matrices;
    const u8 *count; // may be null
    Framing framing;
    float fill[4]; // as the source's samples
    GradedParams engine;
};

} // namespace pixfuse::gpu
