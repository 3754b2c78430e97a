// The method: the mean wall time of back-to-back frames, in rings that are larger than the GPU's L2 cache.
#pragma once

#include <chrono>
#include <functional>
#include <set>

#include "graph.hpp"

namespace bench {

struct Settings {
    bool stock = false;
    bool quick = false; // a few frames, for a profiler or the emulator
    int shrink = 1;
    std::string file;
    std::vector<std::string> chosen;
    mutable std::set<std::string> matched; // those of them that have chosen something so far

    // By the group's whole name, or by part of the case's.
    bool wants(const std::string &group, const std::string &name = "") const;
};

class Stopwatch {
public:
    double microseconds() const { return std::chrono::duration<double, std::micro>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

using Ring = std::vector<lavfi::Frame>;

double median(std::vector<double> values);

struct Timer {
    const lavfi::Device &device;
    Settings settings;

    // How many frames a ring needs, where one frame reads and writes `bytes`.
    size_t ring_size(double bytes) const;
    Ring ring(const AVFrame &host, size_t size) const;

    // Each gives microseconds a frame. `step` queues the work of one place in the ring.
    double steps(size_t ring_size, const std::function<void(size_t)> &step, double round_microseconds = 15000) const;
    // Holds a ring of frames from each output, so that its pool cannot hand out a buffer that is still in the cache.
    double graph(lavfi::Graph &graph, const Ring &inputs, Ring &outputs) const;
    // Of half the bytes, which reads and writes as many.
    double copy(double bytes) const;
};

} // namespace bench
