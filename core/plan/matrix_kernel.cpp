// Plans the tensor-core resampler: its precision, its tile, and its weights in the order that lanes take them.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <span>

#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"
#include "core/resample/fixed_point.hpp"

namespace pixfuse {
namespace {

constexpr int product_depth = 32; // samples in one product
constexpr int strip_width = 16;
constexpr int block_rows = 16;
constexpr int quad_rows = 4;
constexpr int warp_units_down = 4;

int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }

// Every channel must lie alike in its bytes, and the reader has no stage but premultiplying bytes of RGB.
bool suits(const Conversion &conversion)
{
    const Format &src = conversion.src;
    const bool plain =
        !src.is(Format::floating) && !src.is(Format::surface) &&
        (src.model == Model::gray || src.components[0].offset_bits % 8 == src.components[1].offset_bits % 8);
    return plain && !conversion.reads_pixels() && !conversion.config.depth &&
           (!conversion.premultiplies || (src.is_rgb() && src.depth() == 8));
}

// ---- Precision ----

struct GroupWeights {
    GroupWeights(const Conversion &conversion, int group, int limbs)
        : across(axes_of(conversion, group, true), limbs, conversion.config.crop_moves),
          down(axes_of(conversion, group, false), limbs, conversion.config.crop_moves)
    {
        const Component &component = conversion.src.components[group];
        code = conversion.premultiplies ? 256 : 1 << component.offset_bits % 8;
        const double top = code * ((1 << component.bits) - 1);
        const double sums = top * across.sum;
        constexpr int bias_step = 256; // lets the bias leave the second product exactly
        while (std::ldexp(sums * across.gain(), -shift) + bias_step + 2 >= std::ldexp(1, 8 * limbs))
            shift++;
        bias = int(std::ceil(std::ldexp(sums * across.negative, -shift) / bias_step)) * bias_step;
        dropped = 8 * (2 * limbs - 3);
        unit = std::ldexp(double(across.sum) * down.sum, -shift - dropped);

        // Each product of 32 rows loses less than one with its low limbs.
        const int products = axis_of(conversion, group, false, 0, 0).filter.most_taps() / product_depth + 2;
        rounding = std::ldexp(0.5, shift) / sums * down.gain() + products / (unit * top);
        error = rounding + across.error * down.gain() + down.error * across.gain();
    }

    static std::vector<Axis> axes_of(const Conversion &conversion, int group, bool source_x)
    {
        std::vector<Axis> axes(source_x ? 1 : conversion.fields());
        for (int f = 0; f < int(axes.size()); f++)
            axes[f] = axis_of(conversion, group, source_x, f, 0);
        return axes;
    }

    FixedAxis across, down;
    double code; // what one code counts for in the first product
    int shift = 1, bias, dropped;
    double unit;            // what a sample of 1 has become after both products
    double rounding, error; // bounds, for samples of 0 to 1; `error` includes `rounding`
};

// The share of the accuracy promise that is left after the final rounding, as a fraction of the output's range.
double error_budget(const Conversion &conversion)
{
    const Format &dst = conversion.dst;
    if (dst.is(Format::floating) || needs_light(conversion))
        return 9e-6;
    return (dst.depth() == 8 ? 0.098 : dst.depth() < 16 ? 0.49 : 3.4) / ((1 << dst.depth()) - 1);
}

bool is_accurate(const Conversion &conversion, const std::vector<GroupWeights> &groups)
{
    // Alpha's error counts once more in premultiplied colour.
    const double top = ((1 << conversion.src.depth()) - 1) * (conversion.premultiplies ? 2 : 1);
    const double budget = error_budget(conversion);
    for (const Vec3 &gains : linear_colour(conversion).m) {
        double error = 0;
        double rounding = 0;
        for (int c = 0; c < 3; c++) {
            const GroupWeights &group = groups[conversion.src.is_chroma(c) ? groups.size() - 1 : 0];
            error += std::fabs(gains[c]) * top * group.error;
            rounding += std::fabs(gains[c]) * top * group.rounding;
        }
        // A flat area, or a picture that is only moved, must keep its very codes.
        if (error > budget || (rounding * ((1 << std::min(conversion.dst.depth(), 16)) - 1) > 0.4))
            return false;
    }
    return true;
}

// ---- Windows ----

// Some consecutive outputs of a tile, which repeat the picture's first and last where they lie outside it.
struct Run {
    const std::vector<FixedTaps> &outputs;
    int first, count;

    const FixedTaps &operator[](int i) const { return outputs[std::clamp(first + i, 0, int(outputs.size()) - 1)]; }

    std::array<int, 2> window() const
    {
        std::array<int, 2> window{(*this)[0].start, 0};
        for (int i = 0; i < count; i++)
            window = {std::min(window[0], (*this)[i].start), std::max(window[1], (*this)[i].end())};
        return window;
    }
};

Run run_of(const std::vector<FixedTaps> &outputs, const TileAxis &axis, int tile, int part, int part_size)
{
    return {outputs, tile * axis.stride - axis.halo + part * part_size,
            std::min(part_size, axis.samples() - part * part_size)};
}

// The most source samples under `part_size` outputs, counted from a multiple of `block`. Down the source, blocks are
// counted from the first row of the tile.
int widest_window(const Conversion &conversion, int group, bool source_x, const FixedAxis &fixed, const TileAxis &axis,
                  int part_size, int block)
{
    if (conversion.config.crop_moves) {
        const Axis any = axis_of(conversion, group, source_x, 0, 0);
        return int(std::ceil((std::min(part_size, axis.samples()) - 1) * std::fabs(any.step))) +
               any.filter.most_taps() + block;
    }
    int widest = 0;
    for (const std::vector<FixedTaps> &outputs : fixed.fields)
        for (int tile = 0; tile < axis.tiles; tile++) {
            const int base = source_x ? 0 : run_of(outputs, axis, tile, 0, axis.samples()).window()[0];
            for (int part = 0; part * part_size < axis.samples(); part++) {
                const auto [from, to] = run_of(outputs, axis, tile, part, part_size).window();
                widest = std::max(widest, to - from + (from - base) % block);
            }
        }
    return widest;
}

// Sets the loop counts and the shared memory for the tile that is set.
void measure_tile(LaunchPlan &launch, const Conversion &conversion, const std::vector<GroupWeights> &groups)
{
    gpu::Constants &k = launch.constants;
    k.exchange_word = 0;
    for (int g = 0; g < int(groups.size()); g++) {
        gpu::Group &group = k.group[g];
        const TileAxis across = tile_axis(launch, g, true);
        const TileAxis down = tile_axis(launch, g, false);
        const auto rows = [&](int outputs, int block) {
            return widest_window(conversion, g, false, groups[g].down, down, outputs, block);
        };
        group.across_steps = divide_up(
            widest_window(conversion, g, true, groups[g].across, across, strip_width, gpu::block_width), product_depth);
        group.down_steps = divide_up(rows(warp_units_down * down.per_block, quad_rows), product_depth);
        group.row_blocks = divide_up(rows(down.samples(), 1), block_rows);
        group.quads = std::max(group.row_blocks * block_rows, group.down_steps * product_depth) / quad_rows;
        group.shift = groups[g].shift;
        group.shared_word = k.exchange_word;
        k.exchange_word += slots_of(group) * k.limbs * group.quads * std::max(across.samples(), 32);
    }
    launch.shared_words = k.exchange_word;
}

bool choose_tile(LaunchPlan &launch, const Conversion &conversion, const std::vector<GroupWeights> &groups)
{
    const auto try_tile = [&](const tuning::Tile &tile) {
        const bool rotated = conversion.transposed;
        if (!set_tile(launch, conversion, rotated ? tile.down : tile.across, rotated ? tile.across : tile.down,
                      tile.threads))
            return false;
        measure_tile(launch, conversion, groups);
        return (launch.shared_words + exchange_words(launch.constants)) * 4 <= gpu::max_shared_bytes;
    };
    const tuning::Tile *last = nullptr;
    using Tiles = std::span<const tuning::Tile>;
    for (const tuning::Tile &tile : conversion.transposed ? Tiles(tuning::matrix_transposed) : Tiles(tuning::matrix)) {
        if (!try_tile(tile))
            continue;
        if (launch.blocks[0] * launch.blocks[1] >= tile.least_blocks)
            return true;
        last = &tile;
    }
    return last && try_tile(*last);
}

int register_limit(const Conversion &conversion, const gpu::Constants &k)
{
    const int steps = std::max(k.group[0].across_steps, k.group[1].across_steps);
    if (steps > tuning::most_limited_steps)
        return 0;
    const bool mild = steps <= 2 && conversion.src.sub_y && conversion.dst.sub_y && !conversion.reads(alpha_channel);
    if (mild && k.colour.light)
        return tuning::matrix_registers_with_curves;
    const bool lean =
        mild && k.limbs == 2 && !conversion.mixes && !conversion.has_border && conversion.src.depth() == 8;
    return lean ? tuning::lean_matrix_registers : tuning::matrix_registers;
}

// ---- Tables ----

// Most ratios repeat their weights every few outputs, and equal fragments are stored once.
class Fragments {
public:
    int add(const std::vector<uint8_t> &fragment)
    {
        const auto [found, is_new] = offsets_.try_emplace(fragment, int(bytes_.size()));
        if (is_new)
            bytes_.insert(bytes_.end(), fragment.begin(), fragment.end());
        return found->second;
    }

    const std::vector<uint8_t> &bytes() const { return bytes_; }

private:
    std::map<std::vector<uint8_t>, int> offsets_;
    std::vector<uint8_t> bytes_;
};

// Puts the limbs of a run's weights where position(output, sample) says, `limb_bytes` apart.
template <class Position>
std::vector<uint8_t> fragment_of(const Run &run, int first_sample, int sets, int limbs, int digit_bytes,
                                 Position position)
{
    std::vector<uint8_t> bytes(size_t(sets) * limbs * digit_bytes);
    for (int i = 0; i < run.count; i++)
        for (int j = run[i].start; j < run[i].end(); j++) {
            const auto [set, byte] = position(i, j - first_sample);
            for (int d = 0; d < limbs; d++)
                bytes[(set * limbs + d) * digit_bytes + byte] = uint8_t(run[i].weights[j - run[i].start] >> 8 * d);
        }
    return bytes;
}

// Weights are the wide operand. Lane 4 g + t has outputs 2 g and 2 g + 1, and the eight samples from 8 t on.
gpu::AxisTable add_across_table(LaunchPlan &launch, int g, const std::vector<FixedTaps> &outputs)
{
    const gpu::Constants &k = launch.constants;
    const TileAxis axis = tile_axis(launch, g, true);
    const auto position = [](int output, int sample) {
        const int lane = output / 2 * 4 + sample % product_depth / 8;
        return std::array{sample / product_depth, lane * 16 + sample % 8 / 4 * 8 + output % 2 * 4 + sample % 4};
    };
    std::vector<std::array<int, 2>> entries;
    Fragments fragments;
    for (int tile = 0; tile < axis.tiles; tile++)
        for (int strip = 0; strip < axis.samples() / strip_width; strip++) {
            const Run run = run_of(outputs, axis, tile, strip, strip_width);
            const int unit = run.window()[0] / gpu::block_width;
            const auto fragment =
                fragment_of(run, unit * gpu::block_width, k.group[g].across_steps, k.limbs, 512, position);
            entries.push_back({unit, fragments.add(fragment)});
        }
    return {launch.tables.add(entries), launch.tables.add(fragments.bytes()), 0, 0};
}

// Weights are the narrow operand. Its columns 2 t and 2 t + 1 are a pair of outputs of the warp's pixel block t.
gpu::AxisTable add_down_table(LaunchPlan &launch, int g, const std::vector<FixedTaps> &outputs)
{
    const gpu::Constants &k = launch.constants;
    const gpu::Group &group = k.group[g];
    const TileAxis axis = tile_axis(launch, g, false);
    const int pairs = divide_up(axis.per_block, 2);
    const auto position = [&](int output, int row) {
        const int within = output % axis.per_block;
        const int lane = (output / axis.per_block * 2 + within % 2) * 4 + row % 16 / 4;
        return std::array{row / product_depth * pairs + within / 2, lane * 8 + row % product_depth / 16 * 4 + row % 4};
    };
    std::vector<std::array<int, 4>> entries;
    Fragments fragments;
    for (int tile = 0; tile < axis.tiles; tile++) {
        const auto [top, bottom] = run_of(outputs, axis, tile, 0, axis.samples()).window();
        for (int warp = 0; warp < divide_up(axis.units, warp_units_down); warp++) {
            const Run run = run_of(outputs, axis, tile, warp, warp_units_down * axis.per_block);
            const int quad = std::min((run.window()[0] - top) / quad_rows,
                                      group.quads - group.down_steps * product_depth / quad_rows);
            const auto fragment =
                fragment_of(run, top + quad * quad_rows, group.down_steps * pairs, k.limbs, 256, position);
            entries.push_back({quad, fragments.add(fragment), top, bottom - 1});
        }
    }
    return {launch.tables.add(entries), launch.tables.add(fragments.bytes()), 0, 0};
}

void add_tables(LaunchPlan &launch, int g, const GroupWeights &weights)
{
    const gpu::AxisTable across = add_across_table(launch, g, weights.across.fields[0]);
    const int odd_bits = weights.shift % 8;
    for (int f = 0; f < launch.constants.fields; f++)
        launch.params.field[f].group[g] = {across, add_down_table(launch, g, weights.down.fields[f]),
                                           (weights.bias << odd_bits) + (1 << odd_bits) / 2,
                                           -int(int64_t(weights.bias) * weights.down.sum >> weights.dropped)};
}

} // namespace

std::optional<LaunchPlan> plan_matrix(const Conversion &conversion)
{
    if (!suits(conversion))
        return std::nullopt;
    LaunchPlan launch;
    launch.kernel = launch.module = "matrix";
    launch.window = {0, 0, conversion.config.src.width, conversion.config.src.height};
    plan_group_readers(launch, conversion);
    plan_writer(launch, conversion, false);
    narrow_halo(launch.constants.writer);

    const int group_count = launch.constants.group[1].slot[1] >= 0 ? 2 : 1;
    for (int g = 0; g < group_count; g++)
        for (const bool source_x : {true, false})
            if (axis_of(conversion, g, source_x, 0, 0).filter.most_taps() > tuning::matrix_taps)
                return std::nullopt;

    for (const int limbs : {2, 3}) {
        std::vector<GroupWeights> groups;
        groups.reserve(group_count);
        for (int g = 0; g < group_count; g++)
            groups.emplace_back(conversion, g, limbs);
        if (!is_accurate(conversion, groups))
            continue;
        launch.constants.limbs = limbs;
        if (!choose_tile(launch, conversion, groups))
            break;

        std::array<double, 4> units{};
        for (int c = 0; c < 4; c++) {
            const GroupWeights &group = groups[conversion.src.is_chroma(c) ? group_count - 1 : 0];
            // Premultiplied colour counts in 255ths of a code, and its alpha is a high limb.
            units[c] = group.unit * (conversion.premultiplies && c != alpha_channel ? 255 : group.code);
        }
        plan_colour(launch, conversion, units);
        launch.most_registers = register_limit(conversion, launch.constants);
        for (int g = 0; g < group_count; g++)
            add_tables(launch, g, groups[g]);
        return launch;
    }
    return std::nullopt;
}

} // namespace pixfuse
