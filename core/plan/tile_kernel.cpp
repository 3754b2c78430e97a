// Plans the general resampler.
#include <algorithm>
#include <cmath>

#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"
#include "core/resample/weights.hpp"

namespace pixfuse {
namespace {

constexpr int max_shared_words = gpu::max_shared_bytes / 4;

// Every output gets the same number of taps, from a multiple of `block`. Starts never go backwards along the source,
// so that a tile finds its window from its two ends.
gpu::AxisTable add_table(Tables &tables, const Axis &axis, int block)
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

// Lays out shared memory for the tile that is set. True if each group's whole window fits in `limit` words.
bool share_memory(LaunchPlan &launch, const Conversion &conversion, int limit)
{
    gpu::Constants &k = launch.constants;
    k.window_word = 0;
    for (int g = 0; g < gpu::group_count; g++) {
        k.group[g].shared_word = k.window_word;
        k.window_word +=
            slots_of(k.group[g]) * tile_axis(launch, g, true).samples() * tile_axis(launch, g, false).samples();
    }
    k.exchange_word = k.window_word;
    int words = 0;
    bool whole = true;
    for (int g = 0; g < gpu::group_count && slots_of(k.group[g]); g++) {
        const Axis axis = axis_of(conversion, g, true, 0, 0);
        const double columns = tile_axis(launch, g, true).samples() * std::fabs(axis.step) + axis.filter.most_taps();
        const int wanted = int(columns) / gpu::block_width + 2;
        const int words_per_block = gpu::block_width * slots_of(k.group[g]) * tile_axis(launch, g, false).samples();
        const int held = std::clamp((limit - k.window_word) / words_per_block, 1, wanted);
        k.group[g].chunk = held * gpu::block_width;
        words = std::max(words, held * words_per_block);
        whole &= held == wanted;
    }
    launch.shared_words = k.window_word + words;
    return whole;
}

} // namespace

LaunchPlan plan_tile(const Conversion &conversion)
{
    const pixfuse_config &c = conversion.config;
    LaunchPlan launch;
    launch.kernel = launch.module = "tile";
    launch.window = {0, 0, c.src.width, c.src.height};
    // Readers that look at a sample's neighbours must find the crop's edges.
    if (conversion.reads_pixels() || (conversion.premultiplies && conversion.src.sub_x)) {
        launch.window = read_window(conversion);
        launch.window_is_aligned = !c.crop_moves && launch.window.x % (2 * gpu::block_width) == 0;
    }
    if (conversion.reads_pixels())
        plan_block_reader(launch, conversion);
    else
        plan_group_readers(launch, conversion);
    plan_writer(launch, conversion, false);
    plan_colour(launch, conversion);

    bool settled = false;
    for (const tuning::Tile &tile : tuning::tile)
        if (!settled && set_tile(launch, conversion, tile.across, tile.down, tile.threads))
            settled = share_memory(launch, conversion, max_shared_words) &&
                      launch.blocks[0] * launch.blocks[1] >= tile.least_blocks;

    for (int g = 0; g < gpu::group_count && slots_of(launch.constants.group[g]); g++)
        for (int f = 0; f < conversion.fields(); f++) {
            const Axis across = axis_of(conversion, g, true, f, launch.window.x);
            const Axis down = axis_of(conversion, g, false, f, launch.window.y);
            launch.params.field[f].group[g].across = add_table(launch.tables, across, 1);
            launch.params.field[f].group[g].down = add_table(launch.tables, down, gpu::block_height);
            launch.constants.group[g].compensated =
                std::max(across.filter.most_taps(), down.filter.most_taps()) > tuning::plain_sum_taps;
        }
    return launch;
}

} // namespace pixfuse
