// The format table, and every pair of formats.
#include "conversion.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#if HAVE_LIBAVUTIL
extern "C" {
#include <libavutil/pixdesc.h>
}
#endif

using namespace pixfuse::test;
using pixfuse::reference::Layout;
using pixfuse::reference::layouts;
using pixfuse::reference::Model;

namespace {

std::vector<const Layout *> outputs()
{
    std::vector<const Layout *> all;
    for (const Layout &layout : layouts())
        if (layout.can_be_written())
            all.push_back(&layout);
    return all;
}

// Such a format is another with one more plane, so a sixth of its pairs is enough.
bool has_deep_alpha_plane(const Layout &layout) { return layout.planes() == 4 && layout.word_bytes == 2; }

// A GPU takes one output at the same size and another scaled, which still reaches every reader and writer in both.
void verify_pairs(const Layout &in)
{
    const std::vector<const Layout *> to = outputs();
    const auto rank = static_cast<std::size_t>(&in - layouts().data());
    Configs configs;
    for (std::size_t i = 0; i < to.size(); ++i) {
        const bool sampled = has_deep_alpha_plane(in) || has_deep_alpha_plane(*to[i]);
        if (on_emulator() ? !sampled || rng().one_in(6) : i == (rank + 20) % to.size())
            configs.push_back(make({in.name, to[i]->name}, 67, 9));
        if (on_emulator() ? !sampled || rng().one_in(6) : i == (rank + 45) % to.size())
            configs.push_back(with_interp(make({in.name, to[i]->name}, 53, 11, 35, 15), interps[(rank + i) % 6]));
    }
    verify_all(configs);
}

bool add_pairs() noexcept
{
    for (const Layout &in : layouts())
        add_test("pairs.from_" + std::string(in.name), [&in] { verify_pairs(in); });
    return true;
}
[[maybe_unused]] const bool added_pairs = add_pairs();

bool same_samples(const Layout &a, const Layout &b)
{
    return a.model == b.model && a.sub_x == b.sub_x && a.sub_y == b.sub_y && a.bits == b.bits &&
           a.is_float() == b.is_float() && (!a.is_float() || a.number == b.number);
}

// A row of the table in docs/formats.md.
std::string documented(const Layout &l)
{
    const char *models[] = {"YUV", "gray", "RGB", "Bayer"};
    std::ostringstream row;
    row << "| `" << l.name << "` | " << models[static_cast<int>(l.model)];
    if (l.model == Model::yuv)
        row << (l.sub_y == 2 ? " 4:2:0" : l.sub_x == 2 ? " 4:2:2" : " 4:4:4");
    row << (l.has_alpha() ? ", alpha" : "") << " | " << l.bits << (l.is_float() ? " float" : "") << " | ";
    std::size_t row_bytes[4];
    int rows[4];
    const int planes = pixfuse_format_planes(l.format, 2, 2, row_bytes, rows);
    for (int plane = 0; plane < planes; ++plane)
        row << (plane > 0 ? ", " : "") << row_bytes[plane];
    Config config = make({"nv12", l.name}, 2, 2);
    row << " | " << (pixfuse_config_resolve(&config, nullptr) == PIXFUSE_OK ? "yes" : "no") << " |";
    return row.str();
}

} // namespace

TEST(formats, names_and_planes)
{
    CHECK(!pixfuse_format_name(PIXFUSE_FORMAT_NONE));
    CHECK(!pixfuse_format_name(static_cast<pixfuse_format>(layouts().size() + 1)));
    CHECK(!pixfuse_format_name(static_cast<pixfuse_format>(-1)));
    for (const char *unknown : {"", "le", "nv13", "p010be", "nv12 ", static_cast<const char *>(nullptr)})
        CHECK_EQ(pixfuse_format_from_name(unknown), PIXFUSE_FORMAT_NONE);
    CHECK_EQ(pixfuse_format_from_name("p010le"), PIXFUSE_FORMAT_P010);

    std::size_t row_bytes[4];
    int rows[4];
    for (const Layout &layout : layouts()) {
        const std::string name(layout.name);
        CHECK_EQ(std::string(pixfuse_format_name(layout.format)), name);
        CHECK_EQ(pixfuse_format_from_name(name.c_str()), layout.format);
        for (const int size : {2, 5, PIXFUSE_MAX_SIZE}) {
            check_equal(pixfuse_format_planes(layout.format, size, size, row_bytes, rows), layout.planes(), name);
            for (int plane = 0; plane < layout.planes(); ++plane) {
                check_equal(static_cast<int>(row_bytes[plane]), layout.row_bytes(plane, size), name + "'s row");
                check_equal(rows[plane], layout.rows(plane, size), name + "'s height");
            }
        }
    }
    CHECK_EQ(pixfuse_format_planes(PIXFUSE_FORMAT_NONE, 2, 2, row_bytes, rows), 0);
    for (const int size : {0, -1, PIXFUSE_MAX_SIZE + 1})
        CHECK_EQ(pixfuse_format_planes(PIXFUSE_FORMAT_NV12, size, 2, row_bytes, rows), 0);
}

TEST(formats, docs_list_them_all)
{
    std::ifstream page("docs/formats.md");
    check(page.is_open(), "docs/formats.md is not there: run from the top of the source tree");
    std::string line;
    while (std::getline(page, line) && !line.starts_with("|---")) {
    }
    for (const Layout &layout : layouts()) {
        std::getline(page, line);
        CHECK_EQ(line, documented(layout));
    }
    CHECK(std::getline(page, line) && line.empty());
}

TEST(formats, reference_agrees_with_ffmpeg)
{
#if HAVE_LIBAVUTIL
    int known = 0;
    for (const Layout &l : layouts()) {
        const std::string name(l.name);
        const AVPixFmtDescriptor *theirs = av_pix_fmt_desc_get(av_get_pix_fmt(name.c_str()));
        if (!theirs || l.model == Model::bayer)
            continue;
        ++known;
        check(l.sub_x == 1 << theirs->log2_chroma_w && l.sub_y == 1 << theirs->log2_chroma_h, name + "'s subsampling");
        check(l.has_alpha() == ((theirs->flags & AV_PIX_FMT_FLAG_ALPHA) != 0), name + "'s alpha");
        for (int c = 0; c < theirs->nb_components; ++c) {
            const auto &ours = l.components[c];
            const AVComponentDescriptor &comp = theirs->comp[c];
            check(ours.plane == comp.plane && ours.step == comp.step && l.bits == comp.depth &&
                      ours.offset * 8 + ours.shift == comp.offset * 8 + comp.shift,
                  name + "'s component " + std::to_string(c));
        }
    }
    CHECK(known >= 60);
#else
    skip("built without the option libav");
#endif
}

TEST(formats, a_change_of_layout_loses_nothing)
{
    Configs configs;
    for (const Layout &in : layouts())
        for (const Layout &out : layouts())
            if (out.can_be_written() && same_samples(in, out)) {
                Config &config = configs.emplace_back(make({in.name, out.name}, 51, 7));
                config.dither = PIXFUSE_DITHER_AUTO;
                config.interp = interps[configs.size() % 6];
                if (in.name.starts_with("yuvj") || out.name.starts_with("yuvj"))
                    config.src.range = PIXFUSE_RANGE_FULL;
            }
    for (const Config &config : affordable(configs, 8)) {
        const Picture src(config.src);
        const Picture dst = convert(config, src);
        dst.each([&](int c, int x, int y) {
            if (src.layout.components[c].exists() && dst.get(c, x, y) != src.get(c, x, y))
                check_equal(dst.get(c, x, y), src.get(c, x, y), show(config) + " component " + std::to_string(c));
        });
    }
}

TEST(formats, every_code_survives_a_deeper_format)
{
    for (const Pair pair : {Pair{"nv12", "p016"}, {"gbrp10", "rgb48"}, {"gray16", "grayf32"}, {"rgb24", "rgbaf16"}}) {
        Picture src(make(pair, 256, 256).src);
        src.paint([&](int c, int x, int y) { return (x + 256 * y + 77 * c) & src.layout.max_code(); });
        check_same(convert(make({pair.to, pair.from}, 256, 256), convert(make(pair, 256, 256), src)), src,
                   std::string(pair.from));
    }
}

TEST(formats, rgb210_is_rotated_signed_and_clamped)
{
    const Config config = make({"rgb210", "rgba"}, 2, 1);
    Picture src(config.src);
    // Rotated left by two, 200 is 0x320, 300 is 0x0b1 and -1 is 0x3ff.
    const std::uint32_t words[] = {0x320U | 0x0b1U << 10 | 0x3ffU << 20 | 1U << 31, 0x004U | 1U << 30};
    std::copy_n(words, 2, static_cast<std::uint32_t *>(src.host.data[0]));
    src.upload();
    CHECK(convert(config, src).bytes() == (std::vector<unsigned char>{200, 255, 0, 255, 1, 0, 0, 0}));
}

TEST(formats, rgb210_unrotated_is_signed_and_clamped)
{
    const Config config = make({"rgb210_unrotated", "rgba"}, 2, 1);
    Picture src(config.src);
    // In ten bits -1 is 1023, and -512 is 512.
    const std::uint32_t words[] = {200U | 300U << 10 | 1023U << 20 | 1U << 31, 1U | 511U << 10 | 512U << 20 | 1U << 30};
    std::copy_n(words, 2, static_cast<std::uint32_t *>(src.host.data[0]));
    src.upload();
    CHECK(convert(config, src).bytes() == (std::vector<unsigned char>{200, 255, 0, 255, 1, 255, 0, 0}));
}

TEST(formats, surfaces_scale_crop_and_turn)
{
    Configs configs;
    for (const Pair pair : {Pair{"surface_rgba", "nv12"},
                            {"yuv420p", "surface_rgba"},
                            {"surface_rgba", "surface_rgba"},
                            {"surface_f32", "gray16"},
                            {"gray", "surface_f32"}})
        for (const int rotate : {0, 90})
            for (const int width : {149, 97}) {
                Config &config = configs.emplace_back(make(pair, 152, 151, width, 149));
                config.rotate = rotate;
                set_crop(config, 3, 2, 0, 0);
            }
    verify_all(configs);
}
