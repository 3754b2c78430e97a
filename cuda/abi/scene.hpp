// The tone curve that follows a scene, and what the kernel that measures scenes is told. Both the host and that kernel
// fit the curve. docs/pixels.md, "The automatic curve", has the formulas.
#pragma once

#include "cuda/abi/types.hpp"

namespace pixfuse::gpu {

// An SDR display's black and white, 0.203 and 203 nits, as PQ signals.
constexpr float sdr_black = 0.083327526F;
constexpr float sdr_white = 0.580688881F;

// From a PQ signal to a fraction of the way from sdr_black to sdr_white. With d as the signal less `knee`, that is
// level + d (slope + d bend), where bend is `below` under the knee, and above[0] + d above[1] over it.
struct SceneCurve {
    float knee, peak, level, slope;
    float below, above[2], unused;
};

constexpr float within(float value, float low, float high) { return value < low ? low : value > high ? high : value; }

constexpr float smoothstep(float from, float to, float value)
{
    const float t = within((value - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

// Both are PQ signals. A mean of 0 is unknown.
constexpr SceneCurve fit_scene_curve(float peak, float mean)
{
    constexpr float range = sdr_white - sdr_black;
    peak = within(peak, sdr_white, 1);
    const float part = mean > 0 ? within(mean / peak, 0.1F, 0.8F) : 0.4F;
    const float knee = part * peak;
    const float kept = 0.6F * smoothstep(0.8F, 0.4F, part) * smoothstep(0.1F, 0.4F, part);
    const float level = within(part + kept * ((knee - sdr_black) / range - part), 0.1F, 0.8F);

    // This fraction is close to the power (1 + change)^contrast, and is the same on every chip.
    const float contrast = within(0.75F * (peak / sdr_white - 1), 0.1F, 0.6F);
    const float change = level * range / knee - 1;
    const float slope = (2 + change * (1 + contrast)) / (2 + change * (1 - contrast)) / range;

    const float rest = peak - knee;
    const float cubic = (slope * rest - (1 - level)) / (2 * rest * rest * rest);
    return {knee, peak, level, slope, (slope * knee - level) / (knee * knee), {-3 * cubic * rest, cubic}, 0};
}

// ---- Measuring ----

// A block has a thread for each bin.
constexpr int scene_bins = 256;
// Bins count signals, and each has a brightness in PQ codes up to this. Their sum over a frame then fits a word.
constexpr int scene_top_code = 4095;
constexpr int scene_most_samples = 1 << 19;

// A block's shared memory has its histogram, and then these, in words.
constexpr int scene_group = 16; // bins that are also summed, to shorten the search for the peak
constexpr int scene_groups_at = scene_bins;
constexpr int scene_count_at = scene_groups_at + scene_bins / scene_group;
constexpr int scene_sum_at = scene_count_at + 1;
constexpr int scene_finished_at = scene_sum_at + 1;
constexpr int scene_shared_words = scene_finished_at + 1;

// In device memory, from one frame to the next. It starts as zeros, and the first two members return to zero.
struct SceneState {
    u32 counts[scene_bins];
    u32 finished_blocks, unused[3];
    float peak, mean, last_mean, also_unused; // smoothed, and the last frame's own. A peak of 0 means none yet
    SceneCurve curve;
};

struct SceneConstants {
    int channels; // 1 for luma, or 3 for R, G and B
    int bits;
};

struct SceneChannel {
    const u8 *first;
    int column_bytes, row_bytes; // from one measured sample to the next
    int shift;
    float weight; // of a code, in bins
};

struct SceneParams {
    u8 *state;
    const u8 *brightness; // a word for each bin
    SceneChannel channel[3];
    float black_bin; // what a code of 0 would be
    int columns, rows, blocks;
    float default_peak; // until a frame has had something that is not black
};

} // namespace pixfuse::gpu
