// A batch's lists, stacks and device memory, its streams and graphs, and what it refuses.
#include "batch.hpp"

#include "tests/harness/faults.hpp"

#include <algorithm>
#include <future>

using namespace pixfuse::test;

namespace {

Config usual() { return with_interp(make({"rgb24", "gbrp"}, 48, 32, 16, 10), PIXFUSE_INTERP_BILINEAR); }

TestBatch three_boxes()
{
    TestBatch test(usual());
    test.add_source(20, 50);
    test.boxes = {{1, 2, 30, 20}, {0.5, 0, 19, 44}, {10, 10, 60, 40}};
    test.indices = {0, 1, 0};
    test.prepare_boxes();
    return test;
}

std::string refusal_with(const std::function<void(Config &, pixfuse_batch &)> &change)
{
    TestBatch test = three_boxes();
    change(test.config, test.batch);
    try {
        test.run();
    } catch (const pixfuse::Error &error) {
        return error.what();
    }
    fail("it was not refused");
}

} // namespace

TEST(batch_api, a_detectors_rows_on_the_device)
{
    TestBatch test = three_boxes();
    std::vector<float> rows;
    for (std::size_t i = 0; i < test.boxes.size(); ++i) {
        rows.push_back(static_cast<float>(test.indices[i]));
        rows.insert(rows.end(), test.boxes[i].begin(), test.boxes[i].end());
    }
    const OnDevice table(rows), count(std::vector{2});
    test.batch.indices = table.as<float>();
    test.batch.boxes = table.as<float>() + 1;
    test.batch.pitch = test.batch.index_pitch = 5 * sizeof(float);
    test.batch.on_host = test.batch.indices_on_host = 0;
    test.batch.indices_are_floats = 1;
    test.batch.count = count.as<int>();
    test.run();
    test.boxes[2] = {};
    test.judge();
}

TEST(batch_api, an_index_with_no_source_gives_the_fill)
{
    TestBatch test = three_boxes();
    const int indices[] = {2, 1, -1};
    test.batch.indices = indices;
    test.run();
    test.boxes[0] = test.boxes[2] = {};
    test.judge();
}

// Each tall picture holds a stack of small ones.
TEST(batch_api, the_largest_stack_is_one_launch)
{
    constexpr int count = PIXFUSE_MAX_BATCH, rows = 4;
    Config config = with_interp(make({"gray", "gray"}, 6, rows, 3, rows / 2), PIXFUSE_INTERP_AREA);
    Picture src(make({"gray", "gray"}, 6, rows * count).src), dst(make({"gray", "gray"}, 3, rows / 2 * count).src);
    src.paint([](int, int x, int y) { return (y / 2 * 7 + x / 2) % 256; });
    std::vector<pixfuse_picture> sources;
    for (std::ptrdiff_t i = 0; i < count; ++i)
        sources.push_back(
            {{{static_cast<char *>(src.device.data[0]) + i * rows * src.device.pitch[0]}, {src.device.pitch[0]}},
             0,
             0});
    const pixfuse_picture first{dst.device, 0, 0};
    pixfuse_batch batch{};
    batch.dst = {&first, count, 1, {rows / 2 * dst.device.pitch[0]}};
    const pixfuse::Context own;
    for (const int is_stack : {1, 0}) {
        batch.src = {sources.data(), count, is_stack, {rows * src.device.pitch[0]}};
        dst.paint([](int, int, int) { return 0; });
        const long long launches =
            on_emulator() ? emulator_count("cuLaunchKernelEx") + emulator_count("cuLaunchKernel") : 0;
        own.convert_batch(config, batch);
        dst.download();
        dst.each([&](int c, int x, int y) { CHECK_EQ(dst.get(c, x, y), (y * 7 + x) % 256); });
        if (on_emulator())
            CHECK_EQ(emulator_count("cuLaunchKernelEx") + emulator_count("cuLaunchKernel"), launches + 1);
    }
}

TEST(batch_api, new_sizes_load_and_allocate_nothing)
{
    needs_emulator();
    long long before = 0;
    for (int i = 0; i < 12; ++i) {
        TestBatch test(
            with_interp(make({"nv12", "gbrpf16"}, 20 + 31 * i, 90 - 7 * i, 8 + i, 40 - i), PIXFUSE_INTERP_BILINEAR));
        test.add_source(9, 9 + i);
        test.prepare(2);
        before = emulator_count("allocations") + emulator_count("waits");
        test.run();
        if (i >= 4) // by when each slot for lists has been made
            CHECK_EQ(emulator_count("allocations") + emulator_count("waits"), before);
        test.judge();
    }
}

TEST(batch_api, a_graph_reads_new_boxes_on_each_replay)
{
    needs_gpu();
    TestBatch test = three_boxes();
    test.config.std[0] = 2; // so that no earlier test has made its plan
    const OnDevice boxes(test.boxes), count(std::vector{3});
    test.batch.boxes = boxes.as<float>();
    test.batch.on_host = 0;
    test.batch.count = count.as<int>();
    const Stream stream;
    const CapturedGraph graph(stream, [&] { test.run(stream); });
    CHECK_EQ(graph.nodes(), 1U);
    for (int replay = 3; replay > 0; --replay) {
        test.boxes[0][2] += 5;
        boxes.write(test.boxes.data(), test.boxes.size() * sizeof(Box));
        count.write(&replay, sizeof replay);
        std::fill(test.boxes.begin() + replay, test.boxes.end(), Box{});
        graph.launch(stream);
        test.judge();
    }
}

TEST(batch_api, what_a_graph_uses_outlives_the_caches)
{
    needs_emulator();
    if (is_quick())
        skip("it loads hundreds of kernels");
    const Stream stream;
    // Each output format has kernels of its own, and there are more than the caches hold.
    const auto kernels_left = [&](const char *first_is_captured) {
        const pixfuse::Context own;
        const long long before = emulator_count("cuModuleLoadData") - emulator_count("cuModuleUnload");
        for (int format = PIXFUSE_FORMAT_GRAY16; format > PIXFUSE_FORMAT_NONE; --format) {
            const EmulatorSetting setting("CAPTURING", format == PIXFUSE_FORMAT_GRAY16 ? first_is_captured : "0", "0");
            TestBatch test(make({"gray", pixfuse_format_name(static_cast<pixfuse_format>(format))}, 2, 2));
            test.prepare(1);
            own.convert_batch(test.config, test.batch, stream);
            own.convert({test.config.src, test.sources[0].device}, {test.config.dst, test.outputs[0].device}, stream);
        }
        return emulator_count("cuModuleLoadData") - emulator_count("cuModuleUnload") - before;
    };
    CHECK_EQ(kernels_left("1"), kernels_left("0") + 2);
}

TEST(threads, batches_on_many_streams)
{
    std::vector<TestBatch> tests;
    std::vector<std::future<void>> results;
    for (int i = 0; i < 6; ++i)
        tests.push_back(three_boxes());
    const Stream streams[6];
    results.reserve(tests.size());
    for (std::size_t i = 0; i < tests.size(); ++i)
        results.push_back(std::async(std::launch::async, [&test = tests[i], &stream = streams[i]] {
            for (int round = 0; round < (on_emulator() ? 5 : 300); ++round)
                test.run(stream);
        }));
    for (std::size_t i = 0; i < tests.size(); ++i) {
        results[i].get();
        tests[i].judge();
    }
}

TEST(soak, batches)
{
    const bool emulated = on_emulator();
    TestBatch test = three_boxes();
    const auto in_use = [&] {
        std::size_t free = 0, total = 0;
        must(emulated ? CUDA_SUCCESS : call_driver("cuMemGetInfo_v2", &free, &total));
        return emulated ? emulator_count("bytes") : static_cast<long long>(total - free);
    };
    long long before = 0;
    for (int i = 0; i < (emulated ? 200 : 100000); ++i) {
        test.boxes[0][2] = static_cast<float>(10 + i % 97);
        test.run();
        before = i == 20 ? in_use() : before;
    }
    test.judge();
    CHECK_EQ(in_use(), before);
}

TEST(faults, each_driver_call_and_allocation_of_a_batch)
{
    TestBatch test = three_boxes();
    const Use use = [&](pixfuse_error &error) {
        pixfuse_context *own = nullptr;
        pixfuse_status status = pixfuse_context_create(nullptr, &own, &error);
        if (status == PIXFUSE_OK)
            status = pixfuse_batch_convert(own, &test.config, &test.batch, nullptr, &error);
        pixfuse_context_destroy(own);
        return status;
    };
    for (const auto sweep : {fail_each_driver_call, fail_each_allocation})
        CHECK(sweep(use, [&] {
                  test.judge();
                  test.outputs[0].paint([](int, int, int) { return 1; });
              }) >= 10);
}

TEST(batch_api, presets)
{
    Config config{};
    pixfuse_batch batch{};
    pixfuse::call(pixfuse_batch_preset, &config, &batch, "yolo");
    CHECK(batch.convention == PIXFUSE_CONVENTION_OPENCV && batch.fit == PIXFUSE_FIT_CONTAIN);
    CHECK_NEAR(config.fill_rgb[1] * 255, 114, 1e-4);
    CHECK_EQ(pixfuse_batch_preset(&config, &batch, "Pillow ", nullptr), PIXFUSE_ERROR_INVALID);
    CHECK_EQ(pixfuse_batch_preset(&config, &batch, nullptr, nullptr), PIXFUSE_ERROR_INVALID);
}

TEST(batch_api, refusals)
{
#define REFUSED(change, part)                                                                                          \
    CHECK_CONTAINS(refusal_with([]([[maybe_unused]] Config &c, [[maybe_unused]] pixfuse_batch &b) { change; }), part)
    static const float matrices[18]{};
    static const pixfuse_picture empty{};
    REFUSED(b.size = 8, "sizeof(pixfuse_batch)");
    REFUSED(b.dst.count = PIXFUSE_MAX_BATCH + 1, "`dst` has 4097 pictures");
    REFUSED(b.src.count = 0, "`src` has 0 pictures");
    REFUSED(b.src.list = nullptr, "the list of `src` is null");
    REFUSED((b.src = {&empty, 1, 0, {}}), "source 0: source plane 0 is null");
    REFUSED(b.dst.is_stack = 1, "so they overlap");
    REFUSED(c.dst.width = 8, "output 0: its size is 16x10, and every output must be 8x10");
    REFUSED(b.indices = nullptr, "2 sources for 3 outputs");
    REFUSED((b.on_host = 0, b.pitch = 18), "multiples of 4");
    REFUSED(b.matrices = matrices, "cannot go with boxes");
    REFUSED((b.boxes = nullptr, b.matrices = matrices, c.interp = PIXFUSE_INTERP_LANCZOS), "bilinear or nearest");
    REFUSED((b.boxes = nullptr, b.matrices = matrices, b.outside = PIXFUSE_OUTSIDE_FILL, c.fill_rgb[0] = 1,
             c = tone_mapped(c)),
            "use opaque black");
    REFUSED(b.inverse = 1, "needs `matrices`");
    REFUSED(b.short_side = 20, "needs the fit cover");
    REFUSED((b.fit = PIXFUSE_FIT_COVER, b.short_side = 15), "short_side");
    REFUSED(b.no_enlarge = 1, "needs the fit contain");
    REFUSED(b.outside = static_cast<pixfuse_outside>(3), "outside is 3");
    REFUSED((b.convention = PIXFUSE_CONVENTION_PILLOW, c.no_widen = 1), "its own `param`");
    REFUSED((b.convention = PIXFUSE_CONVENTION_PILLOW, c.interp = PIXFUSE_INTERP_AREA), "no filter like area");
    REFUSED(c.src.format = PIXFUSE_FORMAT_BAYER_RGGB8, "cannot take bayer_rggb8");
    REFUSED(c.src.format = PIXFUSE_FORMAT_NONE, "not a pixfuse_format");
    REFUSED(c.interp = static_cast<pixfuse_interp>(9); b.convention = PIXFUSE_CONVENTION_OPENCV, "interp is 9");
    REFUSED(c.crop_x = 2, "give it boxes");
    REFUSED(c.rotate = 90, "give it matrices");
    REFUSED(c.linear_light = 1, "linear_light");
#undef REFUSED
}

TEST(jobs, independent_ones_give_the_same_pictures)
{
    const Configs configs{make({"nv12", "nv12"}, 640, 360, 320, 180), make({"nv12", "bgra"}, 640, 360),
                          make({"nv12", "nv12"}, 640, 360, 96, 54)};
    const Config back = make({"nv12", "nv12"}, 320, 180, 64, 36);
    Picture src(configs[0].src), last(back.dst);
    std::vector<Picture> outputs;
    std::vector<pixfuse::Plan> plans;
    for (const Config &config : configs) {
        outputs.emplace_back(config.dst);
        plans.emplace_back(context(), config);
    }
    const pixfuse::Plan reader(context(), back);
    for (int round = 0; round < (on_emulator() ? 1 : 5); ++round) {
        src.paint([&](int c, int x, int y) { return (x * y + 40 * (c + round)) % 256; });
        for (std::size_t i = 0; i < plans.size(); ++i) {
            pixfuse_job job = job_of(configs[i], src, outputs[i]);
            job.independent = i > 0;
            plans[i].submit(&job, 1);
        }
        reader.run(outputs[0].device, last.device); // which must still see the first job's output
        for (std::size_t i = 0; i < plans.size(); ++i)
            judge(configs[i], src, outputs[i]);
        judge(back, outputs[0], last);
    }
}
