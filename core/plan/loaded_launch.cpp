#include "core/plan/loaded_launch.hpp"

#include <cstring>
#include <utility>

#include "core/picture/geometry.hpp"
#include "core/runtime/scratch.hpp"

namespace pixfuse {
namespace {

// One field of a window of a picture, as a picture of its own.
gpu::Picture picture_of(const Format &format, const pixfuse_planes &planes, const Window &window, int fields, int field)
{
    const auto in_field = [&](int rows) { return rows_in_field(rows, fields, field); };
    gpu::Picture picture{};
    picture.width = window.width;
    picture.height = in_field(window.height);
    picture.chroma_width = ceil_shift(window.width, format.sub_x);
    picture.chroma_height = in_field(ceil_shift(window.height, format.sub_y));
    for (int plane = 0, count = format.planes(); plane < count; plane++) {
        picture.data[plane] = static_cast<gpu::u8 *>(planes.data[plane]);
        picture.row_bytes[plane] = int(format.row_bytes(plane, window.width));
        const int left = int(format.row_bytes(plane, window.x));
        const int top = format.rows(plane, window.y) + field;
        if (format.is(Format::surface)) {
            picture.surface = {left, top, fields};
        } else {
            picture.data[plane] += top * planes.pitch[plane] + left;
            picture.pitch[plane] = int(planes.pitch[plane]) * fields;
        }
    }
    return picture;
}

} // namespace

LoadedLaunch::LoadedLaunch(Device &device, LaunchPlan plan, bool only_aligned, Tables &tables)
    : device_(device), plan_(std::move(plan)), only_aligned_(only_aligned),
      tables_offset_(tables.add(std::exchange(plan_.tables, {}).bytes()))
{
}

void LoadedLaunch::load() const
{
    if (loaded_)
        return;
    const std::lock_guard lock(mutex_);
    for (const bool aligned : {true, false}) {
        if (!aligned && only_aligned_)
            break;
        const KernelLimits limits{aligned ? plan_.most_registers : 0, plan_.param_bytes(), plan_.shared_limit};
        gpu::Constants constants = plan_.constants_for(aligned);
        kernels_[aligned] = device_.kernel(plan_.module, constants_of(constants), limits);
        if (plan_.has_two_launches()) {
            constants.summing = gpu::to_scratch;
            scatter_kernels_[aligned] = device_.kernel(plan_.module, constants_of(constants), limits);
        }
    }
    if (plan_.has_two_launches())
        device_.scratch()->prepare();
    loaded_ = true;
}

void LoadedLaunch::queue(const Launch &launch, const Conversion &conversion, const pixfuse_job &job, bool aligned,
                         const gpu::u8 *tables, CUstream stream) const
{
    load();
    gpu::Params params;
    std::memcpy(&params, &launch.params, plan_.param_bytes());
    params.tiling = launch.constants.tiling;
    std::memcpy(params.staging, launch.constants.staging, sizeof params.staging);
    params.tables = tables + tables_offset_;
    gpu::Light &light = params.light;
    for (gpu::Curve *curve :
         {&light.from_camera, &light.decode, &light.display_gain, &light.tone_gain, &light.scene_gain, &light.encode,
          &light.to_camera, &light.decode_negative, &light.encode_negative})
        curve->table = params.tables + curve->offset;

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
    kernels_[aligned]->launch({launch.grid, threads, unsigned(launch.shared_words) * 4}, &params, stream);
}

} // namespace pixfuse
