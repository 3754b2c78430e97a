// What can be decided about a batch without its pictures, their sizes or a GPU.
#pragma once

#include "core/plan/launch_plan.hpp"
#include "cuda/abi/batch.hpp"

namespace pixfuse {

// All that a batch's kernel and tables depend on.
struct BatchRecipe {
    // Refuses what a batch cannot do.
    BatchRecipe(const pixfuse_config &given, const pixfuse_batch &batch);

    bool operator==(const BatchRecipe &other) const;

    pixfuse_config config; // with sizes that stand in for any
    pixfuse_convention convention;
    bool warps, has_fill;
    std::uint64_t lut_serial;
};

struct BatchPlan {
    // The chip changes the size of a chunk, but not the bytes.
    BatchPlan(const BatchRecipe &recipe, const Chip &chip);

    gpu::BatchConstants constants_for(bool sources_aligned, bool outputs_aligned) const;
    size_t param_bytes() const;
    int most_registers(bool sources_aligned) const;

    Pipeline pipeline;
    gpu::BatchConstants constants{};
    gpu::BatchParams params{};
    Tables tables;
    std::array<int, 2> tile_stride{}; // by Direction
};

} // namespace pixfuse
