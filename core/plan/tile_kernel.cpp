// Plans the general resampler.
#include <algorithm>
#include <cmath>

#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"
#include "core/resample/weights.hpp"

namespace pixfuse {
namespace {

using gpu::horizontal;
using gpu::vertical;

constexpr int max_shared_words = gpu::max_shared_bytes / 4;

// Every output gets the same number of taps, from a multiple of `block`. Starts never go backwards along the source,
// so that a tile finds its window from its two ends.
gpu::WeightTable add_table(Tables &tables, const Axis &axis, int block)
{
    const std::vector<Taps> outputs = axis.taps();
    std::vector<int> starts(axis.count);
    int taps = 0;
    for (int n = 0, start = axis.high; n < axis.count; n++) {
        const int i = axis.step < 0 ? n : axis.count - 1 - n;
        starts[i] = start = std::min(start, outputs[i].start) / block * block;
        taps = std::max(taps, (outputs[i].end() - start + block - 1) / block * block);
    }

    std::vector<float> weights(size_t(taps) * axis.count);
    for (int i = 0; i < axis.count; i++) {
        starts[i] = std::min(starts[i], (axis.high + block - taps) / block * block);
        for (int j = outputs[i].start; j < outputs[i].end(); j++)
            weights[size_t(j - starts[i]) * axis.count + i] = float(outputs[i].weights[j - outputs[i].start]);
    }
    return {tables.add(starts), tables.add(weights), axis.count, taps};
}

// Lays out shared memory for the tile that is set. True if each group's whole window fits.
bool share_memory(Launch &launch, const Conversion &conversion)
{
    gpu::Constants &k = launch.constants;
    const auto samples = [&](int g, gpu::Direction direction) { return tile_axis(launch, g, direction).samples(); };
    int word = 0;
    for (int g = 0; g < groups_of(k); g++) {
        gpu::GroupTiling &tiling = k.tiling.group[g];
        tiling.samples_word = word;
        word += slots_of(k.group[g]) * samples(g, horizontal) * samples(g, vertical);
        for (const gpu::Direction direction : directions) {
            tiling.records_word[direction] = word;
            tiling.record_words[direction] = k.device_weights ? gpu::float_record_words : 0;
            word += tiling.record_words[direction] * samples(g, direction);
        }
    }
    k.tiling.exchange_word = k.tiling.window_word = word;

    int window_words = 0;
    bool whole = true;
    for (int g = 0; g < groups_of(k); g++) {
        const Axis axis = axis_of(conversion, g, horizontal, 0, 0);
        const double columns = samples(g, horizontal) * std::fabs(axis.step) + axis.filter.most_taps();
        const int wanted = int(columns) / gpu::block_width + 2;
        const int words_per_block = gpu::block_width * slots_of(k.group[g]) * samples(g, vertical);
        const int held = std::clamp((max_shared_words - word) / words_per_block, 1, wanted);
        k.tiling.group[g].chunk = held * gpu::block_width;
        window_words = std::max(window_words, held * words_per_block);
        whole &= held == wanted;
    }
    launch.shared_words = word + window_words;
    return whole;
}

// Readers that look at a sample's neighbours must find the crop's edges, so they see nothing but the crop.
bool sees_only_the_crop(const Conversion &conversion)
{
    return conversion.reads_pixels() || (conversion.premultiplies && conversion.src.sub_x);
}

bool has_long_sums(const Conversion &conversion, int group)
{
    return std::ranges::any_of(directions, [&](gpu::Direction direction) {
        return axis_of(conversion, group, direction, 0, 0).filter.most_taps() > tuning::plain_sum_taps;
    });
}

// All that does not depend on the window.
LaunchPlan start_tile(const Pipeline &pipeline)
{
    LaunchPlan launch;
    launch.kernel = launch.module = "tile";
    launch.window_is_aligned = !sees_only_the_crop(pipeline);
    if (pipeline.reads_pixels())
        plan_block_reader(launch, pipeline);
    else
        plan_group_readers(launch, pipeline);
    plan_writer(launch, pipeline);
    plan_colour(launch, pipeline);
    return launch;
}

void choose_window_and_tile(Launch &launch, const Conversion &conversion)
{
    const pixfuse_desc &src = conversion.config.src;
    launch.window = sees_only_the_crop(conversion) ? read_window(conversion) : Window{0, 0, src.width, src.height};
    for (const tuning::Tile &tile : tuning::tile)
        if (set_tile(launch, conversion, tile.horizontal, tile.vertical, tile.threads) &&
            share_memory(launch, conversion) && launch.grid[0] * launch.grid[1] >= tile.least_blocks)
            return;
}

} // namespace

LaunchPlan plan_tile(const Pipeline &pipeline)
{
    LaunchPlan launch = start_tile(pipeline);
    choose_window_and_tile(launch, pipeline);
    launch.window_is_aligned |= !pipeline.config.crop_moves && launch.window.x % (2 * gpu::block_width) == 0;
    for (int g = 0; g < groups_of(launch.constants); g++) {
        launch.constants.group[g].compensated = has_long_sums(pipeline, g);
        for (int f = 0; f < pipeline.fields(); f++) {
            gpu::WeightTable *tables = launch.params.field[f].group[g].table;
            tables[horizontal] = add_table(launch.tables, axis_of(pipeline, g, horizontal, f, launch.window.x), 1);
            tables[vertical] =
                add_table(launch.tables, axis_of(pipeline, g, vertical, f, launch.window.y), gpu::block_height);
        }
    }
    return launch;
}

// One class has plain sums, and the other takes any ratio at all.
std::vector<LaunchPlan> plan_moving_tile(const Pipeline &pipeline)
{
    LaunchPlan launch = start_tile(pipeline);
    use_device_weights(launch, pipeline);
    launch.serve_any_size();
    launch.adapt = [](Launch &own, const Pipeline &job) {
        for (int g = 0; g < groups_of(own.constants); g++)
            if (!own.constants.group[g].compensated && has_long_sums(job, g))
                return false;
        choose_window_and_tile(own, job);
        plan_finishing_memory(own);
        set_sampling(own, job);
        return true;
    };
    std::vector<LaunchPlan> classes{launch, launch};
    for (gpu::Group &group : classes.back().constants.group)
        group.compensated = 1;
    return classes;
}

} // namespace pixfuse
