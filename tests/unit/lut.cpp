// LUTs, and the .cube files that hold them.
#include "grading.hpp"

#include <cmath>

using namespace pixfuse::test;
namespace reference = pixfuse::reference;

namespace {

using Lut = std::unique_ptr<pixfuse_lut, decltype(&pixfuse_lut_destroy)>;

Lut load(const std::string &text)
{
    pixfuse_lut *lut = nullptr;
    pixfuse::call(pixfuse_lut_create, text.data(), text.size(), &lut);
    return {lut, pixfuse_lut_destroy};
}

// What becomes of one colour.
reference::Colour through(const std::string &text, reference::Colour colour = {0.25, 0.5, 0.75})
{
    const Lut lut = load(text);
    Config config = make({"rgbf32", "rgbf32"}, 1, 1);
    config.lut = lut.get();
    const Picture src = flat(config.src, {colour[0], colour[1], colour[2], 1});
    Picture dst(config.dst);
    pixfuse::call(pixfuse_convert, context(), &config, &src.device, &dst.device, nullptr);
    dst.download();
    return {dst.get(0, 0, 0), dst.get(1, 0, 0), dst.get(2, 0, 0)};
}

std::string refusal_of(const std::string &text)
{
    pixfuse_lut *lut = nullptr;
    pixfuse_error error{};
    const pixfuse_status status = pixfuse_lut_create(text.data(), text.size(), &lut, &error);
    CHECK_EQ(lut == nullptr, status != PIXFUSE_OK);
    pixfuse_lut_destroy(lut);
    return error.message;
}

// It swaps red and blue.
constexpr const char *swap_rows = "0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n";

} // namespace

TEST(lut, each_kind_through_each_kernel)
{
    for (const auto &[size_1d, size_3d] : {std::pair{0, 2}, {0, 33}, {1024, 0}, {64, 17}}) {
        reference::Grading grading{0, 0, nullptr, reference::sample_lut(size_1d, 1), reference::sample_lut(size_3d, 3)};
        if (size_1d && size_3d) {
            grading.lut_1d.low.fill(-0.125);
            grading.lut_3d.high.fill(0.875);
        }
        const Lut lut = load(reference::cube_text(grading));
        for (Config config : affordable(through_each_kernel(), 1)) {
            config.lut = lut.get();
            config.src.transfer = rng().pick({PIXFUSE_TRANSFER_UNSPECIFIED, PIXFUSE_TRANSFER_HLG});
            verify_graded(config, Picture(config.src), grading, "LUT");
        }
    }
}

// Each is a new LUT, perhaps at the last one's address, so this also tries pixfuse_convert's cache.
TEST(lut, files_as_tools_write_them)
{
    const std::string rows = swap_rows;
    const reference::Colour swapped{0.75, 0.5, 0.25};
    CHECK(through("LUT_3D_SIZE 2\n" + rows) == swapped);
    CHECK(through("\xef\xbb\xbf# Resolve\r\nTITLE \"d\xe9j\xe0 #2\"\r\n\r\n lut_3d_size\t2 # small\r" + rows +
                  "\n\n# end") == swapped);
    CHECK(through("LUT_1D_SIZE 2\n+0. -0 .0\n1E0 2e+00 0.5") == (reference::Colour{0.25, 1, 0.375}));
    CHECK(through("DOMAIN_MIN 0 -1 0.5\nDOMAIN_MAX 2 1 1\nLUT_3D_SIZE 2\n" + rows) ==
          (reference::Colour{0.5, 0.75, 0.125}));
    CHECK(through("LUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0.0 0.5\n" + rows) == (reference::Colour{1, 1, 0.5}));
    CHECK(through("LUT_3D_SIZE 2\nLUT_1D_SIZE 2\n0 0 0\n0.5 1 1\n" + rows) == (reference::Colour{0.75, 0.5, 0.125}));
    CHECK_EQ(std::lround(1023 * through("LUT_IN_VIDEO_RANGE\nLUT_3D_SIZE 2\n" + rows, {1, 1, 1})[0]), 940);
    CHECK_EQ(std::lround(876 * through("LUT_OUT_VIDEO_RANGE\nLUT_3D_SIZE 2\n" + rows, {0, 0, 0})[0]), -64);
}

TEST(lut, a_bad_file_is_refused_by_its_line)
{
    using namespace std::string_literals;
    const std::string good = "LUT_3D_SIZE 2\n"s + swap_rows;
    const std::pair<std::string, const char *> cases[] = {
        {"", "not a .cube file"},
        {swap_rows, "line 1: no LUT_3D_SIZE"},
        {"# big\r\nLUT_3D_SIZE 130\r\n", "line 2: the size must be a whole number from 2 to 129"},
        {"LUT_1D_SIZE 1\n", "from 2 to 65536"},
        {"LUT_3D_SIZE 2\nLUT_3D_SIZE 3\n", "line 2: the size has been given"},
        {"LUT_3D_SIZE 129\n0 0 0\n", "line 2: the file ends after 1 of the table's 2146689 rows"},
        {good + "1 1 1\n", "line 10: the table has more rows"},
        {"LUT_3D_SIZE 2\n0 0\n", "line 2: it has too few numbers"},
        {"LUT_3D_SIZE 2\n0 0 0 1\n", "line 2: it has '1' after"},
        {"LUT_3D_SIZE 2\n0,5 0 0\n", "line 2: '0,5' is not a number"},
        {"LUT_3D_SIZE 2\nnan 0 0\n", "line 2: 'nan' is not a number"},
        {"LUT_3D_SIZE 2\n1e999 0 0\n", "line 2: '1e999' is not a number"},
        {"LUT_3D_SIZE 2\n0\xc2\xa0"s + "0 0\n", "'0\\xc2\\xa00' is not a number"},
        {"DOMAIN_MAX 1 0 1\n" + good, "maximum is not above"},
        {"LUT_2D_SIZE 2\n", "line 1: 'LUT_2D_SIZE' is not a keyword"},
        {"\xff\xfeL\0U\0"s, "saved as UTF-8"},
    };
    for (const auto &[text, part] : cases)
        CHECK_CONTAINS(refusal_of(text), part);
}

// ASan watches this in CI.
TEST(lut, fuzzed_files_load_or_name_a_line)
{
    const std::string good =
        std::string("TITLE \"t\"\nLUT_1D_SIZE 2\nLUT_3D_SIZE 2\nDOMAIN_MAX 1 1 1\n0 0 0\n1 1 1\n") + swap_rows;
    int loaded = 0;
    for (int n = 0; n < 20000; n++) {
        std::string text = good;
        for (int edits = rng().between(1, 3); edits > 0; edits--) {
            const std::string piece =
                rng().one_in(2) ? std::string(1, static_cast<char>(rng().between(0, 255)))
                                : rng().pick({"", "-", "+", "e9", "e-99", "\r", "\n", "#", "129", ".", "inf"});
            text.replace(rng().between(0, static_cast<int>(text.size())), rng().between(0, 3), piece);
        }
        const std::string refusal = refusal_of(text);
        check(refusal.empty() || refusal.starts_with("line "), refusal);
        if (refusal.empty() && loaded++ < 100)
            for (const double value : through(text, {-1e30, 0.5, 1e30}))
                check(std::isfinite(value), text);
    }
    CHECK(loaded > 100);
}
