#include "core/plan/plan.hpp"

#include <algorithm>
#include <cstring>

#include "core/colour/lut.hpp"
#include "core/picture/config.hpp"
#include "core/picture/geometry.hpp"
#include "core/picture/planes.hpp"
#include "core/plan/grading.hpp"
#include "core/runtime/error.hpp"
#include "core/runtime/scratch.hpp"

using namespace pixfuse;

namespace {

// The first that suits the job. It leaves the job's numbers in `launch`.
const LoadedLaunch &choose(const std::list<LoadedLaunch> &moving, const Pipeline &job, Launch &launch)
{
    for (const LoadedLaunch &candidate : moving)
        if (launch = candidate.plan(); candidate.plan().adapt(launch, job))
            return candidate;
    fail(PIXFUSE_ERROR_UNSUPPORTED, "no kernel suits this crop and place");
}

// The whole source has the largest ratio of any crop. A letterboxed crop has the larger of its two ratios in both
// directions, and a little more since its destination rectangle is rounded.
Pipeline largest_ratio_of(Pipeline pipeline)
{
    constexpr double allowance = 1.05;
    pixfuse_config &c = pipeline.config;
    const double columns = mapping_of(c, true).rect_size;
    const double rows = mapping_of(c, false).rect_size;
    const double ratio = allowance * std::max(c.src.width / columns, c.src.height / rows);
    c.crop_x = c.crop_y = 0;
    c.crop_w = ratio * columns;
    c.crop_h = ratio * rows;
    pipeline.keeps_size = false;
    return pipeline;
}

} // namespace

bool pixfuse::same_config(const pixfuse_config &a, const pixfuse_config &b)
{
    const auto equal = [&](size_t from, size_t to) {
        return !std::memcmp(reinterpret_cast<const char *>(&a) + from, reinterpret_cast<const char *>(&b) + from,
                            to - from);
    };
    return equal(0, offsetof(pixfuse_config, has_param) + sizeof a.has_param) &&
           equal(offsetof(pixfuse_config, param), offsetof(pixfuse_config, tonemap) + sizeof a.tonemap) &&
           equal(offsetof(pixfuse_config, peak), offsetof(pixfuse_config, reserved));
}

pixfuse_config pixfuse::without_window(pixfuse_config config)
{
    config.crop_x = config.crop_y = config.crop_w = config.crop_h = 0;
    config.place_x = config.place_y = config.place_w = config.place_h = 0;
    return config;
}

pixfuse_plan::pixfuse_plan(Device &device, KernelChooser &chooser, const pixfuse_config &config)
    : device_(device), chooser_(chooser), tables_(device), scene_(device)
{
    Tables tables;
    setup_ = set_up(config, false, tables);
    tables_.fill(tables.bytes());
}

std::unique_ptr<pixfuse_plan::Setup> pixfuse_plan::set_up(const pixfuse_config &config, bool pinned, Tables &tables)
{
    auto setup = std::make_unique<Setup>(config);
    const Pipeline &pipeline = setup->pipeline;
    if (pinned || !config.crop_moves) {
        LaunchPlan launch = plan_fixed(pipeline, device_.chip(), device_.scratch() != nullptr);
        chooser_.choose(launch, pipeline);
        setup->fixed = std::make_unique<LoadedLaunch>(device_, std::move(launch), config.aligned, tables);
        setup->fixed->load();
    }
    if (config.crop_moves)
        for (LaunchPlan &launch : plan_moving(pipeline, device_.chip()))
            setup->moving.emplace_back(device_, std::move(launch), config.aligned, tables);
    if (config.lut)
        setup->lut_serial = config.lut->serial;
    if (pipeline.config.peak_detect) {
        setup->meter.emplace(device_, pipeline.src, config.src.transfer, tables);
        if (!scene_.data())
            scene_.fill(std::array<std::byte, sizeof(gpu::SceneState)>{});
    }
    if (config.deint)
        setup->deinterlacer.emplace(device_, config);
    if (config.deband != 0)
        setup->debander.emplace(device_, config);
    if (setup->debander || (config.deint && !setup->only_deinterlaces())) {
        if (!device_.scratch())
            fail(PIXFUSE_ERROR_UNSUPPORTED, "%s needs a driver for CUDA 11.4 or later; update it%s",
                 setup->debander ? "debanding" : "deinterlacing and converting at once",
                 setup->debander ? "" : ", or deinterlace first");
        device_.scratch()->prepare();
    }
    finish(*setup);
    return setup;
}

// Loads the kernels that a moving crop can come to need, so that no frame waits for one, and describes the plan.
void pixfuse_plan::finish(Setup &setup)
{
    Launch launch;
    if (!setup.moving.empty()) {
        const LoadedLaunch &last = choose(setup.moving, largest_ratio_of(setup.pipeline), launch);
        for (const LoadedLaunch &each : setup.moving)
            if (each.load(); &each == &last)
                break;
    }
    const LoadedLaunch &own = setup.fixed ? *setup.fixed : choose(setup.moving, setup.pipeline, launch);
    const std::string kernels = setup.only_deinterlaces()
                                    ? "deinterlace"
                                    : std::string(setup.deinterlacer ? "deinterlace, then " : "") +
                                          (setup.debander ? "deband, then " : "") + own.plan().kernel;
    const Pipeline whole = setup.debander ? Pipeline(setup.config) : setup.pipeline;
    setup.description = whole.describe() + (setup.fixed ? "" : ", weights from the device") + ", kernel " + kernels;
    setup.stages = whole.describe_stages();
}

void pixfuse_plan::replace(const pixfuse_config &config, bool pinned, CUstream stream)
{
    usable_ = false;
    Tables tables;
    std::unique_ptr<Setup> next = set_up(config, pinned, tables);
    tables_.replace(tables.bytes(), stream);
    setup_ = std::move(next);
    usable_ = true;
}

void pixfuse_plan::update(const pixfuse_config &config, CUstream stream)
{
    validate(config);
    if (!usable_ || !config.crop_moves || !same_config(without_window(config), without_window(setup_->config)) ||
        (config.lut && config.lut->serial != setup_->lut_serial))
        return replace(config, false, stream);

    usable_ = false;
    auto next = std::make_unique<Setup>(config);
    next->moving = std::move(setup_->moving);
    next->deinterlacer = setup_->deinterlacer;
    next->debander = setup_->debander;
    next->meter = setup_->meter;
    next->lut_serial = setup_->lut_serial;
    finish(*next);
    setup_ = std::move(next);
    usable_ = true;
}

bool pixfuse_plan::is_for(const pixfuse_config &config) const
{
    return same_config(setup_->config, config) && (!config.lut || config.lut->serial == setup_->lut_serial);
}

void pixfuse_plan::pin_crop(CUstream stream)
{
    PIXFUSE_REQUIRE(usable_, "the plan's last update failed; update it again, or make a new plan");
    if (!setup_->fixed)
        replace(setup_->config, true, stream);
}

bool pixfuse_plan::check_planes_of(const pixfuse_job &job) const
{
    PIXFUSE_REQUIRE(usable_, "the plan's last update failed; update it again, or make a new plan");
    const Setup &setup = *setup_;
    const PlacedPicture source{"source", setup.config.src, job.src};
    const PlacedPicture output{"output", setup.config.dst, job.dst};
    check_planes(source);
    check_planes(output);
    check_apart(output, source);
    check_grading(setup.config, job);
    check_enum("the job's ", "field", int(job.field), 2 * PIXFUSE_FIELD_PROGRESSIVE - 1);
    PIXFUSE_REQUIRE(setup.deinterlacer || !(job.field || job.previous.data[0] || job.next.data[0]),
                    "the job has a field or neighbouring frames; set `deint` in the plan's configuration");
    const bool aligned =
        (!setup.deinterlacer || setup.deinterlacer->check(job)) && is_aligned(source) && is_aligned(output);
    PIXFUSE_REQUIRE(aligned || !setup.config.aligned,
                    "the plan was promised aligned planes, but a pointer or pitch is not a multiple of 16; "
                    "clear `aligned` in its configuration");
    return aligned;
}

Pipeline pixfuse_plan::pipeline_for(const pixfuse_job &job) const
{
    Pipeline own = setup_->pipeline;
    own.set_window(job);
    PIXFUSE_REQUIRE(setup_->config.crop_moves || setup_->pipeline.is_window_of(job),
                    "the job's crop or place is not the plan's; set `crop_moves` in the plan's configuration");
    return own;
}

void pixfuse_plan::check(const pixfuse_job &job) const
{
    check_planes_of(job);
    pipeline_for(job);
}

void pixfuse_plan::submit(const pixfuse_job &job, CUstream stream) const
{
    const bool aligned = check_planes_of(job);
    const Setup &setup = *setup_;
    if (job.independent &&
        (setup.deinterlacer || setup.debander || setup.meter)) { // whose launches depend on one another
        pixfuse_job in_order = job;
        in_order.independent = 0;
        return submit(in_order, stream);
    }
    if (!setup.deinterlacer || job.field & PIXFUSE_FIELD_PROGRESSIVE)
        return deband_and_convert(job, aligned, stream);
    pipeline_for(job);
    if (setup.only_deinterlaces())
        return setup.deinterlacer->queue(job, job.dst, aligned, stream);

    const ScratchPool::Lease scratch(*device_.scratch(), packed_bytes(setup.config.src), stream);
    pixfuse_job rest = job;
    rest.src = packed_planes(setup.config.src, scratch.data());
    setup.deinterlacer->queue(job, rest.src, aligned, stream);
    deband_and_convert(rest, aligned, stream);
}

void pixfuse_plan::deband_and_convert(const pixfuse_job &job, bool aligned, CUstream stream) const
{
    if (!setup_->debander)
        return convert(job, aligned, stream);
    pipeline_for(job);
    const pixfuse_desc &deep = setup_->pipeline.config.src;
    const ScratchPool::Lease scratch(*device_.scratch(), packed_bytes(deep), stream);
    pixfuse_job rest = job;
    rest.src = packed_planes(deep, scratch.data());
    setup_->debander->queue(job, rest.src, aligned, stream);
    convert(rest, aligned, stream);
}

void pixfuse_plan::convert(const pixfuse_job &job, bool aligned, CUstream stream) const
{
    const auto measure = [&](const Conversion &conversion) {
        return setup_->meter && job.scene_peak == 0
                   ? setup_->meter->queue(conversion, job.src, tables_.data(), scene_.data(), stream)
                   : nullptr;
    };
    const LoadedLaunch *fixed = setup_->fixed.get();
    if (fixed && setup_->pipeline.is_window_of(job))
        return fixed->queue(fixed->plan(), setup_->pipeline, job, aligned, tables_.data(), measure(setup_->pipeline),
                            stream);

    const Pipeline own = pipeline_for(job);
    Launch launch;
    choose(setup_->moving, own, launch).queue(launch, own, job, aligned, tables_.data(), measure(own), stream);
}
