#include "batch.hpp"

#include <algorithm>
#include <cmath>

namespace pixfuse::reference {
namespace {

using Sides = std::array<double, 2>;

void follow_convention(pixfuse_config &config, pixfuse_convention convention)
{
    const bool is_opencv = convention == PIXFUSE_CONVENTION_OPENCV;
    config.has_param = config.clamp = 1;
    config.param = config.interp == PIXFUSE_INTERP_LANCZOS ? 3 + is_opencv : 0.5 + 0.25 * is_opencv;
    config.no_widen = is_opencv && config.interp != PIXFUSE_INTERP_AREA;
}

// Where the whole box goes, which may reach past the output.
Span destination(const pixfuse_batch &batch, Sides box, Sides out, int a, int block)
{
    double length = out[a];
    if (batch.fit == PIXFUSE_FIT_CONTAIN) {
        const double ratio = std::min({out[0] / box[0], out[1] / box[1], batch.no_enlarge ? 1.0 : INFINITY});
        length = std::clamp(std::nearbyint(box[a] * ratio / block) * block, std::min<double>(block, out[a]), out[a]);
    } else if (batch.fit == PIXFUSE_FIT_COVER) {
        const Sides least = batch.short_side ? Sides{1.0 * batch.short_side, 1.0 * batch.short_side} : out;
        length = std::max(least[a], std::floor(least[1 - a] * box[a] / box[1 - a]));
    }
    const double half = (out[a] - length) / 2;
    return {batch.top_left ? 0 : half >= 0 ? std::floor(half / block) * block : std::nearbyint(half), length};
}

} // namespace

Job framed_job(pixfuse_config config, const pixfuse_batch &batch, Box box)
{
    config.crop_moves = 1;
    if (batch.convention)
        follow_convention(config, batch.convention);
    Job job(config);
    job.place = {};
    const Sides size{1.0 * config.src.width, 1.0 * config.src.height},
        out{1.0 * config.dst.width, 1.0 * config.dst.height};
    if (!std::ranges::all_of(box, [](float edge) { return std::abs(edge) <= 65536; }))
        return job;
    for (int i = 0; i < 4 && batch.outside == PIXFUSE_OUTSIDE_CLIP; i++)
        box[i] = std::clamp<float>(box[i], 0, static_cast<float>(size[i % 2]));
    const Sides lengths{1.0 * box[2] - box[0], 1.0 * box[3] - box[1]};
    if (std::min(lengths[0], lengths[1]) < 1e-3)
        return job;

    const bool drops =
        batch.convention == PIXFUSE_CONVENTION_PILLOW || batch.convention == PIXFUSE_CONVENTION_TORCHVISION;
    std::array<Axis, 2> axes;
    std::array<std::vector<int>, 2> shown;
    for (int a = 0; a < 2; a++) {
        Axis &axis = axes[a];
        axis.from = {box[a], lengths[a]};
        axis.to = destination(batch, lengths, out, a, a ? job.dst.layout.sub_y : job.dst.layout.sub_x);
        const double low = std::clamp<double>(std::floor(box[a]), 0, size[a] - 1);
        axis.readable = drops && !batch.crop_first
                            ? Span{0, size[a]}
                            : Span{low, std::clamp<double>(std::ceil(box[2 + a]), 1, size[a]) - low};
        axis.drops = drops && config.interp != PIXFUSE_INTERP_NEAREST;
        axis.by_corner = batch.convention == PIXFUSE_CONVENTION_OPENCV;
        for (int i = 0; i < out[a]; i++) {
            const double along = (i + 0.5 - axis.to.start) / axis.to.length, pixel = box[a] + along * lengths[a];
            if (along > 0 && along < 1 && (batch.outside != PIXFUSE_OUTSIDE_FILL || (pixel >= 0 && pixel < size[a])))
                shown[a].push_back(i);
        }
    }
    job.framing = axes;
    job.same_size = axes[0].to.length == lengths[0] && axes[1].to.length == lengths[1];
    if (!shown[0].empty() && !shown[1].empty())
        job.place = {shown[0][0], shown[1][0], static_cast<int>(shown[0].size()), static_cast<int>(shown[1].size())};
    return job;
}

double warped(const Job &job, const pixfuse_batch &batch, const AffineMap &m, const pixfuse_planes &src, int c, int x,
              int y)
{
    const auto on = [](const Side &side, int channel, int a) {
        return side.layout.is_chroma(channel) ? side.chroma[a] : Siting{};
    };
    const double u = x * on(job.dst, c, 0).sub + on(job.dst, c, 0).offset - 0.5;
    const double v = y * on(job.dst, c, 1).sub + on(job.dst, c, 1).offset - 0.5;
    const double determinant = 1.0 * m[0] * m[4] - 1.0 * m[1] * m[3];
    Sides at = batch.inverse ? Sides{m[0] * u + m[1] * v + m[2], m[3] * u + m[4] * v + m[5]}
                             : Sides{((u - m[2]) * m[4] - (v - m[5]) * m[1]) / determinant,
                                     ((v - m[5]) * m[0] - (u - m[2]) * m[3]) / determinant};
    const Sides size{1.0 * job.src.width, 1.0 * job.src.height};
    const bool is_nearest = job.config.interp == PIXFUSE_INTERP_NEAREST;
    double coverage = 1;
    for (int a = 0; a < 2; a++) {
        at[a] = std::clamp(is_nearest ? std::floor(at[a] + 0.5) : at[a], -1.0, size[a]);
        coverage *= batch.outside == PIXFUSE_OUTSIDE_FILL ? std::min({1.0, at[a] + 1, size[a] - at[a]}) : 1;
    }

    const auto value_of = [&](int channel) {
        const Layout &in = job.src.layout;
        if (!in.components[channel].exists())
            return channel == alpha ? 1.0 : 0.0;
        Sides centre{};
        for (int a = 0; a < 2; a++) {
            const Siting siting = on(job.src, channel, a);
            centre[a] = is_nearest ? std::floor(at[a] / siting.sub) : (at[a] + 0.5 - siting.offset) / siting.sub;
        }
        double sum = 0;
        Rect{static_cast<int>(std::floor(centre[0])), static_cast<int>(std::floor(centre[1])), 2, 2}.each(
            [&](int i, int j) {
                sum += (1 - std::abs(i - centre[0])) * (1 - std::abs(j - centre[1])) *
                       in.get(src, channel, std::clamp(i, 0, in.width(channel, job.src.width) - 1),
                              std::clamp(j, 0, in.height(channel, job.src.height) - 1));
            });
        return (sum - job.src.zero(channel)) / job.src.span(channel);
    };
    const double value =
        c == alpha ? value_of(alpha) : convert_colour(job, {value_of(0), value_of(1), value_of(2)}, 1)[c];
    Job border = job;
    border.place = {};
    return coverage * (job.dst.zero(c) + value * job.dst.span(c)) +
           (1 - coverage) * expect(border, src, c, {0, 0, 1, 1}).at(0, 0)[sample];
}

} // namespace pixfuse::reference
