// Very large ratios, which keep partial sums in scratch memory between two launches.
#include "conversion.hpp"

#include <list>

using namespace pixfuse::test;
using pixfuse::Context;
using pixfuse::Plan;

namespace {

constexpr const char *two_launches = "in two launches";

Config thumbnail(Pair pair = {"nv12", "nv12"})
{
    Config config = with_interp(make(pair, 1280, 720, 22, 12), PIXFUSE_INTERP_LANCZOS);
    config.aligned = 1;
    return config;
}

Configs thumbnails()
{
    Configs configs;
    for (const Pair pair : routes) {
        Config config = with_interp(make(pair, 900, 380, 14, 6), PIXFUSE_INTERP_LANCZOS);
        config.linear_light = rng().one_in(4);
        config.rotate = rng().pick({0, 0, 90, 180});
        config.interlaced = config.rotate != 90 && !pair.from.starts_with("bayer") && rng().one_in(3);
        if (config.interlaced)
            config.dst.height = 8;
        if (rng().one_in(2))
            set_crop(config, 33.5, 20, 850, 340);
        if (rng().one_in(3))
            set_place(config, 2, 0, 10, 0);
        configs.push_back(config);
    }
    return configs;
}

} // namespace

TEST(two_launches, keep_the_accuracy_promise)
{
    for (const Config &config : affordable(thumbnails()))
        CHECK_CONTAINS(verify(config), two_launches);
}

TEST(two_launches, a_driver_without_memory_pools_gives_the_same_bytes_in_one)
{
    needs_emulator();
    for (const Config &config : affordable(thumbnails())) {
        const Picture src(config.src);
        const Picture wanted = convert(config, src);
        const EmulatorSetting driver("DRIVER", "11030", "13090");
        const Context old;
        const Plan plan(old, config);
        Picture dst(config.dst);
        const long long before = emulator_count("cuLaunchKernel");
        plan.run(src.device, dst.device);
        CHECK_EQ(emulator_count("cuLaunchKernel") - before, 1);
        dst.download();
        check_same(dst, wanted, show(config));
    }
}

TEST(two_launches, give_their_memory_back_and_never_wait)
{
    needs_emulator();
    const Config config = thumbnail();
    const Picture src(config.src), dst(config.dst);
    const Plan plan(context(), config);
    CHECK_CONTAINS(plan.describe(), two_launches);
    const long long bytes = emulator_count("bytes"), waits = emulator_count("waits");
    plan.run(src.device, dst.device);
    CHECK_EQ(emulator_count("bytes"), bytes);
    CHECK_EQ(emulator_count("waits"), waits);
}

// Each stream has a picture of its own, so scratch memory that two of them shared would mix the pictures.
TEST(two_launches, one_plan_runs_on_several_streams_at_once)
{
    const Config config = thumbnail();
    const Plan plan(context(), config);
    CHECK_CONTAINS(plan.describe(), two_launches);
    struct Lane {
        Stream stream;
        Picture src{thumbnail().src};
        std::list<Picture> outputs;
    };
    std::list<Lane> lanes(on_emulator() ? 2 : 8);
    const int frames = on_emulator() ? 1 : 40;
    int shade = 0;
    for (Lane &lane : lanes) {
        shade += 20;
        lane.src.paint([&](int, int, int) { return shade + rng().between(0, 60); });
        while (std::ssize(lane.outputs) < frames)
            lane.outputs.emplace_back(config.dst);
    }
    for (int frame = 0; frame < frames; ++frame)
        for (Lane &lane : lanes)
            plan.run(lane.src.device, std::next(lane.outputs.begin(), frame)->device, lane.stream);
    for (Lane &lane : lanes) {
        const Picture wanted = convert(config, lane.src);
        for (Picture &output : lane.outputs) {
            output.download();
            check_same(output, wanted, "a frame of one stream");
        }
    }
}

TEST(two_launches, a_cuda_graph_replays_them_beside_plain_runs)
{
    needs_gpu();
    const Config config = thumbnail();
    Picture src(config.src), dst(config.dst), other_dst(config.dst);
    const Picture other_src = flat(config.src, {200, 90, 160, 0});
    const Plan plan(context(), config);
    CHECK_CONTAINS(plan.describe(), two_launches);
    const Stream stream, other;
    const CapturedGraph graph(stream, [&] { plan.run(src.device, dst.device, stream); });
    for (int frame = 0; frame < 3; ++frame) {
        src.paint([&](int, int, int) { return 40 * frame + rng().between(0, 100); });
        for (int repeat = 0; repeat < 50; ++repeat) {
            graph.launch(stream);
            plan.run(other_src.device, other_dst.device, other);
        }
        judge(config, src, dst);
        judge(config, other_src, other_dst);
    }
}
