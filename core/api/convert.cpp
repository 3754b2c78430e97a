// The C boundary for conversions.
#include <algorithm>
#include <cstring>

#include "core/api/context.hpp"
#include "core/picture/config.hpp"
#include "core/picture/geometry.hpp"
#include "core/picture/planes.hpp"
#include "core/plan/plan.hpp"
#include "core/runtime/error.hpp"

using namespace pixfuse;

namespace {

constexpr size_t cached_plans = 64;

template <class T>
T &given(T *pointer, const char *name)
{
    PIXFUSE_REQUIRE(pointer, "`%s` is null", name);
    return *pointer;
}

// By their bytes, but for the padding, which may hold anything.
bool same(pixfuse_config a, pixfuse_config b)
{
    const auto equal = [&](size_t from, size_t to) {
        return !std::memcmp(reinterpret_cast<char *>(&a) + from, reinterpret_cast<char *>(&b) + from, to - from);
    };
    return equal(0, offsetof(pixfuse_config, has_param) + sizeof a.has_param) &&
           equal(offsetof(pixfuse_config, param), offsetof(pixfuse_config, tonemap) + sizeof a.tonemap) &&
           equal(offsetof(pixfuse_config, peak), offsetof(pixfuse_config, reserved));
}

std::shared_ptr<const pixfuse_plan> cached_plan(pixfuse_context &context, const pixfuse_config &config)
{
    auto &plans = context.plans;
    {
        const std::lock_guard lock(context.mutex);
        const auto found =
            std::find_if(plans.begin(), plans.end(), [&](const auto &plan) { return same(plan->config(), config); });
        if (found != plans.end()) {
            plans.splice(plans.begin(), plans, found);
            return plans.front();
        }
    }
    auto made = std::make_shared<const pixfuse_plan>(context.device, config);
    const std::lock_guard lock(context.mutex);
    plans.push_front(made);
    if (plans.size() > cached_plans)
        plans.pop_back();
    return made;
}

} // namespace

const char *pixfuse_version(void) { return PIXFUSE_VERSION; }

pixfuse_status pixfuse_config_resolve(pixfuse_config *config, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        validate(given(config, "config"));
        config->dst = output_tags(*config);
    });
}

int pixfuse_config_is_identity(const pixfuse_config *config)
{
    bool identity = false;
    guarded(__func__, nullptr, [&] { identity = Conversion(given(config, "config")).is_identity(); });
    return identity;
}

pixfuse_status pixfuse_config_fit(pixfuse_config *config, pixfuse_fit mode, double sample_aspect, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        validate(given(config, "config"));
        pixfuse_config fitted = with_rectangles(*config);
        fit(fitted, mode, sample_aspect);
        validate(fitted);
        if (mode != PIXFUSE_FIT_FILL)
            *config = fitted;
    });
}

pixfuse_status pixfuse_config_transform(const pixfuse_config *config, double m[6], pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        validate(given(config, "config"));
        std::fill_n(&given(m, "m"), 6, 0);
        for (const bool source_x : {true, false}) {
            const Mapping mapping = mapping_of(with_rectangles(*config), source_x);
            const double scale = (mapping.reversed ? -mapping.rect_size : mapping.rect_size) / mapping.crop_size;
            double *row = m + (mapping.output_is_x ? 0 : 3);
            row[source_x ? 0 : 1] = scale;
            row[2] = mapping.rect + (mapping.reversed ? mapping.rect_size : 0) - mapping.crop * scale;
        }
    });
}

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
        *plan = new pixfuse_plan(given(context, "context").device, given(config, "config"));
    });
}

pixfuse_status pixfuse_plan_update(pixfuse_plan *plan, const pixfuse_config *config, void *stream, pixfuse_error *error)
{
    return guarded(__func__, error,
                   [&] { given(plan, "plan").update(given(config, "config"), static_cast<CUstream>(stream)); });
}

pixfuse_status pixfuse_plan_run(const pixfuse_plan *plan, const pixfuse_planes *src, const pixfuse_planes *dst,
                                void *stream, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        given(plan, "plan").run(given(src, "src"), given(dst, "dst"), static_cast<CUstream>(stream));
    });
}

const char *pixfuse_plan_describe(const pixfuse_plan *plan) { return plan ? plan->description().c_str() : ""; }

void pixfuse_plan_destroy(pixfuse_plan *plan) { delete plan; }

pixfuse_status pixfuse_convert(pixfuse_context *context, const pixfuse_config *config, const pixfuse_planes *src,
                               const pixfuse_planes *dst, void *stream, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        pixfuse_config wanted = given(config, "config");
        validate(wanted);
        // With the planes at hand, only the kernel that they need is loaded.
        wanted.aligned = is_aligned({"source", wanted.src, given(src, "src")}) &&
                         is_aligned({"output", wanted.dst, given(dst, "dst")});
        cached_plan(given(context, "context"), wanted)->run(*src, given(dst, "dst"), static_cast<CUstream>(stream));
    });
}
