// A filter graph with one CUDA input and perhaps a second input, and a sink on each output.
#pragma once

#include <functional>
#include <vector>

#include "device.hpp"

extern "C" {
#include <libavfilter/avfilter.h>
}

namespace lavfi {

class Graph {
public:
    Graph() = default;
    // Throws where open() fails.
    Graph(const AVFrame &like, const std::string &description, const AVFrame *second = nullptr);

    // Each of these gives FFmpeg's status. `like` gives the input's pool, size, SAR, tags and global side data.
    // `on_start` runs once the options are set, before any filter's own code.
    int open(const AVFrame &like, const std::string &description, const std::function<void()> &on_start = {},
             const AVFrame *second = nullptr);
    int push(const AVFrame &frame, size_t input = 0);
    // Hands the graph the only reference, so that it may write into the frame. Leaves `frame` empty.
    int give(AVFrame &frame);
    int pull(AVFrame &frame, size_t output = 0);
    int command(const char *target, const std::string &name, const std::string &argument);

    // One frame in and one out, or an exception.
    Frame run(const AVFrame &frame);

    size_t outputs() const { return sinks_.size(); }
    const AVFilterContext *sink(size_t output = 0) const { return sinks_.at(output); }

private:
    int add_source(const AVFrame &like, AVFilterContext *&source);

    Owned<AVFilterGraph, avfilter_graph_free> graph_;
    AVFilterContext *sources_[2]{};
    std::vector<AVFilterContext *> sinks_;
};

} // namespace lavfi
