// What the host tells the kernel that debands a picture into planes of 16 bits.
#pragma once

#include "cuda/abi/types.hpp"

namespace pixfuse::gpu {

// A thread makes so many samples of a row, and each warp of a block has a row of its own.
constexpr int deband_samples = 4;
constexpr int deband_warps = 8;

struct DebandConstants {
    int bits;
    int aligned; // every sample starts on an even address
};

struct DebandChannel {
    const u8 *from;
    u8 *to;
    int from_pitch, to_pitch;
    int step_bytes, shift;
    int width, height;
    int limit;            // of the distance between four times a sample and the sum of four others. It is 0 for alpha
    float grain, neutral; // in the source's codes
    float gain, offset;   // from those to 16 bits
};

struct DebandParams {
    int radius;
    u32 frame_number;
    DebandChannel channels[4]; // by the grid's z
};

} // namespace pixfuse::gpu
