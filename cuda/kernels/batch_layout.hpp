// What the batch kernel's three methods share: each leaves a group's tile of samples in shared memory.
#pragma once

#include "cuda/io/write.hpp"
#include "cuda/stages/framing.hpp"
#include "cuda/stages/staging.hpp"

namespace pixfuse::gpu {

// One thread's outputs: a few rows of one column, by channel.
struct Column {
    float value[4][batch_rows];
};

struct ColumnPlace {
    int column, row; // in the tile
};

// Eight lanes share a column, and then move all of its rows with one access to shared memory.
DEVICE ColumnPlace column_place(int thread)
{
    constexpr u32 parts = batch_tile / batch_rows;
    return {int(u32(thread) / parts), int(u32(thread) % parts * batch_rows)};
}

template <int G, class Body>
DEVICE void each_channel_of(const Constants &k, Body body)
{
    UNROLL
    for (int c = G; c < 4; c++)
        if (k.group[G].slot[c] >= 0)
            body(c);
}

DEVICE int column_word(int slots, int column)
{
    return column * slots * batch_tile + int(u32(column) / block_width) * 4;
}

DEVICE int tile_word(const Constants &k, int group)
{
    return batch_samples_word + (group ? batch_tile_words(channels_of(k, 0)) : 0);
}
DEVICE int work_word(const Constants &k) { return tile_word(k, 1) + batch_tile_words(channels_of(k, 1)); }

DEVICE int record_word(int group, Direction direction, int output)
{
    return batch_records_word + ((2 * group + direction) * batch_tile + output) * batch_record_words;
}

// `word` is that of the first row, in the group's first channel.
template <int G>
DEVICE Column load_column(const Constants &k, int word)
{
    Column column{};
    each_channel_of<G>(k, [&](int c) {
        const Words<4> rows = load_shared<4>(word, k.group[G].slot[c] * batch_tile);
        UNROLL
        for (int r = 0; r < batch_rows; r++)
            column.value[c][r] = as_float(rows[r]);
    });
    return column;
}

template <int G>
DEVICE int result_word(const Constants &k, const ColumnPlace &place)
{
    return tile_word(k, G) + column_word(channels_of(k, G), place.column) + place.row;
}

template <int G>
DEVICE void store_column(const Constants &k, const Column &column, const ColumnPlace &place)
{
    each_channel_of<G>(k, [&](int c) {
        const float *rows = column.value[c];
        store_shared<4>(result_word<G>(k, place),
                        {as_bits(rows[0]), as_bits(rows[1]), as_bits(rows[2]), as_bits(rows[3])},
                        k.group[G].slot[c] * batch_tile);
    });
}

template <int G>
DEVICE void load_pixel_block(PixelBlock &pixels, const Constants &k, const ThreadPos &pos)
{
    const Group &group = k.group[G];
    const int columns = block_width >> group.half_x;
    const int word = result_word<G>(k, {pos.column * columns, pos.row * block_height >> group.half_y});
    PixelBlock own{};
    each_channel_of<G>(k, [&](int c) {
        UNROLL
        for (int i = 0; i < block_width; i++) {
            if (i >= columns)
                continue;
            const int more = (i * channels_of(k, G) + group.slot[c]) * batch_tile;
            const Words<2> rows =
                group.half_y ? Words<2>{load_shared<1>(word, more)[0], 0} : load_shared<2>(word, more);
            own.value[c][0][i] = as_float(rows[0]);
            own.value[c][1][i] = as_float(rows[1]);
        }
    });
    take_group<G>(pixels, own, k);
}

} // namespace pixfuse::gpu
