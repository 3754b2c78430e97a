// What the cursor's C API promises about its costs, its refusals and its failures.
#include <cmath>

#include "scene.hpp"
#include "tests/harness/faults.hpp"

namespace pixfuse::test {
namespace {

struct Draw {
    pixfuse_desc desc;
    pixfuse_cursor_state state;
    pixfuse_planes dst;
    const pixfuse_planes *src = nullptr;
};

void check_refused(const std::function<void(Draw &)> &spoil, const std::string &part,
                   pixfuse_status status = PIXFUSE_ERROR_INVALID)
{
    Picture picture(picture_of(PIXFUSE_FORMAT_NV12, 16, 12));
    const std::vector<unsigned char> before = picture.bytes();
    const Cursor cursor(Shape::random(PIXFUSE_CURSOR_BGRA, 4, 4));
    Draw draw{picture.desc, at(3, 3), picture.device};
    spoil(draw);
    pixfuse_error error{};
    CHECK_EQ(pixfuse_cursor_draw(cursor, &draw.desc, &draw.state, draw.src, &draw.dst, nullptr, &error), status);
    CHECK_CONTAINS(error.message, part);
    picture.download();
    CHECK(picture.bytes() == before);
}

// A whole life: a copy, then a larger shape in place on HDR, which is converted and needs a larger buffer.
struct Life {
    Life()
    {
        hdr.transfer = PIXFUSE_TRANSFER_PQ;
        pixfuse_error error{};
        must(live(error), error);
        output.download();
        right = output.bytes();
    }

    pixfuse_status live(pixfuse_error &error)
    {
        pixfuse_context *owner = nullptr;
        pixfuse_cursor *cursor = nullptr;
        const pixfuse_cursor_state state = at(2, 1);
        const pixfuse_cursor_shape views[] = {small.view(), large.view()};
        const bool failed =
            pixfuse_context_create(nullptr, &owner, &error) || pixfuse_cursor_create(owner, &cursor, &error) ||
            pixfuse_cursor_set_shape(cursor, &views[0], &error) ||
            pixfuse_cursor_draw(cursor, &input.desc, &state, &input.device, &output.device, nullptr, &error) ||
            pixfuse_cursor_set_shape(cursor, &views[1], &error) ||
            pixfuse_cursor_draw(cursor, &hdr, &state, nullptr, &output.device, nullptr, &error);
        pixfuse_cursor_destroy(cursor);
        pixfuse_context_destroy(owner);
        return failed ? error.status : PIXFUSE_OK;
    }

    int fail_in_turn(decltype(fail_each_allocation) *how)
    {
        return how([&](pixfuse_error &error) { return live(error); },
                   [&] {
                       output.download();
                       CHECK(output.bytes() == right);
                   });
    }

    pixfuse_desc hdr = picture_of(PIXFUSE_FORMAT_P010, 16, 12);
    Picture input{hdr}, output{hdr};
    Shape small = Shape::random(PIXFUSE_CURSOR_BGRA, 3, 3), large = Shape::random(PIXFUSE_CURSOR_MONO, 9, 9);
    std::vector<unsigned char> right;
};

} // namespace

TEST(cursor, refuses_bad_draws)
{
    check_refused([](Draw &d) { d.desc.width = 32769; }, "32769");
    check_refused([](Draw &d) { d.desc.chroma_loc = pixfuse_chroma_loc(7); }, "chroma_loc");
    check_refused([](Draw &d) { d.desc.format = PIXFUSE_FORMAT_GBRPF32; }, "gbrpf32", PIXFUSE_ERROR_UNSUPPORTED);
    check_refused([](Draw &d) { d.desc.format = PIXFUSE_FORMAT_BAYER_RGGB8; }, "bayer", PIXFUSE_ERROR_UNSUPPORTED);
    check_refused([](Draw &d) { d.desc.matrix = PIXFUSE_MATRIX_BT2020_CL; }, "bt2020c", PIXFUSE_ERROR_UNSUPPORTED);
    check_refused([](Draw &d) { d.state.x = NAN; }, "nan");
    check_refused([](Draw &d) { d.state.hot_y = 1e300; }, "hotspot");
    check_refused([](Draw &d) { d.state.transform[0] = 1; }, "transform");
    check_refused([](Draw &d) { d.state.transform[1] = d.state.transform[2] = 2000; }, "1024");
    check_refused([](Draw &d) { d.state.interp = pixfuse_cursor_interp(3); }, "interp");
    check_refused([](Draw &d) { d.state.transparency = 1.5; }, "transparency");
    check_refused([](Draw &d) { d.state.white = -1; }, "white");
    check_refused([](Draw &d) { d.state.clip_w = 17; }, "clip");
    check_refused([](Draw &d) { d.state.rings[5] = {0, 0, -1, 0, {1, 1, 1, 1}}; }, "radius -1");
    check_refused([](Draw &d) { d.state.rings[0] = {0, 0, 5, 0, {255, 0, 0, 1}}; }, "255");
    check_refused([](Draw &d) { d.state.reserved[7] = 1; }, "reserved");
    check_refused([](Draw &d) { d.dst.data[1] = nullptr; }, "plane 1 is null");
    check_refused([](Draw &d) { d.dst.pitch[0] = 15; }, "pitch 15");
    check_refused([](Draw &d) { d.src = &d.dst; }, "overlaps");
}

TEST(cursor, keeps_its_shape_when_one_is_refused)
{
    const Shape good = Shape::random(PIXFUSE_CURSOR_RGBA, 4, 4);
    Cursor cursor(good);
    const void *data = good.bytes.data();
    for (const auto &[shape, part] : std::vector<std::pair<pixfuse_cursor_shape, const char *>>{
             {{PIXFUSE_CURSOR_RGBA, 1025, 1, data, 0, {}}, "1025x1"},
             {{PIXFUSE_CURSOR_RGBA, 4, 0, data, 0, {}}, "4x0"},
             {{PIXFUSE_CURSOR_RGBA, 4, 4, nullptr, 0, {}}, "null"},
             {{PIXFUSE_CURSOR_RGBA, 4, 4, data, 15, {}}, "pitch is 15"},
             {{pixfuse_cursor_format(6), 4, 4, data, 0, {}}, "format is 6"}}) {
        pixfuse_error error{};
        CHECK_EQ(pixfuse_cursor_set_shape(cursor, &shape, &error), PIXFUSE_ERROR_INVALID);
        CHECK_CONTAINS(error.message, part);
    }
    Picture picture(picture_of(PIXFUSE_FORMAT_BGRA, 8, 8));
    CHECK(cursor.check(picture, at(1, 1)) > 0);
}

// Extreme values are drawn or refused, and never reach outside the picture.
TEST(cursor, fuzzed_states)
{
    Cursor cursor(Shape::random(PIXFUSE_CURSOR_MASKED_BGRA, 7, 5));
    Picture picture(picture_of(PIXFUSE_FORMAT_NV12, 21, 13), Placement::tight);
    const auto value = [](double usual) {
        return rng().one_in(12)
                   ? rng().pick<double>({0, -1, 1e-300, 0.001, 1000, 32768, 1e9, -3e9, 1e30, INFINITY, NAN})
                   : usual;
    };
    int drawn = 0;
    for (int i = 0; i < 2000; i++) {
        pixfuse_cursor_state state = at(value(5), value(5));
        state.hot_x = value(1);
        for (int k = 0; k < 4; k++)
            state.transform[k] = value(k % 3 == 0);
        state.interp = pixfuse_cursor_interp(i % 3);
        state.rings[0] = {value(3), value(3), float(value(4)), float(value(1)), {1, 1, 1, float(value(1))}};
        const pixfuse_status status =
            pixfuse_cursor_draw(cursor, &picture.desc, &state, nullptr, &picture.device, nullptr, nullptr);
        CHECK(status == PIXFUSE_OK || status == PIXFUSE_ERROR_INVALID);
        drawn += status == PIXFUSE_OK;
    }
    picture.download();
    CHECK(drawn > 500 && drawn < 2000);
}

TEST(cursor, a_steady_draw_is_one_launch)
{
    const pixfuse_desc desc = picture_of(PIXFUSE_FORMAT_YUV420P, 40, 30);
    Picture picture(desc);
    const Picture copy(desc);
    const Stream stream;
    Cursor cursor(Shape::random(PIXFUSE_CURSOR_BGRA, 8, 8));
    pixfuse_cursor_state state = at(1, 1);
    cursor.draw(picture, state);

    const auto costs = [] {
        return emulator_count("allocations") + emulator_count("waits") + emulator_count("cuMemcpyHtoDAsync");
    };
    const long long before = costs();
    const long long launches = emulator_count("cuLaunchKernel");
    for (const pixfuse_planes *src : {&copy.device, static_cast<const pixfuse_planes *>(nullptr)}) {
        state.x += 2.5;
        state.rings[0] = {9, 9, 5, 0, {1, 0, 0, 1}};
        CHECK_EQ(count_allocations([&](pixfuse_error &error) {
                     return pixfuse_cursor_draw(cursor, &desc, &state, src, &picture.device, stream, &error);
                 }),
                 0);
    }
    CHECK_EQ(emulator_count("cuLaunchKernel"), launches + 2);
    CHECK_EQ(emulator_count("stream"), reinterpret_cast<long long>(CUstream(stream)));
    CHECK_EQ(costs(), before);
}

TEST(cursor, nothing_to_draw_is_no_launch)
{
    Picture picture(picture_of(PIXFUSE_FORMAT_NV12, 16, 12));
    const long long launches = emulator_count("cuLaunchKernel");
    Cursor cursor;
    cursor.draw(picture, at(1, 1));
    cursor.set(Shape::flat(PIXFUSE_CURSOR_BGRA, 4, 4, {9, 9, 9, 0}));
    cursor.draw(picture, at(1, 1));
    cursor.set(Shape::flat(PIXFUSE_CURSOR_BGRA, 4, 4, {9, 9, 9, 9}));
    for (const pixfuse_cursor_state &state : {at(-4, 1), at(16, 1), at(1, -4), at(1, 12), at(1e300, -1e300)})
        cursor.draw(picture, state);
    CHECK_EQ(emulator_count("cuLaunchKernel"), launches);
}

TEST(cursor, a_failed_upload_is_tried_again)
{
    Picture picture(picture_of(PIXFUSE_FORMAT_BGRA, 8, 8));
    Cursor cursor(Shape::random(PIXFUSE_CURSOR_BGRA, 4, 4));
    const pixfuse_cursor_state state = at(1, 1);
    cursor.draw(picture, state);
    cursor.set(Shape::random(PIXFUSE_CURSOR_BGRA, 4, 4));
    const EmulatorSetting failing("FAIL", "cuMemcpyHtoDAsync:1", "0");
    CHECK_EQ(pixfuse_cursor_draw(cursor, &picture.desc, &state, nullptr, &picture.device, nullptr, nullptr),
             PIXFUSE_ERROR_DRIVER);
    CHECK(cursor.check(picture, state) > 0);
}

TEST(cursor, each_driver_call_may_fail) { CHECK(Life().fail_in_turn(fail_each_driver_call) > 10); }
TEST(cursor, each_allocation_may_fail) { CHECK(Life().fail_in_turn(fail_each_allocation) > 5); }

} // namespace pixfuse::test
