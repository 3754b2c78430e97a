// Made-up Dolby Vision mappings and LUTs, for the tests and the benchmark.
#pragma once

#include "grading.hpp"

#include <string>

namespace pixfuse::reference {

// Like profile 5, with polynomials and IPT, or like 8.4, with MMR. Each `variant` is a little different.
pixfuse_dolby_vision sample_dolby_vision(int profile, int variant = 0);

// Smooth, and different along each axis. Its numbers have six decimals, so the text holds them exactly.
LutTable sample_lut(int size, int dimensions);
std::string cube_text(const Grading &grading);

} // namespace pixfuse::reference
