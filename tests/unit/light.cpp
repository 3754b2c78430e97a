// Transfers, primaries, tone mapping and linear light.
#include "conversion.hpp"

#include "tests/reference/colour.hpp"

#include <algorithm>
#include <cmath>

using namespace pixfuse::test;
namespace reference = pixfuse::reference;

namespace {

constexpr pixfuse_tonemap curves[] = {PIXFUSE_TONEMAP_BT2390, PIXFUSE_TONEMAP_HABLE, PIXFUSE_TONEMAP_MOBIUS,
                                      PIXFUSE_TONEMAP_REINHARD, PIXFUSE_TONEMAP_CLIP};

reference::Colour light_at(const Picture &picture, int x, int y)
{
    return reference::decode(picture.desc.transfer, {picture.get(0, x, y), picture.get(1, x, y), picture.get(2, x, y)});
}

// The direction from grey.
double hue(const reference::Colour &c) { return std::atan2(std::sqrt(3.0) * (c[1] - c[2]), 2 * c[0] - c[1] - c[2]); }

} // namespace

TEST(light, every_change_of_transfer)
{
    Configs configs;
    for (int from = PIXFUSE_TRANSFER_UNSPECIFIED; from <= last_transfer; ++from)
        for (int to = PIXFUSE_TRANSFER_UNSPECIFIED; to <= last_transfer; ++to)
            for (const Pair pair : {Pair{"p010", "p010"},
                                    {"gbrp10", "x2rgb10"},
                                    {"rgb48", "rgb48"},
                                    {"rgbf32", "gbrpf32"},
                                    {"nv12", "bgra"},
                                    {"gray12", "gray12"}}) {
                Config &config = configs.emplace_back(make(pair, 37, 15, rng().pick({37, 24}), 15));
                config.src.transfer = static_cast<pixfuse_transfer>(from);
                config.dst.transfer = static_cast<pixfuse_transfer>(to);
            }
    verify_all(configs, 8);
}

TEST(light, every_change_of_primaries)
{
    Configs configs;
    for (int from = PIXFUSE_PRIMARIES_UNSPECIFIED; from <= last_primaries; ++from)
        for (int to = PIXFUSE_PRIMARIES_UNSPECIFIED; to <= last_primaries; ++to)
            for (const Pair pair :
                 {Pair{"p010", "yuv444p10"}, {"rgb24", "gbrp10"}, {"rgb48", "gbrpf32"}, {"rgba", "nv12"}}) {
                Config &config = configs.emplace_back(make(pair, 37, 15, rng().pick({37, 24}), 15));
                config.src.primaries = static_cast<pixfuse_primaries>(from);
                config.dst.primaries = static_cast<pixfuse_primaries>(to);
                config.src.transfer = static_cast<pixfuse_transfer>(rng().between(0, last_transfer));
                config.dst.transfer = static_cast<pixfuse_transfer>(rng().between(0, last_transfer));
            }
    verify_all(configs, 8);
}

// Colour bars put channels at exactly 0, where a gamma curve is infinitely steep.
TEST(light, colour_bars)
{
    Configs configs;
    for (int from = PIXFUSE_PRIMARIES_BT709; from <= last_primaries; ++from)
        for (int to = PIXFUSE_PRIMARIES_BT709; to <= last_primaries; ++to)
            for (int transfer = PIXFUSE_TRANSFER_BT1886; transfer <= last_transfer; ++transfer) {
                Config &config = configs.emplace_back(make({"gbrp10", "gbrp10"}, 8, 32));
                config.src.primaries = static_cast<pixfuse_primaries>(from);
                config.dst.primaries = static_cast<pixfuse_primaries>(to);
                config.src.transfer = static_cast<pixfuse_transfer>(rng().between(0, last_transfer));
                config.dst.transfer = static_cast<pixfuse_transfer>(transfer);
            }
    for (const Config &config : affordable(configs, 3)) {
        Picture src(config.src);
        src.paint([](int c, int x, int y) { return (x >> c & 1) * y * 33; });
        verify(config, src);
    }
}

TEST(light, every_tone_curve)
{
    Configs configs;
    for (const pixfuse_tonemap curve : curves)
        for (const double peak : {0, 100, 204, 400, 4000, 10000})
            for (const pixfuse_transfer from : {PIXFUSE_TRANSFER_PQ, PIXFUSE_TRANSFER_HLG})
                for (const Config &config : {make({"p010", "nv12"}, 48, 24, 24, 12), make({"p010", "p010"}, 37, 15),
                                             make({"gbrp12", "gbrp10"}, 37, 15)}) {
                    configs.push_back(hdr_to_sdr(config, curve, peak, from));
                    if (from == PIXFUSE_TRANSFER_PQ && rng().one_in(3))
                        configs.back().dst.transfer = PIXFUSE_TRANSFER_HLG;
                }
    verify_all(configs, 8);
}

// The gain's table errs most in the highlights, and must reach the brightest colour that PQ has, whatever the peak.
TEST(light, highlights_of_every_brightness)
{
    for (const pixfuse_tonemap curve : {PIXFUSE_TONEMAP_BT2390, PIXFUSE_TONEMAP_MOBIUS, PIXFUSE_TONEMAP_CLIP})
        for (const double peak : {210, 300, 1000, 10000})
            for (const char *format : {"gbrp", "gbrp10"}) {
                const Config config = hdr_to_sdr(make({"gbrp16", format}, 2048, 8), curve, peak);
                Picture src(config.src);
                src.paint([](int c, int x, int y) { return 65535 - 20 * x - (c == y % 3 ? 0 : 60 * y * y); });
                verify(config, src);
            }
}

TEST(light, dither_leaves_light_past_the_peak_white)
{
    for (const pixfuse_tonemap curve : curves) {
        Config config = hdr_to_sdr(make({"gbrp16", "yuv444p10"}, 2048, 8), curve, 1000);
        config.dither = PIXFUSE_DITHER_ORDERED;
        Picture src(config.src);
        src.paint([](int, int x, int) { return 65535 - 7 * x; }); // down to 1,340 nits
        const Picture dst = convert(config, src);
        dst.each([&](int c, int x, int y) { check_equal(dst.get(c, x, y), c ? 512 : 940, show(config)); });
    }
}

// Gamma magnifies the least error in the darkest signals, which noise seldom has in all three channels.
TEST(light, the_darkest_hdr_greys)
{
    for (const pixfuse_transfer from : {PIXFUSE_TRANSFER_PQ, PIXFUSE_TRANSFER_HLG})
        for (const pixfuse_transfer to : {PIXFUSE_TRANSFER_BT1886, PIXFUSE_TRANSFER_GAMMA28})
            for (const char *format : {"gbrp", "gbrp10"}) {
                Config config = hdr_to_sdr(make({"gbrp16", format}, 64, 64), PIXFUSE_TONEMAP_BT2390, 0, from);
                config.dst.transfer = to;
                Picture src(config.src);
                src.paint([](int, int x, int y) { return 64 * y + x; });
                verify(config, src);
            }
}

// A unit's last columns may hold padding, whose colours are anything.
TEST(light, colours_outside_the_gamut_leave_their_neighbours_alone)
{
    const Config config = hdr_to_sdr(make({"gbrp10", "gbrpf32"}, 16, 32), PIXFUSE_TONEMAP_BT2390, 0);
    Picture src(config.src);
    src.paint([](int, int x, int y) { return x == y ? 0 : 20 * y + rng().between(100, 104); });
    const Picture alone = convert(config, src);
    src.paint([&](int c, int x, int y) { return x % 8 == 7 ? 600 * (c == 1) : src.get(c, x, y); });
    const Picture beside = convert(config, src);
    alone.each([&](int c, int x, int y) {
        if (x % 8 != 7)
            CHECK_EQ(beside.get(c, x, y), alone.get(c, x, y));
    });
}

TEST(light, a_linear_source_may_state_a_peak)
{
    for (const double peak : {0, 1200}) {
        const Config config =
            hdr_to_sdr(make({"rgbaf16", "gbrp10"}, 37, 15), PIXFUSE_TONEMAP_BT2390, peak, PIXFUSE_TRANSFER_LINEAR);
        Picture src(config.src);
        src.paint([](int, int, int) { return rng().real(-0.2, 8); });
        verify(config, src);
    }
}

TEST(light, greys_stay_grey_never_invert_and_end_at_white)
{
    for (const pixfuse_tonemap curve : curves)
        for (const double peak : {400, 1000, 10000}) {
            const Config config = hdr_to_sdr(make({"yuv444p10", "yuv444p10"}, 1024, 1), curve, peak);
            Picture src(config.src);
            src.paint([](int c, int x, int) { return c == 0 ? x : 512; });
            const Picture dst = convert(config, src);
            const double brightest =
                64 + 876 * reference::encode(PIXFUSE_TRANSFER_PQ, {peak / reference::white_nits})[0];
            for (int x = 1; x < 1024; ++x) {
                const std::string at = show(config) + " at code " + std::to_string(x);
                check(dst.get(1, x, 0) == 512 && dst.get(2, x, 0) == 512, "grey is tinted: " + at);
                check(dst.get(0, x, 0) >= dst.get(0, x - 1, 0), "brightness inverts: " + at);
                if (x <= 64 || x >= brightest)
                    check_equal(dst.get(0, x, 0), x <= 64 ? 64 : 940, at);
            }
        }
}

TEST(light, hue_holds_inside_and_outside_the_gamut)
{
    const reference::Matrix to_bt709 = reference::change_primaries(PIXFUSE_PRIMARIES_BT2020, PIXFUSE_PRIMARIES_BT709);
    for (const pixfuse_tonemap curve : curves) {
        const Config config = hdr_to_sdr(make({"gbrpf32", "gbrpf32"}, 64, 16), curve, 4000);
        Picture src(config.src);
        src.paint([](int c, int x, int) { return c == x % 3 ? rng().real(0.55, 0.9) : rng().real(0, 0.5); });
        const Picture dst = convert(config, src);
        dst.each([&](int, int x, int y) {
            const double before = hue(reference::operator*(to_bt709, light_at(src, x, y)));
            CHECK_NEAR(std::sin((hue(light_at(dst, x, y)) - before) / 2), 0, 1e-3);
        });
    }
}

// BT.2408, table 1: reference white is 58% in PQ and 75% in HLG.
TEST(light, sdr_white_becomes_reference_white)
{
    for (const pixfuse_transfer to : {PIXFUSE_TRANSFER_PQ, PIXFUSE_TRANSFER_HLG}) {
        Config config = make({"nv12", "p010"}, 4, 4);
        config.dst.transfer = to;
        config.dst.primaries = PIXFUSE_PRIMARIES_BT2020;
        CHECK_EQ(convert(config, flat(config.src, {235, 128, 128})).get(0, 1, 1),
                 to == PIXFUSE_TRANSFER_PQ ? 573 : 721);
    }
}

TEST(light, the_fill_is_converted)
{
    Configs configs;
    for (int transfer = PIXFUSE_TRANSFER_UNSPECIFIED; transfer <= last_transfer; ++transfer)
        for (const pixfuse_primaries primaries :
             {PIXFUSE_PRIMARIES_UNSPECIFIED, PIXFUSE_PRIMARIES_BT601_525, PIXFUSE_PRIMARIES_BT2020})
            for (const char *format : {"p010", "gbrpf32"}) {
                Config &config = configs.emplace_back(make({format, format}, 8, 8, 16, 12));
                config.src.transfer = static_cast<pixfuse_transfer>(transfer);
                config.src.primaries = primaries;
                set_place(config, 4, 2, 8, 8);
                config.fill_rgb[0] = 1, config.fill_rgb[1] = 0.5F, config.fill_rgb[2] = 0.02F;
            }
    verify_all(configs, 3);
}

TEST(light, resampling_in_linear_light)
{
    Configs configs;
    for (const Pair pair : {Pair{"nv12", "nv12"},
                            {"rgba", "rgba"},
                            {"p010", "gbrp10"},
                            {"yuva420p", "bgra"},
                            {"bayer_rggb8", "rgb24"},
                            {"gray", "gray10"},
                            {"gbrpf32", "yuv422p10"}})
        for (const pixfuse_transfer transfer :
             {PIXFUSE_TRANSFER_UNSPECIFIED, PIXFUSE_TRANSFER_SRGB, PIXFUSE_TRANSFER_PQ, PIXFUSE_TRANSFER_HLG,
              PIXFUSE_TRANSFER_LOG316, PIXFUSE_TRANSFER_XVYCC})
            for (const pixfuse_interp interp : interps) {
                Config config = with_interp(make(pair, 45, 24, rng().pick({21, 45, 60}), rng().pick({11, 24})), interp);
                config.src.transfer = transfer;
                config.linear_light = 1;
                config.interlaced = !pair.from.starts_with("bayer") && rng().one_in(5);
                if (rng().one_in(4))
                    set_crop(config, 3, 1, 39, 20);
                configs.push_back(rng().one_in(4) ? hdr_to_sdr(config, PIXFUSE_TONEMAP_BT2390, 0) : config);
            }
    verify_all(configs, 8);
}

TEST(light, a_checkerboard_keeps_its_brightness_in_linear_light)
{
    Config config = with_interp(make({"rgb24", "rgb24"}, 16, 16, 8, 8), PIXFUSE_INTERP_AREA);
    config.src.transfer = PIXFUSE_TRANSFER_SRGB;
    config.linear_light = 1;
    Picture src(config.src);
    src.paint([](int, int x, int y) { return (x + y) % 2 * 255; });
    CHECK_NEAR(convert(config, src).get(1, 3, 3), 187.5, 0.5);
}
