// What the host tells the scaling kernels. Constants are fixed when a kernel is loaded, and params come with each
// launch.
#pragma once

#include "cuda/abi/staging.hpp"
#include "cuda/abi/tiling.hpp"
#include "cuda/abi/weights.hpp"

namespace pixfuse::gpu {

// The divisors of BT.2020's constant-luminance differences, below zero and above it (table 4).
constexpr float blue_below = 1.9404F;
constexpr float blue_above = 1.5816F;
constexpr float red_below = 1.7184F;
constexpr float red_above = 0.9936F;

// What one code of a Bayer site is worth to the demosaic, which reads it as the top bits of a 24-bit denormal.
constexpr double site_unit(int bits) { return bits == 8 ? 0x1p-133 : 0x1p-141; }

// A curve in shared memory has cubics of equal width, but for a few of half that at the dark end. Adding
// `shared_curve_zero` to its scaled argument rounds that to a cubic's centre, and the sum's low bits count the cubics.
// The scale is odd, which puts the joint of HLG between two of them.
constexpr float shared_curve_scale = 61 / 4.0F;
constexpr float shared_curve_zero = 0x1p21F - 0.5F;
constexpr int shared_curve_segments = 64;
// Eight lanes load at once. With a copy for each, in banks of its own, they never wait for one another.
constexpr int shared_curve_copies = 8;
constexpr int shared_curve_words = shared_curve_segments * shared_curve_copies * 4;

// Tables of lines have 2 to the power of these in each octave.
constexpr int encoding_line_bits = 3;
constexpr int tone_line_bits = 5;
// After the shared curve, shared memory may have all of the encoding's lines, and then the last of the tone gain's.
constexpr int shared_encoding_lines = 1024;
constexpr int shared_tone_lines = 512;
constexpr int tone_line_octaves = (shared_tone_lines >> tone_line_bits) - 1;
constexpr int first_shared_tone_line = (127 << tone_line_bits) + 2 - shared_tone_lines; // even, for 16-byte loads
constexpr int shared_encoding_word = shared_curve_words;
constexpr int shared_tone_word = shared_encoding_word + 2 * shared_encoding_lines;
constexpr int shared_lines_end = shared_tone_word + 2 * shared_tone_lines;

// Light::luminance is scaled by this, so that saturating it, which is free, acts only below zero.
constexpr float luminance_scale = 0x1p-30F;

constexpr double dither_bias = 1.5 - 0.5 / 64; // in codes

// ---- Constants. Every member is an int ----

enum SampleKind : int { integer_samples, float_samples, rgb210_samples, rotated_rgb210_samples };

struct Channel {
    int plane;
    int offset_bits; // in its plane
    int step_bits;
    int bits; // 0 if absent
};

struct Layout {
    Channel channel[4];
    int block_row_bytes[4]; // by plane; 0 if untouched
    int sub_x, sub_y;       // channels 1 and 2 are halved
    SampleKind kind;
    int bfloat; // its 16-bit floats are bfloat16
    int surface;
    int aligned; // a block's rows start at multiples of their widest load
};

// How chroma changes its width at the same picture size.
enum Siting : int { unchanged, replicated, centred, cosited };
enum Demosaic : int { no_demosaic, bilinear_demosaic, gradient_demosaic };

struct Reader {
    Siting upsample_x;
    int upsample_above, upsample_below; // 4:2:0 chroma is interpolated with the rows above and below
    Demosaic demosaic;
    int red_site;
    int levels;                   // Bayer sites go through Params::site_gain
    int alpha_sub_y;              // alpha's rows are halved, as well as its columns, to premultiply chroma
    int alpha_above, alpha_below; // and then the rows round a chroma sample's own two have a part
    int substitutes;              // floats go through Params::substitutes
    int non_finite;               // they may still be infinite or NaN, so a weight of zero must leave them out
};

enum Mixing : int {
    no_arithmetic,
    per_channel,
    full_matrix,
    sparse_matrix, // from YCbCr to RGB, where R has no part of U, and B none of V
    differences,   // from RGB: luma, R - G and B - G, which become chroma once there are fewer of them
    pack_depth,
    unpack_depth,
};

// Beside Colour::tone, which is a gain on the largest channel. The last four are Jellyfin's modes.
enum ToneMethod : int { no_tone_method, by_scene, by_bt2446, on_largest, on_each, on_luminance, on_ictcp };

struct Colour {
    Mixing first_mixing, mixing, last_mixing; // for Params::first if it linearises, and for main and last
    int inputs;                               // a bit for each channel that has values
    int premultiply;                          // while resampling
    int linearise;                            // before resampling
    int light;                                // the steps below, and then Params::last
    int coarse;                               // encoding interpolates linearly
    int coarse_tone;                          // so does the tone gain
    int shared_decode;                        // the decoding curve is copied to the start of shared memory
    int shared_lines;                         // and the two tables of lines follow it there
    int from_constant_luminance, decode, from_hlg, primaries, gamut, tone, to_hlg, encode, to_constant_luminance;
    int from_extended, to_extended; // decoding or encoding has a second curve, for negative values
    int to_log;                     // the encoding curve runs on below 0, since a table cannot follow its corner there
    // These have their params in cuda/abi/grading.hpp.
    ToneMethod tone_method;
    int fades; // highlights, towards grey
    int lut_1d, lut_3d, dolby_vision;
};

// Whether the copy for `shared_decode` is made for the stages before resampling, or for those after.
constexpr bool shares_curve_before(const Colour &colour) { return colour.shared_decode && colour.linearise; }
constexpr bool shares_curve_after(const Colour &colour) { return colour.shared_decode && !colour.linearise; }

// For Writer::border: most pixel blocks have none, so it pays to ask first.
constexpr int rare_border = 2;

struct Writer {
    Layout layout;
    Siting downsample_x;
    int downsample_y, halo_above, halo_below;
    int halves; // the halo is half a pixel block wide, so blocks lie on a grid of halves, and are stored as two
    int dither, border;
    int clamp, rescale, tidy_nan; // float output
};

struct Group {
    Layout layout;
    int slot[4];        // each channel's place in shared memory, or -1
    int half_x, half_y; // it fills half of a pixel block's columns or rows
};

struct Constants {
    Group group[group_count];
    Reader reader;
    Colour colour;
    Writer writer;
    Tiling tiling;
    int resamples;  // and so has used shared memory before the colour stage
    int transposed; // output rows run down the source
    int fields;
    int limbs;                      // matrix kernel: bytes in a weight, and in a sample between the passes
    int staged;                     // it is the staged kernel, which has those too
    int ends_short[group_count][2]; // both: the last product along a Direction takes half as many samples
    int one_step[group_count];      // both: the vertical pass is known to have only one product
    int prefetches;
    int device_weights;   // each block works out its own weights
    Interpolation interp; // for those
    Summing summing;      // tile kernel
    int lines;            // that each of its threads filters at once in the horizontal pass
    int open_rows;        // column kernel: the most output rows to which one source row adds
    Staging staging[group_count];
};

// Where it can, the tile kernel's vertical pass leaves pixel blocks in registers. Otherwise they go through a tile.
constexpr bool filters_into_blocks(const Constants &k)
{
    return k.summing == whole_window && !k.transposed && k.group[1].slot[1] < 0;
}

// The quads of shared memory that a band's products read.
constexpr int band_quads(const Constants &k, int group)
{
    return (2 * k.tiling.group[group].steps[vertical] - k.ends_short[group][vertical]) * step_quads / 2;
}

// ---- Params ----

struct Picture {
    u8 *data[4];
    int pitch[4];
    int row_bytes[4];
    int width, height;
    int chroma_width, chroma_height;
    struct {
        int left_bytes, top, row_step;
    } surface; // the part in use, where data[0] is a surface
};

struct Transform {
    float m[3][3];
    float offset[3];
    float alpha_gain;
};

// What is read in place of a float that is NaN, or whose size is `limit` or more.
struct Substitutes {
    float limit;
    float towards_white; // 1, or -1 if white lies below black
    float bright, black; // for such a float on white's side, and for the others
};

// A table of cubics or of lines; see core/colour/curve.hpp.
struct Curve {
    const u8 *table;
    int offset; // of `table` in the tables
    int shift, segment_bytes;
    float scale; // to 0..1
};

struct Light {
    Curve from_camera, decode, display_gain, tone_gain, scene_gain, encode, to_camera;
    Curve decode_negative, encode_negative; // mirrored about the origin
    float tone_floor;                       // the gain is the same for all light below this
    float primaries[3][3];
    float luminance[3];
};

// Each member is by Direction.
struct FieldGroup {
    WeightTable table[2];
    int start[2]; // matrix kernel: what the sums start from, which keeps samples between the passes positive
};

// A whole frame, or one field as a picture of its own.
struct Field {
    Picture src, dst;
    FieldGroup group[group_count];
    float upsample_weights[2];   // of the chroma row above for a block's first row, and the one below for its second
    float downsample_weights[4]; // of the row above a pixel block, its own two, and the row below
    float alpha_weights[4];      // the same for bringing alpha down to the source's chroma grid
    int rect_left, rect_right, rect_top, rect_bottom, chroma_rect_bottom;
};

// Thread blocks start in the order of their numbers, and each prefetches a share of the crop's rows. Places are
// fractions of the source's width and height.
struct Prefetch {
    float left, right, top, bottom;
    float start, step; // share n starts at start + n * step
    int blocks_across;
    int ahead; // the first blocks take two shares each, so that the others prefetch for those this many behind them
};

struct Params {
    const u8 *tables;
    Transform first; // before resampling, for premultiplying or linearising
    Transform main;
    float black_level, site_gain[4], site_limit; // Bayer, as site_unit() counts
    float alpha_weights[3];                      // of the column left of a chroma block, and its own two
    float float_gain[3], float_offset[3];
    float output_code; // as a fraction of the largest
    float border[4];
    Substitutes substitutes[2]; // for colour and for alpha
    Prefetch prefetch;
    // A launch takes longer the more params it has. So kernels that need no more are cut short after the first field,
    // the second, the light, the tiling or the sampling.
    Field field[2];
    Light light;
    Transform last;
    Tiling tiling;
    Sampling sampling[2][group_count][2]; // by field, group and Direction
    // The staged, tile and column kernels alone have these.
    Staging staging[group_count];
    Quantiser quantiser[group_count];
    Regions regions[group_count];
    u8 *scratch;
};

} // namespace pixfuse::gpu
