// What an overlay does to the canvas's samples.
#include "overlay.hpp"

#include <cmath>

#include "tests/reference/overlay.hpp"

namespace pixfuse::test {

pixfuse_desc desc_of(std::string_view format, int width, int height)
{
    return make({format, "nv12"}, width, height).src;
}

Picture copy_of(const Picture &picture)
{
    Picture copy(picture.desc);
    copy.paint([&](int c, int x, int y) { return picture.get(c, x, y); });
    return copy;
}

Scene::Scene(Picture own, bool on_host, bool premultiplied) : picture(std::move(own)), overlay(context())
{
    given.on_host = on_host;
    given.premultiplied = premultiplied;
    layer.overlay = overlay.get();
    set_picture();
}

void Scene::set_picture()
{
    given.desc = picture.desc;
    given.planes = given.on_host ? picture.host : picture.device;
    overlay.set_picture(given);
}

void Scene::check(Picture &canvas, const Picture *src, bool canvas_premultiplied) const
{
    check_as(picture, canvas, src, canvas_premultiplied);
}

void Scene::check_as(const Picture &drawn, Picture &canvas, const Picture *src, bool canvas_premultiplied) const
{
    const Picture before = copy_of(src ? *src : canvas);
    call(pixfuse_layers_draw, &layer, 1, &canvas.desc, canvas_premultiplied, src ? &src->device : nullptr,
         &canvas.device, nullptr);
    canvas.download();
    reference::Drawing drawing{canvas.desc, canvas_premultiplied, given, layer};
    drawing.picture.desc = drawn.desc;
    drawing.picture.planes = drawn.host;
    const reference::Verdict verdict = reference::compare(drawing, before.host, canvas.host);
    Config both{};
    both.src = drawn.desc;
    both.dst = canvas.desc;
    if (!verdict.wrong.empty())
        fail(show(both) + " at " + show(layer.x) + "," + show(layer.y) +
             (given.premultiplied ? ", premultiplied" : "") + (given.on_host ? ", from the host" : "") + ": " +
             verdict.wrong);
    if (!canvas.layout.is_float() && !drawn.desc.transfer && !canvas.desc.transfer)
        record_worst("overlay error in codes at " + show(canvas.layout.bits) + " bits", verdict.worst);
}

namespace {

bool can_be_drawn_on(const reference::Layout &layout) { return layout.can_be_written() && !layout.is_surface(); }

pixfuse_desc with_random_coding(pixfuse_desc desc)
{
    if (reference::layout(desc.format).model == reference::Model::yuv) {
        desc.matrix = rng().pick({PIXFUSE_MATRIX_UNSPECIFIED, PIXFUSE_MATRIX_BT709, PIXFUSE_MATRIX_BT2020_NCL});
        desc.range = rng().pick({PIXFUSE_RANGE_UNSPECIFIED, PIXFUSE_RANGE_FULL});
        desc.chroma_loc = pixfuse_chroma_loc(rng().between(0, PIXFUSE_CHROMA_BOTTOM));
    }
    return desc;
}

// In place and on a copy, at places that cross each edge.
void check_pair(std::string_view own, std::string_view under)
{
    const auto placement = [] { return placements[rng().between(0, 4)]; };
    Scene scene(Picture(with_random_coding(desc_of(own, rng().between(1, 40), rng().between(1, 20))), placement()),
                rng().one_in(3), rng().one_in(4));
    const pixfuse_desc desc = with_random_coding(desc_of(under, rng().between(1, 50), rng().between(1, 24)));
    const Placement of_canvas = placement();
    const bool premultiplied = rng().one_in(3);
    for (int round = 0; round < 4; round++) {
        Picture canvas(desc, of_canvas);
        const Picture src(desc, of_canvas);
        scene.layer.x = rng().between(1 - scene.picture.desc.width, desc.width - 1) & -canvas.layout.sub_x;
        scene.layer.y = rng().between(1 - scene.picture.desc.height, desc.height - 1) & -canvas.layout.sub_y;
        scene.layer.transparency = round == 1 ? 0.25F : 0;
        scene.check(canvas, round % 2 ? &src : nullptr, premultiplied);
    }
}

// A GPU compiles a kernel for each pair.
bool is_sampled() { return on_emulator() && !is_quick() ? true : rng().one_in(6); }

pixfuse_desc tagged(pixfuse_desc desc, pixfuse_transfer transfer, pixfuse_primaries primaries = {})
{
    desc.transfer = transfer;
    desc.primaries = primaries;
    return desc;
}

// The luma that an opaque white square leaves.
double white_on(pixfuse_transfer transfer, float white, pixfuse_transfer own = {})
{
    Scene scene(flat(tagged(desc_of("bgra", 4, 4), own), {255, 255, 255, 255}));
    Picture canvas(tagged(desc_of("p010", 4, 4), transfer));
    scene.layer.white = white;
    scene.check(canvas);
    return canvas.get(0, 1, 1);
}

TEST(overlay, on_every_format)
{
    for (const reference::Layout &layout : reference::layouts())
        for (const char *own : {"bgra", "yuva420p"})
            if (can_be_drawn_on(layout) && is_sampled())
                check_pair(own, layout.name);
}

TEST(overlay, of_every_format)
{
    for (const reference::Layout &layout : reference::layouts())
        for (const char *under : {"nv12", "rgba64"})
            if (can_be_drawn_on(layout) && is_sampled())
                check_pair(layout.name, under);
}

TEST(overlay, between_transfers_and_primaries)
{
    const pixfuse_transfer transfers[] = {PIXFUSE_TRANSFER_UNSPECIFIED, PIXFUSE_TRANSFER_SRGB, PIXFUSE_TRANSFER_BT1886,
                                          PIXFUSE_TRANSFER_LINEAR,      PIXFUSE_TRANSFER_PQ,   PIXFUSE_TRANSFER_HLG};
    for (const pixfuse_transfer own : transfers)
        for (const pixfuse_transfer under : transfers) {
            if (!is_sampled())
                continue;
            const auto primaries = [] {
                return rng().pick(
                    {PIXFUSE_PRIMARIES_UNSPECIFIED, PIXFUSE_PRIMARIES_BT601_625, PIXFUSE_PRIMARIES_BT2020});
            };
            Picture picture(tagged(desc_of(rng().pick({"bgra", "yuva420p"}), 22, 10), own, primaries()));
            // Away from the gamut's edge, where docs/accuracy.md promises less.
            picture.paint([&](int c, int, int) {
                return c == 3                        ? rng().between(0, 255)
                       : picture.layout.is_chroma(c) ? rng().between(122, 134)
                                                     : rng().between(130, 150);
            });
            Scene scene(std::move(picture));
            Picture canvas(tagged(desc_of(rng().pick({"p010", "nv12"}), 30, 14), under, primaries()));
            scene.layer.x = scene.layer.y = 2;
            scene.layer.white = rng().pick({0.0F, 100.0F, 600.0F});
            scene.check(canvas);
        }
}

TEST(overlay, white_is_203_nits_on_hdr)
{
    CHECK_NEAR(white_on(PIXFUSE_TRANSFER_PQ, 0), 64 + 0.5807 * 876, 0.6); // BT.2408's 58% and 75%
    CHECK_NEAR(white_on(PIXFUSE_TRANSFER_HLG, 0), 64 + 0.75 * 876, 0.6);
    CHECK_NEAR(white_on(PIXFUSE_TRANSFER_PQ, 1000), 64 + 0.7518 * 876, 0.6);
    CHECK_EQ(white_on(PIXFUSE_TRANSFER_PQ, 100, PIXFUSE_TRANSFER_PQ), 940);
    CHECK_EQ(white_on(PIXFUSE_TRANSFER_BT1886, 100), 940);
}

TEST(overlay, an_opaque_picture_of_the_same_format_is_copied)
{
    for (const char *format : {"nv12", "p010", "yuv422p16", "gbrpf32"}) {
        const Scene scene((Picture(desc_of(format, 35, 17))));
        Picture canvas(scene.picture.desc);
        scene.check(canvas);
        canvas.each([&](int c, int x, int y) { CHECK_EQ(canvas.get(c, x, y), scene.picture.get(c, x, y)); });
    }
}

TEST(overlay, the_colour_of_transparent_pixels_never_shows)
{
    Picture first(desc_of("bgra", 24, 12)), second(first.desc);
    second.paint([&](int c, int x, int y) {
        return first.get(3, x, y) == 0 && c < 3 ? rng().between(0, 255) : first.get(c, x, y);
    });
    Picture one(desc_of("nv12", 32, 16));
    Picture other = copy_of(one);
    Scene(std::move(first)).check(one);
    Scene(std::move(second)).check(other);
    check_same(one, other, "the canvas");
}

TEST(overlay, hidden_and_uncovered_floats_have_no_effect)
{
    Picture picture(desc_of("rgba", 4, 2));
    picture.paint([](int c, int x, int) { return c < 3 ? 51 : x < 2 ? 255 : 0; });
    Picture canvas = flat(desc_of("gbrpf32", 4, 2), {INFINITY, NAN, -0.0, 0});
    Scene(std::move(picture)).check(canvas);
    CHECK_NEAR(canvas.get(1, 0, 0), 0.2, 1e-6);
    CHECK(std::isinf(canvas.get(0, 3, 0)) && std::signbit(canvas.get(2, 3, 0)));
}

// Wider than a tile and than a block that copies, and as high as several.
TEST(sanitizer, overlay)
{
    for (const auto &[own, under, placement] :
         {std::tuple{"bgra", "p010", Placement::aligned}, {"yuva420p", "yuv420p", Placement::tight}}) {
        Scene scene(Picture(desc_of(own, 421, 23), placement));
        pixfuse_desc desc = desc_of(under, 1101, 37);
        desc.chroma_loc = PIXFUSE_CHROMA_TOPLEFT;
        Picture canvas(desc, placement);
        const Picture src(desc, placement);
        scene.layer.x = 690, scene.layer.y = 6;
        scene.check(canvas, &src);
        scene.layer.x = -6, scene.layer.y = 18;
        scene.check(canvas);
    }
}

} // namespace
} // namespace pixfuse::test
