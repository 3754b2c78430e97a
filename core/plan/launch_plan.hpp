// Everything about a launch that can be decided without a GPU, and the functions that decide it.
#pragma once

#include <optional>

#include "core/colour/matrices.hpp"
#include "core/picture/conversion.hpp"
#include "core/runtime/tables.hpp"
#include "cuda/abi/params.hpp"

namespace pixfuse {

// The part of the source that a kernel sees as the whole picture.
struct Window {
    int x, y, width, height;
};

struct LaunchPlan {
    std::string kernel; // as people read it
    std::string module;
    gpu::Constants constants{}; // without alignment; see constants_for
    gpu::Params params{};       // without addresses
    Tables tables;
    Window window{};
    bool window_is_aligned = true;
    std::array<unsigned, 3> blocks{};
    int shared_words = 0;
    int most_registers = 0; // for aligned planes; 0 leaves it to the driver

    // For planes that are all aligned to 16 bytes, or for any planes.
    gpu::Constants constants_for(bool aligned) const;
};

// ---- planner.cpp ----

// Chooses a kernel. The choice and the output's bytes are the same for every chip; only the module differs.
LaunchPlan plan_conversion(const Conversion &conversion, int compute_capability);

// ---- plan_convert.cpp, plan_tile.cpp and plan_matrix.cpp: one for each kernel ----

LaunchPlan plan_convert(const Conversion &conversion);
LaunchPlan plan_tile(const Conversion &conversion);
// Nothing if the kernel cannot do the job, or cannot keep the accuracy promise.
std::optional<LaunchPlan> plan_matrix(const Conversion &conversion);

// ---- plan_layout.cpp: reading and writing ----

// The crop, rounded outward to whole blocks.
Window read_window(const Conversion &conversion);
// Reads whole pixel blocks, with chroma on the pixel grid if channels mix, and else on the output's chroma grid.
void plan_block_reader(LaunchPlan &launch, const Conversion &conversion);
// Reads each grid's own samples.
void plan_group_readers(LaunchPlan &launch, const Conversion &conversion);
// `pointwise` says that chroma arrives on the source's grid where that is finer than the output's.
void plan_writer(LaunchPlan &launch, const Conversion &conversion, bool pointwise);
// Halves the halo to the left of a tile, where the format allows. That is for narrow tiles which read no pixel blocks.
void narrow_halo(gpu::Writer &writer);
// Sets the tile and the grid. False if the halo would leave nothing of the tile.
bool set_tile(LaunchPlan &launch, const Conversion &conversion, int blocks_x, int blocks_y, int threads);
// How many channels a group keeps in shared memory.
int slots_of(const gpu::Group &group);
int exchange_words(const gpu::Constants &constants);
// Grows shared memory from what resampling needs to what the later stages do. A shared curve takes its start, which
// resampling has done with by then, and the exchange follows the curve.
void plan_finishing_memory(LaunchPlan &launch);

// A tile's samples of one group along a source axis. Tile t starts at t * stride - halo.
struct TileAxis {
    int tiles, units, per_block, stride, halo;

    int samples() const { return units * per_block; }
};
TileAxis tile_axis(const LaunchPlan &launch, int group, bool source_x);

// ---- plan_colour.cpp ----

// `pixel blocks` is what one code of each channel has become by the time that it reaches the colour stage.
void plan_colour(LaunchPlan &launch, const Conversion &conversion, const std::array<double, 4> &units = {1, 1, 1, 1});
// The linear part, from source codes to fractions of the output's largest code, or to R'G'B' if curves follow.
Affine linear_colour(const Conversion &conversion);

// ---- plan_light.cpp ----

// Whether any stage is a curve.
bool needs_light(const Conversion &conversion);
// Whether an output has a black and a peak that light must be brought within.
bool is_bounded(const pixfuse_desc &dst);
void plan_light(LaunchPlan &launch, const Conversion &conversion);

} // namespace pixfuse
