// What kernels are written in. cuda/platform/ptx.hpp has the primitives for the GPU, and emulator/platform.hpp their
// CPU twins.
//
// A kernel is a series of phases, each_thread(...) or each_warp(...), with barrier() between those that share memory.
// On the GPU a phase is just its body. On the CPU it is a loop, so what a thread keeps from one phase to the next is a
// PerThread<T>, and what a lane keeps within each_warp is a PerLane<T>.
#pragma once

#include "cuda/abi/types.hpp"

#ifdef __CUDA_ARCH__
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

} // namespace pixfuse::gpu
