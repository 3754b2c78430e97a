#include "core/plan/scene_meter.hpp"

#include <algorithm>
#include <cmath>

#include "core/colour/transfers.hpp"
#include "core/plan/grading.hpp"
#include "core/plan/tuning.hpp"

namespace pixfuse {
namespace {

// Darker signals than this are bars, or a fade's end.
constexpr double least_counted = 0.02;

// Of the grey that each bin's signal stands for.
std::array<gpu::u32, gpu::scene_bins> brightness_of_bins(pixfuse_transfer transfer)
{
    std::array<gpu::u32, gpu::scene_bins> codes{};
    for (int bin = 0; bin < gpu::scene_bins; bin++) {
        double signal = double(bin) / (gpu::scene_bins - 1);
        if (signal < least_counted)
            continue;
        if (transfer == PIXFUSE_TRANSFER_HLG) {
            const double scene = decode_transfer(transfer, signal);
            signal = encode_transfer(PIXFUSE_TRANSFER_PQ, scene * hlg_display_gain(scene));
        }
        codes[bin] = gpu::u32(std::lround(signal * gpu::scene_top_code));
    }
    return codes;
}

} // namespace

gpu::SceneConstants scene_constants(const Format &format) { return {format.is_rgb() ? 3 : 1, format.depth()}; }

gpu::SceneParams scene_params(const Conversion &conversion, const pixfuse_planes &planes)
{
    const pixfuse_config &c = conversion.config;
    const int left = int(c.crop_x), top = int(c.crop_y);
    const int width = std::max(int(c.crop_w), 1), height = std::max(int(c.crop_h), 1);
    int step = 1;
    while (divide_up(width, step) * divide_up(height, step) > gpu::scene_most_samples)
        step++;

    gpu::SceneParams params{};
    params.columns = divide_up(width, step);
    params.rows = divide_up(height, step);
    params.blocks = std::min(params.rows, tuning::scene_blocks);
    params.default_peak = pq_signal(c.peak);
    const Affine to_signal = conversion.src.is_rgb()
                                 ? rgb_to_yuv(PIXFUSE_MATRIX_BT2020_NCL) * encode_range(c.src).inverse()
                                 : encode_range(c.src).inverse();
    params.black_bin = float(to_signal.offset[0] * (gpu::scene_bins - 1));
    for (int i = 0; i < scene_constants(conversion.src).channels; i++) {
        const Component &at = conversion.src.components[i];
        const std::ptrdiff_t pitch = planes.pitch[at.plane];
        params.channel[i] = {static_cast<const gpu::u8 *>(planes.data[at.plane]) + top * pitch +
                                 (left * at.step_bits + at.offset_bits) / 8,
                             at.step_bits / 8 * step, params.rows > 1 ? int(pitch * step) : 0, at.offset_bits % 8,
                             float(to_signal.m[0][i] * (gpu::scene_bins - 1))};
    }
    return params;
}

SceneMeter::SceneMeter(Device &device, const Format &format, pixfuse_transfer transfer, Tables &tables)
    : kernel_(device.kernel("scene", constants_of(scene_constants(format)))),
      brightness_offset_(tables.add(brightness_of_bins(transfer)))
{
}

const gpu::u8 *SceneMeter::queue(const Conversion &conversion, const pixfuse_planes &planes, const gpu::u8 *tables,
                                 gpu::u8 *state, CUstream stream) const
{
    gpu::SceneParams params = scene_params(conversion, planes);
    params.state = state;
    params.brightness = tables + brightness_offset_;
    kernel_->launch({{unsigned(params.blocks), 1, 1}, gpu::scene_bins, gpu::scene_shared_words * 4}, &params, stream);
    return state + offsetof(gpu::SceneState, curve);
}

} // namespace pixfuse
