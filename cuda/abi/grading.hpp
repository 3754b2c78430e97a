// The params of the stages that most conversions lack. They come last, so that other launches can leave them off.
#pragma once

#include "cuda/abi/params.hpp"
#include "cuda/abi/scene.hpp"

namespace pixfuse::gpu {

struct Tone {
    Curve to_signal, to_light; // into the space where the curve acts, and back
    Curve curve, fade;         // `fade` is how far highlights go towards grey
    float limit;               // of what the curve gives
    float peak;
    float to_cones[3][3], from_cones[3][3];
    SceneCurve scene;
    const u8 *measured; // null, or a SceneCurve in device memory that replaces that
};

// One stage of a LUT. A value v lies at v * scale + offset among its entries.
struct LutTable {
    int offset_in_tables, size;
    float scale[3], offset[3];
};

constexpr int dolby_pieces = 8;
constexpr int dolby_terms = 7; // Y, U, V and their products

struct DolbyVision {
    int pieces[3];
    float pivots[3][dolby_pieces + 1];
    float luma[dolby_pieces][3];                        // the constant first
    float chroma[2][dolby_pieces][1 + 3 * dolby_terms]; // the constant, and then the terms, their squares and cubes
    float to_signal[3][3], offset[3];
    float to_light[3][3];
};

struct Grading {
    Tone tone;
    LutTable lut_1d; // for each channel, pairs of an entry and the step to the next
    LutTable lut_3d; // four floats for each entry, with red changing fastest
    DolbyVision dolby;
};

// What the scaling kernels are launched with. A layer's kernel has only the base, and none of these stages.
struct GradedParams : Params {
    Grading grading;
};
static_assert(sizeof(GradedParams) <= 4096, "the most that every driver takes");

constexpr const Grading &grading_of(const Params &p) { return static_cast<const GradedParams &>(p).grading; }

constexpr bool is_graded(const Colour &k) { return k.tone_method || k.lut_1d || k.lut_3d || k.dolby_vision; }

} // namespace pixfuse::gpu
