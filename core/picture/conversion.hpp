// A checked, explicit configuration, and what follows from it whichever kernel runs.
#pragma once

#include <string>

#include "core/picture/format.hpp"

namespace pixfuse {

struct Conversion {
    // Refuses a bad configuration.
    explicit Conversion(const pixfuse_config &given);

    pixfuse_config config;
    const Format &src;
    const Format &dst;

    bool transposed;    // by a rotation of 90 or 270 degrees
    bool keeps_size;    // the crop is as large as the destination rectangle
    bool resampled;     // and if it is not, each output pixel has one source pixel
    bool has_border;    // that rectangle leaves some of the output uncovered
    bool changes_light; // transfer, primaries or peak, or by Dolby Vision
    bool linearises;    // before resampling
    bool premultiplies; // while resampling
    bool mixes;         // channels meet on the output's pixel grid
    // An overlay's pixels are converted to be blended, not written. They keep their alpha, and have chroma of their
    // own.
    bool is_layer = false;
    double light_gain = 1; // of its light, once that is linear

    bool is_on_pixel_grid() const { return mixes || is_layer; }
    // Whether tone mapping brings colours within the gamut in a way of its own.
    bool maps_own_gamut() const { return config.tonemap == PIXFUSE_TONEMAP_AUTO || config.tonemap_mode; }
    int fields() const { return config.interlaced ? 2 : 1; }
    // Whether a channel of the source has any effect.
    bool reads(int channel) const;
    // Whether the resampler takes whole RGB pixels that the reader has made, not the source's own samples.
    bool reads_pixels() const { return src.model == Model::bayer || linearises; }
    // Whether Bayer sites are scaled before the demosaic.
    bool has_bayer_levels() const;
    // Whether output pixels are source pixels in the same order, from a crop on whole chroma and Bayer blocks.
    bool is_pointwise() const;
    // Whether float output holds the source's floats as they are.
    bool keeps_floats() const;
    // Whether the output holds the source's very samples, but for any deinterlacing.
    bool keeps_samples() const;

    // The bits of pixfuse_change that apply.
    unsigned changes() const;

    // A window is a crop and a destination rectangle. This takes those that the job gives, or refuses them. With
    // `crop_moves`, nothing but `keeps_size` and `has_border` depends on them.
    void set_window(const pixfuse_job &job);
    // Whether set_window() would change nothing.
    bool is_window_of(const pixfuse_job &job) const;

    std::string describe() const;

private:
    void measure_window();
};

} // namespace pixfuse
