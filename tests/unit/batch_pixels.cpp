// What a batch's outputs hold. tests/python has the comparisons with Pillow, torchvision and OpenCV.
#include "batch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

using namespace pixfuse::test;
namespace reference = pixfuse::reference;

namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

Placement any_placement() { return placements[rng().between(0, std::size(placements) - 1)]; }

Config tensor(std::string_view from, int width, int height, int out_width, int out_height)
{
    Config config = with_interp(make({from, "gbrpf32"}, width, height, out_width, out_height), PIXFUSE_INTERP_BILINEAR);
    std::ranges::copy(std::array{0.485F, 0.456F, 0.406F}, config.mean);
    std::ranges::copy(std::array{0.229F, 0.224F, 0.225F}, config.std);
    std::ranges::copy(std::array{0.2F, 0.4F, 0.9F}, config.fill_rgb);
    return config;
}

// Inside the picture, across its edges, or outside it.
Box random_box(const pixfuse_desc &src)
{
    const double margin = rng().pick({0.0, 0.0, 0.3, 2.0});
    const bool is_whole = rng().one_in(3);
    Box box{};
    for (int a = 0; a < 2; ++a) {
        const double size = a ? src.height : src.width;
        const double from = rng().real(-margin * size, size * (1 + margin) - 0.5),
                     to = rng().real(from + 0.01, size * (1 + margin));
        box[a] = static_cast<float>(is_whole ? std::floor(from) : from);
        box[2 + a] = static_cast<float>(is_whole ? std::ceil(to) : to);
    }
    return box;
}

void add_random_boxes(TestBatch &test, int count)
{
    for (int i = 0; i < count; ++i) {
        test.indices.push_back(rng().between(0, static_cast<int>(test.sources.size()) - 1));
        test.boxes.push_back(random_box(test.source_of(i).desc));
    }
}

void choose_framing(pixfuse_batch &batch, const pixfuse_desc &dst)
{
    batch.fit = rng().pick({PIXFUSE_FIT_FILL, PIXFUSE_FIT_CONTAIN, PIXFUSE_FIT_COVER});
    batch.outside = rng().pick({PIXFUSE_OUTSIDE_REPEAT, PIXFUSE_OUTSIDE_FILL, PIXFUSE_OUTSIDE_CLIP});
    batch.short_side =
        batch.fit == PIXFUSE_FIT_COVER && rng().one_in(2) ? std::max(dst.width, dst.height) + rng().between(0, 9) : 0;
    batch.no_enlarge = batch.fit == PIXFUSE_FIT_CONTAIN && rng().one_in(3);
    batch.top_left = batch.fit && rng().one_in(4);
    batch.crop_first = rng().one_in(2);
}

// One kernel serves all framings and sizes, so each configuration gets several.
void verify_boxes(const Config &config, pixfuse_convention convention = {}, int rounds = 4)
{
    TestBatch test(config, any_placement());
    test.add_source(rng().between(1, 150), rng().between(1, 90));
    test.batch.convention = convention;
    const Placement out = any_placement();
    for (int round = 0; round < rounds; ++round) {
        test.boxes.clear();
        test.indices.clear();
        add_random_boxes(test, 3);
        choose_framing(test.batch, config.dst);
        test.prepare_boxes(out);
        test.run();
        test.judge();
    }
}

bool suits_a_batch(const reference::Layout &layout) { return layout.can_be_written() && !layout.is_surface(); }

void verify_warps(const Config &config, pixfuse_outside outside)
{
    TestBatch test(config, any_placement());
    std::vector<reference::AffineMap> maps;
    for (int i = 0; i < 4; ++i) {
        const auto angle = static_cast<float>(rng().real(0, 7)), zoom = static_cast<float>(rng().real(0.3, 3));
        const auto shift = [] { return static_cast<float>(rng().real(0, 30)); };
        maps.push_back(
            {zoom * std::cos(angle), -zoom * std::sin(angle), shift(), std::sin(angle), std::cos(angle), shift()});
    }
    const OnDevice matrices(maps);
    test.prepare(maps.size(), any_placement());
    test.batch.on_host = rng().one_in(2);
    test.batch.matrices = test.batch.on_host ? maps[0].data() : matrices.as<float>();
    test.batch.inverse = rng().one_in(2);
    test.batch.outside = outside;
    test.run();

    const reference::Job job(config);
    for (std::size_t i = 0; i < maps.size(); ++i) {
        Picture &dst = test.outputs[i];
        dst.download();
        dst.each([&](int c, int x, int y) {
            const double wanted = reference::warped(job, test.batch, maps[i], test.sources[0].host, c, x, y);
            if (!(reference::sample_error(job, c, dst.get(c, x, y), wanted) <= reference::tolerance(job)))
                fail("component " + std::to_string(c) + " at " + std::to_string(x) + ',' + std::to_string(y) + " is " +
                     show(dst.get(c, x, y)) + ", not " + show(wanted) + " | " + show(config));
        });
    }
}

// FNV-1a
std::uint32_t checksum(TestBatch &test)
{
    std::uint32_t sum = 2166136261;
    for (Picture &output : test.outputs) {
        output.download();
        for (const unsigned char byte : output.bytes())
            sum = (sum ^ byte) * 16777619;
    }
    return sum;
}

} // namespace

TEST(batch, every_format_in_and_out)
{
    Configs configs;
    for (const reference::Layout &layout : reference::layouts())
        if (suits_a_batch(layout)) {
            configs.push_back(
                make({layout.name, rng().pick<std::string_view>({"gbrpf32", "nv12", "rgb24"})}, 75, 41, 37, 35));
            configs.push_back(
                make({rng().pick<std::string_view>({"nv12", "rgba", "p010"}), layout.name}, 75, 41, 37, 35));
        }
    for (Config config : affordable(configs, 8)) {
        config.interp = interps[rng().between(0, std::size(interps) - 1)];
        config.fill_rgb[1] = 0.5;
        verify_boxes(config, {}, 2);
    }
}

TEST(batch, filters_and_sitings)
{
    Configs configs;
    for (const pixfuse_interp interp : interps)
        for (const Pair pair :
             {Pair{"nv12", "gbrpf32"}, {"yuv420p", "nv12"}, {"bgr24", "yuv420p"}, {"yuv444p", "uyvy422"}}) {
            Config config = with_interp(make(pair, 131, 77, 45, 70), interp);
            config.src.chroma_loc = static_cast<pixfuse_chroma_loc>(rng().between(0, PIXFUSE_CHROMA_BOTTOM));
            config.dst.chroma_loc = static_cast<pixfuse_chroma_loc>(rng().between(0, PIXFUSE_CHROMA_BOTTOM));
            config.no_widen = rng().one_in(4);
            config.dither = rng().pick({PIXFUSE_DITHER_NONE, PIXFUSE_DITHER_ORDERED});
            configs.push_back(config);
        }
    for (const Config &config : affordable(configs))
        verify_boxes(config);
}

TEST(batch, conventions)
{
    for (const pixfuse_convention convention : {PIXFUSE_CONVENTION_TORCHVISION, PIXFUSE_CONVENTION_OPENCV})
        for (const pixfuse_interp interp : {PIXFUSE_INTERP_NEAREST, PIXFUSE_INTERP_BICUBIC, PIXFUSE_INTERP_LANCZOS})
            verify_boxes(with_interp(tensor(rng().one_in(2) ? "nv12" : "rgb24", 99, 64, 40, 33), interp), convention);
}

TEST(batch, chroma_at_the_same_size)
{
    for (const Pair pair : {Pair{"nv12", "bgr24"}, {"yuv444p", "nv12"}})
        for (const pixfuse_interp interp : {PIXFUSE_INTERP_NEAREST, PIXFUSE_INTERP_LANCZOS}) {
            TestBatch test(with_interp(make(pair, 64, 48, 35, 20), interp));
            test.boxes = {{0, 0, 35, 20}, {7, 3, 42, 23}, {2.5, 1.25, 37.5, 21.25}};
            test.prepare_boxes();
            test.run();
            test.judge();
        }
}

TEST(batch, alpha_is_premultiplied)
{
    for (const Pair pair : {Pair{"rgba", "rgba"}, {"yuva420p", "yuva420p"}, {"rgbaf32", "gbrapf32"}}) {
        TestBatch test(make(pair, 75, 41, 37, 50));
        test.prepare(1);
        test.run();
        test.judge();
    }
}

TEST(batch, tone_mapping)
{
    for (const pixfuse_tonemap curve : {PIXFUSE_TONEMAP_BT2390, PIXFUSE_TONEMAP_AUTO}) {
        TestBatch test(hdr_to_sdr(make({"p010", curve ? "rgb24" : "nv12"}, 75, 41, 37, 35), curve, 1000));
        test.sources[0].paint([](int c, int x, int y) { return c ? 490 + x + c * y % 9 : 100 + 7 * x + 3 * y; });
        test.boxes = {{0, 0, 75, 41}, {-9, 3.5, 40, 30}, {5, 5, 5, 5}};
        test.batch.fit = PIXFUSE_FIT_CONTAIN;
        test.prepare_boxes();
        test.run();
        test.judge();
    }
}

// These take several chunks of columns.
TEST(batch, sources_of_very_different_sizes)
{
    TestBatch test(tensor("nv12", 2100, 70, 33, 34));
    test.add_source(1, 1);
    test.add_source(35, 2177);
    test.add_source(33, 34);
    test.prepare(4);
    test.run();
    test.judge();
}

TEST(batch, senseless_boxes_give_the_fill)
{
    TestBatch test(tensor("rgb24", 40, 30, 35, 9), Placement::tight);
    test.boxes = {
        {5, 5, 5, 20},    {20, 5, 5, 20},   {0, 0, not_a_number, 9}, {0, -INFINITY, 9, 9}, {0, 0, INFINITY, INFINITY},
        {0, 0, 1e30F, 9}, {-3e9F, 0, 9, 9}, {1, 1, 1.0001F, 9}};
    for (const pixfuse_convention convention : {PIXFUSE_CONVENTION_OWN, PIXFUSE_CONVENTION_PILLOW})
        for (const pixfuse_outside outside : {PIXFUSE_OUTSIDE_REPEAT, PIXFUSE_OUTSIDE_FILL, PIXFUSE_OUTSIDE_CLIP}) {
            test.batch.convention = convention;
            test.batch.outside = outside;
            test.prepare_boxes();
            test.run();
            for (Picture &output : test.outputs) {
                output.download();
                output.each([&](int c, int x, int y) {
                    CHECK_NEAR(output.get(c, x, y),
                               (test.config.fill_rgb[c] - test.config.mean[c]) / test.config.std[c], 1e-6);
                });
            }
        }
}

TEST(batch, the_largest_and_thinnest_boxes)
{
    TestBatch test(with_interp(make({"rgb24", "rgb24"}, 40, 30, 9, 4), PIXFUSE_INTERP_BILINEAR), Placement::tight);
    test.boxes = {
        {-65536, 0, 65536, 30}, {65000, -65536, 65536, -65000}, {3, -60000, 3.002F, 60000}, {39.99F, 29.99F, 40, 30}};
    for (const pixfuse_fit fit : {PIXFUSE_FIT_FILL, PIXFUSE_FIT_CONTAIN, PIXFUSE_FIT_COVER}) {
        test.batch.fit = fit;
        test.prepare_boxes();
        test.run();
        test.judge();
    }
}

TEST(batch, warps)
{
    Configs configs;
    for (const Pair pair : {Pair{"rgb24", "gbrpf32"},
                            {"nv12", "rgb24"},
                            {"p010", "yuv420p10"},
                            {"rgbaf16", "bgra"},
                            {"gbrpf32", "rgbbf16"},
                            {"x2rgb10", "gray"},
                            {"uyvy422", "yuv444p"}})
        for (const pixfuse_interp interp : {PIXFUSE_INTERP_BILINEAR, PIXFUSE_INTERP_NEAREST}) {
            Config config = with_interp(make(pair, 51, 37, 40, 35), interp);
            std::ranges::copy(std::array{0.2F, 0.4F, 0.9F}, config.fill_rgb);
            configs.push_back(config);
        }
    for (const Config &config : affordable(configs))
        for (const pixfuse_outside outside : {PIXFUSE_OUTSIDE_REPEAT, PIXFUSE_OUTSIDE_FILL})
            verify_warps(config, outside);
}

TEST(batch, a_map_with_no_inverse_gives_the_fill)
{
    TestBatch test(make({"nv12", "rgb24"}, 40, 30, 35, 9), Placement::tight);
    test.config.fill_rgb[2] = 1;
    const std::vector<reference::AffineMap> maps{
        {}, {1, 2, 0, 2, 4, 0}, {1, 0, not_a_number, 0, 1, 0}, {1, 0, 0, 0, 1, INFINITY}};
    test.prepare(maps.size());
    test.batch.matrices = maps[0].data();
    test.batch.on_host = 1;
    test.run();
    for (Picture &output : test.outputs) {
        output.download();
        output.each([&](int c, int x, int y) { CHECK_EQ(output.get(c, x, y), c == 2 ? 255 : 0); });
    }
}

// The reference tests show that these are right, and this that every GPU and the emulator agree.
TEST(sanitizer, batch)
{
    const auto painted = [](const Config &config) {
        TestBatch test(config, Placement::tight);
        test.sources[0].paint([](int c, int x, int y) { return (x * x + 7 * y * y + 50 * c + x * y) % 256; });
        test.boxes = {{0, 0, 700, 90}, {-20.5, 3.25, 41, 100}, {650, 10, 671.3F, 17}};
        test.batch.outside = PIXFUSE_OUTSIDE_FILL;
        test.prepare_boxes();
        return test;
    };
    std::vector<std::uint32_t> sums;
    for (const auto &[config, convention] :
         {std::pair{tensor("nv12", 700, 90, 40, 35), PIXFUSE_CONVENTION_OWN},
          {with_interp(make({"rgb24", "nv12"}, 700, 90, 40, 35), PIXFUSE_INTERP_LANCZOS),
           PIXFUSE_CONVENTION_TORCHVISION},
          {make({"rgb24", "gbrpbf16"}, 700, 90, 40, 35), PIXFUSE_CONVENTION_PILLOW}}) {
        TestBatch test = painted(config);
        test.batch.convention = convention;
        test.run();
        sums.push_back(checksum(test));
    }
    TestBatch test = painted(tensor("nv12", 700, 90, 40, 35));
    const std::vector<reference::AffineMap> maps(3, {0.8F, -0.3F, 2.5, 0.3F, 0.7F, -4});
    test.batch.boxes = nullptr;
    test.batch.matrices = maps[0].data();
    test.run();
    sums.push_back(checksum(test));

    std::string text;
    for (const std::uint32_t sum : sums)
        text += std::to_string(sum) + ' ';
    CHECK_EQ(text, std::string("625746730 1372355736 603328328 3760975032 "));
}
