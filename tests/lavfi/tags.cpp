// The output describes itself truly: tags, timestamps and side data.
#include <algorithm>
#include <array>
#include <set>

#include "hdr_metadata.hpp"
#include "support.hpp"
#include "tests/reference/samples.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavutil/display.h>
#include <libavutil/dovi_meta.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/mem.h>
}

namespace lavfi {
namespace {

constexpr auto nv12 = AV_PIX_FMT_NV12;

std::string tags_of(const AVFrame &frame)
{
    return std::string(av_color_space_name(frame.colorspace)) + " " + av_color_range_name(frame.color_range) + " " +
           av_color_transfer_name(frame.color_trc) + " " + av_color_primaries_name(frame.color_primaries);
}

// Tags are a matrix, a range, a transfer and primaries.
void check_tags(const char *format, const std::array<const char *, 4> &tags, const std::string &options,
                const std::string &wanted)
{
    const Frame host = picture(av_get_pix_fmt(format), 32, 16);
    host->colorspace = static_cast<AVColorSpace>(av_color_space_from_name(tags[0]));
    host->color_range = static_cast<AVColorRange>(av_color_range_from_name(tags[1]));
    host->color_trc = static_cast<AVColorTransferCharacteristic>(av_color_transfer_from_name(tags[2]));
    host->color_primaries = static_cast<AVColorPrimaries>(av_color_primaries_from_name(tags[3]));
    pixfuse::test::check_equal(tags_of(*filtered(*host, "scale_cuda=" + options)), wanted, options);
}

TEST(tags, what_nothing_acts_on_is_untouched)
{
    const char *none = "unknown";
    check_tags("nv12", {none, none, none, none}, "16:8", "unknown unknown unknown unknown");
    check_tags("nv12", {"smpte170m", "tv", "bt2020-10", "smpte240m"}, "16:8", "smpte170m tv bt2020-10 smpte240m");
    check_tags("p010", {"ictcp", "tv", "log100", "film"}, "16:8:format=nv12", "ictcp tv log100 film");
    check_tags("yuv444p", {"gbr", "pc", none, none}, "16:8", "gbr pc unknown unknown");
    check_tags("nv12", {"bt709", "tv", "bt1361e", "bt470m"}, "16:16:fit_mode=contain:format=bgra",
               "gbr pc bt1361e bt470m");
    check_tags("nv12", {"bt709", "tv", "gamma22", "bt470m"}, "out_transfer=bt709", "bt709 tv bt709 bt470m");
}

TEST(tags, what_is_converted_or_asked_for_is_tagged)
{
    const char *none = "unknown";
    check_tags("bgra", {none, none, "iec61966-2-1", "bt709"}, "format=nv12", "bt709 tv iec61966-2-1 bt709");
    check_tags("bgra", {"ictcp", "tv", none, none}, "format=nv12:out_range=pc", "bt709 pc unknown unknown");
    check_tags("nv12", {"smpte170m", "tv", "bt709", none}, "out_color_matrix=bt470bg:out_transfer=smpte170m",
               "bt470bg tv smpte170m unknown");
    check_tags("nv12", {"bt709", "tv", none, none}, "format=yuvj420p", "bt709 pc unknown unknown");
    check_tags("nv12", {"ictcp", "tv", none, none}, "in_color_matrix=bt709:in_transfer=srgb",
               "bt709 tv iec61966-2-1 unknown");
    check_tags("p010", {"bt2020nc", "tv", "smpte2084", "bt2020"}, "out_transfer=bt709", "bt2020nc tv bt709 bt2020");
}

TEST(tags, siting_and_the_link)
{
    const Frame input = device().upload(*picture(AV_PIX_FMT_BGRA, 32, 16));
    Graph graph(*input, "scale_cuda=format=nv12:out_chroma_loc=topleft,scale_cuda=16:8");
    CHECK_EQ(graph.run(*input)->chroma_location, AVCHROMA_LOC_TOPLEFT);

    const Graph one(*input, "scale_cuda=format=nv12");
    CHECK_EQ(av_buffersink_get_colorspace(one.sink()), AVCOL_SPC_BT709);
    CHECK_EQ(av_buffersink_get_color_range(one.sink()), AVCOL_RANGE_MPEG);
}

TEST(tags, other_properties_come_through)
{
    const Frame host = picture(nv12, 32, 16);
    host->pts = 1234;
    host->duration = 7;
    host->flags = AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_KEY;
    host->opaque = host.get();
    av_dict_set(&host->metadata, "key", "value", 0);
    const Frame output = filtered(*host, "scale_cuda=16:8:interl=-1");
    CHECK(output->pts == 1234 && output->duration == 7 && output->flags == host->flags && output->opaque == host.get());
    CHECK(av_dict_get(output->metadata, "key", nullptr, 0));
}

using Kinds = std::set<AVFrameSideDataType>;
constexpr auto captions = AV_FRAME_DATA_A53_CC, regions = AV_FRAME_DATA_REGIONS_OF_INTEREST, afd = AV_FRAME_DATA_AFD,
               matrix = AV_FRAME_DATA_DISPLAYMATRIX, display = AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
               light = AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, dolby = AV_FRAME_DATA_DOVI_METADATA;

void check_dropped(const std::string &description, const Kinds &dropped)
{
    const Frame input = device().upload(*picture(AV_PIX_FMT_P010, 32, 16));
    tag_hdr10(*input);
    add_dolby_vision(*input, 8, pixfuse::reference::sample_dolby_vision(8));
    for (const AVFrameSideDataType kind : {captions, regions, afd, matrix, display, light})
        std::fill_n(av_frame_new_side_data(input.get(), kind, 128)->data, 128, 0);
    av_display_rotation_set(reinterpret_cast<int32_t *>(av_frame_get_side_data(input.get(), matrix)->data), 180);

    Graph graph(*input, description);
    const Frame output = graph.run(*input);
    for (const AVFrameSideDataType kind : {captions, regions, afd, matrix, display, light, dolby}) {
        const std::string what = description + ": " + av_frame_side_data_name(kind) + " is there";
        pixfuse::test::check_equal(!!av_frame_get_side_data(output.get(), kind), !dropped.contains(kind), what);
#if LIBAVFILTER_VERSION_MAJOR >= 11
        int count = 0;
        const AVFrameSideData *const *on_link = av_buffersink_get_side_data(graph.sink(), &count);
        if (kind == matrix || kind == display || kind == light)
            pixfuse::test::check_equal(!!av_frame_side_data_get_c(on_link, count, kind), !dropped.contains(kind),
                                       what + " on the link");
#endif
    }
}

TEST(tags, side_data_that_no_longer_holds_is_dropped)
{
    const Log quiet;
    check_dropped("scale_cuda=format=yuv420p10", {});
    check_dropped("scale_cuda=out_transfer=smpte2084:out_primaries=bt2020", {});
    check_dropped("scale_cuda=16:8", {regions});
    check_dropped("scale_cuda=hflip=1", {regions, afd});
    check_dropped("scale_cuda=32:16:crop_w=16", {regions, afd});
    check_dropped("scale_cuda=rotate=auto", {regions, afd, matrix});
    check_dropped("scale_cuda=format=gbrp10", {dolby});
    check_dropped("scale_cuda=out_transfer=arib-std-b67", {display, light, dolby});
    check_dropped("tonemap_cuda", {display, light, dolby});
}

// Gives the warnings of two frames, and the checksum of the second.
std::pair<std::string, uint32_t> run_twice(const AVFrame &input, const std::string &description)
{
    const Log log;
    Graph graph(input, description);
    graph.run(input);
    const uint32_t sum = checksum(*download(*graph.run(input)));
    return {log.text(), sum};
}

void check_one_line(const std::string &text, const std::string &part)
{
    CHECK_CONTAINS(text, part);
    CHECK_EQ(std::ranges::count(text, '\n'), 1);
}

Frame hdr_with(AVColorTransferCharacteristic transfer, unsigned max_cll, unsigned max_fall, AVRational display_peak)
{
    Frame frame = device().upload(*picture(AV_PIX_FMT_P010, 32, 16));
    tag_hdr10(*frame);
    frame->color_trc = transfer;
    *av_content_light_metadata_create_side_data(frame.get()) = {max_cll, max_fall};
    AVMasteringDisplayMetadata &mastering = *av_mastering_display_metadata_create_side_data(frame.get());
    mastering.has_luminance = display_peak.num != 0;
    mastering.max_luminance = display_peak;
    return frame;
}

TEST(tags, hlg_ignores_the_mastering_display)
{
    const auto hlg = AVCOL_TRC_ARIB_STD_B67;
    const auto plain = run_twice(*hdr_with(hlg, 0, 0, {0, 1}), "tonemap_cuda");
    CHECK(run_twice(*hdr_with(hlg, 0, 0, {400, 1}), "tonemap_cuda") == plain);
    CHECK(run_twice(*hdr_with(hlg, 4000, 0, {1, 2}), "tonemap_cuda") == plain);
}

TEST(tags, implausible_peaks_are_ignored_with_one_warning)
{
    const auto pq = AVCOL_TRC_SMPTE2084;
    const auto plain = run_twice(*hdr_with(pq, 0, 0, {0, 1}), "tonemap_cuda");
    CHECK_EQ(plain.first, "");
    for (const Frame &input :
         {hdr_with(pq, 0, 0, {1, 2}), hdr_with(pq, 0, 0, {10000000, 1}), hdr_with(pq, 1, 0, {0, 1}),
          hdr_with(pq, 65535, 65535, {0, 1}), hdr_with(pq, 150, 400, {0, 1})}) {
        const auto [warnings, sum] = run_twice(*input, "tonemap_cuda");
        CHECK_EQ(sum, plain.second);
        check_one_line(warnings, "peak sets another");
        CHECK(run_twice(*input, "tonemap_cuda=peak=100") == plain);
    }
}

// NVDEC gives RGB video as yuv444p with the RGB matrix, and G, B and R in the planes.
TEST(tags, rgb_from_a_decoder_is_read_as_gbr)
{
    const Frame rgb = picture(AV_PIX_FMT_GBRP, 32, 16), host = clone(*rgb);
    host->format = AV_PIX_FMT_YUV444P;
    host->colorspace = AVCOL_SPC_RGB;
    host->color_range = rgb->color_range = AVCOL_RANGE_JPEG;
    const Log log;
    for (const char *description : {"scale_cuda=format=bgra", "scale_cuda=16:8,scale_cuda=format=nv12:out_range=tv"})
        CHECK_EQ(checksum(*filtered(*host, description)), checksum(*filtered(*rgb, description)));
    CHECK_EQ(log.text(), "");
}

TEST(tags, yuv_that_is_tagged_gbr_from_mid_stream_goes_on)
{
    const Frame input = device().upload(*picture(nv12, 32, 16));
    for (const char *description : {"scale_cuda=format=rgb24", "scale_cuda=16:8"}) {
        input->colorspace = AVCOL_SPC_UNSPECIFIED;
        Graph graph(*input, description);
        const uint32_t before = checksum(*download(*graph.run(*input)));
        input->colorspace = AVCOL_SPC_RGB;
        const Log log;
        CHECK_EQ(checksum(*download(*graph.run(*input))), before);
        CHECK_CONTAINS(log.text(), "tagged gbr");
    }
}

TEST(tags, a_display_matrix_that_comes_late_keeps_the_shape)
{
    const Frame input = device().upload(*picture(nv12, 32, 16));
    input->sample_aspect_ratio = {1, 1};
    Graph graph(*input, "scale_cuda=rotate=auto");
    av_display_rotation_set(reinterpret_cast<int32_t *>(av_frame_new_side_data(input.get(), matrix, 36)->data), 90);

    const Log log;
    const Frame output = graph.run(*input);
    CHECK_EQ(output->width, 32);
    CHECK_EQ(av_q2d(output->sample_aspect_ratio), 0.25);
    CHECK_CONTAINS(log.text(), "display matrix");
}

} // namespace
} // namespace lavfi
