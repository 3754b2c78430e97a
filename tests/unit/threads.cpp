// Several threads, streams and devices at once. These are the tests for ThreadSanitizer.
#include "conversion.hpp"

#include <future>

using namespace pixfuse::test;

namespace {

// Each thread has the primary context current.
void in_parallel(int threads, const std::function<void(int)> &work)
{
    CUcontext primary = nullptr;
    must(cu().cuCtxGetCurrent(&primary));
    std::vector<std::future<void>> results;
    results.reserve(threads);
    for (int index = 0; index < threads; ++index)
        results.push_back(std::async(std::launch::async, [&, index] {
            rng() = Random(index);
            must(cu().cuCtxPushCurrent(primary));
            work(index);
            must(cu().cuCtxPopCurrent(nullptr));
        }));
    for (std::future<void> &result : results)
        result.get();
}

Config for_thread(int index)
{
    Config config = make({"nv12", "bgra"}, 64, 36, 40, 20);
    config.src.matrix = static_cast<pixfuse_matrix>(PIXFUSE_MATRIX_BT601 + index % 5);
    return config;
}

void convert_and_judge(pixfuse_context *shared, const Config &config, const Picture &src, CUstream stream)
{
    Picture dst(config.dst);
    pixfuse::call(pixfuse_convert, shared, &config, &src.device, &dst.device, stream);
    judge(config, src, dst);
}

} // namespace

TEST(threads, make_plans_in_one_context)
{
    cu();
    const pixfuse::Context shared;
    in_parallel(16, [&](int index) {
        const Stream stream;
        const Config config = for_thread(index);
        const Picture src(config.src);
        for (int round = 0; round < 4; ++round) {
            Picture dst(config.dst);
            const pixfuse::Plan plan(shared, config);
            plan.run(src.device, dst.device, stream);
            judge(config, src, dst);
        }
    });
}

TEST(threads, share_one_plan)
{
    const Config config = for_thread(0);
    const pixfuse::Plan plan(context(), config);
    in_parallel(8, [&](int) {
        const Stream stream;
        const Picture src(config.src);
        Picture dst(config.dst);
        for (int round = 0; round < 8; ++round)
            plan.run(src.device, dst.device, stream);
        judge(config, src, dst);
    });
}

TEST(threads, overflow_the_cache_of_convert)
{
    cu();
    const pixfuse::Context shared;
    in_parallel(4, [&](int index) {
        const Stream stream;
        Config config = for_thread(index / 2);
        config.crop_moves = 1;
        const Picture src(config.src);
        for (int round = 0; round < 60; ++round) {
            set_crop(config, round / 16.0, 0, 60, 0);
            convert_and_judge(shared.get(), config, src, stream);
        }
    });
}

TEST(threads, two_devices_at_once)
{
    int devices = 0;
    must(cu().cuDeviceGetCount(&devices));
    if (devices < 2)
        skip("needs two devices");
    in_parallel(4, [&](int index) {
        const OwnContext cuda(index % 2);
        const pixfuse::Context own(cuda);
        const Picture src(for_thread(index).src);
        for (int round = 0; round < 10; ++round)
            convert_and_judge(own.get(), for_thread(index + round), src, nullptr);
    });
}
