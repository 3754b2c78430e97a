// What the tile kernel's planners share.
#pragma once

#include <span>

#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"
#include "core/resample/weights.hpp"

namespace pixfuse {

// ---- tile_tiling.cpp ----

// One axis of one group, as far as the tiling depends on it.
struct TileReach {
    double step = 1; // source samples for each output
    int taps = 1;
    int samples = 1; // that the crop has
    int outputs = 1; // that show it
    // With weights from the host: bounds on each output's taps, by field. They never go backwards along the source, so
    // that any run of outputs finds its window from its two ends. Without, a window may lie anywhere.
    std::vector<std::vector<std::array<int, 2>>> bounds;
    int band = 1; // the most samples that a band is filtered from

    TileReach() = default;
    explicit TileReach(const Axis &axis);

    // The most source samples under `count` outputs from `first + n * stride` on, for n below `runs`. They are counted
    // from a multiple of `alignment`.
    int window(int first, int stride, int runs, int count, int alignment) const;
};

// By group, and then by Direction.
using TileReaches = std::array<std::array<TileReach, 2>, gpu::group_count>;

// Each sets the tile, the staging and the shared memory, and gives an estimate of the time in microseconds. If nothing
// fits, that is infinite.

// For gpu::whole_window.
double choose_whole_window(Launch &launch, const Conversion &conversion, const TileReaches &reaches);
// For gpu::by_regions. The regions are those that `launch` has if `keep_regions`, and otherwise they always fit.
double choose_by_regions(Launch &launch, const Conversion &conversion, const TileReaches &reaches, bool keep_regions);
// For two launches. by_regions can then keep the regions.
double choose_two_launches(Launch &launch, const Conversion &conversion, const TileReaches &reaches);

// ---- tile_tables.cpp ----

// The host's weights for one axis of one group.
class TileWeights {
public:
    TileWeights(const Pipeline &pipeline, const Window &window, int group, gpu::Direction direction);

    const TileReach &reach() const { return reach_; }
    const Axis &axis(int field) const { return axes_[field]; }
    const std::vector<Taps> &taps(int field) const { return outputs_[field]; }
    // For the tiling that is set, and multiplied by `gain`.
    void add_tables(LaunchPlan &launch, double gain) const;

private:
    class Writer;

    void add_tiles(LaunchPlan &launch, int field, double gain) const;
    void add_regions(LaunchPlan &launch, int field, double gain) const;

    int group_;
    gpu::Direction direction_;
    std::vector<Axis> axes_; // by field
    std::vector<std::vector<Taps>> outputs_;
    TileReach reach_;
};

// ---- column_kernel.cpp ----

// `launch` is what the tile kernel starts from. Gives nothing if the column kernel cannot do the job, or is not clearly
// faster than `microseconds`, the tile kernel's estimate.
std::optional<LaunchPlan> plan_columns(LaunchPlan launch, const Pipeline &pipeline, const Chip &chip,
                                       const TileWeights &across, const TileWeights &down, double microseconds);

// What a value from the reader is multiplied by on its way through both passes.
inline double tile_gain(const Pipeline &pipeline)
{
    return pipeline.has(Stage::demosaic) && !pipeline.linearises ? gpu::mosaic_gain : 1;
}

} // namespace pixfuse
