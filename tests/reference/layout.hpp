// Where each format keeps its samples. Written from FFmpeg's pixel descriptors; it shares nothing with the library.
#pragma once

#include <pixfuse.h>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace pixfuse::reference {

enum class Model { yuv, gray, rgb, bayer };
enum class Number { integer, half, bfloat, single, rgb210 };

// Sample x of a row is in the word at x * step + offset bytes, from bit `shift` up.
struct Component {
    int plane = -1, step = 0, offset = 0, shift = 0;
    [[nodiscard]] bool exists() const { return plane >= 0; }
};

constexpr int alpha = 3;

struct Layout {
    pixfuse_format format;
    std::string_view name;
    Model model;
    int sub_x, sub_y; // pixels per chroma sample
    Number number;
    int word_bytes, bits;
    std::array<Component, 4> components; // Y, U, V or R, G, B; then alpha
    Component padding;                   // written as ones

    [[nodiscard]] bool has_alpha() const { return components[alpha].exists(); }
    [[nodiscard]] bool is_float() const { return number != Number::integer && number != Number::rgb210; }
    [[nodiscard]] bool is_rgb() const { return model == Model::rgb || model == Model::bayer; }
    [[nodiscard]] bool is_surface() const { return name.starts_with("surface"); }
    [[nodiscard]] bool can_be_written() const { return model != Model::bayer && number != Number::rgb210; }
    [[nodiscard]] bool is_chroma(int c) const { return model == Model::yuv && (c == 1 || c == 2); }
    [[nodiscard]] int width(int c, int pixels) const { return is_chroma(c) ? (pixels + sub_x - 1) / sub_x : pixels; }
    [[nodiscard]] int height(int c, int pixels) const { return is_chroma(c) ? (pixels + sub_y - 1) / sub_y : pixels; }
    [[nodiscard]] int max_code() const { return (1 << bits) - 1; } // of integers

    [[nodiscard]] int planes() const;
    [[nodiscard]] int row_bytes(int plane, int pixels) const;
    [[nodiscard]] int rows(int plane, int pixels) const;

    // These take planes in host memory, and positions on the component's own grid. Values are codes, or floats.
    [[nodiscard]] std::uint32_t word(const pixfuse_planes &planes, const Component &at, int x, int y) const;
    [[nodiscard]] double get(const pixfuse_planes &planes, int c, int x, int y) const;
    void set(const pixfuse_planes &planes, int c, int x, int y, double value) const; // leaves other bits alone
};

std::span<const Layout> layouts();
const Layout &layout(pixfuse_format format);

} // namespace pixfuse::reference
