// Plans the kernel for pictures that keep their size.
#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"

namespace pixfuse {

Blueprint plan_convert(const Conversion &conversion)
{
    Blueprint blueprint;
    blueprint.kernel = blueprint.module = "convert";
    blueprint.window = read_window(conversion);
    plan_unit_reader(blueprint, conversion);
    plan_writer(blueprint, conversion, true);
    plan_colour(blueprint, conversion);

    const gpu::Writer &writer = blueprint.constants.writer;
    const tuning::Tile &tile = writer.down_above || writer.down_below ? tuning::convert_with_halo_rows
                               : blueprint.constants.reader.demosaic && !blueprint.constants.colour.light
                                   ? tuning::convert_with_demosaic
                                   : tuning::convert;
    set_tile(blueprint, conversion, tile.across, tile.down, tile.threads);
    blueprint.window_is_aligned = blueprint.window.x % gpu::unit_width == 0;
    if (blueprint.constants.colour.light)
        blueprint.most_registers = tuning::convert_registers_with_curves;
    return blueprint;
}

} // namespace pixfuse
