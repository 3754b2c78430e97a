// The driver and the host run out, fail, or are too old.
#include "conversion.hpp"

#include "tests/harness/faults.hpp"

using namespace pixfuse::test;

namespace {

using Sweep = int (*)(const Use &, const std::function<void()> &);

Configs every_kernel()
{
    return {make({"nv12", "bgra"}, 16, 8), make({"nv12", "nv12"}, 32, 16, 16, 8),
            tone_mapped(make({"p010", "nv12"}, 32, 16, 20, 10)), make({"gbrpf32", "nv12"}, 2000, 6, 2, 2)};
}

// `work` has a new context. The output is spoilt after each check, so that only a new launch can pass the next.
void sweep_with(Sweep sweep, const std::function<pixfuse_status(pixfuse_context *, const Config &, const Picture &,
                                                                const Picture &, pixfuse_error &)> &work)
{
    Configs configs = every_kernel();
    if (is_quick())
        configs.resize(1);
    else if (sweep == fail_each_driver_call) // it has too many allocations to fail each
        configs.emplace_back(Config(configs[1])).crop_moves = 1;
    for (const Config &config : configs) {
        const Picture src(config.src);
        Picture dst(config.dst);
        const Use use = [&](pixfuse_error &error) {
            pixfuse_context *own = nullptr;
            pixfuse_status status = pixfuse_context_create(nullptr, &own, &error);
            if (status == PIXFUSE_OK)
                status = work(own, config, src, dst, error);
            pixfuse_context_destroy(own);
            return status;
        };
        const int failures = sweep(use, [&] {
            judge(config, src, dst);
            dst.paint([](int, int, int) { return 1; });
        });
        CHECK(failures >= 5);
    }
}

pixfuse_status create_update_run(pixfuse_context *own, const Config &config, const Picture &src, const Picture &dst,
                                 pixfuse_error &error)
{
    Config first = config;
    first.crop_w = 4;
    pixfuse_plan *plan = nullptr;
    pixfuse_status status = pixfuse_plan_create(own, &first, &plan, &error);
    if (status == PIXFUSE_OK)
        status = pixfuse_plan_update(plan, &config, nullptr, &error);
    if (status == PIXFUSE_OK)
        status = pixfuse_plan_run(plan, &src.device, &dst.device, nullptr, &error);
    pixfuse_plan_destroy(plan);
    return status;
}

// A failed call must leave nothing broken in the cache, so the second works unless it is the one that is failed.
pixfuse_status convert_twice(pixfuse_context *own, const Config &config, const Picture &src, const Picture &dst,
                             pixfuse_error &error)
{
    const pixfuse_status first = pixfuse_convert(own, &config, &src.device, &dst.device, nullptr, &error);
    const pixfuse_status second = pixfuse_convert(own, &config, &src.device, &dst.device, nullptr, &error);
    return first == PIXFUSE_OK ? second : second == PIXFUSE_OK ? first : PIXFUSE_ERROR_INVALID;
}

std::string failure_of(const Config &config, pixfuse_status wanted)
{
    try {
        const pixfuse::Context own;
        const pixfuse::Plan plan(own, config);
    } catch (const pixfuse::Error &error) {
        check_equal(error.status(), wanted, error.what());
        return error.what();
    }
    fail("a plan was made");
}

} // namespace

TEST(faults, each_driver_call_of_a_plan) { sweep_with(fail_each_driver_call, create_update_run); }
TEST(faults, each_driver_call_of_convert) { sweep_with(fail_each_driver_call, convert_twice); }
TEST(faults, each_allocation_of_a_plan) { sweep_with(fail_each_allocation, create_update_run); }
TEST(faults, each_allocation_of_convert) { sweep_with(fail_each_allocation, convert_twice); }

TEST(faults, no_device_memory)
{
    const EmulatorSetting memory("MEMORY", "0", "8589934592");
    CHECK_CONTAINS(failure_of(every_kernel()[1], PIXFUSE_ERROR_MEMORY), "memory");
}

TEST(faults, an_old_driver_is_told_the_version_it_needs)
{
    const EmulatorSetting driver("DRIVER", "9020", "13090");
    const std::string message = failure_of(every_kernel()[0], PIXFUSE_ERROR_DRIVER);
    CHECK_CONTAINS(message, "9.2");
    check(message.find("10.0") != std::string::npos || message.find("13.") != std::string::npos, message);
}

TEST(faults, an_old_chip_is_told_the_capability_it_needs)
{
    const EmulatorSetting capability("CAPABILITY", "52", "90");
    try {
        const pixfuse::Context own;
        const pixfuse::Plan plan(own, every_kernel()[0]);
    } catch (const pixfuse::Error &error) {
        return CHECK_CONTAINS(error.what(), "5.2");
    }
    fail("a plan was made");
}
