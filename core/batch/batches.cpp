#include "core/batch/batches.hpp"

#include "core/batch/batch_job.hpp"
#include "core/picture/config.hpp"
#include "core/plan/grading.hpp"
#include "core/runtime/capture.hpp"
#include "core/runtime/kernel.hpp"

namespace pixfuse {

struct Batches::Loaded {
    Loaded(Device &device, const BatchRecipe &given) : recipe(given), plan(given, device.chip()), tables(device)
    {
        tables.fill(plan.tables.bytes());
        tables.recycle();
        point_at_tables(plan.params.engine, tables.data());
        if (gpu::is_graded(plan.constants.engine.colour))
            grade_job(plan.params.engine.grading, plan.pipeline, {}, tables.data(), nullptr);
    }

    const Kernel &kernel(Device &device, bool sources_aligned, bool outputs_aligned)
    {
        const std::lock_guard lock(mutex);
        std::shared_ptr<const Kernel> &own = kernels[sources_aligned][outputs_aligned];
        if (!own)
            own = device.kernel(
                "batch", constants_of(plan.constants_for(sources_aligned, outputs_aligned)),
                {plan.most_registers(sources_aligned), plan.param_bytes(), plan.constants.shared_words * 4});
        return *own;
    }

    const BatchRecipe recipe;
    BatchPlan plan;
    DeviceBuffer tables;
    std::mutex mutex;
    std::shared_ptr<const Kernel> kernels[2][2];
};

std::shared_ptr<Batches::Loaded> Batches::find(const BatchRecipe &recipe)
{
    if (auto found = loaded_.find([&](const Loaded &each) { return each.recipe == recipe; }))
        return found;
    check_desc("the source's ", recipe.config.src);
    auto made = std::make_shared<Loaded>(device_, recipe);
    loaded_.add(made);
    return made;
}

void Batches::convert(const pixfuse_config &config, const pixfuse_batch &batch, CUstream stream)
{
    check_batch(config, batch);
    if (!batch.dst.count)
        return;
    const Capture capture(device_, stream);
    const std::shared_ptr<Loaded> loaded = find(BatchRecipe(config, batch));
    const BatchPlan &plan = loaded->plan;
    gpu::BatchParams params = plan.params;
    BatchJob job(config, batch, params);
    const Kernel &kernel = loaded->kernel(device_, job.sources_aligned, job.outputs_aligned);
    capture.keep(loaded);

    const LaunchShape shape{{unsigned(divide_up(config.dst.width, plan.tile_stride[gpu::horizontal])),
                             unsigned(divide_up(config.dst.height, plan.tile_stride[gpu::vertical])),
                             unsigned(batch.dst.count)},
                            gpu::batch_threads,
                            unsigned(plan.constants.shared_words) * 4};
    uploads_.lend(job.table(), capture, stream, [&](const gpu::u8 *uploaded) {
        job.point_at_table(uploaded);
        kernel.launch(shape, &params, stream);
    });
}

} // namespace pixfuse
