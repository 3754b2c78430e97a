#include "overlay.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace pixfuse::reference {
namespace {

pixfuse_config conversion_of(const Drawing &drawing)
{
    const pixfuse_desc &own = drawing.picture.desc, &canvas = drawing.canvas;
    pixfuse_config alone{};
    alone.src = alone.dst = canvas;
    const Side read = Job(alone).dst;

    pixfuse_config config{};
    config.dither = PIXFUSE_DITHER_NONE;
    config.src = own;
    config.dst = read;
    config.dst.width = own.width;
    config.dst.height = own.height;
    if (!canvas.transfer && (!own.transfer || is_gamma(own.transfer)))
        config.dst.transfer = own.transfer;
    const bool usual_primaries =
        own.primaries ? own.primaries == PIXFUSE_PRIMARIES_BT709 || is_bt601(own.primaries) : !is_hdr(own.transfer);
    if (!canvas.primaries && !is_hdr(canvas.transfer) && usual_primaries)
        config.dst.primaries = own.primaries;
    if (!canvas.matrix && read.matrix == PIXFUSE_MATRIX_BT601 && layout(own.format).model == Model::yuv &&
        own.matrix >= PIXFUSE_MATRIX_BT601 && own.matrix <= PIXFUSE_MATRIX_SMPTE240M)
        config.dst.matrix = own.matrix;
    return config;
}

// The share of the pixel at `offset` from a block's first in its chroma, by area.
double share_of(Siting siting, int offset)
{
    const double half = siting.sub / 2.0;
    return std::max(std::min(siting.offset + half, offset + 1.0) - std::max(siting.offset - half, 1.0 * offset), 0.0) /
           siting.sub;
}

class Blend {
public:
    Blend(const Drawing &given, const pixfuse_planes &before)
        : job(conversion_of(given)), drawing(given), under(before), own(job.src.layout), canvas(job.dst.layout),
          premultiplied(given.picture.premultiplied && own.has_alpha()),
          same_grid(own.sub_x == 2 && own.sub_x == canvas.sub_x && own.sub_y == canvas.sub_y)
    {
    }

    const Job job;

    // The sample, unrounded, and the layer's alpha over it.
    [[nodiscard]] std::array<double, 2> expect(int c, int x, int y) const
    {
        const bool chroma = canvas.is_chroma(c);
        const int across = chroma ? canvas.sub_x : 1, down = chroma ? canvas.sub_y : 1;
        const auto siting = [&](int axis, int sub) {
            return same_grid || sub == 1 ? Siting{sub, sub / 2.0} : job.dst.chroma[axis];
        };
        double colour = 0, weight = 0, coverage = 0, canvas_alpha = 0;
        Rect{-1, -1, across + 2, down + 2}.each([&](int i, int j) {
            const double share = share_of(siting(0, across), i) * share_of(siting(1, down), j);
            if (share == 0)
                return;
            const int column = std::clamp(x * across + i, 0, drawing.canvas.width - 1);
            const int row = std::clamp(y * down + j, 0, drawing.canvas.height - 1);
            const Pixel pixel = cover_at(column - drawing.layer.x, row - drawing.layer.y);
            colour += share * pixel[alpha] * (c == alpha ? job.dst.span(alpha) : pixel[c]);
            weight += share * pixel[alpha];
            if (Rect{0, 0, across, down}.holds(i, j)) {
                coverage += pixel[alpha] / (across * down);
                canvas_alpha += alpha_under(column, row) / (across * down);
            }
        });
        const double before = canvas.get(under, c, x, y);
        if (coverage == 0)
            return {before, 0};
        const bool straight = c != alpha && !drawing.canvas_premultiplied;
        const double part = straight ? coverage / (coverage + (1 - coverage) * canvas_alpha) : coverage;
        return {part * colour / weight + (part < 1 ? (1 - part) * before : 0), coverage};
    }

private:
    const Drawing &drawing;
    const pixfuse_planes &under;
    const Layout &own, &canvas;
    bool premultiplied, same_grid;

    [[nodiscard]] double alpha_under(int x, int y) const
    {
        return canvas.has_alpha() ? std::clamp(canvas.get(under, alpha, x, y) / job.dst.span(alpha), 0.0, 1.0) : 1;
    }

    [[nodiscard]] double value(int c, int x, int y) const
    {
        if (!own.components[c].exists())
            return c == alpha;
        return (own.get(drawing.picture.planes, c, x, y) - job.src.zero(c)) / job.src.span(c);
    }

    [[nodiscard]] double own_alpha(int x, int y) const
    {
        return Rect{0, 0, job.src.width, job.src.height}.holds(x, y) ? std::clamp(value(alpha, x, y), 0.0, 1.0) : 0;
    }

    [[nodiscard]] Colour straight_values(int x, int y) const
    {
        Colour values{value(0, x, y), value(1, x / own.sub_x, y / own.sub_y), value(2, x / own.sub_x, y / own.sub_y)};
        if (premultiplied) {
            double mean = 0;
            Rect{x / own.sub_x * own.sub_x, y / own.sub_y * own.sub_y, own.sub_x, own.sub_y}.each(
                [&](int i, int j) { mean += own_alpha(i, j) / (own.sub_x * own.sub_y); });
            for (int c = 0; c < 3; c++)
                values[c] /= std::max(c ? mean : own_alpha(x, y), 0x1p-16);
        } else if (own.sub_x == 2 && !same_grid) {
            Mapping up = job.regridding(job.window, job.src.chroma, {});
            const auto chroma = [&](Rect area) {
                Grid grid(area);
                area.each([&](int i, int j) { grid.at(i, j) = {0, value(1, i, j), value(2, i, j), 0}; });
                return grid;
            };
            std::copy_n(&resample(up, chroma, {x, y, 1, 1}).at(x, y)[1], 2, &values[1]);
        }
        return values;
    }

    // Straight samples of the canvas's format, and alpha.
    [[nodiscard]] Pixel cover_at(int x, int y) const
    {
        Pixel pixel{0, 0, 0, own_alpha(x, y) * (1 - drawing.layer.transparency)};
        if (pixel[alpha] == 0)
            return pixel;
        const bool brightens = drawing.layer.white > 0 && is_hdr(job.dst.transfer) && !is_hdr(job.src.transfer);
        const Colour colour =
            convert_colour(job, straight_values(x, y), brightens ? drawing.layer.white / white_nits : 1);
        for (int c = 0; c < 3; c++) {
            pixel[c] = job.dst.zero(c) + colour[c] * job.dst.span(c);
            if (!canvas.is_float())
                pixel[c] = std::clamp<double>(pixel[c], 0, canvas.max_code());
        }
        return pixel;
    }
};

} // namespace

Verdict compare(const Drawing &drawing, const pixfuse_planes &before, const pixfuse_planes &after,
                std::optional<Rect> window)
{
    const Blend blend(drawing, before);
    const Layout &canvas = blend.job.dst.layout;
    Verdict verdict;
    for (int c = 0; c < 4; ++c) {
        if (!canvas.components[c].exists())
            continue;
        on_grid(canvas, c, window.value_or(Rect{0, 0, drawing.canvas.width, drawing.canvas.height}))
            .each([&](int x, int y) {
                const auto [wanted, coverage] = blend.expect(c, x, y);
                const double got = canvas.get(after, c, x, y);
                const double off = sample_error(blend.job, c, got, wanted);
                const Component &at = canvas.components[c];
                verdict.worst = std::max(verdict.worst, off);
                const bool right = coverage > 0        ? off <= tolerance(blend.job)
                                   : canvas.is_float() ? canvas.word(after, at, x, y) == canvas.word(before, at, x, y)
                                                       : got == wanted;
                if (right || !verdict.wrong.empty())
                    return;
                std::ostringstream text;
                text << "component " << c << " at " << x << ',' << y << " is " << got << " for " << wanted
                     << ", under an alpha of " << coverage;
                verdict.wrong = text.str();
            });
    }
    return verdict;
}

} // namespace pixfuse::reference
