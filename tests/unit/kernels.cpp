// Which kernel a plan chooses, and that every GPU gets the same bytes.
#include "conversion.hpp"

#include <optional>

using namespace pixfuse::test;

namespace {

std::string kernel_of(const std::string &description) { return description.substr(description.rfind("kernel ") + 7); }

std::string chosen(const Config &config) { return kernel_of(pixfuse::Plan(context(), config).describe()); }

// On a GPU, which has one capability, the library is told to assume another.
pixfuse::Context context_for(const char *capability)
{
    if (on_emulator()) {
        const EmulatorSetting older("CAPABILITY", capability, "90");
        return pixfuse::Context();
    }
    return context_with("PIXFUSE_COMPUTE_CAPABILITY", capability);
}

void check_same_bytes_on(const char *capability, const std::string &kernel, std::initializer_list<Pair> pairs)
{
    Configs configs;
    for (const Pair pair : pairs)
        for (const pixfuse_interp interp : {PIXFUSE_INTERP_BILINEAR, PIXFUSE_INTERP_BICUBIC, PIXFUSE_INTERP_LANCZOS})
            for (const int width : {48, 144, 211, 400}) {
                configs.push_back(with_interp(make(pair, 288, 96, width, width / 3), interp));
                configs.back().crop_moves = rng().one_in(3);
            }
    const pixfuse::Context older = context_for(capability);
    int taken = 0;
    for (Config config : affordable(configs, 4)) {
        config.aligned = 1;
        const Picture src(config.src);
        const Picture wanted = convert(config, src);
        std::optional<EmulatorSetting> chip; // which refuses PTX for newer ones
        if (on_emulator())
            chip.emplace("CAPABILITY", capability, "90");
        const pixfuse::Plan plan(older, config);
        Picture dst(config.dst);
        plan.run(src.device, dst.device);
        dst.download();
        check_same(dst, wanted, plan.describe());
        taken += kernel_of(plan.describe()) == kernel ? 1 : 0;
    }
    CHECK(taken > 0);
}

// Older chips have other products, and less shared memory, which gives them other tiles.
void check_every_resampler_on(const char *capability, const std::string &route)
{
    check_same_bytes_on(capability, "matrix (" + route + ")",
                        {{"nv12", "nv12"}, {"p010", "nv12"}, {"yuv420p", "p010"}, {"p010", "p010"}, {"bgr0", "nv12"}});
    check_same_bytes_on(capability, "staged (" + route + ")",
                        {{"bayer_rggb8", "nv12"}, {"yuva420p", "yuva420p"}, {"x2rgb10", "p010"}});
    check_same_bytes_on(capability, "tile", {{"gbrpf32", "nv12"}, {"rgba64", "rgba64"}});
}

Config rotated(Config config)
{
    config.rotate = 90;
    return config;
}

// A few launches of each kernel, on planes with no byte to spare.
void sanitize(const Config &config)
{
    verify(config, Placement::tight, Placement::tight);
    verify(config, Placement::aligned, Placement::aligned);
}

} // namespace

TEST(kernels, the_same_size_takes_convert)
{
    for (const Pair pair : {Pair{"nv12", "bgra"}, {"bgra", "nv12"}, {"p010", "nv12"}, {"uyvy422", "nv12"}})
        check_equal(chosen(make(pair, 3840, 2160)).substr(0, 7), std::string("convert"), std::string(pair.from));
}

TEST(kernels, scaled_integer_planes_take_matrix)
{
    for (const Config &config :
         {make({"nv12", "nv12"}, 3840, 2160, 1920, 1080), make({"nv12", "nv12"}, 1920, 1080, 3840, 2160),
          with_interp(make({"nv12", "nv12"}, 3840, 2160, 640, 360), PIXFUSE_INTERP_LANCZOS),
          make({"p010", "nv12"}, 3840, 2160, 1920, 1080)})
        check_equal(chosen(config).substr(0, 6), std::string("matrix"), show(config));
}

TEST(kernels, the_usual_zooms_take_matrix)
{
    const Config hdr = hdr_to_sdr(make({"p010", "nv12"}, 3840, 2160, 1920, 1080), PIXFUSE_TONEMAP_BT2390, 1000);
    Config small_hdr = hdr;
    small_hdr.dst.width = 1280, small_hdr.dst.height = 720;
    for (Config config : {make({"nv12", "nv12"}, 3840, 2160, 1920, 1080), make({"bgr0", "nv12"}, 3840, 2160, 320, 180),
                          make({"nv12", "gbrpf32"}, 1920, 1080, 640, 360), hdr, small_hdr}) {
        config.crop_moves = config.aligned = 1;
        check_equal(chosen(config).substr(0, 6), std::string("matrix"), show(config));
    }
}

TEST(kernels, bounded_sources_with_a_stage_take_staged_at_mild_ratios)
{
    for (const Pair pair : {Pair{"bayer_rggb8", "nv12"},
                            {"bayer_gbrg16", "rgb24"},
                            {"yuva420p", "yuva420p"},
                            {"yuva420p10", "yuva420p10"},
                            {"x2rgb10", "p010"},
                            {"x2bgr10", "nv12"},
                            {"rgba64", "rgba"}})
        for (const int width : {2560, 5120})
            check_equal(chosen(make(pair, 3840, 2160, width, width * 9 / 16)).substr(0, 6), std::string("staged"),
                        std::string(pair.from) + " to width " + std::to_string(width));
}

TEST(kernels, staged_hands_over_only_the_reductions_that_floats_do_faster)
{
    const auto takes = [](const std::string &kernel, const Config &config) {
        check_equal(chosen(config).substr(0, kernel.size()), kernel, show(config));
    };
    for (const int width : {960, 1920}) {
        const auto reduced = [&](Pair pair) { return make(pair, 3840, 2160, width, width * 9 / 16); };
        takes("staged", reduced({"yuva420p", "yuva420p"}));
        takes("staged", with_interp(reduced({"bayer_rggb8", "nv12"}), PIXFUSE_INTERP_LANCZOS));
        for (const Pair pair : {Pair{"bayer_rggb8", "nv12"}, {"x2rgb10", "p010"}, {"gbrap12", "gbrap12"}})
            takes("column", reduced(pair));
        takes("tile", reduced({"yuva444p12", "yuva444p12"}));
    }
    takes("tile", make({"x2rgb10", "p010"}, 1280, 720, 168, 94));
    takes("staged", make({"x2rgb10", "p010"}, 640, 360, 84, 48));
}

TEST(kernels, floats_take_tile_where_columns_do_not_suit)
{
    Config flipped = make({"gbrpf32", "nv12"}, 3840, 2160, 1920, 1080), moving = flipped;
    flipped.vflip = moving.crop_moves = 1;
    for (const Config &config :
         {make({"gbrpf32", "nv12"}, 3840, 2160, 7680, 4320), make({"gbrpf32", "nv12"}, 3840, 2160, 16, 8),
          rotated(make({"gbrpf32", "nv12"}, 3840, 2160, 1080, 1920)), flipped, moving})
        check_equal(chosen(config).substr(0, 4), std::string("tile"), show(config));
}

// Without `aligned`, a context's first size gets tuned kernels, and its later ones those for any size.
TEST(kernels, any_size_gives_the_bytes_of_a_tuned_kernel)
{
    Configs configs;
    for (const Pair pair : routes)
        for (const int width : {20, 130, 500})
            configs.push_back(with_interp(make(pair, 300, 90, width, width / 4), interps[rng().between(0, 5)]));
    for (Config config : affordable(configs, 6)) {
        config.rotate = rng().pick({0, 0, 90});
        const Picture src(config.src);
        Picture tuned(config.dst), any_size(config.dst);
        const pixfuse::Context fresh, used;
        Config earlier = config;
        earlier.src.width = 1900, earlier.src.height = 1000;
        const pixfuse::Plan first(used, earlier);
        pixfuse::Plan(fresh, config).run(src.device, tuned.device);
        pixfuse::Plan(used, config).run(src.device, any_size.device);
        tuned.download(), any_size.download();
        check_same(any_size, tuned, show(config));
    }
}

TEST(kernels, a_folder_of_mixed_sizes_loads_few)
{
    needs_emulator();
    for (const char *format : {"rgb24", "gbrpf32"}) {
        const pixfuse::Context own;
        const long long before = emulator_count("cuModuleLoadData");
        for (int picture = 0; picture < (is_quick() ? 100 : 1500); ++picture)
            pixfuse::Plan(own, make({"rgb24", format}, rng().between(100, 4000), rng().between(100, 4000), 224, 224));
        CHECK_NEAR(emulator_count("cuModuleLoadData") - before, 0, 8);
    }
}

TEST(kernels, pascal_gets_the_same_bytes) { check_every_resampler_on("61", "dp4a"); }
TEST(kernels, turing_gets_the_same_bytes) { check_every_resampler_on("75", "sm75"); }

TEST(kernels, turing_without_tensor_cores_takes_dp4a)
{
    needs_emulator();
    const EmulatorSetting turing("CAPABILITY", "75", "90");
    const auto kernel_on = [](const std::string &model) {
        const EmulatorSetting card("MODEL", " " + model, "");
        return kernel_of(pixfuse::Plan(pixfuse::Context(), make({"nv12", "nv12"}, 288, 96, 144, 48)).describe());
    };
    for (const char *model : {"GeForce GTX 1650 Ti", "GeForce GTX 1660 SUPER", "GeForce MX450", "T400 4GB", "T550",
                              "T600", "Quadro T1000", "Quadro T2000 with Max-Q Design"})
        check_equal(kernel_on(model), std::string("matrix (dp4a)"), model);
    for (const char *model :
         {"GeForce RTX 2060", "Tesla T4", "Tesla T10", "Tesla T40", "T4G", "Quadro RTX 4000", "TITAN RTX"})
        check_equal(kernel_on(model), std::string("matrix (sm75)"), model);
}

TEST(kernels, one_that_spills_is_loaded_again_with_more_registers)
{
    needs_emulator();
    const auto loads = [](const char *capability, const char *registers) {
        const EmulatorSetting chip("CAPABILITY", capability, "90"), needed("REGISTERS", registers, "32");
        Config config = make({"nv12", "nv12"}, 288, 96, 144, 48);
        config.aligned = 1;
        const pixfuse::Context own;
        const long long before = emulator_count("cuModuleLoadData");
        const pixfuse::Plan plan(own, config);
        const Picture src(config.src);
        Picture dst(config.dst);
        plan.run(src.device, dst.device);
        judge(config, src, dst);
        return emulator_count("cuModuleLoadData") - before;
    };
    CHECK_EQ(loads("86", "40"), 1);
    CHECK_EQ(loads("86", "200"), 2);
    CHECK_EQ(loads("86", "300"), 2); // no limit is high enough
    CHECK_EQ(loads("90", "200"), 1);
}

// A chip with little shared memory reads the tables of lines where they are, and an H100 copies them there.
TEST(kernels, tone_mapping_gives_the_same_bytes_with_less_shared_memory)
{
    needs_emulator();
    const pixfuse::Context small = context_for("86");
    for (const int width : {272, 136})
        for (const bool moves : {false, true}) {
            Config config = hdr_to_sdr(make({"p010", "p010"}, 272, 76, width, 76), PIXFUSE_TONEMAP_BT2390, 1000);
            config.crop_moves = moves;
            const Picture src(config.src);
            check_same(convert(config, src, small.get()), convert(config, src), show(config));
        }
}

// With few multiprocessors, a small picture gets the tall tiles that a large one gets on a large chip.
TEST(kernels, the_multiprocessor_count_changes_tiles_and_not_bytes)
{
    needs_emulator();
    Configs configs;
    for (const Pair pair : routes)
        for (const int width : {90, 333, 700})
            configs.push_back(with_interp(make(pair, 300, 270, width, width * 9 / 10), interps[rng().between(0, 5)]));
    configs.push_back(make({"gbrpf32", "nv12"}, 300, 270, 333, 300));
    int other_tiles = 0;
    for (Config config : affordable(configs, 6)) {
        config.aligned = 1;
        const Picture src(config.src);
        const auto convert_on = [&](const char *multiprocessors, Picture &dst) {
            const EmulatorSetting count("PROCESSORS", multiprocessors, "132");
            const pixfuse::Context own;
            const long long before = emulator_count("blocks");
            pixfuse::Plan(own, config).run(src.device, dst.device);
            dst.download();
            return emulator_count("blocks") - before;
        };
        Picture wanted(config.dst), got(config.dst);
        other_tiles += convert_on(rng().pick({"1", "3", "14"}), got) < convert_on("132", wanted);
        check_same(got, wanted, show(config));
    }
    CHECK(other_tiles > 0);
}

TEST(sanitizer, convert)
{
    sanitize(make({"nv12", "bgra"}, 131, 37));
    sanitize(make({"rgb24", "nv12"}, 131, 37));
}
TEST(sanitizer, matrix)
{
    sanitize(make({"nv12", "nv12"}, 272, 75, 131, 37));
    sanitize(make({"p010", "nv12"}, 64, 37, 131, 75));
}
TEST(sanitizer, tall_tiles)
{
    needs_gpu();
    verify(make({"nv12", "nv12"}, 1280, 720, 3833, 2157), Placement::aligned, Placement::aligned);
}
TEST(sanitizer, linear_light)
{
    Config config = make({"nv12", "nv12"}, 272, 75, 131, 37);
    config.linear_light = 1;
    sanitize(config);
}
TEST(sanitizer, staged)
{
    sanitize(make({"yuva420p", "yuva420p"}, 273, 75, 131, 37));
    sanitize(make({"bayer_rggb8", "nv12"}, 272, 76, 131, 37));
    sanitize(make({"x2rgb10", "p010"}, 64, 37, 131, 75));
}
TEST(sanitizer, tile) { sanitize(make({"rgbaf32", "yuva420p"}, 201, 75, 131, 37)); }
TEST(sanitizer, large_ratio)
{
    Config config = make({"gbrpf32", "nv12"}, 1001, 301, 3, 3);
    sanitize(config);
    config.crop_moves = 1; // which goes through the regions in one launch
    sanitize(config);
}
TEST(sanitizer, rotation) { sanitize(rotated(make({"nv12", "nv12"}, 131, 75, 75, 131))); }
TEST(sanitizer, bayer) { sanitize(make({"bayer_rggb8", "nv12"}, 131, 37)); }
TEST(sanitizer, light)
{
    // One for each kernel, since each lends the curve its shared memory in its own way.
    for (Config config : {make({"p010", "nv12"}, 272, 75, 131, 37), make({"p010", "nv12"}, 131, 37),
                          make({"x2rgb10", "nv12"}, 544, 75, 67, 37)}) {
        config.dst.chroma_loc = PIXFUSE_CHROMA_TOPLEFT;
        sanitize(tone_mapped(config));
    }
}
TEST(sanitizer, surfaces) { sanitize(make({"surface_rgba", "surface_rgba"}, 75, 37, 131, 20)); }
