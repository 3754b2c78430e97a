// Infinities, NaN, denormals and huge floats: what they become, and that every chip gives the same bytes for them.
#include "conversion.hpp"

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>

using namespace pixfuse::test;

namespace {

// Made on the emulator, by GEN=1 scripts/test 'unit non_finite.every_case_is_pinned'
constexpr const char *pinned_path = "tests/unit/non-finite.txt";

void set_light(pixfuse_desc &desc, pixfuse_transfer transfer, pixfuse_primaries primaries)
{
    desc.transfer = transfer, desc.primaries = primaries;
}

template <pixfuse_transfer From, pixfuse_transfer To, pixfuse_primaries Primaries = PIXFUSE_PRIMARIES_BT709>
void from_bt2020(Config &config)
{
    set_light(config.src, From, PIXFUSE_PRIMARIES_BT2020);
    set_light(config.dst, To, Primaries);
}

struct Variant {
    const char *name;
    void (*apply)(Config &);
};

constexpr Variant stages[] = {
    {"plain", [](Config &) {}},
    {"clamp", [](Config &c) { c.clamp = 1, c.dither = PIXFUSE_DITHER_AUTO; }},
    {"mean_and_std", [](Config &c) { c.mean[0] = 0.485F, c.std[0] = 0.229F, c.std[2] = -1e6F; }},
    {"inverted_range", [](Config &c) { c.src.float_black = 255, c.src.float_white = -1; }},
    {"premultiplied", [](Config &c) { c.premultiplied = 1; }},
    {"linear_light", [](Config &c) { c.linear_light = 1, c.src.transfer = PIXFUSE_TRANSFER_SRGB; }},
    {"primaries", from_bt2020<PIXFUSE_TRANSFER_BT1886, PIXFUSE_TRANSFER_BT1886>},
    {"linear_to_srgb", from_bt2020<PIXFUSE_TRANSFER_LINEAR, PIXFUSE_TRANSFER_SRGB>},
    {"linear_to_linear", from_bt2020<PIXFUSE_TRANSFER_LINEAR, PIXFUSE_TRANSFER_LINEAR>},
    {"linear_to_hlg", from_bt2020<PIXFUSE_TRANSFER_LINEAR, PIXFUSE_TRANSFER_HLG, PIXFUSE_PRIMARIES_BT2020>},
    {"linear_to_xvycc", from_bt2020<PIXFUSE_TRANSFER_LINEAR, PIXFUSE_TRANSFER_XVYCC>},
    {"linear_tone_mapped", [](Config &c) { c = hdr_to_sdr(c, PIXFUSE_TONEMAP_HABLE, 4000, PIXFUSE_TRANSFER_LINEAR); }},
    {"pq_to_sdr", from_bt2020<PIXFUSE_TRANSFER_PQ, PIXFUSE_TRANSFER_BT1886>},
    {"hlg_to_log", from_bt2020<PIXFUSE_TRANSFER_HLG, PIXFUSE_TRANSFER_LOG100>},
};

constexpr Variant geometries[] = {
    {"same", [](Config &) {}},
    {"bicubic", [](Config &c) { c.dst.width = 101, c.dst.height = 17; }},
    // Its sums are long enough to be compensated.
    {"area", [](Config &c) { c.dst.width = 2, c.interp = PIXFUSE_INTERP_AREA; }},
};

constexpr Pair pairs[] = {{"rgbaf32", "gbrapf32"}, {"gbrapf32", "rgbaf16"},    {"rgbaf16", "rgbaf32"},
                          {"gbrpf32", "nv12"},     {"gbrapf16", "yuva444p10"}, {"rgbaf32", "rgba64"},
                          {"grayf16", "rgbf16"}};

using Cases = std::map<std::string, Config>;

void add_case(Cases &cases, const std::string &stage, Pair pair, const Variant &geometry, void (*apply)(Config &))
{
    Config config = make(pair, 157, 24);
    config.aligned = 1;
    geometry.apply(config);
    apply(config);
    cases[stage + '/' + std::string(pair.from) + '-' + std::string(pair.to) + '/' + geometry.name] = config;
}

Cases cases_of(const Variant &stage)
{
    Cases cases;
    for (const Pair pair : pairs)
        for (const Variant &geometry : geometries)
            add_case(cases, stage.name, pair, geometry, stage.apply);
    return cases;
}

// Stages that only some formats have, and the kernel that only large pictures take.
Cases other_cases()
{
    Cases cases;
    for (const Variant &geometry : geometries) {
        for (const Pair pair : {Pair{"grayf32", "gray16"}, {"grayf32", "yuv420p"}, {"grayf16", "gray16"}})
            add_case(cases, "depth", pair, geometry, [](Config &c) { c.depth = PIXFUSE_DEPTH_PACK; });
        for (const Pair pair : {Pair{"gbrpf32", "p010"}, {"gbrpf16", "grayf32"}})
            add_case(cases, "bt2020c", pair, geometry, [](Config &c) { c.dst.matrix = PIXFUSE_MATRIX_BT2020_CL; });
        for (const Pair pair : {Pair{"surface_f32", "surface_f32"}, {"rgbf32", "grayf32"}, {"grayf32", "gray10"}})
            add_case(cases, "flipped", pair, geometry, [](Config &c) { c.hflip = 1; });
    }
    for (const Pair pair : pairs)
        add_case(cases, "column", pair, geometries[1], [](Config &) {});
    return cases;
}

// A value's bits as a float and as a half.
struct Special {
    std::uint32_t single, half;
};

constexpr Special specials[] = {
    {0x00000001, 0x0001}, {0x807fffff, 0x83ff}, // denormals
    {0x00800000, 0x0400}, {0x0c800000, 0x0401}, // small normals, whose products underflow
    {0x00000000, 0x0000}, {0x80000000, 0x8000}, // zeros
    {0x7f7fffff, 0x7bff}, {0xff7fffff, 0xfbff}, // the largest
    {0x4b7fffff, 0x7800}, {0x7e800000, 0x5c00}, // just short of counting as infinite, and too large to invert
    {0x7f800000, 0x7c00}, {0xff800000, 0xfc00}, // infinities
    {0x7fc00000, 0x7e00}, {0xffc12345, 0xfe01}, // quiet NaNs
    {0x7f800001, 0x7c01}, {0xffa00000, 0xfd00}, // signalling NaNs
};
constexpr int tiny_specials = 6;

// Four bands of rows: only tiny values, a patch of each special, specials far apart, and specials in a third of the
// samples. It does not follow --seed, but the padding does, and must have no effect.
Picture special_picture(const pixfuse_desc &desc)
{
    constexpr int count = std::size(specials);
    Random random(1);
    Picture picture(desc);
    const pixfuse::reference::Layout &layout = picture.layout;
    picture.each([&](int c, int x, int y) {
        layout.set(picture.host, c, x, y, random.between(256, 768) / 1024.0);
        const int band = y * 4 / desc.height;
        if (band >= 2 && !random.one_in(band == 2 ? 200 : 3))
            return;
        const int index = band == 1 ? x * count / desc.width : random.between(0, (band ? count : tiny_specials) - 1);
        const std::uint32_t bits = layout.bits == 32 ? specials[index].single : specials[index].half;
        const pixfuse::reference::Component &at = layout.components[c];
        char *row = static_cast<char *>(picture.host.data[at.plane]) + y * picture.host.pitch[at.plane];
        std::memcpy(row + x * at.step + at.offset, &bits, layout.word_bytes);
    });
    picture.upload();
    return picture;
}

// FNV-1a of the output.
std::uint64_t checksum(const std::string &name, const Config &config)
{
    std::optional<pixfuse::Context> own;
    if (name.starts_with("column"))
        own = context_with("PIXFUSE_PREFER_COLUMN", "1");
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char byte : convert(config, special_picture(config.src), own ? own->get() : context()).bytes())
        hash = (hash ^ byte) * 0x100000001b3;
    return hash;
}

std::map<std::string, std::uint64_t> pinned()
{
    std::ifstream file(pinned_path);
    check(file.is_open(), std::string(pinned_path) + " is not there: run from the top of the source tree");
    std::map<std::string, std::uint64_t> checksums;
    std::string name;
    for (std::uint64_t value = 0; file >> name >> std::hex >> value;)
        checksums[name] = value;
    return checksums;
}

void check_pinned(const Cases &cases)
{
    std::map<std::string, std::uint64_t> wanted = pinned();
    std::string different;
    for (const auto &[name, config] : cases)
        if (checksum(name, config) != wanted[name])
            different += ' ' + name;
    check(different.empty(), "these differ from " + std::string(pinned_path) + ':' + different);
}

bool add_pinned() noexcept
{
    for (const Variant &stage : stages)
        add_test("non_finite.pinned_" + std::string(stage.name), [&stage] { check_pinned(cases_of(stage)); });
    return add_test("non_finite.pinned_others", [] { check_pinned(other_cases()); });
}
[[maybe_unused]] const bool added_pinned = add_pinned();

} // namespace

TEST(non_finite, every_case_is_pinned)
{
    Cases cases = other_cases();
    for (const Variant &stage : stages)
        cases.merge(cases_of(stage));
    if (const char *generate = std::getenv("GEN"); generate && generate == std::string("1") && on_emulator()) {
        std::ofstream file(pinned_path);
        for (const auto &[name, config] : cases)
            file << name << ' ' << std::hex << checksum(name, config) << '\n';
    }
    CHECK_EQ(pinned().size(), cases.size());
}

TEST(non_finite, infinity_is_white_and_nan_is_black)
{
    Configs configs;
    for (const Pair pair : {Pair{"gbrpf32", "rgb24"},
                            {"rgbaf16", "rgba64"},
                            {"rgbf32", "nv12"},
                            {"gbrpf16", "yuv444p10"},
                            {"grayf32", "gbrp10"}})
        for (const pixfuse_transfer transfer :
             {PIXFUSE_TRANSFER_UNSPECIFIED, PIXFUSE_TRANSFER_LINEAR, PIXFUSE_TRANSFER_PQ})
            for (const pixfuse_primaries primaries : {PIXFUSE_PRIMARIES_BT709, PIXFUSE_PRIMARIES_BT2020})
                for (const int width : {9, 14}) {
                    Config &config = configs.emplace_back(make(pair, 9, 4, width, 4));
                    set_light(config.src, transfer, primaries);
                    set_light(config.dst, PIXFUSE_TRANSFER_BT1886, PIXFUSE_PRIMARIES_BT709);
                    config.linear_light = rng().one_in(2);
                }
    for (const Config &config : affordable(configs, 10))
        for (const double value : {INFINITY, 3e38F, -INFINITY, -3e38F, NAN, -NAN}) {
            const Picture dst = convert(config, flat(config.src, {value, value, value, INFINITY}));
            const double unit = (dst.layout.max_code() + 1) / 256.0;
            const double level =
                dst.layout.is_rgb() ? (value > 0) * dst.layout.max_code() : (value > 0 ? 235 : 16) * unit;
            const double chroma = dst.layout.is_rgb() ? level : 128 * unit;
            check_same(dst, flat(config.dst, {level, chroma, chroma, 1.0 * dst.layout.max_code()}),
                       show(value) + " in " + show(config));
        }
}

TEST(non_finite, each_channel_follows_the_reference)
{
    constexpr double values[] = {INFINITY, -INFINITY, NAN, 1e30, 1e-42, 0.5};
    Configs configs;
    for (const Variant &stage : stages)
        for (const Pair pair : {Pair{"rgbaf32", "gbrap"}, {"rgbaf16", "yuv420p10"}})
            stage.apply(configs.emplace_back(make(pair, 36, 6)));
    for (const Config &config : affordable(configs, 8)) {
        Picture src(config.src);
        src.paint([&](int c, int x, int y) { return values[std::array{x % 6, x / 6, y, (x + y) % 6}[c]]; });
        verify(config, src);
    }
}

TEST(non_finite, infinite_light_stays_brighter_than_any_half)
{
    Config config = make({"rgbaf16", "gbrpf32"}, 4, 2);
    from_bt2020<PIXFUSE_TRANSFER_LINEAR, PIXFUSE_TRANSFER_LINEAR>(config);
    check_same(convert(config, flat(config.src, {INFINITY, INFINITY, INFINITY, 1})),
               flat(config.dst, {0x1p24, 0x1p24, 0x1p24}), show(config));
}

// Depth maps and tensors mark their holes with them.
TEST(non_finite, floats_keep_them_where_nothing_limits_the_output)
{
    for (const Pair pair : {Pair{"grayf32", "grayf32"}, {"grayf32", "rgbf16"}, {"gbrpf16", "rgbf32"}})
        for (const double value : {INFINITY, -INFINITY, NAN}) {
            const Config config = with_interp(make(pair, 9, 4, 14, 4), PIXFUSE_INTERP_BILINEAR);
            const Picture dst = convert(config, flat(config.src, {value, value, value}));
            dst.each([&](int c, int x, int y) {
                check(std::isnan(value) ? std::isnan(dst.get(c, x, y)) : dst.get(c, x, y) == value, show(config));
            });
        }
}
