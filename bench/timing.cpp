#include "timing.hpp"

#include <algorithm>

namespace bench {

using namespace lavfi;

bool Settings::wants(const std::string &group, const std::string &name) const
{
    const std::string path = group + "/" + name;
    bool wanted = chosen.empty();
    for (const std::string &word : chosen)
        if (word == group || (word.find_first_of("@:") != std::string::npos && path.find(word) != std::string::npos)) {
            matched.insert(word);
            wanted = true;
        }
    return wanted;
}

double median(std::vector<double> values)
{
    std::ranges::sort(values);
    return values[values.size() / 2];
}

size_t Timer::ring_size(double bytes) const
{
    constexpr double ring_bytes = 256e6; // an H100's L2 holds 50 MB
    return settings.quick ? 2 : std::clamp(static_cast<size_t>(ring_bytes / bytes) + 1, size_t{4}, size_t{512});
}

Ring Timer::ring(const AVFrame &host, size_t size) const
{
    Ring frames;
    frames.push_back(device.upload(host));
    while (frames.size() < size)
        frames.push_back(upload(*frames[0], frames[0]->hw_frames_ctx));
    return frames;
}

double Timer::steps(size_t ring_size, const std::function<void(size_t)> &step, double round_microseconds) const
{
    size_t next = 0;
    const auto mean_of = [&](size_t frames) {
        const Stopwatch watch;
        for (size_t i = 0; i < frames; i++, next = (next + 1) % ring_size)
            step(next);
        device.wait();
        return watch.microseconds() / static_cast<double>(frames);
    };

    mean_of(ring_size + 1); // loads the kernel and fills the pool
    const double estimate = mean_of(ring_size);
    if (settings.quick)
        return estimate;

    std::vector<double> rounds(5);
    for (double &round : rounds)
        round = mean_of(std::max(static_cast<size_t>(round_microseconds / estimate), size_t{32}));
    return median(rounds);
}

double Timer::graph(Graph &graph, const Ring &inputs, Ring &outputs) const
{
    outputs.resize(inputs.size() * graph.outputs());
    std::ranges::generate(outputs, new_frame);
    int failure = 0;
    const double time = steps(inputs.size(), [&](size_t i) {
        failure = std::min(failure, graph.push(*inputs[i]));
        for (size_t k = 0; k < graph.outputs(); k++)
            failure = std::min(failure, graph.pull(*outputs[i * graph.outputs() + k], k));
    });
    must(failure, "filtering");
    return time;
}

double Timer::copy(double bytes) const
{
    const Device::Current current(device);
    const size_t count = ring_size(bytes), size = static_cast<size_t>(bytes / 2), stride = (size + 511) / 512 * 512;
    CUdeviceptr memory = 0;

    must_cu(device.cu().cuMemAlloc(&memory, 2 * count * stride), "cuMemAlloc");
    const double time = steps(count, [&](size_t i) {
        if (const CUresult result = device.cu().cuMemcpyDtoDAsync(memory + (count + i) * stride, memory + i * stride,
                                                                  size, device.cuda().stream))
            must_cu(result, "cuMemcpyDtoDAsync");
    });
    must_cu(device.cu().cuMemFree(memory), "cuMemFree");
    return time;
}

} // namespace bench
