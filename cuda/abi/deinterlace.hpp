// What the host tells the deinterlacing kernel.
#pragma once

#include "cuda/abi/types.hpp"

namespace pixfuse::gpu {

// A thread makes a piece of one missing row, and copies the same piece of the field's own row beside it.
constexpr int deinterlace_samples = 8;
constexpr int deinterlace_warps = 4; // in a block. Each takes one pair of rows

enum DeinterlaceMethod : int { bwdif, yadif, yadif_without_spatial_check };

struct DeinterlaceConstants {
    DeinterlaceMethod method;
    int sample_bytes;
    int shift, bits; // of a sample in its word
    int aligned;     // every pointer and pitch is a multiple of 16
};

// The frames that a missing row is made from. The two that hold rows at its own height, just before and just after it
// in time, are also among the first three.
enum Moment : int { previous_frame, own_frame, next_frame, earlier_field, later_field, moment_count };

struct DeinterlacePlane {
    const u8 *from[moment_count];
    u8 *to;
    int from_pitch[moment_count], to_pitch;
    int row_bytes, rows;
    int channels;    // whose samples take turns along a row
    int first_block; // in the grid's y
};

struct DeinterlaceParams {
    int missing_parity; // of the rows that are made
    // bwdif alone has these.
    int alone;        // the field is the stream's first or last, and is interpolated from its own rows
    int alone_margin; // but for this many at the top and the bottom
    int edge_step;    // rows mirror where this many times their distance would leave the plane
    DeinterlacePlane planes[4];
};

} // namespace pixfuse::gpu
