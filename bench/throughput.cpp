// Conversions and the cursor, a frame after another.
#include <algorithm>
#include <future>

#include "measures.hpp"
#include "npp.hpp"
#include "picture.hpp"
#include "tests/reference/reference.hpp"

extern "C" {
#include <libavutil/base64.h>
}

namespace bench {
namespace {

using namespace lavfi;

constexpr int cursor_size = 64;

// An opaque white square, with its hotspot at the top left.
void add_cursor(AVFrame &frame, int x, int y)
{
    const std::vector<uint8_t> pixels(size_t{4} * cursor_size * cursor_size, 255);
    std::string data(AV_BASE64_SIZE(pixels.size()), 0);
    av_base64_encode(data.data(), static_cast<int>(data.size()), pixels.data(), static_cast<int>(pixels.size()));

    const std::string size = std::to_string(cursor_size);
    for (const auto &[key, value] : {std::pair<std::string, std::string>{"x", std::to_string(x)},
                                     {"y", std::to_string(y)},
                                     {"id", "square"},
                                     {"w", size},
                                     {"h", size},
                                     {"hot_x", "0"},
                                     {"hot_y", "0"},
                                     {"format", "bgra"},
                                     {"data", data}})
        must(av_dict_set(&frame.metadata, ("lavfi.cursor." + key).c_str(), value.c_str(), 0), "adding the cursor");
}

std::string check_cursor(const AVFrame &input, const AVFrame &output, int left, int top)
{
    for (int y = 0; y < input.height; y++) {
        for (int x = 0; x < input.width; x++) {
            const bool covered = x >= left && x < left + cursor_size && y >= top && y < top + cursor_size;
            if (output.data[0][y * output.linesize[0] + x] !=
                (covered ? 235 : input.data[0][y * input.linesize[0] + x]))
                return "luma at " + std::to_string(x) + "," + std::to_string(y);
        }
    }
    return "";
}

} // namespace

// The reference is slow, so it judges windows: at the corners, along the edges and inside.
std::string check(const pixfuse_config &config, const AVFrame &input, const AVFrame &output,
                  const pixfuse::reference::Grading &grading)
{
    const int w = std::min(output.width, 40), h = std::min(output.height, 24);
    std::vector<std::future<std::string>> verdicts;
    for (const double y : {0.0, 0.47, 1.0}) {
        for (const double x : {0.0, 0.53, 1.0}) {
            const pixfuse::reference::Rect window{static_cast<int>((output.width - w) * x),
                                                  static_cast<int>((output.height - h) * y), w, h};
            verdicts.push_back(std::async(std::launch::async, [&, window] {
                return pixfuse::reference::compare(config, planes_of(input), planes_of(output), window, grading).wrong;
            }));
        }
    }
    for (std::future<std::string> &verdict : verdicts)
        if (std::string wrong = verdict.get(); !wrong.empty())
            return wrong;
    return "";
}

void time_conversions(const Timer &timer, Table &table)
{
    const Npp npp(timer.device);
    const Floor floor(timer);

    for (const Case &c : cases(timer.settings.shrink)) {
        if (!timer.settings.wants(c.group, c.name))
            continue;
        Row row{c.group, c.name, c.bytes()};
        const Frame host = c.input();
        const Ring inputs = timer.ring(*host, timer.ring_size(row.bytes));
        Ring outputs;

        Graph ours(*inputs[0], c.options());
        row.ours = timer.graph(ours, inputs, outputs);
        row.wrong = check(c.config(), *host, *download(*outputs.back()));
        row.floor = floor.time(row.bytes - bytes_of(c.out), bytes_of(c.out));
        row.copy = timer.copy(row.bytes);
        if (const Npp::Job job = c.group == "wide" || c.linear_light ? nullptr : npp.job(c)) {
            const Device::Current current(timer.device);
            row.npp = timer.steps(inputs.size(), [&](size_t i) { job(*inputs[i], *outputs[i]); });
        }
        if (timer.settings.stock && c.stock_can() && c.group != "sweep" && c.group != "wide") {
            Graph stock(*inputs[0], c.options(true));
            row.stock = timer.graph(stock, inputs, outputs);
        }
        table.add(row);
    }
    table.end_group();
}

void time_cursor(const Timer &timer, Table &table)
{
    const Picture size = sized(AV_PIX_FMT_NV12, 2160, timer.settings.shrink);
    const int x = size.width / 3, y = size.height / 3;

    for (const bool in_place : {true, false}) {
        Row row{"cursor", in_place ? "nv12@2160p:in-place" : "nv12@2160p:shared", 2 * bytes_of(size)};
        if (!timer.settings.wants(row.group, row.name))
            continue;
        const Frame host = Case{"", "", size, size}.input();
        add_cursor(*host, x, y);
        const Ring frames = timer.ring(*host, timer.ring_size(row.bytes));
        Graph graph(*frames[0], "overlay_cursor_cuda");
        Ring outputs;

        if (in_place) {
            int failure = 0;
            row.ours = timer.steps(frames.size(), [&](size_t i) {
                const uint8_t *buffer = frames[i]->data[0];
                av_dict_set(&frames[i]->metadata, "lavfi.cursor.drawn", nullptr, 0);
                failure = std::min(failure, graph.give(*frames[i]));
                failure = std::min(failure, graph.pull(*frames[i]));
                if (frames[i]->data[0] != buffer)
                    row.wrong = "the frame was copied; ";
            });
            must(failure, "drawing the cursor");
        } else {
            row.ours = timer.graph(graph, frames, outputs);
        }
        row.wrong += check_cursor(*host, *download(in_place ? *frames.back() : *outputs.back()), x, y);
        row.floor = in_place ? 0 : Floor(timer).time(bytes_of(size), bytes_of(size));
        row.copy = timer.copy(row.bytes);
        row.bytes = in_place ? 0 : row.bytes;
        table.add(row);
        table.end_group();
    }
}

} // namespace bench
