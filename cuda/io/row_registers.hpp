// Moves a pixel block's rows between memory and registers, and samples in and out of those registers.
#pragma once

#include "cuda/abi/params.hpp"
#include "cuda/platform/device.hpp"

namespace pixfuse::gpu {

// Values by channel, row and column. Subsampled chroma uses the first rows and columns.
template <int Columns>
struct Pixels {
    float value[4][block_height][Columns];
};

using PixelBlock = Pixels<block_width>;

DEVICE bool is_chroma(int channel) { return channel == 1 || channel == 2; }
DEVICE int first_word(int plane) { return plane ? first_plane_words + (plane - 1) * other_plane_words : 0; }
DEVICE u8 *row_of(const Picture &picture, int plane, int y)
{
    return address(picture.data[plane], y, picture.pitch[plane]);
}
DEVICE u8 *block_row_address(const Picture &picture, int plane, int block_x, int bytes, int y)
{
    return address(picture.data[plane] + u32(block_x * bytes), y, picture.pitch[plane]);
}
DEVICE int surface_row(const Picture &picture, int y) { return picture.surface.top + y * picture.surface.row_step; }

template <int N>
struct Width {
    static constexpr int words = N;
};

// Calls body(width, first word) for each access of an aligned row, as wide as its size allows.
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
        if constexpr (MaxWords >= 3)
            if (bytes == 12) {
                body(Width<1>{}, 1);
                body(Width<1>{}, 2);
            }
    }
}

// Loads `bytes` bytes, of which the row has `left` (at least one). The rest are junk.
template <int MaxWords, class Put>
DEVICE void load_words(const u8 *at, int bytes, int left, bool aligned, Put put)
{
    if (aligned) {
        each_vector<MaxWords>(bytes, [&](auto width, int first) {
            constexpr int n = decltype(width)::words;
            const Words<n> loaded = load<n>(first == 0 || 4 * first < left ? at + 4 * first : at);
            UNROLL
            for (int i = 0; i < n; i++)
                put(first + i, loaded[i]);
        });
        return;
    }
    const int skew = int(reinterpret_cast<u64>(at) % 4);
    const int end = skew + left;
    // A word that the row ends within is put together from bytes, since the allocation may end there too.
    u32 tail = 0;
    UNROLL
    for (int i = 0; i < 3; i++)
        if (i < end % 4 && left < bytes + 3)
            tail |= load_u8(at + left - end % 4 + i) << 8 * i;
    const auto word = [&](int i) {
        return 4 * i + 4 <= end && 4 * i < skew + bytes ? load<1>(at - skew + 4 * i)[0] : tail;
    };
    u32 low = word(0);
    UNROLL
    for (int i = 1; i <= MaxWords; i++) {
        const u32 high = 4 * i <= bytes ? word(i) : 0;
        put(i - 1, funnel_shift(low, high, 8 * skew));
        low = high;
    }
}

// A block may have fewer `Columns` than a pixel block. This is the size of its row in one plane.
template <int Columns>
DEVICE int row_bytes_of(const Layout &layout, int plane)
{
    return int(u32(layout.block_row_bytes[plane]) / (block_width / Columns));
}

// `block_x` counts blocks of that width.
template <int MaxWords, int Columns = block_width>
DEVICE void load_plane(RowRegisters &regs, const Layout &layout, const Picture &picture, int plane, int block_x, int y)
{
    constexpr int parts = block_width / Columns;
    const int bytes = row_bytes_of<Columns>(layout, plane);
    if (!bytes)
        return;
    const int x = block_x * bytes;
    const int left = picture.row_bytes[plane] - x;
    const auto put = [&](int i, u32 word) { regs.set(first_word(plane) + i, word); };
    if (plane == 0 && layout.surface) {
        UNROLL
        for (int i = 0; i < Columns; i++)
            put(i, load_surface(picture.data[0], picture.surface.left_bytes + x + min(4 * i, left - 4),
                                surface_row(picture, y)));
        return;
    }
    const u8 *at = block_row_address(picture, plane, block_x, bytes, y);
    if (parts > 1 && bytes == 2)
        put(0, layout.aligned ? load_u16(at) : load_u8(at) | load_u8(at + (left > 1)) << 8);
    else
        load_words<MaxWords / parts>(at, bytes, left, layout.aligned, put);
}

template <int MaxWords = first_plane_words, int Columns = block_width>
DEVICE RowRegisters load_row(const Layout &layout, const Picture &picture, int block_x, int y)
{
    RowRegisters regs;
    load_plane<MaxWords, Columns>(regs, layout, picture, 0, block_x, y);
    UNROLL
    for (int plane = 1; plane < 4; plane++)
        if (!(layout.sub_y && is_chroma(plane)))
            load_plane<other_plane_words, Columns>(regs, layout, picture, plane, block_x, y);
    return regs;
}

// Stores exactly the bytes that lie within the row. They are those of the registers from `word` of the plane on, and
// `index` counts pieces of their size.
template <int MaxWords>
DEVICE void store_piece(const RowRegisters &regs, const Layout &layout, const Picture &picture, int plane, int word,
                        int bytes, int index, int y)
{
    if (!bytes)
        return;
    const int x = index * bytes;
    const int count = min(picture.row_bytes[plane] - x, bytes);
    u32 words[MaxWords];
    UNROLL
    for (int i = 0; i < MaxWords; i++)
        words[i] = regs.get(first_word(plane) + word + i);
    u8 *at = block_row_address(picture, plane, index, bytes, y);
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
        if (plane == 0 && layout.surface) {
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

// Integers become floats in a cheaper way than by conversion: under the exponent of 2^23, the low bits count in ones.
constexpr u32 two_to_23 = 0x4b000000;

// A field stays where it lies in its half of the word, under an exponent that makes its lowest bit count one.
DEVICE float field_value(u32 word, u32 shift, int bits)
{
    const u32 moved = shift + bits > 23 ? min(int(shift), 16) : 0;
    const u32 bias = two_to_23 - ((shift - moved) << 23);
    return as_float(mask_and_set(word >> moved, ((1U << bits) - 1) << (shift - moved), bias)) - as_float(bias);
}

// For a field of one or two whole bytes, which saves the shift.
DEVICE float byte_value(u32 word, u32 shift, int bits)
{
    const u32 selector = bits == 8 ? 0x7440 + shift / 8 : 0x7410 + 0x11 * (shift / 8);
    return as_float(permute(word, two_to_23, selector)) - as_float(two_to_23);
}

DEVICE float rgb210_value(u32 word, u32 shift, int bits, bool rotated)
{
    if (bits == 1)
        return word >> shift ? 255.0F : 0.0F;
    // A field's top two bits are the sign and the overflow. Rotation puts them below the other eight.
    const u32 top = word >> (shift + (rotated ? 0 : 8));
    const u32 code = word >> (shift + (rotated ? 2 : 0));
    return top & 2 ? 0.0F : top & 1 ? 255.0F : float(code & 255);
}

// A bfloat16 is the upper half of a float.
DEVICE float short_float_value(const Layout &layout, u32 bits)
{
    return layout.bfloat ? as_float(bits << 16) : half_to_float(bits);
}

// Both round ties to even.
DEVICE u32 short_float_bits(const Layout &layout, float value)
{
    const u32 bits = as_bits(value);
    return !layout.bfloat ? float_to_half(value) : value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// A row of one channel, as codes or floats. Chroma is always codes, so it need not ask for `AnyKind`.
template <int Count, bool AnyKind>
DEVICE void unpack(float *values, const RowRegisters &regs, const Layout &layout, int c)
{
    const Channel &channel = layout.channel[c];
    u32 words[Count];
    UNROLL
    for (int i = 0; i < Count; i++)
        words[i] = regs.get(bit_of(channel, i) / 32);
    const auto each_sample = [&](auto decode) {
        UNROLL
        for (int i = 0; i < Count; i++)
            values[i] = decode(words[i], bit_of(channel, i) % 32);
    };
    if (AnyKind && layout.kind == float_samples && channel.bits == 32)
        each_sample([](u32 word, u32) { return as_float(word); });
    else if (AnyKind && layout.kind == float_samples)
        each_sample([&](u32 word, u32 shift) { return short_float_value(layout, word >> shift); });
    else if (AnyKind && layout.kind != integer_samples)
        each_sample([&](u32 word, u32 shift) {
            return rgb210_value(word, shift, channel.bits, layout.kind == rotated_rgb210_samples);
        });
    else if (channel.bits % 8)
        each_sample([&](u32 word, u32 shift) { return field_value(word, shift, channel.bits); });
    else
        each_sample([&](u32 word, u32 shift) { return byte_value(word, shift, channel.bits); });
}

DEVICE const u8 *sample_address(const Channel &channel, const Picture &picture, int x, int y)
{
    // A batch has its picture in registers, which cannot be indexed.
    const u8 *data = picture.data[0];
    int pitch = picture.pitch[0];
    UNROLL
    for (int plane = 1; plane < 4; plane++) {
        const u8 *own_data = picture.data[plane];
        const int own_pitch = picture.pitch[plane];
        data = channel.plane == plane ? own_data : data;
        pitch = channel.plane == plane ? own_pitch : pitch;
    }
    return address(data, y, pitch) + (x * (channel.step_bits / 8) + channel.offset_bits / 8);
}

// One integer sample, straight from memory.
DEVICE float load_sample(const Layout &layout, const Channel &channel, const Picture &picture, int x, int y)
{
    const u8 *at = sample_address(channel, picture, x, y);
    const u32 word = channel.bits == 8 ? load_u8(at)
                     : layout.aligned  ? load_u16(at)
                                       : load_u8(at) | load_u8(at + 1) << 8;
    return field_value(word, channel.offset_bits % 8, channel.bits);
}

} // namespace pixfuse::gpu
