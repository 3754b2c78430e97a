#include "core/colour/matrices.hpp"

#include <algorithm>

namespace pixfuse {
namespace {

Affine from_luma_weights(double red, double blue)
{
    const double green = 1 - red - blue;
    const double u = 0.5 / (1 - blue);
    const double v = 0.5 / (1 - red);
    return {{{{red, green, blue}, {-red * u, -green * u, 0.5}, {0.5, -green * v, -blue * v}}}};
}

} // namespace

Affine Affine::diagonal(const Vec3 &scale, const Vec3 &offset)
{
    return {{{{scale[0], 0, 0}, {0, scale[1], 0}, {0, 0, scale[2]}}}, offset};
}

Vec3 Affine::operator()(const Vec3 &in) const
{
    Vec3 out = offset;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            out[row] += m[row][column] * in[column];
    return out;
}

Affine Affine::inverse() const
{
    const auto cofactor = [&](int row, int column) {
        const auto at = [&](int dy, int dx) { return m[(row + dy) % 3][(column + dx) % 3]; };
        return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
    };
    const double determinant = m[0][0] * cofactor(0, 0) + m[0][1] * cofactor(0, 1) + m[0][2] * cofactor(0, 2);
    Affine result;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            result.m[i][j] = cofactor(j, i) / determinant;
    result.offset = result({-offset[0], -offset[1], -offset[2]});
    return result;
}

void Affine::copy_matrix(float (*to)[3]) const
{
    for (int row = 0; row < 3; row++)
        std::ranges::copy(m[row], to[row]);
}

Affine operator*(const Affine &outer, const Affine &inner)
{
    Affine result{{}, outer(inner.offset)};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int k = 0; k < 3; k++)
                result.m[row][column] += outer.m[row][k] * inner.m[k][column];
    return result;
}

// The weights are those of H.273, table 4.
Affine rgb_to_yuv(pixfuse_matrix matrix)
{
    switch (matrix) {
    case PIXFUSE_MATRIX_RGB:
    case PIXFUSE_MATRIX_BT2020_CL: return {};
    case PIXFUSE_MATRIX_BT709: return from_luma_weights(0.2126, 0.0722);
    case PIXFUSE_MATRIX_FCC: return from_luma_weights(0.30, 0.11);
    case PIXFUSE_MATRIX_SMPTE240M: return from_luma_weights(0.212, 0.087);
    case PIXFUSE_MATRIX_BT2020_NCL: return from_luma_weights(0.2627, 0.0593);
    case PIXFUSE_MATRIX_YCGCO: return {{{{0.25, 0.5, 0.25}, {-0.25, 0.5, -0.25}, {0.5, 0, -0.5}}}};
    default: return from_luma_weights(0.299, 0.114);
    }
}

Affine encode_range(const pixfuse_desc &desc)
{
    const Format &format = format_of(desc.format);
    const double unit = 1 << (format.depth() - 8);
    const double top = 256 * unit - 1;
    if (format.is_rgb())
        return Affine::diagonal({top, top, top});
    if (desc.range == PIXFUSE_RANGE_FULL)
        return Affine::diagonal({top, top, top}, {0, 128 * unit, 128 * unit});
    // YCgCo is made from R, G and B that already have the range of luma (H.273, 8.3).
    const double chroma = desc.matrix == PIXFUSE_MATRIX_YCGCO ? 219 : 224;
    return Affine::diagonal({219 * unit, chroma * unit, chroma * unit}, {16 * unit, 128 * unit, 128 * unit});
}

} // namespace pixfuse
