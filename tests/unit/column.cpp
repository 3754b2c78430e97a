// The column kernel. Only large pictures choose it, so most of these tests make it take small ones too.
#include "conversion.hpp"

#include <cmath>
#include <optional>

using namespace pixfuse::test;
using pixfuse::Context;
using pixfuse::Plan;
namespace reference = pixfuse::reference;

namespace {

constexpr const char *column = "kernel column";

// On the emulator it has one multiprocessor, and so tall tiles of many rounds.
Context column_context(const char *multiprocessors = "1")
{
    std::optional<EmulatorSetting> count;
    if (on_emulator())
        count.emplace("PROCESSORS", multiprocessors, "132");
    return context_with("PIXFUSE_PREFER_COLUMN", "1");
}

// Gives how many of them took the kernel.
int verify_each(const Configs &configs)
{
    const Context own = column_context();
    const auto any = [] { return placements[rng().between(0, std::size(placements) - 1)]; };
    int taken = 0;
    for (const Config &config : configs)
        taken += verify(config, Picture(config.src, any()), any(), own.get()).ends_with(column);
    return taken;
}

void verify_all_take_it(const Configs &all, int on_gpu)
{
    const Configs configs = affordable(all, on_gpu);
    CHECK_EQ(verify_each(configs), std::ssize(configs));
}

Config in_linear_light(Config config)
{
    config.linear_light = 1;
    return config;
}

Configs reductions()
{
    return {in_linear_light(make({"nv12", "nv12"}, 333, 151, 160, 70)),
            in_linear_light(make({"yuva420p", "yuva420p"}, 333, 151, 250, 121)),
            make({"bayer_gbrg8", "nv12"}, 333, 151, 101, 47),
            with_interp(make({"gbrpf32", "gbrpf32"}, 333, 151, 190, 90), PIXFUSE_INTERP_LANCZOS),
            make({"rgba64", "rgba64"}, 240, 300, 110, 140),
            tone_mapped(make({"rgbaf16", "p010"}, 333, 151, 150, 75))};
}

} // namespace

TEST(column, reads_every_format)
{
    Configs configs;
    for (const reference::Layout &layout : reference::layouts()) {
        const Pair pair{layout.name, rng().pick({"nv12", "gbrapf32", "yuva422p10"})};
        configs.push_back(in_linear_light(make(pair, rng().between(66, 73), rng().between(30, 33), 37, 13)));
    }
    verify_all_take_it(configs, 10);
}

TEST(column, takes_every_filter_and_ratio)
{
    Configs configs;
    for (const pixfuse_interp interp : interps)
        for (const int height : {149, 120, 75, 50, 23, 8})
            for (const Pair pair : {Pair{"gbrpf32", "yuv420p"}, {"bayer_rggb16", "rgb48"}})
                configs.push_back(with_interp(make(pair, 290, 150, rng().between(40, 400), height), interp));
    verify_all_take_it(configs, 6);
}

// Whole rounds and whole tiles lie in the border, and the picture starts at every row of a round.
TEST(column, repeats_rows_into_a_border)
{
    Configs configs;
    for (int top = 0; top < 84; top += 7)
        for (const int height : {1, 9, 36}) {
            Config &config = configs.emplace_back(make({"rgbf32", top % 2 ? "yuv422p" : "nv12"}, 120, 90, 70, 120));
            config.dst.chroma_loc = PIXFUSE_CHROMA_TOPLEFT;
            set_place(config, 6, top, 50, height + (top % 2 ? 0 : height % 2));
        }
    verify_all_take_it(configs, 4);
}

// Wide pixels in tall tiles.
TEST(column, staggers_first_rounds)
{
    Configs configs;
    for (const Pair pair : {Pair{"rgba64", "rgba64"}, {"rgbf32", "nv12"}, {"rgbaf32", "yuva420p"}})
        for (const int border : {0, 2, 12}) {
            Config &config = configs.emplace_back(make(pair, 240, 300, 110, 140));
            config.dst.chroma_loc = PIXFUSE_CHROMA_TOPLEFT;
            set_place(config, 0, border, 110, 140 - 2 * border);
        }
    verify_all_take_it(configs, 2);
}

TEST(column, takes_random_reductions)
{
    Configs configs;
    while (std::ssize(configs) < 500) {
        Config config = random_config(120);
        const double rows = config.crop_h != 0 ? config.crop_h : config.src.height;
        config.linear_light |= rng().one_in(2);
        if (rows > config.dst.height && !config.crop_moves && config.rotate == 0 && !config.vflip)
            configs.push_back(config);
    }
    configs = affordable(configs, 16);
    CHECK(verify_each(configs) > std::ssize(configs) / 4);
}

TEST(column, gives_the_same_bytes_with_any_tile)
{
    needs_emulator();
    for (const Config &config : reductions()) {
        const Picture src(config.src);
        const auto blocks_of = [&](const Context &own, const Picture *wanted) {
            CHECK_CONTAINS(Plan(own, config).describe(), column);
            const long long before = emulator_count("blocks");
            const Picture got = convert(config, src, own.get());
            if (wanted)
                check_same(got, *wanted, show(config));
            return emulator_count("blocks") - before;
        };
        const Picture wanted = convert(config, src, column_context("132").get());
        CHECK(blocks_of(column_context("1"), &wanted) < blocks_of(column_context("132"), nullptr));
        const EmulatorSetting pascal("CAPABILITY", "61", "90");
        blocks_of(column_context("5"), &wanted);
    }
}

// A context that has seen another size of source uses the kernel for any size.
TEST(column, gives_the_same_bytes_with_the_kernel_for_any_size)
{
    for (const Config &config : affordable(reductions(), 2)) {
        const Picture src(config.src);
        const Context used = column_context();
        Config earlier = config;
        earlier.src.width = 700, earlier.src.height = 300;
        const Plan first(used, earlier);
        CHECK_CONTAINS(Plan(used, config).describe(), column);
        check_same(convert(config, src, used.get()), convert(config, src, column_context().get()), show(config));
    }
}

// A weight of zero must not let one in: the open rows and the bands both have many of those.
TEST(column, a_nan_reaches_only_the_outputs_that_have_a_tap_on_it)
{
    const Config config = with_interp(make({"grayf32", "grayf32"}, 96, 60, 32, 20), PIXFUSE_INTERP_BILINEAR);
    const Context own = column_context();
    CHECK_CONTAINS(Plan(own, config).describe(), column);
    Picture src(config.src);
    src.paint([](int, int x, int y) { return (x == 31 && y == 16) || (x == 63 && y == 42) ? NAN : 0.5; });
    // The first is at the centre of an output, and the second between two in each direction.
    const Picture dst = convert(config, src, own.get());
    dst.each([&](int c, int x, int y) {
        const bool reached = (x == 10 && y == 5) || ((x == 20 || x == 21) && (y == 13 || y == 14));
        check(std::isnan(dst.get(c, x, y)) == reached, "at " + std::to_string(x) + ',' + std::to_string(y));
    });
}

TEST(column, is_chosen_for_large_reductions)
{
    for (const Config &config :
         {in_linear_light(make({"nv12", "nv12"}, 3840, 2160, 1920, 1080)),
          in_linear_light(make({"p010", "p010"}, 2560, 1440, 1920, 1080)),
          make({"rgba64", "rgba64"}, 3840, 2160, 1920, 1080), make({"gbrpf32", "nv12"}, 3840, 2160, 1280, 720),
          make({"bayer_rggb8", "nv12"}, 3840, 2160, 1920, 1080)})
        CHECK_CONTAINS(Plan(context(), config).describe(), column);
}

// On a GPU only a large picture has tiles of several rounds.
TEST(sanitizer, column)
{
    Config config =
        on_emulator() ? make({"yuv420p", "nv12"}, 273, 75, 131, 37) : make({"yuv420p", "nv12"}, 2561, 1441, 2201, 1239);
    config.dst.chroma_loc = PIXFUSE_CHROMA_TOPLEFT;
    const Context own = column_context();
    for (const Config &each : {in_linear_light(config), make({"bayer_rggb8", "rgb24"}, 273, 75, 131, 37),
                               tone_mapped(make({"rgbaf16", "nv12"}, 273, 75, 131, 37))})
        CHECK_CONTAINS(verify(each, Picture(each.src, Placement::tight), Placement::tight, own.get()), column);
}
