// Cuts the output into tiles, one for each thread block.
#include <algorithm>

#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"

namespace pixfuse {
namespace {

int halo_columns(const gpu::Writer &writer)
{
    return writer.downsample_x == gpu::cosited ? gpu::block_width >> writer.halves : 0;
}

} // namespace

bool set_tile(Launch &launch, const Conversion &conversion, int blocks_x, int blocks_y, int threads)
{
    gpu::Constants &k = launch.constants;
    const int width = blocks_x * gpu::block_width - halo_columns(k.writer);
    const int height = (blocks_y - k.writer.halo_above - k.writer.halo_below) * gpu::block_height * k.fields;
    if (width <= 0 || height <= 0)
        return false;
    k.tiling.blocks_x = blocks_x;
    k.tiling.blocks_y = blocks_y;
    k.tiling.threads = threads;
    const pixfuse_desc &dst = conversion.config.dst;
    launch.grid = {unsigned((dst.width + width - 1) / width), unsigned((dst.height + height - 1) / height),
                   unsigned(k.fields)};
    return true;
}

int exchange_words(const gpu::Constants &k)
{
    return 4 * k.tiling.blocks_x * k.tiling.blocks_y *
           ((k.writer.downsample_x == gpu::cosited) + 2 * (k.writer.halo_above + k.writer.halo_below));
}

int words_with_exchange(const Launch &launch)
{
    return std::max(launch.shared_words, launch.constants.tiling.exchange_word + exchange_words(launch.constants));
}

void share_lines_if_room(Launch &launch)
{
    gpu::Colour &colour = launch.constants.colour;
    colour.shared_lines = colour.coarse_tone && launch.chip.multiprocessor_shared_bytes >= tuning::roomy_shared_bytes;
}

void plan_finishing_memory(Launch &launch)
{
    gpu::Constants &k = launch.constants;
    if (gpu::shares_curve_after(k.colour))
        k.tiling.exchange_word = k.colour.shared_lines ? gpu::shared_lines_end : gpu::shared_curve_words;
    launch.shared_words = words_with_exchange(launch);
}

TileAxis tile_axis(const Launch &launch, int group, gpu::Direction direction)
{
    const gpu::Constants &k = launch.constants;
    if ((direction == gpu::horizontal) != bool(k.transposed)) {
        const int per_block = gpu::block_width >> k.group[group].half_x;
        const int halo = halo_columns(k.writer) >> k.group[group].half_x;
        return {int(launch.grid[0]), k.tiling.blocks_x, per_block, k.tiling.blocks_x * per_block - halo, halo};
    }
    const int per_block = gpu::block_height >> k.group[group].half_y;
    const int written = k.tiling.blocks_y - k.writer.halo_above - k.writer.halo_below;
    return {int(launch.grid[1]), k.tiling.blocks_y, per_block, written * per_block, k.writer.halo_above * per_block};
}

int overrun_words(const Launch &launch)
{
    if (!launch.constants.limbs || launch.constants.staged)
        return 0;
    return gpu::step_quads / 2 * std::max(tile_axis(launch, 0, gpu::horizontal).samples(), gpu::bank_count);
}

} // namespace pixfuse
