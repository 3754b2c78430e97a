// Plans the tensor-core resampler for a fixed window, with weights from the host.
#include "core/plan/matrix_kernel.hpp"

#include <algorithm>

#include "core/plan/block_cost.hpp"

namespace pixfuse {
namespace {

using gpu::horizontal;
using gpu::vertical;

class HostWeights final : public Reach {
public:
    HostWeights(const Conversion &conversion, const Launch &launch, int limbs)
        : conversion_(conversion), staged_(launch.constants.staged)
    {
        for (int g = 0; g < groups_of(launch.constants); g++)
            for (const gpu::Direction direction : directions) {
                std::vector<Axis> fields(direction == horizontal ? 1 : conversion.fields());
                for (int f = 0; f < int(fields.size()); f++)
                    fields[f] = axis_of(conversion, g, direction, f, launch.window.start(direction));
                axes_[direction].emplace_back(fields, limbs, conversion.config.crop_moves);
            }
    }

    const FixedAxis &of(int group, gpu::Direction direction) const { return axes_[direction][group]; }

    // Vertically, alignment is counted from the tile's first row.
    int window(int group, gpu::Direction direction, const TileAxis &axis, int outputs, int alignment) const override
    {
        if (conversion_.config.crop_moves) {
            const Axis any = axis_of(conversion_, group, direction, 0, 0);
            return window_anywhere(any.step, any.filter.most_taps(), std::min(outputs, axis.samples()), alignment);
        }
        int widest = 0;
        for (const std::vector<FixedTaps> &field : of(group, direction).fields)
            for (int tile = 0; tile < axis.tiles; tile++) {
                const int base = direction == horizontal
                                     ? 0
                                     : first_row_of(Run(field, axis, tile, 0, axis.samples()).window()[0], staged_);
                for (int part = 0; part * outputs < axis.samples(); part++) {
                    const auto [from, to] = Run(field, axis, tile, part, outputs).window();
                    widest = std::max(widest, to - from + (from - base) % alignment);
                }
            }
        return widest;
    }

    int record_taps(int /*group*/, gpu::Direction /*direction*/) const override { return 0; }

private:
    const Conversion &conversion_;
    bool staged_;
    std::vector<FixedAxis> axes_[2];
};

void add_tables(LaunchPlan &launch, const HostWeights &weights)
{
    for (int g = 0; g < groups_of(launch.constants); g++) {
        const gpu::WeightTable shared = add_horizontal_table(launch, g, weights.of(g, horizontal).fields[0]);
        for (int f = 0; f < launch.constants.fields; f++) {
            gpu::FieldGroup &group = launch.params.field[f].group[g];
            group.table[horizontal] = shared;
            group.table[vertical] = add_vertical_table(launch, g, weights.of(g, vertical).fields[f]);
        }
    }
}

// At a large ratio a few blocks share a large source, and premultiplying runs out of registers. Two launches do better.
bool is_slow(const LaunchPlan &matrix, const Pipeline &pipeline)
{
    const gpu::Constants &k = matrix.constants;
    const double blocks = double(matrix.grid[0]) * matrix.grid[1];
    return !k.staged && k.tiling.group[0].steps[gpu::horizontal] > tuning::most_limited_steps &&
           pipeline.config.crop_w * pipeline.config.crop_h / blocks > tuning::long_block_pixels &&
           (pipeline.premultiplies || blocks * groups_of(k) < tuning::few_blocks);
}

// A limit on registers makes room for more blocks, which a small grid does not have.
bool spills_for_nothing(const Launch &launch)
{
    const gpu::Constants &k = launch.constants;
    return !k.staged && launch.most_registers &&
           k.tiling.group[0].steps[gpu::horizontal] * k.limbs >= tuning::spilling_weight_limbs &&
           waves_of(launch, most_thread_registers) <= 1;
}

} // namespace

std::optional<LaunchPlan> plan_matrix(const Pipeline &pipeline, const Chip &chip)
{
    LaunchPlan launch = start_matrix(pipeline, Chip{});
    const int groups = groups_of(launch.constants);
    const auto taps = [&](int group, gpu::Direction direction) {
        return axis_of(pipeline, group, direction, 0, 0).filter.most_taps();
    };
    for (int g = 0; g < groups; g++)
        if (std::max(taps(g, horizontal), taps(g, vertical)) > tuning::matrix_taps)
            return std::nullopt;

    for (const int limbs : {2, 3}) {
        const HostWeights weights(pipeline, launch, limbs);
        const auto precision = [&](int g) {
            return Precision(pipeline, g, limbs, weights.of(g, horizontal), weights.of(g, vertical), taps(g, vertical));
        };
        const Precisions precisions{precision(0), precision(groups - 1)};
        if (!is_accurate(pipeline, linear_colour(pipeline), precisions))
            continue;
        launch.constants.limbs = limbs;
        if (!choose_matrix_tile(launch, pipeline, precisions, weights) || is_slow(launch, pipeline))
            break;
        launch.chip = chip; // only now, since the choices above change the bytes
        if (launch.constants.staged)
            launch.most_shared_bytes = std::min(chip.block_shared_bytes(), tuning::staged_shared_bytes);
        choose_matrix_tile(launch, pipeline, precisions, weights);
        const int registers = improve_matrix_tile(launch, pipeline, precisions, weights);
        finish_matrix(launch, pipeline, precisions);
        if (registers)
            launch.most_registers = registers;
        if (spills_for_nothing(launch))
            launch.most_registers = most_thread_registers;
        add_tables(launch, weights);
        return launch;
    }
    return std::nullopt;
}

} // namespace pixfuse
