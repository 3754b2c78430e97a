// Each option reaches the pixels: the output is the reference's for the configuration that the option stands for.
#include "support.hpp"
#include "tests/reference/reference.hpp"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
}

namespace lavfi {
namespace {

using Change = std::function<void(pixfuse_config &)>;

constexpr auto nv12 = AV_PIX_FMT_NV12, p010 = AV_PIX_FMT_P010, bgra = AV_PIX_FMT_BGRA;

// The input is 48x32. With `change` left out the output must be wrong, or the case would show nothing.
bool add(const char *name, AVPixelFormat format, const std::string &filters, const Change &change,
         const Change &setting = {}, const std::function<void(AVFrame &)> &prepare = {})
{
    return pixfuse::test::add_test(std::string("options.") + name, [=] {
        Frame in = picture(format == AV_PIX_FMT_GBRPF32 ? bgra : format, 48, 32);
        if (format == AV_PIX_FMT_GBRPF32)
            in = filtered(*in, "scale_cuda=format=gbrpf32");
        if (prepare)
            prepare(*in);
        const Frame out = filtered(*in, filters);

        pixfuse_config config = between(*in, *out);
        if (setting)
            setting(config);
        CHECK(!pixfuse::reference::compare(config, planes_of(*in), planes_of(*out)).wrong.empty());
        change(config);
        judge(config, *in, *out, filters);
    });
}

void from_hdr10(pixfuse_config &c)
{
    c.src.matrix = PIXFUSE_MATRIX_BT2020_NCL;
    c.src.transfer = PIXFUSE_TRANSFER_PQ;
    c.src.primaries = PIXFUSE_PRIMARIES_BT2020;
}

void to_bt709(pixfuse_config &c)
{
    c.dst.matrix = PIXFUSE_MATRIX_BT709;
    c.dst.transfer = PIXFUSE_TRANSFER_BT1886;
    c.dst.primaries = PIXFUSE_PRIMARIES_BT709;
}

// 0 leaves one out.
std::function<void(AVFrame &)> hdr10_with(unsigned content_peak, int display_peak)
{
    return [=](AVFrame &frame) {
        tag_hdr10(frame);
        av_content_light_metadata_create_side_data(&frame)->MaxCLL = content_peak;
        AVMasteringDisplayMetadata &display = *av_mastering_display_metadata_create_side_data(&frame);
        display.has_luminance = display_peak != 0;
        display.max_luminance = {display_peak, 1};
    };
}

// Gives a configuration's field a value.
#define SET(...) [=](pixfuse_config &c) { __VA_ARGS__; }

void add_resampling()
{
    const std::string small = "scale_cuda=20:14:";
    for (const auto &named : {std::pair{"nearest", PIXFUSE_INTERP_NEAREST},
                              {"bilinear", PIXFUSE_INTERP_BILINEAR},
                              {"lanczos", PIXFUSE_INTERP_LANCZOS},
                              {"spline36", PIXFUSE_INTERP_SPLINE36},
                              {"area", PIXFUSE_INTERP_AREA},
                              {"super", PIXFUSE_INTERP_AREA}})
        add(named.first, nv12, small + named.first, SET(c.interp = named.second));
    add("default_param", nv12, small + "bicubic", SET(c.param = 0.6), SET(c.has_param = 1));
    add("param", nv12, small + "param=0", SET(c.has_param = 1));
    add("lobes", nv12, small + "lanczos:param=2", SET(c.has_param = 1, c.param = 2),
        SET(c.interp = PIXFUSE_INTERP_LANCZOS));
    add("use_filters", nv12, small + "use_filters=0", SET(c.no_widen = 1));
    add("linear_light", nv12, small + "linear_light=1", SET(c.linear_light = 1));
    add("interl", nv12, small + "interl=1", SET(c.interlaced = 1));
    add("dither", nv12, small + "dither=ordered", SET(c.dither = PIXFUSE_DITHER_ORDERED));
    add("crop", nv12, small + "crop_x=2.5:crop_y=ih/8:crop_w=30.25:crop_h=cw/2",
        SET(c.crop_x = 2.5, c.crop_y = 4, c.crop_w = 30.25, c.crop_h = 15.125));
    add("crop_within_crop_fields", nv12, "crop=40:20:4:6," + small + "crop_w=iw/2",
        SET(c.crop_x = 14, c.crop_y = 6, c.crop_w = c.crop_h = 20));
    add("turn", nv12, small + "rotate=270:vflip=1", SET(c.rotate = 270, c.vflip = 1));
    add("contain", nv12, "scale_cuda=24:24:fit_mode=contain:fillcolor=red",
        SET(c.place_y = 4, c.place_h = 16, c.fill_rgb[0] = 1));
#if LIBAVFILTER_VERSION_MAJOR >= 11
    add("premultiplied", bgra, small + "bicubic", SET(c.premultiplied = 1), {},
        [](AVFrame &frame) { frame.alpha_mode = AVALPHA_MODE_PREMULTIPLIED; });
#endif
}

void add_color()
{
    for (const auto &named : {std::pair{"bt601", PIXFUSE_MATRIX_BT601},
                              {"fcc", PIXFUSE_MATRIX_FCC},
                              {"smpte240m", PIXFUSE_MATRIX_SMPTE240M},
                              {"bt2020", PIXFUSE_MATRIX_BT2020_NCL},
                              {"bt2020c", PIXFUSE_MATRIX_BT2020_CL},
                              {"ycgco", PIXFUSE_MATRIX_YCGCO}})
        add(named.first, bgra, std::string("scale_cuda=format=p010:out_color_matrix=") + named.first,
            SET(c.dst.matrix = named.second));
    add("in_color_matrix", nv12, "scale_cuda=format=bgra:in_color_matrix=bt709",
        SET(c.src.matrix = PIXFUSE_MATRIX_BT709), {}, [](AVFrame &frame) { frame.colorspace = AVCOL_SPC_ICTCP; });
    add("in_range", nv12, "scale_cuda=format=bgra:in_range=pc", SET(c.src.range = PIXFUSE_RANGE_FULL));
    add("out_range", nv12, "scale_cuda=out_range=full", SET(c.dst.range = PIXFUSE_RANGE_FULL));

    for (const auto &named : {std::pair{"center", PIXFUSE_CHROMA_CENTER},
                              {"topleft", PIXFUSE_CHROMA_TOPLEFT},
                              {"top", PIXFUSE_CHROMA_TOP},
                              {"bottomleft", PIXFUSE_CHROMA_BOTTOMLEFT},
                              {"bottom", PIXFUSE_CHROMA_BOTTOM}})
        add(named.first, nv12, std::string("scale_cuda=out_chroma_loc=") + named.first,
            SET(c.dst.chroma_loc = named.second));
    add("in_chroma_loc", nv12, "scale_cuda=format=bgra:in_chroma_loc=top", SET(c.src.chroma_loc = PIXFUSE_CHROMA_TOP));

    for (const auto &named : {std::pair{"srgb", PIXFUSE_TRANSFER_SRGB},
                              {"gamma22", PIXFUSE_TRANSFER_GAMMA22},
                              {"gamma28", PIXFUSE_TRANSFER_GAMMA28},
                              {"linear", PIXFUSE_TRANSFER_LINEAR},
                              {"smpte2084", PIXFUSE_TRANSFER_PQ},
                              {"arib-std-b67", PIXFUSE_TRANSFER_HLG}})
        add(named.first, p010, std::string("scale_cuda=in_transfer=bt709:out_transfer=") + named.first,
            SET(c.dst.transfer = named.second), SET(c.src.transfer = PIXFUSE_TRANSFER_BT1886));
    for (const auto &named : {std::pair{"bt470bg", PIXFUSE_PRIMARIES_BT601_625},
                              {"smpte170m", PIXFUSE_PRIMARIES_BT601_525},
                              {"smpte431", PIXFUSE_PRIMARIES_DCI_P3},
                              {"smpte432", PIXFUSE_PRIMARIES_DISPLAY_P3}})
        add(named.first, p010, std::string("scale_cuda=in_primaries=bt709:out_primaries=") + named.first,
            SET(c.dst.primaries = named.second), SET(c.src.primaries = PIXFUSE_PRIMARIES_BT709));
}

void add_tone_mapping()
{
    const std::string sdr = "scale_cuda=out_transfer=bt709:out_primaries=bt709:out_color_matrix=bt709";
    const Change mapped = SET(from_hdr10(c), to_bt709(c), c.tonemap = PIXFUSE_TONEMAP_AUTO);
    const Change as_jellyfin = SET(from_hdr10(c), to_bt709(c), c.tonemap_mode = PIXFUSE_TONEMAP_MODE_ITP);

    add("hdr10_tags", p010, sdr, SET(to_bt709(c), c.tonemap = PIXFUSE_TONEMAP_AUTO), from_hdr10, tag_hdr10);
    add("target_peak", p010, "scale_cuda=target_peak=600", SET(c.target_peak = 600), from_hdr10, tag_hdr10);
    for (const auto &named : {std::pair{"hable", PIXFUSE_TONEMAP_HABLE},
                              {"mobius", PIXFUSE_TONEMAP_MOBIUS},
                              {"reinhard", PIXFUSE_TONEMAP_REINHARD},
                              {"bt2446a", PIXFUSE_TONEMAP_BT2446A},
                              {"clip", PIXFUSE_TONEMAP_CLIP}})
        add(named.first, p010, sdr + ":tonemap=" + named.first, SET(c.tonemap = named.second), mapped, tag_hdr10);
    add("peak_option_first", p010, sdr + ":peak=600", SET(c.peak = 600), mapped, hdr10_with(2000, 4000));
    add("peak_of_content_next", p010, sdr, SET(c.peak = 2000), mapped, hdr10_with(2000, 4000));
    add("peak_of_display_last", p010, sdr, SET(c.peak = 4000), mapped, hdr10_with(0, 4000));
    add("peak_of_display_if_the_content's_is_past_pq", p010, sdr, SET(c.peak = 4000), mapped, hdr10_with(65535, 4000));
    add("tonemap_alone", p010, "scale_cuda=tonemap=bt2390", to_bt709, from_hdr10, tag_hdr10);

    add("tonemap_cuda", p010, "tonemap_cuda", SET(to_bt709(c), c.tonemap_mode = PIXFUSE_TONEMAP_MODE_ITP), from_hdr10,
        tag_hdr10);
    add("tonemap_cuda_tradeoff", p010, "tonemap_cuda=tradeoff=enabled", SET(c.tonemap_mode = PIXFUSE_TONEMAP_MODE_LUM),
        as_jellyfin, tag_hdr10);
    add("tonemap_cuda_tuned", p010, "tonemap_cuda=tonemap=gamma:tonemap_mode=rgb:param=2.2:desat=2",
        SET(c.tonemap = PIXFUSE_TONEMAP_GAMMA, c.tonemap_mode = PIXFUSE_TONEMAP_MODE_RGB, c.tonemap_param = 2.2F,
            c.desat = 2),
        as_jellyfin, tag_hdr10);
    add("tonemap_cuda_past_pq", p010, "tonemap_cuda=peak=4000", SET(c.peak = 10000), as_jellyfin, tag_hdr10);
    add("tonemap_cuda_to_rgb", p010, "tonemap_cuda=format=bgra",
        SET(to_bt709(c), c.dst.matrix = PIXFUSE_MATRIX_UNSPECIFIED, c.tonemap_mode = PIXFUSE_TONEMAP_MODE_ITP),
        from_hdr10, tag_hdr10);
    add("tonemap_cuda_options", p010, "tonemap_cuda=format=yuv420p:p=bt2020:m=bt2020:r=pc:tonemap=hable:peak=400",
        SET(c.dst.matrix = c.src.matrix, c.dst.primaries = c.src.primaries, c.dst.range = PIXFUSE_RANGE_FULL,
            c.tonemap = PIXFUSE_TONEMAP_HABLE, c.peak = 4000),
        as_jellyfin, tag_hdr10);
}

void add_values()
{
    const std::string floats = "scale_cuda=format=gbrpf32:";
    add("out_float_range", nv12, floats + "out_float_range=-1|1", SET(c.dst.float_black = -1, c.dst.float_white = 1));
    add("in_float_range", AV_PIX_FMT_GBRPF32, "scale_cuda=format=rgb24:in_float_range=0|2", SET(c.src.float_white = 2));
    add("clamp", nv12, floats + "clamp=1", SET(c.clamp = 1));
    add("mean_and_std", nv12, floats + "mean=0.5|0.25|0:std=1|2|4",
        SET(c.mean[0] = 0.5, c.mean[1] = 0.25, c.std[1] = 2, c.std[2] = 4));
    add("debayer", AV_PIX_FMT_BAYER_GRBG8, "scale_cuda=format=rgb24:debayer=bilinear",
        SET(c.debayer = PIXFUSE_DEBAYER_BILINEAR));
    add("sensor", AV_PIX_FMT_BAYER_RGGB16, "scale_cuda=format=rgb24:bayer_bits=15:black_level=900:wb_gains=2|1|1.5",
        SET(c.bayer_bits = 15, c.black_level = 900, c.wb_gains[0] = 2, c.wb_gains[2] = 1.5), {}, [](AVFrame &frame) {
            for (size_t high = 1; high < frame.buf[0]->size; high += 2)
                frame.buf[0]->data[high] &= 0x7f;
        });
    add("depth", AV_PIX_FMT_GRAY16, "scale_cuda=depth=unpack", SET(c.depth = PIXFUSE_DEPTH_UNPACK));
}

[[maybe_unused]] const bool added = (add_resampling(), add_color(), add_tone_mapping(), add_values(), true);

} // namespace
} // namespace lavfi
