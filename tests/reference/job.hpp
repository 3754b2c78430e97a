// A configuration with its defaults filled in, as docs/pixels.md states them.
#pragma once

#include "grading.hpp"
#include "layout.hpp"
#include "resample.hpp"

namespace pixfuse::reference {

using Sitings = std::array<Siting, 2>; // x and y

// One of the two pictures. No tag is unspecified.
struct Side : pixfuse_desc {
    const Layout &layout;
    Sitings chroma;

    // A sample is zero(c) + value * span(c).
    [[nodiscard]] double zero(int c) const;
    [[nodiscard]] double span(int c) const;
};

struct Job {
    explicit Job(const pixfuse_config &configuration, Grading given = {});

    pixfuse_config config;
    Grading grading;
    Side src, dst;
    std::array<Span, 2> crop;
    std::optional<std::array<Axis, 2>> framing; // of a batch, whose spans replace the crop and the place
    Rect window, place;                         // the source pixels that are read, and the output pixels that show them
    bool transposed, same_size, premultiplies, linear_light, changes_light, mixes, dithers;

    // From a grid of the source to one of the output.
    [[nodiscard]] Mapping scaling(const Sitings &in, const Sitings &out, bool chroma) const;
    // Between the pixel and chroma grids of one picture, within `area`.
    [[nodiscard]] Mapping regridding(Rect area, const Sitings &in, const Sitings &out) const;
};

bool is_gamma(pixfuse_transfer transfer);
bool is_extended(pixfuse_transfer transfer);
bool is_hdr(pixfuse_transfer transfer);
bool is_bt601(pixfuse_primaries primaries);

} // namespace pixfuse::reference
