// The column kernel's vertical weights.
#pragma once

#include "core/plan/launch_plan.hpp"
#include "core/resample/weights.hpp"

namespace pixfuse {

// One field's output rows, in the order in which they are completed. A source row completes one at most, so those that
// end at the same row, as at the picture's edge, wait for their turns.
class OpenRows {
public:
    // The axis must have an output that shows the picture, and both must outlive this.
    OpenRows(const Axis &axis, const std::vector<Taps> &taps);

    int most_open() const;
    // The grid's tiles share `block_rows` rows of pixel blocks. The weights are multiplied by `gain`.
    gpu::WeightTable add_table(LaunchPlan &launch, int block_rows, bool staggers, double gain) const;

private:
    int first_open(int row) const;
    std::vector<float> row_pairs(int open_rows, double gain) const;

    const Axis &axis_;
    const std::vector<Taps> &taps_;
    std::vector<int> completed_at_; // by output: a source row
};

} // namespace pixfuse
