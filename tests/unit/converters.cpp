// The settings that docs/formats.md gives for other converters' functions, against those functions' formulas.
#include "conversion.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <sstream>

using namespace pixfuse::test;

namespace {

using Words = std::vector<std::string>;
using Weights = std::array<std::array<double, 3>, 3>;

// ---- The page ----

// What a cell has between backticks.
Words quoted(const std::string &cell)
{
    Words words;
    std::istringstream parts(cell);
    for (std::string before, word; std::getline(parts, before, '`') && std::getline(parts, word, '`');)
        words.push_back(word);
    return words;
}

// The cells of the first table row that starts with `name`.
Words row_of(const std::string &name)
{
    std::ifstream page("docs/formats.md");
    for (std::string line; std::getline(page, line);) {
        if (!line.starts_with("| `" + name + '`'))
            continue;
        Words cells;
        std::istringstream parts(line.substr(1));
        for (std::string cell; std::getline(parts, cell, '|');)
            cells.push_back(cell);
        return cells;
    }
    fail("docs/formats.md has no row for " + name);
}

void apply_setting(Config &config, const std::string &setting)
{
    static const std::map<std::string, void (*)(Config &)> settings = {
        {"src.range = FULL", [](Config &c) { c.src.range = PIXFUSE_RANGE_FULL; }},
        {"dst.range = FULL", [](Config &c) { c.dst.range = PIXFUSE_RANGE_FULL; }},
        {"dst.range = LIMITED", [](Config &c) { c.dst.range = PIXFUSE_RANGE_LIMITED; }},
        {"dst.matrix = BT601", [](Config &c) { c.dst.matrix = PIXFUSE_MATRIX_BT601; }},
        {"dst.chroma_loc = CENTER", [](Config &c) { c.dst.chroma_loc = PIXFUSE_CHROMA_CENTER; }},
        {"src.float_white = 255", [](Config &c) { c.src.float_white = 255; }},
        {"dst.float_white = 255", [](Config &c) { c.dst.float_white = 255; }},
        {"interp = NEAREST", [](Config &c) { c.interp = PIXFUSE_INTERP_NEAREST; }},
        {"dither = NONE", [](Config &c) { c.dither = PIXFUSE_DITHER_NONE; }},
        {"debayer = BILINEAR", [](Config &c) { c.debayer = PIXFUSE_DEBAYER_BILINEAR; }},
        {"depth = PACK", [](Config &c) { c.depth = PIXFUSE_DEPTH_PACK; }},
        {"clamp = 1", [](Config &c) { c.clamp = 1; }},
    };
    check(settings.contains(setting), "docs/formats.md has the unknown setting " + setting);
    settings.at(setting)(config);
}

// ---- The originals. Each gives a sample of its output, in codes ----

using Original = std::function<double(const Picture &src, int c, int x, int y)>;

// Which source pixels an original's samples come from, where no setting has the same.
enum class Detail { all, flat_blocks, flat_columns };

double copy(const Picture &src, int c, int x, int y)
{
    return src.get(src.layout.components[c].exists() ? c : 0, x, y);
}

double weighted(const std::array<double, 3> &weights, const std::array<double, 3> &values)
{
    return weights[0] * values[0] + weights[1] * values[1] + weights[2] * values[2];
}

// Y, U and V less their offsets, with chroma repeated. `black` is in 8-bit codes.
std::array<double, 3> yuv_at(const Picture &src, int x, int y, double black)
{
    const double unit = 1 << (src.layout.bits - 8);
    const auto chroma = [&](int c) { return src.get(c, x / src.layout.sub_x, y / src.layout.sub_y) - 128 * unit; };
    return {src.get(0, x, y) - black * unit, chroma(1), chroma(2)};
}

std::array<double, 3> mean_rgb(const Picture &src, int x, int y, int columns = 1, int rows = 1)
{
    std::array<double, 3> mean{};
    for (int c = 0; c < 3; ++c)
        for (int i = 0; i < columns * rows; ++i)
            mean[c] += src.get(c, x + i % columns, y + i / columns) / (columns * rows);
    return mean;
}

double clamp8(double value) { return std::clamp(value, 0.0, 255.0); }

// It drops all but 8 bits of the input, and truncates luma's part and chroma's apart.
double stitchem_to_rgb(const Picture &src, int c, int x, int y)
{
    constexpr Weights thousandths{{{0, 0, 1596}, {0, -391, -813}, {0, 2018, 0}}};
    std::array<double, 3> yuv = yuv_at(src, x, y, 16);
    for (double &value : yuv)
        value = std::floor(std::ldexp(value, 8 - src.layout.bits));
    return clamp8(std::trunc(1164 * yuv[0] / 1000) + std::trunc(weighted(thousandths[c], yuv) / 1000));
}

// Chroma is the mean of `columns` by `rows` rounded 8-bit values, from the corner of its block.
Original stitchem_to_yuv(int columns, int rows, int bits = 8)
{
    return [=](const Picture &src, int c, int x, int y) {
        constexpr Weights weights{{{66, 129, 25}, {-38, -74, 112}, {112, -94, -18}}};
        const auto code = [&](int i, int j) {
            return std::ldexp(std::floor(weighted(weights[c], mean_rgb(src, i, j)) / 256 + 0.5) + (c ? 128 : 16),
                              bits - 8);
        };
        if (c == 0)
            return code(x, y);
        double sum = 0;
        for (int i = 0; i < columns * rows; ++i)
            sum += code(2 * x + i % columns, rows * y + i / columns);
        return std::floor(sum / (columns * rows));
    };
}

double stitchem_rgb210(const Picture &src, int c, int x, int y)
{
    const std::uint32_t field = src.layout.word(src.host, {0, 4, 0, 0}, x, y) >> 10 * c & 1023;
    return clamp8(field < 512 ? field : field - 1024.0);
}

// The truncated mean of the sites of that colour in the 3x3 square, which mirrors at the edges.
double stitchem_bayer(const Picture &src, int c, int x, int y)
{
    const auto has_colour = [&](int i, int j) { return src.layout.name[6 + j % 2 * 2 + i % 2] == "rgb"[c]; };
    const auto mirror = [](int at, int size) { return size - 1 - std::abs(size - 1 - std::abs(at)); };
    if (has_colour(x, y))
        return src.get(0, x, y);
    double sum = 0;
    int count = 0;
    for (int n = 0; n < 9; ++n)
        if (const int i = mirror(x + n % 3 - 1, src.desc.width), j = mirror(y + n / 3 - 1, src.desc.height);
            has_colour(i, j))
            sum += src.get(0, i, j), ++count;
    return std::floor(sum / count);
}

double stitchem_gray16(const Picture &src, int, int x, int y)
{
    return std::round(static_cast<float>(src.get(0, x, y)) * 1000.0F);
}

double stitchem_depth(const Picture &src, int c, int x, int y)
{
    const auto millimetres = [&](int i, int j) { return std::lrint(static_cast<float>(src.get(0, i, j)) * 1000.0F); };
    if (c == 0)
        return static_cast<double>(millimetres(x, y) >> 8);
    double sum = 0;
    for (int i = 0; i < 4; ++i)
        sum += 255.5 -
               std::abs(255.5 - static_cast<double>((millimetres(2 * x + i % 2, 2 * y + i / 2) + (c - 1) * 384) % 512));
    return std::floor(sum / 4 + 0.5);
}

constexpr Weights jetson_planar{{{1, 0, 1.402}, {1, -0.344, -0.714}, {1, 1.772, 0}}};
constexpr Weights jetson_packed{{{1, 0, 1.4065}, {1, -0.3455, -0.7169}, {1, 1.779, 0}}};

Original jetson_to_rgb(const Weights &weights, double gain = 1)
{
    return [=](const Picture &src, int c, int x, int y) {
        return clamp8(gain * weighted(weights[c], yuv_at(src, x, y, 0)));
    };
}

// Chroma comes from the last pixel of its block.
double jetson_to_yuv(const Picture &src, int c, int x, int y)
{
    constexpr Weights hundredths{{{30, 59, 11}, {-17, -33, 50}, {50, -42, -8}}};
    std::array<double, 3> rgb = c ? mean_rgb(src, 2 * x + 1, 2 * y + 1) : mean_rgb(src, x, y);
    std::ranges::transform(rgb, rgb.begin(), [](double value) { return std::floor(value); });
    return weighted(hundredths[c], rgb) / 100 + (c ? 128 : 0);
}

double jetson_to_gray(const Picture &src, int, int x, int y)
{
    return weighted({0.2989, 0.587, 0.114}, mean_rgb(src, x, y));
}

// The SDK's weights of red and blue, by the end of a ColorSpaceStandard's name.
struct Standard {
    const char *name;
    double red, blue;
};

constexpr Standard standards[] = {{"BT709", 0.2126, 0.0722},  {"FCC", 0.30, 0.11},         {"BT470", 0.299, 0.114},
                                  {"BT601", 0.299, 0.114},    {"SMPTE240M", 0.212, 0.087}, {"BT2020", 0.2627, 0.0593},
                                  {"BT2020C", 0.2627, 0.0593}};

// It truncates at the source's depth, and shifts to the output's.
Original sdk_to_rgb(Standard k, bool full, int bits)
{
    return [=](const Picture &src, int c, int x, int y) {
        const auto [luma, u, v] = yuv_at(src, x, y, full ? 0 : 16);
        const double red = 2 * (1 - k.red) * v;
        const double blue = 2 * (1 - k.blue) * u;
        const double differences[] = {red, -(k.red * red + k.blue * blue) / (1 - k.red - k.blue), blue};
        const double code = full ? luma + differences[c] : luma * 255 / 219 + differences[c] * 255 / 224;
        return std::ldexp(std::floor(std::clamp<double>(code, 0, src.layout.max_code())), bits - src.layout.bits);
    };
}

Original sdk_to_yuv(Standard k, bool full)
{
    return [=](const Picture &src, int c, int x, int y) {
        const std::array<double, 3> rgb = c ? mean_rgb(src, 2 * x, 2 * y, 2, 2) : mean_rgb(src, x, y);
        const double luma = weighted({k.red, 1 - k.red - k.blue, k.blue}, rgb);
        if (c == 0)
            return full ? luma : 4096 + luma * 219 / 255;
        const double difference = c == 1 ? (rgb[2] - luma) / (1 - k.blue) : (rgb[0] - luma) / (1 - k.red);
        return 32768 + difference / 2 * (full ? 1 : 224.0 / 255);
    };
}

// ---- The comparison ----

// One configuration for each pair of formats in a row of function, from, to, settings and distance.
Configs configs_of(const Words &row)
{
    Configs configs;
    for (const std::string &from : quoted(row.at(1)))
        for (const std::string &to : quoted(row.at(2))) {
            Config &config = configs.emplace_back(make({from, to}, 32, 16));
            config.dither = PIXFUSE_DITHER_AUTO;
            for (const std::string &setting : quoted(row.at(3)))
                apply_setting(config, setting);
        }
    return configs;
}

void compare(const Config &config, const Words &row, const Original &original, Detail detail = Detail::all)
{
    Picture src(config.src);
    if (detail == Detail::flat_blocks)
        src.paint([&](int c, int x, int y) { return src.get(c, x & ~1, y & ~1); });
    if (detail == Detail::flat_columns)
        src.paint([&](int c, int x, int y) { return src.get(c, x, c ? 0 : y); });
    const Picture dst = convert(config, src);
    // The page counts in 8-bit codes.
    const double unit = dst.layout.is_float() || config.depth ? 1 : 1 << (dst.layout.bits - 8);
    double worst = 0;
    dst.each([&](int c, int x, int y) {
        if (c == pixfuse::reference::alpha)
            return;
        const double code = original(src, c, x, y);
        worst = std::max(worst, std::abs(dst.get(c, x, y) - (dst.layout.is_float() ? code : std::floor(code))) / unit);
    });
    check_near(worst, 0, std::stod(row.at(4)) + 1e-4, "the distance from" + row[0] + "in " + show(config));
}

void check_row(const std::string &name, const Original &original, Detail detail = Detail::all)
{
    const Words row = row_of(name);
    for (const Config &config : affordable(configs_of(row), 2))
        compare(config, row, original, detail);
}

pixfuse_matrix matrix_for(const Standard &standard)
{
    const std::map<std::string, pixfuse_matrix> matrices = {{"BT601", PIXFUSE_MATRIX_BT601},
                                                            {"BT709", PIXFUSE_MATRIX_BT709},
                                                            {"FCC", PIXFUSE_MATRIX_FCC},
                                                            {"SMPTE240M", PIXFUSE_MATRIX_SMPTE240M},
                                                            {"BT2020_NCL", PIXFUSE_MATRIX_BT2020_NCL}};
    return matrices.at(quoted(row_of("ColorSpaceStandard_" + std::string(standard.name)).at(1)).at(0));
}

} // namespace

TEST(converters, stitchem)
{
    for (const char *name : {"convertRGBToRGBA", "convertGrayscale", "convertYUV420ToMono", "unpackRGB", "unpackF32C1"})
        check_row(name, copy);
    check_row("convertRGB210ToRGBA", stitchem_rgb210);
    check_row("convertBayerRGGBToRGBA", stitchem_bayer);
    check_row("convertUYVYToRGBA", stitchem_to_rgb);
    check_row("convertYUV422P10ToRGBA", stitchem_to_rgb);
    check_row("unpackGrayscale", stitchem_to_yuv(1, 1));
    check_row("unpackYV12", stitchem_to_yuv(2, 2));
    check_row("unpackYUY2", stitchem_to_yuv(1, 1), Detail::flat_blocks);
    check_row("unpackYUV422P10", stitchem_to_yuv(2, 1, 10));
    check_row("unpackGrayscale16", stitchem_gray16);
    check_row("unpackDepth", stitchem_depth);
}

TEST(converters, video_codec_sdk)
{
    for (const char *name : {"Nv12ToColor24", "Nv12ToColor64", "Bgra64ToP016"}) {
        const Words row = row_of(name);
        for (Config config : affordable(configs_of(row), 2))
            for (const Standard &standard : standards)
                for (const bool full : {false, true}) {
                    const pixfuse::reference::Layout &out = pixfuse::reference::layout(config.dst.format);
                    pixfuse_desc &yuv = out.is_rgb() ? config.src : config.dst;
                    yuv.matrix = matrix_for(standard);
                    yuv.range = full ? PIXFUSE_RANGE_FULL : PIXFUSE_RANGE_LIMITED;
                    compare(config, row,
                            out.is_rgb() ? sdk_to_rgb(standard, full, out.bits) : sdk_to_yuv(standard, full));
                }
    }
}

TEST(converters, jetson_utils)
{
    check_row("cudaRGB8To…", copy);
    check_row("cudaGray8To…", copy);
    check_row("cudaRGB8ToGray8", jetson_to_gray);
    check_row("cudaNV12ToRGB", jetson_to_rgb(jetson_planar, 255.0 / 256), Detail::flat_columns);
    check_row("cudaI420To…", jetson_to_rgb(jetson_planar));
    check_row("cudaYUYVTo…", jetson_to_rgb(jetson_packed));
    check_row("cudaRGBToI420", jetson_to_yuv, Detail::flat_blocks);
}
