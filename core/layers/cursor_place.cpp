#include "core/layers/cursor_place.hpp"

#include <algorithm>
#include <cmath>

#include "core/layers/canvas.hpp"
#include "core/picture/config.hpp"
#include "core/runtime/error.hpp"

namespace pixfuse {
namespace {

using gpu::Box;

static_assert(gpu::cursor_max_rings == PIXFUSE_CURSOR_MAX_RINGS);

constexpr double max_zoom = 1024;

Box joined(const Box &a, const Box &b)
{
    if (is_empty(a) || is_empty(b))
        return is_empty(a) ? b : a;
    return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right), std::max(a.bottom, b.bottom)};
}

// The pixels of `clip` whose centres lie less than `reach_x` and `reach_y` from a point.
Box pixels_near(double x, double y, double reach_x, double reach_y, const Box &clip)
{
    const auto within = [](double edge, int low, int high) { return int(std::clamp<double>(edge, low, high)); };
    return {within(std::floor(x - reach_x + 0.5), clip.left, clip.right),
            within(std::floor(y - reach_y + 0.5), clip.top, clip.bottom),
            within(std::ceil(x + reach_x - 0.5), clip.left, clip.right),
            within(std::ceil(y + reach_y - 0.5), clip.top, clip.bottom)};
}

bool is_within(double value, double low, double high) { return value >= low && value <= high; }

void check_state(const pixfuse_cursor_state &state)
{
    PIXFUSE_REQUIRE(std::isfinite(state.x) && std::isfinite(state.y), "the cursor is at %g,%g", state.x, state.y);
    PIXFUSE_REQUIRE(std::abs(state.hot_x) <= 1e9 && std::abs(state.hot_y) <= 1e9,
                    "the cursor's hotspot is %g,%g; the limit is 1e9", state.hot_x, state.hot_y);
    check_enum("the cursor's ", "interp", state.interp, PIXFUSE_CURSOR_BICUBIC);
    check_range("the cursor's transparency", state.transparency, 0, 1);
    if (state.white != 0)
        check_range("the cursor's white", state.white, 1, 10000);
    check_reserved("the cursor state's ", state.reserved);
}

Box clip_of(const pixfuse_cursor_state &state, const pixfuse_desc &desc)
{
    PIXFUSE_REQUIRE(is_within(state.clip_x, 0, desc.width) && is_within(state.clip_w, 0, desc.width - state.clip_x) &&
                        is_within(state.clip_y, 0, desc.height) &&
                        is_within(state.clip_h, 0, desc.height - state.clip_y),
                    "the cursor's clip, %dx%d at %d,%d, does not lie in the %dx%d picture", state.clip_w, state.clip_h,
                    state.clip_x, state.clip_y, desc.width, desc.height);
    return {state.clip_x, state.clip_y, state.clip_w ? state.clip_x + state.clip_w : desc.width,
            state.clip_h ? state.clip_y + state.clip_h : desc.height};
}

// One axis of the shape, as the picture's pixels see it.
struct ShapeAxis {
    double per_x, per_y; // texels for one pixel
    double hot;
    int ink_begin, ink_end, size;

    double step() const { return std::sqrt(per_x * per_x + per_y * per_y); }
    double widening() const { return std::max(step(), 1.0); }
    // Nearest has a margin for the bias that the kernel gives it.
    double reach(gpu::CursorFilter filter) const
    {
        return filter == gpu::CursorFilter::nearest ? 0.51 : widening() * (filter == gpu::CursorFilter::cubic ? 2 : 1);
    }
    // The middle of the ink from the hotspot, and how far from there it shows.
    double middle() const { return (ink_begin + ink_end) / 2.0 - hot; }
    double half_extent(gpu::CursorFilter filter) const { return (ink_end - ink_begin - 1) / 2.0 + reach(filter); }

    // For a first pixel whose centre is (dx, dy) from the hotspot.
    gpu::CursorAxis seen_from(double dx, double dy, gpu::CursorFilter filter) const
    {
        return {float(hot + per_x * dx + per_y * dy - 0.5),
                float(per_x),
                float(per_y),
                float(reach(filter)),
                float(1 / widening()),
                size};
    }
};

gpu::CursorSprite place_sprite(const CursorShape &shape, const pixfuse_cursor_state &state, const Box &clip)
{
    std::array<double, 4> t = std::to_array(state.transform);
    if (t == std::array<double, 4>{})
        t = {1, 0, 0, 1};
    const double determinant = t[0] * t[3] - t[1] * t[2];
    const ShapeAxis u{t[3] / determinant, -t[1] / determinant, state.hot_x,
                      shape.ink.left,     shape.ink.right,     shape.width};
    const ShapeAxis v{-t[2] / determinant, t[0] / determinant, state.hot_y,
                      shape.ink.top,       shape.ink.bottom,   shape.height};
    PIXFUSE_REQUIRE(is_within(u.step(), 1 / max_zoom, max_zoom) && is_within(v.step(), 1 / max_zoom, max_zoom) &&
                        std::ranges::all_of(t, [](double entry) { return std::abs(entry) <= max_zoom; }),
                    "the cursor's transform (%g %g %g %g) shrinks or enlarges it by more than %g", t[0], t[1], t[2],
                    t[3], max_zoom);
    if (is_empty(shape.ink) || state.transparency == 1)
        return {};

    const auto filter = state.interp == PIXFUSE_CURSOR_NEAREST   ? gpu::CursorFilter::nearest
                        : state.interp == PIXFUSE_CURSOR_BICUBIC ? gpu::CursorFilter::cubic
                                                                 : gpu::CursorFilter::tent;
    const Box box =
        pixels_near(state.x + t[0] * u.middle() + t[1] * v.middle(), state.y + t[2] * u.middle() + t[3] * v.middle(),
                    std::abs(t[0]) * u.half_extent(filter) + std::abs(t[1]) * v.half_extent(filter),
                    std::abs(t[2]) * u.half_extent(filter) + std::abs(t[3]) * v.half_extent(filter), clip);
    if (is_empty(box))
        return {};
    const double dx = box.left + 0.5 - state.x;
    const double dy = box.top + 0.5 - state.y;
    return {nullptr, box, u.seen_from(dx, dy, filter), v.seen_from(dx, dy, filter), filter, 1 - state.transparency};
}

// Gives the pixels that it covers.
Box add_ring(gpu::CursorParams &params, const pixfuse_cursor_ring &ring)
{
    const float alpha = ring.rgba[3];
    if (ring.radius == 0 || alpha == 0)
        return {};
    PIXFUSE_REQUIRE(std::isfinite(ring.x) && std::isfinite(ring.y) && is_within(ring.radius, 0, PIXFUSE_MAX_SIZE) &&
                        ring.width >= 0,
                    "a ring at %g,%g has radius %g and width %g; the radius must be 0 to %d, and the width 0 or more",
                    ring.x, ring.y, ring.radius, ring.width, PIXFUSE_MAX_SIZE);
    for (const float channel : ring.rgba)
        check_range("a ring's colour", channel, 0, 1);

    const Box box = pixels_near(ring.x, ring.y, ring.radius + 0.5, ring.radius + 0.5, params.clip);
    if (is_empty(box))
        return {};
    const double x = std::floor(ring.x);
    const double y = std::floor(ring.y);
    params.rings[params.ring_count++] = {
        int(x),
        int(y),
        float(x + 0.5 - ring.x),
        float(y + 0.5 - ring.y),
        ring.radius,
        ring.width > 0 && ring.width < ring.radius ? ring.radius - ring.width : -1,
        {{ring.rgba[0] * alpha, ring.rgba[1] * alpha, ring.rgba[2] * alpha}, alpha},
    };
    return box;
}

} // namespace

Box place_cursor(gpu::CursorParams &params, const Format &format, const pixfuse_desc &desc, const CursorShape &shape,
                 const pixfuse_cursor_state &state)
{
    check_state(state);
    params.clip = clip_of(state, desc);
    params.sprite = place_sprite(shape, state, params.clip);
    params.inverts = shape.inverts;
    Box covered = params.sprite.box;
    for (const pixfuse_cursor_ring &ring : state.rings)
        covered = joined(covered, add_ring(params, ring));
    if (is_empty(covered))
        return {};
    // A pixel also counts for the chroma of the block next to it.
    return {std::max(covered.left - format.sub_x, 0), std::max(covered.top - format.sub_y, 0),
            std::min(covered.right + format.sub_x, desc.width), std::min(covered.bottom + format.sub_y, desc.height)};
}

} // namespace pixfuse
