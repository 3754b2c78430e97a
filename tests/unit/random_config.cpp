#include "conversion.hpp"

#include <algorithm>
#include <cmath>

namespace pixfuse::test {
namespace {

using reference::Layout;
using reference::Model;

template <class Enum>
Enum any_up_to(Enum last)
{
    return static_cast<Enum>(rng().between(0, last));
}

pixfuse_desc random_desc(bool output, int largest_side)
{
    const auto all = reference::layouts();
    const Layout *layout = nullptr;
    while (!layout || (output && !layout->can_be_written()))
        layout = &all[rng().between(0, static_cast<int>(all.size()) - 1)];
    pixfuse_desc desc{};
    desc.format =
        rng().one_in(3) ? rng().pick({PIXFUSE_FORMAT_NV12, PIXFUSE_FORMAT_P010, PIXFUSE_FORMAT_BGR0}) : layout->format;
    layout = &reference::layout(desc.format);
    const int least = layout->model == Model::bayer ? 2 : 1;
    desc.width = rng().between(least, rng().one_in(5) ? 6 : largest_side);
    desc.height = rng().between(least, rng().one_in(5) ? 6 : largest_side);
    if (layout->model == Model::yuv) {
        desc.matrix = rng().pick(
            {PIXFUSE_MATRIX_UNSPECIFIED, PIXFUSE_MATRIX_UNSPECIFIED, PIXFUSE_MATRIX_BT601, PIXFUSE_MATRIX_BT709});
        desc.chroma_loc = any_up_to(PIXFUSE_CHROMA_BOTTOM);
    }
    if (!layout->is_rgb() && !layout->is_float() && !layout->name.starts_with("yuvj"))
        desc.range = any_up_to(PIXFUSE_RANGE_FULL);
    if (layout->is_float() && rng().one_in(3))
        desc.float_black = rng().pick({0.0F, -1.0F}), desc.float_white = rng().pick({1.0F, 255.0F});
    return desc;
}

void crop_axis(double &start, double &length, int size, int least)
{
    const int steps = rng().pick({1, 1, 8, 1001}); // to a pixel
    const int count = rng().between(least * steps, size * steps);
    start = 1.0 * rng().between(0, size * steps - count) / steps;
    length = 1.0 * count / steps;
}

void place_axis(int &start, int &length, int size, int block)
{
    if (size < 2 * block)
        return;
    start = rng().between(0, size / block - 1) * block;
    length = rng().between(0, (size - start) / block) * block;
}

void choose_light(Config &config)
{
    for (pixfuse_desc *desc : {&config.src, &config.dst}) {
        desc->transfer = any_up_to(last_transfer);
        desc->primaries = rng().one_in(2) ? any_up_to(last_primaries) : PIXFUSE_PRIMARIES_UNSPECIFIED;
    }
    config.tonemap = any_up_to(PIXFUSE_TONEMAP_CLIP);
    config.peak = rng().one_in(2) ? rng().real(100, 10000) : 0;
    config.linear_light = rng().one_in(3);
}

} // namespace

Config random_config(int largest_side)
{
    Config config{};
    config.src = random_desc(false, largest_side);
    config.dst = random_desc(true, largest_side);
    const bool bayer = reference::layout(config.src.format).model == Model::bayer;
    const Layout &out = reference::layout(config.dst.format);

    config.interlaced = !bayer && std::min(config.src.height, config.dst.height) >= 4 && rng().one_in(6);
    if (rng().one_in(2)) {
        crop_axis(config.crop_x, config.crop_w, config.src.width, bayer ? 2 : 1);
        crop_axis(config.crop_y, config.crop_h, config.src.height, config.interlaced ? 4 : bayer ? 2 : 1);
        config.crop_moves = rng().one_in(4);
    }
    if (rng().one_in(3)) {
        config.rotate = config.interlaced ? rng().pick({0, 180}) : rng().pick({0, 90, 180, 270});
        config.hflip = rng().one_in(2);
        config.vflip = rng().one_in(2);
    }
    if (rng().one_in(3)) {
        config.dst.width = static_cast<int>(std::ceil(config.crop_w != 0 ? config.crop_w : config.src.width));
        config.dst.height = static_cast<int>(std::ceil(config.crop_h != 0 ? config.crop_h : config.src.height));
        if (config.rotate % 180 != 0)
            std::swap(config.dst.width, config.dst.height);
    }
    if (rng().one_in(4)) {
        place_axis(config.place_x, config.place_w, config.dst.width, out.sub_x);
        place_axis(config.place_y, config.place_h, config.dst.height, config.interlaced ? 4 : out.sub_y);
        for (float &value : config.fill_rgb)
            value = static_cast<float>(rng().real(0, 1));
    }

    config.interp = any_up_to(PIXFUSE_INTERP_AREA);
    if (rng().one_in(6)) {
        config.has_param = 1;
        config.param = config.interp == PIXFUSE_INTERP_LANCZOS ? rng().between(1, 8) : rng().real(0, 1);
    }
    if (rng().one_in(6))
        choose_light(config);
    config.no_widen = rng().one_in(8);
    config.premultiplied = rng().one_in(6);
    config.dither = rng().one_in(4) ? any_up_to(PIXFUSE_DITHER_ORDERED) : PIXFUSE_DITHER_NONE;
    config.clamp = out.is_float() && rng().one_in(3);
    if (bayer)
        config.debayer = any_up_to(PIXFUSE_DEBAYER_BILINEAR);
    return config;
}

} // namespace pixfuse::test
