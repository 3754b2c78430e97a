// Bayer mosaics and depth maps, by their sections of docs/pixels.md.
#pragma once

#include "job.hpp"

namespace pixfuse::reference {

// R, G, B and an alpha of 1.
Pixel demosaic(const Job &job, const pixfuse_planes &src, int x, int y);

// The samples that stand for a source pixel's depth in the output, before chroma is averaged.
Pixel convert_depth(const Job &job, const pixfuse_planes &src, int x, int y);
Pixel depth_samples(const Job &job, double millimetres);

} // namespace pixfuse::reference
