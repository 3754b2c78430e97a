// The column kernel's first pass. A thread decodes its column, and adds each row to the sums of the open output rows.
#pragma once

#include "cuda/kernels/column_layout.hpp"

namespace pixfuse::gpu {

// What a thread keeps on its way down.
struct Column {
    float sums[most_open_rows][4][column_width]; // by open row and channel
    int pair;                                    // of source rows, that comes next
    int completes, completed;                    // as the last pair had them
};

// Neighbouring threads take one row each, since two columns never fill more than a cache line.
DEVICE void prefetch_pair(const Constants &k, const Picture &picture, const Descent &descent, int x, int pair)
{
    const Layout &layout = k.group[0].layout;
    const int y = min(min(pair, descent.to - 1) * block_height + (x & 1), picture.height - 1);
    const int chroma_y = min(y >> layout.sub_y, picture.chroma_height - 1);
    UNROLL
    for (int plane = 0; plane < 4; plane++)
        if (const int bytes = row_bytes_of<column_width>(layout, plane))
            prefetch(block_row_address(picture, plane, x, bytes, is_chroma(plane) ? chroma_y : y));
}

// Reads one pair of rows after another.
class ColumnReader {
public:
    DEVICE ColumnReader(const Constants &k, const Params &p, int x, int first_pair)
        : k_(k), p_(p), field_(own_field(k, p)), x_(x)
    {
        if (k.reader.demosaic)
            words_ = load_rows<0>(first_pair);
    }

    DEVICE Pixels<column_width> read(int pair, int thread)
    {
        Pixels<column_width> pixels =
            k_.reader.demosaic ? read_mosaic(pair) : read_block<0, column_width>(k_, p_, field_, x_, pair);
        prepare_for_resampling<0>(pixels, k_, p_, thread);
        return pixels;
    }

private:
    // The last outputs may all end at the picture's last row, and then need a few rows of no weight to leave.
    template <int First>
    DEVICE MosaicWords load_rows(int pair) const
    {
        return load_mosaic<column_width, First>(k_.group[0].layout, field_.src, x_,
                                                min(pair, (field_.src.height - 1) >> 1));
    }

    // Four of the six rows serve the next pair too. Its other two are on their way during the demosaic.
    DEVICE Pixels<column_width> read_mosaic(int pair)
    {
        constexpr int kept = mosaic_rows - block_height;
        const MosaicWords own = words_;
        words_ = load_rows<kept>(pair + 1);
        UNROLL
        for (int i = 0; i < kept * 6; i++)
            words_.word[i / 6][i % 6] = own.word[i / 6 + block_height][i % 6];
        Pixels<column_width> pixels{};
        demosaic(pixels, own, k_, p_, field_.src, x_);
        return pixels;
    }

    const Constants &k_;
    const Params &p_;
    const Field &field_;
    int x_;
    MosaicWords words_{};
};

// Where a row advances, each sum moves up as part of its first product, which costs nothing.
template <int Advance>
DEVICE void add_row(Column &column, const Constants &k, const Pixels<column_width> &pixels, int r, const u32 *weights)
{
    with_products(k, [&](auto add) {
        UNROLL
        for (int line = 0; line < most_open_rows * 4; line++) {
            const int row = line / 4, c = line % 4;
            if (row >= k.open_rows || k.group[0].slot[c] < 0)
                continue;
            UNROLL
            for (int i = 0; i < column_width; i++) {
                const float before = column.sums[min(row + Advance, most_open_rows - 1)][c][i];
                float sum = row + Advance < k.open_rows ? before : 0;
                add(sum, weights[row * block_height + r], as_bits(pixels.value[c][r][i]));
                column.sums[row][c][i] = sum;
            }
        }
    });
}

DEVICE void share_completed_row(const Column &column, const Constants &k, const Round &round, int thread)
{
    const int row = column.completes - round.first;
    if (u32(row) > u32(round.last - round.first))
        return;
    UNROLL
    for (int c = 0; c < 4; c++)
        if (k.group[0].slot[c] >= 0)
            store_floats(row_word(k, row) + thread * column_width, column.sums[0][c],
                         k.group[0].slot[c] * line_words(k));
}

// A pair's second row may complete an output of the next round, which waits in the registers until that starts.
DEVICE void filter_down(Column &column, const Constants &k, const Params &p, const Descent &descent, const Round &round,
                        int x, int thread)
{
    const Field &field = own_field(k, p);
    const int words = row_pair_words(k.open_rows);
    share_completed_row(column, k, round, thread);
    ColumnReader reader(k, p, x, column.pair);
    ROLLED
    for (; column.completed <= round.last; column.pair++) {
        const u8 *entry = address(p.tables + field.group[0].table[vertical].weights, column.pair, 4 * words);
        const Words<4> head = load<4>(entry);
        const RowPair pair{{int(head[0]), int(head[1])}, int(head[2]), int(head[3])};
        u32 weights[most_open_rows * block_height];
        UNROLL
        for (int first = 0; first < most_open_rows * block_height; first += 4) {
            const Words<4> loaded =
                first < k.open_rows * block_height ? load<4>(entry + sizeof pair + 4 * first) : Words<4>{};
            UNROLL
            for (int i = 0; i < 4; i++)
                weights[first + i] = loaded[i];
        }
        if (k.prefetches == prefetch_down_columns)
            prefetch_pair(k, field.src, descent, x, column.pair + prefetched_pairs);
        const Pixels<column_width> pixels = reader.read(column.pair, thread);
        UNROLL
        for (int r = 0; r < block_height; r++) {
            if (pair.advances >> r & 1)
                add_row<1>(column, k, pixels, r, weights);
            else
                add_row<0>(column, k, pixels, r, weights);
            column.completes = pair.completes[r];
            share_completed_row(column, k, round, thread);
        }
        column.completed = pair.completed;
    }
}

} // namespace pixfuse::gpu
