// The CPU twins of the primitives in cuda/platform/ptx.hpp, which says what each one does.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "cuda/abi/types.hpp"
#include "emulator/machine.hpp"

#define DEVICE inline
#define UNROLL
#define ROLLED

// One build of a kernel serves all of its modules, so what they fix with a macro is looked up here.
#define TENSOR_CORES pixfuse::emulator::tensor_cores

#define KERNEL(name, Constants, Params, body) KERNEL_NAMED(name, Constants, Params, body)
#define KERNEL_NAMED(name, Constants, Params, body)                                                                    \
    __attribute__((noinline)) static void run_##name(const void *params)                                               \
    {                                                                                                                  \
        (body)(pixfuse::gpu::load_constants<Constants>(), *static_cast<const Params *>(params));                       \
    }                                                                                                                  \
    static const auto registered_##name = pixfuse::emulator::Registration::of<run_##name>(#name);

namespace pixfuse::emulator {

extern thread_local constinit bool tensor_cores;

// Makes a kernel known to find_kernel, under the names that ptx/meson.build gives its modules.
struct Registration {
    Registration(const char *name, Kernel usual, Kernel dp4a) noexcept;

    template <Kernel Body, bool TensorCores>
    static void run(const void *params)
    {
        tensor_cores = TensorCores;
        Body(params);
    }

    template <Kernel Body>
    static Registration of(const char *name) noexcept
    {
        return {name, run<Body, true>, run<Body, false>};
    }

    std::string_view name;
    Kernel usual, dp4a;
    const Registration *next;
};

} // namespace pixfuse::emulator

namespace pixfuse::gpu {

template <int N>
using Words = std::array<u32, N>;

template <class Constants>
Constants load_constants()
{
    if (emulator::block.constants.size_bytes() != sizeof(Constants))
        emulator::fault("the module lists the wrong number of constants");
    Constants constants;
    std::memcpy(&constants, emulator::block.constants.data(), sizeof constants);
    return constants;
}

// The GPU has one set of registers for all rows, so a second live one is a fault, and none can be copied.
class RowRegisters {
public:
    RowRegisters()
    {
        if (std::exchange(in_use_, true))
            emulator::fault("two RowRegisters are live at once, and on a GPU they would share their registers");
        words_.fill(~0U); // on the GPU a new row holds whatever the last one left
    }
    RowRegisters(RowRegisters &&other) noexcept : words_(other.words_), owns_(std::exchange(other.owns_, false)) {}
    ~RowRegisters()
    {
        if (owns_)
            in_use_ = false;
    }

    u32 get(u32 word) const { return words_.at(word); }
    void set(u32 word, u32 value) { words_.at(word) = value; }

private:
    static inline thread_local constinit bool in_use_ = false;

    std::array<u32, row_register_count> words_;
    bool owns_ = true;
};

inline int block_index_x() { return emulator::block.index[0]; }
inline int block_index_y() { return emulator::block.index[1]; }
inline int block_index_z() { return emulator::block.index[2]; }

template <class Body>
void each_thread(Body body)
{
    for (int thread = 0, count = emulator::block.threads; thread < count; thread++)
        body(thread);
}

template <class Body>
void each_warp(Body body)
{
    for (int warp = 0, count = emulator::block.threads / warp_size; warp < count; warp++)
        body(warp);
}

template <class Body>
void each_lane(Body body)
{
    for (int lane = 0; lane < warp_size; lane++)
        body(lane);
}

inline void barrier() {}

template <class T>
using PerThread = std::array<T, max_threads>;
template <class T>
using PerLane = std::array<T, warp_size>;

template <class Byte>
Byte *address(Byte *base, int index, int size)
{
    return base + i64(index) * size;
}

template <class T>
T load_checked(const u8 *at)
{
    if (reinterpret_cast<std::uintptr_t>(at) % sizeof(T))
        emulator::fault("misaligned load");
    emulator::check_read(at, sizeof(T));
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

template <class T>
void store_checked(u8 *at, const T &value)
{
    if (reinterpret_cast<std::uintptr_t>(at) % sizeof(T))
        emulator::fault("misaligned store");
    emulator::check_write(at, sizeof(T));
    std::memcpy(at, &value, sizeof value);
}

template <int N>
Words<N> load(const u8 *at)
{
    return load_checked<Words<N>>(at);
}

template <int N>
void store(u8 *at, const Words<N> &words)
{
    store_checked(at, words);
}

inline u32 load_u8(const u8 *at) { return load_checked<u8>(at); }
inline void prefetch(const u8 *at) { load_u8(at); }
inline void wait_for_source() {}
inline u32 load_u16(const u8 *at) { return load_checked<std::uint16_t>(at); }
inline void store_u8(u8 *at, u32 value) { store_checked(at, u8(value)); }
inline void store_u16(u8 *at, u32 value) { store_checked(at, std::uint16_t(value)); }
inline void raise_to(u8 *at, int value) { store_checked(at, std::max(load_checked<int>(at), value)); }

inline u32 exchange(u8 *at, u32 value)
{
    const u32 old = load_checked<u32>(at);
    store_checked(at, value);
    return old;
}

inline u32 fetch_add(u8 *at, u32 value) { return exchange(at, load_checked<u32>(at) + value); }
inline void fence() {}

inline u32 load_surface(const u8 *surface, int x_bytes, int y)
{
    return emulator::surface_word(reinterpret_cast<std::uintptr_t>(surface), x_bytes, y);
}

inline void store_surface(u8 *surface, int x_bytes, int y, u32 value)
{
    emulator::surface_word(reinterpret_cast<std::uintptr_t>(surface), x_bytes, y) = value;
}

inline std::byte *shared_words(int word, int count)
{
    const std::span<std::byte> shared = emulator::block.shared;
    if (word < 0 || word % count || std::size_t(word + count) * 4 > shared.size())
        emulator::fault("shared memory access out of bounds or misaligned");
    return &shared[std::size_t(word) * 4];
}

template <int N, int Stride = 1>
Words<N> load_shared(int index, int more = 0)
{
    Words<N> words;
    std::memcpy(words.data(), shared_words(index * Stride + more, N), sizeof words);
    return words;
}

template <int N>
void store_shared(int word, const Words<N> &words, int more = 0)
{
    std::memcpy(shared_words(word + more, N), words.data(), sizeof words);
}

inline void add_shared(int word, u32 value) { store_shared<1>(word, {{load_shared<1>(word)[0] + value}}); }

inline void store_shared_u8(int byte, u32 value) { shared_words(byte >> 2, 1)[byte & 3] = std::byte(value); }

inline float as_float(u32 bits) { return std::bit_cast<float>(bits); }
inline u32 as_bits(float value) { return std::bit_cast<u32>(value); }
inline double as_double(u32 low, u32 high) { return std::bit_cast<double>(Words<2>{low, high}); }
inline Words<2> as_words(double value) { return std::bit_cast<Words<2>>(value); }
inline float saturate(float a) { return a > 0 ? std::min(a, 1.0F) : 0.0F; }
inline float floor(float a) { return std::floor(a); }
inline int round_to_int(float a) { return int(std::lrint(a)); }
inline float sqrt(float a) { return std::sqrt(a); }
inline float fma(float a, float b, float c) { return std::fma(a, b, c); }
inline float fma_unless_zero(float a, float b, float c) { return a == 0 ? c : std::fma(a, b, c); }
inline float reciprocal(float x) { return 1 / x; }
inline int min(int a, int b) { return std::min(a, b); }
inline int max(int a, int b) { return std::max(a, b); }
inline int add_distance(int a, int b, int sum) { return std::abs(a - b) + sum; }
// The GPU puts -0 below +0.
inline float min(float a, float b) { return a < b || std::isnan(b) || (a == b && std::signbit(a)) ? a : b; }
inline float max(float a, float b) { return a > b || std::isnan(b) || (a == b && std::signbit(b)) ? a : b; }
template <bool Signed>
float largest_by_bits(float a, float b, float c)
{
    using Bits = std::conditional_t<Signed, int, u32>;
    return std::bit_cast<float>(std::max({std::bit_cast<Bits>(a), std::bit_cast<Bits>(b), std::bit_cast<Bits>(c)}));
}

inline float multiply_up(float a, float b)
{
    const float nearest = a * b;
    return nearest < double(a) * b ? std::nextafter(nearest, INFINITY) : nearest;
}

inline float half_to_float(u32 half)
{
    const int exponent = int(half >> 10 & 31);
    const u32 fraction = half & 1023;
    const float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                                      : std::ldexp(float(fraction | (exponent ? 1024 : 0)), max(exponent, 1) - 25);
    return half & 0x8000 ? -size : size;
}

inline u32 float_to_half(float value)
{
    if (std::isnan(value))
        return 0x7fff;
    const float size = std::min(std::fabs(value), 65536.0F);
    const int exponent = std::ilogb(std::max(size, 0x1p-14F));
    const auto steps = u32(std::lrint(std::ldexp(size, 10 - exponent)));
    return (as_bits(value) >> 16 & 0x8000) | ((u32(exponent + 14) << 10) + steps);
}

// Adding 2^52 rounds the exact product to an integer, ties to even.
inline u32 round_product(float fraction, u32 top) { return u32(std::bit_cast<u64>(double(fraction) * top + 0x1p52)); }

inline u32 permute(u32 low, u32 high, u32 selector)
{
    const u64 bytes = u64(high) << 32 | low;
    const auto pick = [&](int i) { return u32(bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i; };
    return pick(0) | pick(1) | pick(2) | pick(3);
}

inline u32 mask_and_set(u32 word, u32 mask, u32 bits) { return (word & mask) | bits; }
inline u32 funnel_shift(u32 low, u32 high, u32 bits) { return u32((u64(high) << 32 | low) >> bits); }

template <bool Signed>
std::int16_t byte_of(u32 word, int i)
{
    return std::conditional_t<Signed, std::int8_t, u8>(word >> 8 * i);
}

template <bool SignedA, bool SignedB>
u32 dot_bytes(u32 a, u32 b, u32 sum)
{
    for (int i = 0; i < 4; i++)
        sum += byte_of<SignedA>(a, i) * byte_of<SignedB>(b, i);
    return sum;
}

template <int N>
u32 from_lane(const PerLane<Words<N>> &value, int i, int lane)
{
    return value[lane][i];
}

// Unpacks whole matrices, by the PTX manual's fragment layout for mma.m16n8k32, and multiplies them.
// Sanitizers would make it ten times slower, and it touches nothing but its arguments.
template <bool SignedA, bool SignedB, bool Short>
__attribute__((no_sanitize("address", "undefined", "thread"))) void
tensor_product(PerLane<Words<4>> &c, const PerLane<Words<4>> &a, const PerLane<Words<2>> &b)
{
    const auto *a_bytes = reinterpret_cast<const std::conditional_t<SignedA, std::int8_t, u8> *>(&a);
    const auto *b_bytes = reinterpret_cast<const std::conditional_t<SignedB, std::int8_t, u8> *>(&b);
    auto *sums = reinterpret_cast<u32 *>(&c);
    std::int16_t rows[16][32];
    std::int16_t columns[8][32];
    for (int lane = 0; lane < warp_size; lane++)
        for (int i = 0; i < 8; i++) {
            const int k = lane % 4 * 4 + i / 4 * 16 + i % 4;
            rows[lane / 4][k] = a_bytes[lane * 16 + i / 4 * 8 + i % 4];
            rows[lane / 4 + 8][k] = a_bytes[lane * 16 + i / 4 * 8 + 4 + i % 4];
            columns[lane / 4][k] = b_bytes[lane * 8 + i];
        }
    for (int row = 0; row < 16; row++)
        for (int column = 0; column < 8; column++) {
            int sum = 0;
            for (int k = 0; k < (Short ? 16 : 32); k++)
                sum += rows[row][k] * columns[column][k];
            sums[(row % 8 * 4 + column / 2) * 4 + row / 8 * 2 + column % 2] += sum;
        }
}

} // namespace pixfuse::gpu
