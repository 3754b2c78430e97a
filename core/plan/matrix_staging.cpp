// Plans how samples reach the integer products: their scale, and the staged kernel's chunks.
#include <algorithm>
#include <cmath>

#include "core/plan/matrix_kernel.hpp"

namespace pixfuse {
namespace {

// The gradient filter's negative coefficients add up to this at most.
constexpr double demosaic_overshoot = 0.75;
// Gains and biases are multiples of this. Its trailing zeros keep zero and full scale exact through the shifts.
constexpr int scale_step = 4096;

// The least and the most that a group's stages can give, where black to white is 1.
std::array<double, 2> bounds_of(const Conversion &conversion, int group)
{
    const Format &src = conversion.src;
    const double top = (1 << src.depth()) - 1;
    if (!conversion.premultiplies) {
        const bool overshoots = src.model == Model::bayer && conversion.config.debayer != PIXFUSE_DEBAYER_BILINEAR;
        const double overshoot = overshoots ? demosaic_overshoot : 0;
        return {-overshoot * top / (top + 1), (1 + overshoot) * top / (top + 1)};
    }
    const Affine decode = encode_range(conversion.config.src).inverse();
    return {std::min(decode({0, 0, 0})[group], 0.0), std::max(decode({top, top, top})[group], 1.0)};
}

} // namespace

bool needs_staging(const Conversion &conversion)
{
    const Format &src = conversion.src;
    const bool on_bytes =
        src.model == Model::gray || src.components[0].offset_bits % 8 == src.components[1].offset_bits % 8;
    return !on_bytes || src.is(Format::surface) || conversion.reads_pixels() ||
           (conversion.premultiplies && !(src.is_rgb() && src.depth() == 8));
}

SampleScale::SampleScale(const Conversion &conversion, int group)
{
    if (!needs_staging(conversion)) {
        const Component &component = conversion.src.components[group];
        gain = conversion.premultiplies ? 256 : 1 << component.offset_bits % 8;
        top = gain * ((1 << component.bits) - 1);
        return;
    }
    const auto [low, high] = bounds_of(conversion, group);
    int full_scale = 0x10000 + scale_step;
    do {
        full_scale -= scale_step;
        bias = int(std::ceil(-low * full_scale / scale_step)) * scale_step;
        top = std::ceil(bias + high * full_scale);
    } while (top > 0xffff);

    const int codes = 1 << conversion.src.depth();
    gain = conversion.premultiplies ? full_scale : double(full_scale) / codes;
    stretch = top / full_scale * codes / (codes - 1);
    // The demosaic's coefficients are sixteenths. Half of an integer is lost, and a little more by the floats before
    // it.
    const bool mosaic = conversion.src.model == Model::bayer;
    const bool exact =
        !conversion.premultiplies && !conversion.has_bayer_levels() && std::fmod(gain, mosaic ? 16 : 1) == 0;
    rounding = exact ? 0 : 0.53;
}

int place_chunks(Launch &launch, const Reach &reach, int word)
{
    gpu::Constants &k = launch.constants;
    int end = word;
    for (int g = 0; g < groups_of(k); g++) {
        gpu::Staging &staging = k.staging[g];
        const TileAxis columns = tile_axis(launch, g, gpu::horizontal);
        const int warps_for_strip = k.tiling.threads / gpu::warp_size / (columns.samples() / gpu::strip_width);
        const int width = reach.window(g, gpu::horizontal, columns, columns.samples(), gpu::block_width);
        staging.size[gpu::horizontal] = round_up(width, gpu::block_width);
        staging.chunk_rows = std::min(warps_for_strip, k.tiling.group[g].row_blocks) * gpu::strip_rows;
        staging.source_word = word;
        const int rows = slots_of(k.group[g]) * staging.chunk_rows;
        const int overrun = k.tiling.group[g].steps[gpu::horizontal] * gpu::product_depth / gpu::block_width;
        const int blocks = rows * gpu::staged_row_blocks(staging.size[gpu::horizontal]) + overrun;
        end = std::max(end, word + blocks * gpu::staged_block_words);
    }
    return end;
}

} // namespace pixfuse
