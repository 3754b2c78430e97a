// Host frames: making them, and judging them.
#pragma once

#include <cstdint>

#include <pixfuse.h>

#include "device.hpp"

namespace lavfi {

// Slopes, edges and a little noise. It is untagged.
Frame picture(AVPixelFormat format, int width, int height, uint32_t seed = 1);

// Of the samples alone, without the rows' padding.
uint32_t checksum(const AVFrame &host);

// The format and size, with no tags.
pixfuse_desc describe(const AVFrame &host);
pixfuse_planes planes_of(const AVFrame &frame);

} // namespace lavfi
