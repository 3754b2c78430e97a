#include "core/layers/cursor_shape.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/picture/config.hpp"
#include "core/runtime/error.hpp"

namespace pixfuse {
namespace {

gpu::CursorTexel masked(bool keeps, int red, int green, int blue)
{
    if (!keeps)
        return {{float(red) / 255, float(green) / 255, float(blue) / 255}, 1};
    return {{float(red), float(green), float(blue)}, red | green | blue ? -1.0F : 0.0F};
}

gpu::CursorTexel read_texel(const pixfuse_cursor_shape &shape, int x, int y)
{
    const unsigned char *row = static_cast<const unsigned char *>(shape.data) + y * shape.pitch;
    if (shape.format == PIXFUSE_CURSOR_MONO) {
        const auto bit = [&](const unsigned char *bits) { return bits[x / 8] >> (7 - x % 8) & 1; };
        const int value = 255 * bit(row + shape.height * shape.pitch);
        return masked(bit(row), value, value, value);
    }

    const unsigned char *at = row + ptrdiff_t{4} * x;
    if (shape.format == PIXFUSE_CURSOR_MASKED_BGRA)
        return masked(at[3], at[2], at[1], at[0]);
    const bool straight = shape.format == PIXFUSE_CURSOR_BGRA || shape.format == PIXFUSE_CURSOR_RGBA;
    const int red = shape.format == PIXFUSE_CURSOR_RGBA || shape.format == PIXFUSE_CURSOR_RGBA_PREMUL ? 0 : 2;
    const auto colour = [&](int byte) { return float(at[byte] * (straight ? at[3] : 255)) / (255 * 255); };
    return {{colour(red), colour(1), colour(2 - red)}, float(at[3]) / 255};
}

// Also fills in the pitch.
pixfuse_cursor_shape checked(pixfuse_cursor_shape shape)
{
    check_enum("the shape's ", "format", shape.format, PIXFUSE_CURSOR_MASKED_BGRA);
    PIXFUSE_REQUIRE(
        shape.width > 0 && shape.height > 0 && std::max(shape.width, shape.height) <= PIXFUSE_CURSOR_MAX_SIZE,
        "the shape is %dx%d; each side must be 1 to %d", shape.width, shape.height, PIXFUSE_CURSOR_MAX_SIZE);
    PIXFUSE_REQUIRE(shape.data, "the shape's data is null");
    check_reserved("the shape's ", shape.reserved);

    constexpr int max_pitch = (1 << 20) - 1;
    const int row_bytes = shape.format == PIXFUSE_CURSOR_MONO ? (shape.width + 7) / 8 : shape.width * 4;
    if (!shape.pitch)
        shape.pitch = row_bytes;
    PIXFUSE_REQUIRE(shape.pitch >= -max_pitch && shape.pitch <= max_pitch && std::abs(shape.pitch) >= row_bytes,
                    "the shape's pitch is %td; its rows need %d to %d bytes", shape.pitch, row_bytes, max_pitch);
    return shape;
}

} // namespace

CursorShape::CursorShape(const pixfuse_cursor_shape &shape)
    : width(shape.width), height(shape.height), ink{width, height, 0, 0}
{
    const pixfuse_cursor_shape source = checked(shape);
    texels.reserve(size_t(width) * height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const gpu::CursorTexel &texel = texels.emplace_back(read_texel(source, x, y));
            inverts = inverts || texel.alpha < 0;
            if (texel.alpha != 0 || texel.rgb[0] + texel.rgb[1] + texel.rgb[2] != 0)
                ink = {std::min(ink.left, x), std::min(ink.top, y), std::max(ink.right, x + 1), y + 1};
        }
}

} // namespace pixfuse
