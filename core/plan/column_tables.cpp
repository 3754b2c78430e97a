#include "core/plan/column_tables.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "cuda/abi/column.hpp"

namespace pixfuse {

OpenRows::OpenRows(const Axis &axis, const std::vector<Taps> &taps)
    : axis_(axis), taps_(taps), completed_at_(taps.size())
{
    for (int i = axis.first, row = -1; i <= axis.last; i++)
        completed_at_[i] = row = std::max(taps[i].end() - 1, row + 1);
}

// The last output is never closed.
int OpenRows::first_open(int row) const
{
    return int(std::lower_bound(&completed_at_[axis_.first], &completed_at_[axis_.last], row) - completed_at_.data());
}

int OpenRows::most_open() const
{
    int most = 1;
    for (int i = axis_.first; i <= axis_.last; i++)
        most = std::max(most, i - first_open(taps_[i].start) + 1);
    return most;
}

std::vector<float> OpenRows::row_pairs(int open_rows, double gain) const
{
    const int pairs = completed_at_[axis_.last] / gpu::block_height + 1, words = gpu::row_pair_words(open_rows);
    std::vector<float> table(size_t(pairs) * words);
    for (int n = 0; n < pairs; n++) {
        gpu::RowPair pair{};
        float *entry = &table[size_t(n) * words], *weights = entry + sizeof pair / sizeof(float);
        for (int r = 0, y = n * gpu::block_height; r < gpu::block_height; r++, y++) {
            const int first = first_open(y);
            const bool completes = y >= completed_at_[first];
            pair.completes[r] = completes ? first : -1;
            pair.advances |= (first != first_open(y - 1)) << r;
            pair.completed = first + completes;
            for (int i = first; i < first + open_rows && i <= axis_.last; i++)
                if (const Taps &taps = taps_[i]; y >= taps.start && y < taps.end())
                    weights[(i - first) * gpu::block_height + r] = float(taps.weights[y - taps.start] * gain);
        }
        std::memcpy(entry, &pair, sizeof pair);
    }
    return table;
}

gpu::WeightTable OpenRows::add_table(LaunchPlan &launch, int block_rows, bool staggers, double gain) const
{
    const gpu::Constants &k = launch.constants;
    const int tiles = int(launch.grid[1]), round_blocks = gpu::round_blocks_of(k);
    std::vector<gpu::Descent> descents;
    for (int tile = 0; tile < tiles; tile++) {
        const int top = block_rows * tile / tiles - k.writer.halo_above, end = block_rows * (tile + 1) / tiles;
        const int first = std::clamp(top * gpu::block_height, axis_.first, axis_.last);
        const int last = std::clamp(end * gpu::block_height - 1, axis_.first, axis_.last);
        const int from =
            std::ranges::min_element(std::span(taps_).subspan(first, last + 1 - first), {}, &Taps::start)->start;
        descents.push_back({top, end - top, first, last, from / gpu::block_height,
                            completed_at_[last] / gpu::block_height + 1, staggers ? tile % round_blocks : 0});
    }
    return {launch.tables.add(descents), launch.tables.add(row_pairs(k.open_rows, gain)), 1, axis_.count};
}

} // namespace pixfuse
