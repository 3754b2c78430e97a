// Smooths the steps of flat gradients, and adds grain. docs/pixels.md, "Debanding", has the formulas.
#include "cuda/abi/deband.hpp"
#include "cuda/platform/device.hpp"

namespace pixfuse::gpu {
namespace {

DEVICE u32 scramble(u32 bits)
{
    bits = (bits ^ bits >> 16) * 0x9e3779b1U;
    bits = (bits ^ bits >> 15) * 0x6a09e667U;
    return bits ^ bits >> 16;
}

DEVICE int sample_at(const DebandConstants &k, const DebandChannel &channel, int x, int y)
{
    const u8 *at = address(channel.from, clamp(y, 0, channel.height - 1), channel.from_pitch) +
                   u32(clamp(x, 0, channel.width - 1) * channel.step_bytes);
    const u32 word = k.bits == 8 ? load_u8(at) : k.aligned ? load_u16(at) : load_u8(at) | load_u8(at + 1) << 8;
    return int(word >> channel.shift & ((1U << k.bits) - 1));
}

DEVICE u32 debanded(const DebandConstants &k, const DebandChannel &channel, int radius, u32 seed, int x, int y)
{
    const u32 noise = scramble(seed + u32(x) + (u32(y) << 16));
    const auto offset = [&](u32 bits) { return int((bits & 4095) * u32(2 * radius + 1) >> 12) - radius; };
    const int right = offset(noise), down = offset(noise >> 12);
    const int own = 4 * sample_at(k, channel, x, y);
    const int sum = sample_at(k, channel, x + right, y + down) + sample_at(k, channel, x - right, y - down) +
                    sample_at(k, channel, x - down, y + right) + sample_at(k, channel, x + down, y - right);
    const float smooth = 0.25F * float(add_distance(own, sum, 0) < channel.limit ? sum : own);
    const float grain = min(channel.grain, __builtin_fabsf(smooth - channel.neutral));
    const float value = fma(fma(float(noise >> 24), 2 / 255.0F, -1.0F), grain, smooth);
    return u32(clamp(round_to_int(fma(value, channel.gain, channel.offset)), 0, 65535));
}

DEVICE void deband_frame(const DebandConstants &k, const DebandParams &p)
{
    const DebandChannel &channel = p.channels[block_index_z()];
    const u32 seed = scramble(4 * p.frame_number + u32(block_index_z()));
    each_thread([&](int thread) {
        const int x = (block_index_x() * warp_size + int(u32(thread) % warp_size)) * deband_samples;
        const int y = block_index_y() * deband_warps + int(u32(thread) / warp_size);
        if (x >= channel.width || y >= channel.height)
            return;
        Words<2> words{};
        UNROLL
        for (int i = 0; i < deband_samples; i++)
            words[i / 2] |= debanded(k, channel, p.radius, seed, x + i, y) << i % 2 * 16;
        store<2>(address(channel.to, y, channel.to_pitch) + u32(2 * x), words); // the rows are ours, and padded
    });
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::DebandConstants, pixfuse::gpu::DebandParams, pixfuse::gpu::deband_frame)
