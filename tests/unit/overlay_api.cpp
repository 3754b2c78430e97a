// An overlay's life: uploads, scaling, repeats, jobs and refusals.
#include "overlay.hpp"

#include <cmath>

#include "tests/harness/faults.hpp"
#include "tests/reference/resample.hpp"

namespace pixfuse::test {
namespace {

// Large enough to be scanned, and transparent but for a box.
Picture subtitles(std::string_view format, reference::Rect box)
{
    Picture picture(desc_of(format, 400, 180));
    picture.paint([&](int c, int x, int y) { return c == 3 && !box.holds(x, y) ? 0 : rng().between(1, 255); });
    return picture;
}

void draw(const pixfuse_layer &layer, Picture &canvas)
{
    call(pixfuse_layers_draw, &layer, 1, &canvas.desc, 0, nullptr, &canvas.device, nullptr);
    canvas.download();
}

TEST(sanitizer, a_repeated_overlay_is_drawn_within_its_box)
{
    Scene scene(subtitles("bgra", {101, 121, 250, 21}));
    const Picture src(desc_of("nv12", 410, 170));
    for (int round = 0; round < 4; round++) {
        Picture canvas(src.desc);
        scene.layer.x = 10 * round - 6;
        scene.check(canvas, round == 2 ? &src : nullptr);
    }
    // What was found is forgotten with the picture.
    scene.picture.paint(
        [](int c, int x, int y) { return c < 3 || (x == 399 && y == 0) || (x == 0 && y == 160) ? 200 : 0; });
    scene.set_picture();
    scene.layer.x = 0;
    for (int round = 0; round < 3; round++) {
        Picture canvas(src.desc);
        scene.check(canvas);
    }
}

TEST(overlay, a_repeated_picture_is_scanned_once)
{
    needs_emulator();
    Scene scene(subtitles("yuva420p", {}));
    Picture canvas(desc_of("nv12", 400, 180));
    for (const int launches : {1, 2, 1, 1}) {
        const long long before = emulator_count("cuLaunchKernel");
        scene.check(canvas);
        CHECK_EQ(emulator_count("cuLaunchKernel") - before, launches);
    }
    // Pixels outside the box that was found are not even read.
    const Picture was = copy_of(canvas);
    scene.picture.paint([](int, int, int) { return 255; });
    draw(scene.layer, canvas);
    check_same(canvas, was, "the canvas");
}

TEST(overlay, only_the_visible_box_is_uploaded_and_only_once)
{
    needs_emulator();
    Scene scene(subtitles("bgra", {100, 120, 50, 10}), true);
    Picture canvas(desc_of("nv12", 400, 180));
    const auto uploaded_by_a_draw = [&] {
        const long long before = emulator_count("uploaded bytes");
        draw(scene.layer, canvas);
        return emulator_count("uploaded bytes") - before;
    };
    CHECK_EQ(uploaded_by_a_draw(), 50 * 10 * 4);
    CHECK_EQ(uploaded_by_a_draw(), 0);

    scene.picture.paint([](int, int, int) { return 0; });
    scene.set_picture();
    int touches = 1;
    call(pixfuse_layer_touches, &scene.layer, &canvas.desc, &touches);
    CHECK(!touches);
}

TEST(overlay, a_scaled_picture_is_what_a_conversion_makes)
{
    for (const char *format : {"bgra", "yuva420p"})
        for (const int variant : {0, 1, 2, 3}) {
            Scene scene(subtitles(format, {20, 30, 60, 20}), variant & 1, variant & 2);
            Config scaling = make({format, format}, 400, 180, 450, 160);
            scaling.premultiplied = scene.given.premultiplied;
            scene.layer.width = 450, scene.layer.height = 160;
            Picture canvas(desc_of("nv12", 200, 100));
            // A second picture must leave nothing of the first, and neither may a scan.
            for (int round = 0; round < 4; round++) {
                if (round == 2) {
                    const Picture next = subtitles(format, {90, 60, 30, 12});
                    scene.picture.paint([&](int c, int x, int y) { return next.get(c, x, y); });
                    scene.set_picture();
                }
                // What lies under an alpha of zero is not uploaded, and in premultiplied RGB it is black.
                Picture clean = copy_of(scene.picture);
                if (scaling.premultiplied && clean.layout.is_rgb()) {
                    clean.paint([&](int c, int x, int y) {
                        return scene.picture.get(3, x, y) != 0 ? scene.picture.get(c, x, y) : 0;
                    });
                    scene.picture.paint([&](int c, int x, int y) { return clean.get(c, x, y); });
                }
                scene.check_as(convert(scaling, clean), canvas);
            }
        }
}

TEST(overlay, formats_that_can_only_be_read_are_converted_first)
{
    for (const Pair pair : {Pair{"bayer_rggb8", "rgb48"}, {"rgb210", "rgba"}, {"surface_rgba", "rgba"}}) {
        const Config config = make(pair, 20, 10);
        const Scene scene((Picture(config.src)));
        Picture canvas(desc_of("nv12", 24, 12));
        scene.check_as(convert(config, scene.picture), canvas);
    }
}

TEST(overlay, a_job_draws_its_layers_in_order)
{
    const Config config = make({"p010", "nv12"}, 96, 48, 48, 24);
    const Picture src(config.src);
    Picture wanted = convert(config, src), got(config.dst);
    std::vector<std::unique_ptr<Scene>> scenes;
    std::vector<pixfuse_layer> layers;
    for (int i = 0; i < PIXFUSE_MAX_LAYERS - 1; i++) {
        Scene &scene =
            *scenes.emplace_back(std::make_unique<Scene>(Picture(desc_of(i % 2 ? "bgra" : "yuva420p", 20, 12))));
        scene.layer.x = 4 * i, scene.layer.y = 2 * i;
        scene.check(wanted);
        layers.push_back(scene.layer);
    }

    pixfuse_cursor *cursor = nullptr;
    call(pixfuse_cursor_create, context(), &cursor);
    const std::unique_ptr<pixfuse_cursor, void (*)(pixfuse_cursor *)> owner(cursor, pixfuse_cursor_destroy);
    pixfuse_cursor_state state{};
    state.rings[0] = {20, 10, 6, 0, {1, 1, 0, 0.5F}};
    call(pixfuse_cursor_draw, cursor, &wanted.desc, &state, nullptr, &wanted.device, nullptr);
    wanted.download();
    layers.emplace_back().cursor = cursor;
    layers.back().cursor_state = &state;

    pixfuse_job job = job_of(config, src, got);
    job.layers = layers.data();
    job.layer_count = PIXFUSE_MAX_LAYERS;
    const Plan plan(context(), config);
    plan.submit(&job, 1);
    got.download();
    check_same(got, wanted, "the output");

    // A layer that is refused leaves the output as it is.
    got.paint([](int, int, int) { return 7; });
    layers[3].x = 1;
    pixfuse_error error{};
    CHECK_EQ(pixfuse_plan_submit(plan.get(), &job, 1, nullptr, &error), PIXFUSE_ERROR_INVALID);
    CHECK_CONTAINS(error.message, "layer 3: the layer is at 1,6");
    got.download();
    CHECK_EQ(got.get(0, 0, 0), 7);
}

TEST(overlay, refusals)
{
    Scene scene(Picture(desc_of("bgra", 8, 8)));
    const Picture canvas(desc_of("nv12", 16, 16));
    const auto check_refused = [&](const std::function<void(pixfuse_layer &, pixfuse_desc &, int &)> &spoil,
                                   const char *part) {
        pixfuse_layer layer = scene.layer;
        pixfuse_desc desc = canvas.desc;
        int count = 1;
        pixfuse_error error{};
        spoil(layer, desc, count);
        CHECK(pixfuse_layers_draw(&layer, count, &desc, 0, nullptr, &canvas.device, nullptr, &error) != PIXFUSE_OK);
        CHECK_CONTAINS(error.message, part);
    };
    const Overlay empty(context());
    check_refused([](auto &layer, auto &, int) { layer.y = 3; }, "whole 2x2 block");
    check_refused([](auto &layer, auto &, int) { layer.x = INT32_MIN; }, "the layer's x");
    check_refused([](auto &layer, auto &, int) { layer.width = -1; }, "width");
    check_refused([](auto &layer, auto &, int) { layer.transparency = NAN; }, "transparency");
    check_refused([](auto &layer, auto &, int) { layer.white = 1e5; }, "white");
    check_refused([](auto &layer, auto &, int) { layer.reserved[7] = 1; }, "reserved");
    check_refused([](auto &layer, auto &, int) { layer.overlay = nullptr; }, "neither");
    check_refused([&](auto &layer, auto &, int) { layer.overlay = empty.get(); }, "no picture");
    check_refused([](auto &, auto &desc, int) { desc.format = PIXFUSE_FORMAT_BAYER_RGGB8; },
                  "cannot draw on bayer_rggb8");
    check_refused([](auto &, auto &desc, int) { desc.matrix = PIXFUSE_MATRIX_RGB; }, "matrix rgb");
    check_refused([](auto &, auto &, int &count) { count = 9; }, "number of layers");
    check_refused([](auto &, auto &, int &count) { count = 0; }, "no layer");

    pixfuse_overlay_picture itself{canvas.desc, canvas.device, 0, 0, {}};
    scene.overlay.set_picture(itself);
    itself.planes.pitch[1] = 3;
    CHECK_EQ(pixfuse_overlay_set_picture(scene.overlay.get(), &itself, nullptr), PIXFUSE_ERROR_INVALID);
    check_refused([](auto &, auto &, int) {}, "overlaps overlay plane");
}

// An upload, a scaled copy, curves, and a scan.
TEST(faults, each_driver_call_of_an_overlay)
{
    Scene scene(subtitles("bgra", {10, 10, 20, 8}), true);
    scene.layer.width = 420;
    scene.layer.transparency = 0.5F;
    pixfuse_desc desc = desc_of("p010", 40, 20);
    desc.transfer = PIXFUSE_TRANSFER_PQ;
    const Picture src(desc);
    Picture wanted(desc), got(desc);
    scene.check_as(convert(make({"bgra", "bgra"}, 400, 180, 420, 180), scene.picture), wanted, &src);

    const Use use = [&](pixfuse_error &error) {
        pixfuse_context *own = nullptr;
        pixfuse_layer layer = scene.layer;
        layer.overlay = nullptr;
        pixfuse_status status = pixfuse_context_create(nullptr, &own, &error);
        status = status ? status : pixfuse_overlay_create(own, &layer.overlay, &error);
        status = status ? status : pixfuse_overlay_set_picture(layer.overlay, &scene.given, &error);
        for (int round = 0; round < 2 && !status; round++)
            status = pixfuse_layers_draw(&layer, 1, &desc, 0, &src.device, &got.device, nullptr, &error);
        pixfuse_overlay_destroy(layer.overlay);
        pixfuse_context_destroy(own);
        return status;
    };
    CHECK(fail_each_driver_call(use, [&] {
              got.download();
              check_same(got, wanted, "the canvas");
              got.paint([](int, int, int) { return 1; });
          }) > 20);
}

} // namespace
} // namespace pixfuse::test
