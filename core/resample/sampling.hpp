// Describes an axis to a kernel that works out its own weights.
#pragma once

#include "core/resample/weights.hpp"
#include "cuda/abi/weights.hpp"

namespace pixfuse {

// Before they are rounded, the device's weights are integers that sum to about this.
constexpr double device_weight_total = 0x1p28;

gpu::Interpolation interpolation_of(pixfuse_interp interp);
// The taps that the device gives each output.
int device_taps(const Filter &filter);
// `sum` is what integer weights are to add up to. Float weights ignore it.
gpu::Sampling sampling_of(const Axis &axis, int sum);

} // namespace pixfuse
