// Decides whether the column kernel suits a conversion, and chooses its tile.
#include <algorithm>
#include <cmath>

#include "core/plan/column_tables.hpp"
#include "core/plan/tile_cost.hpp"
#include "core/plan/tile_kernel.hpp"
#include "cuda/abi/column.hpp"

namespace pixfuse {
namespace {

using gpu::horizontal;
using gpu::round_blocks_of;
using gpu::vertical;

// Leaves a launch with the tile that has the least estimated time.
class TileChooser {
public:
    TileChooser(Launch &launch, const Conversion &conversion, const TileWeights &across, const TileWeights &down)
        : launch_(launch), k_(launch.constants), conversion_(conversion), across_(across.reach()), down_(down.reach())
    {
        // Here every band starts at a multiple of its size.
        across_.band = across_.window(-gpu::band_size, gpu::band_size, across.axis(0).count / gpu::band_size + 2,
                                      gpu::band_size, 4);
    }

    // Gives that time, which is infinite if no tile fits.
    double choose(int most_shared_bytes)
    {
        launch_.most_shared_bytes = most_shared_bytes;
        BestTile best(launch_);
        for (const int threads : tuning::column_threads)
            for (const int round_blocks : tuning::column_round_blocks) {
                const int width = choose_width(threads, round_blocks);
                for (int height = 1; width > 0 && height <= tuning::most_column_blocks; height++)
                    if (set_tile(launch_, conversion_, width, height, threads) && lay_out(round_blocks))
                        try_grids(best);
            }
        return best.take();
    }

    // Of pixel blocks, in the taller field.
    int block_rows() const { return divide_up(conversion_.config.dst.height, gpu::block_height * k_.fields); }

    // Blocks that start together also stop reading together, to write a round. Where memory is the limit, it pays to
    // give them first rounds of different lengths. That costs a round, so the tiles must be tall.
    bool staggers() const { return launch_.most_registers == most_thread_registers && could_stagger(); }

private:
    bool could_stagger() const
    {
        const double bytes = bytes_of_pixel(k_.group[0].layout) * across_.step * down_.step;
        return !k_.colour.linearise && bytes >= tuning::staggering_bytes &&
               round_blocks_of(k_) == tuning::staggering_round_blocks &&
               k_.tiling.blocks_y >= tuning::staggering_blocks;
    }

    int window() const
    {
        const TileAxis axis = tile_axis(launch_, 0, horizontal);
        return across_.window(-axis.halo, axis.stride, axis.tiles, axis.samples(), gpu::block_width);
    }

    // In pixel blocks, for the fewest tiles across that the threads can take, and those as even as they can be.
    int choose_width(int threads, int round_blocks)
    {
        const int columns = threads * gpu::column_width;
        const auto fits = [&](int width) {
            return set_tile(launch_, conversion_, width, tuning::most_column_blocks, threads) && window() <= columns;
        };
        int width = std::min(threads / round_blocks, int(columns / across_.step) / gpu::block_width + 1);
        while (width > 0 && !fits(width))
            width--;
        for (const unsigned tiles = launch_.grid[0]; width > 1 && fits(width - 1) && launch_.grid[0] == tiles;)
            width--;
        return width;
    }

    // For the tile that is set. False if it takes too much shared memory.
    bool lay_out(int round_blocks)
    {
        gpu::Staging &staging = k_.staging[0];
        staging.size[horizontal] = round_up(window(), gpu::bank_count / gpu::block_height);
        staging.outputs[horizontal] = k_.tiling.blocks_x * gpu::block_width;
        staging.band_words[horizontal] = gpu::band_header_words + round_up(across_.band, 4) * gpu::band_size;
        staging.chunk_rows = round_blocks * gpu::block_height;
        k_.tiling.exchange_word = k_.colour.shared_decode ? gpu::shared_curve_words : 0;
        staging.source_word = k_.tiling.exchange_word + exchange_words(k_);
        launch_.shared_words =
            staging.source_word +
            gpu::round_row_word(staging.chunk_rows, slots_of(k_.group[0]) * staging.size[horizontal]);
        return 4 * launch_.shared_words <= launch_.most_shared_bytes;
    }

    // The fewest tiles of the height that is set, and as many more as fill the last wave of blocks.
    void try_grids(BestTile &best)
    {
        const unsigned fewest = launch_.grid[1];
        const int shorter = std::max(k_.tiling.blocks_y - k_.writer.halo_above - 1, 1);
        const auto try_with = [&](int registers) {
            launch_.most_registers = registers;
            launch_.grid[1] = fewest;
            const double waves = waves_of(launch_, registers);
            if (std::isinf(waves)) // no block fits
                return;
            best.offer(estimate());
            launch_.grid[1] = unsigned(fewest * std::ceil(waves) / waves + 1e-6);
            if (int(launch_.grid[1]) * shorter < block_rows())
                best.offer(estimate());
        };
        try_with(column_registers(k_, k_.tiling.blocks_y > round_blocks_of(k_)));
        if (could_stagger())
            try_with(most_thread_registers);
    }

    BlockCost cost_of(int height) const
    {
        const double pairs = ((height * gpu::block_height - 1) * down_.step + down_.taps + 1) / gpu::block_height;
        const int columns = k_.staging[0].size[horizontal];
        BlockCost cost{k_.tiling.threads};
        cost.add_loop(columns / gpu::column_width, row_pair_cost(k_), pairs);
        cost.add_loop(k_.tiling.blocks_x * round_blocks_of(k_), round_cost(k_, across_.band),
                      divide_up(height, round_blocks_of(k_)));
        cost.bytes = pairs * gpu::block_height * columns * bytes_of_pixel(k_.group[0].layout);
        return cost;
    }

    double estimate() const
    {
        const int tiles = int(launch_.grid[1]);
        const double taller = double(block_rows() % tiles) / tiles;
        BlockCost cost{k_.tiling.threads};
        cost.add(cost_of(block_rows() / tiles + k_.writer.halo_above), 1 - taller);
        cost.add(cost_of(k_.tiling.blocks_y), taller);
        const double each = std::ceil(blocks_of(launch_) / launch_.chip.multiprocessors);
        const double waves = std::ceil(waves_of(launch_, launch_.most_registers));
        // The full gain needs a multiprocessor to hold a block for each length of the first round.
        const bool gains = staggers() && each / waves >= round_blocks_of(k_);
        return cost.microseconds(each, waves) * (gains ? tuning::staggered_share : 1);
    }

    Launch &launch_;
    gpu::Constants &k_;
    const Conversion &conversion_;
    TileReach across_;
    const TileReach &down_;
};

// Gives nothing if the kernel cannot take the conversion.
std::vector<OpenRows> open_rows_by_field(const gpu::Constants &k, const TileWeights &across, const TileWeights &down)
{
    if (groups_of(k) > 1 || k.transposed || k.writer.halo_below || down.axis(0).step < 0 ||
        std::max(across.reach().taps, down.reach().taps) > tuning::plain_sum_taps)
        return {};
    std::vector<OpenRows> fields;
    for (int f = 0; f < k.fields; f++)
        if (down.axis(f).last < down.axis(f).first ||
            fields.emplace_back(down.axis(f), down.taps(f)).most_open() > gpu::most_open_rows)
            return {};
    return fields;
}

} // namespace

int column_registers(const gpu::Constants &k, bool has_rounds)
{
    const int sums = slots_of(k.group[0]) * k.open_rows * gpu::column_width;
    return has_rounds && sums > tuning::most_kept_sums ? most_thread_registers : tuning::column_registers;
}

std::optional<LaunchPlan> plan_columns(LaunchPlan launch, const Pipeline &pipeline, const Chip &chip,
                                       const TileWeights &across, const TileWeights &down, double microseconds)
{
    gpu::Constants &k = launch.constants;
    const std::vector<OpenRows> fields = open_rows_by_field(k, across, down);
    if (fields.empty())
        return std::nullopt;
    for (const OpenRows &field : fields)
        k.open_rows = std::max(k.open_rows, field.most_open());

    // The choice of kernel changes the bytes. So it is made for an H100, and some tile must fit every chip.
    TileChooser chooser(launch, pipeline, across, down);
    const auto is_faster = [&] {
        return (k.colour.linearise || down.reach().step >= tuning::least_column_ratio) &&
               chooser.choose(Chip{}.block_shared_bytes()) < microseconds * tuning::column_share;
    };
    if (!(chip.prefers_column || is_faster()) || std::isinf(chooser.choose(gpu::plain_shared_bytes)))
        return std::nullopt;
    launch.chip = chip;
    chooser.choose(chip.block_shared_bytes());

    launch.kernel = launch.module = "column";
    across.add_tables(launch, 1);
    for (int f = 0; f < k.fields; f++)
        launch.params.field[f].group[0].table[vertical] =
            fields[f].add_table(launch, chooser.block_rows(), chooser.staggers(), tile_gain(pipeline));
    return launch;
}

} // namespace pixfuse
