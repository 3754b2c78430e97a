// Crops, turns, flips, places and fields.
#include "conversion.hpp"

#include <cmath>

using namespace pixfuse::test;

namespace {

Config fitted(Config config, pixfuse_fit fit, double sample_aspect = 1)
{
    pixfuse::call(pixfuse_config_fit, &config, fit, sample_aspect);
    return config;
}

Configs turns(Pair pair, int width, int height, int out_width, int out_height)
{
    Configs configs;
    for (const int rotate : {0, 90, 180, 270})
        for (int flips = 0; flips < 4; ++flips) {
            Config &config = configs.emplace_back(make(pair, width, height, out_width, out_height));
            if (rotate % 180 != 0)
                std::swap(config.dst.width, config.dst.height);
            config.rotate = rotate;
            config.hflip = flips & 1;
            config.vflip = flips >> 1;
        }
    return configs;
}

Configs turns_on_every_route(int width, int height, int out_width, int out_height)
{
    Configs configs;
    for (const Pair pair : routes)
        for (const Config &config : turns(pair, width, height, out_width, out_height))
            configs.push_back(config);
    return configs;
}

} // namespace

TEST(geometry, crops)
{
    constexpr double crops[][4] = {{8, 4, 32, 20}, {7, 5, 31, 19},      {1, 0, 0, 0},          {0, 0, 60, 36},
                                   {58, 34, 3, 3}, {2.5, 1.25, 32, 20}, {0.1, 0.7, 41.3, 9.9}, {16, 2, 0, 0}};
    Configs configs;
    for (const Pair pair : routes)
        for (const auto &[x, y, w, h] : crops)
            for (const bool scaled : {false, true}) {
                Config config =
                    make(pair, 61, 37, static_cast<int>(w != 0 ? w : 61 - x), static_cast<int>(h != 0 ? h : 37 - y));
                set_crop(config, x, y, w, h);
                if (scaled)
                    config.dst.width = 45, config.dst.height = 13;
                configs.push_back(with_interp(config, interps[rng().between(0, 5)]));
            }
    verify_all(configs, 8);
}

TEST(geometry, crops_smaller_than_a_pixel_or_in_a_corner)
{
    Configs configs;
    for (const Pair pair : routes) {
        set_crop(configs.emplace_back(make(pair, 9, 7, 5, 4)), 3.25, 2.5, 0.5, 0.25);
        set_crop(configs.emplace_back(make(pair, 9, 7, 1, 1)), 8, 6, 1, 1);
        set_crop(configs.emplace_back(make(pair, 8, 6, 5, 4)), 0.1, 2.7, 7.9 + 1e-9, 3.3 + 1e-9);
    }
    verify_all(configs, 3);
}

TEST(geometry, nothing_outside_the_crop_shows)
{
    for (const Pair pair : {Pair{"nv12", "nv12"}, {"nv12", "yuv444p16"}}) {
        Config config = with_interp(make(pair, 64, 48, 37, 55), PIXFUSE_INTERP_LANCZOS);
        set_crop(config, 4, 2, 56, 38);
        Picture src(config.src);
        src.paint([](int c, int x, int y) {
            const int sub = c == 0 ? 1 : 2;
            return x * sub >= 4 && x * sub < 60 && y * sub >= 2 && y * sub < 40 ? 200 : 0;
        });
        const double code = pair.to == "nv12" ? 200 : 200 * 256;
        check_same(convert(config, src), flat(config.dst, {code, code, code}), show(config));
    }
}

TEST(geometry, a_moving_crop_loads_no_kernel)
{
    Configs configs;
    for (const Pair pair : routes)
        for (const int width : {48, 31, 70})
            configs.push_back(make(pair, 97, 61, width, width / 2));
    for (Config config : affordable(configs, 3)) {
        const pixfuse::Context fresh;
        config.crop_moves = 1;
        set_crop(config, 0, 0, 48, 24);
        const Picture src(config.src);
        Picture dst(config.dst);
        pixfuse::Plan plan(fresh, config);
        const auto loads = [] { return on_emulator() ? emulator_count("cuModuleLoadData") : 0; };
        const long long before = loads();
        for (const double step : {0.0, 1.0, 0.5, 2.0, 16.0, 17.3, 30.75, 37.0, 49.0}) {
            set_crop(config, step, std::fmod(step * 3, 37.5), 48, 24);
            plan.update(config);
            plan.run(src.device, dst.device);
            judge(config, src, dst);
            check_equal(loads(), before, "the number of loads, at " + show(config));
        }
    }
}

TEST(geometry, turns_and_flips) { verify_all(turns_on_every_route(75, 43, 75, 43), 6); }
TEST(geometry, turns_and_flips_of_even_sizes) { verify_all(turns_on_every_route(144, 80, 144, 80), 6); }
TEST(geometry, scaled_turns_and_flips) { verify_all(turns_on_every_route(75, 43, 50, 67), 6); }

TEST(geometry, a_quarter_turn_is_clockwise)
{
    Config config = make({"gray", "gray"}, 3, 2, 2, 3);
    config.rotate = 90;
    Picture src(config.src);
    src.paint([](int, int x, int y) { return 1 + x + 3 * y; });
    CHECK(convert(config, src).bytes() == (std::vector<unsigned char>{4, 1, 5, 2, 6, 3}));
    config.hflip = 1;
    CHECK(convert(config, src).bytes() == (std::vector<unsigned char>{1, 4, 2, 5, 3, 6}));
}

TEST(geometry, the_transform_follows_a_marked_pixel)
{
    for (Config config : affordable(turns({"gray", "gray"}, 20, 12, 50, 50), 3)) {
        config.interp = PIXFUSE_INTERP_NEAREST;
        set_crop(config, 4, 2, 10, 5);
        set_place(config, 6, 8, 30, 40);
        Picture src(config.src);
        src.paint([](int, int x, int y) { return x == 6 && y == 5 ? 255 : 0; });
        const Picture dst = convert(config, src);
        double sum[3] = {};
        dst.each([&](int c, int x, int y) {
            if (dst.get(c, x, y) == 255)
                sum[0] += x + 0.5, sum[1] += y + 0.5, sum[2] += 1;
        });
        double m[6];
        pixfuse::call(pixfuse_config_transform, &config, m);
        CHECK_NEAR(m[0] * 6.5 + m[1] * 5.5 + m[2], sum[0] / sum[2], 1e-9);
        CHECK_NEAR(m[3] * 6.5 + m[4] * 5.5 + m[5], sum[1] / sum[2], 1e-9);
    }
}

TEST(geometry, places_and_fills)
{
    constexpr int places[][4] = {{10, 6, 40, 22}, {0, 8, 0, 14}, {18, 0, 26, 0}, {130, 40, 0, 0}, {2, 2, 2, 2}};
    Configs configs;
    for (const Pair pair : routes)
        for (const auto &[x, y, w, h] : places)
            for (const int rotate : {0, 270}) {
                Config &config = configs.emplace_back(make(pair, 40, 22, 151, 45));
                set_place(config, x, y, w, h);
                config.rotate = rotate;
                config.dither = rng().one_in(3) ? PIXFUSE_DITHER_ORDERED : PIXFUSE_DITHER_NONE;
                config.premultiplied = rng().one_in(3) && pixfuse::reference::layout(config.dst.format).has_alpha();
                config.fill_transparency = rng().pick({0.0F, 0.25F, 1.0F});
                for (float &value : config.fill_rgb)
                    value = static_cast<float>(rng().real(0, 1));
            }
    verify_all(configs, 8);
}

TEST(geometry, contain_and_cover_keep_the_display_aspect)
{
    const Config wide = make({"nv12", "nv12"}, 1920, 1080, 640, 640);
    Config c = fitted(wide, PIXFUSE_FIT_CONTAIN);
    CHECK(c.place_x == 0 && c.place_y == 140 && c.place_w == 640 && c.place_h == 360);
    c = fitted(wide, PIXFUSE_FIT_COVER);
    CHECK(c.crop_x == 420 && c.crop_y == 0 && c.crop_w == 1080 && c.crop_h == 1080);
    c = fitted(make({"nv12", "nv12"}, 720, 576, 1920, 1080), PIXFUSE_FIT_CONTAIN, 16.0 / 15);
    CHECK(c.place_x == 240 && c.place_y == 0 && c.place_w == 1440 && c.place_h == 1080);
    c = wide;
    c.rotate = 90;
    c = fitted(c, PIXFUSE_FIT_CONTAIN);
    CHECK(c.place_x == 140 && c.place_y == 0 && c.place_w == 360 && c.place_h == 640);
    CHECK_EQ(show(fitted(wide, PIXFUSE_FIT_FILL)), show(wide));

    Configs configs;
    for (int i = 0; i < 300; ++i) {
        Config config = random_config(40);
        set_place(config, 0, 0, 0, 0);
        const pixfuse_fit fit =
            config.interlaced ? PIXFUSE_FIT_CONTAIN : rng().pick({PIXFUSE_FIT_CONTAIN, PIXFUSE_FIT_COVER});
        configs.push_back(fitted(config, fit, rng().pick({1.0, 0.5, 4.0 / 3})));
    }
    verify_all(configs, 3);
}

TEST(geometry, fields)
{
    Configs configs;
    for (const Pair pair : {Pair{"nv12", "nv12"},
                            {"nv12", "bgra"},
                            {"bgr0", "yuv420p"},
                            {"uyvy422", "nv12"},
                            {"yuv420p10", "yuv422p10"},
                            {"yuva420p", "yuva420p"}})
        for (const pixfuse_interp interp : interps)
            for (const int height : {36, 20, 54, 35, 4}) {
                Config &config =
                    configs.emplace_back(with_interp(make(pair, 21, 36, height == 36 ? 21 : 30, height), interp));
                config.interlaced = 1;
                config.vflip = rng().one_in(4);
                if (rng().one_in(3))
                    set_crop(config, 1, rng().between(1, 5), 0, rng().between(4, 31));
            }
    verify_all(configs, 8);
}

TEST(geometry, fields_stay_apart)
{
    Config config = make({"nv12", "yuv420p"}, 32, 108, 24, 56);
    config.interlaced = 1;
    const Paint combed = [](int c, int, int y) { return y % 2 == 0 ? 30 + c : 220 - c; };
    Picture src(config.src);
    Picture wanted(config.dst);
    src.paint(combed);
    wanted.paint(combed);
    check_same(convert(config, src), wanted, show(config));
}
