// What the filter costs besides its kernel's time: host time, start-up and device memory.
#include <algorithm>
#include <cstdio>

#include <unistd.h>

#include "measures.hpp"

namespace bench {
namespace {

using namespace lavfi;

// The time to queue a step. A burst is too short to fill the driver's queue, so the GPU's time is not in it.
double host_microseconds(const Timer &timer, const std::function<void()> &step)
{
    const int burst = timer.settings.quick ? 2 : 200;
    std::vector<double> rounds(timer.settings.quick ? 3 : 51);
    for (double &round : rounds) {
        const Stopwatch watch;
        for (int i = 0; i < burst; i++)
            step();
        round = watch.microseconds() / burst;
        timer.device.wait();
    }
    return median(rounds);
}

double bare_launch_microseconds(const Timer &timer)
{
    const CudaFunctions &cu = timer.device.cu();
    const Device::Current current(timer.device);
    CUmodule module = nullptr;
    CUfunction empty = nullptr;
    CUstream stream = timer.device.cuda().stream;

    must_cu(cu.cuModuleLoadData(&module, ".version 6.3\n.target sm_61\n.address_size 64\n.entry empty() { ret; }\n"),
            "cuModuleLoadData");
    must_cu(cu.cuModuleGetFunction(&empty, module, "empty"), "cuModuleGetFunction");
    const double time =
        host_microseconds(timer, [&] { cu.cuLaunchKernel(empty, 1, 1, 1, 32, 1, 1, 0, stream, nullptr, nullptr); });
    must_cu(cu.cuModuleUnload(module), "cuModuleUnload");
    return time;
}

std::string line_from_fresh_process(const Settings &settings, const std::string &options)
{
    const std::string command =
        "/proc/" + std::to_string(getpid()) + "/exe " + options + (settings.shrink > 1 ? " --small" : "");
    FILE *child = popen(command.c_str(), "r");
    char line[128] = "";
    if (!child || !std::fgets(line, sizeof(line), child) || pclose(child))
        throw std::runtime_error(command + " failed");
    return line;
}

double in_fresh_process(const Settings &settings, bool stock)
{
    return std::stod(line_from_fresh_process(settings, stock ? "--first-frame --stock" : "--first-frame"));
}

} // namespace

void time_host(const Timer &timer)
{
    if (!timer.settings.wants("host"))
        return;

    const Case c = cases(timer.settings.shrink)[0];
    const Frame input = timer.device.upload(*c.input()), output = new_frame();
    const auto through = [&](const std::string &description) {
        Graph graph(*input, description);
        graph.run(*input);
        return host_microseconds(timer, [&] {
            if (graph.push(*input) < 0 || graph.pull(*output) < 0)
                throw std::runtime_error(description + " failed");
        });
    };
    const double ours = through(c.options()), null = through("null");

    std::printf("host       us a frame: graph of scale_cuda %.2f, graph of null %.2f", ours, null);
    if (!timer.device.is_emulator()) {
        const double bare = bare_launch_microseconds(timer);
        std::printf(", bare launch %.2f; %.2f over the launch", bare, ours - bare);
    }
    std::printf("\n");
}

double first_frame_milliseconds(const Timer &timer)
{
    const Case c = cases(timer.settings.shrink)[0];
    const Frame input = timer.device.upload(*c.input());
    timer.device.wait();

    const Stopwatch watch;
    Graph graph(*input, c.options(timer.settings.stock));
    const Frame output = graph.run(*input);
    timer.device.wait();
    return watch.microseconds() / 1000;
}

void time_first_frame(const Timer &timer)
{
    if (!timer.settings.wants("first"))
        return;

    setenv("CUDA_CACHE_DISABLE", "1", 1);
    std::printf("first      ms to the first frame: without the driver's cache %.0f",
                in_fresh_process(timer.settings, false));
    if (timer.settings.stock)
        std::printf(" (stock %.0f)", in_fresh_process(timer.settings, true));
    const std::string zoom = line_from_fresh_process(timer.settings, "--first-zoom");
    unsetenv("CUDA_CACHE_DISABLE");
    in_fresh_process(timer.settings, false);
    std::printf(", from it %.1f\n", in_fresh_process(timer.settings, false));
    std::printf("first      ms in a zoom to 1/8, without the driver's cache: %s", zoom.c_str());
}

// The driver hands out memory in 2 MiB pages, so this takes the mean of many filters.
void measure_memory(const Timer &timer)
{
    if (!timer.settings.wants("memory"))
        return;

    const Device &device = timer.device;
    const int copies = timer.settings.quick ? 2 : 16;
    double most = -1e9;
    std::string hungriest;
    for (const Case &c : cases(timer.settings.shrink)) {
        if (c.group != "resample" && c.group != "same-size")
            continue;
        const Frame input = device.upload(*c.input());
        const auto taken_by = [&](const auto &make) {
            const auto before = static_cast<double>(device.free_bytes());
            std::vector<decltype(make())> made(copies);
            std::ranges::generate(made, make);
            return (before - static_cast<double>(device.free_bytes())) / copies;
        };
        const double frames = taken_by([&] {
            Frame frame = new_frame();
            must(av_hwframe_get_buffer(device.pool(c.out.format, c.out.width, c.out.height).get(), frame.get(), 0),
                 "allocating a frame");
            return frame;
        });
        const double filters = taken_by([&] {
            Graph graph(*input, c.options());
            graph.run(*input);
            return graph;
        });
        if (filters - frames > most) {
            most = filters - frames;
            hungriest = c.name;
        }
    }
    std::printf("memory     kB a filter beyond its output pool: at most %.0f, for %s\n", most / 1000,
                hungriest.c_str());
}

} // namespace bench
