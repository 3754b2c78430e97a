// Resampling, by the "Positions" section of docs/pixels.md.
#pragma once

#include <pixfuse.h>

#include <array>
#include <functional>
#include <optional>
#include <vector>

namespace pixfuse::reference {

struct Rect {
    int x = 0, y = 0, w = 0, h = 0;

    [[nodiscard]] bool holds(int at_x, int at_y) const
    {
        return at_x >= x && at_x < x + w && at_y >= y && at_y < y + h;
    }

    template <class F>
    void each(F visit) const
    {
        for (int at_y = y; at_y < y + h; ++at_y)
            for (int at_x = x; at_x < x + w; ++at_x)
                visit(at_x, at_y);
    }
};

using Pixel = std::array<double, 4>;

// Part of a plane, addressed as the whole plane is.
struct Grid {
    Rect rect;
    std::vector<Pixel> pixels;

    explicit Grid(Rect area = {}) : rect(area), pixels(static_cast<std::size_t>(area.w) * area.h) {}
    Pixel &at(int x, int y) { return pixels[index(x, y)]; }
    [[nodiscard]] const Pixel &at(int x, int y) const { return pixels[index(x, y)]; }

private:
    [[nodiscard]] std::size_t index(int x, int y) const
    {
        return static_cast<std::size_t>(y - rect.y) * rect.w + (x - rect.x);
    }
};

// A plane that is computed where it is asked for.
using Source = std::function<Grid(Rect)>;

// Sample j lies at j * sub + offset, in pixels.
struct Siting {
    int sub = 1;
    double offset = 0.5;
};

struct Span {
    double start = 0, length = 0;
};

// Takes `from`, in source pixels, to `to`, in output pixels.
struct Axis {
    Span from, to;
    bool reversed = false, fields = false;
    Siting in, out;
    pixfuse_interp interp = PIXFUSE_INTERP_BILINEAR;
    double param = 0;
    bool widen = true;
    std::optional<Span> readable{}; // the source pixels that taps may take, if not just `from`
    bool drops = false;             // taps past those are left out, and do not take the edge's sample
    bool by_corner = false;         // nearest goes by an output's left or top edge
};

struct Mapping {
    std::array<Axis, 2> axes; // the output's x and y
    bool transposed = false;  // they read the source's y and x
};

Grid resample(const Mapping &mapping, const Source &source, Rect area);

} // namespace pixfuse::reference
