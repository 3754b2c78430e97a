#include "reference.hpp"

#include "tests/reference/job.hpp"

#include <algorithm>
#include <cmath>

namespace pixfuse::reference {
namespace {

double unit_clamp(double value) { return std::clamp(value, 0.0, 1.0); }

double kernel(pixfuse_cursor_interp interp, double x)
{
    x = std::abs(x);
    if (interp == PIXFUSE_CURSOR_BILINEAR)
        return std::max(1 - x, 0.0);
    const double c = 0.6;
    if (x < 1)
        return (2 - c) * x * x * x + (c - 3) * x * x + 1;
    return x < 2 ? -c * x * x * x + 5 * c * x * x - 8 * c * x + 4 * c : 0;
}

int nearest(double position) { return static_cast<int>(std::floor(position + 1.0 / 512)); }

// The weight of each of the shape's texels on one axis. Those outside it are clear, and count towards the sum.
std::vector<double> weights(pixfuse_cursor_interp interp, double position, double step, int size)
{
    std::vector<double> result(size);
    const double widening = std::max(step, 1.0);
    const int reach = static_cast<int>(2 * widening) + 2;
    double sum = 0;
    for (int i = nearest(position) - reach; i <= nearest(position) + reach; i++) {
        const double weight =
            interp == PIXFUSE_CURSOR_NEAREST ? i == nearest(position) : kernel(interp, (i + 0.5 - position) / widening);
        sum += weight;
        if (i >= 0 && i < size)
            result[i] = weight;
    }
    for (double &weight : result)
        weight /= sum;
    return result;
}

// How much of a box as wide as a chroma block, centred on the block's sample, lies in a pixel.
double share(int pixel, int block, int pixels_per_block, double site)
{
    if (pixels_per_block == 1)
        return pixel == block;
    const double centre = 2 * block + site;
    return std::max(std::min(pixel + 1.0, centre + 1) - std::max<double>(pixel, centre - 1), 0.0) / 2;
}

bool holds_gbr(const Layout &format, const pixfuse_desc &desc)
{
    return format.model == Model::yuv && format.sub_x == 1 && desc.matrix == PIXFUSE_MATRIX_RGB;
}

} // namespace

CursorBlend::CursorBlend(const pixfuse_desc &description, const pixfuse_planes &before,
                         const pixfuse_cursor_shape &shape, const pixfuse_cursor_state &how)
    : desc(description), format(layout(desc.format)), under(before), state(how), shape_width(shape.width),
      shape_height(shape.height)
{
    const double top = format.max_code();
    const double unit = (top + 1) / 256;
    const bool full_by_default = format.model == Model::gray || format.name.starts_with("yuvj");
    if (format.is_rgb() || holds_gbr(format, desc)) {
        span = {top, top, top};
    } else if (desc.range == PIXFUSE_RANGE_FULL || (!desc.range && full_by_default)) {
        black = {0, 128 * unit, 128 * unit};
        span = {top, top, top};
    } else {
        black = {16 * unit, 128 * unit, 128 * unit};
        const double chroma = desc.matrix == PIXFUSE_MATRIX_YCGCO ? 219 : 224;
        span = {219 * unit, chroma * unit, chroma * unit};
    }
    // Missing tags are read as docs/pixels.md says.
    const bool bt2100 = is_hdr(desc.transfer) || desc.primaries == PIXFUSE_PRIMARIES_BT2020;
    if (!desc.primaries)
        desc.primaries = bt2100 ? PIXFUSE_PRIMARIES_BT2020 : PIXFUSE_PRIMARIES_BT709;
    if (!desc.matrix || (desc.matrix == PIXFUSE_MATRIX_RGB && !holds_gbr(format, desc)))
        desc.matrix = bt2100 ? PIXFUSE_MATRIX_BT2020_NCL : PIXFUSE_MATRIX_BT601;
    if (std::ranges::count(state.transform, 0.0) == 4)
        state.transform[0] = state.transform[3] = 1;
    white = to_picture({1, 1, 1})[0];

    for (int y = 0; y < shape_height; y++)
        for (int x = 0; x < shape_width; x++)
            texels.push_back(read_texel(shape, x, y));
    for (int y = 0; y < desc.height; y++)
        for (int x = 0; x < desc.width; x++)
            pixels.push_back(layers_at(x, y));
}

Colour CursorBlend::to_picture(Colour srgb) const
{
    const bool hdr = is_hdr(desc.transfer);
    const bool wide = desc.primaries == PIXFUSE_PRIMARIES_BT2020 || desc.primaries == PIXFUSE_PRIMARIES_DCI_P3 ||
                      desc.primaries == PIXFUSE_PRIMARIES_DISPLAY_P3;
    if (!hdr && !wide && desc.transfer != PIXFUSE_TRANSFER_LINEAR)
        return srgb;
    Colour light = change_primaries(PIXFUSE_PRIMARIES_BT709, desc.primaries) * decode(PIXFUSE_TRANSFER_SRGB, srgb);
    for (double &channel : light)
        channel = std::max(channel, 0.0) * (hdr && state.white > 0 ? state.white / white_nits : 1);
    return encode(desc.transfer ? desc.transfer : PIXFUSE_TRANSFER_BT1886, light);
}

CursorBlend::Texel CursorBlend::read_texel(const pixfuse_cursor_shape &shape, int x, int y) const
{
    const bool mono = shape.format == PIXFUSE_CURSOR_MONO;
    const std::ptrdiff_t pitch = shape.pitch ? shape.pitch : mono ? (shape.width + 7) / 8 : shape.width * 4;
    const auto byte = [&](int row, int column) -> int {
        return static_cast<const unsigned char *>(shape.data)[row * pitch + column];
    };

    std::array<int, 4> rgba{};
    if (mono) {
        rgba.fill(byte(y + shape.height, x / 8) & 128 >> x % 8 ? 255 : 0);
        rgba[3] = byte(y, x / 8) & 128 >> x % 8;
    } else {
        rgba = {byte(y, 4 * x + 2), byte(y, 4 * x + 1), byte(y, 4 * x), byte(y, 4 * x + 3)};
    }
    if (shape.format == PIXFUSE_CURSOR_RGBA || shape.format == PIXFUSE_CURSOR_RGBA_PREMUL)
        std::swap(rgba[0], rgba[2]);

    Texel texel{{rgba[0] / 255.0, rgba[1] / 255.0, rgba[2] / 255.0}, rgba[3] / 255.0};
    if (mono || shape.format == PIXFUSE_CURSOR_MASKED_BGRA) {
        if (rgba[3] && rgba[0] + rgba[1] + rgba[2])
            return {{}, 0, true, {rgba[0], rgba[1], rgba[2]}};
        texel.alpha = !rgba[3];
    }
    if (texel.alpha == 0 && shape.format > PIXFUSE_CURSOR_RGBA_PREMUL)
        return {};

    Colour straight = texel.colour;
    const bool premultiplied = shape.format <= PIXFUSE_CURSOR_RGBA_PREMUL;
    const bool converts = !state.keep_colors && to_picture({0.5, 0.25, 0}) != Colour{0.5, 0.25, 0};
    if (premultiplied && !converts)
        return texel;
    for (double &channel : straight)
        channel = premultiplied && texel.alpha > 0 ? std::min(channel / texel.alpha, 1.0) : channel;
    texel.colour = converts ? to_picture(straight) : straight;
    for (double &channel : texel.colour)
        channel *= texel.alpha;
    return texel;
}

CursorBlend::Texel CursorBlend::rings_at(int x, int y) const
{
    Texel sum;
    for (const pixfuse_cursor_ring &ring : state.rings) {
        const double distance = std::hypot(x + 0.5 - ring.x, y + 0.5 - ring.y);
        const auto disc = [&](double radius) { return radius > 0 ? unit_clamp(radius + 0.5 - distance) : 0; };
        const double alpha = ring.rgba[3] * (disc(ring.radius) - (ring.width > 0 ? disc(ring.radius - ring.width) : 0));
        if (alpha == 0)
            continue;
        const Colour colour = to_picture({ring.rgba[0], ring.rgba[1], ring.rgba[2]});
        for (int c = 0; c < 3; c++)
            sum.colour[c] = colour[c] * alpha + sum.colour[c] * (1 - alpha);
        sum.alpha = alpha + sum.alpha * (1 - alpha);
    }
    return sum;
}

CursorBlend::Layers CursorBlend::layers_at(int x, int y) const
{
    if (x < state.clip_x || y < state.clip_y || (state.clip_w && x >= state.clip_x + state.clip_w) ||
        (state.clip_h && y >= state.clip_y + state.clip_h))
        return {};

    const auto [a, b, c, d] = state.transform;
    const double determinant = a * d - b * c;
    const double dx = x + 0.5 - state.x;
    const double dy = y + 0.5 - state.y;
    const double u = state.hot_x + (d * dx - b * dy) / determinant;
    const double v = state.hot_y + (a * dy - c * dx) / determinant;
    const std::vector<double> across = weights(state.interp, u, std::hypot(d, b) / std::abs(determinant), shape_width);
    const std::vector<double> down = weights(state.interp, v, std::hypot(a, c) / std::abs(determinant), shape_height);

    Layers layers{{}, 0, rings_at(x, y)};
    for (int j = 0; j < shape_height; j++)
        for (int i = 0; down[j] != 0 && i < shape_width; i++) {
            const Texel &texel = texels[j * shape_width + i];
            const double weight = across[i] * down[j] * (1 - state.transparency);
            for (int k = 0; k < 3; k++)
                layers.shape.colour[k] += weight * texel.colour[k];
            layers.shape.alpha += weight * texel.alpha;
            layers.inverted += texel.inverts ? weight : 0;
            if (i == nearest(u) && j == nearest(v))
                layers.shape.mask = texel.mask;
        }
    return layers;
}

Colour CursorBlend::blend(const Layers &layers, Colour rgb, double nudge) const
{
    for (int c = 0; c < 3; c++) {
        const int mask = layers.shape.mask[c];
        const double part = unit_clamp(rgb[c] / white);
        const double flipped = mask == 0 ? rgb[c]
                               : mask == 255
                                   ? white * (1 - part)
                                   : white * static_cast<double>(std::lround(part * 255 + nudge) ^ mask) / 255;
        const double behind = layers.rings.colour[c] + (1 - layers.rings.alpha) * rgb[c];
        rgb[c] =
            layers.shape.colour[c] + layers.inverted * flipped + (1 - layers.shape.alpha - layers.inverted) * behind;
    }
    return rgb;
}

Colour CursorBlend::codes_to_rgb(Colour codes) const
{
    for (int c = 0; c < 3; c++)
        codes[c] = (codes[c] - black[c]) / span[c];
    if (holds_gbr(format, desc))
        return {codes[2], codes[0], codes[1]};
    return format.is_rgb() ? codes : to_rgb(desc.matrix, codes);
}

Colour CursorBlend::rgb_to_codes(Colour rgb) const
{
    Colour codes = holds_gbr(format, desc) ? Colour{rgb[1], rgb[2], rgb[0]}
                   : format.is_rgb()       ? rgb
                                           : from_rgb(desc.matrix, rgb);
    for (int c = 0; c < 3; c++)
        codes[c] = black[c] + codes[c] * span[c];
    return codes;
}

CursorBlend::Sample CursorBlend::expect(int c, int x, int y, double nudge) const
{
    const int sub_x = format.is_chroma(c) ? format.sub_x : 1;
    const int sub_y = format.is_chroma(c) ? format.sub_y : 1;
    const pixfuse_chroma_loc loc = desc.chroma_loc;
    const bool centred = loc == PIXFUSE_CHROMA_CENTER || loc == PIXFUSE_CHROMA_TOP || loc == PIXFUSE_CHROMA_BOTTOM;
    const double site_y = loc == PIXFUSE_CHROMA_TOPLEFT || loc == PIXFUSE_CHROMA_TOP         ? 0.5
                          : loc == PIXFUSE_CHROMA_BOTTOMLEFT || loc == PIXFUSE_CHROMA_BOTTOM ? 1.5
                                                                                             : 1;
    Sample result{0, false};
    for (int j = y * sub_y - 1; j <= (y + 1) * sub_y; j++)
        for (int i = x * sub_x - 1; i <= (x + 1) * sub_x; i++) {
            const double weight = share(i, x, sub_x, centred ? 1 : 0.5) * share(j, y, sub_y, site_y);
            if (weight == 0)
                continue;
            const int own_x = std::min(std::clamp(i, x * sub_x, (x + 1) * sub_x - 1), desc.width - 1);
            const int own_y = std::min(std::clamp(j, y * sub_y, (y + 1) * sub_y - 1), desc.height - 1);
            Colour codes = black;
            for (int k = 0; k < (format.model == Model::gray ? 1 : 3); k++)
                codes[k] = format.get(under, k, k ? own_x / format.sub_x : own_x, k ? own_y / format.sub_y : own_y);

            const Layers &layers =
                pixels[std::clamp(j, 0, desc.height - 1) * desc.width + std::clamp(i, 0, desc.width - 1)];
            result.code += weight * rgb_to_codes(blend(layers, codes_to_rgb(codes), nudge))[c];
            result.covered |= layers.shape.colour != Colour{} || layers.shape.alpha != 0 || layers.inverted != 0 ||
                              layers.rings.alpha != 0;
        }
    result.code = std::clamp<double>(result.code, 0, format.max_code());
    return result;
}

} // namespace pixfuse::reference
