#include "scene.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "reference.hpp"

namespace pixfuse::test {
namespace {

// The rows of a picture as they are now, for the reference to read and to change.
struct Snapshot {
    explicit Snapshot(const Picture &picture) : bytes(picture.bytes())
    {
        unsigned char *next = bytes.data();
        for (int i = 0; i < picture.layout.planes(); i++) {
            planes.data[i] = next;
            planes.pitch[i] = picture.layout.row_bytes(i, picture.desc.width);
            next += planes.pitch[i] * picture.layout.rows(i, picture.desc.height);
        }
    }

    std::vector<unsigned char> bytes;
    pixfuse_planes planes{};
};

std::string describe(const Picture &picture, const Shape &shape, const pixfuse_cursor_state &state)
{
    return std::string(picture.layout.name) + " " + show(picture.desc.width) + "x" + show(picture.desc.height) +
           ", transfer " + show(picture.desc.transfer) + ", primaries " + show(picture.desc.primaries) + ", interp " +
           show(state.interp) + ", shape format " + show(shape.format) + " at " + show(state.x) + "," + show(state.y) +
           ": ";
}

} // namespace

Shape Shape::random(pixfuse_cursor_format format, int width, int height)
{
    Shape shape{format, width, height, {}};
    shape.bytes.resize(size_t(height) * (format == PIXFUSE_CURSOR_MONO ? (width + 7) / 8 * 2 : width * 4));
    for (unsigned char &byte : shape.bytes)
        byte = rng().one_in(4) ? rng().pick({0, 255}) : rng().between(0, 255);
    for (size_t i = 0; format != PIXFUSE_CURSOR_MONO && i < shape.bytes.size(); i += 4) {
        const int alpha = rng().pick({0, 255, format == PIXFUSE_CURSOR_MASKED_BGRA ? 255 : rng().between(1, 254)});
        shape.bytes[i + 3] = alpha;
        if (format <= PIXFUSE_CURSOR_RGBA_PREMUL && !rng().one_in(8))
            for (int c = 0; c < 3; c++)
                shape.bytes[i + c] = shape.bytes[i + c] * alpha / 255;
    }
    return shape;
}

Shape Shape::flat(pixfuse_cursor_format format, int width, int height, std::array<unsigned char, 4> texel)
{
    Shape shape{format, width, height, {}};
    for (int i = 0; i < width * height; i++)
        shape.bytes.insert(shape.bytes.end(), texel.begin(), texel.end());
    return shape;
}

pixfuse_desc picture_of(pixfuse_format format, int width, int height)
{
    pixfuse_desc desc{};
    desc.format = format;
    desc.width = width;
    desc.height = height;
    return desc;
}

pixfuse_cursor_state at(double x, double y)
{
    pixfuse_cursor_state state{};
    state.x = x;
    state.y = y;
    return state;
}

Cursor::Cursor(pixfuse_context *owner) : handle(nullptr, pixfuse_cursor_destroy)
{
    pixfuse_cursor *created = nullptr;
    call(pixfuse_cursor_create, owner, &created);
    handle.reset(created);
}

void Cursor::set(Shape next)
{
    const pixfuse_cursor_shape view = next.view();
    call(pixfuse_cursor_set_shape, handle.get(), &view);
    shape = std::move(next);
}

void Cursor::draw(Picture &picture, const pixfuse_cursor_state &state)
{
    call(pixfuse_cursor_draw, handle.get(), &picture.desc, &state, nullptr, &picture.device, nullptr);
    picture.download();
}

int Cursor::check(Picture &picture, const pixfuse_cursor_state &state, Picture *copy)
{
    const Snapshot before(picture);
    Snapshot wanted(picture);
    if (copy) {
        call(pixfuse_cursor_draw, handle.get(), &picture.desc, &state, &picture.device, &copy->device, nullptr);
        copy->download();
        picture.download();
        CHECK(picture.bytes() == before.bytes);
    } else {
        draw(picture, state);
    }

    const Picture &result = copy ? *copy : picture;
    const reference::Layout &layout = picture.layout;
    const reference::CursorBlend blend(picture.desc, before.planes, shape.view(), state);
    const double tolerance = layout.bits == 8 ? 0.6 : layout.bits <= 12 ? 1 : 4;
    int covered = 0;
    double worst = 0;
    result.each([&](int c, int x, int y) {
        if (c == reference::alpha)
            return;
        const auto expected = blend.expect(c, x, y);
        if (!expected.covered)
            return;
        covered++;
        const double got = result.get(c, x, y);
        double error = std::abs(got - expected.code);
        for (const double nudge : {-1e-4, 1e-4})
            error = error > 0.5 ? std::min(error, std::abs(got - blend.expect(c, x, y, nudge).code)) : error;
        worst = std::max(worst, error);
        if (!(error <= tolerance))
            fail(describe(picture, shape, state) + "component " + show(c) + " at " + show(x) + "," + show(y) + " is " +
                 show(got) + ", not " + show(expected.code));
        layout.set(wanted.planes, c, x, y, got);
    });
    record_worst("cursor error in codes at " + show(layout.bits) + " bits", worst);

    // That leaves uncovered samples, alpha, padding and spare bits.
    if (result.bytes() != wanted.bytes)
        fail(describe(picture, shape, state) + "a bit that nothing covers has changed");
    int touches = 0;
    call(pixfuse_cursor_touches, handle.get(), &picture.desc, &state, &touches);
    CHECK(touches || result.bytes() == before.bytes);
    return covered;
}

} // namespace pixfuse::test
