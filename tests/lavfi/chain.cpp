// What only an application can show of the overlay, the deinterlacers and the small filters.
#include <algorithm>

#include "support.hpp"

namespace lavfi {
namespace {

Frame on_device(AVPixelFormat format, int width, int height, int64_t pts = 0)
{
    Frame frame = device().upload(*picture(format, width, height));
    frame->pts = pts;
    return frame;
}

TEST(streams, an_overlay_is_drawn_in_place_unless_the_frame_is_shared_or_may_be_repeated)
{
    for (const auto &[options, in_place] : {std::pair{":repeatlast=0", true}, {":shortest=1", true}, {"", false}}) {
        const Frame logo = picture(AV_PIX_FMT_BGRA, 8, 8), shared = on_device(AV_PIX_FMT_NV12, 32, 16);
        const uint32_t clean = checksum(*download(*shared));
        Graph graph(*shared, std::string("overlay_cuda=4:4") + options, logo.get());
        logo->pts = 0;
        must(graph.push(*logo, 1), "the logo");
        const Frame copy = graph.run(*shared);
        CHECK(copy->data[0] != shared->data[0]);
        CHECK_EQ(checksum(*download(*shared)), clean);
        CHECK(checksum(*download(*copy)) != clean);

        const uint8_t *buffer = shared->data[0];
        logo->pts = shared->pts = 1;
        must(std::min({graph.push(*logo, 1), graph.give(*shared), graph.pull(*shared)}), "a writable frame");
        CHECK_EQ(shared->data[0] == buffer, in_place);
        CHECK_EQ(checksum(*download(*shared)), checksum(*download(*copy)));
    }
}

TEST(streams, a_software_overlay_is_uploaded_only_when_it_changes)
{
    const Frame main = on_device(AV_PIX_FMT_NV12, 32, 16), logo = picture(AV_PIX_FMT_BGRA, 8, 8);
    Graph graph(*main, "overlay_cuda", logo.get());
    const auto uploads = [&] {
        const long long before = emulator_count("cuMemcpy2DAsync");
        logo->pts = ++main->pts;
        must(graph.push(*logo, 1), "the logo");
        graph.run(*main);
        return emulator_count("cuMemcpy2DAsync") - before;
    };
    CHECK_EQ(uploads(), 1);
    CHECK_EQ(uploads(), 0);
    // The filter holds the old pixels, so an application that writes gets a new buffer.
    must(av_frame_make_writable(logo.get()), "changing the logo");
    CHECK_EQ(uploads(), 1);
}

TEST(streams, either_input_of_an_overlay_may_change_size)
{
    const Log quiet;
    const Frame first = on_device(AV_PIX_FMT_NV12, 32, 16), first_logo = on_device(AV_PIX_FMT_BGRA, 8, 8);
    Graph graph(*first, "overlay_cuda=W-w:H-h", first_logo.get());
    must(graph.push(*first_logo, 1), "the logo");
    graph.run(*first);

    const Frame main = on_device(AV_PIX_FMT_P010, 48, 20, 1), logo = on_device(AV_PIX_FMT_YUVA420P, 12, 6, 1);
    Graph fresh(*main, "overlay_cuda=36:14", logo.get());
    must(std::min(graph.push(*logo, 1), fresh.push(*logo, 1)), "the next logo");
    CHECK_EQ(checksum(*download(*graph.run(*main))), checksum(*download(*fresh.run(*main))));
}

TEST(streams, filters_that_never_scale_refuse_another_size)
{
    const Frame first = on_device(AV_PIX_FMT_NV12, 32, 16), larger = on_device(AV_PIX_FMT_NV12, 64, 16, 1),
                output = new_frame();
    for (const char *filter : {"bwdif_cuda", "yadif_cuda", "transpose_cuda", "colorspace_cuda=pc", "pad_cuda=40:20",
                               "pad_cuda=iw+8:eval=frame"}) {
        const Log log;
        Graph graph(*first, filter);
        for (const Frame *frame : {&first, &larger, &larger})
            graph.push(**frame);
        int status = 0, frames = 0;
        while ((status = graph.pull(*output)) >= 0)
            frames++;
        CHECK_EQ(status, AVERROR(EINVAL));
        CHECK(frames <= 1);
        CHECK_CONTAINS(log.text(), "size has changed");
    }
}

TEST(streams, pad_centres_each_size_with_eval_frame)
{
    const Log quiet;
    const Frame first = on_device(AV_PIX_FMT_NV12, 32, 16), smaller = on_device(AV_PIX_FMT_NV12, 16, 8);
    for (const auto &[eval, position] : {std::pair{"frame", "12:6"}, {"init", "4:2"}}) {
        Graph graph(*first, std::string("pad_cuda=40:20:-1:-1:eval=") + eval);
        graph.run(*first);
        CHECK_EQ(checksum(*download(*graph.run(*smaller))),
                 checksum(*download(*Graph(*smaller, std::string("pad_cuda=40:20:") + position).run(*smaller))));
    }
}

TEST(streams, scale_cuda_deinterlaces_across_a_change_of_size)
{
    const Log quiet;
    const Frame first = on_device(AV_PIX_FMT_NV12, 32, 16), second = on_device(AV_PIX_FMT_P010, 48, 24);
    first->flags = second->flags = AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_TOP_FIELD_FIRST;
    const std::string description = "scale_cuda=20:12:format=nv12:deint=yadif";
    const auto among_its_like = [&](const AVFrame &frame) {
        Graph graph(frame, description);
        must(graph.push(frame), "a frame");
        return checksum(*download(*graph.run(frame)));
    };
    Graph graph(*first, description);
    must(graph.push(*first), "a frame");
    CHECK_EQ(checksum(*download(*graph.run(*second))), among_its_like(*first));
    CHECK_EQ(checksum(*download(*graph.run(*first))), among_its_like(*second));
}

// Every frame at 30 a second has 20 triplets of closed captions. Those of CEA-608 come first.
TEST(streams, deinterlacers_share_out_captions_as_ffmpegs_do)
{
    const auto captions_from = [](const std::string &filters, bool on_gpu) {
        const Frame frame = on_gpu ? on_device(AV_PIX_FMT_YUV420P, 16, 16) : picture(AV_PIX_FMT_YUV420P, 16, 16);
        const Frame output = new_frame();
        AVFrameSideData *captions = av_frame_new_side_data(frame.get(), AV_FRAME_DATA_A53_CC, 60);
        Graph graph(*frame, "setpts=N/(30*TB),fps=30," + filters);
        std::string all;
        for (int n = 0; n < 6; n++) {
            must(av_buffer_make_writable(&captions->buf), "the captions");
            captions->data = captions->buf->data;
            for (int i = 0; i < 60; i++)
                captions->data[i] = i % 3 ? 20 * n + i / 3 : i < 6 ? 0xfc + i / 3 : 0xfe;
            must(graph.push(*frame), "a frame");
            while (graph.pull(*output) >= 0)
                if (const AVFrameSideData *got = av_frame_get_side_data(output.get(), AV_FRAME_DATA_A53_CC))
                    all += std::to_string(got->size) + ":" + std::string(got->data, got->data + got->size);
        }
        return all;
    };
    for (const std::string mode : {"0", "1"}) {
        const std::string wanted = captions_from("bwdif=" + mode, false);
        CHECK(wanted.starts_with(mode == "0" ? "60:" : "30:"));
        CHECK(captions_from("bwdif_cuda=" + mode, true) == wanted);
    }
}

} // namespace
} // namespace lavfi
