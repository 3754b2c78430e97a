// Chooses the matrix kernel's tile and registers together, by an estimate of the time.
//
// A frame takes so little time that a second wave of thread blocks, however small, adds a third to it. So what matters
// most is whether all blocks fit on the chip at once. The figures were fitted to 84 conversions of random sizes.
#include "core/plan/block_cost.hpp"
#include "core/plan/matrix_kernel.hpp"

namespace pixfuse {
namespace {

using gpu::horizontal;

int sample_limbs(const Pipeline &pipeline) { return pipeline.src.depth() > 8 || pipeline.premultiplies ? 2 : 1; }

int half_steps(const gpu::Constants &k, int group)
{
    return 2 * k.tiling.group[group].steps[horizontal] - k.ends_short[group][horizontal];
}

bool takes_rounds(const gpu::Tiling &tiling) { return tiling.blocks_x * tiling.blocks_y > tiling.threads; }

BlockCost cost_of(const Launch &launch, const Pipeline &pipeline)
{
    const gpu::Constants &k = launch.constants;
    BlockCost cost{k.tiling.threads};
    for (int g = 0; g < groups_of(k); g++) {
        const int strips = tile_axis(launch, g, horizontal).samples() / gpu::strip_width;
        const int products = slots_of(k.group[g]) * half_steps(k, g) * k.limbs * sample_limbs(pipeline);
        cost.add_loop(strips * k.tiling.group[g].row_blocks * gpu::warp_size, {6.7 * products, 0, 1});
    }
    cost.add_loop(k.tiling.blocks_x * k.tiling.blocks_y, {pipeline.mixes ? 780.0 : 390.0});
    return cost;
}

// With fewer, spills cost more than the added blocks gain, or on most chips make the loader raise the limit.
double least_registers(const Launch &launch, const Pipeline &pipeline)
{
    const gpu::Constants &k = launch.constants;
    double most = 0;
    for (int g = 0; g < groups_of(k); g++)
        most = std::max(most, 1.4 * half_steps(k, g) * k.limbs + 2 * slots_of(k.group[g]) * sample_limbs(pipeline));
    const int for_chip = !launch.chip.has_tensor_cores ? 16 : launch.chip.may_spill() ? 0 : 4;
    const int for_colour = pipeline.mixes ? 4 * sample_limbs(pipeline) + 8 * PIXFUSE_NVCC : 0;
    return 47 + most + (takes_rounds(k.tiling) ? 5 : 0) + for_colour + for_chip;
}

double microseconds_of(const Launch &launch, const Pipeline &pipeline, int registers)
{
    const gpu::Constants &k = launch.constants;
    const double resident = resident_blocks(launch.chip.multiprocessor_shared_bytes, words_with_exchange(launch),
                                            k.tiling.threads, registers);
    const double blocks = divide_up(int(blocks_of(launch)), launch.chip.multiprocessors);
    // After a few waves, blocks no longer start together.
    const bool is_steady = blocks > 2 * resident;
    const double waves = is_steady ? blocks / resident + 0.5 : std::ceil(blocks / resident);
    // Rounds pay by saving a wave, but leave too few warps for the stores of a wide format, or for dp4a.
    if (takes_rounds(k.tiling) && (is_steady || pipeline.dst.bytes_per_pixel() > 3 || !launch.chip.has_tensor_cores))
        return INFINITY;
    if (registers < std::min<double>(least_registers(launch, pipeline), tuning::matrix_registers))
        return INFINITY;
    // With more registers, a warp has more loads under way at once.
    return cost_of(launch, pipeline).microseconds(blocks, waves * std::sqrt(64.0 / registers));
}

} // namespace

int improve_matrix_tile(Launch &launch, const Pipeline &pipeline, const Precisions &precisions, const Reach &reach)
{
    const gpu::Constants &k = launch.constants;
    if (k.staged || k.transposed || pipeline.has_curves() || k.tiling.blocks_x < gpu::warp_blocks_horizontal ||
        std::max(half_steps(k, 0), half_steps(k, groups_of(k) - 1)) > 2 * tuning::most_limited_steps)
        return 0;
    tuning::Tile best{k.tiling.blocks_x, k.tiling.blocks_y, k.tiling.threads};
    int best_registers = 0;
    double least = INFINITY;
    for (const tuning::Tile &tile : tuning::estimated_matrix) {
        // Rows of halo pass between threads, which must then be in the same round.
        if (!try_matrix_tile(launch, pipeline, tile, precisions, reach) ||
            (takes_rounds(k.tiling) && (k.writer.halo_above || k.writer.halo_below)))
            continue;
        for (const int registers : tuning::estimated_matrix_registers)
            if (const double time = microseconds_of(launch, pipeline, registers); time < least)
                least = time, best = tile, best_registers = registers;
    }
    try_matrix_tile(launch, pipeline, best, precisions, reach);
    return best_registers;
}

} // namespace pixfuse
