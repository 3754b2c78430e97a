// A cursor and a picture to draw it on, and the check of the result against the reference.
#pragma once

#include <pixfuse.hpp>

#include "tests/harness/harness.hpp"
#include "tests/harness/picture.hpp"

namespace pixfuse::test {

constexpr pixfuse_cursor_format shape_formats[] = {PIXFUSE_CURSOR_BGRA_PREMUL, PIXFUSE_CURSOR_RGBA_PREMUL,
                                                   PIXFUSE_CURSOR_BGRA,        PIXFUSE_CURSOR_RGBA,
                                                   PIXFUSE_CURSOR_MONO,        PIXFUSE_CURSOR_MASKED_BGRA};

struct Shape {
    pixfuse_cursor_format format = PIXFUSE_CURSOR_BGRA_PREMUL;
    int width = 0, height = 0;
    std::vector<unsigned char> bytes;

    // Clear, opaque and partly clear texels. Some premultiplied ones have more colour than alpha.
    static Shape random(pixfuse_cursor_format format, int width, int height);
    static Shape flat(pixfuse_cursor_format format, int width, int height, std::array<unsigned char, 4> texel);

    [[nodiscard]] pixfuse_cursor_shape view() const { return {format, width, height, bytes.data(), 0, {}}; }
};

pixfuse_desc picture_of(pixfuse_format format, int width, int height);
pixfuse_cursor_state at(double x, double y);

class Cursor {
public:
    explicit Cursor(pixfuse_context *owner = context());
    explicit Cursor(Shape first) : Cursor() { set(std::move(first)); }

    void set(Shape next);
    // In place, and then downloads.
    void draw(Picture &picture, const pixfuse_cursor_state &state);
    // Draws in place or, given a `copy`, on that. Checks every sample and gives the number that were covered.
    int check(Picture &picture, const pixfuse_cursor_state &state, Picture *copy = nullptr);

    operator pixfuse_cursor *() const { return handle.get(); }

private:
    Shape shape;
    std::unique_ptr<pixfuse_cursor, decltype(&pixfuse_cursor_destroy)> handle;
};

} // namespace pixfuse::test
