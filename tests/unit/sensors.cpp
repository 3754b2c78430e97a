// Bayer mosaics and depth maps.
#include "conversion.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#if HAVE_PNG
#include <png.h>
#endif

using namespace pixfuse::test;

namespace {

constexpr const char *mosaics[] = {"bayer_rggb8",  "bayer_bggr8",  "bayer_grbg8",  "bayer_gbrg8",
                                   "bayer_rggb16", "bayer_bggr16", "bayer_grbg16", "bayer_gbrg16"};

// The component that a site of the mosaic senses.
int sensed(std::string_view name, int x, int y)
{
    return static_cast<int>(std::string_view("rgb").find(name[6 + y % 2 * 2 + x % 2]));
}

Config depth(Config config, pixfuse_depth direction)
{
    config.depth = direction;
    config.dither = PIXFUSE_DITHER_ORDERED; // which must not apply
    return config;
}

} // namespace

TEST(bayer, every_pattern_and_filter_up_to_the_borders)
{
    Configs configs;
    for (const char *mosaic : mosaics)
        for (const pixfuse_debayer filter : {PIXFUSE_DEBAYER_GRADIENT, PIXFUSE_DEBAYER_BILINEAR})
            for (const char *to : {"rgb24", "nv12", "gbrpf32"})
                for (Config config : {make({mosaic, to}, 2, 2), make({mosaic, to}, 3, 5), make({mosaic, to}, 147, 37),
                                      make({mosaic, to}, 46, 22, 21, 15)}) {
                    config.debayer = filter;
                    if (config.src.width > 40 && rng().one_in(2))
                        set_crop(config, 3, 1, config.dst.width -= 6, config.dst.height -= 3);
                    configs.push_back(config);
                }
    verify_all(configs, 8);
}

TEST(bayer, bits_black_level_and_gains)
{
    Configs configs;
    for (const char *mosaic : mosaics)
        for (const int bits : {0, 8, 10, 12})
            for (const int width : {37, 20}) {
                Config &config =
                    configs.emplace_back(make({mosaic, width == 20 ? "p010" : "rgb48"}, 37, 12, width, 12));
                config.bayer_bits = std::string_view(mosaic).ends_with("16") ? bits : 0;
                config.black_level = rng().pick({0.0F, 16.0F, 64.5F});
                config.wb_gains[0] = rng().pick({0.0F, 1.9F});
                config.wb_gains[1] = rng().pick({0.0F, 0.9F});
                config.wb_gains[2] = 1.4F;
            }
    for (const Config &config : affordable(configs)) {
        Picture src(config.src);
        const int top = config.bayer_bits != 0 ? 1 << config.bayer_bits : src.layout.max_code();
        src.paint([&](int, int, int) { return rng().between(0, std::min(top + top / 16, src.layout.max_code())); });
        verify(config, src);
    }
}

TEST(bayer, a_flat_colour_comes_back)
{
    Configs configs;
    for (const char *mosaic : mosaics)
        configs.push_back(make({mosaic, std::string_view(mosaic).ends_with("16") ? "rgb48" : "rgb24"}, 9, 7));
    for (const Config &config : affordable(configs, 2)) {
        const std::array<double, 4> colour{200, 90, 30};
        Picture src(config.src);
        src.paint([&](int, int x, int y) { return colour[sensed(src.layout.name, x, y)]; });
        check_same(convert(config, src), flat(config.dst, colour), show(config));
    }
}

TEST(bayer, gradient_beats_bilinear_on_photographs)
{
#if HAVE_PNG
    const char *given = std::getenv("SKIMAGE_DATA");
    const std::string folder = given ? given : "/usr/lib/python3/dist-packages/skimage/data";
    const auto names = {"astronaut", "chelsea", "coffee", "ihc", "motorcycle_left"};
    double mean_psnr[2] = {};
    for (const char *name : names) {
        png_image image{};
        image.version = PNG_IMAGE_VERSION;
        if (png_image_begin_read_from_file(&image, (folder + '/' + name + ".png").c_str()) == 0)
            skip("needs scikit-image's photographs: install python3-skimage, or set SKIMAGE_DATA");
        image.format = PNG_FORMAT_RGB;
        Config config = make({"bayer_rggb8", "rgb24"}, static_cast<int>(image.width), static_cast<int>(image.height));
        const Picture photo(config.dst, Placement::tight);
        CHECK(png_image_finish_read(&image, nullptr, photo.host.data[0], 0, nullptr));
        Picture src(config.src);
        src.paint([&](int, int x, int y) { return photo.get(sensed(src.layout.name, x, y), x, y); });
        for (const pixfuse_debayer filter : {PIXFUSE_DEBAYER_GRADIENT, PIXFUSE_DEBAYER_BILINEAR}) {
            config.debayer = filter;
            const Picture dst = convert(config, src);
            double squares = 0;
            dst.each([&](int c, int x, int y) { squares += std::pow(dst.get(c, x, y) - photo.get(c, x, y), 2); });
            const double psnr = 10 * std::log10(255.0 * 255 * 3 * image.width * image.height / squares);
            mean_psnr[filter] += psnr / static_cast<double>(names.size());
        }
    }
    record_worst("mean PSNR in dB, debayer gradient", mean_psnr[PIXFUSE_DEBAYER_GRADIENT]);
    record_worst("mean PSNR in dB, debayer bilinear", mean_psnr[PIXFUSE_DEBAYER_BILINEAR]);
    CHECK(mean_psnr[PIXFUSE_DEBAYER_GRADIENT] >= mean_psnr[PIXFUSE_DEBAYER_BILINEAR] + 3);
#else
    skip("built without libpng");
#endif
}

TEST(depth, packing_rounds_and_saturates)
{
    Configs configs;
    for (const Pair pair : {Pair{"grayf32", "gray16"}, {"grayf32", "yuv420p"}, {"surface_f32", "yuv420p"}})
        for (const int variant : {0, 1, 2}) {
            Config &config =
                configs.emplace_back(depth(make(pair, 75, 33, variant == 0 ? 75 : 50, 33), PIXFUSE_DEPTH_PACK));
            if (variant == 2)
                set_place(config, 4, 2, 30, 20), config.rotate = 90, config.fill_rgb[1] = 1;
        }
    for (const Config &config : affordable(configs, 4)) {
        Picture src(config.src);
        src.paint([](int, int, int) {
            const double near_a_half = (rng().between(0, 66000) + 0.5) / 1000;
            const double special = rng().pick<double>({NAN, INFINITY, -INFINITY, -1, 0, 0.0625, 65.279, 65.535, 1e30});
            return rng().pick({rng().real(0, 70), near_a_half, special});
        });
        verify(config, src);
    }
}

TEST(depth, unpacking_matches_the_reference)
{
    Configs configs;
    for (const Pair pair : {Pair{"gray16", "grayf32"}, {"yuv420p", "grayf32"}, {"yuv420p", "surface_f32"}})
        for (const int width : {75, 50})
            configs.push_back(depth(make(pair, 75, 33, width, 33), PIXFUSE_DEPTH_UNPACK));
    verify_all(configs, 3);
}

TEST(depth, every_millimetre_comes_back_from_flat_blocks)
{
    Picture src(make({"grayf32", "yuv420p"}, 512, 510).src);
    src.paint([](int, int x, int y) {
        const int millimetres = y / 2 * 256 + x / 2;
        return millimetres / 1000.0;
    });
    const Picture packed = convert(depth(make({"grayf32", "yuv420p"}, 512, 510), PIXFUSE_DEPTH_PACK), src);
    // 1000 mm is 3 x 256 + 232; 1000 mod 512 is 488, and 1384 mod 512 is 360.
    CHECK(packed.get(0, 464, 6) == 3 && packed.get(1, 232, 3) == 23 && packed.get(2, 232, 3) == 151);
    const Picture back = convert(depth(make({"yuv420p", "grayf32"}, 512, 510), PIXFUSE_DEPTH_UNPACK), packed);
    check_same(back, src, "unpacked");
}
