// The blend against the reference, and against values worked out by hand.
#include <cmath>

#include "scene.hpp"

namespace pixfuse::test {
namespace {

bool can_take_cursor(const reference::Layout &layout)
{
    return layout.can_be_written() && !layout.is_float() && !layout.is_surface();
}

// Every shape kind at each parity of the middle, the four edges and the four corners.
void check_positions(pixfuse_format format)
{
    for (const pixfuse_cursor_format kind : shape_formats) {
        Cursor cursor(Shape::random(kind, 9, 6));
        Picture picture(picture_of(format, 20 + kind % 2, 16 + kind / 2 % 2), placements[kind % std::size(placements)]);
        for (const int y : {-3, -2, 4, 5, 12, 13})
            for (const int x : {-4, -1, 6, 7, 14, 15}) {
                picture.paint([&](int, int, int) { return rng().between(0, picture.layout.max_code()); });
                CHECK(cursor.check(picture, at(x, y)) > 0);
            }
    }
}

pixfuse_desc random_picture(pixfuse_format format)
{
    pixfuse_desc desc = picture_of(format, rng().between(1, 45), rng().between(1, 33));
    do
        desc.matrix = pixfuse_matrix(rng().between(0, PIXFUSE_MATRIX_YCGCO));
    while (desc.matrix == PIXFUSE_MATRIX_BT2020_CL);
    desc.range = pixfuse_range(rng().between(0, PIXFUSE_RANGE_FULL));
    desc.chroma_loc = pixfuse_chroma_loc(rng().between(0, PIXFUSE_CHROMA_BOTTOM));
    if (rng().one_in(2)) {
        desc.transfer = pixfuse_transfer(rng().between(0, PIXFUSE_TRANSFER_HLG));
        desc.primaries = pixfuse_primaries(rng().between(0, PIXFUSE_PRIMARIES_DISPLAY_P3));
    }
    return desc;
}

pixfuse_cursor_state random_state(const pixfuse_desc &desc)
{
    pixfuse_cursor_state state = at(rng().real(-2, desc.width + 2), rng().real(-2, desc.height + 2));
    state.hot_x = rng().between(0, 8);
    state.hot_y = rng().between(0, 8);
    const double across = rng().pick({1.0, -1.0, 0.5, 1.5, rng().real(0.1, 4)});
    const double down = rng().pick({1.0, -1.0, across, rng().real(0.1, 4)});
    const double angle = rng().pick({0.0, 0.0, M_PI / 2, rng().real(0, 2 * M_PI)});
    const double transform[] = {across * std::cos(angle), -down * std::sin(angle), across * std::sin(angle),
                                down * std::cos(angle)};
    std::copy_n(transform, 4, state.transform);
    state.interp = pixfuse_cursor_interp(rng().between(0, PIXFUSE_CURSOR_BICUBIC));
    state.transparency = float(rng().pick({0.0, rng().real(0, 1)}));
    state.white = float(rng().pick({0, 100, 600}));
    state.keep_colors = rng().one_in(5);
    if (rng().one_in(4)) {
        state.clip_x = rng().between(0, desc.width - 1);
        state.clip_y = rng().between(0, desc.height - 1);
        state.clip_w = rng().between(0, desc.width - state.clip_x);
        state.clip_h = rng().between(0, desc.height - state.clip_y);
    }
    for (pixfuse_cursor_ring &ring : state.rings) {
        if (!rng().one_in(4))
            continue;
        ring = {
            rng().real(-9, 50), rng().real(-9, 40), float(rng().real(0.2, 15)), float(rng().pick({0.0, 0.7, 3.0})), {}};
        for (float &channel : ring.rgba)
            channel = float(rng().real(0, 1));
    }
    return state;
}

// One cursor serves throughout, so that it has to notice each change.
void check_random(pixfuse_format format)
{
    Cursor cursor;
    int covered = 0;
    for (int i = 0; i < 40; i++) {
        if (i % 3 == 1)
            cursor.set(Shape::random(shape_formats[i / 3 % 6], rng().between(1, 19), rng().between(1, 19)));
        const pixfuse_desc desc = random_picture(format);
        Picture picture(desc, placements[rng().between(0, 4)]);
        Picture copy(desc, placements[rng().between(0, 4)]);
        covered += cursor.check(picture, random_state(desc), i % 2 ? &copy : nullptr);
    }
    CHECK(covered > 1000);
}

[[maybe_unused]] const bool added = []() noexcept {
    for (const reference::Layout &layout : reference::layouts()) {
        if (!can_take_cursor(layout))
            continue;
        add_test("cursor.positions." + std::string(layout.name), [&] { check_positions(layout.format); });
        add_test("cursor.random." + std::string(layout.name), [&] { check_random(layout.format); });
    }
    return true;
}();

Picture flat(const pixfuse_desc &desc, std::array<int, 3> codes)
{
    Picture picture(desc);
    picture.paint([&](int c, int, int) { return c < 3 ? codes[c] : 77; });
    return picture;
}

pixfuse_desc hdr(pixfuse_transfer transfer)
{
    pixfuse_desc desc = picture_of(PIXFUSE_FORMAT_P010, 8, 8);
    desc.matrix = PIXFUSE_MATRIX_BT2020_NCL;
    desc.primaries = PIXFUSE_PRIMARIES_BT2020;
    desc.transfer = transfer;
    return desc;
}

const std::array<unsigned char, 4> white{255, 255, 255, 255};

} // namespace

// Rows are wider than one block copies, and end at each kind of remainder.
TEST(cursor, copies_wide_pictures)
{
    Cursor cursor(Shape::random(PIXFUSE_CURSOR_BGRA, 20, 20));
    for (const pixfuse_format format : {PIXFUSE_FORMAT_NV12, PIXFUSE_FORMAT_YUVA420P, PIXFUSE_FORMAT_RGB24})
        for (const Placement placement : placements) {
            const pixfuse_desc desc = picture_of(format, rng().between(1030, 1100), 35);
            Picture picture(desc, placement);
            Picture copy(desc, placement);
            CHECK(cursor.check(picture, at(rng().between(1000, 1025), 9), &copy) > 0);
            CHECK_EQ(cursor.check(picture, at(-50, 9), &copy), 0);
        }
}

TEST(cursor, largest_shape)
{
    Cursor cursor(Shape::random(PIXFUSE_CURSOR_BGRA_PREMUL, 1024, 1024));
    Picture picture(picture_of(PIXFUSE_FORMAT_NV12, 24, 20));
    CHECK(cursor.check(picture, at(-1009.3, -1011.7)) > 200);
    pixfuse_cursor_state state = at(3.5, 1.25);
    state.transform[0] = state.transform[3] = 1.0 / 64;
    CHECK(cursor.check(picture, state) > 300);
}

TEST(cursor, far_corner_of_the_largest_picture)
{
    Cursor cursor(Shape::random(PIXFUSE_CURSOR_RGBA, 5, 5));
    Picture picture(picture_of(PIXFUSE_FORMAT_P010, PIXFUSE_MAX_SIZE, 2));
    pixfuse_cursor_state state = at(PIXFUSE_MAX_SIZE - 3.3, -1.1);
    state.rings[0] = {3.3, 0.1, 2.5, 1, {1, 0.5, 0, 1}};
    state.rings[1] = {PIXFUSE_MAX_SIZE - 9.7, 0.1, 2.5, 0, {1, 1, 1, 1}};
    CHECK(cursor.check(picture, state) > 0);
}

TEST(cursor, shape_pitch_may_be_padded_or_negative)
{
    const Shape wide = Shape::random(PIXFUSE_CURSOR_BGRA, 8, 4);
    Cursor cursor;
    const pixfuse_cursor_shape upside_down{wide.format, 3, 4, &wide.bytes[96], -32, {}};
    CHECK_EQ(pixfuse_cursor_set_shape(cursor, &upside_down, nullptr), PIXFUSE_OK);
    Picture picture = flat(picture_of(PIXFUSE_FORMAT_RGB24, 4, 4), {0, 0, 0});
    cursor.draw(picture, at(0, 0));
    picture.each([&](int c, int x, int y) {
        const unsigned char *texel = &wide.bytes[(3 - y) * 32 + x * 4];
        CHECK_NEAR(picture.get(c, x, y), x < 3 ? texel[2 - c] * texel[3] / 255.0 : 0, 0.5);
    });
}

TEST(cursor, premultiplied_edge_has_no_dark_fringe)
{
    Picture picture = flat(picture_of(PIXFUSE_FORMAT_BGR0, 1, 1), {255, 255, 255});
    Cursor(Shape::flat(PIXFUSE_CURSOR_BGRA_PREMUL, 1, 1, {128, 128, 128, 128})).draw(picture, at(0, 0));
    CHECK_EQ(picture.get(0, 0, 0), 255);
    Cursor(Shape::flat(PIXFUSE_CURSOR_BGRA, 1, 1, {128, 128, 128, 128})).draw(picture, at(0, 0));
    CHECK_EQ(picture.get(0, 0, 0), 191);
    Cursor(Shape::flat(PIXFUSE_CURSOR_BGRA_PREMUL, 1, 1, {255, 255, 255, 10})).draw(picture, at(0, 0));
    CHECK_EQ(picture.get(0, 0, 0), 255);
}

TEST(cursor, monochrome_is_black_white_clear_or_inverted)
{
    Cursor cursor(Shape{PIXFUSE_CURSOR_MONO, 4, 1, {0b0011'0000, 0b0101'0000}});
    for (const int under : {16, 235, 60}) {
        Picture picture = flat(picture_of(PIXFUSE_FORMAT_NV12, 4, 2), {under, 128, 128});
        cursor.draw(picture, at(0, 0));
        const int wanted[] = {16, 235, under, 16 + 235 - under};
        picture.each([&](int c, int x, int y) { CHECK_EQ(picture.get(c, x, y), c ? 128 : y ? under : wanted[x]); });
    }
}

TEST(cursor, xor_is_exact_on_rgb)
{
    Shape shape{PIXFUSE_CURSOR_MASKED_BGRA, 256, 256, {}};
    for (int i = 0; i < 256 * 256; i++)
        for (const int byte : {i / 256, i / 256, i / 256, 255})
            shape.bytes.push_back(byte);
    Picture picture(picture_of(PIXFUSE_FORMAT_RGB0, 256, 256));
    picture.paint([](int, int x, int) { return x; });
    Cursor(shape).draw(picture, at(0, 0));
    picture.each([&](int c, int x, int y) { CHECK_EQ(picture.get(c, x, y), x ^ y); });
}

TEST(cursor, thin_inverting_line_survives_halving)
{
    Cursor cursor(Shape{PIXFUSE_CURSOR_MONO, 1, 8, std::vector<unsigned char>(16, 0x80)});
    for (const double x : {2.0, 2.5}) {
        Picture picture = flat(picture_of(PIXFUSE_FORMAT_GRAY, 6, 4), {0});
        pixfuse_cursor_state state = at(x, 0);
        state.transform[0] = state.transform[3] = 0.5;
        cursor.draw(picture, state);
        CHECK_NEAR(picture.get(0, 1, 2) + picture.get(0, 2, 2) + picture.get(0, 3, 2), 127.5, 1);
    }
}

// Red has V = 240, and one pixel of it is a quarter of a centred block, wherever the cursor starts.
TEST(cursor, chroma_is_on_the_pictures_grid)
{
    pixfuse_desc desc = picture_of(PIXFUSE_FORMAT_NV12, 4, 4);
    desc.chroma_loc = PIXFUSE_CHROMA_CENTER;
    Picture picture = flat(desc, {126, 128, 128});
    Cursor(Shape::flat(PIXFUSE_CURSOR_RGBA, 2, 1, {255, 0, 0, 255})).draw(picture, at(-1, 1));
    CHECK_EQ(picture.get(0, 0, 1), 81);
    CHECK_EQ(picture.get(0, 1, 1), 126);
    CHECK_EQ(picture.get(2, 0, 0), 156);
    CHECK_EQ(picture.get(2, 1, 0), 128);
    CHECK_EQ(picture.get(2, 0, 1), 128);
}

// BT.2408 puts 203 nits at 58% of PQ and 75% of HLG.
TEST(cursor, white_is_203_nits)
{
    Cursor cursor(Shape::flat(PIXFUSE_CURSOR_BGRA, 8, 8, white));
    const auto drawn = [&](pixfuse_transfer transfer, float nits, int keep_colors) {
        Picture picture = flat(hdr(transfer), {64, 512, 512});
        pixfuse_cursor_state state = at(0, 0);
        state.white = nits;
        state.keep_colors = keep_colors;
        cursor.draw(picture, state);
        CHECK_EQ(picture.get(1, 1, 1), 512);
        return picture.get(0, 3, 3);
    };
    CHECK_EQ(drawn(PIXFUSE_TRANSFER_PQ, 0, 0), 573);
    CHECK_EQ(drawn(PIXFUSE_TRANSFER_PQ, 100, 0), 509);
    CHECK_EQ(drawn(PIXFUSE_TRANSFER_PQ, 100, 1), 940);
    CHECK_EQ(drawn(PIXFUSE_TRANSFER_HLG, 0, 0), 721);
}

TEST(cursor, inversion_on_pq_stops_at_white)
{
    Cursor cursor(Shape::flat(PIXFUSE_CURSOR_MASKED_BGRA, 8, 8, white));
    for (const auto &[under, inverted] : {std::pair{64, 573}, {573, 64}, {940, 64}}) {
        Picture picture = flat(hdr(PIXFUSE_TRANSFER_PQ), {under, 512, 512});
        cursor.draw(picture, at(0, 0));
        CHECK_EQ(picture.get(0, 3, 3), inverted);
    }
}

// A short selection for compute-sanitizer.
TEST(sanitizer, cursor)
{
    for (const pixfuse_format format : {PIXFUSE_FORMAT_NV12, PIXFUSE_FORMAT_Y210, PIXFUSE_FORMAT_X2RGB10})
        check_random(format);
}

} // namespace pixfuse::test
