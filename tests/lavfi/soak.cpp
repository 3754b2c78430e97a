// Long streams, constant change and many threads. These read the whole device's memory, so they run one at a time.
#include <algorithm>
#include <array>
#include <future>
#include <latch>

#include <malloc.h>

#include "support.hpp"

namespace lavfi {
namespace {

using pixfuse::test::check;

// Runs `step` some times to fill the pools and caches, and then `rounds` times, in which memory must not grow.
void check_flat_memory(int warm_up, int rounds, const std::function<void(int)> &step)
{
    const auto host_bytes = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); };
    for (int i = 0; i < warm_up; i++)
        step(i);
    device().wait();
    const double host = host_bytes();
    const size_t free = device().free_bytes();

    for (int i = 0; i < rounds; i++)
        step(i);
    device().wait();
    CHECK(device().free_bytes() >= free);
    // A real driver grows its queues a little. A leak of one small block a round passes the limit in 2000 rounds.
    const double growth = host_bytes() - host, limit = pixfuse::test::on_emulator() ? 4096 : 60000;
    check(growth < limit, "host memory grew by " + pixfuse::test::show(growth) + " bytes");
}

void long_stream(int frames)
{
    const Frame host = picture(AV_PIX_FMT_NV12, 16, 12), input = device().upload(*host), output = new_frame();
    Graph graph(*input, "scale_cuda=8:6:format=bgra");
    check_flat_memory(frames / 10, frames, [&](int) { CHECK(graph.push(*input) >= 0 && graph.pull(*output) >= 0); });
    const Frame last = download(*output);
    judge(between(*host, *last), *host, *last, "the last frame");
}

// Inputs that differ in size, depth, model and tags, with the right output for each.
struct Variants {
    static constexpr const char *description = "scale_cuda=24:16:format=nv12:out_color_matrix=bt709:out_range=tv";
    std::vector<Frame> inputs;
    std::vector<uint32_t> right;

    Variants()
    {
        for (int i = 0; i < 12; i++) {
            const std::array formats{AV_PIX_FMT_NV12, AV_PIX_FMT_P010, AV_PIX_FMT_BGRA};
            const bool full = i & 1, bt601 = i & 2;
            const Frame host = picture(formats[i % 3], i < 6 ? 48 : 37, i < 6 ? 32 : 29, i);
            host->color_range = full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
            host->colorspace = bt601 ? AVCOL_SPC_SMPTE170M : AVCOL_SPC_BT709;

            const Frame output = filtered(*host, description);
            pixfuse_config config = between(*host, *output);
            config.src.range = full ? PIXFUSE_RANGE_FULL : PIXFUSE_RANGE_LIMITED;
            if (host->format != AV_PIX_FMT_BGRA)
                config.src.matrix = bt601 ? PIXFUSE_MATRIX_BT601 : PIXFUSE_MATRIX_BT709;
            config.dst.range = PIXFUSE_RANGE_LIMITED;
            config.dst.matrix = PIXFUSE_MATRIX_BT709;
            judge(config, *host, *output, "variant " + std::to_string(i));
            inputs.push_back(device().upload(*host));
            right.push_back(checksum(*output));
        }
    }

    // Each one follows each of the others in time.
    size_t of(int round) const { return round * (1 + round / inputs.size() % 11) % inputs.size(); }
};

void new_graphs(int count)
{
    const Variants variants;
    check_flat_memory(count / 10, count, [&](int round) {
        const AVFrame &input = *variants.inputs[variants.of(round)];
        CHECK_EQ(checksum(*download(*Graph(input, Variants::description).run(input))),
                 variants.right[variants.of(round)]);
    });
}

TEST(soak, size_depth_and_tags_change_2000_times)
{
    const Variants variants;
    const Log quiet;
    Graph graph(*variants.inputs[0], Variants::description);
    check_flat_memory(132, 2000, [&](int round) {
        CHECK_EQ(checksum(*download(*graph.run(*variants.inputs[variants.of(round)]))),
                 variants.right[variants.of(round)]);
    });
}

TEST(soak, the_cursor_changes_2000_times)
{
    const Frame input = device().upload(*picture(AV_PIX_FMT_NV12, 32, 24));
    Graph graph(*input, "overlay_cursor_cuda=x=9:y=7:highlight=4");
    const std::array shapes{"a rgba 1 1 0 0 /wAA/w", "a rgba 2 1 0 0 AP8A/wAA//8", "b mono 1 1 0 0 gIA"};
    const auto drawn_with = [&](const char *shape) {
        must(graph.command("overlay_cursor_cuda", "shape", shape), shape);
        return checksum(*download(*graph.run(*input)));
    };
    const std::array right{drawn_with(shapes[0]), drawn_with(shapes[1]), drawn_with(shapes[2])};
    CHECK(right[0] != right[1] && right[1] != right[2] && right[2] != right[0]);
    check_flat_memory(132, 2000, [&](int round) { CHECK_EQ(drawn_with(shapes[round % 3]), right[round % 3]); });
}

TEST(soak, a_long_zoom)
{
    const Frame input = device().upload(*picture(AV_PIX_FMT_GRAY8, 24, 4)), output = new_frame();
    Graph graph(*input, "scale_cuda=8:2:crop_w='iw-mod(n*0.0137,22)':crop_x='mod(n*0.31,2)':fit_mode=contain");
    // The emulator takes a millisecond a frame.
    const int frames = pixfuse::test::on_emulator() ? 3000 : 100000;
    check_flat_memory(10, frames, [&](int) { CHECK(graph.push(*input) >= 0 && graph.pull(*output) >= 0); });
}

TEST(soak, the_overlay_changes_2000_times)
{
    const Log quiet;
    const Frame input = device().upload(*picture(AV_PIX_FMT_NV12, 32, 24));
    const std::array logos{picture(AV_PIX_FMT_BGRA, 8, 8), picture(AV_PIX_FMT_BGRA, 12, 6, 2),
                           picture(AV_PIX_FMT_BGRA, 20, 4, 3)};
    Graph graph(*input, "overlay_cuda=W-w:2:w=12", logos[0].get());
    input->pts = 0;
    const auto drawn_with = [&](int logo) {
        logos[logo]->pts = ++input->pts;
        must(graph.push(*logos[logo], 1), "the logo");
        return checksum(*download(*graph.run(*input)));
    };
    const std::array right{drawn_with(0), drawn_with(1), drawn_with(2)};
    CHECK(right[0] != right[1] && right[1] != right[2] && right[2] != right[0]);
    check_flat_memory(132, 2000, [&](int round) { CHECK_EQ(drawn_with(round / 2 % 3), right[round / 2 % 3]); });
}

TEST(soak, a_long_chain)
{
    const Frame input = device().upload(*picture(AV_PIX_FMT_NV12, 16, 12)), output = new_frame();
    Graph graph(*input, "yadif_cuda,setfield=tff,scale_cuda=12:8:deint=bwdif,transpose_cuda,colorspace_cuda=pc,pad_"
                        "cuda=16:16,bwdif_cuda=1");
    uint32_t right = 0;
    check_flat_memory(20, pixfuse::test::on_emulator() ? 1000 : 50000, [&](int round) {
        input->pts = round;
        must(graph.push(*input), "a frame");
        while (graph.pull(*output) >= 0)
            if (round % 100 == 19) {
                const uint32_t sum = checksum(*download(*output));
                right = right || output->pts % 2 ? right : sum;
                CHECK(output->pts % 2 || sum == right);
            }
    });
    CHECK(right);
}

TEST(soak, a_ladder_on_a_wall)
{
    const Frame input = device().upload(*picture(AV_PIX_FMT_NV12, 16, 12)), output = new_frame();
    Graph graph(*input, "multiscale_cuda=12x8|8x4:deband=1:deband_grain=0:deband_threshold=0.001,xstack_cuda");
    uint32_t right = 0;
    input->pts = 0;
    check_flat_memory(20, pixfuse::test::on_emulator() ? 500 : 50000, [&](int round) {
        input->pts++;
        must(graph.push(*input), "a frame");
        while (graph.pull(*output) >= 0)
            if (round % 100 == 19) {
                const uint32_t sum = checksum(*download(*output));
                right = right ? right : sum;
                CHECK_EQ(sum, right);
            }
    });
    CHECK(right);
}

TEST(soak, frames_3000) { long_stream(3000); }
TEST(soak, graphs_200) { new_graphs(200); }

TEST(soak, frames_500000)
{
    pixfuse::test::needs_gpu();
    long_stream(500000);
}

TEST(soak, graphs_2000)
{
    pixfuse::test::needs_gpu();
    new_graphs(2000);
}

// The emulator has two devices, and every other thread takes the second.
TEST(soak, sixteen_graphs_on_sixteen_threads)
{
    constexpr int threads = 16;
    constexpr std::array matrices{std::pair{"bt601", PIXFUSE_MATRIX_BT601}, std::pair{"bt709", PIXFUSE_MATRIX_BT709},
                                  std::pair{"fcc", PIXFUSE_MATRIX_FCC}, std::pair{"bt2020", PIXFUSE_MATRIX_BT2020_NCL}};
    const bool emulated = pixfuse::test::on_emulator();
    const Device first, second(Device::Stream::shared_default, emulated);
    std::latch ready(threads);
    std::vector<std::future<void>> results;

    const auto work = [&](int i) {
        ready.arrive_and_wait();
        const Device own(i % 2 ? second : first, Device::Stream::own);
        const auto &[name, matrix] = matrices[i / 2 % matrices.size()];
        const Frame host = picture(AV_PIX_FMT_BGR0, 48, 32, i), input = own.upload(*host);
        Graph graph(*input, std::string("scale_cuda=30:20:format=nv12:out_color_matrix=") + name);

        const Frame output = download(*graph.run(*input));
        pixfuse_config config = between(*host, *output);
        config.dst.matrix = matrix;
        judge(config, *host, *output, "thread " + std::to_string(i));

        Graph overlay(*input, "overlay_cursor_cuda=x=9:y=7");
        must(overlay.command("overlay_cursor_cuda", "shape", "a rgba 1 1 0 0 /wAA/w"), "the shape");
        const Frame drawn = picture(AV_PIX_FMT_BGR0, 48, 32, i);
        std::ranges::copy(std::array<uint8_t, 3>{0, 0, 255}, drawn->data[0] + 7 * drawn->linesize[0] + 9 * 4);
        for (int frame = 0; frame < (emulated ? 10 : 200); frame++) {
            CHECK_EQ(checksum(*download(*graph.run(*input))), checksum(*output));
            CHECK_EQ(checksum(*download(*overlay.run(*input))), checksum(*drawn));
        }
    };
    results.reserve(threads);
    for (int i = 0; i < threads; i++)
        results.push_back(std::async(std::launch::async, work, i));
    for (auto &result : results)
        result.get();
}

} // namespace
} // namespace lavfi
