#include "core/plan/deinterlacer.hpp"

#include <algorithm>
#include <climits>

#include "core/picture/planes.hpp"
#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"
#include "core/runtime/error.hpp"

namespace pixfuse {
namespace {

int sample_bytes_of(const Format &format) { return divide_up(format.depth(), 8); }

const pixfuse_planes &or_source(const pixfuse_planes &neighbour, const pixfuse_job &job)
{
    return neighbour.data[0] ? neighbour : job.src;
}

} // namespace

gpu::DeinterlaceConstants deinterlace_constants(const pixfuse_config &config, bool aligned)
{
    const Format &format = format_of(config.src.format);
    const gpu::DeinterlaceMethod method = config.deint == PIXFUSE_DEINT_YADIF ? gpu::yadif
                                          : config.deint == PIXFUSE_DEINT_YADIF_NOSPATIAL
                                              ? gpu::yadif_without_spatial_check
                                              : gpu::bwdif;
    return {method, sample_bytes_of(format), format.components[0].offset_bits % 8, format.depth(), aligned};
}

int deinterlace_registers(const gpu::DeinterlaceConstants &k)
{
    return k.method == gpu::bwdif && k.aligned && k.sample_bytes == 1 ? tuning::bwdif_registers : 0;
}

gpu::DeinterlaceParams deinterlace_params(const pixfuse_config &config, const pixfuse_job &job,
                                          const pixfuse_planes &to, LaunchShape &shape)
{
    const Format &format = format_of(config.src.format);
    const int sample_bytes = sample_bytes_of(format);
    const bool second = job.field & PIXFUSE_FIELD_SECOND;
    const bool older_edges = config.deint == PIXFUSE_DEINT_BWDIF_FFMPEG8;
    const pixfuse_planes &previous = or_source(job.previous, job);
    const pixfuse_planes &next = or_source(job.next, job);
    const pixfuse_planes *const moments[gpu::moment_count] = {&previous, &job.src, &next, second ? &job.src : &previous,
                                                              second ? &next : &job.src};

    gpu::DeinterlaceParams params{};
    params.missing_parity = bool(job.field & PIXFUSE_FIELD_BOTTOM_FIRST) == second;
    params.alone = bool(job.field & PIXFUSE_FIELD_ALONE);
    params.alone_margin = older_edges ? 3 : 0;
    params.edge_step = older_edges ? sample_bytes : 1;
    int widest = 0;
    int blocks = 0;
    for (int i = 0, count = format.planes(); i < 4; i++) {
        gpu::DeinterlacePlane &plane = params.planes[i];
        plane.first_block = i < count ? blocks : INT_MAX;
        if (i >= count)
            continue;
        for (int moment = 0; moment < gpu::moment_count; moment++) {
            plane.from[moment] = static_cast<const gpu::u8 *>(moments[moment]->data[i]);
            plane.from_pitch[moment] = int(moments[moment]->pitch[i]);
        }
        plane.to = static_cast<gpu::u8 *>(to.data[i]);
        plane.to_pitch = int(to.pitch[i]);
        plane.row_bytes = int(format.row_bytes(i, config.src.width));
        plane.rows = format.rows(i, config.src.height);
        plane.channels = format.channels_in(i);
        widest = std::max(widest, plane.row_bytes);
        blocks += divide_up(plane.rows, 2 * gpu::deinterlace_warps);
    }
    const int columns = divide_up(widest, gpu::warp_size * gpu::deinterlace_samples * sample_bytes);
    shape = {{unsigned(columns), unsigned(blocks), 1}, gpu::deinterlace_warps * gpu::warp_size, 0};
    return params;
}

Deinterlacer::Deinterlacer(Device &device, const pixfuse_config &config) : config_(config)
{
    for (const bool aligned : {true, false})
        if (const gpu::DeinterlaceConstants k = deinterlace_constants(config, aligned); aligned || !config.aligned)
            kernels_[aligned] = device.kernel("deinterlace", constants_of(k), {deinterlace_registers(k)});
}

bool Deinterlacer::check(const pixfuse_job &job) const
{
    bool aligned = true;
    for (const PlacedPicture &neighbour : {PlacedPicture{"previous", config_.src, or_source(job.previous, job)},
                                           PlacedPicture{"next", config_.src, or_source(job.next, job)}}) {
        check_planes(neighbour);
        check_apart({"output", config_.dst, job.dst}, neighbour);
        aligned = aligned && is_aligned(neighbour);
    }
    return aligned;
}

void Deinterlacer::queue(const pixfuse_job &job, const pixfuse_planes &to, bool aligned, CUstream stream) const
{
    LaunchShape shape;
    gpu::DeinterlaceParams params = deinterlace_params(config_, job, to, shape);
    kernels_[aligned]->launch(shape, &params, stream);
}

} // namespace pixfuse
