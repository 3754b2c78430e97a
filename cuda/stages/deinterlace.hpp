// Makes the samples of a missing row, by the rules in docs/pixels.md, "Deinterlacing". Everything is an integer.
//
// Rows is where they come from: its at(moment, down) gives the piece of the row that lies `down` rows below.
#pragma once

#include "cuda/abi/deinterlace.hpp"
#include "cuda/platform/device.hpp"

namespace pixfuse::gpu {

struct RowPiece {
    int sample[deinterlace_samples];

    DEVICE int &operator[](int i) { return sample[i]; }
    DEVICE int operator[](int i) const { return sample[i]; }
};

template <class Value>
DEVICE RowPiece piece_of(Value value)
{
    RowPiece piece;
    UNROLL
    for (int i = 0; i < deinterlace_samples; i++)
        piece[i] = value(i);
    return piece;
}

// What both methods start from: the mean of the two fields round a sample in time, and how far motion lets it stray.
template <class Rows>
struct Motion {
    const Rows &rows;
    int up, down; // to the field's own rows
    RowPiece above, below;
    RowPiece sum, change; // of those two fields
    RowPiece leeway;

    DEVICE Motion(const Rows &rows, int up, int down)
        : rows(rows), up(up), down(down), above(rows.at(own_frame, up)), below(rows.at(own_frame, down))
    {
        const RowPiece earlier = rows.at(earlier_field, 0), later = rows.at(later_field, 0);
        sum = piece_of([&](int i) { return earlier[i] + later[i]; });
        change = piece_of([&](int i) { return add_distance(earlier[i], later[i], 0); });
        const RowPiece before = change_since(previous_frame), after = change_since(next_frame);
        leeway = piece_of([&](int i) { return max(change[i], max(before[i], after[i])) >> 1; });
    }

    DEVICE RowPiece change_since(Moment moment) const
    {
        const RowPiece upper = rows.at(moment, up), lower = rows.at(moment, down);
        return piece_of([&](int i) { return add_distance(upper[i], above[i], add_distance(lower[i], below[i], 0)); });
    }

    DEVICE RowPiece sum_at(int offset) const
    {
        const RowPiece earlier = rows.at(earlier_field, offset), later = rows.at(later_field, offset);
        return piece_of([&](int i) { return earlier[i] + later[i]; });
    }

    // The spatial check: more leeway where the mean would make a comb with the rows round it.
    DEVICE int wider_leeway(int i, int sum_above, int sum_below) const
    {
        const int mean = sum[i] >> 1, far_above = sum_above >> 1, far_below = sum_below >> 1;
        const int too_bright = min(mean - max(above[i], below[i]), max(far_above - above[i], far_below - below[i]));
        const int too_dark = min(min(above[i], below[i]) - mean, max(above[i] - far_above, below[i] - far_below));
        return max(leeway[i], max(too_bright, too_dark));
    }

    DEVICE int within(int i, int guess, int allowed) const
    {
        return clamp(guess, (sum[i] >> 1) - allowed, (sum[i] >> 1) + allowed);
    }
};

// ---- bwdif. Its coefficients count in 8192ths ----

DEVICE int within_field(int near_sum, int far_sum) { return 5077 * near_sum - 981 * far_sum; }

template <class Rows>
DEVICE RowPiece bwdif_piece(const Rows &rows, const DeinterlaceParams &p, int y, int height, int top)
{
    const auto upwards = [&](int distance) { return y >= distance * p.edge_step ? -distance : 1; };
    const auto downwards = [&](int distance) { return y + distance * p.edge_step < height ? distance : -1; };
    const auto is_inside = [&](int margin) { return y >= margin && y + margin < height; };
    const auto own_sum = [&](int up, int down) {
        const RowPiece upper = rows.at(own_frame, up), lower = rows.at(own_frame, down);
        return piece_of([&](int i) { return upper[i] + lower[i]; });
    };
    if (p.alone && is_inside(p.alone_margin)) {
        const RowPiece near = own_sum(upwards(1), downwards(1)), far = own_sum(upwards(3), downwards(3));
        return piece_of([&](int i) { return clamp(within_field(near[i], far[i]) >> 13, 0, top); });
    }

    // Near an edge the rows that are missing are not used, so any others may stand in. All loads then start together.
    const Motion<Rows> motion(rows, upwards(1), downwards(1));
    const bool checks = is_inside(2), interior = is_inside(4);
    const RowPiece sum_above = motion.sum_at(checks ? -2 : 0), sum_below = motion.sum_at(checks ? 2 : 0);
    const RowPiece far_above = motion.sum_at(interior ? -4 : 0), far_below = motion.sum_at(interior ? 4 : 0);
    const RowPiece far = own_sum(interior ? -3 : 0, interior ? 3 : 0);
    return piece_of([&](int i) {
        const int near = motion.above[i] + motion.below[i];
        const int detail =
            5570 * motion.sum[i] - 3801 * (sum_above[i] + sum_below[i]) + 1016 * (far_above[i] + far_below[i]);
        const bool has_detail = add_distance(motion.above[i], motion.below[i], 0) > motion.change[i];
        const int guess = has_detail ? (detail >> 2) + 4309 * near - 213 * far[i] : within_field(near, far[i]);
        const int wider = motion.wider_leeway(i, sum_above[i], sum_below[i]);
        const int leeway = checks && motion.leeway[i] ? wider : motion.leeway[i];
        return clamp(motion.within(i, interior ? guess >> 13 : near >> 1, leeway), 0, top);
    });
}

// ---- yadif ----

constexpr int edge_reach = 3; // pixels to either side that its search for an edge looks at

// A piece with its neighbours.
struct WideRow {
    RowPiece left, own, right;

    DEVICE int operator[](int i) const
    {
        return i < 0                     ? left[i + deinterlace_samples]
               : i < deinterlace_samples ? own[i]
                                         : right[i - deinterlace_samples];
    }
};

// The mean of two samples along the slope, of up to two pixels a row, on which the rows above and below agree best.
template <int Channels>
DEVICE int along_edge(const WideRow &above, const WideRow &below, int i)
{
    const auto mismatch = [&](int slope) {
        int total = 0;
        UNROLL
        for (int x = -1; x <= 1; x++)
            total = add_distance(above[i + (x + slope) * Channels], below[i + (x - slope) * Channels], total);
        return total;
    };
    int least = mismatch(0) - 1;
    int sum = above[i] + below[i];
    const auto try_slope = [&](int slope, bool allowed) {
        const int own = mismatch(slope);
        const bool better = allowed && own < least;
        least = better ? own : least;
        sum = better ? above[i + slope * Channels] + below[i - slope * Channels] : sum;
        return better;
    };
    try_slope(-2, try_slope(-1, true));
    try_slope(2, try_slope(1, true));
    return sum >> 1;
}

// `x` and `width` count samples of all the plane's channels.
template <class Rows>
DEVICE RowPiece yadif_piece(const Rows &rows, bool spatial_check, int channels, int x, int y, int width, int height)
{
    const Motion<Rows> motion(rows, y > 0 ? -1 : 1, y + 1 < height ? 1 : -1);
    const WideRow above{rows.beside(motion.up, -1), motion.above, rows.beside(motion.up, 1)};
    const WideRow below{rows.beside(motion.down, -1), motion.below, rows.beside(motion.down, 1)};
    RowPiece leeway = motion.leeway;
    if (spatial_check) {
        const bool checks = y != 1 && y + 2 != height;
        const RowPiece sum_above = motion.sum_at(checks ? 2 * motion.up : 0);
        const RowPiece sum_below = motion.sum_at(checks ? 2 * motion.down : 0);
        leeway = piece_of([&](int i) {
            const int wider = motion.wider_leeway(i, sum_above[i], sum_below[i]);
            return checks ? wider : motion.leeway[i];
        });
    }

    RowPiece guess = channels == 1 ? piece_of([&](int i) { return along_edge<1>(above, below, i); })
                                   : piece_of([&](int i) { return along_edge<2>(above, below, i); });
    const int margin = edge_reach * channels;
    if (x == 0 || x + deinterlace_samples + margin > width)
        guess = piece_of([&](int i) {
            const int along = guess[i];
            return x + i < margin || x + i >= width - margin ? (above[i] + below[i]) >> 1 : along;
        });
    return piece_of([&](int i) { return motion.within(i, guess[i], leeway[i]); });
}

} // namespace pixfuse::gpu
