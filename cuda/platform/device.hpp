// What kernels are written in. cuda/platform/ptx.hpp has the primitives for the GPU, and emulator/platform.hpp their
// CPU twins.
//
// A kernel is a series of phases, each_thread(...) or each_warp(...), with barrier() between those that share memory.
// On the GPU a phase is just its body. On the CPU it is a loop, so what a thread keeps from one phase to the next is a
// PerThread<T>, and what a lane keeps within each_warp is a PerLane<T>.
#pragma once

#include "cuda/abi/types.hpp"

#if defined(__CUDA_ARCH__) || defined(__CUDACC__) // nvcc also preprocesses for the host, to list dependencies
#include "cuda/platform/ptx.hpp"
#elif !defined(DEVICE)
#error "on the CPU, include the emulator's primitives before a kernel"
#endif

namespace pixfuse::gpu {

template <class T>
DEVICE T clamp(T value, T low, T high)
{
    return min(max(value, low), high);
}

// An item's place in a grid that is `columns` wide. A division would stay one even once the driver knows its divisor.
// The product of the two must be below 2^31.
struct Cell {
    int column, row;

    DEVICE Cell(u32 item, u32 columns) : row(int(u64(item) * (0x80000000U / columns + 1) >> 31))
    {
        column = int(item - row * columns);
    }
};

} // namespace pixfuse::gpu
