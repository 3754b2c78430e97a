// Shares the crop out among the thread blocks, for each to prefetch.
#include <algorithm>

#include "core/picture/geometry.hpp"
#include "core/plan/block_cost.hpp"
#include "cuda/abi/column.hpp"

namespace pixfuse {
namespace {

// Unless the source of all running blocks fits with room to spare, the cache drops lines again before they are read.
bool pays_for_resampling(const Launch &launch, const Conversion &conversion)
{
    const pixfuse_config &c = conversion.config;
    double bytes = c.crop_w * c.crop_h * conversion.src.bytes_per_pixel();
    if (launch.most_registers && !launch.scatter.blocks)
        bytes /= std::max(waves_of(launch, launch.most_registers), 1.0);
    return bytes < launch.chip.cache_bytes * tuning::resident_cache_share;
}

} // namespace

int choose_prefetching(const LaunchPlan &launch, const Conversion &conversion)
{
    const bool goes_down = !conversion.transposed && !mapping_of(conversion.config, false).reversed;
    if (!goes_down || conversion.src.is(Format::surface) ||
        launch.chip.cache_bytes < tuning::least_prefetching_cache_bytes)
        return 0;
    if (launch.constants.open_rows)
        return pays_for_resampling(launch, conversion) ? 1 : gpu::prefetch_down_columns;
    // The others have enough arithmetic to hide their loads behind.
    return launch.constants.limbs || (launch.has_two_launches() && pays_for_resampling(launch, conversion)) ||
           (!launch.constants.resamples && !launch.constants.colour.light);
}

void plan_prefetching(Launch &launch, const Conversion &conversion)
{
    gpu::Prefetch &prefetch = launch.params.prefetch = {};
    if (!launch.constants.prefetches || (launch.constants.resamples && !pays_for_resampling(launch, conversion)))
        return;
    const pixfuse_config &c = conversion.config;
    const Window &window = launch.window;
    const auto across = [&](double x) { return float(std::clamp((x - window.x) / window.width, 0.0, 1.0)); };
    const auto down = [&](double y) { return float(std::clamp((y - window.y) / window.height, 0.0, 1.0)); };
    prefetch.left = across(c.crop_x);
    prefetch.right = across(c.crop_x + c.crop_w);
    prefetch.top = down(c.crop_y);
    prefetch.bottom = down(c.crop_y + c.crop_h);
    prefetch.blocks_across = int(launch.grid[0]);
    prefetch.ahead = launch.constants.resamples ? 0 : launch.chip.multiprocessors * tuning::convert_blocks_ahead;

    // Tiles cover the border too, and regions only the crop.
    const bool regions = launch.scatter.blocks;
    const double output_row = double(prefetch.bottom - prefetch.top) / c.place_h;
    prefetch.start = float(prefetch.top - (regions ? 0 : c.place_y * output_row));
    prefetch.step = float(regions ? c.place_h * output_row / launch.scatter.blocks
                                  : c.dst.height * output_row / launch.grid[0] / launch.grid[1]);
}

} // namespace pixfuse
