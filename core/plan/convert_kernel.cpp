// Plans the kernel for pictures that keep their size.
#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"

namespace pixfuse {

LaunchPlan plan_convert(const Pipeline &pipeline, const Chip &chip)
{
    LaunchPlan launch;
    launch.chip = chip;
    launch.kernel = launch.module = "convert";
    launch.window = read_window(pipeline);
    plan_block_reader(launch, pipeline);
    plan_writer(launch, pipeline);
    plan_colour(launch, pipeline);
    share_lines_if_room(launch);

    const gpu::Writer &writer = launch.constants.writer;
    const tuning::Tile &tile = writer.halo_above || writer.halo_below ? tuning::convert_with_halo_rows
                               : launch.constants.reader.demosaic && !launch.constants.colour.light
                                   ? tuning::convert_with_demosaic
                                   : tuning::convert;
    set_tile(launch, pipeline, tile.horizontal, tile.vertical, tile.threads);
    launch.window_is_aligned = launch.window.x % gpu::block_width == 0;
    if (launch.constants.colour.light)
        launch.most_registers = tuning::convert_registers_with_curves;
    return launch;
}

} // namespace pixfuse
