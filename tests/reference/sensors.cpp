#include "sensors.hpp"

#include <algorithm>
#include <cmath>

namespace pixfuse::reference {
namespace {

int mirror(int at, int start, int size)
{
    const int period = 2 * (size - 1);
    const int phase = std::abs(at - start) % period;
    return start + (phase < size ? phase : period - phase);
}

// 0, 1 or 2 for R, G or B. The name spells the first 2x2 block.
int site_colour(const Job &job, int x, int y)
{
    const char letter = job.src.layout.name[std::string_view("bayer_").size() + (y & 1) * 2 + (x & 1)];
    return letter == 'r' ? 0 : letter == 'g' ? 1 : 2;
}

double site(const Job &job, const pixfuse_planes &src, int x, int y)
{
    const pixfuse_config &config = job.config;
    x = mirror(x, job.window.x, job.window.w);
    y = mirror(y, job.window.y, job.window.h);
    const int top = (1 << config.bayer_bits) - 1;
    const double code = job.src.layout.get(src, 0, x, y);
    const double black = config.black_level;
    return std::clamp((code - black) * config.wb_gains[site_colour(job, x, y)] / (top - black), 0.0, 1.0);
}

int triangle(int n) { return n % 512 < 256 ? n % 512 : 511 - n % 512; }

double unpack(const Layout &layout, const pixfuse_planes &src, int x, int y)
{
    const double first = layout.get(src, 0, x, y);
    if (layout.model == Model::gray)
        return first;
    const double u = layout.get(src, 1, x / 2, y / 2);
    const double phase = layout.get(src, 2, x / 2, y / 2) < 128 ? u : 511 - u;
    return std::max(0.0, phase + 512 * std::round((256 * first + 127.5 - phase) / 512));
}

} // namespace

Pixel demosaic(const Job &job, const pixfuse_planes &src, int x, int y)
{
    const auto pair = [&](int dx, int dy) { return site(job, src, x - dx, y - dy) + site(job, src, x + dx, y + dy); };
    const double here = site(job, src, x, y);
    const double row = pair(1, 0);
    const double column = pair(0, 1);
    const double corners = pair(1, 1) + pair(1, -1);
    const double far_row = pair(2, 0);
    const double far_column = pair(0, 2);
    const bool gradient = job.config.debayer == PIXFUSE_DEBAYER_GRADIENT;

    // Figure 2 of Malvar, He and Cutler, "High-quality linear interpolation for demosaicing" (2004).
    const int own = site_colour(job, x, y);
    Pixel pixel{0, 0, 0, 1};
    pixel[own] = here;
    if (own == 1) {
        pixel[site_colour(job, x + 1, y)] =
            gradient ? (5 * here + 4 * row - corners - far_row + far_column / 2) / 8 : row / 2;
        pixel[site_colour(job, x, y + 1)] =
            gradient ? (5 * here + 4 * column - corners - far_column + far_row / 2) / 8 : column / 2;
    } else {
        pixel[1] = gradient ? (4 * here + 2 * (row + column) - far_row - far_column) / 8 : (row + column) / 4;
        pixel[2 - own] = gradient ? (6 * here + 2 * corners - 1.5 * (far_row + far_column)) / 8 : corners / 4;
    }
    return pixel;
}

Pixel depth_samples(const Job &job, double millimetres)
{
    if (job.config.depth == PIXFUSE_DEPTH_UNPACK)
        return {millimetres / 1000};
    if (job.dst.layout.model == Model::gray)
        return {std::min(millimetres, 65535.0)};
    const auto d = static_cast<int>(std::min(millimetres, 65279.0));
    return {std::floor(d / 256.0), 1.0 * triangle(d), 1.0 * triangle(d + 384)};
}

Pixel convert_depth(const Job &job, const pixfuse_planes &src, int x, int y)
{
    if (job.config.depth == PIXFUSE_DEPTH_UNPACK)
        return depth_samples(job, unpack(job.src.layout, src, x, y));
    const double metres = job.src.layout.get(src, 0, x, y);
    return depth_samples(job, metres > 0 ? std::floor(1000 * metres + 0.5) : 0);
}

} // namespace pixfuse::reference
