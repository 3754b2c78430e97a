// Lays the tile kernel's weights out in bands, as a block copies them into shared memory.
#include <algorithm>
#include <bit>
#include <climits>
#include <cstdint>

#include "core/plan/tile_kernel.hpp"

namespace pixfuse {
namespace {

using Bounds = std::array<int, 2>; // a first tap, and the sample after a last

} // namespace

// One field's table.
class TileWeights::Writer {
public:
    Writer(const TileWeights &weights, const gpu::Constants &k, int field, double gain)
        : weights_(weights), outputs_(weights.outputs_[field]), staging_(k.staging[weights.group_]), gain_(gain)
    {
    }

    // Outputs outside the picture repeat its first or last.
    const Taps &taps_of(int output) const { return outputs_[std::clamp(output, 0, int(outputs_.size()) - 1)]; }

    Bounds bounds_of(int first_output, int count) const
    {
        Bounds bounds{INT_MAX, 0};
        for (int i = first_output; i < first_output + count; i++)
            bounds = {std::min(bounds[0], taps_of(i).start), std::max(bounds[1], taps_of(i).end())};
        return bounds;
    }

    // Bands may have room for more than `count` outputs.
    void add(int from, int to, int first_output, int count)
    {
        const gpu::Direction direction = weights_.direction_;
        const int band_words = staging_.band_words[direction];
        std::vector<uint32_t> words(size_t(staging_.outputs[direction]) / gpu::band_size * band_words);
        for (int i = 0; from < to && i < count; i += gpu::band_size)
            write_band(&words[size_t(i) / gpu::band_size * band_words], {from, to}, first_output + i,
                       std::min(gpu::band_size, count - i));
        entries_.push_back({from, to, first_output, bands_.add(std::move(words))});
    }

    gpu::WeightTable finish(Tables &tables, int intervals) const
    {
        return {tables.add(entries_), tables.add(bands_.words()), intervals, int(outputs_.size())};
    }

private:
    void write_band(uint32_t *band, Bounds interval, int first_output, int count) const
    {
        const Bounds taps = bounds_of(first_output, count);
        // The horizontal pass loads four samples at a time.
        const int from = std::max(taps[0], interval[0]) & (weights_.direction_ == gpu::horizontal ? -4 : -1);
        const int to = std::min(taps[1], interval[1]);
        if (std::max(taps[0], interval[0]) >= to)
            return;
        band[0] = from - interval[0];
        band[1] = to - interval[0];
        for (int i = 0; i < count; i++) {
            const Taps &output = taps_of(first_output + i);
            for (int j = std::max(output.start, from); j < std::min(output.end(), to); j++)
                band[gpu::band_header_words + (j - from) * gpu::band_size + i] =
                    std::bit_cast<uint32_t>(float(output.weights[j - output.start] * gain_));
        }
        for (int i = 0; i < count; i += 2) {
            const Bounds pair = bounds_of(first_output + i, std::min(2, count - i));
            band[2 + i / 2] = (std::clamp(pair[0], from, to) - from) | (std::clamp(pair[1], from, to) - from) << 16;
        }
    }

    const TileWeights &weights_;
    const std::vector<Taps> &outputs_;
    const gpu::Staging &staging_;
    double gain_;
    WeightSets<uint32_t> bands_;
    std::vector<gpu::Interval> entries_;
};

TileWeights::TileWeights(const Pipeline &pipeline, const Window &window, int group, gpu::Direction direction)
    : group_(group), direction_(direction)
{
    for (int f = 0; f < pipeline.fields(); f++) {
        axes_.push_back(axis_of(pipeline, group, direction, f, window.start(direction)));
        outputs_.push_back(axes_[f].taps());
    }
    reach_ = TileReach(axes_[0]);
    reach_.taps = 0;
    for (size_t f = 0; f < axes_.size(); f++) {
        const int count = axes_[f].count;
        std::vector<Bounds> &bounds = reach_.bounds.emplace_back(count);
        for (int n = 0, start = INT_MAX, end = 0; n < count; n++) {
            const int forwards = axes_[f].step < 0 ? count - 1 - n : n, backwards = count - 1 - forwards;
            bounds[forwards][1] = end = std::max(end, outputs_[f][forwards].end());
            bounds[backwards][0] = start = std::min(start, outputs_[f][backwards].start);
        }
        for (const auto &[start, end] : bounds)
            reach_.taps = std::max(reach_.taps, end - start);
    }
    reach_.band = reach_.window(0, 1, axes_[0].count, gpu::band_size, direction == gpu::horizontal ? 4 : 1);
}

void TileWeights::add_tables(LaunchPlan &launch, double gain) const
{
    for (int f = 0; f < int(axes_.size()); f++)
        if (launch.has_two_launches())
            add_regions(launch, f, gain);
        else
            add_tiles(launch, f, gain);
}

void TileWeights::add_tiles(LaunchPlan &launch, int field, double gain) const
{
    const gpu::Constants &k = launch.constants;
    const TileAxis axis = tile_axis(launch, group_, direction_);
    const int block = direction_ == gpu::horizontal ? gpu::block_width : gpu::block_height;
    const int region = k.summing == gpu::by_regions ? k.staging[group_].size[direction_] : INT_MAX;
    Writer writer(*this, k, field, gain);
    const auto first_output = [&](int tile) { return tile * axis.stride - axis.halo; };
    int intervals = 1;
    for (int tile = 0; tile < axis.tiles; tile++) {
        const auto [from, to] = writer.bounds_of(first_output(tile), axis.samples());
        intervals = std::max(intervals, (to - 1) / region + 1 - from / region);
    }
    for (int tile = 0; tile < axis.tiles; tile++) {
        const auto [from, to] = writer.bounds_of(first_output(tile), axis.samples());
        for (int n = from / region; n < from / region + intervals; n++)
            writer.add(std::max(from & -block, n * region), std::min(to, (n + 1) * region), first_output(tile),
                       axis.samples());
    }
    launch.params.field[field].group[group_].table[direction_] = writer.finish(launch.tables, intervals);
}

// Regions are counted from the first that the crop touches in either field.
void TileWeights::add_regions(LaunchPlan &launch, int field, double gain) const
{
    const gpu::Staging &staging = launch.constants.staging[group_];
    const Axis &axis = axes_[field];
    const int size = staging.size[direction_];
    const int first = std::ranges::min(axes_, {}, &Axis::low).low / size;
    const int count = std::ranges::max(axes_, {}, &Axis::high).high / size + 1 - first;

    std::vector<gpu::Reached> reached(axis.count);
    std::vector<int> first_outputs(count, -1);
    for (int i = axis.count - 1; i >= 0; i--) {
        const int output = std::clamp(i, axis.first, axis.last);
        const Taps &taps = outputs_[field][output];
        reached[i].output = output;
        reached[i].from = taps.start / size - first;
        reached[i].to = (taps.end() - 1) / size + 1 - first;
        std::fill(first_outputs.begin() + reached[i].from, first_outputs.begin() + reached[i].to, output);
    }
    Writer writer(*this, launch.constants, field, gain);
    for (int n = 0; n < count; n++) {
        const int from = (first + n) * size;
        writer.add(from, first_outputs[n] < 0 ? from : std::min(from + size, axis.high + 1), first_outputs[n],
                   staging.outputs[direction_]);
    }
    launch.params.field[field].group[group_].table[direction_] = writer.finish(launch.tables, 1);
    launch.params.regions[group_].count[direction_] = count;
    launch.params.regions[group_].reached[field][direction_] = launch.tables.add(reached);
}

} // namespace pixfuse
