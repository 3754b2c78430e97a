// The blend that docs/cursor.md defines, in double precision. It shares no code with the library.
#pragma once

#include <vector>

#include "tests/reference/colour.hpp"
#include "tests/reference/layout.hpp"

namespace pixfuse::reference {

class CursorBlend {
public:
    // `under` is the picture before the draw, in host memory. A shape without data is none.
    CursorBlend(const pixfuse_desc &desc, const pixfuse_planes &under, const pixfuse_cursor_shape &shape,
                const pixfuse_cursor_state &state);

    struct Sample {
        double code; // saturated, and not rounded
        bool covered;
    };
    // A colour component, on its own grid. `nudge` decides a tie in the rounding that comes before an XOR.
    [[nodiscard]] Sample expect(int c, int x, int y, double nudge = 0) const;

private:
    struct Texel {
        Colour colour{}; // premultiplied
        double alpha = 0;
        bool inverts = false;
        std::array<int, 3> mask{255, 255, 255};
    };
    struct Layers {
        Texel shape;
        double inverted = 0;
        Texel rings;
    };

    [[nodiscard]] Colour to_picture(Colour srgb) const;
    [[nodiscard]] Texel read_texel(const pixfuse_cursor_shape &shape, int x, int y) const;
    [[nodiscard]] Layers layers_at(int x, int y) const;
    [[nodiscard]] Texel rings_at(int x, int y) const;
    [[nodiscard]] Colour blend(const Layers &layers, Colour rgb, double nudge) const;
    [[nodiscard]] Colour codes_to_rgb(Colour codes) const;
    [[nodiscard]] Colour rgb_to_codes(Colour rgb) const;

    pixfuse_desc desc;
    const Layout &format;
    pixfuse_planes under;
    pixfuse_cursor_state state;
    int shape_width, shape_height;
    std::vector<Texel> texels;
    std::vector<Layers> pixels;
    Colour black{}, span{};
    double white = 1;
};

} // namespace pixfuse::reference
