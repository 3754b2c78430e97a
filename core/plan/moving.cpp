// What both resamplers need when the device makes their weights.
#include "core/plan/launch_plan.hpp"
#include "core/resample/sampling.hpp"

namespace pixfuse {

void use_device_weights(LaunchPlan &launch, const Conversion &conversion)
{
    launch.constants.device_weights = 1;
    launch.constants.interp = interpolation_of(conversion.config.interp);
    launch.constants.writer.border = 1; // any job may have a smaller destination rectangle
}

void set_sampling(Launch &launch, const Conversion &job, int sum)
{
    set_destination(launch, job);
    launch.window = resampling_window(job);
    plan_prefetching(launch, job);
    for (int f = 0; f < job.fields(); f++)
        for (int g = 0; g < groups_of(launch.constants); g++)
            for (const gpu::Direction direction : directions)
                launch.params.sampling[f][g][direction] =
                    sampling_of(axis_of(job, g, direction, f, launch.window.start(direction)), sum);
}

} // namespace pixfuse
