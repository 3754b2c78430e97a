// Everything about a launch that can be decided without a GPU, and the functions that decide it.
#pragma once

#include <functional>
#include <optional>

#include "core/colour/matrices.hpp"
#include "core/plan/stages.hpp"
#include "core/runtime/chip.hpp"
#include "core/runtime/tables.hpp"
#include "cuda/abi/grading.hpp"

namespace pixfuse {

constexpr int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int round_up(int value, int unit) { return divide_up(value, unit) * unit; }

// The part of the source that a kernel sees as the whole picture.
struct Window {
    int x, y, width, height;

    int start(gpu::Direction direction) const { return direction == gpu::horizontal ? x : y; }
};

// The numbers of one launch, apart from addresses. Each job starts from a copy.
struct Launch {
    gpu::Constants constants{}; // with this launch's own tiling, and without alignment; see LaunchPlan::constants_for
    gpu::Params params{};
    Window window{};
    std::array<unsigned, 3> grid{};
    int shared_words = 0;
    int most_registers = 0;                          // for aligned planes; 0 leaves it to the driver
    int most_shared_bytes = gpu::plain_shared_bytes; // that the planner may use
    Chip chip;                                       // that it sizes tiles for
    // For gpu::from_scratch: the launch that comes before this one, with the same constants and params.
    struct {
        unsigned blocks = 0;
        int shared_words = 0;
        size_t scratch_bytes = 0;
    } scatter;
};

struct LaunchPlan : Launch {
    std::string kernel; // as people read it
    std::string module;
    Tables tables;
    gpu::Grading grading{};
    bool window_is_aligned = true;
    int shared_limit = 0; // what the kernel is loaded with, in bytes; 0 leaves it to the driver
    // The kernel takes its tiling from the params. It is slower, gives the same bytes, and serves every size.
    bool any_size = false;
    // With weights from the device: makes a copy of the launch suit a job's window. False if this kernel cannot.
    std::function<bool(Launch &, const Pipeline &job)> adapt;

    // For planes that are all aligned to 16 bytes, or for any planes.
    gpu::Constants constants_for(bool aligned) const;
    // How much of the params the kernel reads.
    size_t param_bytes() const;
    void serve_any_size();
    // The staged, tile and column kernels do.
    bool uses_staging() const { return constants.resamples && (!constants.limbs || constants.staged); }
    bool has_two_launches() const { return constants.summing == gpu::from_scratch; }
};

// Clears the constants that follow from the numbers of steps, which a kernel for any size does not know.
void forget_steps(gpu::Constants &k);

// How much of the params the stages read, if they are not graded.
size_t stage_param_bytes(const gpu::Constants &k);

// ---- planner.cpp. The chip decides the tile and the module, but never the kernel or the output's bytes ----

// For the configuration's own window, with weights from the host.
LaunchPlan plan_fixed(const Pipeline &pipeline, const Chip &chip, bool has_scratch = true);
// For windows that come with the jobs, fastest first. A job takes the first that adapts to it, and the last always
// does.
std::vector<LaunchPlan> plan_moving(const Pipeline &pipeline, const Chip &chip);

// ---- convert_kernel.cpp, tile_kernel.cpp, column_kernel.cpp, matrix_kernel.cpp and matrix_moving.cpp ----

LaunchPlan plan_convert(const Pipeline &pipeline, const Chip &chip);
// The tile kernel or the column kernel.
LaunchPlan plan_floats(const Pipeline &pipeline, const Chip &chip, bool has_scratch);
std::vector<LaunchPlan> plan_moving_tile(const Pipeline &pipeline, const Chip &chip);
// The column kernel's limit, where a tile may take several rounds or where it has one.
int column_registers(const gpu::Constants &k, bool has_rounds);
// These are for the staged kernel too. They give nothing if integers cannot keep the accuracy promise, or if some chips
// would have too little shared memory. The first also gives nothing where two launches are faster.
std::optional<LaunchPlan> plan_matrix(const Pipeline &pipeline, const Chip &chip);
std::vector<LaunchPlan> plan_moving_matrix(const Pipeline &pipeline, const Chip &chip);

// ---- prefetch.cpp ----

// Gives Constants::prefetches.
int choose_prefetching(const LaunchPlan &launch, const Conversion &conversion);
// For the grid that is set.
void plan_prefetching(Launch &launch, const Conversion &conversion);

// ---- layout.cpp: reading and writing ----

// With every channel, as a picture is written.
gpu::Layout whole_layout(const Format &format);
// One field of a window of a picture, as a picture of its own.
gpu::Picture picture_of(const Format &format, const pixfuse_planes &planes, const Window &window, int fields = 1,
                        int field = 0);
// The crop, rounded outward to whole chroma or Bayer blocks.
Window read_window(const Conversion &conversion);
// Reads whole pixel blocks, with chroma on the pixel grid if channels mix, and else on the output's chroma grid.
void plan_block_reader(Launch &launch, const Pipeline &pipeline);
// Reads whatever a resampler takes: whole pixels if a stage needs them, and else each grid's own samples.
void plan_resampling_readers(LaunchPlan &launch, const Pipeline &pipeline);
// What such a reader sees. One that looks at a sample's neighbours must find the crop's edges, so it sees the crop
// alone.
Window resampling_window(const Conversion &conversion);
void plan_writer(Launch &launch, const Pipeline &pipeline);
// Sets the part of the output that is not border.
void set_destination(Launch &launch, const Conversion &conversion);
// Halves the halo to the left of a tile, where the format allows. That is for the resamplers' narrow tiles.
void narrow_halo(gpu::Writer &writer);
// How many channels a group keeps in shared memory, and how many groups have any.
int slots_of(const gpu::Group &group);
int groups_of(const gpu::Constants &constants);

// ---- tiling.cpp ----

constexpr gpu::Direction directions[] = {gpu::horizontal, gpu::vertical};

// Sets the tile and the grid. False if the halo would leave nothing of the tile.
bool set_tile(Launch &launch, const Conversion &conversion, int blocks_x, int blocks_y, int threads);
int exchange_words(const gpu::Constants &constants);
// All of its shared memory.
int words_with_exchange(const Launch &launch);
// Has tone mapping read its tables of lines from shared memory. That suits the convert and matrix kernels, whose blocks
// have many pixels for each copy.
void share_lines_if_room(Launch &launch);
// Grows shared memory from what resampling needs to what the later stages do. A shared curve takes its start, which
// resampling has done with by then, and the exchange follows the curve.
void plan_finishing_memory(Launch &launch);

// A tile's output samples of one group along a direction. Tile t starts at t * stride - halo.
struct TileAxis {
    int tiles, blocks, per_block, stride, halo;

    int samples() const { return blocks * per_block; }
};
TileAxis tile_axis(const Launch &launch, int group, gpu::Direction direction);

// The matrix kernel for any size has no short products, so its last may read this far past its shared memory.
int overrun_words(const Launch &launch);

// ---- moving.cpp: what both resamplers share when the device makes the weights ----

void use_device_weights(LaunchPlan &launch, const Conversion &conversion);
// Describes the job's filters and positions to the kernel. For `sum`, see gpu::Sampling.
void set_sampling(Launch &launch, const Conversion &job, int sum = 0);

// ---- colour.cpp ----

// `units` is what one code of each channel has become by the time that it reaches the colour stage.
void plan_colour(LaunchPlan &launch, const Pipeline &pipeline, const std::array<double, 4> &units = {1, 1, 1, 1});
gpu::Transform transform_of(const Affine &affine, double alpha_gain = 1);
// The linear part, from source codes to fractions of the output's largest code, or to R'G'B' if curves follow.
Affine linear_colour(const Pipeline &pipeline);

// ---- light.cpp ----

void plan_light(LaunchPlan &launch, const Pipeline &pipeline);
// Gives the params, and each curve in them, the address of the uploaded tables.
void point_at_tables(gpu::Params &params, const gpu::u8 *tables);

} // namespace pixfuse
