// Plans the resamplers in floats: the tile kernel, or the column kernel where that is faster.
#include "core/plan/tile_kernel.hpp"

#include <cmath>

namespace pixfuse {
namespace {

// All that does not depend on the window.
LaunchPlan start_tile(const Pipeline &pipeline)
{
    LaunchPlan launch;
    launch.kernel = launch.module = "tile";
    plan_resampling_readers(launch, pipeline);
    plan_writer(launch, pipeline);
    narrow_halo(launch.constants.writer);
    const double gain = tile_gain(pipeline);
    plan_colour(launch, pipeline, {gain, gain, gain, 1});
    launch.most_registers =
        launch.constants.colour.premultiply ? tuning::premultiplying_tile_registers : tuning::tile_registers;
    gpu::Reader &reader = launch.constants.reader;
    reader.non_finite = pipeline.src.is(Format::floating) && (pipeline.dst.is(Format::floating) || !reader.substitutes);
    return launch;
}

void plan_scratch(LaunchPlan &launch)
{
    const gpu::Constants &k = launch.constants;
    launch.kernel += ", in two launches";
    int words = 0;
    for (int g = 0; g < groups_of(k); g++) {
        gpu::Regions &regions = launch.params.regions[g];
        const int count = regions.count[0] * regions.count[1];
        regions.scratch_word = words;
        words += k.fields * count * slots_of(k.group[g]) * k.staging[g].outputs[0] * k.staging[g].outputs[1];
        launch.scatter.blocks += count;
    }
    launch.scatter.scratch_bytes = size_t(words) * 4;
}

} // namespace

LaunchPlan plan_floats(const Pipeline &pipeline, const Chip &chip, bool has_scratch)
{
    LaunchPlan launch = start_tile(pipeline);
    const LaunchPlan start = launch;
    std::vector<TileWeights> weights; // by group, and then by Direction
    TileReaches reaches;
    for (int g = 0; g < groups_of(launch.constants); g++)
        for (const gpu::Direction direction : directions)
            reaches[g][direction] = weights.emplace_back(pipeline, launch.window, g, direction).reach();

    // Regions change the order of the sums. So they are chosen for the least shared memory that any chip has, and
    // whether or not the driver has scratch memory.
    Launch in_two = launch;
    const double whole = choose_whole_window(launch, pipeline, reaches);
    const double two = choose_two_launches(in_two, pipeline, reaches);
    if (auto columns =
            plan_columns(start, pipeline, chip, weights[gpu::horizontal], weights[gpu::vertical], std::min(whole, two)))
        return std::move(*columns);
    if (two < whole) {
        static_cast<Launch &>(launch) = in_two;
        if (!has_scratch)
            choose_by_regions(launch, pipeline, reaches, true);
    } else if (std::isinf(whole)) {
        choose_by_regions(launch, pipeline, reaches, false);
    } else {
        launch.chip = chip;
        launch.most_shared_bytes = chip.block_shared_bytes();
        choose_whole_window(launch, pipeline, reaches);
    }
    for (size_t i = 0; i < weights.size(); i++)
        weights[i].add_tables(launch, i % 2 == gpu::horizontal ? tile_gain(pipeline) : 1);
    if (launch.has_two_launches())
        plan_scratch(launch);
    return launch;
}

// One class holds a tile's whole window, and the other takes any ratio at all.
std::vector<LaunchPlan> plan_moving_tile(const Pipeline &pipeline, const Chip &chip)
{
    LaunchPlan launch = start_tile(pipeline);
    launch.chip = chip;
    use_device_weights(launch, pipeline);
    launch.constants.lines = tuning::usual_lines;
    launch.serve_any_size();
    launch.adapt = [](Launch &own, const Pipeline &job) {
        const Window window = resampling_window(job);
        TileReaches reaches;
        for (int g = 0; g < groups_of(own.constants); g++)
            for (const gpu::Direction direction : directions)
                reaches[g][direction] = TileReach(axis_of(job, g, direction, 0, window.start(direction)));
        if (own.constants.summing == gpu::by_regions)
            choose_by_regions(own, job, reaches, false);
        else if (std::isinf(choose_whole_window(own, job, reaches)))
            return false;
        plan_finishing_memory(own);
        set_sampling(own, job);
        return true;
    };
    std::vector<LaunchPlan> classes{launch, launch};
    classes.back().constants.summing = gpu::by_regions;
    return classes;
}

} // namespace pixfuse
