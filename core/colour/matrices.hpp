// Linear colour maths: matrices and ranges.
#pragma once

#include <array>

#include "core/picture/format.hpp"

namespace pixfuse {

using Vec3 = std::array<double, 3>;

// out = m * in + offset
struct Affine {
    std::array<Vec3, 3> m{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    Vec3 offset{};

    static Affine diagonal(const Vec3 &scale, const Vec3 &offset = {});
    Vec3 operator()(const Vec3 &in) const;
    Affine inverse() const;
    void copy_matrix(float (*to)[3]) const;
};

// `inner` acts first.
Affine operator*(const Affine &outer, const Affine &inner);

// From R'G'B' in 0..1 to Y' in 0..1 and chroma in -0.5..0.5. Unspecified is BT.601.
// It is the identity for RGB, and for constant luminance, which no matrix can express.
Affine rgb_to_yuv(pixfuse_matrix matrix);

// From those values to the codes of an integer format.
Affine encode_range(const pixfuse_desc &desc);

} // namespace pixfuse
