// The logarithmic, extended-gamut and cinema transfers, and XYZ.
#include "conversion.hpp"

#include <cmath>

using namespace pixfuse::test;

namespace {

constexpr pixfuse_transfer extended_transfers[] = {PIXFUSE_TRANSFER_XVYCC, PIXFUSE_TRANSFER_BT1361};

double converted(pixfuse_transfer from, pixfuse_transfer to, double value)
{
    Config config = make({"gbrpf32", "gbrpf32"}, 2, 2);
    config.src.transfer = from;
    config.dst.transfer = to;
    return convert(config, flat(config.src, {value, value, value})).get(0, 0, 0);
}

} // namespace

// Worked out from the formulas of H.273, table 3.
TEST(transfers, known_values)
{
    const struct {
        pixfuse_transfer transfer;
        double light, signal;
    } points[] = {
        {PIXFUSE_TRANSFER_LOG100, 0.01, 0},       {PIXFUSE_TRANSFER_LOG100, 0.1, 0.5},
        {PIXFUSE_TRANSFER_LOG316, 0.1, 0.6},      {PIXFUSE_TRANSFER_LOG316, 1, 1},
        {PIXFUSE_TRANSFER_XVYCC, -0.01, -0.045},  {PIXFUSE_TRANSFER_XVYCC, -1, -1},
        {PIXFUSE_TRANSFER_XVYCC, 1.2, 1.09399},   {PIXFUSE_TRANSFER_BT1361, -0.004, -0.018},
        {PIXFUSE_TRANSFER_BT1361, -0.25, -0.25},  {PIXFUSE_TRANSFER_BT1361, 1.33, 1.15052},
        {PIXFUSE_TRANSFER_SMPTE428, 1, 0.967043}, {PIXFUSE_TRANSFER_SMPTE428, 52.37 / 48, 1},
    };
    for (const auto &[transfer, light, signal] : points) {
        const std::string what = "transfer " + show(transfer) + " at " + show(light);
        check_near(converted(PIXFUSE_TRANSFER_LINEAR, transfer, light), signal, 2e-5, what);
        check_near(converted(transfer, PIXFUSE_TRANSFER_LINEAR, signal), light, 2e-5, what);
    }
}

TEST(transfers, logarithms_keep_their_corner_at_black)
{
    for (const pixfuse_transfer to : {PIXFUSE_TRANSFER_LOG100, PIXFUSE_TRANSFER_LOG316})
        for (const char *format : {"yuv444p", "gbrp10", "gbrpf32"}) {
            Config config = make({"gbrpf32", format}, 64, 32);
            config.src.transfer = PIXFUSE_TRANSFER_LINEAR;
            config.dst.transfer = to;
            Picture src(config.src);
            src.paint([](int, int x, int y) { return (64 * y + x) * 1e-5; });
            verify(config, src);
        }
}

TEST(transfers, extended_gamut_carries_wider_primaries_there_and_back)
{
    for (const pixfuse_transfer transfer : extended_transfers) {
        Config there = make({"gbrpf32", "yuv444p16"}, 32, 16);
        there.src.transfer = PIXFUSE_TRANSFER_LINEAR, there.src.primaries = PIXFUSE_PRIMARIES_DISPLAY_P3;
        there.dst.transfer = transfer, there.dst.primaries = PIXFUSE_PRIMARIES_BT709;
        there.dst.matrix = PIXFUSE_MATRIX_BT709;
        Config back = there;
        std::swap(back.src, back.dst);
        // A channel of zero puts most of these outside BT.709.
        Picture src(there.src);
        src.paint([](int c, int x, int) { return c == x % 3 ? 0 : rng().real(0.05, 0.4); });
        const Picture returned = convert(back, convert(there, src));
        src.each([&](int c, int x, int y) { CHECK_NEAR(returned.get(c, x, y), src.get(c, x, y), 1e-4); });
    }
}

TEST(transfers, extended_gamut_shows_as_bt1886_with_its_own_primaries)
{
    for (const pixfuse_transfer transfer : extended_transfers) {
        Config config = make({"nv12", "rgb24"}, 32, 16);
        config.dst.transfer = PIXFUSE_TRANSFER_BT1886;
        const Picture src(config.src);
        const Picture plain = convert(config, src);
        config.src.transfer = transfer;
        const Picture dst = convert(config, src);
        dst.each([&](int c, int x, int y) { CHECK_NEAR(dst.get(c, x, y), plain.get(c, x, y), 1); });
    }
}

// Its white is that of equal energy, and SMPTE 428 puts 48 nits at code 3960.
TEST(transfers, white_in_cinema_xyz)
{
    Config config = make({"rgb24", "gbrp12"}, 4, 2);
    config.dst.transfer = PIXFUSE_TRANSFER_SMPTE428;
    config.dst.primaries = PIXFUSE_PRIMARIES_XYZ;
    check_same(convert(config, flat(config.src, {255, 255, 255})), flat(config.dst, {3960, 3960, 3960}), show(config));
}
