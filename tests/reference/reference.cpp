#include "reference.hpp"

#include "colour.hpp"
#include "sensors.hpp"

#include <algorithm>
#include <cmath>

namespace pixfuse::reference {
namespace {

constexpr Sitings pixel_grid{};
constexpr double least_alpha = 0x1p-16;
constexpr double brightest = 0x1p24;

Colour colour_of(const Pixel &p) { return {p[0], p[1], p[2]}; }
Pixel with_alpha(const Colour &c, double a) { return {c[0], c[1], c[2], a}; }

template <class F>
Grid tabulate(Rect area, F pixel_at)
{
    Grid grid(area);
    area.each([&](int x, int y) { grid.at(x, y) = pixel_at(x, y); });
    return grid;
}

class Pipeline {
public:
    Pipeline(const Job &conversion, const pixfuse_planes &planes)
        : job(conversion), src(planes), primaries(change_primaries(job.src.primaries, job.dst.primaries)),
          luminance_weights(to_xyz(job.dst.primaries)[1])
    {
    }

    // Component `c` within the place. Each Pixel holds a sample and its opacity.
    [[nodiscard]] Grid picture(int c, Rect area) const
    {
        const bool chroma = job.dst.layout.is_chroma(c);
        const Sitings &out = chroma ? job.dst.chroma : pixel_grid;
        if (job.config.depth != PIXFUSE_DEPTH_NONE)
            return depth(c, out, area);
        if (c == alpha || !job.mixes) {
            const Grid plane = chroma ? scaled_chroma(out, area) : scaled_pixels(area);
            return tabulate(area, [&](int x, int y) {
                const Pixel &p = plane.at(x, y);
                return Pixel{write(c, p[c]), c == alpha ? 1 : opacity_of(p[alpha])};
            });
        }
        // Errors add up in a mean, so it is the reciprocals of the opacities that are averaged.
        const Grid mean = resample(
            job.regridding(job.place, pixel_grid, out), [&](Rect r) { return mixed(r); }, area);
        return tabulate(area, [&](int x, int y) {
            return Pixel{write(c, mean.at(x, y)[c]), 1 / mean.at(x, y)[alpha]};
        });
    }

    [[nodiscard]] Colour convert(const Colour &values, double gain) const
    {
        return job.mixes ? from_rgb(job.dst.matrix, output_rgb(values, gain)) : values;
    }

    [[nodiscard]] double fill(int c) const
    {
        if (job.config.depth != PIXFUSE_DEPTH_NONE)
            return depth_samples(job, 0)[c];
        if (c == alpha)
            return write(c, 1.0 - job.config.fill_transparency);
        Colour rgb{job.config.fill_rgb[0], job.config.fill_rgb[1], job.config.fill_rgb[2]};
        const pixfuse_primaries target = job.dst.primaries;
        if (!is_gamma(job.dst.transfer) || (target != PIXFUSE_PRIMARIES_BT709 && !is_bt601(target)))
            rgb = to_signal(change_primaries(PIXFUSE_PRIMARIES_BT709, target) * decode(PIXFUSE_TRANSFER_SRGB, rgb));
        if (is_extended(job.dst.transfer))
            std::ranges::transform(rgb, rgb.begin(), [](double v) { return std::clamp(v, 0.0, 1.0); });
        const double coverage = job.config.premultiplied ? 1.0 - job.config.fill_transparency : 1;
        return write(c, from_rgb(job.dst.matrix, rgb)[c] * coverage);
    }

private:
    const Job &job;
    const pixfuse_planes &src;
    Matrix primaries;
    Colour luminance_weights;

    [[nodiscard]] double read(int c, int x, int y) const
    {
        if (!job.src.layout.components[c].exists())
            return c == alpha ? 1 : 0;
        const double sample = job.src.layout.get(src, c, x, y);
        const double value = (sample - job.src.zero(c)) / job.src.span(c);
        const bool curves = job.changes_light || job.linear_light;
        const bool limited = !job.dst.layout.is_float() || job.config.clamp || (curves && !unlimited());
        const double limit = limited ? std::abs(job.src.zero(c)) + brightest * std::abs(job.src.span(c)) : INFINITY;
        if (std::abs(sample) < limit || !(limited || curves))
            return value;
        const bool light = c != alpha && curves && job.src.transfer == PIXFUSE_TRANSFER_LINEAR;
        return value > 0 ? (light ? brightest : 1) : 0;
    }

    [[nodiscard]] double write(int c, double value) const
    {
        const bool is_float = job.dst.layout.is_float();
        if (is_float && job.config.clamp)
            value = std::clamp(value, 0.0, 1.0);
        value = job.dst.zero(c) + value * job.dst.span(c);
        return is_float && c != alpha ? (value - job.config.mean[c]) / job.config.std[c] : value;
    }

    // What lies on the source's pixel grid: R, G, B or Y, and alpha.
    [[nodiscard]] Grid source_pixels(Rect area) const
    {
        const Model model = job.src.layout.model;
        return tabulate(area, [&](int x, int y) {
            if (model == Model::bayer)
                return demosaic(job, src, x, y);
            const bool rgb = model == Model::rgb;
            return Pixel{read(0, x, y), rgb ? read(1, x, y) : 0, rgb ? read(2, x, y) : 0, read(alpha, x, y)};
        });
    }

    // U and V, with an alpha of their own.
    [[nodiscard]] Grid source_chroma(Rect area) const
    {
        Grid grid = tabulate(area, [](int, int) { return Pixel{0, 0, 0, 1}; });
        if (job.premultiplies)
            grid = resample(
                job.regridding(job.window, pixel_grid, job.src.chroma), [&](Rect r) { return source_pixels(r); }, area);
        area.each([&](int x, int y) { grid.at(x, y) = {0, read(1, x, y), read(2, x, y), grid.at(x, y)[alpha]}; });
        return grid;
    }

    [[nodiscard]] Colour light_of(Colour values) const
    {
        if (!job.config.dolby_vision)
            return decode(job.src.transfer, to_rgb(job.src.matrix, values));
        for (int c = 0; c < 3; c++)
            values[c] = (job.src.zero(c) + values[c] * job.src.span(c)) / std::ldexp(1023, job.src.layout.bits - 10);
        return decode_dolby_vision(*job.grading.dolby_vision, values);
    }

    [[nodiscard]] Grid source_light(Rect area) const
    {
        Grid grid = source_pixels(area);
        if (job.src.layout.model == Model::yuv) {
            const Mapping up = job.regridding(job.window, job.src.chroma, pixel_grid);
            take_chroma(grid, resample(
                                  up, [&](Rect r) { return source_chroma(r); }, area));
        }
        for (Pixel &p : grid.pixels)
            p = with_alpha(light_of(colour_of(p)), p[alpha]);
        return grid;
    }

    static void take_chroma(Grid &grid, const Grid &chroma)
    {
        grid.rect.each([&](int x, int y) { std::copy_n(&chroma.at(x, y)[1], 2, &grid.at(x, y)[1]); });
    }

    [[nodiscard]] Grid scale(const Mapping &mapping, const Source &source, Rect area) const
    {
        if (!job.premultiplies)
            return resample(mapping, source, area);
        const auto multiplied = [&](Rect r) {
            Grid grid = source(r);
            for (Pixel &p : grid.pixels)
                p = {p[0] * p[alpha], p[1] * p[alpha], p[2] * p[alpha], p[alpha]};
            return grid;
        };
        Grid grid = resample(mapping, multiplied, area);
        for (Pixel &p : grid.pixels)
            for (int c = 0; c < 3; ++c) {
                p[c] /= std::max(p[alpha], least_alpha);
                if (!job.src.layout.is_float() && !job.linear_light)
                    p[c] = std::clamp(p[c], -1.0, 2.0);
            }
        return grid;
    }

    [[nodiscard]] Grid scaled_pixels(Rect area) const
    {
        const auto source = [&](Rect r) { return job.linear_light ? source_light(r) : source_pixels(r); };
        return scale(job.scaling(pixel_grid, pixel_grid, false), source, area);
    }

    [[nodiscard]] Grid scaled_chroma(const Sitings &out, Rect area) const
    {
        return scale(
            job.scaling(job.src.chroma, out, true), [&](Rect r) { return source_chroma(r); }, area);
    }

    [[nodiscard]] double opacity_of(double a) const { return job.premultiplies ? std::clamp(a, least_alpha, 1.0) : 1; }

    // The output's three channels on its pixel grid, and the reciprocal of their opacity.
    [[nodiscard]] Grid mixed(Rect area) const
    {
        Grid grid = scaled_pixels(area);
        if (job.src.layout.model == Model::yuv && !job.linear_light) {
            const Grid chroma = scaled_chroma(pixel_grid, area);
            take_chroma(grid, chroma);
            area.each(
                [&](int x, int y) { grid.at(x, y)[alpha] = std::min(grid.at(x, y)[alpha], chroma.at(x, y)[alpha]); });
        }
        for (Pixel &p : grid.pixels)
            p = with_alpha(from_rgb(job.dst.matrix, output_rgb(colour_of(p))), 1 / opacity_of(p[alpha]));
        return grid;
    }

    [[nodiscard]] bool unlimited() const
    {
        return job.dst.transfer == PIXFUSE_TRANSFER_LINEAR && job.dst.layout.is_float();
    }

    [[nodiscard]] Colour to_signal(const Colour &light) const
    {
        return unlimited() ? light : encode(job.dst.transfer, light);
    }

    [[nodiscard]] double source_peak() const
    {
        const bool hdr = is_hdr(job.src.transfer);
        if (job.config.peak > 0 && (hdr || job.src.transfer == PIXFUSE_TRANSFER_LINEAR))
            return job.config.peak / white_nits;
        return hdr ? 1000 / white_nits : 1;
    }

    [[nodiscard]] bool maps_to_sdr() const
    {
        const pixfuse_transfer to = job.dst.transfer;
        return (is_hdr(job.src.transfer) || source_peak() > 1) && job.src.transfer != to && target_peak(to) == 1 &&
               !is_extended(to) && !unlimited();
    }

    [[nodiscard]] Colour output_rgb(Colour c, double gain = 1) const
    {
        if (job.config.lut)
            return look_up(job.grading, to_rgb(job.src.matrix, c));
        if (!job.linear_light && !job.changes_light)
            return to_rgb(job.src.matrix, c);
        c = scaled(job.linear_light ? c : light_of(c), gain);
        pixfuse_tonemap curve = job.config.tonemap;
        const double peak = std::max(source_peak(), 1.001);
        if (!maps_to_sdr() && curve > PIXFUSE_TONEMAP_CLIP) {
            curve = curve == PIXFUSE_TONEMAP_NONE ? PIXFUSE_TONEMAP_CLIP : PIXFUSE_TONEMAP_BT2390;
        } else if (curve == PIXFUSE_TONEMAP_AUTO) {
            const Grading &scene = job.grading;
            return to_signal(follow_scene(
                primaries * c, scene.scene_peak > 0 ? scene.scene_peak : source_peak() * white_nits, scene.scene_mean));
        } else if (curve == PIXFUSE_TONEMAP_BT2446A) {
            c = map_by_bt2446(c, peak);
            curve = PIXFUSE_TONEMAP_CLIP;
        } else if (maps_to_sdr() && job.config.tonemap_mode) {
            return to_signal(map_as_jellyfin(c, job.config, peak, job.src.primaries, job.dst.primaries));
        }
        c = primaries * c;
        const bool clips_alone = is_extended(job.src.transfer) && job.src.primaries == job.dst.primaries;
        if (!job.changes_light || unlimited() || clips_alone)
            return to_signal(c);
        const bool holds_more = is_extended(job.dst.transfer);
        if (!holds_more && job.dst.primaries != PIXFUSE_PRIMARIES_XYZ)
            c = into_gamut(c, luminance_weights);
        if (!holds_more || source_peak() > 1)
            c = map_tone(c, curve, source_peak(),
                         job.config.target_peak > 0 ? job.config.target_peak / white_nits
                                                    : target_peak(job.dst.transfer));
        return to_signal(c);
    }

    [[nodiscard]] Grid depth(int c, const Sitings &out, Rect area) const
    {
        const auto converted = [&](Rect r) {
            return tabulate(r, [&](int x, int y) { return convert_depth(job, src, x, y); });
        };
        const auto scaled = [&](Rect r) { return resample(job.scaling(pixel_grid, pixel_grid, false), converted, r); };
        const Siting centred{out[0].sub, out[0].sub / 2.0};
        const Grid mean = resample(job.regridding(job.place, pixel_grid, {centred, centred}), scaled, area);
        return tabulate(area, [&](int x, int y) {
            const double value = mean.at(x, y)[c];
            return Pixel{job.dst.layout.is_float() ? value : std::floor(value + 0.5), 1};
        });
    }
};

} // namespace

Colour convert_colour(const Job &job, const Colour &values, double gain)
{
    return Pipeline(job, {}).convert(values, gain);
}

Rect on_grid(const Layout &layout, int c, Rect pixels)
{
    const int x = layout.is_chroma(c) ? pixels.x / layout.sub_x : pixels.x;
    const int y = layout.is_chroma(c) ? pixels.y / layout.sub_y : pixels.y;
    return {x, y, layout.width(c, pixels.x + pixels.w) - x, layout.height(c, pixels.y + pixels.h) - y};
}

Grid expect(const Job &job, const pixfuse_planes &src, int c, Rect area)
{
    const Pipeline pipeline(job, src);
    const Rect place = on_grid(job.dst.layout, c, job.place);
    Rect shown{std::max(area.x, place.x), std::max(area.y, place.y)};
    shown.w = std::min(area.x + area.w, place.x + place.w) - shown.x;
    shown.h = std::min(area.y + area.h, place.y + place.h) - shown.y;
    const Grid picture = shown.w > 0 && shown.h > 0 ? pipeline.picture(c, shown) : Grid();
    const Pixel fill{pipeline.fill(c), 1, 1};
    return tabulate(area, [&](int x, int y) { return shown.holds(x, y) ? picture.at(x, y) : fill; });
}

} // namespace pixfuse::reference
