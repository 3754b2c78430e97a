// Weights that the device works out, for crops that move.
#include "conversion.hpp"

#include "tests/reference/reference.hpp"

using namespace pixfuse::test;
using pixfuse::Plan;

namespace {

void choose_crop(Config &config, double least_width)
{
    config.crop_moves = 1;
    const double width = rng().real(least_width, config.src.width);
    const double height = rng().real(4, config.src.height);
    set_crop(config, rng().real(0, config.src.width - width), rng().real(0, config.src.height - height), width, height);
}

// FNV-1a.
void add_to_hash(std::uint64_t &hash, const Picture &picture)
{
    for (const unsigned char byte : picture.bytes())
        hash = (hash ^ byte) * 0x100000001b3;
}

} // namespace

// One plan takes many windows, so a GPU can afford them too.
TEST(device_weights, every_route_and_filter)
{
    Configs configs;
    for (const Pair pair : routes)
        for (const pixfuse_interp interp : interps)
            for (const int side : {9, 70}) {
                Config &config = configs.emplace_back(with_interp(make(pair, 150, 110, side + 1, side), interp));
                config.crop_moves = config.aligned = 1;
                config.rotate = rng().pick({0, 0, 90, 180, 270});
                config.interlaced = config.rotate % 180 == 0 && !pair.from.starts_with("bayer") && rng().one_in(4);
                config.no_widen = rng().one_in(8);
            }
    for (Config config : affordable(configs, 12)) {
        const Picture src(config.src);
        Picture dst(config.dst);
        const Plan plan(context(), config);
        for (int frame = 0; frame < 3; ++frame) {
            choose_crop(config, 0.5);
            const pixfuse_job job = job_of(config, src, dst);
            plan.submit(&job, 1);
            judge(config, src, dst);
        }
    }
}

TEST(device_weights, the_widest_parameters)
{
    Configs configs;
    for (const Pair pair : {Pair{"nv12", "nv12"}, {"gbrp16", "gbrp16"}, {"gray", "grayf32"}, {"grayf32", "grayf32"}})
        for (const double param : {-4.0, -0.5, 0.0, 1.0, 1.3, 2.5, 4.0, 16.0})
            for (const pixfuse_interp interp : {PIXFUSE_INTERP_BICUBIC, PIXFUSE_INTERP_LANCZOS}) {
                if (interp == PIXFUSE_INTERP_BICUBIC ? param > 4 : param < 1)
                    continue;
                Config &config = configs.emplace_back(with_interp(make(pair, 130, 60, 50, 30), interp));
                config.has_param = 1, config.param = param;
                choose_crop(config, 1);
            }
    verify_all(configs);
}

// Black and white in the signs of the weights take the sums to their limits.
TEST(device_weights, stripes_at_the_limit_of_each_class)
{
    for (const Pair pair : {Pair{"gray", "gray"}, {"gray16", "gray16"}})
        for (const double ratio : {0.3, 1.0, 2.0, 2.01, 9.0, 31.0}) {
            Config config = make(pair, int(40 * ratio) + 4, int(12 * ratio) + 4, 40, 12);
            config.crop_moves = config.aligned = 1;
            set_crop(config, 1.37, 0.5, 40 * ratio, 12 * ratio);
            Picture src(config.src);
            const int period = int(2 * std::max(ratio, 1.0));
            src.paint([&](int, int x, int y) { return (x / period + y / period) % 2 * src.layout.max_code(); });
            verify(config, src);
        }
}

TEST(device_weights, the_far_end_of_the_widest_picture)
{
    Configs configs;
    for (const pixfuse_interp interp : interps)
        for (const double width : {0.05, 300.7, 32767.0}) {
            Config &config = configs.emplace_back(with_interp(make({"gray", "grayf32"}, 32768, 1,
                                                                   width < 1      ? 50
                                                                   : width < 1000 ? 3
                                                                                  : 24576,
                                                                   1),
                                                              interp));
            config.crop_moves = 1;
            set_crop(config, width < 1 ? 32766.98 : 32768 - width, 0, width, 1);
        }
    verify_all(configs);
}

TEST(device_weights, flat_areas_and_whole_pixel_moves_are_exact)
{
    Configs configs;
    for (const char *format : {"yuv444p", "gbrp10", "gray16"})
        for (const pixfuse_interp interp : interps)
            configs.push_back(with_interp(make({format, format}, 60, 40, 24, 16), interp));
    for (Config config : affordable(configs, 3)) {
        choose_crop(config, 1);
        const double top = pixfuse::reference::layout(config.src.format).max_code();
        check_same(convert(config, flat(config.src, {top, 1, 77})), flat(config.dst, {top, 1, 77}), show(config));

        set_crop(config, 7, 3, 24, 16);
        const Picture src(config.src);
        Picture wanted(config.dst);
        wanted.paint([&](int c, int x, int y) { return src.get(c, x + 7, y + 3); });
        check_same(convert(config, src), wanted, show(config));
    }
}

// A line that shimmers changes its brightness, or jumps, as it moves. Each frame must follow the reference, so this
// holds the line's total and its centre against the reference's, with a tolerance that a single step exceeds.
TEST(device_weights, a_slow_pan_does_not_shimmer)
{
    for (const char *format : {"gray", "grayf32"})
        for (const bool upright : {true, false})
            for (const double ratio : {0.5, 1.0, 4 / 3.0, 3.0}) {
                Config config = make({format, format}, 100, 100, 24, 24);
                config.crop_moves = config.aligned = 1;
                Picture src(config.src), dst(config.dst);
                const double white = src.layout.is_float() ? 1 : 255, ground = white * 0.2;
                const int line = int(12 * ratio) + 2;
                src.paint([&](int, int x, int y) { return (upright ? x : y) == line ? white : ground; });
                const Plan plan(context(), config);
                for (int sixteenths = 0; sixteenths <= 32; ++sixteenths) {
                    const double shift = sixteenths / 16.0;
                    set_crop(config, upright ? shift : 0, upright ? 0 : shift, 24 * ratio, 24 * ratio);
                    const pixfuse_job job = job_of(config, src, dst);
                    plan.submit(&job, 1);
                    judge(config, src, dst);

                    double total = 0, moment = 0;
                    for (int i = 0; i < 24; ++i) {
                        const double value = dst.get(0, upright ? i : 5, upright ? 5 : i) - ground;
                        total += value, moment += value * (i + 0.5) * ratio;
                    }
                    // Bicubic with C = 0.6 itself moves a point by up to 0.02 of the wider sample.
                    const double rounding = src.layout.is_float() ? 0 : 1.0 / 64;
                    CHECK_NEAR(total * ratio / (white - ground), 1, 0.02 + rounding * ratio);
                    CHECK_NEAR(moment / total, line + 0.5 - shift, (0.025 + rounding * ratio) * std::max(ratio, 1.0));
                }
            }
}

// The checksum is the emulator's, so on a GPU this shows that the two agree. It does not follow --seed.
TEST(device_weights, give_the_same_bytes_everywhere)
{
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const Pair pair : {Pair{"nv12", "nv12"}, {"gray16", "gray16"}, {"grayf32", "grayf32"}})
        for (const pixfuse_interp interp :
             {PIXFUSE_INTERP_BICUBIC, PIXFUSE_INTERP_LANCZOS, PIXFUSE_INTERP_SPLINE36, PIXFUSE_INTERP_AREA}) {
            Config config = with_interp(make(pair, 400, 200, 70, 40), interp);
            config.crop_moves = config.aligned = 1;
            Picture src(config.src), dst(config.dst);
            Random random(1);
            const double top = src.layout.is_float() ? 1 : src.layout.max_code();
            src.paint([&](int, int, int) { return random.between(0, 255) * top / 255; });
            const Plan plan(context(), config);
            for (const double width : {11.3, 70.0, 93.7, 139.5, 399.0}) {
                set_crop(config, 0.7, 0.3, width, width / 2);
                const pixfuse_job job = job_of(config, src, dst);
                plan.submit(&job, 1);
                dst.download();
                add_to_hash(hash, dst);
            }
        }
    CHECK_EQ(std::to_string(hash), std::string("8821600082157812797"));
}

TEST(sanitizer, moving_crop)
{
    for (const Pair pair : {Pair{"nv12", "nv12"}, {"rgbaf32", "yuva420p"}})
        for (const double width : {100.5, 600.0}) {
            Config config = make(pair, 601, 75, 131, 37);
            config.crop_moves = 1;
            set_crop(config, 601 - width, 3.25, width, 71.75);
            verify(config, Placement::tight, Placement::tight);
        }
}
