// HDR to SDR with the automatic curve, Jellyfin's, Dolby Vision, a LUT and debanding.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "hdr_metadata.hpp"
#include "measures.hpp"
#include "picture.hpp"
#include "tests/reference/samples.hpp"

namespace bench {
namespace {

using namespace lavfi;
namespace reference = pixfuse::reference;

enum class Kind { fixed, scenes, detected, dolby_vision_5, dolby_vision_8, lut, jellyfin, debanded };

// Gives frame `n` its metadata, and says what that is.
void describe_frame(Kind kind, AVFrame &frame, int n, reference::Grading &grading, pixfuse_dolby_vision &dolby)
{
    if (kind == Kind::scenes) {
        add_hdr10_plus(frame, 600 + 100 * (n % 50), 90);
        grading.scene_peak = 600 + 100 * (n % 50);
        grading.scene_mean = 90;
    }
    if (kind == Kind::dolby_vision_5 || kind == Kind::dolby_vision_8) {
        const int profile = kind == Kind::dolby_vision_5 ? 5 : 8;
        dolby = reference::sample_dolby_vision(profile, n % 50);
        add_dolby_vision(frame, profile, dolby);
        grading.dolby_vision = &dolby;
    }
}

void time_one(const Timer &timer, Table &table, const char *name, Kind kind)
{
    Case c{"", "", sized(AV_PIX_FMT_P010, 2160, timer.settings.shrink),
           sized(AV_PIX_FMT_NV12, 1080, timer.settings.shrink)};
    c.light = Light::tone_mapped;
    Row row{"grading", std::string("p010@2160p:nv12@1080p,") + name, c.bytes()};
    if (!timer.settings.wants(row.group, row.name))
        return;

    reference::Grading grading;
    pixfuse_dolby_vision dolby{};
    const Frame host = c.input();
    const Ring inputs = timer.ring(*host, timer.ring_size(row.bytes));
    for (size_t n = 0; n < inputs.size(); n++)
        describe_frame(kind, *inputs[n], static_cast<int>(n), grading, dolby);

    pixfuse_config config = c.config();
    config.tonemap = PIXFUSE_TONEMAP_AUTO;
    const std::string scale = "scale_cuda=" + std::to_string(c.out.width) + ":" + std::to_string(c.out.height);
    std::string filters = scale + ":format=nv12:tonemap=auto" + (kind == Kind::detected ? ":peak_detect=1" : "");
    if (kind == Kind::debanded) // these settings change no sample, and take as long as any
        filters += ":deband=1:deband_threshold=0.001:deband_grain=0";
    const std::filesystem::path cube =
        std::filesystem::temp_directory_path() / ("pixfuse-" + std::to_string(getpid()) + ".cube");
    pixfuse_lut *lut = nullptr;
    if (kind == Kind::lut) {
        grading.lut_3d = reference::sample_lut(33, 3);
        const std::string text = reference::cube_text(grading);
        std::ofstream(cube) << text;
        filters = scale + ":format=nv12:lut=" + cube.string();
        pixfuse_lut_create(text.data(), text.size(), &lut, nullptr);
    }
    const std::unique_ptr<pixfuse_lut, decltype(&pixfuse_lut_destroy)> owned(lut, pixfuse_lut_destroy);
    config.lut = lut;
    config.dolby_vision = grading.dolby_vision != nullptr;
    Graph graph(*inputs[0], kind == Kind::jellyfin ? scale + ",tonemap_cuda=format=nv12" : filters);
    std::filesystem::remove(cube);
    Ring outputs;
    row.ours = timer.graph(graph, inputs, outputs);

    Frame source = clone(*host);
    if (kind == Kind::jellyfin) {
        source = download(*Graph(*inputs[0], scale).run(*inputs[0]));
        config.src.width = source->width;
        config.src.height = source->height;
        config.crop_w = config.crop_h = 0;
        config.tonemap = PIXFUSE_TONEMAP_BT2390;
        config.tonemap_mode = PIXFUSE_TONEMAP_MODE_ITP;
    }
    if (kind == Kind::detected)
        reference::measure_scene(config, planes_of(*host), grading);
    row.wrong = check(config, *source, *download(*outputs.back()), grading);
    row.floor = Floor(timer).time(bytes_of(c.in), bytes_of(c.out));
    row.copy = timer.copy(row.bytes);
    table.add(row);
}

} // namespace

void time_grading(const Timer &timer, Table &table)
{
    time_one(timer, table, "auto", Kind::fixed);
    time_one(timer, table, "scenes", Kind::scenes);
    time_one(timer, table, "peak_detect", Kind::detected);
    time_one(timer, table, "dolby-vision-5", Kind::dolby_vision_5);
    time_one(timer, table, "dolby-vision-8.4", Kind::dolby_vision_8);
    time_one(timer, table, "lut", Kind::lut);
    time_one(timer, table, "tonemap_cuda", Kind::jellyfin);
    time_one(timer, table, "deband", Kind::debanded);
    table.end_group();
}

} // namespace bench
