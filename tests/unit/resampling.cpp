// Kernels, sizes, ratios and the placing of planes.
#include "conversion.hpp"

using namespace pixfuse::test;

namespace {

struct Sizes {
    int width, height, out_width, out_height;
};

Configs on_every_route(std::initializer_list<Sizes> all, pixfuse_interp interp = PIXFUSE_INTERP_BICUBIC)
{
    Configs configs;
    for (const Pair pair : routes)
        for (const Sizes s : all)
            if (!pair.from.starts_with("bayer") || (s.width > 1 && s.height > 1))
                configs.push_back(with_interp(make(pair, s.width, s.height, s.out_width, s.out_height), interp));
    return configs;
}

void verify_odd_sizes(pixfuse_interp interp)
{
    verify_all(on_every_route({{65, 49, 65, 49},
                               {65, 49, 33, 21},
                               {33, 21, 65, 49},
                               {65, 21, 23, 49},
                               {64, 48, 32, 24},
                               {32, 24, 64, 48},
                               {97, 31, 73, 31}, // one axis only
                               {31, 97, 31, 73},
                               {129, 97, 17, 13},
                               {5, 3, 61, 47}},
                              interp));
}

} // namespace

TEST(resampling, nearest) { verify_odd_sizes(PIXFUSE_INTERP_NEAREST); }
TEST(resampling, bilinear) { verify_odd_sizes(PIXFUSE_INTERP_BILINEAR); }
TEST(resampling, bicubic) { verify_odd_sizes(PIXFUSE_INTERP_BICUBIC); }
TEST(resampling, lanczos) { verify_odd_sizes(PIXFUSE_INTERP_LANCZOS); }
TEST(resampling, spline36) { verify_odd_sizes(PIXFUSE_INTERP_SPLINE36); }
TEST(resampling, area) { verify_odd_sizes(PIXFUSE_INTERP_AREA); }

TEST(resampling, param)
{
    Configs configs;
    const auto add = [&](pixfuse_interp interp, std::initializer_list<double> params) {
        for (const double param : params)
            for (Config config : on_every_route({{45, 23, 21, 37}}, interp)) {
                config.has_param = 1;
                config.param = param;
                configs.push_back(config);
            }
    };
    add(PIXFUSE_INTERP_BICUBIC, {-4, 0, 0.5, 1, 4});
    add(PIXFUSE_INTERP_LANCZOS, {1, 2, 2.5, 4, 16});
    verify_all(configs);
}

TEST(resampling, no_widen)
{
    Configs configs;
    for (const pixfuse_interp interp : interps)
        for (Config config : on_every_route({{101, 67, 23, 29}, {45, 23, 45, 23}, {301, 9, 7, 20}}, interp)) {
            config.no_widen = 1;
            configs.push_back(config);
        }
    verify_all(configs);
}

TEST(resampling, tiny_pictures)
{
    Configs configs;
    for (const pixfuse_interp interp : interps)
        for (const Config &config : on_every_route(
                 {{1, 1, 1, 1}, {1, 1, 19, 7}, {19, 7, 1, 1}, {2, 2, 3, 3}, {3, 3, 2, 2}, {1, 9, 9, 1}, {3, 1, 3, 1}},
                 interp))
            configs.push_back(config);
    verify_all(configs);
}

TEST(resampling, ratios_round_8_to_1)
{
    for (const pixfuse_interp interp : {PIXFUSE_INTERP_BICUBIC, PIXFUSE_INTERP_LANCZOS})
        verify_all(on_every_route({{280, 152, 35, 19}, {281, 153, 35, 19}, {211, 190, 35, 37}}, interp), 3);
}

TEST(resampling, ratios_far_past_8_to_1)
{
    for (const pixfuse_interp interp : {PIXFUSE_INTERP_LANCZOS, PIXFUSE_INTERP_AREA, PIXFUSE_INTERP_NEAREST})
        verify_all(on_every_route({{301, 203, 9, 5}, {1001, 11, 13, 37}, {11, 1001, 37, 13}, {257, 255, 1, 1}}, interp),
                   2);
}

TEST(resampling, several_tiles)
{
    verify_all(on_every_route({{531, 139, 531, 139}, {544, 272, 272, 136}, {431, 283, 301, 131}, {161, 83, 397, 171}}),
               9);
}

TEST(resampling, chroma_goes_down_across_tiles_in_every_format)
{
    Configs configs;
    for (const pixfuse::reference::Layout &layout : pixfuse::reference::layouts())
        for (const int width : {120, 121, 187})
            if (layout.sub_x == 2)
                configs.push_back(make({"bgr0", layout.name}, 150, 9, width, 6));
    verify_all(configs);
}

TEST(resampling, every_placing_of_planes)
{
    for (const Config &config : affordable(on_every_route({{83, 19, 83, 19}, {83, 19, 50, 27}}), 4))
        for (const Placement in : placements)
            for (const Placement out : placements)
                verify(config, in, out);
}

TEST(resampling, every_width_up_to_a_warp_of_vectors)
{
    for (const Config &route : affordable(on_every_route({{2, 3, 2, 3}, {2, 3, 2, 2}}), 2))
        for (int width = 2; width <= 70; ++width) {
            Config config = route;
            config.src.width = width;
            config.dst.width = config.dst.height == 3 ? width : (width * 2 + 1) / 3;
            const Placement placement = width % 3 == 0 ? Placement::tight : Placement::aligned;
            verify(config, placement, placement);
        }
}

// Hard edges in step with the kernel's lobes drive sums to their extremes, which noise seldom does.
TEST(resampling, extreme_patterns)
{
    for (const Config &config :
         affordable(on_every_route({{48, 40, 24, 20}, {24, 20, 53, 47}}, PIXFUSE_INTERP_LANCZOS)))
        for (const int period : {1, 2, 3}) {
            Picture src(config.src);
            src.paint([&](int, int x, int y) { return (x / period + y / period) % 2 * src.layout.max_code(); });
            verify(config, src);
        }
}

TEST(resampling, flat_greys_stay_flat)
{
    Configs configs;
    for (const pixfuse_interp interp : interps)
        for (const Pair pair : {Pair{"nv12", "nv12"}, {"bgr0", "rgb24"}, {"yuv444p16", "p016"}})
            for (const int width : {7, 30})
                configs.push_back(with_interp(make(pair, 23, 13, width, 5), interp));
    for (const Config &config : affordable(configs)) {
        const pixfuse::Plan plan(context(), config);
        Picture src(config.src);
        Picture dst(config.dst);
        for (int grey = 0; grey < 256; ++grey) {
            const int code = grey * src.layout.max_code() / 255;
            src.paint([&](int, int, int) { return code; });
            plan.run(src.device, dst.device);
            dst.download();
            dst.each([&](int c, int x, int y) {
                if (dst.get(c, x, y) != code)
                    check_equal(dst.get(c, x, y), code, show(config));
            });
        }
    }
}

TEST(resampling, a_checkerboard_becomes_grey)
{
    for (const pixfuse_interp interp : {PIXFUSE_INTERP_BILINEAR, PIXFUSE_INTERP_BICUBIC, PIXFUSE_INTERP_AREA}) {
        const Config config = with_interp(make({"gray", "gray"}, 64, 64, 16, 16), interp);
        Picture src(config.src);
        src.paint([](int, int x, int y) { return (x + y) % 2 * 255; });
        verify(config, src);
        const Picture dst = convert(config, src);
        // Taps clamp, so in a corner one pixel stands for a whole quadrant.
        dst.each([&](int c, int x, int y) {
            if (x % 15 != 0 || y % 15 != 0)
                CHECK_NEAR(dst.get(c, x, y), 127.5, 1);
        });
    }
}

TEST(resampling, every_chroma_siting)
{
    Configs configs;
    for (int in = PIXFUSE_CHROMA_UNSPECIFIED; in <= PIXFUSE_CHROMA_BOTTOM; ++in)
        for (int out = PIXFUSE_CHROMA_UNSPECIFIED; out <= PIXFUSE_CHROMA_BOTTOM; ++out)
            for (const Pair pair : {Pair{"nv12", "yuv420p"},
                                    {"yuv420p", "bgr0"},
                                    {"rgb24", "nv12"},
                                    {"yuyv422", "p010"},
                                    {"nv12", "nv16"},
                                    {"yuv444p", "nv12"}})
                for (const int width : {27, 9}) {
                    Config &config = configs.emplace_back(make(pair, 27, 15, width, 15));
                    config.src.chroma_loc = static_cast<pixfuse_chroma_loc>(in);
                    config.dst.chroma_loc = static_cast<pixfuse_chroma_loc>(out);
                    config.interp = rng().one_in(4) ? PIXFUSE_INTERP_NEAREST : PIXFUSE_INTERP_BICUBIC;
                }
    verify_all(configs, 8);
}
