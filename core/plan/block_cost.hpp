// Estimates a kernel's time from what one of its thread blocks spends.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"

namespace pixfuse {

// What a warp spends on one item for each of its lanes.
struct ItemCost {
    double instructions = 0;
    double wavefronts = 0; // passes through shared memory or the L1 cache
    double waits = 0;      // for global memory
};

// What a thread block spends.
struct BlockCost {
    int threads;
    double issued = 0, wavefronts = 0; // by all of its warps
    double serial = 0;                 // instructions of its busiest warp, with its waits counted in
    double bytes = 0;                  // from the L2 cache

    // A loop in which each thread takes items in turn, and which runs `times` times.
    void add_loop(int items, const ItemCost &item, double times = 1)
    {
        issued += times * divide_up(items, gpu::warp_size) * item.instructions;
        wavefronts += times * items / gpu::warp_size * item.wavefronts;
        serial += times * divide_up(items, threads) * (item.instructions + item.waits * tuning::memory_wait);
    }

    void add(const BlockCost &other, double times = 1)
    {
        issued += times * other.issued;
        wavefronts += times * other.wavefronts;
        serial += times * other.serial;
        bytes += times * other.bytes;
    }

    // For `blocks` on each multiprocessor, where a block's serial part is waited for `waves` times.
    double microseconds(double blocks, double waves) const
    {
        const double limits[] = {blocks * issued / tuning::issue_rate, blocks * wavefronts / tuning::wavefront_rate,
                                 waves * serial / tuning::serial_rate, blocks * bytes / tuning::cache_rate};
        double squares = 0;
        for (const double limit : limits)
            squares += limit * limit;
        return std::sqrt(squares);
    }
};

inline double blocks_of(const Launch &launch) { return double(launch.grid[0]) * launch.grid[1] * launch.grid[2]; }

// How many blocks a multiprocessor holds at once. The driver adds 1 KiB to each one's shared memory.
inline int resident_blocks(int multiprocessor_shared_bytes, int shared_words, int threads, int registers)
{
    return std::min(multiprocessor_shared_bytes / (4 * shared_words + 1024),
                    tuning::multiprocessor_registers / (registers * threads));
}

// How many times over a launch's blocks fill the chip.
inline double waves_of(const Launch &launch, int registers)
{
    const int resident = resident_blocks(launch.chip.multiprocessor_shared_bytes, launch.shared_words,
                                         launch.constants.tiling.threads, registers);
    return blocks_of(launch) / resident / launch.chip.multiprocessors;
}

// Remembers the launch that has had the least estimate.
class BestTile {
public:
    explicit BestTile(Launch &launch) : launch_(launch) {}

    void offer(double microseconds)
    {
        if (microseconds >= least_)
            return;
        least_ = microseconds;
        constants_ = launch_.constants;
        grid_ = launch_.grid;
        shared_words_ = launch_.shared_words;
        most_registers_ = launch_.most_registers;
    }

    // Puts it back.
    double take()
    {
        if (!std::isinf(least_)) {
            launch_.constants = constants_;
            launch_.grid = grid_;
            launch_.shared_words = shared_words_;
            launch_.most_registers = most_registers_;
        }
        return least_;
    }

private:
    Launch &launch_;
    double least_ = INFINITY;
    gpu::Constants constants_{};
    std::array<unsigned, 3> grid_{};
    int shared_words_ = 0, most_registers_ = 0;
};

} // namespace pixfuse
