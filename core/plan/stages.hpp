// The list of stages that a conversion takes. The planner picks the kernel from it, and switches the kernel's steps on
// by it. docs/pixels.md defines each stage.
#pragma once

#include <array>
#include <span>
#include <string>

#include "core/picture/conversion.hpp"

namespace pixfuse {

enum class Stage {
    // Once for each source pixel
    unpack,
    deinterlace,
    deband,
    replace_non_finite,
    bayer_levels,
    demosaic,
    upsample_chroma,
    premultiply,
    // From the source's grid to the output's
    resample,
    unpremultiply,
    // To linear light. With `linear_light` these come before premultiply
    dolby_vision,
    to_rgb,
    from_constant_luminance,
    decode_transfer,
    hlg_ootf,
    // Once for each output pixel
    lut,
    primaries,
    gamut,
    tone_map,
    inverse_hlg_ootf,
    encode_transfer,
    to_constant_luminance,
    to_yuv,
    range,
    pack_depth,
    unpack_depth,
    downsample_chroma,
    dither,
    clamp,
    normalise,
    border,
    pack,
};

// A conversion and its stages. Copying one allocates nothing, so each job can have its own.
class Pipeline : public Conversion {
public:
    // Refuses a bad configuration.
    explicit Pipeline(const pixfuse_config &given) : Pipeline(Conversion(given)) {}
    explicit Pipeline(const Conversion &conversion);

    std::span<const Stage> stages() const { return {stages_.data(), count_}; }
    bool has(Stage stage) const;
    // Whether any stage is a curve.
    bool has_curves() const;

    // Such as "unpack (nv12) > resample (bicubic) > YUV to RGB (bt709 limited) > pack (bgra)".
    std::string describe_stages() const;

private:
    std::array<Stage, size_t(Stage::pack) + 1> stages_{};
    size_t count_ = 0;
};

// The brightest light that the output is to have.
double target_light(const pixfuse_config &config);

// Whether an output has a black and a peak that light must be brought within.
bool is_bounded(const pixfuse_desc &dst);

} // namespace pixfuse
