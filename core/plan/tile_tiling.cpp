// Chooses the tile kernel's tile, regions and chunks. Shared memory bounds them all, and the best compromise depends on
// the ratio, the filter and the number of channels. So this tries many, and estimates the time of each.
#include <algorithm>
#include <cmath>

#include "core/plan/tile_cost.hpp"
#include "core/plan/tile_kernel.hpp"

namespace pixfuse {
namespace {

using gpu::band_size;
using gpu::horizontal;
using gpu::vertical;
using Pair = std::array<int, 2>; // by Direction

struct Passes {
    gpu::Staging staging{};
    BlockCost cost{};
    int end_word = 0;
    double microseconds = INFINITY;
};

// What one group filters at one go: a tile's window, or a region.
struct Piece {
    int group;
    Pair size, outputs;
    double blocks;                  // of the launch
    int word;                       // where its part of shared memory starts
    int tile_words;                 // of a tile that takes the place of the decoded rows, once they are done with
    const Passes *beside = nullptr; // other blocks of the launch, which get as much shared memory as these
};

// Lays the passes out, with the chunks of rows that take least time.
Passes plan_passes(const Launch &launch, const Piece &piece, const std::array<TileReach, 2> &reach)
{
    const gpu::Constants &k = launch.constants;
    const auto [width, height] = piece.size;
    const int channels = slots_of(k.group[piece.group]);
    const bool scatters = k.summing == gpu::from_scratch;
    // These blocks have little to do, and so spend much of their time waiting for their intervals and weights.
    const bool lean = scatters && slots_of(k.group[0]) == 1 && !k.colour.premultiply;
    const int registers = lean ? tuning::lean_scatter_registers : tuning::tile_registers;
    BlockCost fixed{k.tiling.threads};
    fixed.add_loop(k.tiling.threads, {0, 0, lean ? 2.0 : 0});
    gpu::Staging staging{};
    Pair bands{}, weight_words{};
    for (const gpu::Direction d : directions) {
        staging.size[d] = piece.size[d];
        staging.outputs[d] = piece.outputs[d];
        bands[d] = round_up(std::min(reach[d].band, piece.size[d]), d == horizontal ? 4 : 1);
        staging.band_words[d] = gpu::band_header_words + bands[d] * band_size;
        weight_words[d] = staging.band_words[d] * piece.outputs[d] / band_size;
        fixed.add_loop(weight_words[d] / 4, k.device_weights ? ItemCost{200, 12} : ItemCost{8, 8});
    }
    if (gpu::filters_into_blocks(k))
        fixed.add_loop(k.tiling.blocks_x * k.tiling.blocks_y,
                       block_cost(k, std::max(bands[vertical] - 2 * reach[vertical].step, 1.0)));
    else if (scatters && gpu::has_few_outputs(staging, channels, k.tiling.threads))
        fixed.add_loop(channels * piece.outputs[0] * piece.outputs[1], single_vertical_cost(k, bands[vertical]));
    else
        fixed.add_loop(channels * piece.outputs[0] * piece.outputs[1] / 16, vertical_cost(k, bands[vertical]));
    // Rows seldom start on a sector of the cache.
    const double pixel_bytes = bytes_of_pixel(k.group[piece.group].layout);
    fixed.bytes = height * (width * pixel_bytes + 32 * channels);

    const int filtered_words = channels * height * (piece.outputs[horizontal] | gpu::row_padding);
    ItemCost decoding = decoding_cost(k, piece.group);
    decoding.wavefronts +=
        6.0 * channels * gpu::warp_size * gpu::block_width / width; // a warp's loads span this many rows
    Passes best;
    for (int rows = height, chunks = 1; rows > 0;
         chunks++, rows = std::min(round_up(divide_up(height, chunks), 2), rows - 2)) {
        const int spacing = divide_up(rows * channels, k.lines);
        staging.chunk_rows = rows;
        staging.source_word = piece.word;
        staging.filtered_word = piece.word + std::max(spacing * k.lines * (width + gpu::row_padding), piece.tile_words);
        staging.weights_word[horizontal] = staging.filtered_word + filtered_words;
        staging.weights_word[vertical] = staging.weights_word[horizontal] + weight_words[horizontal];
        const int end_word = staging.weights_word[vertical] + weight_words[vertical];
        if (4 * end_word > launch.most_shared_bytes)
            continue;
        BlockCost cost = fixed;
        const int whole_chunks = height / rows;
        cost.add_loop(width / gpu::block_width * rows / gpu::block_height, decoding, whole_chunks);
        cost.add_loop(width / gpu::block_width * (height % rows) / gpu::block_height, decoding);
        cost.add_loop(spacing * piece.outputs[horizontal] / band_size, horizontal_cost(k, bands[horizontal], spacing),
                      divide_up(height, rows));
        double time = microseconds_of(cost, launch.chip, piece.blocks, end_word, registers);
        if (piece.beside && end_word > piece.beside->end_word)
            time += piece.beside->microseconds * (end_word - piece.beside->end_word) / end_word;
        if (time < best.microseconds)
            best = {staging, cost, end_word, time};
    }
    return best;
}

Pair outputs_of_tile(const Launch &launch, int group)
{
    return {round_up(tile_axis(launch, group, horizontal).samples(), band_size),
            round_up(tile_axis(launch, group, vertical).samples(), band_size)};
}

int tile_words_of(const Launch &launch, int group)
{
    const Pair outputs = outputs_of_tile(launch, group);
    const int across = launch.constants.transposed;
    return slots_of(launch.constants.group[group]) * (outputs[across] | gpu::row_padding) * outputs[1 - across];
}

// A curve that the source stages use comes first in shared memory.
int curve_words(const gpu::Constants &k) { return gpu::shares_curve_before(k.colour) ? gpu::shared_curve_words : 0; }

// They come next, and this gives their end.
int place_records(Launch &launch)
{
    gpu::Constants &k = launch.constants;
    int word = curve_words(k);
    for (int g = 0; k.device_weights && g < groups_of(k); g++)
        for (const gpu::Direction direction : directions) {
            k.tiling.group[g].records_word[direction] = word;
            k.tiling.group[g].record_words[direction] = gpu::float_record_words;
            word += gpu::float_record_words * tile_axis(launch, g, direction).samples();
        }
    return word;
}

Pair window_of_tile(const Launch &launch, int group, const std::array<TileReach, 2> &reach)
{
    Pair size{};
    for (const gpu::Direction d : directions) {
        const TileAxis axis = tile_axis(launch, group, d);
        const int block = d == horizontal ? gpu::block_width : gpu::block_height;
        size[d] = round_up(reach[d].window(-axis.halo, axis.stride, axis.tiles, axis.samples(), block), block);
    }
    return size;
}

using Windows = std::array<Pair, gpu::group_count>;

Windows windows_of_tile(const Launch &launch, const TileReaches &reaches)
{
    return {window_of_tile(launch, 0, reaches[0]),
            groups_of(launch.constants) > 1 ? window_of_tile(launch, 1, reaches[1]) : Pair{}};
}

// For the tile that is set. `sizes` are the regions', or else the same as `windows`.
double lay_out(Launch &launch, const TileReaches &reaches, const Windows &windows, const Windows &sizes)
{
    gpu::Constants &k = launch.constants;
    const bool cut = k.summing == gpu::by_regions;
    BlockCost cost = finishing_cost(k);
    int word = place_records(launch);
    launch.shared_words = 0;
    for (int g = 0; g < groups_of(k); g++) {
        // A tile that is filtered into registers is read while the exchange is written, which so takes its place.
        const int tile_words = gpu::filters_into_blocks(k) ? exchange_words(k) : tile_words_of(launch, g);
        const Piece piece{g,
                          sizes[g],
                          outputs_of_tile(launch, g),
                          blocks_of(launch),
                          cut ? word + 2 * tile_words : word,
                          cut ? 0 : tile_words};
        const Passes passes = plan_passes(launch, piece, reaches[g]);
        if (std::isinf(passes.microseconds))
            return INFINITY;
        const auto parts = [&](int d) { return cut ? double(windows[g][d]) / sizes[g][d] + 0.5 : 1; };
        cost.add(passes.cost, parts(horizontal) * parts(vertical));
        k.staging[g] = passes.staging;
        k.tiling.group[g].samples_word = word;
        word += gpu::filters_into_blocks(k) ? 0 : tile_words;
        launch.shared_words = std::max(launch.shared_words, passes.end_word);
    }
    k.tiling.exchange_word = word;
    launch.shared_words = std::max(launch.shared_words, word + exchange_words(k));
    return 4 * launch.shared_words <= launch.most_shared_bytes
               ? microseconds_of(cost, launch.chip, blocks_of(launch), launch.shared_words)
               : INFINITY;
}

// Leaves `launch` as estimate() leaves it for the best of the tiles.
template <class Estimate>
double choose_tile(Launch &launch, const Conversion &conversion, std::span<const tuning::Tile> tiles, Estimate estimate)
{
    BestTile best(launch);
    for (const tuning::Tile &tile : tiles)
        if (set_tile(launch, conversion, tile.horizontal, tile.vertical, tile.threads))
            best.offer(estimate());
    return best.take();
}

// Tries every number of threads and of lines on the tile that is set.
void try_whole_window(Launch &launch, const TileReaches &reaches, BestTile &best)
{
    gpu::Constants &k = launch.constants;
    const Windows windows = windows_of_tile(launch, reaches);
    if (4 * slots_of(k.group[0]) * windows[0][vertical] * outputs_of_tile(launch, 0)[horizontal] >
        launch.most_shared_bytes)
        return;
    for (const int threads : tuning::tile_threads)
        for (const int lines : tuning::tile_lines) {
            k.tiling.threads = threads;
            k.lines = lines;
            if (threads >= k.tiling.blocks_x * k.tiling.blocks_y)
                best.offer(lay_out(launch, reaches, windows, windows));
        }
}

// ---- Two launches ----

int outputs_of_region(const TileReach &reach, int size)
{
    return round_up(int(std::min<double>((size + reach.taps + 1) / reach.step + 1, reach.outputs)), band_size);
}

struct Scatter {
    Passes passes;
    double microseconds = INFINITY;
    double partials = 0; // for each output
};

// For one output.
ItemCost gathering_cost(double partials)
{
    const double batches = std::ceil(partials / gpu::partials_at_once);
    return {60 + 30 * gpu::partials_at_once * batches, 4 * partials, 2 + batches};
}

// The smallest tile has to have room beside these regions, for a driver that has no scratch memory.
Scatter choose_regions(const Launch &smallest, int group, const std::array<TileReach, 2> &reach,
                       const Passes *luma = nullptr)
{
    const gpu::Constants &k = smallest.constants;
    const int channels = slots_of(k.group[group]);
    const int reserved = curve_words(k) + 2 * tile_words_of(smallest, group) + (group ? tile_words_of(smallest, 0) : 0);
    Scatter best;
    for (const int width : tuning::region_widths)
        for (const int height : tuning::region_heights) {
            const Pair size{width, height};
            const Pair outputs{outputs_of_region(reach[horizontal], width), outputs_of_region(reach[vertical], height)};
            const auto regions = [&](int d) { return divide_up(reach[d].samples, size[d]); };
            const auto reached = [&](int d) {
                return std::min<double>(reach[d].taps / double(size[d]) + 1, regions(d));
            };
            const double blocks = double(regions(horizontal)) * regions(vertical) * k.fields;
            const double bytes = 4 * blocks * channels * outputs[horizontal] * outputs[vertical];
            if (bytes > tuning::most_scratch_bytes / 2 ||
                4 * channels * height * outputs[horizontal] > smallest.most_shared_bytes)
                continue;
            const Passes passes = plan_passes(smallest, {group, size, outputs, blocks, curve_words(k), 0, luma}, reach);
            const double partials = reached(vertical) * reached(horizontal);
            BlockCost gathering{gpu::warp_size};
            gathering.add_loop(1, gathering_cost(partials));
            const double time = passes.microseconds + gathering.serial / tuning::serial_rate / groups_of(k) +
                                2 * bytes / tuning::cache_rate / smallest.chip.multiprocessors;
            if (time < best.microseconds &&
                !std::isinf(
                    plan_passes(smallest, {group, size, outputs_of_tile(smallest, group), 1, reserved, 0}, reach)
                        .microseconds))
                best = {passes, time, partials};
        }
    return best;
}

} // namespace

TileReach::TileReach(const Axis &axis)
    : step(std::fabs(axis.step)), taps(axis.filter.most_taps()), samples(axis.high + 1 - axis.low),
      outputs(axis.last + 1 - axis.first), band(window(0, 0, 1, band_size, 4))
{
}

int TileReach::window(int first, int stride, int runs, int count, int alignment) const
{
    if (bounds.empty())
        return int(std::min(std::ceil((count - 1) * step) + taps + 1, double(samples))) + alignment - 1;
    int widest = 0;
    for (const auto &field : bounds)
        for (int run = 0, from = first; run < runs; run++, from += stride) {
            const auto of = [&](int output) { return field[std::clamp(output, 0, int(field.size()) - 1)]; };
            const Pair one = of(from), other = of(from + count - 1);
            widest = std::max(widest, std::max(one[1], other[1]) - (std::min(one[0], other[0]) & -alignment));
        }
    return widest;
}

double choose_whole_window(Launch &launch, const Conversion &conversion, const TileReaches &reaches)
{
    launch.constants.summing = gpu::whole_window;
    for (int g = 0; g < groups_of(launch.constants); g++)
        if (std::max(reaches[g][horizontal].taps, reaches[g][vertical].taps) > tuning::plain_sum_taps)
            return INFINITY;
    if (launch.constants.device_weights)
        return choose_tile(launch, conversion, tuning::moving_tiles, [&] {
            const Windows windows = windows_of_tile(launch, reaches);
            return lay_out(launch, reaches, windows, windows);
        });
    BestTile best(launch);
    for (const int width : tuning::tile_widths)
        for (const int height : tuning::tile_heights)
            if (width * height <= gpu::max_threads && set_tile(launch, conversion, width, height, gpu::max_threads))
                try_whole_window(launch, reaches, best);
    return best.take();
}

double choose_by_regions(Launch &launch, const Conversion &conversion, const TileReaches &reaches, bool keep_regions)
{
    gpu::Constants &k = launch.constants;
    k.summing = gpu::by_regions;
    Windows regions;
    for (int g = 0; g < gpu::group_count; g++)
        regions[g] = keep_regions ? Pair{k.staging[g].size[horizontal], k.staging[g].size[vertical]}
                                  : Pair{tuning::region_width, tuning::region_height};
    k.lines = keep_regions ? k.lines : tuning::usual_lines;
    return choose_tile(launch, conversion, tuning::small_tiles,
                       [&] { return lay_out(launch, reaches, windows_of_tile(launch, reaches), regions); });
}

double choose_two_launches(Launch &launch, const Conversion &conversion, const TileReaches &reaches)
{
    gpu::Constants &k = launch.constants;
    k.summing = gpu::from_scratch;
    for (const tuning::Tile &tile : tuning::small_tiles)
        if (set_tile(launch, conversion, tile.horizontal, tile.vertical, tile.threads))
            break;

    std::array<Scatter, gpu::group_count> scatters;
    double least = INFINITY;
    int best_lines = 0;
    for (const int lines : tuning::tile_lines) {
        k.lines = lines;
        const Scatter luma = choose_regions(launch, 0, reaches[0]);
        const Scatter chroma = groups_of(k) > 1 ? choose_regions(launch, 1, reaches[1], &luma.passes) : Scatter{{}, 0};
        if (const double time = luma.microseconds + chroma.microseconds; time < least)
            least = time, best_lines = lines, scatters = {luma, chroma};
    }
    if (!best_lines)
        return INFINITY;
    k.lines = best_lines;
    for (int g = 0; g < groups_of(k); g++) {
        k.staging[g] = scatters[g].passes.staging;
        launch.scatter.shared_words = std::max(launch.scatter.shared_words, scatters[g].passes.end_word);
    }
    return least + tuning::second_launch_microseconds + choose_tile(launch, conversion, tuning::small_tiles, [&] {
               BlockCost cost = finishing_cost(k);
               launch.shared_words = 0;
               for (int g = 0; g < groups_of(k); g++) {
                   const int samples =
                       tile_axis(launch, g, horizontal).samples() * tile_axis(launch, g, vertical).samples();
                   cost.add_loop(samples * slots_of(k.group[g]), gathering_cost(scatters[g].partials));
                   k.tiling.group[g].samples_word = launch.shared_words;
                   launch.shared_words += tile_words_of(launch, g);
               }
               k.tiling.exchange_word = launch.shared_words;
               return microseconds_of(cost, launch.chip, blocks_of(launch), launch.shared_words);
           });
}

} // namespace pixfuse
