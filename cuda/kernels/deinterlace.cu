// Deinterlaces every plane of a frame. A sample depends only on its own channel, so a plane is just rows of integers.
#include "cuda/io/row_registers.hpp"
#include "cuda/stages/deinterlace.hpp"

namespace pixfuse::gpu {
namespace {

constexpr int piece_words = deinterlace_samples / 2; // at most

// One thread's column of pieces, round row `y`.
struct PlaneRows {
    const DeinterlaceConstants &k;
    const DeinterlacePlane &plane;
    int x, y; // in pieces and rows

    DEVICE int piece_bytes() const { return deinterlace_samples * k.sample_bytes; }

    DEVICE Words<piece_words> words_at(Moment moment, int column, int row) const
    {
        const int first = column * piece_bytes();
        Words<piece_words> words{};
        load_words<piece_words>(address(plane.from[moment] + u32(first), row, plane.from_pitch[moment]), piece_bytes(),
                                plane.row_bytes - first, k.aligned, [&](int i, u32 word) { words[i] = word; });
        return words;
    }

    DEVICE RowPiece samples_at(Moment moment, int column, int row) const
    {
        const Words<piece_words> words = words_at(moment, column, row);
        return piece_of([&](int i) {
            return int(k.sample_bytes == 1 ? permute(words[i / 4], 0, 0x4440 + i % 4)
                                           : words[i / 2] >> (i % 2 * 16 + k.shift) & ((1U << k.bits) - 1));
        });
    }

    DEVICE RowPiece at(Moment moment, int down) const { return samples_at(moment, x, y + down); }

    // Of the frame itself. Past the row's ends it gives junk.
    DEVICE RowPiece beside(int down, int right) const
    {
        const bool inside = right < 0 ? x > 0 : (x + 1) * piece_bytes() < plane.row_bytes;
        return samples_at(own_frame, inside ? x + right : x, y + down);
    }

    DEVICE Words<piece_words> packed(const RowPiece &piece) const
    {
        const auto pair = [&](int i, int apart) { return u32(piece[i]) + (u32(piece[i + apart]) << 16); };
        if (k.sample_bytes == 1)
            return {pair(0, 2) + (pair(1, 2) << 8), pair(4, 2) + (pair(5, 2) << 8), 0, 0};
        return {pair(0, 1) << k.shift, pair(2, 1) << k.shift, pair(4, 1) << k.shift, pair(6, 1) << k.shift};
    }

    DEVICE void write(const Words<piece_words> &words, int row) const
    {
        Layout layout{};
        layout.aligned = k.aligned;
        Picture picture{};
        picture.data[0] = plane.to;
        picture.pitch[0] = plane.to_pitch;
        picture.row_bytes[0] = plane.row_bytes;
        RowRegisters regs;
        UNROLL
        for (int i = 0; i < piece_words; i++)
            regs.set(i, words[i]);
        store_piece<piece_words>(regs, layout, picture, 0, 0, piece_bytes(), x, row);
    }
};

DEVICE void deinterlace_piece(const DeinterlaceConstants &k, const DeinterlaceParams &p, const DeinterlacePlane &plane,
                              int x, int pair)
{
    const PlaneRows rows{k, plane, x, 2 * pair + p.missing_parity};
    const int kept = rows.y ^ 1;
    if (x * rows.piece_bytes() >= plane.row_bytes || 2 * pair >= plane.rows)
        return;
    const Words<piece_words> own = rows.words_at(own_frame, x, min(kept, plane.rows - 1));
    if (rows.y < plane.rows) {
        const RowPiece made = k.method == bwdif
                                  ? bwdif_piece(rows, p, rows.y, plane.rows, (1 << k.bits) - 1)
                                  : yadif_piece(rows, k.method == yadif, plane.channels, x * deinterlace_samples,
                                                rows.y, plane.row_bytes >> (k.sample_bytes - 1), plane.rows);
        rows.write(rows.packed(made), rows.y);
    }
    if (kept < plane.rows)
        rows.write(own, kept);
}

DEVICE void deinterlace_frame(const DeinterlaceConstants &k, const DeinterlaceParams &p)
{
    int index = 0;
    UNROLL
    for (int i = 1; i < 4; i++)
        index += block_index_y() >= p.planes[i].first_block;
    const DeinterlacePlane &plane = p.planes[index];
    each_thread([&](int thread) {
        deinterlace_piece(k, p, plane, block_index_x() * warp_size + int(u32(thread) % warp_size),
                          (block_index_y() - plane.first_block) * deinterlace_warps + int(u32(thread) / warp_size));
    });
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::DeinterlaceConstants, pixfuse::gpu::DeinterlaceParams, pixfuse::gpu::deinterlace_frame)
