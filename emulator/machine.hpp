// What the emulated driver and the kernels, compiled for the CPU, know of each other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace pixfuse::emulator {

// The block that this thread is running. The driver sets it before each call of a kernel.
struct Block {
    std::span<const int> constants; // from the module's first line, "// constants: 1 2 3"
    int index[3];
    int threads;                 // blocks are one-dimensional
    std::span<std::byte> shared; // 16-byte aligned, and filled with junk
};
extern thread_local Block block;

// Runs one whole block. Every kernel takes one parameter struct.
using Kernel = void (*)(const void *params);

// Provided by the kernels' side. Null if there is no such kernel.
Kernel find_kernel(std::string_view name);

// Provided by the driver's side. Each throws on a fault, which fails the launch as it would on a GPU.
[[noreturn]] void fault(const char *what);
void check_read(const void *address, std::size_t bytes);
void check_write(const void *address, std::size_t bytes);
std::uint32_t &surface_word(std::uint64_t surface, int x_bytes, int y);

} // namespace pixfuse::emulator
