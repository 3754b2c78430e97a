// The automatic curve, BT.2446, Jellyfin's curves, Dolby Vision and LUTs, by those sections of docs/pixels.md.
#pragma once

#include "colour.hpp"

#include <vector>

namespace pixfuse::reference {

struct LutTable {
    int size = 0;
    Colour low{0, 0, 0}, high{1, 1, 1};
    std::vector<Colour> entries;
};

// What a conversion needs beside its configuration.
struct Grading {
    double scene_peak = 0, scene_mean = 0; // nits
    const pixfuse_dolby_vision *dolby_vision = nullptr;
    LutTable lut_1d, lut_3d;
};

// Sets the scene to what peak detection finds in a first frame of YUV.
void measure_scene(const pixfuse_config &config, const pixfuse_planes &src, Grading &grading);

// Light is in the output's primaries, and `peak` and `mean` are in nits.
Colour follow_scene(Colour light, double peak, double mean);
// `peak` is relative to reference white from here on.
Colour map_by_bt2446(Colour light, double peak);
// From the source's light to the output's.
Colour map_as_jellyfin(Colour light, const pixfuse_config &config, double peak, pixfuse_primaries from,
                       pixfuse_primaries to);

// From fractions of the code 1023 to BT.2020 light.
Colour decode_dolby_vision(const pixfuse_dolby_vision &dolby, Colour base);
Colour look_up(const Grading &grading, Colour signal);

} // namespace pixfuse::reference
