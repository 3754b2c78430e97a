// Matrices, ranges, tags and dither.
#include "conversion.hpp"

#include <algorithm>

using namespace pixfuse::test;

namespace {

constexpr pixfuse_matrix matrices[] = {PIXFUSE_MATRIX_UNSPECIFIED, PIXFUSE_MATRIX_BT601,     PIXFUSE_MATRIX_BT709,
                                       PIXFUSE_MATRIX_FCC,         PIXFUSE_MATRIX_SMPTE240M, PIXFUSE_MATRIX_BT2020_NCL,
                                       PIXFUSE_MATRIX_BT2020_CL,   PIXFUSE_MATRIX_YCGCO};
constexpr pixfuse_range ranges[] = {PIXFUSE_RANGE_UNSPECIFIED, PIXFUSE_RANGE_LIMITED, PIXFUSE_RANGE_FULL};

void check_flat(const Config &config, std::array<double, 4> in, std::array<double, 4> wanted, double within = 0)
{
    const Picture dst = convert(config, flat(config.src, in));
    dst.each([&](int c, int x, int y) { check_near(dst.get(c, x, y), wanted[c], within, show(config)); });
}

Config resolved(Config config)
{
    pixfuse::call(pixfuse_config_resolve, &config);
    return config;
}

} // namespace

TEST(colour, every_matrix_and_range_to_and_from_rgb)
{
    Configs configs;
    for (const pixfuse_matrix matrix : matrices)
        for (const pixfuse_range range : ranges)
            for (const Pair pair :
                 {Pair{"nv12", "rgb24"}, {"yuv444p16", "rgb48"}, {"p210", "gbrpf32"}, {"gray10", "gbrp12"}})
                for (const int width : {33, 20}) {
                    Config config = make(pair, 33, 9, width, 9);
                    config.src.matrix = matrix;
                    config.src.range = range;
                    configs.push_back(config);
                    std::swap(config.src, config.dst);
                    configs.push_back(config);
                }
    verify_all(configs, 8);
}

TEST(colour, every_change_of_matrix)
{
    Configs configs;
    for (const pixfuse_matrix from : matrices)
        for (const pixfuse_matrix to : matrices)
            for (const Pair pair : {Pair{"nv12", "nv12"}, {"yuv422p10", "p016"}, {"yuv420p", "gray12"}}) {
                Config &config = configs.emplace_back(make(pair, 33, 9, rng().pick({33, 20}), 9));
                config.src.matrix = from;
                config.dst.matrix = to;
                config.src.range = ranges[rng().between(0, 2)];
                config.dst.range = ranges[rng().between(0, 2)];
            }
    verify_all(configs, 8);
}

TEST(colour, every_change_of_range)
{
    Configs configs;
    for (const pixfuse_range from : ranges)
        for (const pixfuse_range to : ranges)
            for (const Pair pair : {Pair{"nv12", "nv12"},
                                    {"p010", "nv12"},
                                    {"nv12", "p016"},
                                    {"nv12", "gray"},
                                    {"gray16", "nv12"},
                                    {"gray", "gray10"},
                                    {"yuva444p", "yuva420p"}})
                for (const int width : {33, 20}) {
                    Config &config = configs.emplace_back(make(pair, 33, 9, width, 9));
                    config.src.range = from;
                    config.dst.range = to;
                }
    verify_all(configs);
}

TEST(colour, known_values)
{
    check_flat(make({"bgr0", "nv12"}, 6, 4), {255, 0, 0}, {63, 102, 240});
    check_flat(make({"nv12", "rgb24"}, 6, 4), {81, 90, 240}, {255, 0, 0}, 1);
    check_flat(make({"nv12", "p010"}, 6, 4), {235, 16, 128}, {940, 64, 512});
    check_flat(make({"nv12", "gbrpf32"}, 6, 4), {126, 128, 128}, {0.5023, 0.5023, 0.5023}, 5e-5);
    check_flat(make({"gbrpf32", "nv12"}, 6, 4), {0.5023, 0.5023, 0.5023}, {126, 128, 128});

    Config config = make({"yuvj420p", "nv12"}, 6, 4);
    config.dst.range = PIXFUSE_RANGE_LIMITED;
    check_flat(config, {0, 128, 128}, {16, 128, 128});
    check_flat(config, {255, 128, 128}, {235, 128, 128});

    config = make({"nv12", "gray"}, 6, 4);
    check_flat(config, {235, 20, 200}, {255});
    config.dst.range = PIXFUSE_RANGE_LIMITED;
    check_flat(config, {235, 20, 200}, {235});
}

TEST(colour, alternating_rows_share_their_chroma)
{
    const Config config = make({"bgr0", "nv12"}, 16, 16);
    Picture src(config.src);
    src.paint([](int c, int, int y) { return c == y % 2 * 2 ? 255 : 0; });
    const Picture dst = convert(config, src);
    CHECK_NEAR(dst.get(1, 3, 3), 171, 1);
    CHECK_NEAR(dst.get(2, 3, 3), 179, 1);
}

TEST(colour, the_output_is_tagged_with_what_was_done)
{
    pixfuse_desc tags = resolved(make({"bgr0", "nv12"}, 8, 8)).dst;
    CHECK(tags.matrix == PIXFUSE_MATRIX_BT709 && tags.range == PIXFUSE_RANGE_LIMITED);
    CHECK_EQ(tags.chroma_loc, PIXFUSE_CHROMA_LEFT);
    CHECK(tags.transfer == PIXFUSE_TRANSFER_UNSPECIFIED && tags.primaries == PIXFUSE_PRIMARIES_UNSPECIFIED);

    tags = resolved(make({"nv12", "bgra"}, 8, 8)).dst;
    CHECK(tags.matrix == PIXFUSE_MATRIX_RGB && tags.range == PIXFUSE_RANGE_FULL);

    Config config = make({"nv12", "p010"}, 8, 8, 4, 4);
    CHECK_EQ(resolved(config).dst.matrix, PIXFUSE_MATRIX_UNSPECIFIED);
    config.src.matrix = PIXFUSE_MATRIX_BT2020_NCL;
    config.src.range = PIXFUSE_RANGE_FULL;
    config.src.chroma_loc = PIXFUSE_CHROMA_TOPLEFT;
    config.src.transfer = PIXFUSE_TRANSFER_PQ;
    config.src.primaries = PIXFUSE_PRIMARIES_BT2020;
    tags = resolved(config).dst;
    CHECK(tags.matrix == config.src.matrix && tags.range == config.src.range &&
          tags.chroma_loc == config.src.chroma_loc);
    CHECK(tags.transfer == config.src.transfer && tags.primaries == config.src.primaries);
}

TEST(dither, stays_within_half_a_code)
{
    Configs configs;
    for (const pixfuse_dither dither : {PIXFUSE_DITHER_AUTO, PIXFUSE_DITHER_ORDERED})
        for (const Pair pair : {Pair{"p010", "nv12"},
                                {"nv12", "nv12"},
                                {"nv12", "bgra"},
                                {"rgba64", "rgba"},
                                {"gbrpf32", "p016"},
                                {"rgb48", "x2rgb10"},
                                {"p016", "y210"},
                                {"p010", "gbrpf16"}})
            for (const int width : {75, 40})
                configs.emplace_back(make(pair, 75, 21, width, 21)).dither = dither;
    verify_all(configs);
}

TEST(dither, keeps_the_mean_of_a_flat_picture)
{
    for (const int side : {32, 16}) {
        Config config = make({"p010", "nv12"}, 32, 32, side, side);
        config.dither = PIXFUSE_DITHER_AUTO;
        const Picture dst = convert(config, flat(config.src, {402, 402, 402}));
        double sums[3] = {};
        dst.each([&](int c, int x, int y) {
            CHECK_NEAR(dst.get(c, x, y), 100.5, 0.5);
            sums[c] += dst.get(c, x, y) * (c == 0 ? 1 : 4) / (side * side);
        });
        for (const double mean : sums)
            CHECK_EQ(mean, 100.5);
    }
}

// Raising a flat picture by 1/64 code at a time shows each position's threshold.
TEST(dither, is_one_bayer_pattern_on_every_route)
{
    std::vector<int> first;
    for (const Config &route : {make({"p016", "nv12"}, 72, 40), make({"p016", "yuv420p"}, 108, 60, 72, 40),
                                make({"yuv444p16", "uyvy422"}, 50, 30, 72, 40)}) {
        Config config = route;
        config.dither = PIXFUSE_DITHER_ORDERED;
        const pixfuse::Plan plan(context(), config);
        Picture dst(config.dst);
        std::vector<int> rank(64);
        for (int k = 0; k <= 64; ++k) {
            const double code = 100 * 256 + 4 * k;
            plan.run(flat(config.src, {code, code, code}).device, dst.device);
            dst.download();
            dst.each([&](int c, int x, int y) {
                if (dst.get(c, x, y) != dst.get(0, x % 8, y % 8))
                    fail("the pattern depends on more than position: " + show(config));
                if (c == 0 && x < 8 && y < 8)
                    rank[y * 8 + x] += dst.get(c, x, y) == 101 && k < 64 ? 1 : 0;
            });
        }
        if (first.empty())
            first = rank;
        CHECK(rank == first);
    }
    // Each 2x2 block spreads over the four quarters of the range.
    for (int block = 0; block < 16; ++block) {
        int quarters = 0;
        for (const int offset : {0, 1, 8, 9})
            quarters |= 1 << first[block / 4 * 16 + block % 4 * 2 + offset] / 16;
        CHECK_EQ(quarters, 15);
    }
    std::ranges::sort(first);
    for (int k = 0; k < 64; ++k)
        CHECK_EQ(first[k], k);
}

// Scaling to co-sited chroma starts its tiles between units.
TEST(dither, does_not_depend_on_where_tiles_start)
{
    for (const char *format : {"nv12", "uyvy422"}) {
        Config same_size = make({"bgr0", format}, 200, 18);
        same_size.dither = PIXFUSE_DITHER_ORDERED;
        Config scaled = same_size;
        scaled.src.width = 300;
        for (const std::array<double, 4> colour : {std::array<double, 4>{200, 90, 31}, {17, 140, 222}})
            check_same(convert(scaled, flat(scaled.src, colour)), convert(same_size, flat(same_size.src, colour)),
                       show(scaled));
    }
}
