// Gives the tile kernel its weights: from the host's tables, or worked out as they are needed.
#pragma once

#include "cuda/kernels/tile_layout.hpp"
#include "cuda/stages/weights.hpp"

namespace pixfuse::gpu {

// Kahan's summation. Thousands of terms would lose the 16-bit promise in a plain float sum.
struct CompensatedSum {
    float total = 0;
    float lost = 0;

    DEVICE void add(float value)
    {
        const float term = value + lost;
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
            all.add(weight);
            if (j <= footprint.first)
                first.add(weight);
            if (j >= footprint.last)
                last.add(weight);
        }
        const float scale = reciprocal(all.total);
        const float first_weight = footprint.first == footprint.last ? 1 : first.total * scale;
        store_shared<4>(word, {as_bits(scale), as_bits(first_weight), as_bits(last.total * scale), 0});
    });
    barrier();
}

// The taps of one of the tile's outputs, which are the source samples from `start` up to `end`.
class Taps {
public:
    DEVICE Taps(const Constants &k, const Params &p, int group, Direction direction, int output)
        : k_(k), sampling_(p.sampling[field_index(k)][group][direction]),
          footprint_(footprint_of(sampling_, tile_outputs(k, group, direction).first + output)),
          record_word_(k.tiling.group[group].records_word[direction] + output * float_record_words)
    {
    }

    DEVICE int start() const { return footprint_.first; }
    DEVICE int end() const { return footprint_.last + 1; }

    // Of any sample.
    DEVICE float weight(int j) const
    {
        const Words<4> record = load_shared<4>(record_word_);
        const float scale = as_float(record[0]), first = as_float(record[1]), last = as_float(record[2]);
        if (j <= footprint_.first || j >= footprint_.last)
            return j == footprint_.first ? first : j == footprint_.last ? last : 0;
        return raw_weight(k_, sampling_, footprint_, j) * scale;
    }

private:
    const Constants &k_;
    const Sampling &sampling_;
    Footprint footprint_;
    int record_word_;
};

// A block's intervals along one direction. There is one, unless the block goes through regions.
template <int G>
class Intervals {
public:
    // `index` is the tile's, or in the first of two launches the region's.
    DEVICE Intervals(const Constants &k, const Params &p, Direction direction, int index)
        : k_(k), p_(p), direction_(direction)
    {
        if (!k.device_weights) {
            count = k.summing == by_regions ? own_field(k, p).group[G].table[direction].intervals : 1;
            first_ = index * count;
            return;
        }
        // Outputs run forwards or backwards through the source, so the tile's two ends bound its window.
        const Taps one(k, p, G, direction, 0), other(k, p, G, direction, tile_outputs(k, G, direction).count - 1);
        from_ = min(one.start(), other.start()) & -(direction == horizontal ? block_width : block_height);
        to_ = max(one.end(), other.end());
        if (k.summing == by_regions) {
            first_ = int(u32(from_) / u32(size()));
            count = int(u32(to_ - 1) / u32(size())) + 1 - first_;
        }
    }

    DEVICE Interval operator[](int n) const
    {
        if (!k_.device_weights)
            return interval_in_table<G>(k_, p_, direction_, first_ + n);
        if (k_.summing != by_regions)
            return {from_, to_, 0, 0};
        return {max((first_ + n) * size(), from_), min((first_ + n + 1) * size(), to_), 0, 0};
    }

    int count = 1;

private:
    DEVICE int size() const { return k_.staging[G].size[direction_]; }

    const Constants &k_;
    const Params &p_;
    Direction direction_;
    int first_ = 0, from_ = 0, to_ = 0;
};

// Works out the bands of an interval. Several threads may share each output.
template <int G>
DEVICE void write_bands(const Constants &k, const Params &p, Direction direction, const Interval &interval, int thread)
{
    const u32 outputs = k.staging[G].outputs[direction];
    const u32 parts = max(int(u32(k.tiling.threads) / outputs), 1);
    const auto taps_of = [&](int i) {
        return Taps(k, p, G, direction, min(i, tile_outputs(k, G, direction).count - 1));
    };
    ROLLED
    for (u32 item = thread; item < outputs * parts; item += k.tiling.threads) {
        const int i = int(item % outputs), part = int(item / outputs);
        const Taps own = taps_of(i), one_end = taps_of(i & -band_size), other_end = taps_of(i | (band_size - 1));
        // The horizontal pass loads four samples at a time.
        const int from =
            max(min(one_end.start(), other_end.start()), interval.from) & (direction == horizontal ? -4 : -1);
        const int to = min(max(one_end.end(), other_end.end()), interval.to);
        const int word = band_word(k, G, direction, int(u32(i) / band_size));
        if (part == 0 && (i & (band_size - 1)) == 0)
            store_shared<2>(word, {u32(from - interval.from), u32(to - interval.from)});
        if (direction == vertical && filters_into_blocks(k) && part == 0 && (i & 1) == 0) {
            const Taps next = taps_of(i + 1);
            store_shared<1>(word + (i >> 1 & 1),
                            {u32(min(own.start(), next.start()) - from) | u32(max(own.end(), next.end()) - from) << 16},
                            2);
        }
        const bool scaled = direction == horizontal && k.reader.demosaic && !k.colour.linearise;
        ROLLED
        for (int j = part; from + j < (direction == horizontal ? (to + 3) & -4 : to); j += int(parts))
            store_shared<1>(word + j * band_size + (i & (band_size - 1)),
                            {as_bits(own.weight(from + j) * (scaled ? mosaic_gain : 1))}, band_header_words);
    }
}

// Puts the bands for a window in shared memory. A barrier must follow.
template <int G>
DEVICE void share_weights(const Constants &k, const Params &p, const Window &window)
{
    const auto share = [&](Direction direction, const Interval &interval, int thread) {
        if (k.device_weights)
            return write_bands<G>(k, p, direction, interval, thread);
        const Staging &staging = k.staging[G];
        const u8 *bands = p.tables + own_field(k, p).group[G].table[direction].weights + u32(interval.weights);
        const int words = int(u32(staging.outputs[direction]) / band_size) * staging.band_words[direction];
        for (int first = 0; first < words; first += 4 * k.tiling.threads)
            if (const int word = first + 4 * thread; word < words)
                store_shared<4>(word, load<4>(address(bands, word, 4)), staging.weights_word[direction]);
    };
    each_thread([&](int thread) {
        share(horizontal, window.across, thread);
        share(vertical, window.down, k.tiling.threads - 1 - thread);
    });
}

} // namespace pixfuse::gpu
