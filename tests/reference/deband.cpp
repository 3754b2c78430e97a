#include "deband.hpp"

#include <algorithm>
#include <cmath>

namespace pixfuse::reference {
namespace {

std::uint32_t hash(std::uint32_t n)
{
    for (const auto &[shift, factor] : {std::pair{16, 0x9e3779b1U}, {15, 0x6a09e667U}, {16, 1U}})
        n = (n ^ n >> shift) * factor;
    return n;
}

} // namespace

double debanded(const Job &job, const pixfuse_planes &src, unsigned frame_number, int c, int x, int y)
{
    const Layout &in = job.src.layout;
    const auto at = [&](int right, int down) {
        return in.get(src, c, std::clamp(x + right, 0, in.width(c, job.src.width) - 1),
                      std::clamp(y + down, 0, in.height(c, job.src.height) - 1));
    };
    if (c == alpha)
        return at(0, 0);
    const std::uint32_t noise = hash(hash(4 * frame_number + c) + x + 65536U * y);
    const int radius = job.config.deband_radius ? job.config.deband_radius : 16;
    const auto offset = [&](std::uint32_t bits) {
        return static_cast<int>(bits % 4096 / 4096.0 * (2 * radius + 1)) - radius;
    };
    const int a = offset(noise), b = offset(noise / 4096);
    const double mean = (at(a, b) + at(-b, a) + at(-a, -b) + at(b, -a)) / 4;
    const double smooth = std::abs(mean - at(0, 0)) < job.config.deband / 1000.0 * in.max_code() ? mean : at(0, 0);
    const double grain = std::min(job.config.deband_grain / 2000.0 * in.max_code(), std::abs(smooth - job.src.zero(c)));
    return smooth + grain * ((noise >> 24) / 127.5 - 1);
}

} // namespace pixfuse::reference
