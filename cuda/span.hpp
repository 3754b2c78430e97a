// Moves spans between memory and registers, and samples in and out of spans.
//
// Arrays here are indexed by constants that the compiler does not know. It puts them on the stack, and the driver,
// which does know, moves them back into registers. So loops over them are unrolled to a fixed maximum.
#pragma once

#include "cuda/device.hpp"
#include "cuda/params.hpp"

// A rich module adds the stages that few plans need, and takes longer to load.
#ifndef RICH
#define RICH 1
#endif

namespace pixfuse::gpu {

struct Span {
    u32 word[span_words];
};

// Values by channel, row and column. Subsampled chroma uses the first rows and columns.
struct Unit {
    float value[4][unit_height][unit_width];
};

DEVICE bool is_chroma(int channel) { return channel == 1 || channel == 2; }
DEVICE int first_word(int plane) { return plane ? first_plane_words + (plane - 1) * other_plane_words : 0; }
DEVICE u8 *row_of(const Picture &picture, int plane, int y)
{
    return picture.data[plane] + i64(y) * picture.pitch[plane];
}
DEVICE int surface_row(const Picture &picture, int y) { return picture.surface.top + y * picture.surface.row_step; }

template <int N>
struct Width {
    static constexpr int words = N;
};

// Calls body(width, first word) for each access of an aligned span, as wide as its size allows.
template <int MaxWords, class Body>
DEVICE void each_vector(int bytes, Body body)
{
    if (bytes % 16 == 0) {
        UNROLL
        for (int i = 0; i + 4 <= MaxWords; i += 4)
            if (4 * i < bytes)
                body(Width<4>{}, i);
    } else if (bytes % 8 == 0) {
        UNROLL
        for (int i = 0; i + 2 <= min(MaxWords, 6); i += 2)
            if (4 * i < bytes)
                body(Width<2>{}, i);
    } else {
        body(Width<1>{}, 0);
    }
}

// Loads `bytes` bytes, of which the row has `left` (at least one). The rest are junk.
template <int MaxWords>
DEVICE void load_words(u32 *words, const u8 *at, int bytes, int left, bool aligned)
{
    if (aligned) {
        each_vector<MaxWords>(bytes, [&](auto width, int first) {
            constexpr int n = decltype(width)::words;
            const Words<n> loaded = load<n>(first == 0 || 4 * first < left ? at + 4 * first : at);
            UNROLL
            for (int i = 0; i < n; i++)
                words[first + i] = loaded[i];
        });
        return;
    }
    const int skew = int(reinterpret_cast<u64>(at) % 4);
    const int end = skew + min(bytes, left);
    u32 low = load<1>(at - skew)[0];
    UNROLL
    for (int i = 1; i <= MaxWords; i++) {
        const u32 high = 4 * i <= bytes && 4 * i < end ? load<1>(at - skew + 4 * i)[0] : 0;
        words[i - 1] = funnel_shift(low, high, 8 * skew);
        low = high;
    }
}

template <int MaxWords>
DEVICE void load_plane(Span &span, const Layout &layout, const Picture &picture, int plane, int unit_x, int y)
{
    const int bytes = layout.span_bytes[plane];
    if (!bytes)
        return;
    const int x = unit_x * bytes;
    const int left = picture.row_bytes[plane] - x;
    u32 *words = span.word + first_word(plane);
    if (RICH && plane == 0 && layout.surface) {
        UNROLL
        for (int i = 0; i < unit_width; i++)
            words[i] = load_surface(picture.data[0], picture.surface.left_bytes + x + min(4 * i, left - 4),
                                    surface_row(picture, y));
    } else {
        load_words<MaxWords>(words, row_of(picture, plane, y) + x, bytes, left, layout.aligned);
    }
}

// Stores exactly the bytes that lie within the row. It uses up the span.
template <int MaxWords>
DEVICE void store_plane(Span &span, const Layout &layout, const Picture &picture, int plane, int unit_x, int y)
{
    const int bytes = layout.span_bytes[plane];
    if (!bytes)
        return;
    const int x = unit_x * bytes;
    const int count = min(picture.row_bytes[plane] - x, bytes);
    u32 *words = span.word + first_word(plane);
    u8 *at = row_of(picture, plane, y) + x;
    if (layout.aligned && count == bytes) {
        each_vector<MaxWords>(bytes, [&](auto width, int first) {
            constexpr int n = decltype(width)::words;
            Words<n> vector;
            UNROLL
            for (int i = 0; i < n; i++)
                vector[i] = words[first + i];
            store<n>(at + 4 * first, vector);
        });
        return;
    }
    ROLLED
    for (int done = 0; done < count; done += 4) {
        if (RICH && plane == 0 && layout.surface) {
            store_surface(picture.data[0], x + done, surface_row(picture, y), words[0]);
        } else if (reinterpret_cast<u64>(at) % 4 == 0 && done + 4 <= count) {
            store<1>(at + done, {words[0]});
        } else {
            UNROLL
            for (int i = 0; i < 4; i++)
                if (done + i < count)
                    store_u8(at + done + i, words[0] >> 8 * i);
        }
        UNROLL
        for (int i = 1; i < MaxWords; i++)
            words[i - 1] = 4 * i < bytes ? words[i] : 0;
    }
}

DEVICE u32 bit_of(const Channel &channel, int i)
{
    return 32 * first_word(channel.plane) + channel.offset_bits + i * channel.step_bits;
}

// An integer field as a float: under the exponent of 2^23, a float's low bits count in ones.
DEVICE float code_value(u32 word, u32 shift, int bits)
{
    constexpr u32 two_to_23 = 0x4b000000;
    const u32 selector = (bits == 8 ? 0x7440 : 0x7410 + 0x10 * (shift / 8)) + shift / 8;
    const u32 biased =
        bits % 8 == 0 ? permute(word, two_to_23, selector) : (word >> shift & ((1U << bits) - 1)) | two_to_23;
    return as_float(biased) - as_float(two_to_23);
}

DEVICE float rgb210_value(u32 word, u32 shift, int bits)
{
    if (bits == 1)
        return word >> shift ? 255.0F : 0.0F;
    // Stored rotated left by two, so the low two bits are the sign and the overflow.
    const u32 field = word >> shift;
    return field & 2 ? 0.0F : field & 1 ? 255.0F : float(field >> 2 & 255);
}

// A row of one channel, as codes or floats.
DEVICE void unpack(float *values, const Span &span, const Layout &layout, int c)
{
    const Channel &channel = layout.channel[c];
    UNROLL
    for (int i = 0; i < unit_width; i++) {
        const u32 bit = bit_of(channel, i);
        const u32 word = span.word[bit / 32];
        if (layout.kind == float_samples)
            values[i] = channel.bits == 32 ? as_float(word) : half_to_float(word >> bit % 32);
        else if (RICH && layout.kind == rgb210_samples)
            values[i] = rgb210_value(word, bit % 32, channel.bits);
        else
            values[i] = code_value(word, bit % 32, channel.bits);
    }
}

// One integer sample, straight from memory.
DEVICE float load_sample(const Layout &layout, const Channel &channel, const Picture &picture, int x, int y)
{
    const u8 *at = row_of(picture, channel.plane, y) + (x * (channel.step_bits / 8) + channel.offset_bits / 8);
    const u32 word = channel.bits == 8 ? load_u8(at)
                     : layout.aligned  ? load_u16(at)
                                       : load_u8(at) | load_u8(at + 1) << 8;
    return code_value(word, channel.offset_bits % 8, channel.bits);
}

} // namespace pixfuse::gpu
