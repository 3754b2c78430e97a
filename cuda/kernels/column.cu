// The resampler in floats for reductions, which filters vertically first.
//
// Each thread goes down a narrow column of the source, and keeps the sums of the few output rows that are open in
// registers. Only finished rows go to shared memory. After each round of a few rows, the block filters them
// horizontally and writes them. docs/design.md has the figure.
#include "cuda/kernels/column_horizontal.hpp"
#include "cuda/kernels/column_vertical.hpp"
#include "cuda/stages/finish.hpp"
#include "cuda/stages/prefetch.hpp"

namespace pixfuse::gpu {
namespace {

DEVICE Descent descent_of_tile(const Constants &k, const Params &p)
{
    const u8 *entry =
        address(p.tables + own_field(k, p).group[0].table[vertical].entries, block_index_y(), sizeof(Descent));
    const Words<4> rows = load<4>(entry), source = load<4>(entry + 16);
    return {int(rows[0]), int(rows[1]), int(rows[2]), int(rows[3]), int(source[0]), int(source[1]), int(source[2])};
}

DEVICE void columns(const Constants &constants, const Params &p)
{
    const Constants k = with_staging(constants, p);
    const Field &field = own_field(k, p);
    const Interval across = interval_in_table<0>(k, p, horizontal, block_index_x());
    const Descent descent = descent_of_tile(k, p);
    const auto each_column = [&](auto body) {
        each_thread([&](int thread) {
            if (const int x = int(u32(across.from) / column_width) + thread; x * column_width < across.to)
                body(thread, x);
        });
    };
    PerThread<Column> own;
    each_thread([&](int thread) { own[thread] = {{}, descent.from, -1, 0}; });
    if (k.prefetches != prefetch_down_columns)
        prefetch_source(k, p);
    else
        each_column([&](int /*thread*/, int x) {
            UNROLL
            for (int pair = 0; pair < prefetched_pairs; pair++)
                prefetch_pair(k, field.src, descent, x, descent.from + pair);
        });
    if (shares_curve_before(k.colour)) {
        each_thread([&](int thread) { share_curve(k, p.light.decode, thread); });
        barrier();
    }
    wait_for_source();

    const int round_blocks = round_blocks_of(k);
    ROLLED
    for (int first_row = -descent.stagger; first_row < descent.blocks; first_row += round_blocks) {
        const auto output = [&](int row, int r) {
            return clamp((descent.top + row) * block_height + r, descent.first_output, descent.last_output);
        };
        const Round round{output(first_row, 0), output(first_row + round_blocks, -1)};
        each_column([&](int thread, int x) { filter_down(own[thread], k, p, descent, round, x, thread); });
        barrier();

        PerThread<PixelBlock> blocks;
        PerThread<ThreadPos> positions;
        each_thread([&](int thread) {
            const Cell cell(thread, round_blocks);
            const int column = cell.row, row = first_row + cell.column;
            positions[thread] = thread_pos_at(
                k, field, column, row, column < k.tiling.blocks_x && u32(row) < u32(descent.blocks), descent.top);
            blocks[thread] = {}; // or the driver would keep its registers through the vertical pass
            if (!positions[thread].active)
                return;
            const u8 *bands = address(p.tables + field.group[0].table[horizontal].weights + u32(across.weights), column,
                                      4 * block_width / band_size * k.staging[0].band_words[horizontal]);
            PixelBlock pixels = filter_across(
                k, bands, {row_word(k, output(row, 0) - round.first), row_word(k, output(row, 1) - round.first)});
            take_group<0>(blocks[thread], pixels, k);
        });
        // Otherwise the output stages have a barrier of their own, before the next round takes the place of this.
        if (!halo_left(k))
            barrier();
        finish(blocks, positions, k, p, field);
        if (k.tiling.blocks_y <= round_blocks) // which tells the driver that the sums need not be kept
            break;
    }
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::Constants, pixfuse::gpu::GradedParams, pixfuse::gpu::columns)
