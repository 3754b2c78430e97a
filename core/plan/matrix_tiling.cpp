// Plans the matrix kernel's tile, its loop counts, its shared memory and its registers.
#include <algorithm>
#include <cmath>
#include <span>

#include "core/plan/matrix_kernel.hpp"
#include "core/plan/tuning.hpp"

namespace pixfuse {
namespace {

using gpu::horizontal;
using gpu::vertical;

// Weights from the device come after the samples.
int place_records(Launch &launch, const Reach &reach, int word)
{
    gpu::Constants &k = launch.constants;
    const int set_words = k.limbs * gpu::record_samples / 4;
    for (int g = 0; g < groups_of(k); g++)
        for (const gpu::Direction direction : directions) {
            const int sets = divide_up(reach.record_taps(g, direction) + gpu::record_samples - 1, gpu::record_samples);
            const int words = k.tiling.group[g].record_words[direction] = gpu::record_header_words + sets * set_words;
            k.tiling.group[g].records_word[direction] = word;
            word += words * tile_axis(launch, g, direction).samples();
        }
    k.tiling.zeros_word = word;
    return divide_up(word + gpu::max_limbs * gpu::record_samples / 4, 4) * 4;
}

// For the tile that is set.
void measure_tile(Launch &launch, const Precisions &precisions, const Reach &reach)
{
    gpu::Constants &k = launch.constants;
    int word = 0;
    for (int g = 0; g < groups_of(k); g++) {
        gpu::GroupTiling &tiling = k.tiling.group[g];
        const TileAxis columns = tile_axis(launch, g, horizontal);
        const TileAxis rows = tile_axis(launch, g, vertical);
        const int strip = reach.window(g, horizontal, columns, gpu::strip_width, gpu::block_width);
        const int band = reach.window(g, vertical, rows, gpu::warp_blocks_vertical * rows.per_block, gpu::quad_rows);
        // The device starts a tile at a quad, as its records need. For a table, see first_row_of().
        const int tile =
            reach.window(g, vertical, rows, rows.samples(), k.device_weights || k.staged ? gpu::quad_rows : 1);

        tiling.steps[horizontal] = divide_up(strip, gpu::product_depth);
        tiling.steps[vertical] = divide_up(band, gpu::product_depth);
        k.ends_short[g][horizontal] = divide_up(strip, gpu::product_depth / 2) % 2;
        k.ends_short[g][vertical] = divide_up(band, gpu::product_depth / 2) % 2;
        k.one_step[g] = tiling.steps[vertical] == 1;
        tiling.row_blocks = divide_up(tile, gpu::strip_rows);
        tiling.quads =
            std::max(tiling.row_blocks * gpu::strip_rows, tiling.steps[vertical] * gpu::product_depth) / gpu::quad_rows;
        tiling.shift = precisions[g].shift;
        tiling.samples_word = word;
        word += slots_of(k.group[g]) * k.limbs * tiling.quads * std::max(columns.samples(), gpu::bank_count);
    }
    launch.shared_words = k.tiling.exchange_word = k.device_weights ? place_records(launch, reach, word) : word;
    if (k.staged)
        launch.shared_words = place_chunks(launch, reach, launch.shared_words);
}

std::span<const tuning::Tile> tiles_for(const gpu::Constants &k)
{
    using Tiles = std::span<const tuning::Tile>;
    return k.transposed ? Tiles(tuning::matrix_transposed) : k.staged ? Tiles(tuning::staged) : Tiles(tuning::matrix);
}

// Gives what a value from the reader has become by the colour stage.
double plan_quantiser(gpu::Quantiser &quantiser, const Pipeline &pipeline, const Precision &precision)
{
    // An integer is the low bits of a float that is 2^23 more, or of a denormal, which Bayer codes already are.
    const SampleScale &samples = precision.samples;
    const bool mosaic = pipeline.has(Stage::demosaic);
    const double gain = mosaic ? samples.gain / gpu::site_unit(pipeline.src.depth()) : samples.gain;
    const double lowest_bit = mosaic ? 0x1p-149 : 1;
    quantiser = {float(gain * lowest_bit), float(samples.bias * lowest_bit + (mosaic ? 0 : 0x1p23)),
                 float(1 / (precision.unit * samples.gain))};
    return pipeline.premultiplies ? 1 : precision.unit * gain;
}

int register_limit(const Pipeline &pipeline, const gpu::Constants &k)
{
    if (k.staged)
        return tuning::staged_registers;
    const int steps = std::max(k.tiling.group[0].steps[horizontal], k.tiling.group[1].steps[horizontal]);
    if (steps > tuning::most_limited_steps)
        return 0;
    const bool mild = steps <= 2 && pipeline.src.sub_y && pipeline.dst.sub_y && !pipeline.reads(alpha_channel);
    // From nvcc, the automatic curve and a 3D LUT would spill too much at the lower limit.
    if (mild && k.colour.light && !(PIXFUSE_NVCC && (k.colour.lut_3d || k.colour.tone_method == gpu::by_scene)))
        return tuning::matrix_registers_with_curves;
    const bool lean =
        mild && k.limbs == 2 && !pipeline.mixes && pipeline.src.depth() == 8 && (k.device_weights || !k.writer.border);
    return lean ? tuning::lean_matrix_registers : tuning::matrix_registers;
}

} // namespace

int window_anywhere(double step, int taps, int outputs, int alignment)
{
    return int(std::ceil((outputs - 1) * std::fabs(step))) + taps + alignment;
}

LaunchPlan start_matrix(const Pipeline &pipeline, const Chip &chip)
{
    LaunchPlan launch;
    launch.chip = chip;
    launch.constants.staged = needs_staging(pipeline);
    launch.kernel = launch.module = launch.constants.staged ? "staged" : "matrix";
    plan_resampling_readers(launch, pipeline);
    plan_writer(launch, pipeline);
    narrow_halo(launch.constants.writer);
    return launch;
}

bool try_matrix_tile(Launch &launch, const Conversion &conversion, const tuning::Tile &tile,
                     const Precisions &precisions, const Reach &reach)
{
    const bool rotated = conversion.transposed;
    if (!set_tile(launch, conversion, rotated ? tile.vertical : tile.horizontal,
                  rotated ? tile.horizontal : tile.vertical, tile.threads))
        return false;
    measure_tile(launch, precisions, reach);
    return (words_with_exchange(launch) + overrun_words(launch)) * 4 <= launch.most_shared_bytes;
}

bool choose_matrix_tile(Launch &launch, const Conversion &conversion, const Precisions &precisions, const Reach &reach)
{
    const double share = double(launch.chip.multiprocessors) / Chip{}.multiprocessors;
    const tuning::Tile *last = nullptr;
    for (const tuning::Tile &tile : tiles_for(launch.constants)) {
        if (!try_matrix_tile(launch, conversion, tile, precisions, reach))
            continue;
        if (launch.grid[0] * launch.grid[1] >= tile.least_blocks * share)
            return true;
        last = &tile;
    }
    return last && try_matrix_tile(launch, conversion, *last, precisions, reach);
}

void finish_matrix(LaunchPlan &launch, const Pipeline &pipeline, const Precisions &precisions)
{
    std::array<double, 4> units{};
    for (int c = 0; c < 4; c++) {
        const int g = pipeline.src.is_chroma(c);
        const Precision &precision = precisions[g];
        if (launch.constants.staged)
            units[c] = plan_quantiser(launch.params.quantiser[g], pipeline, precision);
        else // premultiplied colour counts in 255ths of a code, and its alpha is a high limb
            units[c] = precision.unit * (pipeline.premultiplies && c != alpha_channel ? 255 : precision.samples.gain);
    }
    plan_colour(launch, pipeline, units);
    if (!launch.constants.staged)
        share_lines_if_room(launch);
    for (gpu::Field &field : launch.params.field)
        for (int g = 0; g < gpu::group_count; g++)
            std::ranges::copy(precisions[g].start, field.group[g].start);
    launch.most_registers = register_limit(pipeline, launch.constants);
}

} // namespace pixfuse
