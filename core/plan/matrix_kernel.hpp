// What the planners of the matrix and staged kernels share.
// matrix_kernel.cpp is for a fixed window, and matrix_moving.cpp for others.
#pragma once

#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"
#include "core/resample/fixed_point.hpp"

namespace pixfuse {

// What a tile needs of the source.
class Reach {
public:
    // The most source samples under `outputs` consecutive outputs, counted from a multiple of `alignment`.
    virtual int window(int group, gpu::Direction direction, const TileAxis &axis, int outputs, int alignment) const = 0;
    // Of an output's record in shared memory; 0 for weights from the host.
    virtual int record_taps(int group, gpu::Direction direction) const = 0;

protected:
    ~Reach() = default;
};

// ---- matrix_staging.cpp ----

// Whether the source needs the staged kernel. The matrix kernel takes samples straight from the picture: every channel
// must lie alike in its bytes, and its only stage is premultiplying bytes of RGB.
bool needs_staging(const Conversion &conversion);

// How one group's values become the integers that the first pass takes.
struct SampleScale {
    SampleScale() = default;
    SampleScale(const Conversion &conversion, int group);

    double gain = 1;     // what a code counts for, or in the staged kernel a premultiplied value of 1
    int bias = 0;        // what zero becomes
    double top = 0;      // the largest integer
    double stretch = 1;  // that, over the range of the source's codes
    double rounding = 0; // of a value to its integer
};

// Sets the chunks, after `word` in shared memory, and gives their end.
int place_chunks(Launch &launch, const Reach &reach, int word);

// ---- matrix_precision.cpp ----

// How one group's samples are scaled on their way through both passes, and how far out they can end.
struct Precision {
    Precision() = default;
    Precision(const Conversion &conversion, int group, int limbs, const WeightScale &horizontal,
              const WeightScale &vertical, int vertical_taps);

    SampleScale samples;
    int shift = 1;                  // bits dropped after the first pass
    std::array<int, 2> start{};     // see gpu::FieldGroup
    double unit = 1;                // what a sample of 1 has become after both passes
    double rounding = 0, error = 0; // bounds, for samples of 0 to 1; `error` includes `rounding`
};

// For luma or RGB, and for chroma. Without a chroma group the two are the same.
using Precisions = std::array<Precision, gpu::group_count>;

// `colour` is linear_colour(pipeline).
bool is_accurate(const Pipeline &pipeline, const Affine &colour, const Precisions &precisions);

// ---- matrix_tiling.cpp ----

// As many as there can be under `outputs` consecutive outputs, wherever they lie.
int window_anywhere(double step, int taps, int outputs, int alignment);

// The readers and the writer.
LaunchPlan start_matrix(const Pipeline &pipeline, const Chip &chip);
// Sets the tile, the loop counts and the shared memory, for the limbs that are set. False if it does not fit.
bool try_matrix_tile(Launch &launch, const Conversion &conversion, const tuning::Tile &tile,
                     const Precisions &precisions, const Reach &reach);
// The same for the first tile that keeps the chip busy. False if none fits.
bool choose_matrix_tile(Launch &launch, const Conversion &conversion, const Precisions &precisions, const Reach &reach);
// The colour stages, the start of the sums, and the limit on registers.
void finish_matrix(LaunchPlan &launch, const Pipeline &pipeline, const Precisions &precisions);

// ---- matrix_estimate.cpp ----

// Where an estimate of the time is to be had, takes the tile that has the least, and gives its limit on registers.
// Otherwise it leaves the tile as it is, and gives 0.
int improve_matrix_tile(Launch &launch, const Pipeline &pipeline, const Precisions &precisions, const Reach &reach);

// ---- matrix_tables.cpp ----

// Some consecutive outputs of a tile, which repeat the picture's first and last where they lie outside it.
struct Run {
    // Part `part` of a tile that is cut into parts of `part_size` outputs.
    Run(const std::vector<FixedTaps> &outputs, const TileAxis &axis, int tile, int part, int part_size);

    const FixedTaps &operator[](int i) const;
    // Their first tap, and the sample after their last.
    std::array<int, 2> window() const;

    const std::vector<FixedTaps> &outputs;
    int first, count;
};

// Where a tile starts whose first tap is `row`. The staged kernel decodes whole pixel blocks.
inline int first_row_of(int row, bool staged) { return staged ? row & -gpu::block_height : row; }

gpu::WeightTable add_horizontal_table(LaunchPlan &launch, int group, const std::vector<FixedTaps> &outputs);
gpu::WeightTable add_vertical_table(LaunchPlan &launch, int group, const std::vector<FixedTaps> &outputs);

} // namespace pixfuse
