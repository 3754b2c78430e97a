// What the planner knows of a GPU.
#pragma once

#include "cuda/abi/types.hpp"

namespace pixfuse {

constexpr int most_thread_registers = 255;

// The defaults are an H100's. A choice that changes the output's bytes is made for them, whatever the chip.
struct Chip {
    int compute_capability = 90; // as major * 10 + minor
    bool has_tensor_cores = true;
    int multiprocessors = 132;
    int multiprocessor_shared_bytes = 228 * 1024;
    int cache_bytes = 50 << 20;  // L2
    bool prefers_column = false; // for tests, whose pictures are too small to choose that kernel

    // The limits on registers trade a few spills for more blocks at once, which has been timed on this chip alone.
    bool may_spill() const { return compute_capability == 90; }

    // The least that any chip of this compute capability or a later one gives a block.
    int block_shared_bytes() const
    {
        return compute_capability >= 80 ? 99 * 1024 : compute_capability >= 70 ? 64 * 1024 : gpu::plain_shared_bytes;
    }
};

// Those that multiply bytes. `name` is the driver's.
bool has_tensor_cores(int compute_capability, const char *name);

} // namespace pixfuse
