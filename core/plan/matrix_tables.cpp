// Lays the matrix kernel's weights out as fragments, in the order that the lanes of a warp take them.
// cuda/platform/product.hpp has the order.
#include <algorithm>
#include <cstdint>

#include "core/plan/matrix_kernel.hpp"

namespace pixfuse {
namespace {

// Where the lowest limb of a weight goes. Its other limbs are in the fragments that follow.
struct Position {
    int product, byte;
};

template <class PositionOf>
std::vector<uint8_t> fragments_of(const Run &run, int first_sample, int products, int limbs, int fragment_bytes,
                                  PositionOf position_of)
{
    std::vector<uint8_t> bytes(size_t(products) * limbs * fragment_bytes);
    for (int i = 0; i < run.count; i++)
        for (int j = run[i].start; j < run[i].end(); j++) {
            const Position position = position_of(i, j - first_sample);
            for (int limb = 0; limb < limbs; limb++)
                bytes[(position.product * limbs + limb) * fragment_bytes + position.byte] =
                    uint8_t(run[i].weights[j - run[i].start] >> 8 * limb);
        }
    return bytes;
}

// The entries come with offsets in bytes from the first fragment.
template <class Entry>
gpu::WeightTable add_table(LaunchPlan &launch, std::vector<Entry> &entries, const WeightSets<uint8_t> &fragments)
{
    const int first = launch.tables.add(fragments.words());
    for (Entry &entry : entries)
        entry.weights = (first + entry.weights) / gpu::weight_unit_bytes;
    return {launch.tables.add(entries) / int(sizeof(Entry)), 0, 0, 0};
}

} // namespace

Run::Run(const std::vector<FixedTaps> &outputs, const TileAxis &axis, int tile, int part, int part_size)
    : outputs(outputs), first(tile * axis.stride - axis.halo + part * part_size),
      count(std::min(part_size, axis.samples() - part * part_size))
{
}

const FixedTaps &Run::operator[](int i) const { return outputs[std::clamp(first + i, 0, int(outputs.size()) - 1)]; }

std::array<int, 2> Run::window() const
{
    std::array<int, 2> window{(*this)[0].start, 0};
    for (int i = 0; i < count; i++)
        window = {std::min(window[0], (*this)[i].start), std::max(window[1], (*this)[i].end())};
    return window;
}

// Weights are the wide operand. Lane 4 g + t has outputs 2 g and 2 g + 1, and the eight samples from 8 t on.
gpu::WeightTable add_horizontal_table(LaunchPlan &launch, int group, const std::vector<FixedTaps> &outputs)
{
    const gpu::Constants &k = launch.constants;
    const TileAxis axis = tile_axis(launch, group, gpu::horizontal);
    const auto position_of = [](int output, int sample) {
        const int lane = output / 2 * 4 + sample % gpu::product_depth / gpu::block_width;
        const int word = sample % gpu::block_width / 4 * 2 + output % 2;
        return Position{sample / gpu::product_depth, lane * gpu::wide_lane_bytes + word * 4 + sample % 4};
    };
    std::vector<gpu::StripEntry> entries;
    WeightSets<uint8_t> fragments;
    for (int tile = 0; tile < axis.tiles; tile++)
        for (int strip = 0; strip < axis.samples() / gpu::strip_width; strip++) {
            const Run run(outputs, axis, tile, strip, gpu::strip_width);
            const int block = run.window()[0] / gpu::block_width;
            const auto bytes = fragments_of(run, block * gpu::block_width, k.tiling.group[group].steps[gpu::horizontal],
                                            k.limbs, gpu::wide_fragment_bytes, position_of);
            entries.push_back({block, fragments.add(bytes)});
        }
    return add_table(launch, entries, fragments);
}

// Weights are the narrow operand. Its columns 2 t and 2 t + 1 are a pair of outputs of the band's pixel block t.
gpu::WeightTable add_vertical_table(LaunchPlan &launch, int group, const std::vector<FixedTaps> &outputs)
{
    const gpu::Constants &k = launch.constants;
    const gpu::GroupTiling &tiling = k.tiling.group[group];
    const TileAxis axis = tile_axis(launch, group, gpu::vertical);
    const int steps = tiling.steps[gpu::vertical];
    const int pairs = divide_up(axis.per_block, 2);
    const auto position_of = [&](int output, int row) {
        const int within = output % axis.per_block;
        const int quad = row % gpu::product_depth / gpu::quad_rows;
        const int lane = (output / axis.per_block * 2 + within % 2) * 4 + quad % 4;
        return Position{row / gpu::product_depth * pairs + within / 2,
                        lane * gpu::narrow_lane_bytes + quad / 4 * 4 + row % gpu::quad_rows};
    };
    std::vector<gpu::BandEntry> entries;
    WeightSets<uint8_t> fragments;
    for (int tile = 0; tile < axis.tiles; tile++) {
        const auto [first_tap, bottom] = Run(outputs, axis, tile, 0, axis.samples()).window();
        const int top = first_row_of(first_tap, k.staged);
        for (int band = 0; band < divide_up(axis.blocks, gpu::warp_blocks_vertical); band++) {
            const Run run(outputs, axis, tile, band, gpu::warp_blocks_vertical * axis.per_block);
            const int quad =
                std::min((run.window()[0] - top) / gpu::quad_rows, tiling.quads - gpu::band_quads(k, group));
            const auto bytes = fragments_of(run, top + quad * gpu::quad_rows, steps * pairs, k.limbs,
                                            gpu::narrow_fragment_bytes, position_of);
            entries.push_back({quad, fragments.add(bytes), top, bottom - 1});
        }
    }
    return add_table(launch, entries, fragments);
}

} // namespace pixfuse
