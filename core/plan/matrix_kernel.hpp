// What the matrix kernel's planners share. matrix_kernel.cpp is for a fixed window, and matrix_moving.cpp for others.
#pragma once

#include "core/plan/launch_plan.hpp"
#include "core/resample/fixed_point.hpp"

namespace pixfuse {

constexpr int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }

// ---- matrix_precision.cpp ----

// How one group's samples are scaled on their way through both passes, and how far out they can end.
struct Precision {
    Precision() = default;
    Precision(const Conversion &conversion, int group, int limbs, const WeightScale &horizontal,
              const WeightScale &vertical, int vertical_taps);

    double code = 1;                // what one code counts for in the first pass
    int shift = 1;                  // bits dropped after it
    std::array<int, 2> start{};     // see gpu::FieldGroup
    double unit = 1;                // what a sample of 1 has become after both passes
    double rounding = 0, error = 0; // bounds, for samples of 0 to 1; `error` includes `rounding`
};

// For luma or RGB, and for chroma. Without a chroma group the two are the same.
using Precisions = std::array<Precision, gpu::group_count>;

// `colour` is linear_colour(pipeline).
bool is_accurate(const Pipeline &pipeline, const Affine &colour, const Precisions &precisions);

// ---- matrix_tiling.cpp ----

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

// As many as there can be under `outputs` consecutive outputs, wherever they lie.
int window_anywhere(double step, int taps, int outputs, int alignment);

// The readers and the writer.
LaunchPlan start_matrix(const Pipeline &pipeline);
// Sets the tile, the loop counts and the shared memory, for the limbs that are set. False if no tile fits.
bool choose_matrix_tile(Launch &launch, const Conversion &conversion, const Precisions &precisions, const Reach &reach);
// The colour stages, the start of the sums, and the limit on registers.
void finish_matrix(LaunchPlan &launch, const Pipeline &pipeline, const Precisions &precisions);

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

gpu::WeightTable add_horizontal_table(LaunchPlan &launch, int group, const std::vector<FixedTaps> &outputs);
gpu::WeightTable add_vertical_table(LaunchPlan &launch, int group, const std::vector<FixedTaps> &outputs);

} // namespace pixfuse
