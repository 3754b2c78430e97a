// The format table: where each sample of each pixel format lies.
#pragma once

#include <array>
#include <cstddef>

#include "pixfuse.h"

namespace pixfuse {

enum class Model { yuv, gray, rgb, bayer };

// Channels are Y, U, V or R, G, B, and then alpha. Gray and Bayer have channel 0 alone.
constexpr int alpha_channel = 3;

struct Component {
    int plane = 0;
    int offset_bits = 0; // of the row's first sample, counted from the low bit of its first byte
    int step_bits = 0;   // from one sample to the next
    int bits = 0;        // 0 if the format lacks it
};

struct Format {
    enum Trait : unsigned {
        floating = 1,   // 16- or 32-bit floats
        padded = 2,     // channel 3 is padding, not alpha
        full_range = 4, // yuvj
        surface = 8,
        rgb210 = 16,  // signed 10-bit fields on the 8-bit scale
        rotated = 32, // those fields are stored rotated left by two bits
        bfloat = 64,  // the floats are bfloat16
    };

    pixfuse_format id;
    const char *name;
    Model model;
    int sub_x, sub_y; // log2 of chroma subsampling
    std::array<Component, 4> components;
    unsigned traits = 0;
    int red_site = 0; // Bayer: x + 2 y of red in a 2x2 block

    bool is(Trait trait) const { return traits & trait; }
    bool is_rgb() const { return model == Model::rgb || model == Model::bayer; }
    bool is_chroma(int channel) const { return model == Model::yuv && (channel == 1 || channel == 2); }
    bool has_alpha() const { return components[alpha_channel].bits && !is(padded); }
    // Whether its samples are unsigned integers in memory, with every colour at each pixel.
    bool has_plain_codes() const { return model != Model::bayer && !is(floating) && !is(surface) && !is(rgb210); }
    int depth() const { return is(rgb210) ? 8 : components[0].bits; }
    int shift_x(int channel) const { return is_chroma(channel) ? sub_x : 0; }
    int shift_y(int channel) const { return is_chroma(channel) ? sub_y : 0; }

    int planes() const;
    int channels_in(int plane) const;
    std::size_t row_bytes(int plane, int width) const;
    int rows(int plane, int height) const;
    double bytes_per_pixel() const;
};

// Null for a value that is not a format.
const Format *find_format(pixfuse_format id);
// Refuses a value that is not a format.
const Format &format_of(pixfuse_format id);

constexpr int ceil_shift(int value, int shift) { return (value + (1 << shift) - 1) >> shift; }

} // namespace pixfuse
