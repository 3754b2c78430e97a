#include "job.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace pixfuse::reference {
namespace {

template <class T>
void unless_set(T &field, T fallback)
{
    if (field == T{})
        field = fallback;
}

bool is_bt2100(const Side &side) { return is_hdr(side.transfer) || side.primaries == PIXFUSE_PRIMARIES_BT2020; }

void settle_light(Side &src, Side &dst)
{
    unless_set(src.transfer, is_gamma(dst.transfer) ? dst.transfer : PIXFUSE_TRANSFER_BT1886);
    unless_set(dst.transfer, src.transfer);
    if (is_hdr(src.transfer))
        unless_set(src.primaries, PIXFUSE_PRIMARIES_BT2020);
    if (is_bt601(dst.primaries) || dst.primaries == PIXFUSE_PRIMARIES_BT470M)
        unless_set(src.primaries, dst.primaries);
    unless_set(src.primaries, PIXFUSE_PRIMARIES_BT709);
    unless_set(dst.primaries, src.primaries);
}

void settle_matrices(Side &src, Side &dst)
{
    if (src.layout.is_rgb())
        src.matrix = PIXFUSE_MATRIX_RGB;
    if (dst.layout.is_rgb())
        dst.matrix = PIXFUSE_MATRIX_RGB;
    if (src.layout.model == Model::gray)
        src.matrix = dst.layout.is_rgb() ? PIXFUSE_MATRIX_BT601 : dst.matrix;
    unless_set(src.matrix, is_bt2100(src.layout.model == Model::gray ? dst : src) ? PIXFUSE_MATRIX_BT2020_NCL
                                                                                  : PIXFUSE_MATRIX_BT601);
    if (src.layout.is_rgb())
        unless_set(dst.matrix, is_bt2100(dst) ? PIXFUSE_MATRIX_BT2020_NCL : PIXFUSE_MATRIX_BT709);
    unless_set(dst.matrix, src.matrix);
}

void settle_range(Side &side, const Side *input)
{
    const Layout &l = side.layout;
    if (l.is_rgb() || l.is_float())
        side.range = PIXFUSE_RANGE_FULL;
    if (l.name.starts_with("yuvj"))
        unless_set(side.range, PIXFUSE_RANGE_FULL);
    if (input && input->layout.model == l.model)
        unless_set(side.range, input->range);
    unless_set(side.range, l.model == Model::gray ? PIXFUSE_RANGE_FULL : PIXFUSE_RANGE_LIMITED);
    if (side.float_black == 0)
        unless_set(side.float_white, 1.0F);
}

void settle_siting(Side &side, pixfuse_chroma_loc fallback, bool interlaced)
{
    unless_set(side.chroma_loc, fallback);
    // In the order of pixfuse_chroma_loc.
    constexpr double offsets[][2] = {{}, {0.5, 1}, {1, 1}, {0.5, 0.5}, {1, 0.5}, {0.5, 1.5}, {1, 1.5}};
    if (side.layout.sub_x == 2)
        side.chroma[0] = {2, offsets[side.chroma_loc][0]};
    if (side.layout.sub_y == 2)
        side.chroma[1] = {2, interlaced ? 1 : offsets[side.chroma_loc][1]};
}

// The crop on one axis, rounded outward to whole blocks: its start and its length.
std::array<int, 2> read_span(Span crop, int block, int size, int least)
{
    const int end = std::min(size, static_cast<int>(std::ceil((crop.start + crop.length) / block)) * block);
    const int start = std::min(static_cast<int>(crop.start), end - least) / block * block;
    return {start, end - start};
}

// A sum of fractions may pass the edge by a hair.
Span within(double start, double length, int size)
{
    length = std::min(length, size - start);
    return {start, start + length > size ? std::nextafter(length, 0) : length};
}

Span across(Rect r, int axis) { return axis == 0 ? Span{1.0 * r.x, 1.0 * r.w} : Span{1.0 * r.y, 1.0 * r.h}; }

} // namespace

bool is_gamma(pixfuse_transfer transfer)
{
    return (transfer >= PIXFUSE_TRANSFER_BT1886 && transfer <= PIXFUSE_TRANSFER_GAMMA28) || is_extended(transfer);
}

bool is_extended(pixfuse_transfer transfer)
{
    return transfer == PIXFUSE_TRANSFER_XVYCC || transfer == PIXFUSE_TRANSFER_BT1361;
}

bool is_hdr(pixfuse_transfer transfer) { return transfer == PIXFUSE_TRANSFER_PQ || transfer == PIXFUSE_TRANSFER_HLG; }

bool is_bt601(pixfuse_primaries primaries)
{
    return primaries == PIXFUSE_PRIMARIES_BT601_625 || primaries == PIXFUSE_PRIMARIES_BT601_525;
}

double Side::zero(int c) const
{
    if (c == alpha)
        return 0;
    if (layout.is_float())
        return float_black;
    return std::ldexp(layout.is_chroma(c) ? 128 : range == PIXFUSE_RANGE_LIMITED ? 16 : 0, layout.bits - 8);
}

double Side::span(int c) const
{
    if (layout.is_float())
        return c == alpha ? 1 : static_cast<double>(float_white) - float_black;
    if (c == alpha || range == PIXFUSE_RANGE_FULL)
        return layout.max_code();
    return std::ldexp(layout.is_chroma(c) && matrix != PIXFUSE_MATRIX_YCGCO ? 224 : 219, layout.bits - 8);
}

Job::Job(const pixfuse_config &configuration, Grading given)
    : config(configuration),
      grading(std::move(given)), src{config.src, layout(config.src.format), {}}, dst{config.dst,
                                                                                     layout(config.dst.format),
                                                                                     {}}
{
    if (config.dolby_vision) {
        src.matrix = PIXFUSE_MATRIX_BT2020_NCL;
        src.transfer = PIXFUSE_TRANSFER_PQ;
        src.primaries = PIXFUSE_PRIMARIES_BT2020;
    }
    if (config.lut) {
        unless_set(dst.transfer, PIXFUSE_TRANSFER_BT1886);
        unless_set(dst.primaries, is_hdr(dst.transfer) ? PIXFUSE_PRIMARIES_BT2020 : PIXFUSE_PRIMARIES_BT709);
    }
    settle_light(src, dst);
    settle_matrices(src, dst);
    settle_range(src, nullptr);
    settle_range(dst, &src);
    settle_siting(src, PIXFUSE_CHROMA_LEFT, config.interlaced);
    settle_siting(dst, src.layout.sub_x == 2 ? src.chroma_loc : PIXFUSE_CHROMA_LEFT, config.interlaced);

    unless_set(config.crop_w, src.width - config.crop_x);
    unless_set(config.crop_h, src.height - config.crop_y);
    unless_set(config.place_w, dst.width - config.place_x);
    unless_set(config.place_h, dst.height - config.place_y);
    unless_set(config.bayer_bits, src.layout.bits);
    for (int c = 0; c < 3; ++c) {
        unless_set(config.std[c], 1.0F);
        unless_set(config.wb_gains[c], 1.0F);
    }
    if (config.depth != PIXFUSE_DEPTH_NONE)
        config.interp = PIXFUSE_INTERP_NEAREST;
    if (!config.has_param)
        config.param = config.interp == PIXFUSE_INTERP_LANCZOS ? 3 : 0.6;

    const bool bayer = src.layout.model == Model::bayer;
    crop = {within(config.crop_x, config.crop_w, src.width), within(config.crop_y, config.crop_h, src.height)};
    place = {config.place_x, config.place_y, config.place_w, config.place_h};
    const auto [x, w] = read_span(crop[0], bayer ? 2 : src.layout.sub_x, src.width, bayer ? 2 : 1);
    const auto [y, h] = read_span(crop[1], bayer ? 2 : src.layout.sub_y, src.height, bayer ? 2 : 1);
    const int above = config.interlaced ? y % (2 * src.layout.sub_y) : 0;
    window = {x, y - above, w, h + above};

    transposed = config.rotate % 180 != 0;
    same_size = config.crop_w == (transposed ? place.h : place.w) && config.crop_h == (transposed ? place.w : place.h);
    const bool on_pixels = config.crop_x == std::floor(config.crop_x) && config.crop_y == std::floor(config.crop_y);
    const bool resampled = (!same_size || !on_pixels || config.crop_moves) && config.interp != PIXFUSE_INTERP_NEAREST;
    premultiplies = resampled && src.layout.has_alpha() && dst.layout.has_alpha() && !config.premultiplied;
    linear_light = resampled && config.linear_light;
    changes_light = src.transfer != dst.transfer || src.primaries != dst.primaries || config.target_peak > 0 ||
                    config.dolby_vision || config.lut;
    mixes = src.matrix != dst.matrix || changes_light || linear_light || bayer;
    const bool depth_falls = src.layout.is_float() || dst.layout.bits < src.layout.bits;
    dithers = !dst.layout.is_float() && config.depth == PIXFUSE_DEPTH_NONE &&
              (config.dither == PIXFUSE_DITHER_ORDERED || (config.dither == PIXFUSE_DITHER_AUTO && depth_falls));
}

Mapping Job::scaling(const Sitings &in, const Sitings &out, bool chroma) const
{
    // A clockwise quarter turn brings the bottom of the source to the left of the output.
    const bool reversed[] = {(config.rotate == 90 || config.rotate == 180) != (config.hflip != 0),
                             (config.rotate >= 180) != (config.vflip != 0)};
    Mapping mapping{{}, transposed};
    for (int a = 0; a < 2; ++a) {
        const int from = transposed ? 1 - a : a;
        Axis &axis = mapping.axes[a];
        axis = {crop[from],    across(place, a), reversed[a],     a == 1 && config.interlaced, in[from], out[a],
                config.interp, config.param,     !config.no_widen};
        if (framing) {
            const Axis &own = (*framing)[a];
            std::tie(axis.from, axis.to, axis.readable, axis.drops, axis.by_corner) =
                std::tie(own.from, own.to, own.readable, own.drops, own.by_corner);
        }
        if (!chroma || !same_size)
            continue;
        axis.widen = true;
        if (axis.out.sub > axis.in.sub)
            axis.interp = PIXFUSE_INTERP_AREA;
        else if (axis.interp != PIXFUSE_INTERP_NEAREST)
            axis.interp = PIXFUSE_INTERP_BILINEAR;
    }
    return mapping;
}

Mapping Job::regridding(Rect area, const Sitings &in, const Sitings &out) const
{
    Mapping mapping;
    for (int a = 0; a < 2; ++a)
        mapping.axes[a] = {across(area, a),
                           across(area, a),
                           false,
                           a == 1 && config.interlaced,
                           in[a],
                           out[a],
                           out[a].sub > in[a].sub ? PIXFUSE_INTERP_AREA : PIXFUSE_INTERP_BILINEAR};
    return mapping;
}

} // namespace pixfuse::reference
