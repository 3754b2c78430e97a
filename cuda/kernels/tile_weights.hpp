// Gives the tile kernel its weights: from the host's tables, or worked out as they are needed.
#pragma once

#include "cuda/stages/weights.hpp"

namespace pixfuse::gpu {

// Kahan's summation. Thousands of terms would lose the 16-bit promise in a plain float sum.
struct CompensatedSum {
    float total = 0;
    float lost = 0;

    DEVICE void add(float weight, float value)
    {
        const float term = fma(weight, value, lost);
        const float next = total + term;
        lost = term - (next - total);
        total = next;
    }
};

// An output may have any number of taps, so its record holds only what takes a sum over them.
DEVICE void write_float_records(const Constants &k, const Params &p)
{
    each_record(k, p, [&](const Sampling &s, const Footprint &footprint, int word, int /*words*/) {
        CompensatedSum all, first, last;
        ROLLED
        for (int j = footprint.from; j < footprint.from + s.taps; j++) {
            const float weight = raw_weight(k, s, footprint, j);
            all.add(weight, 1);
            if (j <= footprint.first)
                first.add(weight, 1);
            if (j >= footprint.last)
                last.add(weight, 1);
        }
        const float scale = reciprocal(all.total);
        const float first_weight = footprint.first == footprint.last ? 1 : first.total * scale;
        store_shared<4>(word, {as_bits(scale), as_bits(first_weight), as_bits(last.total * scale), 0});
    });
    barrier();
}

// One output's taps, which are the source samples from `start` up to `end`. Vertically, `start` is even.
class Taps {
public:
    // `i` counts from the tile's first output along the direction.
    DEVICE Taps(const Constants &k, const Params &p, int group, Direction direction, int i)
        : k_(k), table_(own_field(k, p).group[group].table[direction]),
          sampling_(p.sampling[field_index(k)][group][direction])
    {
        const int output = tile_outputs(k, group, direction).first + i;
        if (k.device_weights) {
            footprint_ = footprint_of(sampling_, output);
            record_ = load_shared<4>(k.tiling.group[group].records_word[direction] + i * float_record_words);
            start = direction == vertical ? footprint_.first & -block_height : footprint_.first;
            end = footprint_.last + 1;
        } else {
            const int index = clamp(output, 0, table_.count - 1);
            weights_ = p.tables + table_.weights + 4 * index;
            start = int(load<1>(p.tables + table_.entries + 4 * index)[0]);
            end = start + table_.taps;
        }
    }

    DEVICE float weight(int j) const
    {
        if (!k_.device_weights)
            return as_float(load<1>(weights_ + 4 * (j - start) * table_.count)[0]);
        const float scale = as_float(record_[0]), first = as_float(record_[1]), last = as_float(record_[2]);
        if (j <= footprint_.first || j >= footprint_.last)
            return j == footprint_.first ? first : j == footprint_.last ? last : 0;
        return raw_weight(k_, sampling_, footprint_, j) * scale;
    }

    int start, end;

private:
    const Constants &k_;
    const WeightTable &table_;
    const Sampling &sampling_;
    const u8 *weights_ = nullptr;
    Footprint footprint_{};
    Words<float_record_words> record_{};
};

} // namespace pixfuse::gpu
