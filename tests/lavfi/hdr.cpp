// What the filters make of scene metadata and of Dolby Vision.
#include "hdr_metadata.hpp"
#include "support.hpp"
#include "tests/reference/reference.hpp"
#include "tests/reference/samples.hpp"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
}

namespace lavfi {
namespace {

namespace reference = pixfuse::reference;

constexpr const char *to_sdr = "scale_cuda=format=yuv444p:dither=none:tonemap=auto";

Frame hdr10()
{
    Frame frame = device().upload(*picture(AV_PIX_FMT_P010, 32, 16));
    tag_hdr10(*frame);
    frame->color_range = AVCOL_RANGE_MPEG;
    return frame;
}

Frame profile_5()
{
    Frame frame = device().upload(*picture(AV_PIX_FMT_P010, 32, 16));
    frame->colorspace = AVCOL_SPC_IPT_C2;
    frame->color_range = AVCOL_RANGE_JPEG;
    add_dolby_vision(*frame, 5, reference::sample_dolby_vision(5));
    return frame;
}

void judge_sdr(const AVFrame &input, const AVFrame &output, const reference::Grading &grading)
{
    const Frame in = download(input), out = download(output);
    pixfuse_config config = between(*in, *out);
    config.src.transfer = PIXFUSE_TRANSFER_PQ;
    config.dst.transfer = PIXFUSE_TRANSFER_BT1886;
    config.dst.primaries = PIXFUSE_PRIMARIES_BT709;
    config.dst.matrix = PIXFUSE_MATRIX_BT709;
    config.dst.range = output.color_range == AVCOL_RANGE_JPEG ? PIXFUSE_RANGE_FULL : PIXFUSE_RANGE_LIMITED;
    config.dither = PIXFUSE_DITHER_NONE;
    config.tonemap = PIXFUSE_TONEMAP_AUTO;
    config.dolby_vision = grading.dolby_vision != nullptr;
    CHECK_EQ(reference::compare(config, planes_of(*in), planes_of(*out), {}, grading).wrong, "");
}

double nits_of(int code) { return 203 * reference::pq::decode(code / 4095.0); }
uint32_t sum_of(const Frame &frame) { return checksum(*download(*frame)); }
uint32_t sum_of(const AVFrame &input, const std::string &filters) { return sum_of(Graph(input, filters).run(input)); }

TEST(hdr, a_new_peak_on_each_frame_builds_nothing)
{
    const Frame input = hdr10();
    AVContentLightMetadata &light = *av_content_light_metadata_create_side_data(input.get());
    Graph graph(*input, to_sdr);
    graph.run(*input);
    for (const int peak : {300, 700, 5000, 2000}) {
        const bool is_static = peak < 1000;
        light.MaxCLL = is_static ? peak : 1000;
        if (!is_static)
            add_hdr10_plus(*input, peak, 80);
        const auto uploads = [] { return pixfuse::test::on_emulator() ? emulator_count("cuMemcpyHtoDAsync") : 0; };
        const long long before = uploads();
        const Frame output = graph.run(*input);
        CHECK_EQ(uploads(), before);
        judge_sdr(*input, *output, {1.0 * peak, is_static ? 0 : 80.0, nullptr, {}, {}});
    }
    judge_sdr(*input, *Graph(*input, std::string(to_sdr) + ":peak=600").run(*input), {600, 0, nullptr, {}, {}});
    CHECK_EQ(sum_of(*input, std::string(to_sdr) + ":peak_detect=1"),
             sum_of(*hdr10(), std::string(to_sdr) + ":peak_detect=1"));
    add_dolby_vision(*input, 8, reference::sample_dolby_vision(8), 3000, 1500);
    CHECK_EQ(sum_of(*input, std::string(to_sdr) + ":peak_detect=1"), sum_of(*input, to_sdr));
}

TEST(hdr, each_frames_rpu_is_applied)
{
    for (const int profile : {5, 7, 8}) {
        const Frame input = profile == 5 ? profile_5() : hdr10();
        Graph graph(*input, to_sdr);
        for (const int variant : {0, 40}) {
            const pixfuse_dolby_vision mapping = reference::sample_dolby_vision(profile, variant);
            add_dolby_vision(*input, profile, mapping, 3000 + variant, 1500);
            judge_sdr(*input, *graph.run(*input),
                      {nits_of(3000 + variant), nits_of(1500), profile == 7 ? nullptr : &mapping, {}, {}});
        }
    }
}

TEST(hdr, apply_dovi_0_takes_the_base_layer)
{
    const Frame input = hdr10(), plain = hdr10();
    add_dolby_vision(*input, 8, reference::sample_dolby_vision(8), 3500, 2000);
    for (const std::string filter : {"tonemap_cuda=peak=100", to_sdr}) {
        CHECK_EQ(sum_of(*input, filter + ":apply_dovi=0"), sum_of(*plain, filter));
        CHECK(sum_of(*input, filter) != sum_of(*plain, filter));
    }
    CHECK_EQ(sum_of(*input, "scale_cuda=16:8"), sum_of(*plain, "scale_cuda=16:8"));
}

TEST(hdr, a_damaged_rpu_gives_one_warning_and_the_last_mapping)
{
    const Frame input = profile_5();
    Graph graph(*input, to_sdr);
    const uint32_t good = sum_of(graph.run(*input));
    const Log log;
    av_dovi_get_mapping(&add_dolby_vision(*input, 5, reference::sample_dolby_vision(5, 40)))->curves[0].pivots[2] = 0;
    CHECK_EQ(sum_of(graph.run(*input)), good);
    av_frame_remove_side_data(input.get(), AV_FRAME_DATA_DOVI_METADATA);
    CHECK_EQ(sum_of(graph.run(*input)), good);
    CHECK_EQ(log.text(), "A frame's Dolby Vision RPU is damaged or missing; using the previous frame's\n");
}

TEST(hdr, profile_5_is_decoded_or_keeps_its_rpu)
{
    const Log quiet;
    const Frame input = profile_5();
    for (const auto &[filters, decodes] : {std::pair{"scale_cuda=16:8", true},
                                           {"scale_cuda=format=nv12", true},
                                           {"scale_cuda=format=rgb48", true},
                                           {"scale_cuda=16:8:format=p010", false},
                                           {"scale_cuda", false},
                                           {"transpose_cuda", false}}) {
        const Frame output = Graph(*input, filters).run(*input);
        CHECK_EQ(output->color_trc == AVCOL_TRC_SMPTE2084, decodes);
        CHECK_EQ(av_frame_get_side_data(output.get(), AV_FRAME_DATA_DOVI_METADATA) == nullptr, decodes);
    }

    // Jellyfin's order, whichever of its two filters does the decoding.
    const std::string tags = "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc,",
                      tonemap = "tonemap_cuda=format=yuv420p:peak=100";
    const Frame flat = picture(AV_PIX_FMT_P010, 32, 16);
    for (int plane = 0; plane < 2; plane++)
        for (int i = 0; i < flat->linesize[plane] / 2 * (16 >> plane); i++)
            reinterpret_cast<uint16_t *>(flat->data[plane])[i] = (plane ? 490 + i % 2 * 40 : 480) << 6;
    const Frame patch = device().upload(*flat);
    must(av_frame_copy_props(patch.get(), input.get()), "copying the RPU");
    const Frame wanted = download(*Graph(*patch, tonemap).run(*patch));
    for (const char *scale : {"scale_cuda=16:8,", "scale_cuda=16:8:format=p010,"}) {
        const Frame got = download(*Graph(*patch, (tags + scale).append(tonemap)).run(*patch));
        for (int plane = 0; plane < 3; plane++)
            CHECK(std::abs(got->data[plane][0] - wanted->data[plane][0]) <= 1);
    }
}

TEST(hdr, profile_5_that_cannot_be_decoded_is_refused)
{
    const Frame input = profile_5();
    for (const char *filters : {"tonemap_cuda=apply_dovi=0", "scale_cuda=format=nv12:apply_dovi=0"}) {
        const Log log;
        Graph graph(*input, filters);
        must(graph.push(*input), "pushing");
        CHECK_EQ(graph.pull(*new_frame()), AVERROR(ENOSYS));
        CHECK_CONTAINS(log.text(), "Dolby Vision profile 5");
    }
}

TEST(hdr, a_target_peak_limits_the_static_metadata)
{
    const Frame input = hdr10();
    *av_content_light_metadata_create_side_data(input.get()) = {4000, 300};
    av_mastering_display_metadata_create_side_data(input.get())->max_luminance = {4000, 1};
    add_hdr10_plus(*input, 3000, 80);
    const Frame output = Graph(*input, "scale_cuda=target_peak=1000").run(*input);
    const auto data = [&](AVFrameSideDataType type) {
        const AVFrameSideData *found = av_frame_get_side_data(output.get(), type);
        return found ? found->data : nullptr;
    };
    const auto *light = reinterpret_cast<const AVContentLightMetadata *>(data(AV_FRAME_DATA_CONTENT_LIGHT_LEVEL));
    const auto *display =
        reinterpret_cast<const AVMasteringDisplayMetadata *>(data(AV_FRAME_DATA_MASTERING_DISPLAY_METADATA));
    CHECK(light && light->MaxCLL == 1000 && light->MaxFALL == 300);
    CHECK(display && av_q2d(display->max_luminance) == 1000);
    CHECK(!data(AV_FRAME_DATA_DYNAMIC_HDR_PLUS));
    CHECK_EQ(output->color_trc, AVCOL_TRC_SMPTE2084);
}

} // namespace
} // namespace lavfi
