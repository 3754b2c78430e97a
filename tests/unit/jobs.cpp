// pixfuse_plan_submit: what a job may hold, and what it costs.
#include "conversion.hpp"

#include "tests/harness/faults.hpp"

#include <cmath>

using namespace pixfuse::test;
using pixfuse::Context;
using pixfuse::Plan;

namespace {

Config moving(Config config)
{
    config.crop_moves = 1;
    return config;
}

Config usual() { return moving(make({"nv12", "bgra"}, 64, 48, 40, 22)); }

std::string refusal_of(const Plan &plan, const pixfuse_job *jobs, std::size_t count,
                       pixfuse_status wanted = PIXFUSE_ERROR_INVALID)
{
    pixfuse_error error{};
    CHECK_EQ(pixfuse_plan_submit(plan.get(), jobs, count, nullptr, &error), wanted);
    return error.message;
}

long long kernels_loaded() { return emulator_count("cuModuleLoadData"); }

} // namespace

TEST(jobs, each_of_several_has_its_own_planes_and_window)
{
    Configs configs(3, usual());
    set_crop(configs[1], 3.25, 7, 20.5, 30);
    set_crop(configs[2], 0, 0, 64, 10);
    set_place(configs[2], 4, 6, 30, 3);
    const Picture src(usual().src);
    std::vector<Picture> outputs;
    std::vector<pixfuse_job> jobs;
    for (const Config &config : configs)
        jobs.push_back(job_of(config, src, outputs.emplace_back(config.dst)));
    Plan(context(), usual()).submit(jobs.data(), jobs.size());
    for (std::size_t i = 0; i < configs.size(); ++i)
        judge(configs[i], src, outputs[i]);
}

TEST(jobs, zeros_mean_the_plans_own_window)
{
    for (const int crop_moves : {0, 1}) {
        Config config = usual();
        config.crop_moves = crop_moves;
        set_crop(config, 3.25, 7, 20.5, 30);
        set_place(config, 4, 6, 30, 12);
        const Picture src(config.src);
        const Plan plan(context(), config);
        for (const Config &window : {usual(), config}) {
            Picture dst(config.dst);
            const pixfuse_job job = job_of(window, src, dst);
            plan.submit(&job, 1);
            judge(config, src, dst);
        }
    }
}

TEST(jobs, a_refused_job_leaves_all_unqueued)
{
    const Picture src(usual().src);
    Picture dst(usual().dst);
    const std::vector<unsigned char> before = dst.bytes();
    const Plan plan(context(), usual());
    const auto refusal_with = [&](void (*spoil)(pixfuse_job &)) {
        std::vector<pixfuse_job> jobs(3, job_of(usual(), src, dst));
        spoil(jobs[2]);
        return refusal_of(plan, jobs.data(), jobs.size());
    };
    CHECK_CONTAINS(refusal_with([](pixfuse_job &j) { j.crop_x = 60, j.crop_w = 10; }),
                   "job 2: the crop of 10x48 at 60");
    CHECK_CONTAINS(refusal_with([](pixfuse_job &j) { j.crop_y = NAN; }), "job 2: the crop");
    CHECK_CONTAINS(refusal_with([](pixfuse_job &j) { j.place_w = 41; }), "job 2: the place");
    CHECK_CONTAINS(refusal_with([](pixfuse_job &j) { j.src.data[1] = nullptr; }), "job 2: source plane 1 is null");
    CHECK_CONTAINS(refusal_with([](pixfuse_job &j) { j.size = 0; }), "job 2 has a size of 0");
    CHECK_CONTAINS(refusal_of(plan, nullptr, 1), "`jobs` is null");
    plan.submit(nullptr, 0);
    dst.download();
    CHECK(dst.bytes() == before);
}

TEST(jobs, a_window_of_its_own_needs_crop_moves)
{
    const Config config = make({"nv12", "bgra"}, 64, 48, 40, 22);
    const Picture src(config.src), dst(config.dst);
    pixfuse_job job = job_of(config, src, dst);
    job.crop_x = 1;
    CHECK_CONTAINS(refusal_of(Plan(context(), config), &job, 1), "crop_moves");
}

TEST(jobs, those_of_a_later_release_run_unless_they_use_its_fields)
{
    struct Later {
        pixfuse_job job;
        double added[3];
    };
    const Picture src(usual().src);
    Picture first(usual().dst), second(usual().dst);
    Later jobs[] = {{job_of(usual(), src, first), {}}, {job_of(usual(), src, second), {}}};
    jobs[0].job.size = jobs[1].job.size = sizeof(Later);
    const Plan plan(context(), usual());
    plan.submit(&jobs[0].job, 2);
    judge(usual(), src, first);
    judge(usual(), src, second);

    jobs[1].added[2] = 1;
    CHECK_CONTAINS(refusal_of(plan, &jobs[0].job, 2, PIXFUSE_ERROR_UNSUPPORTED), "later pixfuse");
    jobs[0].job.size = offsetof(pixfuse_job, place_w);
    CHECK_CONTAINS(refusal_of(plan, &jobs[0].job, 1), "sizeof(pixfuse_job)");
}

TEST(jobs, those_of_an_earlier_release_are_read_no_further_than_their_size)
{
    const Picture src(usual().src);
    Picture dst(usual().dst);
    pixfuse_job job = job_of(usual(), src, dst);
    job.size = offsetof(pixfuse_job, previous);
    job.layer_count = 99;
    Plan(context(), usual()).submit(&job, 1);
    judge(usual(), src, dst);
}

// From the whole picture down to one pixel, letterboxed, which passes through every class of kernel.
TEST(jobs, a_zoom_only_launches)
{
    needs_emulator();
    for (const Pair pair : routes) {
        Config config = moving(make(pair, 400, 100, 16, 6));
        const Picture src(config.src), dst(config.dst);
        const Context own;
        const Plan plan(own, config);
        const long long allocations = emulator_count("allocations"), waits = emulator_count("waits");
        const long long copies = emulator_count("cuMemcpyHtoDAsync"), launches = emulator_count("cuLaunchKernel");
        int frames = 0;
        for (int width = 400; width >= 1; width = width * 3 / 4, ++frames) {
            set_crop(config, (400 - width) / 3.0, 0, width, std::max(width / 4.0, 1.0));
            pixfuse::call(pixfuse_config_fit, &config, PIXFUSE_FIT_CONTAIN, 1.0);
            const pixfuse_job job = job_of(config, src, dst);
            const Use use = [&](pixfuse_error &e) { return pixfuse_plan_submit(plan.get(), &job, 1, nullptr, &e); };
            check_equal(count_allocations(use), 0, "host allocations of " + show(config));
        }
        CHECK_EQ(emulator_count("allocations"), allocations);
        CHECK_EQ(emulator_count("waits"), waits);
        CHECK_EQ(emulator_count("cuMemcpyHtoDAsync"), copies);
        CHECK_EQ(emulator_count("cuLaunchKernel"), launches + frames);
    }
}

TEST(jobs, the_released_calls_move_a_crop_with_no_new_tables)
{
    needs_emulator();
    Config config = moving(tone_mapped(make({"p010", "nv12"}, 64, 48, 40, 22)));
    const Picture src(config.src);
    Picture updated(config.dst), converted(config.dst);
    const Context own;
    Plan plan(own, config);
    pixfuse::call(pixfuse_convert, own.get(), &config, &src.device, &converted.device, nullptr);
    const long long loaded = kernels_loaded(), copies = emulator_count("cuMemcpyHtoDAsync");
    set_crop(config, 2.5, 1, 30, 40.25);
    plan.update(config);
    plan.run(src.device, updated.device);
    pixfuse::call(pixfuse_convert, own.get(), &config, &src.device, &converted.device, nullptr);
    CHECK_EQ(emulator_count("cuMemcpyHtoDAsync"), copies);
    CHECK_EQ(kernels_loaded(), loaded);
    judge(config, src, updated);
    converted.download();
    check_same(converted, updated, "pixfuse_convert's");
}

TEST(jobs, a_pinned_crop_has_tables_and_others_still_move)
{
    Config config = usual();
    set_crop(config, 2.5, 1, 50, 40.25);
    const Picture src(config.src);
    Picture dst(config.dst);
    Plan plan(context(), config);
    CHECK_CONTAINS(plan.describe(), "weights from the device");
    plan.pin_crop();
    CHECK(std::string(plan.describe()).find("from the device") == std::string::npos);
    plan.run(src.device, dst.device);
    judge(config, src, dst);

    config.crop_x = 7;
    const pixfuse_job job = job_of(config, src, dst);
    plan.submit(&job, 1);
    dst.download();
    check_same(dst, convert(config, src), "a job of a pinned plan");
}

TEST(jobs, a_cuda_graph_keeps_each_window)
{
    needs_gpu();
    Configs configs(2, usual());
    set_crop(configs[1], 3.25, 7, 20.5, 30);
    Picture src(usual().src), first(usual().dst), second(usual().dst);
    const Plan plan(context(), usual());
    const Stream owner;
    CUstream stream = owner;
    void *graph = nullptr;
    void *executable = nullptr;
    must(call_driver("cuStreamBeginCapture_v2", stream, 0));
    plan.submit(std::vector{job_of(configs[0], src, first), job_of(configs[1], src, second)}.data(), 2, stream);
    must(call_driver("cuStreamEndCapture", stream, &graph));
    must(call_driver("cuGraphInstantiateWithFlags", &executable, graph, 0ULL));
    for (int frame = 0; frame < 3; ++frame) {
        src.paint([](int, int, int) { return rng().between(0, 255); });
        must(call_driver("cuGraphLaunch", executable, stream));
        judge(configs[0], src, first);
        judge(configs[1], src, second);
    }
    must(call_driver("cuGraphExecDestroy", executable));
    must(call_driver("cuGraphDestroy", graph));
}
