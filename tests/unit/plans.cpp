// The life of contexts and plans, and what a frame costs.
#include "conversion.hpp"

#include "tests/harness/faults.hpp"

#include <cstring>

using namespace pixfuse::test;
using pixfuse::Context;
using pixfuse::Plan;

namespace {

// Counts driver calls from its creation on.
class Calls {
public:
    Calls()
    {
        for (std::size_t i = 0; i < std::size(kinds); ++i)
            start[i] = emulator_count(kinds[i]);
    }

    [[nodiscard]] std::string since() const
    {
        std::string text;
        for (std::size_t i = 0; i < std::size(kinds); ++i)
            if (const long long calls = emulator_count(kinds[i]) - start[i]; calls != 0)
                text += (text.empty() ? "" : ", ") + std::to_string(calls) + ' ' + kinds[i];
        return text;
    }

private:
    static constexpr const char *kinds[] = {"cuLaunchKernel", "allocations", "waits", "cuMemcpyHtoDAsync"};
    long long start[std::size(kinds)] = {};
};

constexpr const char *one_launch = "1 cuLaunchKernel";

Config usual() { return make({"nv12", "bgra"}, 64, 48, 40, 22); }

} // namespace

TEST(plans, a_frame_is_one_launch_on_the_callers_stream)
{
    needs_emulator();
    const Stream stream;
    for (const Pair pair : routes)
        for (const int side : {128, 16, 3, 200}) {
            const Config config = with_interp(make(pair, 128, 128, side, side), PIXFUSE_INTERP_LANCZOS);
            const Picture src(config.src);
            const Picture dst(config.dst);
            const Plan plan(context(), config);
            const Calls calls;
            const Use run = [&](pixfuse_error &error) {
                return pixfuse_plan_run(plan.get(), &src.device, &dst.device, stream, &error);
            };
            check_equal(count_allocations(run), 0, "host allocations of " + show(config));
            const bool huge_ratio = side == 3 && std::string_view(plan.describe()).ends_with("in two launches");
            check_equal(calls.since(), std::string(huge_ratio ? "2 cuLaunchKernel" : one_launch), show(config));
            CHECK(emulator_count("stream") == reinterpret_cast<long long>(static_cast<CUstream>(stream)));
        }
}

TEST(plans, tables_take_under_2_mb)
{
    for (const Config &config :
         {make({"p010", "p010"}, 7680, 4320, 3840, 2160), make({"bgra", "nv12"}, 3840, 2160, 1920, 1080),
          make({"nv12", "nv12"}, 1920, 1080, 3840, 2160), make({"nv12", "gbrpf32"}, 1920, 1080, 640, 360),
          with_interp(make({"nv12", "nv12"}, 3840, 2160, 640, 360), PIXFUSE_INTERP_LANCZOS)}) {
        const long long before = emulator_count("bytes");
        const Plan plan(context(), config);
        check(emulator_count("bytes") - before < 2'000'000, show(config));
    }
}

TEST(plans, an_update_gives_the_bytes_of_a_new_plan)
{
    const Stream stream;
    Plan plan(context(), usual());
    for (int i = 0; i < (on_emulator() ? 200 : 6); ++i) {
        const Config config = random_config(60);
        const Picture src(config.src);
        Picture dst(config.dst);
        plan.update(config, stream);
        plan.run(src.device, dst.device, stream);
        dst.download();
        check_same(dst, convert(config, src), show(config));
        CHECK_EQ(std::string(plan.describe()), std::string(Plan(context(), config).describe()));
    }
}

// On a GPU the earlier frames are still queued when their tables are replaced.
TEST(plans, updates_keep_stream_order)
{
    const int side = on_emulator() ? 64 : 1024;
    Config config = make({"nv12", "nv12"}, side, side, side / 2, side / 2);
    config.crop_moves = 1;
    const auto at = [&](int frame) {
        set_crop(config, frame * 0.75, frame * 0.5, side - 16, side - 16);
        return config;
    };
    const Picture src(config.src);
    std::vector<Picture> frames;
    frames.reserve(16);
    while (frames.size() < 16)
        frames.emplace_back(config.dst);
    const Stream stream;
    Plan plan(context(), at(0));
    for (int frame = 0; frame < 16; ++frame) {
        plan.update(at(frame), stream);
        for (int repeat = 0; repeat < (on_emulator() ? 1 : 50); ++repeat)
            plan.run(src.device, frames[frame].device, stream);
    }
    for (int frame = 0; frame < 16; ++frame) {
        frames[frame].download();
        CHECK(frames[frame].bytes() == convert(at(frame), src).bytes());
    }
}

TEST(plans, a_refused_update_changes_nothing)
{
    Config bad = usual();
    bad.rotate = 1;
    Plan plan(context(), usual());
    CHECK_EQ(pixfuse_plan_update(plan.get(), &bad, nullptr, nullptr), PIXFUSE_ERROR_INVALID);
    const Picture src(bad.src);
    Picture dst(bad.dst);
    plan.run(src.device, dst.device);
    judge(usual(), src, dst);
}

TEST(plans, after_a_failed_update_a_plan_will_not_run)
{
    const Config next = make({"p010", "nv12"}, 900, 16, 700, 20);
    const Picture src(next.src);
    Picture dst(next.dst);
    Plan plan(context(), usual());
    {
        const EmulatorSetting failure("FAIL", "cuMemcpyHtoDAsync:1", "0");
        CHECK_EQ(pixfuse_plan_update(plan.get(), &next, nullptr, nullptr), PIXFUSE_ERROR_DRIVER);
    }
    CHECK(pixfuse_plan_run(plan.get(), &src.device, &dst.device, nullptr, nullptr) != PIXFUSE_OK);
    plan.update(next);
    plan.run(src.device, dst.device);
    judge(next, src, dst);
}

TEST(plans, memory_is_flat_over_many_updates)
{
    Plan plan(context(), usual());
    long long bytes = 0;
    for (int i = 0; i < 400; ++i) {
        plan.update(make({i % 2 == 0 ? "nv12" : "p010", "nv12"}, 64 + i % 20, 48, 40, 22 + i % 5));
        if (i == 39)
            bytes = emulator_count("bytes") + emulator_count("objects");
    }
    CHECK_EQ(emulator_count("bytes") + emulator_count("objects"), bytes);
}

TEST(plans, a_cuda_graph_captures_one_kernel)
{
    needs_gpu();
    const Config config = usual();
    Picture src(config.src);
    Picture dst(config.dst);
    const Plan plan(context(), config);
    const Stream stream;
    const CapturedGraph graph(stream, [&] { plan.run(src.device, dst.device, stream); });
    CHECK_EQ(graph.nodes(), 1U);
    for (int frame = 0; frame < 3; ++frame) {
        src.paint([](int, int, int) { return rng().between(0, 255); });
        graph.launch(stream);
        judge(config, src, dst);
    }
}

TEST(convert, a_repeated_call_is_one_launch)
{
    Config config = usual();
    const Picture src(config.src);
    Picture dst(config.dst);
    const Context own;
    const Use use = [&](pixfuse_error &error) {
        return pixfuse_convert(own.get(), &config, &src.device, &dst.device, nullptr, &error);
    };
    pixfuse_error error{};
    must(use(error), error);
    judge(config, src, dst);
    if (!on_emulator())
        return;
    // The padding between fields is junk in a struct that was filled in one field at a time.
    constexpr std::size_t padding = offsetof(Config, has_param) + sizeof(int);
    std::memset(reinterpret_cast<char *>(&config) + padding, 0xff, offsetof(Config, param) - padding);
    const Calls calls;
    CHECK_EQ(count_allocations(use), 0);
    CHECK_EQ(calls.since(), std::string(one_launch));
}

TEST(convert, keeps_the_last_64_plans)
{
    needs_emulator();
    const Picture src(usual().src);
    Picture dst(usual().dst);
    const Context own;
    const auto cost = [&](int number) {
        Config config = usual();
        set_crop(config, number / 64.0, 0, 50, 0);
        const Calls calls;
        pixfuse::call(pixfuse_convert, own.get(), &config, &src.device, &dst.device, nullptr);
        std::string result = calls.since();
        judge(config, src, dst);
        return result;
    };
    for (int number = 0; number < 64; ++number)
        CHECK(cost(number) != one_launch);
    const long long objects = emulator_count("objects");
    for (int number = 63; number >= 0; --number)
        CHECK_EQ(cost(number), std::string(one_launch));
    for (int number = 64; number < 200; ++number) {
        CHECK(cost(number) != one_launch);
        CHECK_EQ(cost(0), std::string(one_launch));
    }
    CHECK(emulator_count("objects") <= objects + 8); // a few more kernels, perhaps
}

// Freeing memory waits for every stream. The one wait that is left is for the tables' copy, on a stream of its own.
TEST(convert, a_new_configuration_frees_nothing)
{
    needs_emulator();
    const Picture src(usual().src), dst(usual().dst);
    const Context own;
    const long long frees = emulator_count("cuMemFree"), waits = emulator_count("waits");
    long long bytes = 0;
    for (int number = 0; number < 300; ++number) {
        Config config = usual();
        set_crop(config, number / 64.0, 0, 50, 0);
        pixfuse::call(pixfuse_convert, own.get(), &config, &src.device, &dst.device, nullptr);
        if (number == 100)
            bytes = emulator_count("bytes");
    }
    CHECK_EQ(emulator_count("cuMemFree"), frees);
    CHECK_EQ(emulator_count("waits"), waits + 300);
    CHECK_NEAR(emulator_count("bytes"), bytes, bytes / 8.0);
}

// On a GPU the first frames are still queued when their plans leave the cache, and their tables must outlive that.
TEST(convert, tables_are_reused_only_when_their_frames_are_done)
{
    const int side = on_emulator() ? 32 : 2048;
    const Config config = make({"gray", "gray"}, side, side, side / 2 + 3, side / 2 + 3);
    const Picture src(config.src), scratch(config.dst);
    Picture dst(config.dst);
    const Context own;
    const Stream busy, other;
    for (int repeat = 0; repeat < (on_emulator() ? 1 : 900); ++repeat)
        pixfuse::call(pixfuse_convert, own.get(), &config, &src.device, &dst.device, CUstream(busy));
    for (int number = 1; number < 80; ++number) {
        Config next = config;
        next.crop_x = number / 128.0;
        pixfuse::call(pixfuse_convert, own.get(), &next, &src.device, &scratch.device, CUstream(other));
    }
    dst.download();
    check_same(dst, convert(config, src), "the first configuration's output");
}

TEST(contexts, null_takes_the_current_context)
{
    cu();
    const OwnContext cuda;
    const Context own;
    const Picture src(usual().src);
    Picture dst(usual().dst);
    Plan(own, usual()).run(src.device, dst.device);
    judge(usual(), src, dst);
}

TEST(contexts, null_takes_the_primary_context_when_none_is_current)
{
    const Picture src(usual().src);
    Picture dst(usual().dst);
    CUcontext primary = nullptr;
    CUcontext current = nullptr;
    must(cu().cuCtxPopCurrent(&primary));
    Plan(Context(), usual()).run(src.device, dst.device);
    must(cu().cuCtxGetCurrent(&current));
    must(cu().cuCtxPushCurrent(primary));
    CHECK(!current);
    judge(usual(), src, dst);
}

TEST(contexts, work_while_another_is_current)
{
    const Picture src(usual().src);
    Picture dst(usual().dst);
    {
        const OwnContext other;
        Plan plan(context(), make({"nv12", "nv12"}, 8, 8));
        plan.update(usual());
        plan.run(src.device, dst.device);
        CUcontext current = nullptr;
        must(cu().cuCtxGetCurrent(&current));
        CHECK(current == other);
    }
    judge(usual(), src, dst);
}
