// The other filters of a transcode: overlays, deinterlacing and transpose_cuda.
#include <algorithm>
#include <cstring>

#include "measures.hpp"
#include "picture.hpp"
#include "tests/reference/deinterlace.hpp"
#include "tests/reference/overlay.hpp"

extern "C" {
#include <libavfilter/version.h>
}

namespace bench {
namespace {

using namespace lavfi;
namespace reference = pixfuse::reference;

bool has_stock(const Timer &timer, const std::string &filter)
{
    return timer.settings.stock && avfilter_get_by_name((filter + "_stock").c_str());
}

// ---- Overlays ----

enum class Feed { still, changing, software }; // a still frame is sent again for each main frame, as subtitles are

struct OverlayCase {
    const char *name;
    Picture main, overlay;
    bool in_place;
    Feed feed;
    reference::Rect visible; // of the overlay
};

Frame overlay_of(const OverlayCase &c)
{
    Frame frame = picture(c.overlay.format, c.overlay.width, c.overlay.height, 2);
    frame->colorspace = c.overlay.format == AV_PIX_FMT_BGRA ? AVCOL_SPC_RGB : AVCOL_SPC_BT709;
    const reference::Layout &layout = reference::layout(describe(*frame).format);
    const pixfuse_planes planes = planes_of(*frame);
    if (layout.has_alpha())
        reference::Rect{0, 0, frame->width, frame->height}.each([&](int x, int y) {
            layout.set(planes, reference::alpha, x, y, c.visible.holds(x, y) ? 1 + (x + y) % 254 : 0);
        });
    return frame;
}

// Leaves the last output in `outputs`, or in `mains` if the frames are writable.
double time_overlay(const Timer &timer, const OverlayCase &c, const std::string &filter, const Ring &mains,
                    Ring &outputs)
{
    Frame host = overlay_of(c);
    Ring overlays;
    if (c.feed == Feed::software)
        overlays.push_back(std::move(host));
    else
        overlays = timer.ring(*host, c.feed == Feed::changing ? mains.size() : 1);
    Graph graph(*mains[0], filter + "=32:16:repeatlast=0", overlays[0].get());
    outputs.resize(mains.size());
    std::ranges::generate(outputs, new_frame);
    int64_t pts = 0;
    int failure = 0;
    const double time = timer.steps(mains.size(), [&](size_t i) {
        AVFrame &overlay = *overlays[i % overlays.size()];
        overlay.pts = mains[i]->pts = pts++;
        failure = std::min({failure, graph.push(overlay, 1), c.in_place ? graph.give(*mains[i]) : graph.push(*mains[i]),
                            graph.pull(c.in_place ? *mains[i] : *outputs[i])});
    });
    must(failure, "drawing the overlay");
    return time;
}

std::string check_overlay(const OverlayCase &c, const AVFrame &before, const AVFrame &after)
{
    const Frame overlay = overlay_of(c);
    reference::Drawing drawing{describe(before), false, {describe(*overlay), planes_of(*overlay), 1, 0, {}}, {}};
    drawing.layer.x = 32;
    drawing.layer.y = 16;
    const bool hdr = before.color_trc == AVCOL_TRC_SMPTE2084;
    drawing.canvas.matrix = hdr ? PIXFUSE_MATRIX_BT2020_NCL : PIXFUSE_MATRIX_BT709;
    drawing.canvas.transfer = hdr ? PIXFUSE_TRANSFER_PQ : PIXFUSE_TRANSFER_UNSPECIFIED;
    if (c.overlay.format != AV_PIX_FMT_BGRA)
        drawing.picture.desc.matrix = PIXFUSE_MATRIX_BT709;
    for (const auto &[x, y] :
         {std::pair{c.visible.x, c.visible.y}, {c.visible.x + c.visible.w, c.visible.y + c.visible.h}}) {
        const reference::Rect window{std::min(x + 20, before.width - 24), std::min(y + 8, before.height - 16), 24, 16};
        if (std::string wrong = reference::compare(drawing, planes_of(before), planes_of(after), window).wrong;
            !wrong.empty())
            return wrong;
    }
    return "";
}

void time_overlays(const Timer &timer, Table &table)
{
    const auto size = [&](AVPixelFormat format, int lines) { return sized(format, lines, timer.settings.shrink); };
    const Picture hd = size(AV_PIX_FMT_YUVA420P, 1080), canvas = size(AV_PIX_FMT_BGRA, 2160),
                  film = size(AV_PIX_FMT_P010, 2160);
    const reference::Rect lines{canvas.width / 4, canvas.height * 4 / 5, canvas.width / 2, canvas.height / 9};
    const OverlayCase all[] = {
        {"logo:nv12@2160p,shared",
         size(AV_PIX_FMT_NV12, 2160),
         {AV_PIX_FMT_YUVA420P, 64, 64},
         false,
         Feed::still,
         {0, 0, 64, 64}},
        {"yuva420p,changing:yuv420p@1080p,shared",
         size(AV_PIX_FMT_YUV420P, 1080),
         hd,
         false,
         Feed::changing,
         {0, 0, hd.width, hd.height}},
        {"yuva420p,changing:yuv420p@1080p,in-place",
         size(AV_PIX_FMT_YUV420P, 1080),
         hd,
         true,
         Feed::changing,
         {0, 0, hd.width, hd.height}},
        {"subtitles:p010@2160p,pq,in-place", film, canvas, true, Feed::still, lines},
        {"subtitles,software:p010@2160p,pq,in-place", film, canvas, true, Feed::software, lines},
        {"subtitles,changing:p010@2160p,pq,in-place", film, canvas, true, Feed::changing, lines},
    };
    for (const OverlayCase &c : all) {
        Row row{"chain", c.name, 2 * bytes_of(c.main)};
        if (!timer.settings.wants(row.group, row.name))
            continue;
        Case main{"", "", c.main, c.main};
        main.light = c.main.format == AV_PIX_FMT_P010 ? Light::pq : Light::sdr;
        const Frame host = main.input();
        const Ring mains = timer.ring(*host, timer.ring_size(row.bytes));
        Ring outputs;
        row.ours = time_overlay(timer, c, "overlay_cuda", mains, outputs);
        // Drawing in place has changed the frames many times over.
        const Frame before = download(*mains.back());
        const Frame overlay = overlay_of(c);
        if (c.in_place) {
            Graph once(*mains.back(), "overlay_cuda=32:16", overlay.get());
            overlay->pts = mains.back()->pts = 0;
            must(std::min({once.push(*overlay, 1), once.give(*mains.back()), once.pull(*mains.back())}),
                 "drawing the overlay");
        }
        row.wrong = check_overlay(c, *before, *download(c.in_place ? *mains.back() : *outputs.back()));
        if (has_stock(timer, "overlay_cuda") && c.overlay.format != AV_PIX_FMT_BGRA) {
            OverlayCase stock = c;
            if (c.main.format == AV_PIX_FMT_NV12) // it has no alpha over that
                stock.overlay.format = AV_PIX_FMT_NV12;
            row.stock = time_overlay(timer, stock, "overlay_cuda_stock", mains, outputs);
        }
        const bool moves_a_frame = c.overlay.format != AV_PIX_FMT_BGRA;
        row.floor = moves_a_frame ? Floor(timer).time(bytes_of(c.main), bytes_of(c.main)) : 0;
        row.copy = timer.copy(row.bytes);
        row.bytes = 0;
        table.add(row);
    }
}

// ---- Filters with one input ----

// The frames of the ring differ, since both deinterlacers do less where nothing moves.
Ring moving_ring(const Timer &timer, const Ring &hosts, size_t size)
{
    Ring frames;
    frames.push_back(timer.device.upload(*hosts[0]));
    while (frames.size() < size)
        frames.push_back(upload(*hosts[frames.size() % 2], frames[0]->hw_frames_ctx));
    for (const Frame &frame : frames)
        frame->flags |= AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_TOP_FIELD_FIRST;
    return frames;
}

// The second of the two frames, between two of the first.
Frame deinterlaced(const Ring &hosts, pixfuse_deint method)
{
    Frame result = host_frame(static_cast<AVPixelFormat>(hosts[0]->format), hosts[0]->width, hosts[0]->height);
    pixfuse_config config{};
    config.src = describe(*result);
    config.deint = method;
    pixfuse_job job{};
    job.src = planes_of(*hosts[1]);
    job.previous = job.next = planes_of(*hosts[0]);
    const reference::Layout &layout = reference::layout(config.src.format);
    const pixfuse_planes planes = planes_of(*result);
    for (int c = 0; c < 3; c++)
        reference::on_grid(layout, c, {0, 0, result->width, result->height}).each([&](int x, int y) {
            layout.set(planes, c, x, y, reference::deinterlaced(config, job, c, x, y));
        });
    return result;
}

void time_deinterlacing(const Timer &timer, Table &table)
{
    const Picture in = sized(AV_PIX_FMT_NV12, 1080, timer.settings.shrink),
                  small = sized(AV_PIX_FMT_NV12, 720, timer.settings.shrink);
    const std::string size = std::to_string(small.width) + ":" + std::to_string(small.height);
    const pixfuse_deint bwdif = LIBAVFILTER_VERSION_MAJOR >= 12 ? PIXFUSE_DEINT_BWDIF : PIXFUSE_DEINT_BWDIF_FFMPEG8;
    const struct {
        std::string name, ours, stock;
        pixfuse_deint method;
        Picture out;
    } all[] = {
        {"nv12@1080i:bwdif", "bwdif_cuda=mode=0", "bwdif_cuda_stock=mode=0", bwdif, in},
        {"nv12@1080i:yadif", "yadif_cuda", "yadif_cuda_stock", PIXFUSE_DEINT_YADIF, in},
        {"nv12@1080i:bwdif,720p", "scale_cuda=" + size + ":deint=bwdif", "bwdif_cuda_stock=mode=0,scale_cuda=" + size,
         bwdif, small},
    };
    for (const auto &c : all) {
        Row row{"chain", c.name, bytes_of(in) + bytes_of(c.out)};
        if (!timer.settings.wants(row.group, row.name))
            continue;
        Ring hosts, outputs;
        for (const uint32_t seed : {1, 2})
            hosts.push_back(picture(in.format, in.width, in.height, seed));
        const Ring inputs = moving_ring(timer, hosts, timer.ring_size(row.bytes) / 2 * 2);
        const auto time = [&](const std::string &filters) {
            Graph graph(*inputs[0], filters);
            must(graph.push(*inputs.back()), "pushing the frame that is held back");
            return timer.graph(graph, inputs, outputs);
        };
        row.ours = time(c.ours);

        Graph graph(*inputs[0], c.ours);
        must(graph.push(*inputs[0]), "pushing a frame");
        graph.run(*inputs[1]);
        const Frame got = download(*graph.run(*inputs[0])), wanted = deinterlaced(hosts, c.method);
        pixfuse_config rest{};
        rest.src = describe(*wanted);
        rest.dst = describe(*got);
        row.wrong = check(rest, *wanted, *got);
        row.floor = Floor(timer).time(bytes_of(in), bytes_of(c.out));
        row.copy = timer.copy(row.bytes);
        row.stock = has_stock(timer, c.stock.substr(0, std::strlen("bwdif_cuda"))) ? time(c.stock) : 0;
        table.add(row);
    }
}

void time_transpose(const Timer &timer, Table &table)
{
    const Picture in = sized(AV_PIX_FMT_NV12, 2160, timer.settings.shrink);
    Row row{"chain", "nv12@2160p:transpose", 2 * bytes_of(in)};
    if (!timer.settings.wants(row.group, row.name))
        return;
    Case c{"", "", in, {in.format, in.height, in.width}, PIXFUSE_INTERP_NEAREST};
    c.rotate = 90;
    const Frame host = c.input();
    const Ring inputs = timer.ring(*host, timer.ring_size(row.bytes));
    Ring outputs;
    Graph ours(*inputs[0], "transpose_cuda=clock");
    row.ours = timer.graph(ours, inputs, outputs);
    row.wrong = check(c.config(), *host, *download(*outputs.back()));
    row.floor = Floor(timer).time(bytes_of(in), bytes_of(in));
    row.copy = timer.copy(row.bytes);
    if (has_stock(timer, "transpose_cuda")) {
        Graph stock(*inputs[0], "transpose_cuda_stock=clock");
        row.stock = timer.graph(stock, inputs, outputs);
    }
    table.add(row);
}

} // namespace

void time_chain(const Timer &timer, Table &table)
{
    time_overlays(timer, table);
    time_deinterlacing(timer, table);
    time_transpose(timer, table);
    table.end_group();
}

} // namespace bench
