#include "deinterlace.hpp"

#include <algorithm>
#include <cstdlib>

namespace pixfuse::reference {
namespace {

// The samples round one that is missing. Offsets are from it.
struct Neighbours {
    const pixfuse_job &job;
    const Layout &format;
    int c, x, y, width, height;

    [[nodiscard]] int in(const pixfuse_planes &frame, int down, int right = 0) const
    {
        return static_cast<int>(format.get(frame, c, x + right, y + down));
    }
    [[nodiscard]] int own(int down, int right = 0) const { return in(job.src, down, right); }
    [[nodiscard]] int earlier(int down) const
    {
        return in(job.field & PIXFUSE_FIELD_SECOND ? job.src : job.previous, down);
    }
    [[nodiscard]] int later(int down) const { return in(job.field & PIXFUSE_FIELD_SECOND ? job.next : job.src, down); }
    [[nodiscard]] int both(int down) const { return earlier(down) + later(down); }
    [[nodiscard]] int mean() const { return both(0) / 2; }
    [[nodiscard]] bool is_within(int margin) const { return y >= margin && y < height - margin; }

    [[nodiscard]] int motion(int up, int down) const
    {
        int most = std::abs(earlier(0) - later(0));
        for (const pixfuse_planes &frame : {job.previous, job.next})
            most = std::max(most, std::abs(in(frame, up) - own(up)) + std::abs(in(frame, down) - own(down)));
        return most / 2;
    }

    [[nodiscard]] int comb(int up, int down, int far_up, int far_down) const
    {
        const auto [low, high] = std::minmax({both(far_up) / 2 - own(up), both(far_down) / 2 - own(down)});
        return std::max(std::min({mean() - own(up), mean() - own(down), high}),
                        std::min({own(up) - mean(), own(down) - mean(), -low}));
    }

    [[nodiscard]] int limited(int guess, int leeway) const
    {
        return std::clamp(guess, mean() - leeway, mean() + leeway);
    }
};

int by_bwdif(const Neighbours &n, bool older_edges)
{
    const int step = older_edges && n.format.bits > 8 ? 2 : 1;
    const auto row = [&](int offset) {
        const int reached = n.y + offset * step;
        return reached < 0 ? 1 : reached >= n.height ? -1 : offset;
    };
    const int near = n.own(row(-1)) + n.own(row(1));
    if (n.job.field & PIXFUSE_FIELD_ALONE && (!older_edges || n.is_within(3)))
        return (5077 * near - 981 * (n.own(row(-3)) + n.own(row(3)))) >> 13;

    int leeway = n.motion(row(-1), row(1));
    if (leeway && n.is_within(2))
        leeway = std::max(leeway, n.comb(row(-1), row(1), -2, 2));
    if (!n.is_within(4))
        return n.limited(near / 2, leeway);
    const int far = n.own(-3) + n.own(3);
    if (std::abs(n.own(-1) - n.own(1)) <= std::abs(n.earlier(0) - n.later(0)))
        return n.limited((5077 * near - 981 * far) >> 13, leeway);
    const int detail = 5570 * n.both(0) - 3801 * (n.both(-2) + n.both(2)) + 1016 * (n.both(-4) + n.both(4));
    return n.limited(((detail >> 2) + 4309 * near - 213 * far) >> 13, leeway);
}

int by_yadif(const Neighbours &n, bool spatial_check)
{
    const int up = n.y == 0 ? 1 : -1, down = n.y == n.height - 1 ? -1 : 1;
    const auto score = [&](int slope) {
        int total = slope ? 0 : -1;
        for (const int right : {-1, 0, 1})
            total += std::abs(n.own(up, right + slope) - n.own(down, right - slope));
        return total;
    };
    int best = 0;
    for (const int side : {-1, 1})
        for (int slope = side; n.x >= 3 && n.x < n.width - 3 && std::abs(slope) <= 2 && score(slope) < score(best);
             slope += side)
            best = slope;
    int leeway = n.motion(up, down);
    if (spatial_check && n.y != 1 && n.y != n.height - 2)
        leeway = std::max(leeway, n.comb(up, down, 2 * up, 2 * down));
    return n.limited((n.own(up, best) + n.own(down, -best)) / 2, leeway);
}

} // namespace

int deinterlaced(const pixfuse_config &config, const pixfuse_job &job, int c, int x, int y)
{
    const Layout &format = layout(config.src.format);
    const Neighbours n{job, format, c, x, y, format.width(c, config.src.width), format.height(c, config.src.height)};
    const bool keeps_odd_rows = !(job.field & PIXFUSE_FIELD_BOTTOM_FIRST) != !(job.field & PIXFUSE_FIELD_SECOND);
    if (job.field & PIXFUSE_FIELD_PROGRESSIVE || (y % 2 == 1) == keeps_odd_rows)
        return n.own(0);
    if (config.deint == PIXFUSE_DEINT_YADIF || config.deint == PIXFUSE_DEINT_YADIF_NOSPATIAL)
        return by_yadif(n, config.deint == PIXFUSE_DEINT_YADIF);
    return std::clamp(by_bwdif(n, config.deint == PIXFUSE_DEINT_BWDIF_FFMPEG8), 0, format.max_code());
}

} // namespace pixfuse::reference
