#include "samples.hpp"

#include <algorithm>
#include <cmath>

namespace pixfuse::reference {

pixfuse_dolby_vision sample_dolby_vision(int profile, int variant)
{
    pixfuse_dolby_vision dolby{};
    // Each piece is a parabola through the same curve at its two ends.
    const auto add_polynomials = [&](int c, int pieces, double bend) {
        pixfuse_reshaping &curve = dolby.reshaping[c];
        curve.pieces = pieces;
        for (int i = 0; i <= pieces; i++)
            curve.pivots[i] = static_cast<float>(std::floor(16 + 1000.0 * i / pieces)) / 1023;
        for (int i = 0; i < pieces; i++) {
            const auto at = [&](double x) { return x - bend * x * x * x; };
            const double a = curve.pivots[i], b = curve.pivots[i + 1], square = 0.05 * (i % 3 - 1);
            const double slope = (at(b) - at(a)) / (b - a) - square * (a + b);
            curve.coefficients[i][0] = static_cast<float>(at(a) - slope * a - square * a * a);
            curve.coefficients[i][1 + c] = static_cast<float>(slope);
            curve.coefficients[i][8 + c] = static_cast<float>(square);
        }
    };
    add_polynomials(0, 8, 0.2 + 0.001 * variant);
    for (int c = 1; c < 3; c++) {
        add_polynomials(c, profile == 5 ? c : 1, 0.02);
        for (int i = 1; i < 22 && profile != 5; i++)
            dolby.reshaping[c].coefficients[0][i] += static_cast<float>(0.02 * std::sin(i * (c + 1.5)));
        dolby.ycc_offset[c] = 0.5F;
    }
    dolby.ycc_offset[0] = profile == 5 ? 0 : 0.0625F;
    constexpr float ipt[] = {1, 0.0976F, 0.2052F, 1, -0.1139F, 0.1332F, 1, 0.0326F, -0.6769F};
    constexpr float crosstalk[] = {1.0426F,  -0.0213F, -0.0213F, -0.0213F, 1.0426F,
                                   -0.0213F, -0.0213F, -0.0213F, 1.0426F};
    constexpr float ycbcr[] = {1.1678F, 0, 1.6836F, 1.1678F, -0.1879F, -0.6523F, 1.1678F, 2.1481F, 0};
    constexpr float cones[] = {0.4408F, 0.5353F, 0.0239F, 0.1620F, 0.7587F, 0.0793F, 0, 0.0258F, 0.9742F};
    std::ranges::copy(profile == 5 ? ipt : ycbcr, dolby.ycc_to_rgb);
    std::ranges::copy(profile == 5 ? crosstalk : cones, dolby.rgb_to_lms);
    return dolby;
}

LutTable sample_lut(int size, int dimensions)
{
    LutTable table{size, {0, 0, 0}, {1, 1, 1}, {}};
    for (int i = 0; i < (dimensions == 3 ? size * size * size : size); i++) {
        const auto part = [&](int stride) { return (dimensions == 3 ? i / stride % size : i) / (size - 1.0); };
        const double r = part(1), g = part(size), b = part(size * size);
        const Colour entry{0.9 * r * (2 - r) + 0.1 * g * b, std::sin(1.5 * g) - 0.2 * r * (1 - b),
                           0.05 + b * b * (1 - 0.3 * g)};
        table.entries.push_back(each(entry, [](double value) { return std::round(value * 1e6) / 1e6; }));
    }
    return table;
}

std::string cube_text(const Grading &grading)
{
    std::string header, rows;
    for (const auto &[name, table] : {std::pair{std::string("LUT_1D"), &grading.lut_1d}, {"LUT_3D", &grading.lut_3d}}) {
        if (!table->size)
            continue;
        header += name + "_SIZE " + std::to_string(table->size) + "\n";
        header += name + "_INPUT_RANGE " + std::to_string(table->low[0]) + " " + std::to_string(table->high[0]) + "\n";
        for (const auto &[r, g, b] : table->entries)
            rows += std::to_string(r) + " " + std::to_string(g) + " " + std::to_string(b) + "\n";
    }
    return header + rows;
}

} // namespace pixfuse::reference
