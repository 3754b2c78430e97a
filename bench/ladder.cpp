// 2160p to four sizes: the kernels alone, and then behind NVDEC.
#include <array>
#include <cstdio>

#include "measures.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

namespace bench {
namespace {

using namespace lavfi;

using Rungs = std::array<int, 4>;

constexpr Rungs rungs{1440, 1080, 720, 360}, low_rungs{1080, 720, 480, 360};

Case rung(int lines, int shrink)
{
    return {"ladder", "", sized(AV_PIX_FMT_NV12, 2160, shrink), sized(AV_PIX_FMT_NV12, lines, shrink)};
}

std::string ladder(int shrink, bool stock, const Rungs &sizes = rungs)
{
    std::string split = "split=4", chains;
    for (const int lines : sizes) {
        const std::string pad = "[to" + std::to_string(lines) + "]";
        split += pad;
        chains += ";" + pad + rung(lines, shrink).options(stock);
    }
    return split + chains;
}

std::string multiscale(int shrink, const Rungs &sizes)
{
    std::string text;
    for (const int lines : sizes) {
        const Picture out = rung(lines, shrink).out;
        text +=
            (text.empty() ? "multiscale_cuda=" : "|") + std::to_string(out.width) + "x" + std::to_string(out.height);
    }
    return text;
}

void time_rungs(const Timer &timer, Table &table, const Rungs &sizes, bool in_one_filter)
{
    const Settings &settings = timer.settings;
    Row row{"ladder", "nv12@2160p"};
    for (const int lines : sizes) {
        row.bytes += rung(lines, settings.shrink).bytes();
        row.name += (lines == sizes[0] ? ":" : "+") + std::to_string(lines) + "p";
    }
    row.name += in_one_filter ? ",multiscale" : "";
    if (!settings.wants(row.group, row.name))
        return;
    const Frame host = rung(sizes[0], settings.shrink).input();
    const Ring inputs = timer.ring(*host, timer.ring_size(row.bytes / double(sizes.size())));
    Ring outputs;

    Graph ours(*inputs[0], in_one_filter ? multiscale(settings.shrink, sizes) : ladder(settings.shrink, false, sizes));
    row.ours = timer.graph(ours, inputs, outputs);
    for (size_t i = 0; i < sizes.size(); i++)
        row.wrong += check(rung(sizes[i], settings.shrink).config(), *host, *download(*outputs[i]));
    const double source = bytes_of(rung(sizes[0], settings.shrink).in),
                 written = row.bytes - double(sizes.size()) * source;
    if (in_one_filter) // which may read the source once
        row.bytes = source + written;
    row.floor = Floor(timer).time(row.bytes - written, written);
    row.copy = timer.copy(row.bytes);
    if (settings.stock && !in_one_filter) {
        Graph stock(*inputs[0], ladder(settings.shrink, true, sizes));
        row.stock = timer.graph(stock, inputs, outputs);
    }
    table.add(row);
}

// The clock starts after the first frame, which loads the decoder and the kernels.
double frames_per_second(const Timer &timer, const std::string &description)
{
    AVFormatContext *opened = nullptr;
    must(avformat_open_input(&opened, timer.settings.file.c_str(), nullptr, nullptr), timer.settings.file);
    const Owned<AVFormatContext, avformat_close_input> file(opened);
    const AVCodec *codec = nullptr;
    must(avformat_find_stream_info(opened, nullptr), "reading the file");
    const int stream = must(av_find_best_stream(opened, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0), "finding video");

    const Owned<AVCodecContext, avcodec_free_context> decoder(avcodec_alloc_context3(codec));
    const Owned<AVPacket, av_packet_free> packet(av_packet_alloc());
    must(avcodec_parameters_to_context(decoder.get(), opened->streams[stream]->codecpar), "setting up the decoder");
    decoder->hw_device_ctx = av_buffer_ref(timer.device.reference());
    decoder->extra_hw_frames = 8;
    must(avcodec_open2(decoder.get(), codec, nullptr), "opening the decoder");

    Graph graph;
    Stopwatch watch;
    const Frame frame = new_frame(), output = new_frame();
    int frames = 0;
    for (bool ended = false; !ended; av_packet_unref(packet.get())) {
        ended = av_read_frame(opened, packet.get()) < 0;
        if (!ended && packet->stream_index != stream)
            continue;
        must(avcodec_send_packet(decoder.get(), ended ? nullptr : packet.get()), "decoding");
        while (avcodec_receive_frame(decoder.get(), frame.get()) >= 0) {
            if (frame->format != AV_PIX_FMT_CUDA)
                throw std::runtime_error("NVDEC did not take " + timer.settings.file);
            if (!frames)
                must(graph.open(*frame, description), description);
            must(graph.give(*frame), "filtering");
            for (size_t i = 0; i < graph.outputs(); i++)
                must(graph.pull(*output, i), "filtering");
            if (!frames++) {
                timer.device.wait();
                watch = {};
            }
        }
    }
    timer.device.wait();
    if (frames < 2)
        throw std::runtime_error(timer.settings.file + " has fewer than two frames");
    return (frames - 1) / watch.microseconds() * 1e6;
}

} // namespace

void time_ladder(const Timer &timer, Table &table)
{
    const Settings &settings = timer.settings;
    time_rungs(timer, table, rungs, false);
    time_rungs(timer, table, low_rungs, false);
    time_rungs(timer, table, low_rungs, true);
    table.end_group();

    if (!settings.wants("ladder") || settings.file.empty())
        return;
    std::printf("nvdec      frames a second: decoding alone %.0f", frames_per_second(timer, "null"));
    std::printf(", with the ladder %.0f", frames_per_second(timer, ladder(settings.shrink, false)));
    if (settings.stock)
        std::printf(", with stock's %.0f", frames_per_second(timer, ladder(settings.shrink, true)));
    std::printf("\n");
}

} // namespace bench
