// What is timed.
#pragma once

#include <string>
#include <vector>

#include <pixfuse.h>

#include "device.hpp"

namespace bench {

struct Picture {
    AVPixelFormat format;
    int width, height;
};

enum class Light { sdr, tone_mapped, pq, linear_to_pq };

struct Case {
    std::string group, name;
    Picture in, out;
    pixfuse_interp interp = PIXFUSE_INTERP_BICUBIC;
    int crop = 0; // pixels that the frame's crop fields take off each side
    int rotate = 0;
    Light light = Light::sdr; // tone_mapped is from HDR10 to BT.709
    int bayer_bits = 0;
    bool linear_light = false;
    bool top_left = false; // the input's chroma siting, which the output keeps

    std::string options(bool stock = false) const;
    bool stock_can() const;
    // Read and written.
    double bytes() const;
    lavfi::Frame input() const;
    // What the filter should make of options() and input().
    pixfuse_config config() const;
};

// `shrink` divides every size, for a quick check that the program works.
std::vector<Case> cases(int shrink);
Picture sized(AVPixelFormat format, int lines, int shrink);
double bytes_of(const Picture &picture);

} // namespace bench
