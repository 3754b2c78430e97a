#include "conversion.hpp"

#include "tests/reference/reference.hpp"

#include <algorithm>
#include <iostream>

namespace pixfuse::test {
namespace {

pixfuse_format named(std::string_view name)
{
    const auto all = reference::layouts();
    const auto at = std::ranges::find(all, name, &reference::Layout::name);
    check(at != all.end(), "no format is named " + std::string(name));
    return at->format;
}

void field(std::string &text, const char *name, double value)
{
    if (value != 0)
        text += std::string(" ") + name + '=' + show(value);
}

#define FIELD(name) field(text, #name, from.name)

std::string show(const pixfuse_desc &from)
{
    const char *name = pixfuse_format_name(from.format);
    std::string text =
        (name ? name : test::show(from.format)) + ' ' + std::to_string(from.width) + 'x' + std::to_string(from.height);
    FIELD(matrix), FIELD(range), FIELD(chroma_loc), FIELD(transfer), FIELD(primaries);
    FIELD(float_black), FIELD(float_white);
    return text;
}

std::string error_label(const reference::Job &job)
{
    const reference::Layout &out = job.dst.layout;
    const std::string depth = std::to_string(out.bits) + (out.is_float() ? "-bit float" : "-bit");
    return "error, " + std::string(job.changes_light || job.linear_light ? "through curves, " : "") + depth;
}

} // namespace

Config make(Pair pair, int width, int height, int out_width, int out_height)
{
    Config config{};
    config.src.format = named(pair.from);
    config.src.width = width;
    config.src.height = height;
    config.dst.format = named(pair.to);
    config.dst.width = out_width != 0 ? out_width : width;
    config.dst.height = out_height != 0 ? out_height : height;
    config.dither = PIXFUSE_DITHER_NONE;
    return config;
}

Config with_interp(Config config, pixfuse_interp interp)
{
    config.interp = interp;
    return config;
}

Config tone_mapped(Config config)
{
    config.src.transfer = PIXFUSE_TRANSFER_PQ;
    config.dst.transfer = PIXFUSE_TRANSFER_BT1886;
    return config;
}

Config hdr_to_sdr(Config config, pixfuse_tonemap curve, double peak, pixfuse_transfer from)
{
    if (reference::layout(config.src.format).model == reference::Model::yuv)
        config.src.matrix = PIXFUSE_MATRIX_BT2020_NCL;
    if (reference::layout(config.dst.format).model == reference::Model::yuv)
        config.dst.matrix = PIXFUSE_MATRIX_BT709;
    config.src.transfer = from;
    config.src.primaries = PIXFUSE_PRIMARIES_BT2020;
    config.dst.transfer = PIXFUSE_TRANSFER_BT1886;
    config.dst.primaries = PIXFUSE_PRIMARIES_BT709;
    config.tonemap = curve;
    config.peak = peak;
    return config;
}

void set_crop(Config &config, double x, double y, double w, double h)
{
    config.crop_x = x, config.crop_y = y, config.crop_w = w, config.crop_h = h;
}

void set_place(Config &config, int x, int y, int w, int h)
{
    config.place_x = x, config.place_y = y, config.place_w = w, config.place_h = h;
}

std::string show(const Config &from)
{
    std::string text = show(from.src) + " -> " + show(from.dst) + ',';
    FIELD(crop_x), FIELD(crop_y), FIELD(crop_w), FIELD(crop_h), FIELD(crop_moves);
    FIELD(rotate), FIELD(hflip), FIELD(vflip), FIELD(interlaced);
    FIELD(place_x), FIELD(place_y), FIELD(place_w), FIELD(place_h);
    FIELD(fill_rgb[0]), FIELD(fill_rgb[1]), FIELD(fill_rgb[2]), FIELD(fill_transparency);
    FIELD(interp), FIELD(has_param), FIELD(param), FIELD(no_widen);
    FIELD(linear_light), FIELD(premultiplied), FIELD(dither), FIELD(tonemap), FIELD(peak);
    FIELD(clamp), FIELD(mean[0]), FIELD(mean[1]), FIELD(mean[2]), FIELD(std[0]), FIELD(std[1]), FIELD(std[2]);
    FIELD(debayer), FIELD(bayer_bits), FIELD(black_level), FIELD(wb_gains[0]), FIELD(wb_gains[1]), FIELD(wb_gains[2]);
    FIELD(depth), FIELD(aligned), FIELD(deint);
    FIELD(target_peak), FIELD(peak_detect), FIELD(tonemap_mode), FIELD(tonemap_param), FIELD(desat),
        FIELD(dolby_vision);
    return text;
}

pixfuse_job job_of(const Config &c, const Picture &src, const Picture &dst)
{
    pixfuse_job job{};
    job.size = sizeof job;
    job.src = src.device, job.dst = dst.device;
    job.crop_x = c.crop_x, job.crop_y = c.crop_y, job.crop_w = c.crop_w, job.crop_h = c.crop_h;
    job.place_x = c.place_x, job.place_y = c.place_y, job.place_w = c.place_w, job.place_h = c.place_h;
    return job;
}

Context context_with(const char *variable, const char *value)
{
    setenv(variable, value, 1);
    Context made;
    unsetenv(variable);
    return made;
}

Picture convert(const Config &config, const Picture &src, pixfuse_context *own)
{
    Picture dst(config.dst);
    Plan(own, config).run(src.device, dst.device);
    dst.download();
    return dst;
}

Picture flat(const pixfuse_desc &desc, std::array<double, 4> samples)
{
    Picture picture(desc);
    picture.paint([&](int c, int, int) { return samples[c]; });
    return picture;
}

void judge(const Config &config, const Picture &src, Picture &dst, const std::string &plan)
{
    dst.download();
    const reference::Verdict verdict = reference::compare(config, src.host, dst.host);
    if (!verdict.wrong.empty())
        fail(verdict.wrong + (plan.empty() ? " | " + show(config) : ""));
    if (const reference::Job job(config); !job.dithers)
        record_worst(error_label(job), verdict.worst);
}

std::string verify(const Config &config, const Picture &src, Placement out, pixfuse_context *own)
{
    std::string description = "no plan";
    Picture dst(config.dst, out);
    try {
        const Plan plan(own, config);
        description = plan.describe();
        plan.run(src.device, dst.device);
        judge(config, src, dst, description);
    } catch (const std::exception &why) {
        fail(why.what() + (" | " + show(config)) + " | pitches " + std::to_string(src.host.pitch[0]) + ", " +
             std::to_string(dst.host.pitch[0]) + " | " + description);
    }
    return description;
}

std::string verify(Config config, Placement in, Placement out)
{
    const auto keeps_promise = [](Placement p) { return p == Placement::aligned || p == Placement::bottom_up; };
    config.aligned = keeps_promise(in) && keeps_promise(out) && !rng().one_in(3);
    return verify(config, Picture(config.src, in), out);
}

Configs affordable(Configs configs, int on_gpu)
{
    CHECK(!configs.empty());
    const auto count = static_cast<int>(configs.size());
    const int on_cpu = is_quick() ? std::max(count / 16, on_gpu) : count;
    const int kept = on_emulator() ? on_cpu : on_gpu;
    if (kept >= count)
        return configs;
    for (int i = 0; i < kept; ++i)
        std::swap(configs[i], configs[rng().between(i, count - 1)]);
    configs.resize(kept);
    return configs;
}

void verify_all(const Configs &configs, int on_gpu)
{
    const auto any = [] { return placements[rng().between(0, std::size(placements) - 1)]; };
    int failures = 0;
    std::string first;
    const Configs chosen = affordable(configs, on_gpu);
    for (const Config &config : chosen) {
        const bool plain = rng().one_in(3);
        const Placement in = plain ? Placement::aligned : any();
        try {
            verify(config, in, plain ? Placement::aligned : any());
        } catch (const std::exception &why) {
            if (failures++ == 0)
                first = why.what();
            else if (failures <= 20)
                std::cerr << "also: " << why.what() << '\n';
        }
    }
    check(failures == 0, std::to_string(failures) + " of " + std::to_string(chosen.size()) + " cases; first: " + first);
}

void check_same(const Picture &got, const Picture &wanted, const std::string &what)
{
    got.each([&](int c, int x, int y) {
        if (got.get(c, x, y) != wanted.get(c, x, y))
            fail(what + ": component " + std::to_string(c) + " at " + std::to_string(x) + ',' + std::to_string(y) +
                 " is " + show(got.get(c, x, y)) + ", not " + show(wanted.get(c, x, y)));
    });
}

} // namespace pixfuse::test
