// What kernels are written in. cuda/ptx.hpp has the primitives for the GPU, and emulator/device.hpp their CPU twins.
//
// A kernel is a series of phases, each_thread(...) or each_warp(...), with barrier() between those that share memory.
// On the GPU a phase is just its body. On the CPU it is a loop, so what a thread keeps from one phase to the next is a
// PerThread<T>, and what a lane keeps within each_warp is a PerLane<T>.
#pragma once

#include "cuda/types.hpp"

#ifdef __CUDA_ARCH__
#include "cuda/ptx.hpp"
#else
#include "emulator/device.hpp"
#endif

namespace pixfuse::gpu {

template <class T>
DEVICE T clamp(T value, T low, T high)
{
    return min(max(value, low), high);
}

// 1 / x to within an ulp or two for normal x > 0, by Newton's method. The hardware's estimate is not portable, and its
// exact division is a subroutine.
DEVICE float reciprocal(float x)
{
    float r = as_float(0x7ef311c7 - as_bits(x));
    UNROLL
    for (int i = 0; i < 3; i++)
        r = fma(fma(-x, r, 1.0F), r, r);
    return r;
}

} // namespace pixfuse::gpu
