#include "core/plan/debander.hpp"

#include <cmath>

#include "core/picture/config.hpp"
#include "core/plan/launch_plan.hpp"

namespace pixfuse {
namespace {

constexpr int usual_radius = 16;

int channels_of(const Format &format) { return format.model == Model::gray ? 1 : 3 + format.has_alpha(); }

pixfuse_format deep_planes_for(const Format &format)
{
    const std::string alpha = format.has_alpha() ? "a" : "";
    const char *sampling = format.sub_y ? "420" : format.sub_x ? "422" : "444";
    const std::string name = format.model == Model::gray ? "gray"
                             : format.is_rgb()           ? "gbr" + alpha + "p"
                                                         : "yuv" + alpha + sampling + "p";
    return pixfuse_format_from_name((name + "16").c_str());
}

} // namespace

pixfuse_config after_debanding(const pixfuse_config &config)
{
    validate(config);
    if (config.deband == 0)
        return config;
    pixfuse_config rest = config;
    rest.dst = output_tags(config);
    rest.src.range = read_tags(config.src).range;
    rest.src.format = deep_planes_for(format_of(config.src.format));
    rest.deband = rest.deband_grain = 0;
    rest.deband_radius = 0;
    rest.deint = PIXFUSE_DEINT_NONE;
    return rest;
}

gpu::DebandConstants deband_constants(const Format &format, bool aligned)
{
    return {format.depth(), aligned && format.components[1].offset_bits % 16 < 8};
}

gpu::DebandParams deband_params(const Conversion &conversion)
{
    const pixfuse_config &c = conversion.config;
    const Format &format = conversion.src;
    const double top = (1 << format.depth()) - 1, shifted = 1 << (16 - format.depth());
    gpu::DebandParams params{};
    params.radius = c.deband_radius ? c.deband_radius : usual_radius;
    for (int i = 0; i < channels_of(format); i++) {
        const Component &own = format.components[i];
        const bool is_alpha = i == alpha_channel;
        const bool is_limited = !is_alpha && c.src.range == PIXFUSE_RANGE_LIMITED;
        const double neutral = format.is_chroma(i) ? 32768 / shifted : is_limited ? 4096 / shifted : 0;
        const double gain = is_limited || c.dolby_vision ? shifted : 65535 / top;
        params.channels[i] = {nullptr,
                              nullptr,
                              0,
                              0,
                              own.step_bits / 8,
                              own.offset_bits % 8,
                              ceil_shift(c.src.width, format.shift_x(i)),
                              ceil_shift(c.src.height, format.shift_y(i)),
                              is_alpha ? 0 : int(std::ceil(4 * top * c.deband / 1000)),
                              is_alpha ? 0 : float(top * c.deband_grain / 2000),
                              float(neutral),
                              float(gain),
                              float(neutral * (shifted - gain))};
    }
    return params;
}

Debander::Debander(Device &device, const pixfuse_config &config)
    : format_(&format_of(config.src.format)), deep_format_(&format_of(deep_planes_for(*format_))),
      params_(deband_params(Conversion(config)))
{
    for (const bool aligned : {true, false})
        if (aligned || !config.aligned)
            kernels_[aligned] = device.kernel("deband", constants_of(deband_constants(*format_, aligned)));
}

void Debander::queue(const pixfuse_job &job, const pixfuse_planes &to, bool aligned, CUstream stream) const
{
    gpu::DebandParams params = params_;
    params.frame_number = job.frame_number;
    for (int i = 0; i < channels_of(*format_); i++) {
        const Component &own = format_->components[i];
        const int plane = deep_format_->components[i].plane;
        gpu::DebandChannel &channel = params.channels[i];
        channel.from = static_cast<const gpu::u8 *>(job.src.data[own.plane]) + own.offset_bits / 8;
        channel.from_pitch = int(job.src.pitch[own.plane]);
        channel.to = static_cast<gpu::u8 *>(to.data[plane]);
        channel.to_pitch = int(to.pitch[plane]);
    }
    const gpu::DebandChannel &largest = params.channels[0];
    const LaunchShape shape{{unsigned(divide_up(largest.width, gpu::warp_size * gpu::deband_samples)),
                             unsigned(divide_up(largest.height, gpu::deband_warps)), unsigned(channels_of(*format_))},
                            gpu::deband_warps * gpu::warp_size,
                            0};
    kernels_[aligned]->launch(shape, &params, stream);
}

} // namespace pixfuse
