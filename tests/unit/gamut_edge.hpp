// Colours on the very edge of the gamut, where a channel is a small difference of large numbers.
#pragma once

#include "conversion.hpp"

namespace pixfuse::test {

// From BT.2020 to 10-bit RGB with BT.709's primaries.
Config narrowing(const char *format, pixfuse_transfer from, pixfuse_transfer to, int out_width);

// For a source of 16 bits: patches of colours with a BT.709 channel of zero, and a little noise.
Picture edge_colours(const pixfuse_desc &desc, double most_light);

struct EdgeError {
    double codes = 0;
    double light = 0; // beyond one code, as a fraction of the pixel's brightest channel
};

// The worst errors of an output whose samples `code` gives, over all pixels or those inside the gamut.
EdgeError edge_error(const Config &config, const Picture &src, const Paint &code, bool inside_only);

} // namespace pixfuse::test
