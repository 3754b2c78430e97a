// The automatic curve and its peak detection, BT.2446, Jellyfin's curves, and a target's peak.
#include "grading.hpp"

#include <cmath>

using namespace pixfuse::test;
using pixfuse::Plan;
namespace reference = pixfuse::reference;

namespace {

constexpr pixfuse_transfer hdr[] = {PIXFUSE_TRANSFER_PQ, PIXFUSE_TRANSFER_HLG};

reference::Grading scene(double peak, double mean) { return {peak, mean, nullptr, {}, {}}; }

Config detecting(const char *format = "gray10", int width = 64, int height = 40)
{
    Config config = hdr_to_sdr(make({format, "gray16"}, width, height), PIXFUSE_TONEMAP_AUTO, 0);
    config.src.range = PIXFUSE_RANGE_FULL;
    config.peak_detect = 1;
    return config;
}

Picture first_frame(const Config &config, const Picture &src)
{
    return run_graded(Plan(context(), config), config, src);
}

// A video whose first pixel is always the same grey, so that it shows what the curve does over time.
class Video {
public:
    // The picture has a ramp from half of `top` to `top`, in 10-bit PQ codes. Bars take a quarter of it.
    double show(double top, bool bars = false)
    {
        src.paint([&](int, int x, int y) {
            return x + y == 0 ? 500 : bars && y >= 30 ? 0 : std::round(top * (63 + x) / 126);
        });
        return run_graded(plan, config, src).get(0, 0, 0) / 257; // in 8-bit codes
    }

private:
    Config config = detecting();
    Plan plan{context(), config};
    Picture src{config.src};
};

} // namespace

TEST(tone, the_automatic_curve_for_any_scene)
{
    for (const pixfuse_transfer from : hdr)
        for (const Config &route : affordable(through_each_kernel(), 2)) {
            const Config config = hdr_to_sdr(route, PIXFUSE_TONEMAP_AUTO, rng().pick({0, 4000}), from);
            const Picture src(config.src);
            const Plan plan(context(), config);
            for (const auto &[peak, mean] :
                 {std::pair{0.0, 0.0}, {100, 5}, {204, 200}, {600, 0.1}, {1000, 60}, {10000, 0}, {10000, 9000}})
                judge_graded(config, src, run_graded(plan, config, src, scene(peak, mean)), scene(peak, mean),
                             "automatic curve");
        }
}

TEST(tone, the_automatic_curve_on_the_darkest_greys)
{
    for (const pixfuse_transfer from : hdr) {
        const Config config = hdr_to_sdr(make({"gbrp16", "gbrp10"}, 64, 64), PIXFUSE_TONEMAP_AUTO, 0, from);
        Picture src(config.src);
        src.paint([](int, int x, int y) { return 64 * y + x; });
        verify_graded(config, src, {}, "automatic curve");
    }
}

TEST(tone, the_automatic_curve_rises_from_black_to_white_at_the_peak)
{
    Config config = detecting("gray10", 1024, 1);
    config.peak_detect = 0;
    Picture src(config.src);
    src.paint([](int, int x, int) { return x; });
    const Plan plan(context(), config);
    for (const double peak : {203, 400, 1000, 4000, 10000})
        for (const double share : {0.0, 1e-5, 1e-3, 0.01, 0.1, 0.5, 1.0}) {
            const Picture dst = run_graded(plan, config, src, scene(peak, share * peak));
            CHECK_EQ(dst.get(0, 0, 0), 0);
            CHECK_EQ(dst.get(0, static_cast<int>(std::ceil(1023 * reference::pq::encode(peak / 203) - 1e-6)), 0),
                     65535);
            for (int x = 1; x < 1024; x++)
                CHECK(dst.get(0, x, 0) >= dst.get(0, x - 1, 0));
        }
}

TEST(tone, a_new_scene_costs_only_a_launch)
{
    needs_emulator();
    const Config config = hdr_to_sdr(make({"p010", "nv12"}, 48, 24, 24, 12), PIXFUSE_TONEMAP_AUTO, 0);
    const Picture src(config.src), dst(config.dst);
    const Plan plan(context(), config);
    pixfuse_job job = job_of(config, src, dst);
    const auto others = [] {
        return emulator_count("cuModuleLoadData") + emulator_count("cuMemcpyHtoDAsync") + emulator_count("cuMemAlloc");
    };
    const long long before = others(), launches = emulator_count("cuLaunchKernel") + emulator_count("cuLaunchKernelEx");
    for (int n = 1; n <= 5; n++) {
        job.scene_peak = 300.0F * static_cast<float>(n);
        plan.submit(&job, 1);
    }
    CHECK_EQ(others(), before);
    CHECK_EQ(emulator_count("cuLaunchKernel") + emulator_count("cuLaunchKernelEx"), launches + 5);
}

TEST(tone, bt2446)
{
    Configs configs;
    for (const double peak : {0, 300, 4000})
        for (const Config &route : through_each_kernel())
            configs.push_back(hdr_to_sdr(route, PIXFUSE_TONEMAP_BT2446A, peak, rng().pick({hdr[0], hdr[1]})));
    verify_all(configs, 2);
}

TEST(tone, every_curve_and_mode_of_jellyfin)
{
    Configs configs;
    for (int mode = PIXFUSE_TONEMAP_MODE_MAX; mode <= PIXFUSE_TONEMAP_MODE_ITP; mode++)
        for (const pixfuse_tonemap curve :
             {PIXFUSE_TONEMAP_BT2390, PIXFUSE_TONEMAP_HABLE, PIXFUSE_TONEMAP_MOBIUS, PIXFUSE_TONEMAP_REINHARD,
              PIXFUSE_TONEMAP_CLIP, PIXFUSE_TONEMAP_LINEAR, PIXFUSE_TONEMAP_GAMMA, PIXFUSE_TONEMAP_NONE})
            for (const Config &route : {make({"p010", "nv12"}, 48, 24, 24, 12), make({"p010", "p010"}, 37, 15)}) {
                Config &config = configs.emplace_back(
                    hdr_to_sdr(route, curve, rng().pick({0, 150, 2030, 10000}), rng().pick({hdr[0], hdr[1]})));
                config.tonemap_mode = static_cast<pixfuse_tonemap_mode>(mode);
                config.tonemap_param = rng().pick({0.0F, 0.0F, 0.6F, 1.5F});
                config.desat = rng().pick({0.0F, 0.5F, 3.0F});
                if (rng().one_in(4))
                    config.dst.primaries = PIXFUSE_PRIMARIES_BT2020;
            }
    // Unlike the other modes, lum and itp leave channels far above white beside one at zero. That is the edge of the
    // gamut in docs/accuracy.md, so at 10 bits their colours stay off it.
    for (const Config &config : affordable(configs, 5)) {
        Picture src(config.src);
        if (config.tonemap_mode >= PIXFUSE_TONEMAP_MODE_LUM && config.dst.format == PIXFUSE_FORMAT_P010)
            src.paint([](int c, int, int) { return c ? rng().between(492, 532) : rng().between(0, 1023); });
        verify(config, src);
    }
}

TEST(tone, other_targets_than_sdr_take_the_plain_curves)
{
    Configs configs;
    for (const pixfuse_transfer from : {PIXFUSE_TRANSFER_PQ, PIXFUSE_TRANSFER_LINEAR, PIXFUSE_TRANSFER_BT1886})
        for (int to = PIXFUSE_TRANSFER_BT1886; to <= last_transfer; to++) {
            Config &config =
                configs.emplace_back(hdr_to_sdr(make({"p010", "gbrp10"}, 24, 8), PIXFUSE_TONEMAP_AUTO, 2000, from));
            config.dst.transfer = static_cast<pixfuse_transfer>(to);
        }
    verify_all(configs, 2);
}

TEST(tone, a_target_peak_keeps_midtones_and_ends_there)
{
    Config config = detecting("gray10", 1024, 1);
    config.peak_detect = 0;
    config.dst = config.src;
    config.peak = 4000;
    config.target_peak = 1000;
    Picture src(config.src);
    src.paint([](int, int x, int) { return x; });
    verify(config, src);
    const Picture dst = convert(config, src);
    CHECK_EQ(dst.get(0, 594, 0), 594); // 203 nits
    CHECK_EQ(dst.get(0, 924, 0), 769); // 4000 and 1000
    CHECK_EQ(dst.get(0, 1023, 0), 769);
}

// Beside a black bar, half of the picture has the signal 0.8, and the rest 0.2.
TEST(peak_detect, gives_the_curve_of_the_frames_own_peak_and_mean)
{
    for (const char *format : {"gray", "p010", "uyvy422", "x2rgb10", "rgb48"})
        for (const pixfuse_transfer from : hdr) {
            Config config = detecting(format, 300, 9);
            config.src.transfer = from;
            config.dst.format = PIXFUSE_FORMAT_GRAY10;
            Picture src(config.src, rng().pick({Placement::tight, Placement::unaligned, Placement::bottom_up}));
            src.paint([&](int c, int x, int y) {
                return src.layout.is_chroma(c) ? std::ldexp(1, src.layout.bits - 1)
                                               : std::round((y == 0  ? 0
                                                             : x % 2 ? 0.2
                                                                     : 0.8) *
                                                            src.layout.max_code());
            });
            const auto signal = [&](double v) {
                return std::round(4095 * reference::pq::encode(reference::decode(from, {v, v, v})[0])) / 4095;
            };
            const auto grading = scene(203 * reference::pq::decode(signal(0.8)),
                                       203 * reference::pq::decode((signal(0.2) + signal(0.8)) / 2));
            verify_graded(config, src, grading, "automatic curve"); // the job's values, with no measuring
            judge_graded(config, src, first_frame(config, src), grading, "automatic curve");
        }
}

TEST(peak_detect, ignores_a_few_hot_pixels_and_what_the_crop_leaves_out)
{
    Config config = detecting("gray10", 1500, 800);
    set_crop(config, 100, 0, 1400, 800);
    config.dst.width = config.dst.height = 8;
    Picture src(config.src);
    src.paint([](int, int x, int y) { return x < 100 || (x == 700 && y < 10) ? 1023 : 682; });
    CHECK_EQ(first_frame(config, src).get(0, 6, 6), 65535);
}

TEST(peak_detect, a_still_scene_stays_still_and_bars_change_nothing)
{
    Video video;
    const double first = video.show(800);
    for (int n = 0; n < 30; n++)
        CHECK(std::abs(video.show(800, n >= 10 && n < 20) - first) < 0.02);
}

TEST(peak_detect, a_cut_is_followed_at_once_and_a_flash_leaves_no_trace)
{
    Video video;
    const double dim = video.show(620), bright = video.show(950);
    CHECK(dim > bright + 20);
    CHECK_EQ(bright, Video().show(950));
    CHECK_EQ(video.show(620), dim);
}

TEST(peak_detect, a_fade_and_a_flicker_are_followed_smoothly)
{
    Video video;
    double last = video.show(900);
    for (int top = 897; top > 600; top -= 3) {
        const double now = video.show(top);
        CHECK(now >= last && now < last + 1.5);
        last = now;
    }
    CHECK(std::abs(Video().show(808) - Video().show(800)) > 1);
    Video flickering;
    last = flickering.show(800);
    for (int n = 1; n < 30; n++) {
        const double now = flickering.show(800 + n % 2 * 8);
        CHECK(std::abs(now - last) < 0.15);
        last = now;
    }
}

TEST(peak_detect, black_frames_keep_the_curve_and_so_does_an_update)
{
    const Config config = detecting();
    Picture src(config.src), black(config.src);
    src.paint([](int, int x, int) { return 400 + 5 * x; });
    black.paint([](int, int, int) { return 0; });
    Picture next(config.src);
    next.paint([](int, int x, int) { return 404 + 5 * x; });
    Plan plan(context(), config), steady(context(), config);
    CHECK_EQ(run_graded(plan, config, black).get(0, 0, 0), 0);
    check_same(run_graded(plan, config, src), run_graded(steady, config, src), "after black");
    run_graded(plan, config, black);
    plan.update(config);
    check_same(run_graded(plan, config, next), run_graded(steady, config, next), "after black and an update");
}

TEST(sanitizer, peak_detection)
{
    const Config config = detecting("p010", 1100, 300);
    const Picture src(config.src, Placement::tight);
    reference::Grading measured;
    reference::measure_scene(config, src.host, measured);
    const Picture dst = first_frame(config, src);
    CHECK_EQ(reference::compare(config, src.host, dst.host, reference::Rect{0, 0, 64, 8}, measured).wrong, "");
}
