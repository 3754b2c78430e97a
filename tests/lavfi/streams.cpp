// An application that pushes its own frames, on its own stream.
#include <cstring>

#include "support.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
}

namespace lavfi {
namespace {

constexpr auto nv12 = AV_PIX_FMT_NV12;

const void *pool_of_link(const Graph &graph) { return av_buffersink_get_hw_frames_ctx(graph.sink())->data; }

TEST(streams, a_frame_costs_one_launch_on_the_applications_stream)
{
    const Frame host = picture(nv12, 64, 48), input = device().upload(*host);
    Graph graph(*input, "scale_cuda=40:26:format=bgra");
    const Frame first = download(*graph.run(*input));
    judge(between(*host, *first), *host, *first, "the first frame");
    if (!pixfuse::test::on_emulator())
        return;

    const auto others = [] { return emulator_count("allocations") + emulator_count("waits"); };
    const long long launches = emulator_count("cuLaunchKernel"), before = others();
    for (int i = 0; i < 10; i++)
        graph.run(*input);
    CHECK_EQ(emulator_count("cuLaunchKernel") - launches, 10);
    CHECK_EQ(others(), before);
    CHECK_EQ(emulator_count("stream"), reinterpret_cast<intptr_t>(device().cuda().stream));
}

TEST(streams, only_frames_that_need_no_change_are_passed_on)
{
    const Frame host = picture(nv12, 64, 48), input = device().upload(*host);
    input->colorspace = AVCOL_SPC_BT709;
    Graph graph(*input, "scale_cuda=64:48");
    CHECK(graph.run(*input)->data[0] == input->data[0]);
    CHECK(Graph(*input, "scale_cuda=passthrough=0").run(*input)->data[0] != input->data[0]);

    const auto is_converted = [&](const AVFrame &frame, const std::function<void(pixfuse_config &)> &change) {
        const Frame output = graph.run(frame);
        CHECK(output->data[0] != frame.data[0]);
        CHECK(output->hw_frames_ctx->data == pool_of_link(graph));
        CHECK_EQ(output->crop_left, 0U);
        pixfuse_config config = between(*host, *host);
        change(config);
        judge(config, *host, *download(*output), "a frame that is not passed on");
    };
    const Log quiet;
    const Frame cropped = clone(*input), recoloured = clone(*input), stranger = device().upload(*host);
    cropped->crop_left = 8;
    is_converted(*cropped, [](pixfuse_config &c) { c.crop_x = 8; });
    recoloured->colorspace = AVCOL_SPC_SMPTE170M;
    is_converted(*recoloured, [](pixfuse_config &c) { c.dst.matrix = PIXFUSE_MATRIX_BT709; });
    is_converted(*stranger, [](pixfuse_config &) {});
    CHECK(graph.run(*input)->data[0] == input->data[0]);
}

// The application gave the link the whole frame's size, and asked for no other.
TEST(streams, unannounced_crop_fields_are_not_stretched)
{
    const Frame input = device().upload(*picture(nv12, 64, 48));
    Graph graph(*input, "scale_cuda=format=bgra");
    const uint32_t whole = checksum(*download(*graph.run(*input)));
    input->crop_right = 32;
    const Frame output = graph.run(*input);
    CHECK_EQ(output->crop_right, 32U);
    CHECK_EQ(checksum(*download(*output)), whole);
}

// NVDEC's AVCodecContext.hw_frames_ctx is a pool of empty buffers, and its frames come from another.
TEST(streams, a_pool_that_cannot_hold_the_output_is_not_shared)
{
    const Frame host = picture(nv12, 64, 48), input = device().upload(*host);
    const Owned<AVBufferPool, av_buffer_pool_uninit> empty_buffers(
        av_buffer_pool_init(0, [](size_t) { return av_buffer_create(nullptr, 0, nullptr, nullptr, 0); }));

    for (const Buffer &pool : {device().pool(nv12, 64, 48, empty_buffers.get()), device().pool(nv12, 64, 24)}) {
        const Frame like = clone(*input);
        must(av_buffer_replace(&like->hw_frames_ctx, pool.get()), "naming the pool");
        Graph graph(*like, "scale_cuda=format=nv12");
        CHECK(pool_of_link(graph) != pool->data);
        CHECK_EQ(checksum(*download(*graph.run(*input))), checksum(*host));
    }
}

// A decoder's surfaces are few, and read-only.
TEST(streams, input_is_let_go_at_once_and_never_written)
{
    const Frame host = picture(nv12, 64, 48), input = device().upload(*host);
    for (const char *description : {"scale_cuda=32:24", "scale_cuda=passthrough=0"}) {
        Graph graph(*input, description);
        std::vector<Frame> encoder_queue;
        for (int i = 0; i < 40; i++) {
            encoder_queue.push_back(graph.run(*input));
            CHECK_EQ(av_buffer_get_ref_count(input->buf[0]), 1);
        }
    }
    CHECK_EQ(checksum(*download(*input)), checksum(*host));
}

// NVDEC gives 1080 rows in a surface of 1088.
TEST(streams, padding_rows_never_show)
{
    const Frame host = picture(nv12, 48, 1088);
    std::memset(host->data[0] + ptrdiff_t{1080} * host->linesize[0], 0, size_t{8} * host->linesize[0]);
    std::memset(host->data[1] + ptrdiff_t{540} * host->linesize[1], 0, size_t{4} * host->linesize[1]);
    const Frame input = device().upload(*host);
    host->height = input->height = 1080;

    for (const auto &[description, rows] :
         {std::pair{"scale_cuda=32:720:lanczos", 720}, {"scale_cuda=interp_algo=lanczos:format=bgra", 1080}}) {
        const Frame output = Graph(*input, description).run(*input), result = download(*output);
        CHECK_EQ(output->height, rows);
        CHECK_EQ(pool_of(*output).height, rows);
        pixfuse_config config = between(*host, *result);
        config.interp = PIXFUSE_INTERP_LANCZOS;
        judge(config, *host, *result, description);
    }
}

TEST(streams, moving_the_crop_loads_no_kernel)
{
    const Frame host = picture(nv12, 96, 64), input = device().upload(*host);
    Graph graph(*input, "scale_cuda=30:20:crop_w=48:crop_h=32:crop_x=0:crop_y=0");
    graph.run(*input);
    const auto loads = [] { return pixfuse::test::on_emulator() ? emulator_count("cuModuleLoadData") : 0; };
    const long long before = loads();

    for (int i = 1; i < 40; i++) {
        const double x = i * 1.125, y = i * 0.75;
        must(graph.command("scale_cuda", "crop_x", std::to_string(x)), "crop_x");
        must(graph.command("scale_cuda", "crop_y", std::to_string(y)), "crop_y");
        const Frame output = download(*graph.run(*input));
        pixfuse_config config = between(*host, *output);
        config.crop_x = x, config.crop_y = y, config.crop_w = 48, config.crop_h = 32;
        judge(config, *host, *output, "step " + std::to_string(i));
    }
    CHECK_EQ(loads(), before);

    const auto zoom = [&] {
        for (const char *width : {"12", "48", "96"}) {
            must(graph.command("scale_cuda", "crop_w", width), "crop_w");
            CHECK_EQ(graph.run(*input)->width, 30);
        }
        return loads();
    };
    const long long after_first_zoom = zoom();
    CHECK_EQ(zoom(), after_first_zoom);
}

TEST(streams, a_refused_command_changes_nothing)
{
    const Frame input = device().upload(*picture(nv12, 64, 48));
    Graph graph(*input, "scale_cuda=crop_w=32");
    const uint32_t before = checksum(*download(*graph.run(*input)));

    for (const char *argument : {"65", "0", "0/0", "iw/", ""}) {
        const Log log;
        CHECK_EQ(graph.command("scale_cuda", "crop_w", argument), AVERROR(EINVAL));
        CHECK_CONTAINS(log.text(), "crop_w");
    }
    CHECK_EQ(graph.command("scale_cuda", "rotate", "90"), AVERROR(ENOSYS));
    CHECK_EQ(checksum(*download(*graph.run(*input))), before);
}

TEST(streams, unaligned_and_upside_down_frames_may_follow_aligned_ones)
{
    const Frame host = picture(AV_PIX_FMT_RGB24, 64, 48), input = device().upload(*host);
    host->width = input->width = 63;
    Graph graph(*input, "scale_cuda=40:30:format=nv12");

    for (int step = 0; step < 3; step++) {
        const Frame output = download(*graph.run(*input));
        judge(between(*host, *output), *host, *output, "step " + std::to_string(step));
        for (AVFrame *frame : {host.get(), input.get()}) {
            frame->data[0] += step ? ptrdiff_t{47} * frame->linesize[0] : 3;
            frame->linesize[0] *= step ? -1 : 1;
        }
    }
}

TEST(streams, frames_from_elsewhere_are_refused)
{
    const Frame host = picture(nv12, 64, 48), input = device().upload(*host);
    const Device other;
    Graph graph(*input, "scale_cuda=32:24");
    const auto refusal = [&](const AVFrame &frame) {
        const Log log;
        must(graph.push(frame), "pushing");
        CHECK_EQ(graph.pull(*new_frame()), AVERROR(EINVAL));
        return log.text();
    };
    CHECK_CONTAINS(refusal(*other.upload(*host)), "another CUDA context");
    CHECK_CONTAINS(refusal(*host), "Got a nv12 frame");
    CHECK_EQ(graph.run(*input)->width, 32);
}

// nvenc.c registers only data[0], linesize[0] and the pool's size. The other planes must be where NVENC then looks.
TEST(streams, output_is_laid_out_for_nvenc)
{
    const Frame input = device().upload(*picture(nv12, 16, 16));
    const auto check_layout = [&](const char *name, const std::vector<int> &planes_in_memory, int chroma_divisor) {
        if (av_get_pix_fmt(name) == AV_PIX_FMT_NONE)
            return;
        const Frame output = Graph(*input, std::string("scale_cuda=146:50:format=") + name).run(*input);
        const int pitch = output->linesize[0], rows = pool_of(*output).height;
        CHECK(pitch % 4 == 0 && pool_of(*output).width >= 146 && rows >= 50);

        const uint8_t *expected = output->data[0];
        for (const int plane : planes_in_memory) {
            const int divisor = plane ? chroma_divisor : 1;
            pixfuse::test::check(output->data[plane] == expected && output->linesize[plane] == pitch / divisor,
                                 std::string(name) + " has plane " + std::to_string(plane) + " elsewhere");
            expected += pitch / divisor * (rows / divisor);
        }
    };
    check_layout("yuv420p", {0, 2, 1}, 2);
    for (const char *name : {"nv12", "p010", "p016", "nv16", "p210"})
        check_layout(name, {0, 1}, 1);
    for (const char *name : {"yuv444p", "yuv444p16", "yuv444p10msb", "gbrp", "gbrp16"})
        check_layout(name, {0, 1, 2}, 1);
    for (const char *name : {"bgr0", "rgba", "x2rgb10"})
        check_layout(name, {0}, 1);
}

} // namespace
} // namespace lavfi
