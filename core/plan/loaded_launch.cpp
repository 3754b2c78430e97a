#include "core/plan/loaded_launch.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/plan/grading.hpp"
#include "core/runtime/scratch.hpp"

namespace pixfuse {

LoadedLaunch::LoadedLaunch(Device &device, LaunchPlan plan, bool only_aligned, Tables &tables)
    : device_(device), plan_(std::move(plan)), only_aligned_(only_aligned),
      tables_offset_(tables.add(std::exchange(plan_.tables, {}).bytes()))
{
}

KernelLimits LoadedLaunch::limits(bool aligned) const
{
    return {aligned ? plan_.most_registers : 0, plan_.param_bytes(), plan_.shared_limit};
}

const Kernel &LoadedLaunch::kernel_for(const pixfuse_job &job, bool aligned) const
{
    if (!job.independent || !device_.overlaps_launches() || plan_.has_two_launches() || plan_.constants.device_weights)
        return *kernels_[aligned];
    const std::lock_guard lock(mutex_);
    if (!independent_kernels_[aligned]) {
        KernelLimits own = limits(aligned);
        own.waits_last = true;
        independent_kernels_[aligned] = device_.kernel(plan_.module, constants_of(plan_.constants_for(aligned)), own);
    }
    return *independent_kernels_[aligned];
}

void LoadedLaunch::load() const
{
    if (loaded_)
        return;
    const std::lock_guard lock(mutex_);
    for (const bool aligned : {true, false}) {
        if (!aligned && only_aligned_)
            break;
        gpu::Constants constants = plan_.constants_for(aligned);
        kernels_[aligned] = device_.kernel(plan_.module, constants_of(constants), limits(aligned));
        if (plan_.has_two_launches()) {
            constants.summing = gpu::to_scratch;
            scatter_kernels_[aligned] = device_.kernel(plan_.module, constants_of(constants), limits(aligned));
        }
    }
    if (plan_.has_two_launches())
        device_.scratch()->prepare();
    loaded_ = true;
}

void LoadedLaunch::queue(const Launch &launch, const Conversion &conversion, const pixfuse_job &job, bool aligned,
                         const gpu::u8 *tables, const gpu::u8 *measured, CUstream stream) const
{
    load();
    gpu::GradedParams params;
    const size_t used_bytes = std::min(plan_.param_bytes(), sizeof launch.params);
    std::memcpy(static_cast<gpu::Params *>(&params), &launch.params, used_bytes);
    if (gpu::is_graded(plan_.constants.colour)) {
        params.grading = plan_.grading;
        grade_job(params.grading, conversion, job, tables + tables_offset_, measured);
    }
    params.tiling = launch.constants.tiling;
    std::memcpy(params.staging, launch.constants.staging, sizeof params.staging);
    params.tables = tables + tables_offset_;
    if (used_bytes > offsetof(gpu::Params, light))
        point_at_tables(params, params.tables);

    const pixfuse_desc &dst = conversion.config.dst;
    for (int f = 0, fields = conversion.fields(); f < fields; f++) {
        params.field[f].src = picture_of(conversion.src, job.src, launch.window, fields, f);
        params.field[f].dst = picture_of(conversion.dst, job.dst, {0, 0, dst.width, dst.height}, fields, f);
    }
    const auto threads = unsigned(params.tiling.threads);
    std::optional<ScratchPool::Lease> scratch;
    if (plan_.has_two_launches()) {
        params.scratch = scratch.emplace(*device_.scratch(), launch.scatter.scratch_bytes, stream).data();
        scatter_kernels_[aligned]->launch(
            {{launch.scatter.blocks, 1, launch.grid[2]}, threads, unsigned(launch.scatter.shared_words) * 4}, &params,
            stream);
    }
    kernel_for(job, aligned).launch({launch.grid, threads, unsigned(launch.shared_words) * 4}, &params, stream);
}

} // namespace pixfuse
