// What docs/pixels.md says the output is, in double precision, and how far a real output is from it.
// It shares no code and no table with the library. All planes here are in host memory.
#pragma once

#include "colour.hpp"
#include "job.hpp"

#include <optional>
#include <string>

namespace pixfuse::reference {

// What each Pixel of an expected grid holds.
enum Expected {
    sample,  // an unrounded, unsaturated and undithered code, or a float
    opacity, // what its error is multiplied by: below 1 only where colour was divided by alpha
    is_fill,
};

// The samples of component `c` that some pixels touch.
Rect on_grid(const Layout &layout, int c, Rect pixels);

// Component `c` of the output, over `area` of that component's own grid.
Grid expect(const Job &job, const pixfuse_planes &src, int c, Rect area);

// One pixel's values, from the source's channels to the output's. `gain` multiplies its light.
Colour convert_colour(const Job &job, const Colour &values, double gain);

// How far a sample is from an unrounded one, in the units of tolerance().
double sample_error(const Job &job, int c, double got, double wanted);
// The promise of docs/accuracy.md for undithered output: codes, or for floats a fraction of the range.
double tolerance(const Job &job);

struct Verdict {
    double worst = 0;  // in the units of tolerance(); it includes the dither, if there is any
    std::string wrong; // the first sample that breaks the promise, or empty
};

// Judges the whole output, or `window` of it, in pixels. The time taken follows the window's size, not the frame's.
Verdict compare(const pixfuse_config &config, const pixfuse_planes &src, const pixfuse_planes &dst,
                std::optional<Rect> window = {}, const Grading &grading = {});
Verdict compare(const Job &job, const pixfuse_planes &src, const pixfuse_planes &dst, std::optional<Rect> window = {});

} // namespace pixfuse::reference
