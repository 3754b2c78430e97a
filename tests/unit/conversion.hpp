// Runs conversions and holds them against the reference.
#pragma once

#include "tests/harness/harness.hpp"
#include "tests/harness/picture.hpp"

#include <pixfuse.hpp>

namespace pixfuse::test {

using Config = pixfuse_config;
using Configs = std::vector<Config>;

constexpr pixfuse_interp interps[] = {PIXFUSE_INTERP_NEAREST, PIXFUSE_INTERP_BILINEAR, PIXFUSE_INTERP_BICUBIC,
                                      PIXFUSE_INTERP_LANCZOS, PIXFUSE_INTERP_SPLINE36, PIXFUSE_INTERP_AREA};

constexpr pixfuse_transfer last_transfer = PIXFUSE_TRANSFER_SMPTE428;
constexpr pixfuse_primaries last_primaries = PIXFUSE_PRIMARIES_EBU3213;

struct Pair {
    std::string_view from, to;
};

// One pair for each way through the kernels.
constexpr Pair routes[] = {{"nv12", "nv12"},      {"nv12", "bgra"},           {"bgr0", "yuv420p"},
                           {"p010", "yuv422p16"}, {"rgba", "rgba"},           {"yuva420p", "gbrapf32"},
                           {"uyvy422", "nv12"},   {"bayer_grbg8", "yuyv422"}, {"rgb24", "rgb24"},
                           {"rgb24", "nv12"}};

// Undithered. An output size of 0 is the input's.
Config make(Pair pair, int width, int height, int out_width = 0, int out_height = 0);
Config with_interp(Config config, pixfuse_interp interp);
// From PQ to BT.1886, with no change of primaries.
Config tone_mapped(Config config);
// From BT.2020 to BT.709.
Config hdr_to_sdr(Config config, pixfuse_tonemap curve, double peak, pixfuse_transfer from = PIXFUSE_TRANSFER_PQ);
void set_crop(Config &config, double x, double y, double w, double h);
void set_place(Config &config, int x, int y, int w, int h);
std::string show(const Config &config); // the fields that are not zero

// A valid configuration that may use any feature but depth maps.
Config random_config(int largest_side);

// With the configuration's crop and destination rectangle.
pixfuse_job job_of(const Config &config, const Picture &src, const Picture &dst);
// One that was made with that variable in the environment.
Context context_with(const char *variable, const char *value);
Picture convert(const Config &config, const Picture &src, pixfuse_context *own = context());
Picture flat(const pixfuse_desc &desc, std::array<double, 4> samples);

// Downloads `dst`, and fails the test unless it keeps the accuracy promise.
void judge(const Config &config, const Picture &src, Picture &dst, const std::string &plan = "");
// These give the plan's description. Without a source they use noise.
std::string verify(const Config &config, const Picture &src, Placement out = Placement::aligned,
                   pixfuse_context *own = context());
std::string verify(Config config, Placement in = Placement::aligned, Placement out = Placement::aligned);

// All of them on the emulator, or a seeded sixteenth with --quick.
// On a GPU, which compiles a kernel for each, `on_gpu`.
Configs affordable(Configs configs, int on_gpu = 5);
// Verifies the affordable ones, on noise, with planes placed at random.
void verify_all(const Configs &configs, int on_gpu = 5);

void check_same(const Picture &got, const Picture &wanted, const std::string &what);

} // namespace pixfuse::test
