// Dynamic HDR metadata, as FFmpeg's decoders attach it.
#pragma once

#include <pixfuse.h>

#include "device.hpp"

extern "C" {
#include <libavutil/dovi_meta.h>
}

namespace lavfi {

// `profile` is 5, 7 or 8. Level 1 is in 12-bit PQ codes, and is left out if its peak is 0.
AVDOVIMetadata &add_dolby_vision(AVFrame &frame, int profile, const pixfuse_dolby_vision &mapping, int peak = 0,
                                 int mean = 0);
// In nits.
void add_hdr10_plus(AVFrame &frame, int peak, int mean);

} // namespace lavfi
