// zimg's float path as an outside witness, of the library and so of the reference.
#include "gamut_edge.hpp"

#include "tests/reference/colour.hpp"
#include "tests/reference/job.hpp"

#include <algorithm>
#include <cmath>

using namespace pixfuse::test;
namespace reference = pixfuse::reference;

#if HAVE_ZIMG
#include <zimg.h>

namespace {

using reference::Job;
using reference::Side;

constexpr int whole_frame = -1;

struct alignas(64) Line {
    float values[16];
};

struct FloatPlane {
    int width = 0, height = 0, lines = 0; // lines to a row
    std::vector<Line> memory;

    FloatPlane() = default;
    FloatPlane(int w, int h) : width(w), height(h), lines(w / 16 + 1), memory(static_cast<std::size_t>(lines) * h) {}
    float &at(int x, int y) { return memory[y * lines + x / 16].values[x % 16]; }
};

zimg_image_format describe(const Side &side, int field)
{
    // H.273's numbers, in the order of our enums.
    constexpr int matrices[] = {2, 0, 6, 1, 4, 7, 9, 10, 8};
    constexpr int transfers[] = {2, 1, 13, 4, 5, 8, 16, 18, 9, 10, 11, 12, 17};
    constexpr int primaries[] = {2, 1, 5, 6, 9, 11, 12, 4, 8, 10, 22};
    zimg_image_format format;
    zimg_image_format_default(&format, ZIMG_API_VERSION);
    format.width = side.width;
    format.height = field == whole_frame ? side.height : side.height / 2;
    format.pixel_type = ZIMG_PIXEL_FLOAT;
    format.subsample_w = side.layout.sub_x / 2;
    format.subsample_h = side.layout.sub_y / 2;
    format.color_family = side.layout.is_rgb() ? ZIMG_COLOR_RGB : ZIMG_COLOR_YUV;
    format.matrix_coefficients = static_cast<zimg_matrix_coefficients_e>(matrices[side.matrix]);
    format.transfer_characteristics = static_cast<zimg_transfer_characteristics_e>(transfers[side.transfer]);
    format.color_primaries = static_cast<zimg_color_primaries_e>(primaries[side.primaries]);
    format.chroma_location = static_cast<zimg_chroma_location_e>(side.chroma_loc - 1);
    format.field_parity = static_cast<zimg_field_parity_e>(field + 1);
    return format;
}

zimg_graph_builder_params parameters(const Job &job)
{
    zimg_graph_builder_params params;
    zimg_graph_builder_params_default(&params, ZIMG_API_VERSION);
    switch (job.config.interp) {
    case PIXFUSE_INTERP_BILINEAR: params.resample_filter = ZIMG_RESIZE_BILINEAR; break;
    case PIXFUSE_INTERP_SPLINE36: params.resample_filter = ZIMG_RESIZE_SPLINE36; break;
    case PIXFUSE_INTERP_LANCZOS: params.resample_filter = ZIMG_RESIZE_LANCZOS; break;
    case PIXFUSE_INTERP_NEAREST: params.resample_filter = ZIMG_RESIZE_POINT; break;
    default: params.filter_param_a = 0, params.filter_param_b = job.config.param;
    }
    if (!job.same_size) {
        params.resample_filter_uv = params.resample_filter;
        params.filter_param_a_uv = params.filter_param_a;
        params.filter_param_b_uv = params.filter_param_b;
    }
    params.nominal_peak_luminance = reference::white_nits;
    params.allow_approximate_gamma = 0;
    return params;
}

int frame_row(int y, int field) { return field == whole_frame ? y : 2 * y + field; }

std::array<FloatPlane, 3> run_zimg(const Job &job, const Picture &src, int field)
{
    zimg_image_format from = describe(job.src, field);
    const zimg_image_format to = describe(job.dst, field);
    if (field == whole_frame)
        from.active_region = {job.config.crop_x, job.config.crop_y, job.config.crop_w, job.config.crop_h};
    const zimg_graph_builder_params params = parameters(job);
    const std::shared_ptr<zimg_filter_graph> graph(zimg_filter_graph_build(&from, &to, &params),
                                                   zimg_filter_graph_free);
    check(graph != nullptr, "zimg refuses " + show(job.config));

    std::array<FloatPlane, 3> in, out;
    zimg_image_buffer_const reading{ZIMG_API_VERSION, {}};
    zimg_image_buffer writing{ZIMG_API_VERSION, {}};
    for (int c = 0; c < 3; ++c) {
        in[c] = {job.src.layout.width(c, job.src.width), job.src.layout.height(c, static_cast<int>(from.height))};
        out[c] = {job.dst.layout.width(c, job.dst.width), job.dst.layout.height(c, static_cast<int>(to.height))};
        reference::Rect{0, 0, in[c].width, in[c].height}.each([&](int x, int y) {
            in[c].at(x, y) =
                static_cast<float>((src.get(c, x, frame_row(y, field)) - job.src.zero(c)) / job.src.span(c));
        });
        reading.plane[c] = {in[c].memory.data(), in[c].lines * std::ptrdiff_t{sizeof(Line)}, ZIMG_BUFFER_MAX};
        writing.plane[c] = {out[c].memory.data(), out[c].lines * std::ptrdiff_t{sizeof(Line)}, ZIMG_BUFFER_MAX};
    }
    std::size_t bytes = 0;
    CHECK(zimg_filter_graph_get_tmp_size(graph.get(), &bytes) == ZIMG_ERROR_SUCCESS);
    std::vector<Line> scratch(bytes / sizeof(Line) + 1);
    CHECK(zimg_filter_graph_process(graph.get(), &reading, &writing, scratch.data(), nullptr, nullptr, nullptr,
                                    nullptr) == ZIMG_ERROR_SUCCESS);
    return out;
}

// zimg mirrors at the borders where we clamp, so `margin` samples are left out.
void witness(const Config &config, const Picture &src, int margin, const std::string &label)
{
    const Job job(config);
    const Picture dst = convert(config, src);
    for (const int field : config.interlaced ? std::vector{0, 1} : std::vector{whole_frame}) {
        std::array<FloatPlane, 3> theirs = run_zimg(job, src, field);
        for (int c = 0; c < 3; ++c) {
            const reference::Rect inner{margin, margin, theirs[c].width - 2 * margin, theirs[c].height - 2 * margin};
            CHECK(inner.w > 0 && inner.h > 0);
            double worst = 0;
            inner.each([&](int x, int y) {
                const double code = job.dst.zero(c) + theirs[c].at(x, y) * job.dst.span(c);
                worst = std::max(worst, std::abs(dst.get(c, x, frame_row(y, field)) -
                                                 std::clamp<double>(code, 0, dst.layout.max_code())));
            });
            check_near(worst, 0, 1, "the distance from zimg in component " + std::to_string(c) + " of " + show(config));
            record_worst("distance from zimg, " + label, worst);
        }
    }
}

// Colours that every gamut holds, no brighter than reference white.
Picture gentle_colours(const pixfuse_desc &desc)
{
    Picture picture(desc);
    const reference::Matrix into = reference::change_primaries(PIXFUSE_PRIMARIES_BT709, desc.primaries);
    reference::Rect{0, 0, desc.width, desc.height}.each([&](int x, int y) {
        const double level = std::pow(10, rng().real(-3, 0));
        const reference::Colour light{level * rng().real(0.1, 0.9), level * rng().real(0.1, 0.9),
                                      level * rng().real(0.1, 0.9)};
        const reference::Colour signal = reference::encode(desc.transfer, reference::operator*(into, light));
        for (int c = 0; c < 3; ++c)
            picture.layout.set(picture.host, c, x, y, signal[c] * picture.layout.max_code());
    });
    picture.upload();
    return picture;
}

} // namespace

TEST(zimg, resampling)
{
    Configs configs;
    for (const pixfuse_interp interp :
         {PIXFUSE_INTERP_BILINEAR, PIXFUSE_INTERP_BICUBIC, PIXFUSE_INTERP_LANCZOS, PIXFUSE_INTERP_SPLINE36})
        for (const Pair pair : {Pair{"nv12", "nv12"}, {"p010", "yuv444p10"}, {"rgb24", "gbrp"}, {"yuv422p", "p010"}})
            for (int variant = 0; variant < 5; ++variant) {
                Config &config = configs.emplace_back(with_interp(make(pair, 192, 192, 64, 64), interp));
                if (variant == 1)
                    config.src.width = 50, config.dst.height = 136;
                if (variant == 2)
                    set_crop(config, 10.5, 7.25, 101, 150.5);
                if (variant == 3 && pair.from != "rgb24")
                    config.src.chroma_loc = PIXFUSE_CHROMA_TOPLEFT, config.dst.chroma_loc = PIXFUSE_CHROMA_BOTTOM;
                if (variant == 4)
                    config.interlaced = 1, config.dst.height = 104;
            }
    for (const Config &config : affordable(configs))
        witness(config, Picture(config.src), 10, "resampling");
}

TEST(zimg, matrices)
{
    for (const pixfuse_matrix matrix : {PIXFUSE_MATRIX_BT601, PIXFUSE_MATRIX_BT709, PIXFUSE_MATRIX_FCC,
                                        PIXFUSE_MATRIX_SMPTE240M, PIXFUSE_MATRIX_BT2020_NCL, PIXFUSE_MATRIX_YCGCO}) {
        Config config = make({"p010", "gbrp10"}, 48, 24);
        config.src.matrix = matrix;
        witness(config, Picture(config.src), 2, "matrices");
    }
}

TEST(zimg, transfers_and_primaries)
{
    const auto tag = [](pixfuse_desc &desc, int transfer) {
        desc.transfer = static_cast<pixfuse_transfer>(transfer);
        desc.primaries = static_cast<pixfuse_primaries>(rng().between(PIXFUSE_PRIMARIES_BT709, last_primaries));
        if (desc.transfer == PIXFUSE_TRANSFER_HLG) // BT.2100 defines its OOTF for no others
            desc.primaries = PIXFUSE_PRIMARIES_BT2020;
    };
    Configs configs;
    // zimg 3.0 has neither of the transfers after xvYCC.
    for (int from = PIXFUSE_TRANSFER_BT1886; from <= PIXFUSE_TRANSFER_XVYCC; ++from)
        for (int to = PIXFUSE_TRANSFER_BT1886; to <= PIXFUSE_TRANSFER_XVYCC; ++to)
            for (int i = 0; i < 4; ++i) {
                Config &config = configs.emplace_back(make({"gbrp16", "gbrp10"}, 32, 16));
                tag(config.src, from);
                do
                    tag(config.dst, to);
                while (config.dst.primaries == PIXFUSE_PRIMARIES_EBU3213); // which zimg 3.0 only reads
                config.tonemap = PIXFUSE_TONEMAP_CLIP;
            }
    for (const Config &config : affordable(configs))
        witness(config, gentle_colours(config.src), 0, "transfers and primaries");
}

TEST(zimg, xvycc_outside_bt709)
{
    Config config = make({"gbrp16", "yuv444p10"}, 32, 16);
    config.src.transfer = PIXFUSE_TRANSFER_BT1886, config.src.primaries = PIXFUSE_PRIMARIES_BT2020;
    config.dst.transfer = PIXFUSE_TRANSFER_XVYCC, config.dst.primaries = PIXFUSE_PRIMARIES_BT709;
    Picture wide(config.src);
    wide.paint([](int, int, int) { return rng().between(10000, 55000); });
    witness(config, wide, 0, "xvYCC");

    config.dst.matrix = PIXFUSE_MATRIX_BT709;
    const Picture coded = convert(config, wide);
    std::swap(config.src, config.dst);
    config.dst.format = PIXFUSE_FORMAT_GBRP10;
    config.dst.transfer = PIXFUSE_TRANSFER_PQ;
    witness(config, coded, 0, "xvYCC");
}

// Here zimg is itself more than a code from the standard, so both are held against the reference.
TEST(zimg, is_no_more_exact_at_the_edge_of_the_gamut)
{
    for (const char *format : {"yuv444p16", "gbrp16"}) {
        Config config = narrowing(format, PIXFUSE_TRANSFER_PQ, PIXFUSE_TRANSFER_BT1886, 256);
        config.tonemap = PIXFUSE_TONEMAP_CLIP;
        const Picture src = edge_colours(config.src, 0.99);
        const Picture dst = convert(config, src);
        std::array<FloatPlane, 3> planes = run_zimg(Job(config), src, whole_frame);
        const Paint our_code = [&](int c, int x, int y) { return dst.get(c, x, y); };
        const Paint their_code = [&](int c, int x, int y) {
            return std::round(std::clamp(planes[c].at(x, y), 0.0F, 1.0F) * 1023);
        };
        const double ours = edge_error(config, src, our_code, true).codes;
        const double theirs = edge_error(config, src, their_code, true).codes;
        check_near(ours, 0, std::max(theirs, 1.0), "the error of " + show(config));
        record_worst("error just inside the gamut, ours", ours);
        record_worst("error just inside the gamut, zimg's", theirs);
    }
}

#else
TEST(zimg, witness) { skip("built without zimg"); }
#endif
