#include "core/picture/geometry.hpp"

#include <algorithm>
#include <cmath>

#include "core/picture/format.hpp"
#include "core/runtime/error.hpp"

namespace pixfuse {
namespace {

// Centres about `wanted` pixels, in whole blocks.
void centre(int &rect, int &rect_size, int size, double wanted, int size_block, int rect_block, int least)
{
    const int blocks = int(std::lround(std::min(wanted, double(size)) / size_block));
    rect_size = wanted > size - 0.5 ? size : std::min(std::max({blocks * size_block, size_block, least}), size);
    rect = (size - rect_size) / 2 / rect_block * rect_block;
}

void shrink(double &crop, double &crop_size, double fraction)
{
    crop += crop_size * (1 - fraction) / 2;
    crop_size *= fraction;
}

} // namespace

Mapping mapping_of(const pixfuse_config &c, bool source_x)
{
    const double crop = source_x ? c.crop_x : c.crop_y;
    const double crop_size = source_x ? c.crop_w : c.crop_h;
    if (source_x == (c.rotate % 180 == 0))
        return {crop,      crop_size,   c.place_x,
                c.place_w, c.dst.width, (c.rotate == 90 || c.rotate == 180) != bool(c.hflip),
                true};
    return {crop, crop_size, c.place_y, c.place_h, c.dst.height, (c.rotate >= 180) != bool(c.vflip), false};
}

void fit(pixfuse_config &c, pixfuse_fit mode, double sample_aspect)
{
    PIXFUSE_REQUIRE(mode >= PIXFUSE_FIT_FILL && mode <= PIXFUSE_FIT_COVER, "fit is %d; it must be 0 to 2", int(mode));
    PIXFUSE_REQUIRE(sample_aspect >= 1e-6 && sample_aspect <= 1e6,
                    "sample_aspect is %g; it must be positive, and 1 for square pixels", sample_aspect);
    const bool rotated = c.rotate % 180;
    const double upright = c.crop_w * sample_aspect / c.crop_h;
    const double aspect = rotated ? 1 / upright : upright;

    if (mode == PIXFUSE_FIT_CONTAIN) {
        const Format &dst = format_of(c.dst.format);
        const int fields = c.interlaced ? 2 : 1;
        centre(c.place_x, c.place_w, c.dst.width, c.dst.height * aspect, 1 << dst.sub_x, 1 << dst.sub_x, 1);
        centre(c.place_y, c.place_h, c.dst.height, c.dst.width / aspect, 1 << dst.sub_y, fields << dst.sub_y,
               fields * fields);
    } else if (mode == PIXFUSE_FIT_COVER) {
        const double too_wide = aspect * c.place_h / c.place_w;
        const double kept = std::min(too_wide, 1 / too_wide);
        if ((too_wide > 1) != rotated)
            shrink(c.crop_x, c.crop_w, kept);
        else
            shrink(c.crop_y, c.crop_h, kept);
        // Rounding must not turn a crop of whole pixels into one between them.
        for (double *value : {&c.crop_x, &c.crop_y, &c.crop_w, &c.crop_h})
            if (std::fabs(*value - std::round(*value)) < 1e-7)
                *value = std::round(*value);
    }
}

double chroma_offset(const pixfuse_config &config, const pixfuse_desc &desc, bool along_x, int field)
{
    const pixfuse_chroma_loc loc = desc.chroma_loc;
    if (along_x)
        return loc == PIXFUSE_CHROMA_CENTER || loc == PIXFUSE_CHROMA_TOP || loc == PIXFUSE_CHROMA_BOTTOM ? 1 : 0.5;
    if (config.interlaced) // H.262, figure 6-2
        return field ? 1.25 : 0.75;
    return loc >= PIXFUSE_CHROMA_BOTTOMLEFT ? 1.5 : loc >= PIXFUSE_CHROMA_TOPLEFT ? 0.5 : 1;
}

} // namespace pixfuse
