// One output of a batch, by the "Batches" section of docs/pixels.md.
#pragma once

#include "reference.hpp"

namespace pixfuse::reference {

using Box = std::array<float, 4>;
using AffineMap = std::array<float, 6>;

// `config.src` has the size of this output's source. Of `batch`, only the framing is read.
Job framed_job(pixfuse_config config, const pixfuse_batch &batch, Box box);

// The unrounded sample of component `c` at (x, y) on that component's grid. Where colours mix, the output's chroma must
// be on the pixel grid.
double warped(const Job &job, const pixfuse_batch &batch, const AffineMap &map, const pixfuse_planes &src, int c, int x,
              int y);

} // namespace pixfuse::reference
