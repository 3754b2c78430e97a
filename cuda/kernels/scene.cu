// Measures a frame's brightness, and fits the tone curve that the next launch uses. The host never sees the result.
//
// Each block adds a histogram of its samples to the one in device memory, and the block that ends last goes on from
// there. Counts are integers, so the order of the blocks does not matter. docs/pixels.md, "Peak detection", has the
// rules.
#define WRITES_WHAT_IT_READS

#include "cuda/abi/scene.hpp"
#include "cuda/platform/device.hpp"

namespace pixfuse::gpu {
namespace {

// Where the members of SceneState start, in bytes.
constexpr int finished_at = 4 * scene_bins;
constexpr int levels_at = finished_at + 16;
constexpr int curve_at = levels_at + 16;
static_assert(curve_at + sizeof(SceneCurve) == sizeof(SceneState));

DEVICE u32 shared_word(int word) { return load_shared<1>(word)[0]; }

DEVICE int bin_at(const SceneConstants &k, const SceneParams &p, int column, int row)
{
    float bin = p.black_bin;
    UNROLL
    for (int c = 0; c < 3; c++) {
        if (c >= k.channels)
            continue;
        const SceneChannel &channel = p.channel[c];
        const u8 *at = address(address(channel.first, row, channel.row_bytes), column, channel.column_bytes);
        const u32 word = k.bits > 8 ? load_u8(at) | load_u8(at + 1) << 8 : load_u8(at);
        bin = fma(float(word >> channel.shift & ((1U << k.bits) - 1)), channel.weight, bin);
    }
    return clamp(round_to_int(bin), 0, scene_bins - 1);
}

DEVICE void count_samples(const SceneConstants &k, const SceneParams &p, int thread)
{
    constexpr int at_once = 4; // loads that a thread waits for together
    ROLLED
    for (int row = block_index_x(); row < p.rows; row += p.blocks) {
        ROLLED
        for (int first = thread; first < p.columns; first += at_once * scene_bins) {
            int bins[at_once];
            UNROLL
            for (int i = 0; i < at_once; i++)
                bins[i] = bin_at(k, p, min(first + i * scene_bins, p.columns - 1), row);
            UNROLL
            for (int i = 0; i < at_once; i++)
                if (first + i * scene_bins < p.columns)
                    add_shared(bins[i], 1);
        }
    }
}

// The highest bin that has more than `spared` samples in it and above it.
DEVICE int top_bin(u32 spared)
{
    int bin = scene_bins - 1;
    u32 above = 0;
    ROLLED
    while (above + shared_word(scene_groups_at + bin / scene_group) <= spared) {
        above += shared_word(scene_groups_at + bin / scene_group);
        bin -= scene_group;
    }
    ROLLED
    while ((above += shared_word(bin)) <= spared)
        bin--;
    return bin;
}

DEVICE void update_curve(const SceneParams &p)
{
    const Words<4> before = load<4>(p.state + levels_at);
    float peak = as_float(before[0]), mean = as_float(before[1]);
    if (const u32 count = shared_word(scene_count_at)) {
        const float own_peak = float(load<1>(p.brightness + 4 * top_bin(count / 20000))[0]) / scene_top_code;
        const float own_mean = float(shared_word(scene_sum_at)) / float(count) / scene_top_code;
        const float step = own_mean - as_float(before[2]);
        const float cut = smoothstep(0.01F, 0.03F, max(step, -step) * float(count) / float(p.columns * p.rows));
        const float rate = peak > 0 ? max(cut, 0.05F) : 1;
        peak = fma(peak, 1 - rate, own_peak * rate);
        mean = fma(mean, 1 - rate, own_mean * rate);
        store<4>(p.state + levels_at, {{as_bits(peak), as_bits(mean), as_bits(own_mean), 0}});
    }
    const SceneCurve curve = fit_scene_curve(peak > 0 ? peak : p.default_peak, mean);
    store<4>(p.state + curve_at,
             {{as_bits(curve.knee), as_bits(curve.peak), as_bits(curve.level), as_bits(curve.slope)}});
    store<4>(p.state + curve_at + 16, {{as_bits(curve.below), as_bits(curve.above[0]), as_bits(curve.above[1]), 0}});
    store<1>(p.state + finished_at, {{0}});
}

DEVICE void measure(const SceneConstants &k, const SceneParams &p)
{
    each_thread([](int thread) {
        store_shared<1>(thread, {{0}});
        if (scene_bins + thread < scene_shared_words)
            store_shared<1>(scene_bins + thread, {{0}});
    });
    barrier();
    each_thread([&](int thread) { count_samples(k, p, thread); });
    barrier();
    each_thread([&](int bin) {
        if (const u32 count = shared_word(bin))
            fetch_add(p.state + 4 * bin, count);
        fence();
    });
    barrier();
    each_thread([&](int thread) {
        if (thread == 0)
            store_shared<1>(scene_finished_at, {{fetch_add(p.state + finished_at, 1)}});
    });
    barrier();
    if (shared_word(scene_finished_at) != u32(p.blocks - 1))
        return;

    // Black has a brightness of 0, and is left out.
    each_thread([&](int bin) {
        fence();
        const u32 all = exchange(p.state + 4 * bin, 0);
        const u32 brightness = load<1>(p.brightness + 4 * bin)[0];
        const u32 count = brightness ? all : 0;
        store_shared<1>(bin, {{count}});
        add_shared(scene_groups_at + bin / scene_group, count);
        add_shared(scene_count_at, count);
        add_shared(scene_sum_at, count * brightness);
    });
    barrier();
    each_thread([&](int thread) {
        if (thread == 0)
            update_curve(p);
    });
}

} // namespace
} // namespace pixfuse::gpu

KERNEL(NAME, pixfuse::gpu::SceneConstants, pixfuse::gpu::SceneParams, pixfuse::gpu::measure)
