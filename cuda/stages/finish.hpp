// The end of every scaling kernel: colour, chroma down, write.
//
// Chroma on its way down may need the pixels just outside its unit. Threads pass those through shared memory, and a
// tile has a halo of units, or of half units, that are computed for that alone and written by the neighbouring tile.
#pragma once

#include "cuda/io/write.hpp"
#include "cuda/stages/colour.hpp"

namespace pixfuse::gpu {

DEVICE const Field &own_field(const Constants &k, const Params &p) { return p.field[k.fields == 2 ? block_z() : 0]; }

DEVICE int halo_left(const Constants &k) { return k.writer.down_x == cosited; }

// The tile's first unit, halo included, counted as a Seat's.
DEVICE int tile_unit_x(const Constants &k)
{
    return block_x() * ((k.units_x << k.writer.halves) - halo_left(k)) - halo_left(k);
}
DEVICE int tile_unit_y(const Constants &k)
{
    return block_y() * (k.units_y - k.writer.down_above - k.writer.down_below) - k.writer.down_above;
}

DEVICE Seat take_seat(const Constants &k, const Field &field, int column, int row, bool in_tile)
{
    const int x = tile_unit_x(k) + (column << k.writer.halves);
    const int y = tile_unit_y(k) + row;
    const bool in_columns =
        k.writer.halves ? x * (unit_width / 2) < field.dst.width : u32(x * unit_width) < u32(field.dst.width);
    const bool in_rows = u32(y * unit_height) < u32(field.dst.height);
    return {x, y, column, row, bool(int(in_tile) & int(in_columns) & int(in_rows))};
}

DEVICE Seat seat_in_order(const Constants &k, const Field &field, int thread)
{
    const int units = k.units_x * k.units_y;
    return take_seat(k, field, int(u32(thread) % u32(k.units_x)), int(u32(thread) / u32(k.units_x)),
                     units == k.threads || thread < units);
}

DEVICE bool is_halo(const Constants &k, const Seat &seat)
{
    return (halo_left(k) && !k.writer.halves && seat.column == 0) || (k.writer.down_above && seat.row == 0) ||
           (k.writer.down_below && seat.row == k.units_y - 1);
}

// Each unit has a box of four floats in each of up to five mailboxes.
DEVICE int box(const Constants &k, int mailbox, const Seat &seat, int right = 0, int down = 0)
{
    return k.exchange_word + 4 * ((mailbox * k.units_y + seat.row + down) * k.units_x + seat.column + right);
}

DEVICE int row_mailbox(const Constants &k, int r, int c)
{
    return halo_left(k) + (r && k.writer.down_below ? 2 : 0) + c - 1;
}

DEVICE Words<4> column_of(const Unit &unit, int i)
{
    const auto &v = unit.value;
    return {as_bits(v[1][0][i]), as_bits(v[1][1][i]), as_bits(v[2][0][i]), as_bits(v[2][1][i])};
}

DEVICE Words<4> halved_row_of(const Unit &unit, int c, int r)
{
    const float *v = unit.value[c][r];
    return {as_bits(v[0]), as_bits(v[1]), as_bits(v[2]), as_bits(v[3])};
}

// Where rows are halved too, their weights take this along.
DEVICE float column_weight(const Constants &k) { return halo_left(k) ? 0.25F : k.writer.down_x ? 0.5F : 1.0F; }

DEVICE void halve_columns(Unit &unit, const Constants &k, const Seat &seat)
{
    const Words<4> left =
        halo_left(k) && min(seat.x, seat.column) > 0 ? load_shared<4>(box(k, 0, seat, -1)) : column_of(unit, 0);
    UNROLL
    for (int line = 0; line < 4; line++) {
        float *v = unit.value[1 + line / 2][line % 2];
        float before = as_float(left[line]);
        UNROLL
        for (int i = 0; i < unit_width / 2; i++) {
            const float even = v[2 * i];
            const float odd = v[2 * i + 1];
            v[i] = halo_left(k) ? fma(even, 2.0F, before + odd) : even + odd;
            before = odd;
        }
    }
    if (!k.writer.down_y)
        each_pixel(unit, [&](Pixel &pixel) {
            pixel.c[1] *= column_weight(k);
            pixel.c[2] *= column_weight(k);
        });
}

// The columns are halved by now, since no format halves its rows alone.
DEVICE void halve_rows(Unit &unit, const Constants &k, const Field &field, const Seat &seat)
{
    float weights[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        weights[i] = field.down_weights[i] * column_weight(k);
    const bool has_above = k.writer.down_above && seat.y > 0;
    const bool has_below = k.writer.down_below && (seat.y + 1) * unit_height < field.dst.height;
    UNROLL
    for (int c = 1; c < 3; c++) {
        const Words<4> above =
            has_above ? load_shared<4>(box(k, row_mailbox(k, 1, c), seat, 0, -1)) : halved_row_of(unit, c, 0);
        const Words<4> below =
            has_below ? load_shared<4>(box(k, row_mailbox(k, 0, c), seat, 0, 1)) : halved_row_of(unit, c, 1);
        UNROLL
        for (int i = 0; i < unit_width / 2; i++) {
            float sum = fma(unit.value[c][1][i], weights[2], unit.value[c][0][i] * weights[1]);
            if (k.writer.down_above)
                sum = fma(as_float(above[i]), weights[0], sum);
            if (k.writer.down_below)
                sum = fma(as_float(below[i]), weights[3], sum);
            unit.value[c][0][i] = sum;
        }
    }
}

// Past the picture's right and bottom edges, a unit must repeat its last pixels.
DEVICE void finish(PerThread<Unit> &units, const PerThread<Seat> &seats, const Constants &k, const Params &p)
{
    const Writer &writer = k.writer;
    const Field &field = own_field(k, p);
    const auto each_active = [&](auto body) {
        each_thread([&](int thread) {
            if (seats[thread].active)
                body(units[thread], seats[thread], thread);
        });
    };

    if (k.colour.shared_decode) {
        if (k.resamples)
            barrier();
        each_thread([&](int thread) { share_curve(k, p.light.decode, thread); });
        barrier();
    }
    each_active([&](Unit &unit, const Seat &seat, int thread) {
        convert_colour(unit, k, p, thread);
        bound_channel(unit, k, p, field, 0, seat);
        bound_channel(unit, k, p, field, 3, seat);
        if (halo_left(k))
            store_shared<4>(box(k, 0, seat), column_of(unit, unit_width - 1));
    });
    if (halo_left(k))
        barrier();
    each_active([&](Unit &unit, const Seat &seat, int /*thread*/) {
        if (writer.down_x)
            halve_columns(unit, k, seat);
        UNROLL
        for (int c = 1; c < 3; c++) {
            if (writer.down_below)
                store_shared<4>(box(k, row_mailbox(k, 0, c), seat), halved_row_of(unit, c, 0));
            if (writer.down_above)
                store_shared<4>(box(k, row_mailbox(k, 1, c), seat), halved_row_of(unit, c, 1));
        }
    });
    if (writer.down_above || writer.down_below)
        barrier();
    each_active([&](Unit &unit, const Seat &seat, int /*thread*/) {
        if (is_halo(k, seat))
            return;
        if (writer.down_y)
            halve_rows(unit, k, field, seat);
        if (k.colour.mixing == differences)
            differences_to_chroma(unit, p.main);
        if (k.colour.last_mixing == differences)
            differences_to_chroma(unit, p.last);
        bound_channel(unit, k, p, field, 1, seat);
        bound_channel(unit, k, p, field, 2, seat);
        write_unit(unit, k, p, field, seat);
    });
}

} // namespace pixfuse::gpu
