// The batch kernel's resampler. It filters vertically from the picture into shared memory, a chunk of columns at a
// time, and horizontally from there. Each weight is worked out where it is used, so one kernel serves every ratio.
#pragma once

#include "cuda/kernels/batch_layout.hpp"
#include "cuda/stages/weights.hpp"

namespace pixfuse::gpu {

// The taps of one output along one direction.
struct Taps {
    int first, last;     // those that are read
    int whole;           // the centre, as a whole number
    float fraction;      // and what is left over
    float scale;         // normalises the weights; negative if an edge cuts the filter short
    float shape;         // 1 over the filter's widening, or minus the width of a box
    float before, after; // what the first and the last tap take on for the taps past an edge

    DEVICE static Taps at(int word)
    {
        const Words<4> a = load_shared<4>(word), b = load_shared<4>(word, 4);
        return {int(a[0]),      int(a[1]),      int(a[2]),      as_float(a[3]),
                as_float(b[0]), as_float(b[1]), as_float(b[2]), as_float(b[3])};
    }

    DEVICE void store_at(int word) const
    {
        store_shared<4>(word, {u32(first), u32(last), u32(whole), as_bits(fraction)});
        store_shared<4>(word, {as_bits(scale), as_bits(shape), as_bits(before), as_bits(after)}, 4);
    }

    // Before it is normalised. Only chroma can have a box in place of the filter.
    DEVICE float weight(const Constants &k, const Framing &f, bool is_chroma, int j) const
    {
        const float distance = __builtin_fabsf(float(j - whole) - fraction);
        if (k.interp == area || k.interp == nearest || (is_chroma && shape < 0))
            return saturate(fma(-0.5F, shape, 0.5F) - distance);
        if (k.interp == bilinear)
            return saturate(fma(-distance, shape, 1.0F));
        Sampling s{};
        s.param = f.param;
        s.inverse_param = f.inverse_param;
        return filter_value(k.interp, s, distance * shape);
    }
};

DEVICE Taps taps_of(const BatchConstants &batch, const Framing &f, const Frame &frame, bool is_chroma,
                    Direction direction, int output)
{
    const Constants &k = batch.engine;
    const int from_shift = is_chroma ? f.source_shift[direction] : 0,
              to_shift = is_chroma ? f.output_shift[direction] : 0;
    const int low = frame.low >> from_shift, high = frame.high >> from_shift;
    const double scale = frame.length / frame.scaled;
    const float step = float(scale) * float(1 << to_shift) * (from_shift ? 0.5F : 1.0F);

    // A picture that keeps its size has a rule of its own for chroma.
    const bool keeps_size = is_chroma && frame.keeps_size;
    const bool is_nearest = k.interp == nearest && !(keeps_size && step > 1);
    const bool is_box = k.interp == area || k.interp == nearest || keeps_size;
    const float own_width = is_nearest ? 1 : f.widens || keeps_size ? step : min(step, 1.0F);
    const float width = max(own_width, 1.0F);

    const int shown = clamp(output, frame.first >> to_shift, frame.last >> to_shift);
    const double site =
        (to_shift ? f.output_site[direction] : 0.5F) - (is_nearest && f.nearest_by_corner ? 0.5F : 0.0F);
    const double pixel = frame.from + ((shown << to_shift) - frame.offset + site) * scale;
    double centre = is_nearest   ? (from_shift ? 0.5 : 1.0) * pixel + 1e-9
                    : from_shift ? 0.5 * (pixel - f.source_site[direction])
                                 : pixel - 0.5;
    if (batch.drops_taps)
        centre = bounded(centre, low - 0.5, high + 0.5);
    const double whole = __builtin_floor(centre);

    // A box that is narrower than a sample has the weights of one that is as wide, and lies elsewhere.
    const bool is_narrow = k.interp == area && !keeps_size && own_width < 1;
    const float fraction = is_nearest  ? 0
                           : is_narrow ? saturate(fma(float(centre - whole - 0.5), reciprocal(own_width), 0.5F))
                                       : float(centre - whole);
    Taps taps{0, 0, int(whole), fraction, 0, is_box ? -width : reciprocal(width), 0, 0};
    const float radius = is_box ? 0.5F * (width + 1) : f.radius * width;
    const int from = taps.whole + int(floor(taps.fraction - radius)) + 1;
    const int to = max(taps.whole + int(__builtin_ceilf(taps.fraction + radius)) - 1, from);
    taps.first = clamp(from, low, high);
    taps.last = clamp(to, low, high);

    float inside = 0;
    ROLLED
    for (int j = batch.drops_taps ? taps.first : from; j <= (batch.drops_taps ? taps.last : to); j++) {
        const float weight = taps.weight(k, f, is_chroma, j);
        taps.before += j < low ? weight : 0;
        taps.after += j > high ? weight : 0;
        inside += j < low || j > high ? 0 : weight;
    }
    taps.scale = reciprocal(max(inside + (taps.before + taps.after), 0x1p-60F));
    if (from < low || to > high)
        taps.scale = -taps.scale;
    return taps;
}

// Each of the first warps takes one direction of one group.
DEVICE void write_taps(const BatchConstants &batch, const BatchParams &p, const Picture &source, int thread)
{
    const Constants &k = batch.engine;
    const int axis = int(u32(thread) / batch_tile), i = int(u32(thread) % batch_tile);
    const bool is_chroma = has_chroma_group(k) && axis >= 2;
    const auto direction = Direction(axis & 1);
    const Frame frame = frame_of(batch, p, source, direction);
    const int first = is_chroma ? tile_outputs(k, 1, direction).first : tile_outputs(k, 0, direction).first;
    if (!is_chroma && i == 0)
        store_shown(direction, frame.first, frame.last);
    if (frame.first <= frame.last)
        taps_of(batch, p.framing, frame, is_chroma, direction, first + i)
            .store_at(record_word(is_chroma, direction, i));
}

// Two rows of eight samples from row `y` on, as denormals.
template <int G>
DEVICE PixelBlock read_codes(const Constants &k, const Picture &picture, int block_x, int y)
{
    const Layout &layout = k.group[G].layout;
    PixelBlock pixels{};
    UNROLL
    for (int r = 0; r < block_height; r++) {
        const int row = r ? min(y + r, (G ? picture.chroma_height : picture.height) - 1) : y;
        const RowRegisters regs = load_row<16>(layout, picture, block_x, row);
        each_channel_of<G>(k, [&](int c) {
            const Channel &channel = layout.channel[c];
            UNROLL
            for (int i = 0; i < block_width; i++) {
                const u32 word = regs.get(bit_of(channel, i) / 32), shift = bit_of(channel, i) % 32;
                pixels.value[c][r][i] = as_float(channel.bits == 8 ? permute(word, 0, 0x4440 + shift / 8)
                                                                   : word >> shift & ((1U << channel.bits) - 1));
            }
        });
    }
    return pixels;
}

template <int G>
struct BatchFilter {
    const BatchConstants &batch;
    const BatchParams &p;
    const Field &field;

    DEVICE int slots() const { return channels_of(batch.engine, G); }
    DEVICE int outputs(Direction direction) const { return tile_outputs(batch.engine, G, direction).count; }
    DEVICE Taps taps(Direction direction, int output) const { return Taps::at(record_word(G, direction, output)); }
    DEVICE float weight(const Taps &taps, int j) const { return taps.weight(batch.engine, p.framing, G == 1, j); }
    DEVICE float add(float weight, float sample, float sum) const
    {
        return batch.engine.reader.non_finite ? fma_unless_zero(weight, sample, sum) : fma(weight, sample, sum);
    }

    DEVICE float edge_weight(const Taps &taps, int j, float plain) const
    {
        return (j >= taps.first && j <= taps.last ? plain : 0) + (j == taps.first ? taps.before : 0) +
               (j == taps.last ? taps.after : 0);
    }

    // The pixel blocks of a source row that the tile needs: the first, and the one after the last.
    DEVICE int first_block() const { return int(load_shared<1>(record_word(G, horizontal, 0))[0] / block_width); }
    DEVICE int end_block() const
    {
        return int(load_shared<1>(record_word(G, horizontal, outputs(horizontal) - 1), 1)[0] / block_width) + 1;
    }

    // One warp asks for what lies under the tile, so that the passes mostly wait only for the cache. Each lane has rows
    // of its own.
    DEVICE void prefetch_source(int lane) const
    {
        constexpr int lines = 4, most_rows = 256;
        const int top = taps(vertical, 0).first,
                  bottom = min(taps(vertical, outputs(vertical) - 1).last, top + most_rows);
        const int left = first_block(), right = end_block();
        ROLLED
        for (int y = top + lane; y <= bottom; y += warp_size) {
            UNROLL
            for (int n = 0; n < 4 * lines; n++) {
                const int plane = n / lines, bytes = batch.engine.group[G].layout.block_row_bytes[plane];
                const int x = left * bytes + n % lines * cache_line_bytes,
                          last = min(right * bytes, field.src.row_bytes[plane]) - 1;
                if (bytes && x < last + cache_line_bytes)
                    prefetch(row_of(field.src, plane, y) + min(x, last));
            }
        }
    }

    DEVICE int rows_at_once() const { return batch.rows_at_once[G]; }

    // One or two rows of outputs from eight columns of the source.
    DEVICE PixelBlock filter_down(int block_x, int row) const
    {
        const Constants &k = batch.engine;
        const Taps own[2] = {taps(vertical, row), taps(vertical, row + rows_at_once() - 1)};
        const float gain = batch.reads_codes ? batch_code_gain : 1;
        // Away from the edges, a filter is zero by itself for the rows that it does not need.
        const bool is_cut = own[0].scale < 0 || own[1].scale < 0 || k.reader.non_finite;
        PixelBlock sums{};
        ROLLED
        for (int y = batch.reads_codes ? own[0].first : own[0].first & -block_height; y <= own[1].last;
             y += block_height) {
            const PixelBlock pixels =
                batch.reads_codes ? read_codes<G>(k, field.src, block_x, y)
                                  : read_for_resampling<G>(k, p.engine, field, block_x, int(u32(y) / block_height), 0);
            UNROLL
            for (int out = 0; out < 2; out++) {
                if (out >= rows_at_once())
                    continue;
                float weights[block_height] = {weight(own[out], y), weight(own[out], y + 1)};
                if (is_cut) {
                    const Taps again = taps(vertical, row + out); // which saves registers
                    weights[0] = edge_weight(again, y, weights[0]);
                    weights[1] = edge_weight(again, y + 1, weights[1]);
                }
                const float scale = __builtin_fabsf(own[out].scale) * gain;
                each_channel_of<G>(k, [&](int c) {
                    UNROLL
                    for (int n = 0; n < block_height * block_width; n++) {
                        float &sum = sums.value[c][out][n % block_width];
                        sum = add(weights[n / block_width] * scale, pixels.value[c][n / block_width][n % block_width],
                                  sum);
                    }
                });
            }
        }
        return sums;
    }

    // Neighbouring lanes take four rows between them, which share source rows and lie in different banks.
    DEVICE void filter_chunk_down(int first, int blocks) const
    {
        const float inverse = reciprocal(float(blocks));
        const u32 share_bits = 3 - rows_at_once();
        each_thread([&](int thread) {
            ROLLED
            for (u32 item = thread; item < u32(blocks * outputs(vertical)) / batch_rows << share_bits;
                 item += batch_threads) {
                // This division is exact for numbers so small, and far cheaper than one of integers.
                const int quad = int((float(item >> share_bits) + 0.5F) * inverse);
                const int column = int(item >> share_bits) - quad * blocks;
                const int row = quad * batch_rows + int(item * rows_at_once() % batch_rows);
                const PixelBlock sums = filter_down(first + column, row);
                const int word = work_word(batch.engine) + column * batch_block_words(slots()) + row;
                each_channel_of<G>(batch.engine, [&](int c) {
                    UNROLL
                    for (int i = 0; i < block_width; i++) {
                        const int more = (i * slots() + batch.engine.group[G].slot[c]) * batch_tile;
                        if (rows_at_once() == 1)
                            store_shared<1>(word, {as_bits(sums.value[c][0][i])}, more);
                        else
                            store_shared<2>(word, {as_bits(sums.value[c][0][i]), as_bits(sums.value[c][1][i])}, more);
                    }
                });
            }
        });
    }

    // Adds the chunk's part to the results.
    DEVICE void filter_chunk_across(const ColumnPlace &place, int from, int to, bool is_first) const
    {
        const Constants &k = batch.engine;
        const Taps own = taps(horizontal, place.column);
        Column sums = is_first ? Column{} : load_column<G>(k, result_word<G>(k, place));
        const auto add_tap = [&](int j, float weight) {
            const Column samples = load_column<G>(k, work_word(k) + column_word(slots(), j - from) + place.row);
            each_channel_of<G>(k, [&](int c) {
                UNROLL
                for (int r = 0; r < batch_rows; r++)
                    sums.value[c][r] = add(weight * __builtin_fabsf(own.scale), samples.value[c][r], sums.value[c][r]);
            });
        };
        if (own.scale < 0 && own.first >= from && own.first < to)
            add_tap(own.first, own.before);
        ROLLED
        for (int j = max(own.first, from); j < min(own.last + 1, to); j++)
            add_tap(j, weight(own, j));
        if (own.scale < 0 && own.last >= from && own.last < to)
            add_tap(own.last, own.after);
        store_column<G>(k, sums, place);
    }

    // A barrier must follow.
    DEVICE void run() const
    {
        const int most_blocks = (batch.shared_words - work_word(batch.engine)) / batch_block_words(slots());
        const int start = first_block(), end = end_block();
        ROLLED
        for (int block = start; block < end; block += most_blocks) {
            const int blocks = min(end - block, most_blocks);
            if (G || block > start)
                barrier();
            filter_chunk_down(block, blocks);
            barrier();
            each_thread([&](int thread) {
                const ColumnPlace place = column_place(thread);
                if (place.column < outputs(horizontal) && place.row < outputs(vertical))
                    filter_chunk_across(place, block * block_width, (block + blocks) * block_width, block == start);
            });
        }
    }
};

DEVICE void filter_tile(const BatchConstants &batch, const BatchParams &p, const Field &field)
{
    const Constants &k = batch.engine;
    const BatchFilter<0> luma{batch, p, field};
    const BatchFilter<1> chroma{batch, p, field};
    each_thread([&](int thread) {
        const int warp = int(u32(batch_threads - 1 - thread) / warp_size); // the last have the least to filter
        if (warp == 0)
            luma.prefetch_source(int(u32(thread) % warp_size));
        else if (warp == 1 && has_chroma_group(k))
            chroma.prefetch_source(int(u32(thread) % warp_size));
    });
    luma.run();
    if (has_chroma_group(k))
        chroma.run();
}

} // namespace pixfuse::gpu
