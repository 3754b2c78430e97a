// The kernel for pictures that keep their size: each thread reads a unit and finishes it.
#include "cuda/stages/finish.hpp"
#include "cuda/stages/source.hpp"

namespace pixfuse::gpu {
namespace {

DEVICE void repeat_edges(Unit &unit, const Constants &k, const Picture &picture, const Seat &seat)
{
    const int columns = picture.width - seat.x * unit_width;
    const bool one_row = picture.height - seat.y * unit_height == 1;
    if (!(k.writer.down_x && columns < unit_width) && !(k.writer.down_y && one_row))
        return;
    UNROLL
    for (int c = 0; c < 3; c++) {
        UNROLL
        for (int i = 0; i < unit_width; i++) {
            auto &rows = unit.value[c];
            if (i % 2 && i == columns) {
                rows[0][i] = rows[0][i - 1];
                rows[1][i] = rows[1][i - 1];
            }
            if (one_row)
                rows[1][i] = rows[0][i];
        }
    }
}

// Lookups in curves are the slow part of a plan that has them, and near pixels share cache lines. So there each warp
// takes a patch of 16 by 2 units, and otherwise a row, which suits the picture's own loads best.
DEVICE Seat seat_of(const Constants &k, const Field &field, int thread)
{
    if (!k.colour.light)
        return seat_in_order(k, field, thread);
    const u32 lane = u32(thread) % warp_size;
    const u32 patches = k.units_x / 16;
    const u32 warp = u32(thread) / warp_size;
    return take_seat(k, field, int(warp % patches * 16 + lane / 8 * 4 + lane % 4),
                     int(warp / patches * 2 + lane / 4 % 2), true);
}

DEVICE void convert(const Constants &k, const Params &p)
{
    const Field &field = own_field(k, p);
    PerThread<Unit> units;
    PerThread<Seat> seats;
    each_thread([&](int thread) {
        const Seat seat = seats[thread] = seat_of(k, field, thread);
        if (seat.active) {
            units[thread] = read_unit<0>(k, p, field, seat.x, seat.y);
            repeat_edges(units[thread], k, field.dst, seat);
        }
    });
    finish(units, seats, k, p);
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::Constants, pixfuse::gpu::Params, pixfuse::gpu::convert)
