// What changes from frame to frame costs: crops that move, pictures that each have their own size, and new
// configurations on a busy GPU.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>

#include <pixfuse.hpp>

#include "measures.hpp"
#include "picture.hpp"

namespace bench {
namespace {

using namespace lavfi;

std::string number(double value) { return std::to_string(value); }

struct Move {
    std::string name;
    Case c;
    std::string before, options;
    std::function<std::array<double, 4>(double n)> crop; // what those make of frame n
};

// The amounts are for 2160p, and shrink with the picture.
std::vector<Move> moves(int shrink)
{
    const Picture in = sized(AV_PIX_FMT_NV12, 2160, shrink);
    const double width = in.width, height = in.height;
    const int reach = 1000 / shrink, zoom = 1900 / shrink;
    const Picture window = sized(AV_PIX_FMT_NV12, 1440, shrink);
    const double w = window.width, h = window.height;
    const Case usual{"moving", "", in, sized(AV_PIX_FMT_NV12, 1080, shrink)};

    const auto zooming = [&](const std::string &name, const Case &c) {
        return Move{name, c, "", ":crop_w='iw-mod(n*7," + number(zoom) + ")':crop_h=cw/a", [=](double n) {
                        const double own = width - std::fmod(n * 7, zoom), rows = own / (width / height);
                        return std::array{(width - own) / 2, (height - rows) / 2, own, rows};
                    }};
    };
    Case small = usual, hdr = usual, rgb = usual;
    small.out = sized(AV_PIX_FMT_NV12, 720, shrink);
    hdr.in.format = AV_PIX_FMT_P010, hdr.light = Light::tone_mapped;
    rgb.in.format = AV_PIX_FMT_BGR0;
    return {
        {"nv12@2160p,pan:nv12@1080p", usual, "",
         ":crop_w=" + number(w) + ":crop_h=" + number(h) + ":crop_x='mod(n*3.3," + number(reach) + ")'",
         [=](double n) {
             return std::array{std::fmod(n * 3.3, reach), (height - h) / 2, w, h};
         }},
        {"nv12@2160p,crop-filter:nv12@1080p", usual,
         "crop=" + number(w) + ":" + number(h) + ":'mod(n*2," + number(reach) + ")':0,", "",
         [=](double n) {
             return std::array{std::fmod(n * 2, reach), 0.0, w, h};
         }},
        zooming("nv12@2160p,zoom:nv12@1080p", usual),
        zooming("nv12@2160p,zoom:nv12@720p", small),
        zooming("bgr0@2160p,zoom:nv12@1080p", rgb),
        zooming("p010@2160p,pq,zoom:nv12@1080p", hdr),
    };
}

// A kernel that keeps one thread busy for 200 ms.
constexpr const char *spin_ptx = R"(.version 6.3
.target sm_61
.address_size 64
.entry spin() {
    .reg .u64 end, now;
    .reg .pred early;
    mov.u64 end, %globaltimer;
    add.u64 end, end, 200000000;
AGAIN:
    mov.u64 now, %globaltimer;
    setp.lt.u64 early, now, end;
    @early bra AGAIN;
    ret;
})";

// Scales rgb24 pictures of random sizes to 224x224, each with one call of pixfuse_convert.
class Photographs {
public:
    explicit Photographs(const Timer &timer)
        : shrink_(timer.settings.shrink), stream_(timer.device.cuda().stream),
          src_(timer.device.upload(*picture(AV_PIX_FMT_RGB24, 4000 / shrink_, 4000 / shrink_))),
          dst_(timer.device.upload(*picture(AV_PIX_FMT_RGB24, 224 / shrink_, 224 / shrink_))),
          context_(timer.device.cuda().cuda_ctx)
    {
    }

    // Gives the call's milliseconds.
    double convert_another()
    {
        const auto side = [&] { return static_cast<int>(100 + random_() % 3901) / shrink_; };
        const int width = side(), height = side();
        const Stopwatch watch;
        context_.convert(
            pixfuse::image(PIXFUSE_FORMAT_RGB24, src_->data[0], width, height, src_->linesize[0]),
            pixfuse::image(PIXFUSE_FORMAT_RGB24, dst_->data[0], dst_->width, dst_->height, dst_->linesize[0]), stream_);
        return watch.microseconds() / 1000;
    }

private:
    int shrink_;
    CUstream stream_;
    Frame src_, dst_;
    pixfuse::Context context_;
    std::mt19937 random_{224};
};

// Gives the longest of `count` calls, made while another stream is busy.
double longest_call_on_a_busy_gpu(const Device &device, Photographs &photographs, int count)
{
    const CudaFunctions &cu = device.cu();
    const Device::Current current(device);
    CUmodule module = nullptr;
    CUfunction spin = nullptr;
    CUstream other = nullptr;
    must_cu(cu.cuModuleLoadData(&module, spin_ptx), "cuModuleLoadData");
    must_cu(cu.cuModuleGetFunction(&spin, module, "spin"), "cuModuleGetFunction");
    must_cu(cu.cuStreamCreate(&other, CU_STREAM_DEFAULT), "cuStreamCreate");
    must_cu(cu.cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, other, nullptr, nullptr), "cuLaunchKernel");
    double longest = 0;
    for (int i = 0; i < count; i++)
        longest = std::max(longest, photographs.convert_another());
    must_cu(cu.cuStreamSynchronize(other), "cuStreamSynchronize");
    must_cu(cu.cuStreamDestroy(other), "cuStreamDestroy");
    must_cu(cu.cuModuleUnload(module), "cuModuleUnload");
    return longest;
}

} // namespace

void time_moving(const Timer &timer, Table &table)
{
    for (const Move &move : moves(timer.settings.shrink)) {
        Row row{move.c.group, move.name};
        if (!timer.settings.wants(row.group, row.name))
            continue;
        const Frame host = move.c.input();
        const Ring inputs = timer.ring(*host, timer.ring_size(move.c.bytes()));
        Ring outputs;
        const std::string description = move.before + move.c.options() + move.options;
        Graph timed(*inputs[0], description);
        row.ours = timer.graph(timed, inputs, outputs);

        // How many frames were timed varies, so the output that is checked is a known frame of a new graph.
        constexpr int checked = 9;
        Graph graph(*inputs[0], description);
        for (int n = 0; n < checked; n++)
            graph.run(*inputs[0]);
        pixfuse_config config = move.c.config();
        const std::array<double, 4> crop = move.crop(checked);
        config.crop_x = crop[0], config.crop_y = crop[1], config.crop_w = crop[2], config.crop_h = crop[3];
        row.wrong = check(config, *host, *download(*graph.run(*inputs[0])));
        row.bytes = bytes_of({move.c.in.format, int(crop[2]), int(crop[3])}) + bytes_of(move.c.out);
        row.floor = Floor(timer).time(row.bytes - bytes_of(move.c.out), bytes_of(move.c.out));
        row.copy = timer.copy(row.bytes);
        table.add(row);
    }
    table.end_group();
}

std::string zoom_from_cold(const Timer &timer)
{
    const int frames = timer.settings.quick ? 4 : 300;
    const Case c = cases(timer.settings.shrink)[0];
    const Frame input = timer.device.upload(*c.input());
    timer.device.wait();

    const Stopwatch start;
    Graph graph(*input, c.options() + ":crop_w=iw*(1-7/8*n/" + std::to_string(frames) + "):crop_h=cw/a");
    graph.run(*input);
    timer.device.wait();
    const double first = start.microseconds();
    double longest = 0;
    for (int n = 1; n <= frames; n++) {
        const Stopwatch watch;
        graph.run(*input);
        timer.device.wait();
        longest = std::max(longest, watch.microseconds());
    }
    char text[128];
    std::snprintf(text, sizeof text, "the first frame %.0f, the longest after it %.2f", first / 1000, longest / 1000);
    return text;
}

void time_photographs(const Timer &timer)
{
    if (!timer.settings.wants("sizes"))
        return;
    const Device device(Device::Stream::own);
    Photographs photographs({device, timer.settings});
    std::vector<double> calls(timer.settings.quick ? 5 : 1500);
    const Stopwatch watch;
    std::ranges::generate(calls, [&] { return photographs.convert_another(); });
    device.wait();
    std::printf("sizes      %zu rgb24 pictures of random sizes to 224x224: %.0f ms in all, a call's median %.2f",
                calls.size(), watch.microseconds() / 1000, median(calls));
    if (!device.is_emulator())
        std::printf("; the longest of 100 more beside a 200 ms kernel %.2f",
                    longest_call_on_a_busy_gpu(device, photographs, 100));
    std::printf("\n");
}

} // namespace bench
