// Resamples 8-bit pictures with Pillow's arithmetic: weights of 22 bits from double precision, the horizontal pass
// first, and 8 bits between the passes. A chunk of source rows is filtered at a time, with a table of some of the taps.
#pragma once

#include "cuda/kernels/batch_layout.hpp"

namespace pixfuse::gpu {

constexpr int pillow_bits = 22;
// The tables follow the chunk, with an odd number of words for each output.
constexpr int pillow_chunk_word = batch_samples_word + batch_tile_words(4);
constexpr int pillow_table_words = batch_tile + 1;
constexpr int pillow_table_word(Direction direction)
{
    return pillow_chunk_word + (batch_tile + direction * pillow_table_words) * batch_tile;
}

struct PillowTaps {
    int first, end;
    double centre; // from the first pixel that may be read
    double inverse_width, total;

    // Of the tap that lies `tap` pixels past that one.
    DEVICE double weight(const Constants &k, int tap) const
    {
        const double x = __builtin_fabs((tap - centre + 0.5) * inverse_width);
        if (k.interp == bilinear)
            return x < 1 ? 1 - x : 0;
        return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
    }

    DEVICE int code(const Constants &k, int tap) const
    {
        const double share = (total != 0 ? weight(k, tap) / total : weight(k, tap)) * (1 << pillow_bits);
        return int(share + (share < 0 ? -0.5 : 0.5));
    }

    DEVICE static PillowTaps at(Direction direction, int output)
    {
        const Words<4> a = load_shared<4>(record_word(0, direction, output));
        const Words<4> b = load_shared<4>(record_word(0, direction, output), 4);
        return {int(a[0]), int(a[1]), as_double(a[2], a[3]), as_double(b[0], b[1]), as_double(b[2], b[3])};
    }

    DEVICE void store_at(Direction direction, int output) const
    {
        const Words<2> a = as_words(centre), b = as_words(inverse_width), c = as_words(total);
        store_shared<4>(record_word(0, direction, output), {u32(first), u32(end), a[0], a[1]});
        store_shared<4>(record_word(0, direction, output), {b[0], b[1], c[0], c[1]}, 4);
    }
};

// Taps are counted from the first pixel that may be read, whose place the second group's unused record holds.
DEVICE int pillow_origin(Direction direction) { return int(load_shared<1>(record_word(1, direction, 0))[0]); }

DEVICE void write_pillow_taps(const BatchConstants &batch, const BatchParams &p, const Picture &source, int thread)
{
    const Constants &k = batch.engine;
    const auto direction = Direction(u32(thread) / batch_tile);
    const int i = int(u32(thread) % batch_tile);
    const Frame frame = frame_of(batch, p, source, direction);
    if (i == 0) {
        store_shown(direction, frame.first, frame.last);
        store_shared<1>(record_word(1, direction, 0), {u32(frame.low)});
    }
    if (frame.first > frame.last)
        return;
    const int output = clamp(tile_outputs(k, 0, direction).first + i, frame.first, frame.last) - frame.offset;
    const int size = frame.high - frame.low + 1;
    const double scale = frame.length / frame.scaled, width = scale > 1 ? scale : 1;
    const double centre = bounded(frame.from - frame.low + (output + 0.5) * scale, 0, size);
    const double radius = p.framing.radius * width;
    PillowTaps taps{max(int(centre - radius + 0.5), 0), min(int(centre + radius + 0.5), size), centre, 1 / width, 0};
    ROLLED
    for (int tap = taps.first; tap < taps.end; tap++)
        taps.total += taps.weight(k, tap);
    taps.store_at(direction, i);
}

// Makes each output's weights for the taps from start(taps) on. Eight threads share an output.
template <class Start>
DEVICE void fill_pillow_table(const Constants &k, Direction direction, Start start)
{
    each_thread([&](int thread) {
        constexpr int sharers = batch_threads / batch_tile;
        const int output = int(u32(thread) % batch_tile);
        const PillowTaps taps = PillowTaps::at(direction, output);
        const int from = start(taps);
        ROLLED
        for (int tap = max(from, taps.first) + int(u32(thread) / batch_tile); tap < min(taps.end, from + batch_tile);
             tap += sharers)
            store_shared<1>(pillow_table_word(direction) + output * pillow_table_words + tap - from,
                            {u32(taps.code(k, tap))});
    });
}

struct PillowSums {
    int value[4][batch_rows];

    DEVICE int code(int c, int i) const
    {
        return clamp((value[c][i] + (1 << (pillow_bits - 1))) >> pillow_bits, 0, 255);
    }
};

// The chunk holds a word for each pixel, with a byte for each channel. In both passes a lane has a column.
DEVICE void filter_as_pillow(const BatchConstants &batch, const Picture &source)
{
    const Constants &k = batch.engine;
    const Layout &layout = k.group[0].layout;
    const auto place_of = [](int thread) {
        return ColumnPlace{int(u32(thread) % batch_tile), int(u32(thread) / batch_tile * batch_rows)};
    };
    const int left = pillow_origin(horizontal), top = pillow_origin(vertical);
    const int first_row = PillowTaps::at(vertical, 0).first, end_row = PillowTaps::at(vertical, batch_tile - 1).end;
    int most_taps = 0;
    ROLLED
    for (int i = 0; i < batch_tile; i++) {
        const Words<2> range = load_shared<2>(record_word(0, horizontal, i));
        most_taps = max(most_taps, int(range[1] - range[0]));
    }

    PerThread<PillowSums> down, across;
    each_thread([&](int thread) { down[thread] = {}; });
    ROLLED
    for (int chunk = first_row; chunk < end_row; chunk += batch_tile) {
        each_thread([&](int thread) { across[thread] = {}; });
        ROLLED
        for (int done = 0; done < most_taps; done += batch_tile) {
            if (chunk == first_row || most_taps > batch_tile) {
                barrier();
                fill_pillow_table(k, horizontal, [&](const PillowTaps &taps) { return taps.first + done; });
                barrier();
            }
            each_thread([&](int thread) {
                const ColumnPlace place = place_of(thread);
                const PillowTaps taps = PillowTaps::at(horizontal, place.column);
                const int count = chunk + place.row < end_row ? min(taps.end - taps.first - done, batch_tile) : 0;
                ROLLED
                for (int tap = 0; tap < count; tap++) {
                    const int weight =
                        int(load_shared<1>(pillow_table_word(horizontal) + place.column * pillow_table_words + tap)[0]);
                    UNROLL
                    for (int r = 0; r < batch_rows; r++)
                        each_channel_of<0>(k, [&](int c) {
                            const u8 *at = sample_address(layout.channel[c], source, left + taps.first + done + tap,
                                                          top + min(chunk + place.row + r, end_row - 1));
                            across[thread].value[c][r] += weight * int(load_u8(at));
                        });
                }
            });
        }
        barrier();
        each_thread([&](int thread) {
            const ColumnPlace place = place_of(thread);
            UNROLL
            for (int r = 0; r < batch_rows; r++) {
                u32 pixel = 0;
                each_channel_of<0>(k, [&](int c) { pixel |= u32(across[thread].code(c, r)) << 8 * c; });
                store_shared<1>(pillow_chunk_word + (place.row + r) * batch_tile + place.column, {pixel});
            }
        });
        fill_pillow_table(k, vertical, [&](const PillowTaps & /*taps*/) { return chunk; });
        barrier();
        each_thread([&](int thread) {
            const ColumnPlace place = place_of(thread);
            UNROLL
            for (int r = 0; r < batch_rows; r++) {
                const PillowTaps taps = PillowTaps::at(vertical, place.row + r);
                ROLLED
                for (int tap = max(taps.first - chunk, 0); tap < min(taps.end - chunk, batch_tile); tap++) {
                    const int weight = int(
                        load_shared<1>(pillow_table_word(vertical) + (place.row + r) * pillow_table_words + tap)[0]);
                    const u32 pixel = load_shared<1>(pillow_chunk_word + tap * batch_tile + place.column)[0];
                    each_channel_of<0>(k,
                                       [&](int c) { down[thread].value[c][r] += weight * int(pixel >> 8 * c & 255); });
                }
            }
        });
    }
    each_thread([&](int thread) {
        Column column{};
        each_channel_of<0>(k, [&](int c) {
            UNROLL
            for (int r = 0; r < batch_rows; r++)
                column.value[c][r] = float(down[thread].code(c, r));
        });
        store_column<0>(k, column, place_of(thread));
    });
}

} // namespace pixfuse::gpu
