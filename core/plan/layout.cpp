// Plans how kernels read and write memory, and how they tile the output.
#include <algorithm>
#include <cmath>

#include "core/picture/geometry.hpp"
#include "core/plan/launch_plan.hpp"

namespace pixfuse {
namespace {

// A layout of the channels that `wanted` picks. With `subsampled`, a block's row has the chroma of eight pixels, and
// otherwise eight samples of each channel.
template <class Wanted>
gpu::Layout layout_of(const Format &format, bool subsampled, Wanted wanted)
{
    gpu::Layout layout{};
    for (int c = 0; c < 4; c++) {
        const Component &component = format.components[c];
        if (!component.bits || !wanted(c))
            continue;
        const int shift = subsampled ? format.shift_x(c) : 0;
        layout.channel[c] = {component.plane, component.offset_bits, component.step_bits, component.bits};
        layout.block_row_bytes[component.plane] = (gpu::block_width >> shift) * component.step_bits / 8;
        if (shift) {
            layout.sub_x = format.sub_x;
            layout.sub_y = format.sub_y;
        }
    }
    layout.kind = format.is(Format::floating)  ? gpu::float_samples
                  : format.is(Format::rotated) ? gpu::rotated_rgb210_samples
                  : format.is(Format::rgb210)  ? gpu::rgb210_samples
                                               : gpu::integer_samples;
    layout.surface = format.is(Format::surface);
    return layout;
}

// Gives a slot to each channel that `present` picks.
template <class Present>
void assign_slots(gpu::Group &group, Present present)
{
    for (int c = 0, next = 0; c < 4; c++)
        group.slot[c] = present(c) ? next++ : -1;
}

// The share of a chroma sample at `offset` that comes from pixel `index` of its block, by area.
float area_weight(double offset, int index)
{
    return float(std::max(std::min(offset + 1, index + 1.0) - std::max(offset - 1, double(index)), 0.0) / 2);
}

gpu::Siting siting_of(const Conversion &conversion, const pixfuse_desc &desc)
{
    return chroma_offset(conversion.config, desc, true, 0) == 1 ? gpu::centred : gpu::cosited;
}

int halo_columns(const gpu::Writer &writer)
{
    return writer.downsample_x == gpu::cosited ? gpu::block_width >> writer.halves : 0;
}

void plan_bayer(LaunchPlan &launch, const Conversion &conversion)
{
    const pixfuse_config &c = conversion.config;
    gpu::Reader &reader = launch.constants.reader;
    reader.demosaic = c.debayer == PIXFUSE_DEBAYER_BILINEAR ? gpu::bilinear_demosaic : gpu::gradient_demosaic;
    reader.red_site = conversion.src.red_site;
    reader.levels = c.bayer_bits != conversion.src.depth() || c.black_level != 0 ||
                    std::any_of(c.wb_gains, c.wb_gains + 3, [](float gain) { return gain != 1; });
    const double top = (1 << conversion.src.depth()) - 1;
    for (int site = 0; site < 4; site++) {
        const int channel = std::array{0, 1, 1, 2}[site ^ reader.red_site];
        const double gain = c.wb_gains[channel] / ((1 << c.bayer_bits) - 1.0 - c.black_level);
        launch.params.site_gain[site] = float(gain * top);
    }
    launch.params.black_level = float(c.black_level * gpu::site_unit(conversion.src.depth()));
    launch.params.site_limit = float(top * gpu::site_unit(conversion.src.depth()));
}

} // namespace

gpu::Constants LaunchPlan::constants_for(bool aligned) const
{
    gpu::Constants k = constants;
    k.writer.layout.aligned = aligned && !k.writer.layout.surface;
    for (gpu::Group &group : k.group)
        group.layout.aligned = aligned && window_is_aligned;
    return k;
}

Window read_window(const Conversion &conversion)
{
    const pixfuse_config &c = conversion.config;
    const int mosaic = conversion.src.model == Model::bayer;
    const auto round_outward = [&](double from, double size, int block, int limit) {
        const int end = std::min(int(std::ceil((from + size) / block)) * block, limit);
        // A last Bayer block of one site takes the block before it along, to have every colour.
        const int start = std::min(int(from), end - 1 - mosaic) / block * block;
        return std::array{start, end - start};
    };
    const auto [x, width] = round_outward(c.crop_x, c.crop_w, 1 << (conversion.src.sub_x + mosaic), c.src.width);
    const auto [y, height] = round_outward(c.crop_y, c.crop_h, 1 << (conversion.src.sub_y + mosaic), c.src.height);
    const int above = y % (conversion.fields() << conversion.src.sub_y);
    return {x, y - above, width, height + above};
}

void plan_block_reader(LaunchPlan &launch, const Conversion &conversion)
{
    const pixfuse_config &c = conversion.config;
    gpu::Group &group = launch.constants.group[0];
    group.layout = layout_of(conversion.src, true, [&](int channel) { return conversion.reads(channel); });
    assign_slots(group, [&](int channel) { return channel < 3 || conversion.reads(channel); });
    assign_slots(launch.constants.group[1], [](int) { return false; });
    if (conversion.src.model == Model::bayer)
        plan_bayer(launch, conversion);

    gpu::Reader &reader = launch.constants.reader;
    const bool replicate = c.interp == PIXFUSE_INTERP_NEAREST;
    if (group.layout.sub_x && (conversion.mixes || !conversion.dst.sub_x))
        reader.upsample_x = replicate ? gpu::replicated : siting_of(conversion, c.src);
    if (group.layout.sub_y && (conversion.mixes || !conversion.dst.sub_y) && !replicate)
        for (int f = 0; f < conversion.fields(); f++) {
            const double offset = chroma_offset(c, c.src, false, f);
            float *weights = launch.params.field[f].upsample_weights;
            weights[0] = float((offset - 0.5) / 2);
            weights[1] = float((1.5 - offset) / 2);
            reader.upsample_above |= weights[0] != 0;
            reader.upsample_below |= weights[1] != 0;
        }
}

void plan_group_readers(LaunchPlan &launch, const Conversion &conversion)
{
    const Format &src = conversion.src;
    gpu::Group *groups = launch.constants.group;
    const auto in_luma = [&](int c) { return conversion.reads(c) && !src.is_chroma(c); };
    const auto in_chroma = [&](int c) {
        return src.is_chroma(1) && conversion.reads(1) && (c == alpha_channel ? conversion.premultiplies : c > 0);
    };
    groups[0].layout = layout_of(src, false, in_luma);
    groups[1].layout = layout_of(src, false, [&](int c) { return in_chroma(c) && !(c == alpha_channel && src.sub_x); });
    assign_slots(groups[0], in_luma);
    assign_slots(groups[1], in_chroma);
    groups[1].half_x = conversion.mixes ? 0 : conversion.dst.sub_x;
    groups[1].half_y = conversion.mixes ? 0 : conversion.dst.sub_y;

    const pixfuse_config &c = conversion.config;
    launch.constants.reader.alpha_sub_y = conversion.premultiplies && src.sub_y;
    for (int i = 0; i < 3; i++)
        launch.params.alpha_weights[i] = area_weight(chroma_offset(c, c.src, true, 0), i - 1);
    for (int f = 0; f < conversion.fields(); f++)
        for (int i = 0; i < 4; i++)
            launch.params.field[f].alpha_weights[i] =
                src.sub_y ? area_weight(chroma_offset(c, c.src, false, f), i - 1) : float(i == 1);
}

void plan_writer(LaunchPlan &launch, const Conversion &conversion, bool pointwise)
{
    const pixfuse_config &c = conversion.config;
    const Format &src = conversion.src;
    gpu::Params &params = launch.params;
    gpu::Writer &writer = launch.constants.writer;
    writer.layout = layout_of(conversion.dst, true, [](int) { return true; });
    writer.dither = c.dither == PIXFUSE_DITHER_ORDERED;
    writer.border = conversion.has_border;
    params.rect_left = c.place_x;
    params.rect_right = c.place_x + c.place_w;

    const bool on_source_grid = pointwise && src.is_chroma(1);
    if (conversion.dst.sub_x && (conversion.mixes || (on_source_grid && !src.sub_x)))
        writer.downsample_x = siting_of(conversion, c.dst);
    writer.downsample_y = conversion.dst.sub_y && (conversion.mixes || (on_source_grid && !src.sub_y));

    const int fields = launch.constants.fields = conversion.fields();
    for (int f = 0; f < fields; f++) {
        gpu::Field &field = params.field[f];
        for (int i = 0; writer.downsample_y && i < 4; i++)
            field.downsample_weights[i] = area_weight(chroma_offset(c, c.dst, false, f), i - 1);
        writer.halo_above |= field.downsample_weights[0] != 0;
        writer.halo_below |= field.downsample_weights[3] != 0;
        const auto rows_before = [&](int y) { return rows_in_field(y, fields, f); };
        field.rect_top = rows_before(c.place_y);
        field.rect_bottom = rows_before(c.place_y + c.place_h);
        field.chroma_rect_bottom = rows_before(ceil_shift(c.place_y + c.place_h, conversion.dst.sub_y));
    }
    launch.constants.resamples = !pointwise;
    launch.constants.transposed = conversion.transposed;
}

void narrow_halo(gpu::Writer &writer)
{
    const auto halves_are_words = [](int bytes) { return bytes % 8 == 0; };
    writer.halves =
        writer.downsample_x == gpu::cosited && std::ranges::all_of(writer.layout.block_row_bytes, halves_are_words);
}

bool set_tile(LaunchPlan &launch, const Conversion &conversion, int blocks_x, int blocks_y, int threads)
{
    gpu::Constants &k = launch.constants;
    const int width = blocks_x * gpu::block_width - halo_columns(k.writer);
    const int height = (blocks_y - k.writer.halo_above - k.writer.halo_below) * gpu::block_height * k.fields;
    if (width <= 0 || height <= 0)
        return false;
    k.blocks_x = blocks_x;
    k.blocks_y = blocks_y;
    k.threads = threads;
    const pixfuse_desc &dst = conversion.config.dst;
    launch.blocks = {unsigned((dst.width + width - 1) / width), unsigned((dst.height + height - 1) / height),
                     unsigned(k.fields)};
    return true;
}

int slots_of(const gpu::Group &group) { return *std::max_element(group.slot, group.slot + 4) + 1; }

int exchange_words(const gpu::Constants &k)
{
    return 4 * k.blocks_x * k.blocks_y *
           ((k.writer.downsample_x == gpu::cosited) + 2 * (k.writer.halo_above + k.writer.halo_below));
}

void plan_finishing_memory(LaunchPlan &launch)
{
    gpu::Constants &k = launch.constants;
    if (k.colour.shared_decode)
        k.exchange_word = gpu::shared_curve_words;
    launch.shared_words = std::max(launch.shared_words, k.exchange_word + exchange_words(k));
}

TileAxis tile_axis(const LaunchPlan &launch, int group, bool source_x)
{
    const gpu::Constants &k = launch.constants;
    if (source_x != bool(k.transposed)) {
        const int per_block = gpu::block_width >> k.group[group].half_x;
        const int halo = halo_columns(k.writer) >> k.group[group].half_x;
        return {int(launch.blocks[0]), k.blocks_x, per_block, k.blocks_x * per_block - halo, halo};
    }
    const int per_block = gpu::block_height >> k.group[group].half_y;
    const int written = k.blocks_y - k.writer.halo_above - k.writer.halo_below;
    return {int(launch.blocks[1]), k.blocks_y, per_block, written * per_block, k.writer.halo_above * per_block};
}

} // namespace pixfuse
