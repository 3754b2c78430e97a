// overlay_cursor_cuda as applications use it: whose buffers it writes, what a frame costs, and what happens on failure.
#include <filesystem>
#include <fstream>

#include <unistd.h>

#include "support.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavutil/opt.h>
}

namespace lavfi {
namespace {

using pixfuse::test::check;

constexpr const char *red_dot = "x=9,y=7,id=a,format=rgba,w=1,h=1,data=/wAA/w";

// `keys` are KEY=VALUE pairs, without "lavfi.cursor.".
void attach(AVFrame &frame, const char *keys)
{
    AVDictionary *parsed = nullptr;
    must(av_dict_parse_string(&parsed, keys, "=", ",", 0), keys);
    for (const AVDictionaryEntry *entry = nullptr; (entry = av_dict_iterate(parsed, entry));)
        av_dict_set(&frame.metadata, (std::string("lavfi.cursor.") + entry->key).c_str(), entry->value, 0);
    av_dict_free(&parsed);
}

Frame desktop(const char *keys = red_dot)
{
    Frame frame = device().upload(*picture(AV_PIX_FMT_NV12, 37, 23));
    attach(*frame, keys);
    return frame;
}

uint32_t sum_of(const AVFrame &frame) { return checksum(*download(frame)); }

Frame give(Graph &graph, Frame frame)
{
    must(graph.give(*frame), "giving a frame");
    must(graph.pull(*frame), "pulling a frame");
    return frame;
}

// The only reference to a buffer that is someone else's.
Frame imported(const AVFrame &owner, int flags)
{
    Frame frame = clone(owner);
    av_buffer_unref(&frame->buf[0]);
    frame->buf[0] = av_buffer_create(
        owner.buf[0]->data, owner.buf[0]->size, [](void *, uint8_t *) {}, nullptr, flags);
    return frame;
}

TEST(cursor, writes_only_buffers_that_are_its_own)
{
    const Frame owner = desktop();
    const uint32_t clean = sum_of(*owner);
    Graph graph(*owner, "overlay_cursor_cuda");

    Frame own = desktop();
    const uint8_t *address = own->data[0];
    own = give(graph, std::move(own));
    const uint32_t drawn = sum_of(*own);
    CHECK(own->data[0] == address && drawn != clean);

    CHECK_EQ(sum_of(*graph.run(*owner)), drawn);
    CHECK_EQ(sum_of(*give(graph, imported(*owner, AV_BUFFER_FLAG_READONLY))), drawn);
    Graph always(*owner, "overlay_cursor_cuda=copy=always");
    CHECK_EQ(sum_of(*give(always, imported(*owner, 0))), drawn);
    CHECK_EQ(sum_of(*owner), clean);
}

TEST(cursor, with_nothing_to_draw_the_frame_is_passed_on)
{
    const Log quiet;
    for (const char *keys : {"", "x=1,y=1,visible=0", "x=-99,y=1", "x=1,y=1,format=rgba,w=1,h=1,data=AAAAAA"}) {
        const Frame input = desktop(keys);
        CHECK(Graph(*input, "overlay_cursor_cuda").run(*input)->data[0] == input->data[0]);

        Graph always(*input, "overlay_cursor_cuda=copy=always");
        const Frame copy = always.run(*input);
        CHECK(copy->data[0] != input->data[0]);
        CHECK(copy->hw_frames_ctx->data == av_buffersink_get_hw_frames_ctx(always.sink())->data);
        CHECK_EQ(sum_of(*copy), sum_of(*input));
    }
}

// NVDEC keeps 1080 rows in a surface of 1088.
TEST(cursor, a_copy_has_the_frames_size_and_not_the_pools)
{
    const Frame host = picture(AV_PIX_FMT_NV12, 64, 1080);
    attach(*host, "x=30,y=1070");
    const Frame padded = upload(*host, device().pool(AV_PIX_FMT_NV12, 64, 1088).get());
    padded->height = 1080;
    const uint32_t drawn = checksum(*filtered(*host, "overlay_cursor_cuda"));
    CHECK(drawn != checksum(*host));

    for (const std::string copy : {"auto", "always"}) {
        Graph graph(*padded, "split[a][b];[a]overlay_cursor_cuda=copy=" + copy + ";[b]null");
        const Frame outputs[] = {graph.run(*padded), new_frame()};
        must(graph.pull(*outputs[1], 1), "pulling the other branch");
        CHECK(outputs[0]->height == 1080 && outputs[1]->height == 1080);
        CHECK_EQ(sum_of(*outputs[0]), drawn);
        CHECK_EQ(sum_of(*outputs[1]), checksum(*host));
    }
}

TEST(cursor, a_frame_costs_one_launch_and_a_new_shape_one_upload)
{
    pixfuse::test::needs_emulator();
    const Frame input = desktop("x=9,y=7,format=rgba,w=1,h=1,data=/wAA/w");
    for (const std::string copy : {"auto", "always"}) {
        Graph graph(*input, "overlay_cursor_cuda=highlight=5:x=n+5:copy=" + copy);
        graph.run(*input);
        const auto check_cost = [&](const char *keys, int uploads) {
            const char *const names[] = {"cuLaunchKernel", "cuMemcpyHtoDAsync", "waits", "allocations",
                                         "cuMemcpy2DAsync"};
            long long wanted[] = {1, uploads, copy == "always", 0, 0};
            for (size_t i = 0; i < std::size(names); i++)
                wanted[i] += emulator_count(names[i]);
            attach(*input, keys);
            graph.run(*input);
            for (size_t i = 0; i < std::size(names); i++)
                pixfuse::test::check_equal(emulator_count(names[i]), wanted[i],
                                           std::string(names[i]) + " after " + keys);
        };
        check_cost("y=8", 0);
        check_cost("data=AP8A/w", 1);
        check_cost("hot_x=1", 0);
        check_cost("id=b,data=AAD//w", 1);
        check_cost("y=9", 0);
        check_cost("id=c,data=/wAA/w", 1);
        av_dict_set(&input->metadata, "lavfi.cursor.id", nullptr, 0);
        CHECK_EQ(emulator_count("stream"), reinterpret_cast<long long>(device().cuda().stream));
    }
}

// Each shape in turn, with no wait between, must reach its own frame.
TEST(cursor, shapes_change_in_stream_order)
{
    const Frame inputs[] = {desktop(), desktop("x=9,y=7,id=b,format=rgba,w=2,h=1,data=AP8A/wAA//8")};
    const uint32_t right[] = {sum_of(*Graph(*inputs[0], "overlay_cursor_cuda").run(*inputs[0])),
                              sum_of(*Graph(*inputs[1], "overlay_cursor_cuda").run(*inputs[1]))};
    Graph graph(*inputs[0], "overlay_cursor_cuda");
    const Log quiet;
    std::vector<Frame> outputs(200);
    for (size_t i = 0; i < outputs.size(); i++)
        outputs[i] = graph.run(*inputs[i % 2]);
    CHECK(right[0] != right[1]);
    for (size_t i = 0; i < outputs.size(); i++)
        CHECK_EQ(sum_of(*outputs[i]), right[i % 2]);
}

TEST(cursor, fuzzed_commands_never_end_the_stream)
{
    const Frame input = desktop();
    Graph graph(*input, "overlay_cursor_cuda=click=ripple");
    std::vector<std::string> names{"move", "press", "release", "shape"};
    const AVClass *options = avfilter_get_by_name("overlay_cursor_cuda")->priv_class;
    for (const AVOption *option = nullptr; (option = av_opt_next(&options, option));)
        if (option->flags & AV_OPT_FLAG_RUNTIME_PARAM)
            names.emplace_back(option->name);

    int taken = 0;
    for (int i = 0; i < 2000; i++) {
        const std::string &name = names[rng().between(0, static_cast<int>(names.size()) - 1)];
        const char *argument = rng().pick({"",        "0",
                                           "1",       "2",
                                           "-1",      "0.02",
                                           "64",      "1024",
                                           "4096",    "1e30",
                                           "nan",     "0/0",
                                           "(",       "%s%n",
                                           "cx",      "3 4",
                                           "red@0.5", "1x1+9999999-9999999",
                                           "9x9+1+1", "a mono 1 1 0 0 gIA"});
        const Log log;
        const bool ok = graph.command("overlay_cursor_cuda", name, argument) >= 0;
        check(ok || !log.text().empty(), name + " " + argument + " is refused with no message");
        taken += ok;
        input->pts = rng().pick<int64_t>({i, i, i, 0, AV_NOPTS_VALUE, INT64_MAX, -INT64_MAX});
        graph.run(*input);
    }
    CHECK(taken > 200 && taken < 2000);
}

struct TemporaryFile {
    TemporaryFile(const char *name, const std::string &content)
        : path(std::filesystem::temp_directory_path() / ("pixfuse-" + std::to_string(getpid()) + name))
    {
        std::ofstream(path) << content;
    }
    TemporaryFile(const TemporaryFile &) = delete;
    TemporaryFile &operator=(const TemporaryFile &) = delete;
    ~TemporaryFile() { unlink(path.c_str()); }

    std::string path;
};

void fail_each(void (*fail)(const std::string &, Stream))
{
    const auto how = [&](const std::string &description) { fail(description, Stream::changing); };
    using namespace std::string_literals;
    const TemporaryFile track("-in.txt", "size 40 24\nshape a rgba 1 1 0 0 /wAA/w==\n0 5 5 1 a\n"),
        copy("-out.txt", "");
    const TemporaryFile grey_pixel(
        ".png",
        "\211\120\116\107\15\12\32\12\0\0\0\15\111\110\104\122\0\0\0\1\0\0\0\1\10\0\0\0\0\72\176\233\125\0\0\0\12"
        "\111\104\101\124\170\234\143\70\1\0\0\312\0\311\231\312\135\176\0\0\0\0\111\105\116\104\256\102\140\202"s);
    // When FFmpeg references a frame it drops the metadata that it has no memory for, so none comes in from outside.
    how("metadata=delete,overlay_cursor_cuda=x=5:y=5:highlight=4");
    how("metadata=delete,overlay_cursor_cuda=x=5:y=5:cursor=" + grey_pixel.path);
    how("setpts=N,cursor_track=" + track.path + ",scale_cuda=20:12:format=nv12,cursor_track=" + copy.path +
        ":mode=write,overlay_cursor_cuda=copy=always");
}

TEST(failures, driver_calls_of_overlay_cursor_cuda) { fail_each(fail_each_driver_call); }
TEST(failures, allocations_of_overlay_cursor_cuda) { fail_each(fail_each_allocation); }

} // namespace
} // namespace lavfi
