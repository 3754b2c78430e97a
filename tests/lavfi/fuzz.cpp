// Seeded options, commands and crop fields: each works, or is refused quickly and with a message.
#include <chrono>
#include <cstdint>

#include "support.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavutil/opt.h>
}

namespace lavfi {
namespace {

using pixfuse::test::check;

std::string hostile_value()
{
    return rng().pick({"0",     "1",          "-1",          "2",   "-2",  "0.5", "1e-30", "1e30", "-1e30",
                       "32769", "2147483647", "-2147483648", "nan", "inf", "0/0", "",      "x",    "%s%n",
                       "(",     "1|2",        "1|0|1e38",    "iw",  "ow",  "ch",  "t",     "-iw"});
}

std::string value_for(const AVClass *options, const AVOption &option)
{
    std::vector<std::string> values;
    for (const AVOption *other = nullptr; option.unit && (other = av_opt_next(&options, other));)
        if (other->type == AV_OPT_TYPE_CONST && std::string(other->unit) == option.unit)
            values.emplace_back(other->name);

    const std::string name = option.name;
    if (rng().one_in(6))
        return hostile_value();
    if (name == "format") {
        const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(rng().between(0, 255)));
        return format && rng().one_in(2) ? format->name : rng().pick({"nv12", "bgra", "gbrpf32", "gray16", "yuyv422"});
    }
    if (name == "rotate")
        return rng().pick({"auto", "90", "180", "270"});
    if (option.type == AV_OPT_TYPE_COLOR)
        return rng().pick({"red", "white@0.5"});
    if (name.ends_with("float_range"))
        return rng().pick({"-1|1", "0|255", "1|0"});
    if (option.type == AV_OPT_TYPE_BOOL)
        return "1";
    if (!values.empty())
        return values[rng().between(0, static_cast<int>(values.size()) - 1)];
    return std::to_string(rng().real(0.5, 40));
}

std::string random_filter()
{
    const char *name = rng().one_in(3) ? rng().pick({"tonemap_cuda", "overlay_cursor_cuda"}) : "scale_cuda";
    const AVClass *options = avfilter_get_by_name(name)->priv_class;
    std::string text;
    for (const AVOption *option = nullptr; (option = av_opt_next(&options, option));)
        if (option->type != AV_OPT_TYPE_CONST && rng().one_in(std::string(option->name).size() == 1 ? 2 : 9))
            text += std::string(text.empty() ? "=" : ":") + option->name + "=" + value_for(options, *option);
    return name + text;
}

Frame random_input()
{
    const Frame host = picture(rng().pick({AV_PIX_FMT_NV12, AV_PIX_FMT_P010, AV_PIX_FMT_YUVA420P, AV_PIX_FMT_BGRA,
                                           AV_PIX_FMT_GRAY16, AV_PIX_FMT_UYVY422, AV_PIX_FMT_BAYER_BGGR8}),
                               rng().between(1, 50), rng().between(1, 50));
    host->sample_aspect_ratio = rng().pick<AVRational>({{0, 1}, {1, 1}, {4, 3}, {1, INT32_MAX}, {INT32_MAX, 1}});
    if (rng().one_in(3)) {
        host->colorspace = rng().pick({AVCOL_SPC_RGB, AVCOL_SPC_BT709, AVCOL_SPC_BT2020_CL, AVCOL_SPC_ICTCP});
        host->color_trc = static_cast<AVColorTransferCharacteristic>(rng().between(0, 20));
        host->color_primaries = static_cast<AVColorPrimaries>(rng().between(0, 24));
    }
    return device().upload(*host);
}

// Gives whether a frame came out.
bool works_or_says_why(Graph &graph, const AVFrame &input, int status, const Log &log, const std::string &what)
{
    const Frame output = new_frame();
    if (status >= 0)
        status = graph.push(input);
    if (status >= 0)
        status = graph.pull(*output);
    if (status == AVERROR(EAGAIN) && (status = graph.push(input)) >= 0) // `deint` holds one frame back
        status = graph.pull(*output);
    if (status < 0)
        return check(!log.text().empty(), what + " is refused with no message"), false;

    check(output->width == av_buffersink_get_w(graph.sink()) && output->height == av_buffersink_get_h(graph.sink()) &&
              output->hw_frames_ctx->data == av_buffersink_get_hw_frames_ctx(graph.sink())->data,
          what + " gives a frame that is not the link's");
    return true;
}

TEST(fuzz, options)
{
    pixfuse::test::needs_emulator(); // a GPU would compile hundreds of kernels
    const pixfuse::test::EmulatorSetting cap("MEMORY", "64000000", "8589934592");
    const int rounds = 1500;
    int worked = 0;

    for (int i = 0; i < rounds; i++) {
        const std::string description = random_filter();
        const Frame input = random_input();
        const auto start = std::chrono::steady_clock::now();
        const Log log;
        Graph graph;
        if (works_or_says_why(graph, *input, graph.open(*input, description), log, description))
            worked++;
        else
            check(std::chrono::steady_clock::now() - start < std::chrono::seconds(1),
                  description + " is refused slowly");
    }
    CHECK(worked > rounds / 10 && worked < rounds);
}

TEST(fuzz, commands)
{
    pixfuse::test::needs_emulator();
    const Frame input = device().upload(*picture(AV_PIX_FMT_NV12, 48, 32));
    input->pts = 3;
    Graph graph(*input, "scale_cuda=20:14:fit_mode=contain:rotate=90");

    for (int i = 0; i < 1000; i++) {
        const std::string name = rng().pick({"crop_x", "crop_y", "crop_w", "crop_h"});
        const std::string argument = rng().one_in(2) ? hostile_value() : std::to_string(rng().real(-4, 52));
        const Log log;
        const std::string what = std::string(name).append(" ").append(argument);
        check(graph.command("scale_cuda", name, argument) >= 0 || !log.text().empty(),
              what + " is refused with no message");
        check(works_or_says_why(graph, *input, 0, log, what), what + " ends the stream: " + log.text());
    }
}

TEST(fuzz, crop_fields)
{
    pixfuse::test::needs_emulator();
    const Frame host = picture(AV_PIX_FMT_NV12, 47, 33), input = device().upload(*host);
    Graph graph(*input, "scale_cuda=20:14");

    for (int i = 0; i < 500; i++) {
        for (size_t *field : {&input->crop_left, &input->crop_right, &input->crop_top, &input->crop_bottom})
            *field = rng().one_in(20) ? rng().pick<size_t>({SIZE_MAX, SIZE_MAX - 3, size_t{1} << 32, INT32_MAX})
                                      : rng().between(0, 24);
        pixfuse_config config{};
        config.crop_x = static_cast<double>(input->crop_left);
        config.crop_y = static_cast<double>(input->crop_top);
        config.crop_w = 47 - config.crop_x - static_cast<double>(input->crop_right);
        config.crop_h = 33 - config.crop_y - static_cast<double>(input->crop_bottom);

        if (config.crop_w > 0 && config.crop_h > 0) {
            const Frame output = download(*graph.run(*input));
            config.src = describe(*host);
            config.dst = describe(*output);
            judge(config, *host, *output, "round " + std::to_string(i));
        } else {
            const Log log;
            CHECK(!works_or_says_why(graph, *input, 0, log, "a crop"));
            CHECK_CONTAINS(log.text(), "Crop fields");
        }
    }
}

} // namespace
} // namespace lavfi
