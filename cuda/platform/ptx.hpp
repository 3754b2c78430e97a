// The device primitives as PTX, for clang and nvcc alike. Include cuda/platform/device.hpp instead of this.
#pragma once

#include "cuda/abi/types.hpp"

#define DEVICE __attribute__((device)) __attribute__((always_inline)) inline
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

// Defines a module's kernel, which calls body(constants, params).
#define KERNEL(name, Constants, Params, body)                                                                          \
    extern "C" __attribute__((global)) __attribute__((launch_bounds(pixfuse::gpu::max_threads))) void name(            \
        const Params params)                                                                                           \
    {                                                                                                                  \
        body(pixfuse::gpu::load_constants<Constants>(), params);                                                       \
    }

extern __attribute__((shared)) __attribute__((aligned(16))) unsigned char shared_memory[];

namespace pixfuse::gpu {

template <int N>
struct alignas(N == 4   ? 16
               : N == 2 ? 8
                        : 4) Words {
    u32 word[N];

    DEVICE u32 &operator[](int i) { return word[i]; }
    DEVICE u32 operator[](int i) const { return word[i]; }
};

// ---- Constants: the loader puts a number in place of each SPEC_n, and folds it ----

template <int Begin, int End>
DEVICE void load_constant_words(int *words)
{
    if constexpr (End - Begin == 1) {
        asm("mov.u32 %0, SPEC_%1;" : "=r"(words[Begin]) : "n"(Begin));
    } else {
        load_constant_words<Begin, (Begin + End) / 2>(words);
        load_constant_words<(Begin + End) / 2, End>(words);
    }
}

template <class Constants>
DEVICE Constants load_constants()
{
    Constants constants;
    load_constant_words<0, sizeof constants / sizeof(int)>(reinterpret_cast<int *>(&constants));
    return constants;
}

// Registers that are indexed by what follows from the constants. The loader works each index out and names the
// register. There is one set of them, so only one RowRegisters may be live at a time. The emulator checks that.
class RowRegisters {
public:
    DEVICE u32 get(u32 word) const
    {
        u32 value;
        asm volatile("mov.b32 %0, WORD(%1);" : "=r"(value) : "r"(word));
        return value;
    }
    DEVICE void set(u32 word, u32 value) { asm volatile("mov.b32 WORD(%0), %1;" ::"r"(word), "r"(value)); }
};

// ---- Threads ----

#define SPECIAL_REGISTER(function, name)                                                                               \
    DEVICE int function()                                                                                              \
    {                                                                                                                  \
        int value;                                                                                                     \
        asm("mov.u32 %0, %%" name ";" : "=r"(value));                                                                  \
        return value;                                                                                                  \
    }
SPECIAL_REGISTER(block_index_x, "ctaid.x")
SPECIAL_REGISTER(block_index_y, "ctaid.y")
SPECIAL_REGISTER(block_index_z, "ctaid.z")
SPECIAL_REGISTER(thread_index, "tid.x")
#undef SPECIAL_REGISTER

template <class Body>
DEVICE void each_thread(Body body)
{
    body(thread_index());
}

template <class Body>
DEVICE void each_warp(Body body)
{
    body(int(u32(thread_index()) / warp_size));
}

template <class Body>
DEVICE void each_lane(Body body)
{
    body(int(u32(thread_index()) % warp_size));
}

DEVICE void barrier() { __syncthreads(); }

template <class T>
struct PerThread {
    T own;

    DEVICE T &operator[](int /*thread*/) { return own; }
    DEVICE const T &operator[](int /*thread*/) const { return own; }
};

template <class T>
using PerLane = PerThread<T>;

// ---- Memory. Addresses are aligned to the size of the access ----

// base + index * size, in the form that the driver makes one instruction of. It splits a mad.wide into three.
template <class Byte>
DEVICE Byte *address(Byte *base, int index, int size)
{
    Byte *at;
    i64 offset;
    asm("mul.wide.s32 %0, %1, %2;" : "=l"(offset) : "r"(index), "r"(size));
    asm("add.s64 %0, %1, %2;" : "=l"(at) : "l"(base), "l"(offset));
    return at;
}

#ifdef WRITES_WHAT_IT_READS
#define GLOBAL_LOAD "ld.global"
#else
#define GLOBAL_LOAD "ld.global.nc"
#endif

// From memory that no thread of this launch writes, unless the kernel defines that macro. Then a thread may write back
// what depends on its own load.
template <int N>
DEVICE Words<N> load(const u8 *at)
{
    Words<N> w;
    if constexpr (N == 4)
        asm(GLOBAL_LOAD ".v4.u32 {%0,%1,%2,%3}, [%4];" : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3]) : "l"(at));
    else if constexpr (N == 2)
        asm(GLOBAL_LOAD ".v2.u32 {%0,%1}, [%2];" : "=r"(w[0]), "=r"(w[1]) : "l"(at));
    else
        asm(GLOBAL_LOAD ".u32 %0, [%1];" : "=r"(w[0]) : "l"(at));
    return w;
}

template <int N>
DEVICE void store(u8 *at, const Words<N> &w)
{
    if constexpr (N == 4)
        asm volatile("st.global.v4.u32 [%0], {%1,%2,%3,%4};" ::"l"(at), "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3]));
    else if constexpr (N == 2)
        asm volatile("st.global.v2.u32 [%0], {%1,%2};" ::"l"(at), "r"(w[0]), "r"(w[1]));
    else
        asm volatile("st.global.u32 [%0], %1;" ::"l"(at), "r"(w[0]));
}

// Starts to bring a line into the L2 cache.
DEVICE void prefetch(const u8 *at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }

// Where launches overlap, a kernel waits for the one before it here, or at its start if it has no such call. Until then
// it may prefetch, and read the plan's tables. The instruction is only a mark for with_overlap() to find.
DEVICE void wait_for_source() { asm volatile("bar.warp.sync -1;" ::: "memory"); }

// These four keep their order, so a kernel may use them to change a picture in place.
DEVICE u32 load_u8(const u8 *at)
{
    u32 value;
    asm volatile("ld.global.u8 %0, [%1];" : "=r"(value) : "l"(at));
    return value;
}

DEVICE u32 load_u16(const u8 *at)
{
    u32 value;
    asm volatile("ld.global.u16 %0, [%1];" : "=r"(value) : "l"(at));
    return value;
}

DEVICE void store_u8(u8 *at, u32 value) { asm volatile("st.global.u8 [%0], %1;" ::"l"(at), "r"(value)); }
DEVICE void store_u16(u8 *at, u32 value) { asm volatile("st.global.u16 [%0], %1;" ::"l"(at), "r"(value)); }

// Atomically makes the int there at least `value`. Most threads find that it already is, and do not queue up.
DEVICE void raise_to(u8 *at, int value)
{
    int seen;
    asm volatile("ld.volatile.global.s32 %0, [%1];" : "=r"(seen) : "l"(at));
    if (value > seen)
        asm volatile("red.global.max.s32 [%0], %1;" ::"l"(at), "r"(value));
}

// These are atomic, and give what was there.
DEVICE u32 fetch_add(u8 *at, u32 value)
{
    asm volatile("atom.global.add.u32 %0, [%1], %0;" : "+r"(value) : "l"(at) : "memory");
    return value;
}

DEVICE u32 exchange(u8 *at, u32 value)
{
    asm volatile("atom.global.exch.b32 %0, [%1], %0;" : "+r"(value) : "l"(at) : "memory");
    return value;
}

// Other blocks see this thread's accesses before it earlier than those after it.
DEVICE void fence() { asm volatile("membar.gl;" ::: "memory"); }

DEVICE u32 load_surface(const u8 *surface, int x_bytes, int y)
{
    u32 value;
    asm volatile("suld.b.2d.b32.trap {%0}, [%1, {%2,%3}];" : "=r"(value) : "l"(surface), "r"(x_bytes), "r"(y));
    return value;
}

DEVICE void store_surface(u8 *surface, int x_bytes, int y, u32 value)
{
    asm volatile("sust.b.2d.b32.trap [%0, {%1,%2}], {%3};" ::"l"(surface), "r"(x_bytes), "r"(y), "r"(value));
}

// Shared memory is addressed in words. The driver folds `more` into the instruction if it is constant.
template <int Stride = 1>
DEVICE u32 shared_address(int index, int more)
{
    u32 base;
    asm("mov.u32 %0, shared_memory;" : "=r"(base) : "l"(shared_memory)); // the operand keeps the symbol declared
    u32 at;
    asm("mad.lo.s32 %0, %1, %2, %3;" : "=r"(at) : "r"(index), "n"(4 * Stride), "r"(base));
    return at + 4 * more;
}

// From word index * Stride + more.
template <int N, int Stride = 1>
DEVICE Words<N> load_shared(int index, int more = 0)
{
    const u32 at = shared_address<Stride>(index, more);
    Words<N> w;
    if constexpr (N == 4)
        asm volatile("ld.shared.v4.u32 {%0,%1,%2,%3}, [%4];"
                     : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])
                     : "r"(at));
    else if constexpr (N == 2)
        asm volatile("ld.shared.v2.u32 {%0,%1}, [%2];" : "=r"(w[0]), "=r"(w[1]) : "r"(at));
    else
        asm volatile("ld.shared.u32 %0, [%1];" : "=r"(w[0]) : "r"(at));
    return w;
}

template <int N>
DEVICE void store_shared(int word, const Words<N> &w, int more = 0)
{
    const u32 at = shared_address(word, more);
    if constexpr (N == 4)
        asm volatile("st.shared.v4.u32 [%0], {%1,%2,%3,%4};" ::"r"(at), "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3]));
    else if constexpr (N == 2)
        asm volatile("st.shared.v2.u32 [%0], {%1,%2};" ::"r"(at), "r"(w[0]), "r"(w[1]));
    else
        asm volatile("st.shared.u32 [%0], %1;" ::"r"(at), "r"(w[0]));
}

// This is atomic.
DEVICE void add_shared(int word, u32 value)
{
    asm volatile("red.shared.add.u32 [%0], %1;" ::"r"(shared_address(word, 0)), "r"(value));
}

DEVICE void store_shared_u8(int byte, u32 value)
{
    asm volatile("st.shared.u8 [%0], %1;" ::"r"(shared_address(0, 0) + byte), "r"(value));
}

// ---- Arithmetic. Each has one right answer, the same on every chip ----

#define UNARY(Out, function, In, instruction, out, in)                                                                 \
    DEVICE Out function(In a)                                                                                          \
    {                                                                                                                  \
        Out result;                                                                                                    \
        asm(instruction : "=" out(result) : in(a));                                                                    \
        return result;                                                                                                 \
    }
UNARY(float, saturate, float, "cvt.sat.f32.f32 %0, %1;", "f", "f") // to 0..1, and NaN to 0
UNARY(float, floor, float, "cvt.rmi.f32.f32 %0, %1;", "f", "f")
UNARY(int, round_to_int, float, "cvt.rni.s32.f32 %0, %1;", "r", "f") // ties to even
UNARY(float, sqrt, float, "sqrt.rn.f32 %0, %1;", "f", "f")
UNARY(float, half_to_float, u32, "{.reg .b16 h; cvt.u16.u32 h, %1; cvt.f32.f16 %0, h;}", "f", "r")
UNARY(u32, float_to_half, float, "{.reg .b16 h; cvt.rn.f16.f32 h, %1; cvt.u32.u16 %0, h;}", "r", "f")
#undef UNARY

#ifdef __NVCC__
DEVICE float as_float(u32 bits) { return __uint_as_float(bits); }
DEVICE u32 as_bits(float value) { return __float_as_uint(value); }
#else
DEVICE float as_float(u32 bits) { return __builtin_bit_cast(float, bits); }
DEVICE u32 as_bits(float value) { return __builtin_bit_cast(u32, value); }
#endif

DEVICE double as_double(u32 low, u32 high)
{
    double value;
    asm("mov.b64 %0, {%1,%2};" : "=d"(value) : "r"(low), "r"(high));
    return value;
}

DEVICE Words<2> as_words(double value)
{
    Words<2> words;
    asm("mov.b64 {%0,%1}, %2;" : "=r"(words[0]), "=r"(words[1]) : "d"(value));
    return words;
}

DEVICE float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
// Just c if a is zero, even if b is infinite or NaN.
DEVICE float fma_unless_zero(float a, float b, float c)
{
    asm("{.reg .pred p; setp.neu.f32 p, %1, 0f00000000; @p fma.rn.f32 %0, %1, %2, %0;}" : "+f"(c) : "f"(a), "f"(b));
    return c;
}
// Rounded towards +infinity.
DEVICE float multiply_up(float a, float b)
{
    float result;
    asm("mul.rp.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
    return result;
}
// 1 / x, correctly rounded, for x of 2^-100 to 2^100. This is the driver's own rcp.rn without its test of the range.
DEVICE float reciprocal(float x)
{
    float estimate;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
    return fma(fma(-x, estimate, 1.0F), estimate, estimate);
}
// Never give these two a negated integer: the driver may fuse three operands into one instruction, and lose the sign.
// tests/ptx/run checks that.
DEVICE int min(int a, int b) { return a < b ? a : b; }
DEVICE int max(int a, int b) { return a > b ? a : b; }
// |a - b| + sum
DEVICE int add_distance(int a, int b, int sum)
{
    asm("sad.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}
// Of a number and NaN, these give the number.
DEVICE float min(float a, float b) { return __builtin_fminf(a, b); }
DEVICE float max(float a, float b) { return __builtin_fmaxf(a, b); }

// The float whose bits are the largest, as signed or unsigned integers. An H100 has one instruction for it. If this
// used as_bits(), the driver would keep each float in two registers.
template <bool Signed>
DEVICE float largest_by_bits(float a, float b, float c)
{
    float result;
#define LARGEST(type)                                                                                                  \
    asm("{.reg .b32 x, y, z; mov.b32 x, %1; mov.b32 y, %2; mov.b32 z, %3;"                                             \
        " max." type " x, x, y; max." type " x, x, z; mov.b32 %0, x;}"                                                 \
        : "=f"(result)                                                                                                 \
        : "f"(a), "f"(b), "f"(c))
    if constexpr (Signed)
        LARGEST("s32");
    else
        LARGEST("u32");
#undef LARGEST
    return result;
}

// Rounds fraction * top to the nearest integer, ties to even. A denormal's bits count its value, so one product does
// it.
DEVICE u32 round_product(float fraction, u32 top) { return as_bits(fraction * as_float(top)); }

// Byte i of the result is the byte of (high:low) that nibble i of `selector` names, 0 to 7.
DEVICE u32 permute(u32 low, u32 high, u32 selector)
{
    u32 result;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(selector));
    return result;
}

// (word & mask) | bits. Given two constants, the driver would make two instructions of that.
DEVICE u32 mask_and_set(u32 word, u32 mask, u32 bits)
{
    u32 result;
    asm("lop3.b32 %0, %1, %2, %3, 0xea;" : "=r"(result) : "r"(word), "r"(mask), "r"(bits));
    return result;
}

// The low word of (high:low) >> bits, for bits below 32.
DEVICE u32 funnel_shift(u32 low, u32 high, u32 bits)
{
    u32 result;
    asm("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(bits));
    return result;
}

// sum + the dot product of four bytes with four bytes.
template <bool SignedA, bool SignedB>
DEVICE u32 dot_bytes(u32 a, u32 b, u32 sum)
{
    if constexpr (SignedA)
        asm("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    else if constexpr (SignedB)
        asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    else
        asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

// ---- Whole warps ----

// Word `i` of another lane's value. Every lane must take part.
template <int N>
DEVICE u32 from_lane(const PerLane<Words<N>> &value, int i, int lane)
{
    u32 result;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(result) : "r"(value.own[i]), "r"(lane));
    return result;
}

// c += a * b on a tensor core. cuda/platform/product.hpp has the sizes and the layout. It needs sm_75.
template <bool SignedA, bool SignedB, bool Short>
DEVICE void tensor_product(PerLane<Words<4>> &c, const PerLane<Words<4>> &a, const PerLane<Words<2>> &b)
{
#if __CUDA_ARCH__ < 800
#define PRODUCT(types)                                                                                                 \
    UNROLL for (int i = 0; i < (Short ? 2 : 4); i++) asm volatile(                                                     \
        "mma.sync.aligned.m8n8k16.row.col.s32." types ".s32 {%0,%1},{%2},{%3},{%0,%1};" : "+r"(c.own[i % 2 * 2]),      \
        "+r"(c.own[i % 2 * 2 + 1]) : "r"(a.own[i]), "r"(b.own[i / 2]))
#else
#define PRODUCT(types)                                                                                                 \
    if constexpr (Short)                                                                                               \
        asm volatile("mma.sync.aligned.m16n8k16.row.col.s32." types ".s32 {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};"   \
                     : "+r"(c.own[0]), "+r"(c.own[1]), "+r"(c.own[2]), "+r"(c.own[3])                                  \
                     : "r"(a.own[0]), "r"(a.own[1]), "r"(b.own[0]));                                                   \
    else                                                                                                               \
        asm volatile("mma.sync.aligned.m16n8k32.row.col.s32." types ".s32 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},"        \
                     "{%0,%1,%2,%3};"                                                                                  \
                     : "+r"(c.own[0]), "+r"(c.own[1]), "+r"(c.own[2]), "+r"(c.own[3])                                  \
                     : "r"(a.own[0]), "r"(a.own[1]), "r"(a.own[2]), "r"(a.own[3]), "r"(b.own[0]), "r"(b.own[1]))
#endif
    if constexpr (SignedA) {
        PRODUCT("s8.u8");
    } else if constexpr (SignedB) {
        PRODUCT("u8.s8");
    } else {
        PRODUCT("u8.u8");
    }
#undef PRODUCT
}

} // namespace pixfuse::gpu
