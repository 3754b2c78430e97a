// Gives the matrix kernel its weights, and the windows that they apply to. They come from the host's tables, or from
// records in shared memory that the block writes first.
#pragma once

#include "cuda/kernels/matrix_layout.hpp"
#include "cuda/platform/product.hpp"
#include "cuda/stages/weights.hpp"

namespace pixfuse::gpu {

// ---- Records ----

constexpr int limb_words = record_samples / 4;

// Rounds the running total of the weights, not each one, so that they sum exactly and flat areas keep their value.
// core/resample/fixed_point.cpp bounds the error.
DEVICE void write_record(const Constants &k, const Sampling &s, const Footprint &footprint, int word, int words)
{
    store_shared<2>(word, {u32(footprint.first), u32(footprint.last)});
    for (int i = record_header_words; i < words; i += 2)
        store_shared<2>(word + i, {0, 0});

    const auto weight = [&](int tap) {
        return round_to_int(raw_weight(k, s, footprint, footprint.from + tap) * s.to_integer);
    };
    int total = 0;
    ROLLED
    for (int tap = 0; tap < s.taps; tap++)
        total += weight(tap);
    // sum / total with 34 fraction bits. A float has too few, so a step of Newton's method mends the first estimate.
    constexpr int scale_bits = 34;
    const int sum = int(s.sum);
    const float inverse = reciprocal(float(total));
    int scale = round_to_int(s.sum * float(i64(1) << scale_bits) * inverse);
    const i64 missing = (i64(sum) << scale_bits) - i64(total) * scale;
    scale += round_to_int(float(int(missing >> 16)) * 0x1p16F * inverse);

    const int first_sample = footprint.first & -record_samples;
    int running = 0, stored = 0;
    ROLLED
    for (int tap = 0; tap < s.taps; tap++) {
        running += weight(tap);
        const int rounded = int((i64(running) * scale + (i64(1) << (scale_bits - 1))) >> scale_bits);
        const int j = footprint.from + tap;
        const u32 sample = clamp(j, s.low, s.high) - first_sample;
        const u32 byte = 4 * (word + record_header_words) + sample / record_samples * record_samples * k.limbs +
                         sample % record_samples;
        UNROLL
        for (int limb = 0; limb < max_limbs; limb++)
            if (limb < k.limbs)
                store_shared_u8(int(byte) + limb * record_samples, u32(rounded - stored) >> 8 * limb);
        // Taps past an edge all land on its sample, and each overwrites the last with their total so far.
        if (j >= s.low && j < s.high)
            stored = rounded;
    }
}

DEVICE void write_records(const Constants &k, const Params &p)
{
    each_thread([&](int thread) {
        if (thread < max_limbs * limb_words)
            store_shared<1>(k.tiling.zeros_word + thread, {0});
    });
    each_record(k, p, [&](const Sampling &sampling, const Footprint &footprint, int word, int words) {
        write_record(k, sampling, footprint, word, words);
    });
    barrier();
}

struct Records {
    const Constants &k;
    int group;
    Direction direction;

    DEVICE int words() const { return k.tiling.group[group].record_words[direction]; }
    DEVICE int word_of(int output) const { return k.tiling.group[group].records_word[direction] + output * words(); }
    DEVICE int first_tap(int output) const { return int(load_shared<1>(word_of(output))[0]); }
    DEVICE int last_tap(int output) const { return int(load_shared<1>(word_of(output), 1)[0]); }
    // Outputs run forwards or backwards through the source, so the two ends bound the others.
    DEVICE int first_tap(int from, int to) const { return min(first_tap(from), first_tap(to)); }

    // Where the output's weights are for the eight samples from `record_samples * index` on.
    DEVICE int weights_word(int output, int index) const
    {
        const u32 offset = (index - u32(first_tap(output)) / record_samples) * k.limbs * limb_words;
        return offset < u32(words() - record_header_words) ? word_of(output) + record_header_words + int(offset)
                                                           : k.tiling.zeros_word;
    }
};

// ---- Either source ----

template <int G>
struct MatrixWeights {
    const Constants &k;
    const Params &p;

    DEVICE const WeightTable &table(Direction direction) const { return own_field(k, p).group[G].table[direction]; }

    DEVICE StripEntry strip_entry(int strip) const
    {
        if (k.device_weights) {
            const int from = strip * strip_width;
            return {int(u32(Records{k, G, horizontal}.first_tap(from, from + strip_width - 1)) / block_width), 0};
        }
        const int index = (k.transposed ? block_index_y() : block_index_x()) * extent_of(k, G).strips() + strip;
        const Words<2> entry = load<2>(address(p.tables, table(horizontal).entries + index, sizeof(StripEntry)));
        return {int(entry[0]), int(entry[1])};
    }

    DEVICE BandEntry band_entry(int band) const
    {
        const Extent extent = extent_of(k, G);
        if (k.device_weights) {
            const Records records{k, G, vertical};
            const GroupTiling &tiling = k.tiling.group[G];
            const int last = extent.rows() - 1;
            const int first_row = records.first_tap(0, last) & -quad_rows;
            const int outputs = warp_blocks_vertical * extent.block_rows;
            const int own_row = records.first_tap(band * outputs, min((band + 1) * outputs - 1, last));
            const int last_quad = tiling.quads - band_quads(k, G);
            return {min(int(u32(own_row - first_row) / quad_rows), last_quad), 0, first_row,
                    max(records.last_tap(0), records.last_tap(last))};
        }
        const int index = (k.transposed ? block_index_x() : block_index_y()) * extent.bands() + band;
        const Words<4> entry = load<4>(address(p.tables, table(vertical).entries + index, sizeof(BandEntry)));
        return {int(entry[0]), int(entry[1]), int(entry[2]), int(entry[3])};
    }

    // One limb of the weights of a strip's outputs 2 `pair` and 2 `pair` + 1, for `Halves` halves of a pixel block from
    // `half` on. They alternate, as in the first operand of a product.
    template <int Halves>
    DEVICE Words<4> strip_weights(int strip, const StripEntry &entry, int step, int pair, int half, int limb) const
    {
        if (!k.device_weights) {
            const u8 *at = address(p.tables, entry.weights + pair * step_halves + half, weight_unit_bytes) +
                           (step * k.limbs + limb) * wide_fragment_bytes;
            const Words<2 *Halves> words = load<2 * Halves>(at);
            return {words[0], words[1], words[2 * Halves - 2], words[2 * Halves - 1]};
        }
        const Records records{k, G, horizontal};
        const int index = entry.first_block + step * step_blocks + (half >> 1);
        const auto weights = [&](int output) {
            return load_shared<Halves>(records.weights_word(strip * strip_width + output, index) + (half & 1),
                                       limb * limb_words);
        };
        const Words<Halves> even = weights(2 * pair), odd = weights(2 * pair + 1);
        return {even[0], odd[0], even[Halves - 1], odd[Halves - 1]};
    }

    // The second operand of a band's product, for outputs 2 `pair` and 2 `pair` + 1 of each of its pixel blocks.
    // Lane 4 g + t has output g % 2 of that pair in pixel block g / 2, and quads t and 4 + t of the step. This gives
    // `Count` of those two, from number `from` on.
    template <int Count>
    DEVICE Words<2> band_weights(int band, const BandEntry &entry, int step, int pair, int limb, int lane,
                                 int from = 0) const
    {
        const Extent extent = extent_of(k, G);
        if (!k.device_weights) {
            const int pairs = (extent.block_rows + 1) / 2;
            const Words<Count> words =
                load<Count>(address(p.tables, entry.weights + lane, weight_unit_bytes) + 4 * from +
                            ((step * pairs + pair) * k.limbs + limb) * narrow_fragment_bytes);
            return {words[0], words[Count - 1]};
        }
        const Records records{k, G, vertical};
        const int block = min(band * warp_blocks_vertical + lane / 8, extent.vertical_blocks - 1);
        const int output = block * extent.block_rows + min(2 * pair + lane / 4 % 2, extent.block_rows - 1);
        const auto weights = [&](int number) {
            const u32 quad =
                u32(entry.first_row) / quad_rows + entry.first_quad + step * step_quads + 4 * number + lane % 4;
            const int word = records.weights_word(output, int(quad / limb_words)) + int(quad % limb_words);
            return load_shared<1>(word, limb * limb_words)[0];
        };
        const u32 first = weights(from);
        return {first, Count == 2 ? weights(1) : first};
    }
};

} // namespace pixfuse::gpu
