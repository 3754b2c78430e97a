// The "Debanding" section of docs/pixels.md.
#pragma once

#include "job.hpp"

namespace pixfuse::reference {

// Component `c` of the source at (x, y) on that component's grid, as an unrounded code of its own depth.
double debanded(const Job &job, const pixfuse_planes &src, unsigned frame_number, int c, int x, int y);

} // namespace pixfuse::reference
