// Deinterlacing, by that section of docs/pixels.md. FFmpeg's own filters are its witness, in tests/fate.
#pragma once

#include "layout.hpp"

namespace pixfuse::reference {

// A sample of the deinterlaced source. The job's planes are in host memory, and none is null.
int deinterlaced(const pixfuse_config &config, const pixfuse_job &job, int c, int x, int y);

} // namespace pixfuse::reference
