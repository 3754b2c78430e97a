// Alpha and floats.
#include "conversion.hpp"

#include <cmath>

using namespace pixfuse::test;

TEST(alpha, is_multiplied_in_when_resampling)
{
    Configs configs;
    for (const char *from :
         {"rgba", "yuva420p", "yuva444p", "rgba64", "rgbaf32", "gbrap", "yuva422p", "yuva420p10", "yuva422p16"})
        for (const char *to : {"bgra", "yuva420p", "yuva444p", "bgra64", "gbrapf32", "rgb0", "yuva422p12"})
            for (int variant = 0; variant < 4; ++variant) {
                Config &config = configs.emplace_back(make({from, to}, 45, 23, variant == 0 ? 70 : 29, 20));
                config.interp = interps[rng().between(0, 5)];
                config.premultiplied = variant == 2;
                if (variant == 3)
                    set_crop(config, 3.5, 1, 29, 20);
            }
    verify_all(configs, 8);
}

TEST(alpha, clear_pixels_lend_no_colour)
{
    const Config config = with_interp(make({"rgba", "rgba"}, 32, 8, 13, 5), PIXFUSE_INTERP_BILINEAR);
    Picture src(config.src);
    src.paint([](int c, int x, int) { return (x % 4 < 2 ? c == 0 || c == 3 : c == 1) ? 255 : 0; });
    const Picture dst = convert(config, src);
    dst.each([&](int c, int x, int y) {
        if (c < 3)
            CHECK_EQ(dst.get(c, x, y), c == 0 ? 255 : 0);
    });
}

TEST(floats, ranges_clamp_mean_and_std)
{
    Configs configs;
    for (const Pair pair : {Pair{"nv12", "gbrpf32"},
                            {"rgb24", "bgrf32"},
                            {"rgbaf32", "rgbaf16"},
                            {"p010", "grayf32"},
                            {"gbrpf32", "gbrpf32"},
                            {"bgra", "gbrapf32"}})
        for (int variant = 0; variant < 16; ++variant) {
            Config &config = configs.emplace_back(make(pair, 41, 13, (variant & 1) != 0 ? 24 : 41, 13));
            config.clamp = variant >> 1 & 1;
            if ((variant & 4) != 0) {
                config.dst.float_black = rng().pick({0.0F, -1.0F, 2.0F});
                config.dst.float_white = rng().pick({1.0F, 255.0F});
            }
            if ((variant & 8) != 0) {
                config.mean[0] = 0.485F, config.mean[1] = 0.456F, config.mean[2] = 0.406F;
                config.std[0] = 0.229F, config.std[1] = 0.224F, config.std[2] = 0.225F;
                set_place(config, 0, 2, 0, 8);
                config.fill_rgb[0] = 0.447F;
            }
        }
    for (const char *to : {"nv12", "rgba64", "rgbf32"}) {
        Config &config = configs.emplace_back(make({"rgbaf32", to}, 41, 13, 24, 13));
        config.src.float_black = -1;
        config.src.float_white = 255;
    }
    verify_all(configs, 8);
}

TEST(floats, pass_black_and_white_unless_clamped)
{
    for (const int clamp : {0, 1})
        for (const int width : {19, 30}) {
            Config config = make({"gbrpf32", "rgbf32"}, 19, 7, width, 7);
            config.clamp = clamp;
            Picture src(config.src);
            src.paint([](int, int, int) { return rng().real(-2, 3); });
            verify(config, src);
        }
}

TEST(floats, nan_and_infinity_give_defined_integers)
{
    const double specials[] = {NAN, INFINITY, -INFINITY, 1e30, -1e30, -0.0, 1e-42};
    const bool white[] = {false, true, false, true, false, false, false};
    for (const Pair pair : {Pair{"gbrpf32", "rgb24"}, {"rgbaf16", "rgba64"}, {"grayf32", "gray10"}}) {
        Config config = make(pair, 21, 3);
        config.dither = PIXFUSE_DITHER_AUTO;
        Picture src(config.src);
        Picture wanted(config.dst);
        src.paint([&](int c, int x, int) { return specials[(x + c) % 7]; });
        wanted.paint([&](int c, int x, int) { return white[(x + c) % 7] ? wanted.layout.max_code() : 0; });
        check_same(convert(config, src), wanted, show(config));
    }
}

TEST(floats, a_nan_spoils_only_its_neighbours)
{
    for (const char *to : {"nv12", "gbrpf32"}) {
        const Config config = make({"rgbf32", to}, 128, 96, 96, 64);
        Picture src(config.src);
        const Picture clean = convert(config, src);
        src.paint([&](int c, int x, int y) { return x == 64 && y == 48 ? NAN : src.get(c, x, y); });
        const Picture dst = convert(config, src);
        dst.each([&](int c, int x, int y) {
            const int sub = dst.layout.is_chroma(c) ? 2 : 1;
            if (std::abs(x * sub - 48) > 8 || std::abs(y * sub - 32) > 8)
                CHECK_EQ(dst.get(c, x, y), clean.get(c, x, y));
        });
    }
}

TEST(floats, every_half_converts_exactly)
{
    const Config widen = make({"gbrpf16", "gbrpf32"}, 256, 256);
    Picture src(widen.src, Placement::tight);
    for (int bits = 0; bits < 65536; ++bits)
        static_cast<std::uint16_t *>(src.host.data[0])[bits] =
            (bits & 0x7fff) > 0x7c00 ? 0 : bits; // NaN equals nothing
    src.upload();
    const Picture wide = convert(widen, src);
    check_same(wide, src, "widened");
    check_same(convert(make({"gbrpf32", "gbrpf16"}, 256, 256), wide), src, "narrowed");
}
