// The C functions for contexts, plans and jobs.
#include "core/plan/plan.hpp"

#include <algorithm>
#include <tuple>

#include "core/api/arguments.hpp"
#include "core/api/context.hpp"
#include "core/layers/layers.hpp"
#include "core/picture/config.hpp"
#include "core/picture/planes.hpp"
#include "core/runtime/capture.hpp"

using namespace pixfuse;

namespace {

// The size of the first release's job.
constexpr size_t least_job_size = offsetof(pixfuse_job, place_h) + sizeof(int);

pixfuse_job job_at(const pixfuse_job *jobs, size_t index) { return sized_struct(jobs, index, least_job_size, "job"); }

Canvas canvas_of(const pixfuse_plan &plan, const pixfuse_job &job)
{
    return {plan.output(), plan.config().premultiplied != 0, nullptr, job.dst};
}

void check_layers_of(const pixfuse_plan &plan, const pixfuse_job &job)
{
    const pixfuse_config &config = plan.config();
    if (!job.layer_count)
        return;
    const auto is_zero = [](float value) { return value == 0; };
    PIXFUSE_REQUIRE(!config.depth && std::ranges::all_of(config.mean, is_zero) &&
                        std::ranges::all_of(config.std, is_zero),
                    "layers cannot be drawn on a depth map, or on output that has a mean or a std");
    check_layers(layers_of(job.layers, job.layer_count), canvas_of(plan, job));
}

void submit(const pixfuse_plan &plan, const pixfuse_job &job, CUstream stream)
{
    check_layers_of(plan, job);
    plan.submit(job, stream);
    if (job.layer_count)
        draw_layers(layers_of(job.layers, job.layer_count), canvas_of(plan, job), stream);
}

void check_job(const pixfuse_plan &plan, const pixfuse_job *jobs, size_t index)
{
    const pixfuse_job job = job_at(jobs, index);
    try {
        plan.check(job);
        check_layers_of(plan, job);
    } catch (const Error &refusal) {
        fail(refusal.details.status, "job %zu: %s", index, refusal.what());
    }
}

pixfuse_job job_of(const pixfuse_planes *src, const pixfuse_planes *dst)
{
    pixfuse_job job{};
    job.src = given(src, "src");
    job.dst = given(dst, "dst");
    return job;
}

std::shared_ptr<const pixfuse_plan> cached_plan(pixfuse_context &context, const pixfuse_config &config)
{
    if (auto found = context.plans.find([&](const pixfuse_plan &plan) { return plan.is_for(config); }))
        return found;
    auto made = std::make_shared<const pixfuse_plan>(context.device, context.chooser, config);
    if (const auto dropped = context.plans.add(made))
        dropped->recycle_memory();
    return made;
}

} // namespace

pixfuse_status pixfuse_context_create(void *cuda_context, pixfuse_context **context, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        given(context, "context") = nullptr;
        *context = new pixfuse_context(static_cast<CUcontext>(cuda_context));
    });
}

void pixfuse_context_destroy(pixfuse_context *context) { delete context; }

pixfuse_status pixfuse_plan_create(pixfuse_context *context, const pixfuse_config *config, pixfuse_plan **plan,
                                   pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        given(plan, "plan") = nullptr;
        pixfuse_context &owner = given(context, "context");
        *plan = new pixfuse_plan(owner.device, owner.chooser, given(config, "config"));
    });
}

pixfuse_status pixfuse_plan_update(pixfuse_plan *plan, const pixfuse_config *config, void *stream, pixfuse_error *error)
{
    return guarded(__func__, error,
                   [&] { given(plan, "plan").update(given(config, "config"), static_cast<CUstream>(stream)); });
}

pixfuse_status pixfuse_plan_pin_crop(pixfuse_plan *plan, void *stream, pixfuse_error *error)
{
    return guarded(__func__, error, [&] { given(plan, "plan").pin_crop(static_cast<CUstream>(stream)); });
}

pixfuse_status pixfuse_plan_submit(const pixfuse_plan *plan, const pixfuse_job *jobs, size_t count, void *stream,
                                   pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        const pixfuse_plan &own = given(plan, "plan");
        PIXFUSE_REQUIRE(jobs || !count, "`jobs` is null");
        for (size_t i = 0; count > 1 && i < count; i++)
            check_job(own, jobs, i);
        for (size_t i = 0; i < count; i++)
            submit(own, job_at(jobs, i), static_cast<CUstream>(stream));
    });
}

pixfuse_status pixfuse_plan_run(const pixfuse_plan *plan, const pixfuse_planes *src, const pixfuse_planes *dst,
                                void *stream, pixfuse_error *error)
{
    return guarded(__func__, error,
                   [&] { given(plan, "plan").submit(job_of(src, dst), static_cast<CUstream>(stream)); });
}

const char *pixfuse_plan_describe(const pixfuse_plan *plan) { return plan ? plan->description().c_str() : ""; }

const char *pixfuse_plan_stages(const pixfuse_plan *plan) { return plan ? plan->stages().c_str() : ""; }

void pixfuse_plan_destroy(pixfuse_plan *plan) { delete plan; }

pixfuse_status pixfuse_convert(pixfuse_context *context, const pixfuse_config *config, const pixfuse_planes *src,
                               const pixfuse_planes *dst, void *stream, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        pixfuse_config wanted = given(config, "config");
        validate(wanted);
        PIXFUSE_REQUIRE(!wanted.peak_detect, "`peak_detect` remembers earlier frames, so it needs a plan of its own");
        pixfuse_job job = job_of(src, dst);
        // With the planes at hand, only the kernel that they need is loaded.
        wanted.aligned = is_aligned({"source", wanted.src, job.src}) && is_aligned({"output", wanted.dst, job.dst});
        if (wanted.crop_moves) {
            std::tie(job.crop_x, job.crop_y, job.crop_w, job.crop_h) =
                std::tie(wanted.crop_x, wanted.crop_y, wanted.crop_w, wanted.crop_h);
            std::tie(job.place_x, job.place_y, job.place_w, job.place_h) =
                std::tie(wanted.place_x, wanted.place_y, wanted.place_w, wanted.place_h);
            wanted = without_window(wanted);
        }
        const Capture capture(given(context, "context").device, static_cast<CUstream>(stream));
        const std::shared_ptr<const pixfuse_plan> plan = cached_plan(*context, wanted);
        capture.keep(plan);
        plan->submit(job, static_cast<CUstream>(stream));
    });
}
