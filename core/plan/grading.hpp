// The stages of cuda/abi/grading.hpp: what a plan decides for them, and what each job adds.
#pragma once

#include "core/plan/launch_plan.hpp"

namespace pixfuse {

void plan_grading(LaunchPlan &launch, const Pipeline &pipeline);

// Refuses what the kernels cannot apply.
void check_dolby_vision(const pixfuse_dolby_vision &dolby);
void check_grading(const pixfuse_config &config, const pixfuse_job &job);

// Completes a copy of the plan's params. `measured` is null, or a curve that the device has fitted for this job.
void grade_job(gpu::Grading &grading, const Conversion &conversion, const pixfuse_job &job, const gpu::u8 *tables,
               const gpu::u8 *measured);

// Of light in nits.
float pq_signal(double nits);

} // namespace pixfuse
