// Debanding, against the reference and by its effect.
#include "conversion.hpp"

#include "tests/reference/deband.hpp"
#include "tests/reference/reference.hpp"

#include <algorithm>
#include <cmath>

using namespace pixfuse::test;
namespace reference = pixfuse::reference;

namespace {

Config debanding(Config config, float grain = 6)
{
    config.deband = 4;
    config.deband_grain = grain;
    return config;
}

Picture run(const Config &config, const Picture &src, unsigned frame_number = 0)
{
    Picture dst(config.dst);
    pixfuse_job job = job_of(config, src, dst);
    job.frame_number = frame_number;
    pixfuse::Plan(context(), config).submit(&job, 1);
    dst.download();
    return dst;
}

// Slow ramps with an edge across them.
Picture banded(const pixfuse_desc &desc, Placement placement = Placement::aligned)
{
    Picture picture(desc, placement);
    const int top = picture.layout.max_code();
    picture.paint([&](int c, int x, int y) { return (x > 2 * y ? top / 3 : top / 16) + 9 * c + (x + y) / 7; });
    return picture;
}

// The conversion must be that of the reference's debanded picture, held in 16 bits.
void verify_deband(const Config &config, std::string_view deep_format, Placement placement = Placement::aligned)
{
    const Picture src = banded(config.src, placement);
    const auto frame_number = rng().bits();
    Picture dst = run(config, src, frame_number);

    const reference::Job job(config);
    Config rest = config;
    rest.src.format = make({deep_format, "gray"}, 1, 1).src.format;
    rest.src.range = job.src.range;
    const reference::Job after(rest);
    Picture deep(rest.src);
    deep.paint([&](int c, int x, int y) {
        const double value =
            (reference::debanded(job, src.host, frame_number, c, x, y) - job.src.zero(c)) / job.src.span(c);
        return std::clamp(after.src.zero(c) + value * after.src.span(c), 0.0, 65535.0);
    });
    judge(rest, deep, dst);
}

} // namespace

TEST(deband, each_kind_of_format)
{
    const Pair deepened[] = {{"nv12", "yuv420p16"},    {"p010", "yuv420p16"},        {"yuvj422p", "yuv422p16"},
                             {"uyvy422", "yuv422p16"}, {"yuva444p10", "yuva444p16"}, {"bgr0", "gbrp16"},
                             {"x2rgb10", "gbrp16"},    {"rgba64", "gbrap16"},        {"gray", "gray16"}};
    for (const auto &[format, deep] : deepened) {
        Config config = debanding(make({format, deep}, 131, 37));
        config.deband_radius = rng().pick({0, 1, 64});
        verify_deband(config, deep, placements[rng().between(0, std::size(placements) - 1)]);
    }
}

TEST(sanitizer, deband_comes_before_the_conversion)
{
    verify_deband(debanding(make({"nv12", "bgra"}, 131, 37, 70, 50)), "yuv420p16", Placement::tight);
    Config config = debanding(hdr_to_sdr(make({"p010", "nv12"}, 64, 36, 32, 18), PIXFUSE_TONEMAP_AUTO, 1000));
    config.dither = PIXFUSE_DITHER_AUTO;
    verify_deband(config, "yuv420p16");
}

TEST(deband, comes_after_deinterlacing)
{
    Config fields = make({"nv12", "nv12"}, 48, 20), both = debanding(make({"nv12", "p016"}, 48, 20));
    const Config alone = both;
    fields.deint = both.deint = PIXFUSE_DEINT_YADIF;
    const Picture src = banded(fields.src);
    check_same(run(both, src), run(alone, run(fields, src)), "both at once");
}

TEST(deband, restores_a_ramp_and_keeps_edges_and_black)
{
    constexpr int width = 256, height = 96;
    const auto truth = [](int x) { return 60 + x / 24.0; };
    Picture src(make({"yuv420p", "gray"}, width, height).src);
    src.paint([&](int c, int x, int y) {
        return c ? 128 : y < 8 ? 16 : y < 16 ? 200 + x % 2 * 20 : std::round(truth(x));
    });
    for (const float grain : {0, 6}) {
        const Picture out = run(debanding(make({"yuv420p", "yuv420p16"}, width, height), grain), src);
        double before = 0, after = 0;
        for (int x = 16; x < width - 16; ++x) {
            double mean = 0;
            for (int y = 32; y < height; ++y)
                mean += out.get(0, x, y) / 256 / (height - 32);
            before += std::pow(src.get(0, x, 40) - truth(x), 2);
            after += std::pow(mean - truth(x), 2);
            CHECK_EQ(out.get(0, x, 7), 16 * 256);
            CHECK_EQ(out.get(1, x / 2, 30), 128 * 256);
            CHECK_NEAR(out.get(0, x, 9) / 256, src.get(0, x, 9), grain ? 0.77 : 0);
        }
        CHECK(after < before / 8);
    }
}

TEST(deband, noise_follows_the_frame_number_alone)
{
    const Config config = debanding(make({"nv12", "p010"}, 40, 20));
    const Picture src = banded(config.src);
    CHECK(run(config, src, 7).bytes() == run(config, src, 7).bytes());
    CHECK(run(config, src, 7).bytes() != run(config, src, 8).bytes());
    const Config same = debanding(make({"nv12", "nv12"}, 40, 20));
    CHECK(!pixfuse_config_is_identity(&same));
}

TEST(deband, refusals)
{
    const auto refusal = [](Config config) {
        pixfuse_error error{};
        pixfuse_config_resolve(&config, &error);
        return std::string(error.message);
    };
    Config config = make({"nv12", "nv12"}, 8, 8);
    config.deband_grain = 3;
    CHECK_CONTAINS(refusal(config), "need deband");
    config.deband = NAN;
    CHECK_CONTAINS(refusal(config), "deband");
    config.deband = 4;
    config.deband_radius = 65;
    CHECK_CONTAINS(refusal(config), "deband_radius is 65");
    CHECK_CONTAINS(refusal(debanding(make({"gbrpf32", "nv12"}, 8, 8))), "cannot deband gbrpf32");
}
