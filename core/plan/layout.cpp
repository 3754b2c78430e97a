// Plans how kernels read and write memory.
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
    layout.bfloat = format.is(Format::bfloat);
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

gpu::Siting siting_of(const Pipeline &pipeline, const pixfuse_desc &desc)
{
    return chroma_offset(pipeline.config, desc, true, 0) == 1 ? gpu::centred : gpu::cosited;
}

void plan_bayer(Launch &launch, const Pipeline &pipeline)
{
    const pixfuse_config &c = pipeline.config;
    gpu::Reader &reader = launch.constants.reader;
    reader.demosaic = c.debayer == PIXFUSE_DEBAYER_BILINEAR ? gpu::bilinear_demosaic : gpu::gradient_demosaic;
    reader.red_site = pipeline.src.red_site;
    reader.levels = pipeline.has(Stage::bayer_levels);
    const double top = (1 << pipeline.src.depth()) - 1;
    for (int site = 0; site < 4; site++) {
        const int channel = std::array{0, 1, 1, 2}[site ^ reader.red_site];
        const double gain = c.wb_gains[channel] / ((1 << c.bayer_bits) - 1.0 - c.black_level);
        launch.params.site_gain[site] = float(gain * top);
    }
    launch.params.black_level = float(c.black_level * gpu::site_unit(pipeline.src.depth()));
    launch.params.site_limit = float(top * gpu::site_unit(pipeline.src.depth()));
}

void plan_group_readers(Launch &launch, const Pipeline &pipeline)
{
    const Format &src = pipeline.src;
    gpu::Group *groups = launch.constants.group;
    const auto in_luma = [&](int c) { return pipeline.reads(c) && !src.is_chroma(c); };
    const auto in_chroma = [&](int c) {
        return src.is_chroma(1) && pipeline.reads(1) && (c == alpha_channel ? pipeline.premultiplies : c > 0);
    };
    groups[0].layout = layout_of(src, false, in_luma);
    groups[1].layout = layout_of(src, false, [&](int c) { return in_chroma(c) && !(c == alpha_channel && src.sub_x); });
    assign_slots(groups[0], in_luma);
    assign_slots(groups[1], in_chroma);
    groups[1].half_x = pipeline.mixes ? 0 : pipeline.dst.sub_x;
    groups[1].half_y = pipeline.mixes ? 0 : pipeline.dst.sub_y;

    const pixfuse_config &c = pipeline.config;
    gpu::Reader &reader = launch.constants.reader;
    reader.alpha_sub_y = pipeline.premultiplies && src.sub_y;
    for (int i = 0; i < 3; i++)
        launch.params.alpha_weights[i] = area_weight(chroma_offset(c, c.src, true, 0), i - 1);
    for (int f = 0; reader.alpha_sub_y && f < pipeline.fields(); f++) {
        float *weights = launch.params.field[f].alpha_weights;
        for (int i = 0; i < 4; i++)
            weights[i] = area_weight(chroma_offset(c, c.src, false, f), i - 1);
        reader.alpha_above |= weights[0] != 0;
        reader.alpha_below |= weights[3] != 0;
    }
}

bool sees_only_the_crop(const Conversion &conversion)
{
    return conversion.reads_pixels() || (conversion.premultiplies && conversion.src.sub_x);
}

} // namespace

gpu::Layout whole_layout(const Format &format)
{
    return layout_of(format, true, [](int) { return true; });
}

gpu::Picture picture_of(const Format &format, const pixfuse_planes &planes, const Window &window, int fields, int field)
{
    const auto in_field = [&](int rows) { return rows_in_field(rows, fields, field); };
    gpu::Picture picture{};
    picture.width = window.width;
    picture.height = in_field(window.height);
    picture.chroma_width = ceil_shift(window.width, format.sub_x);
    picture.chroma_height = in_field(ceil_shift(window.height, format.sub_y));
    for (int plane = 0, count = format.planes(); plane < count; plane++) {
        picture.data[plane] = static_cast<gpu::u8 *>(planes.data[plane]);
        picture.row_bytes[plane] = int(format.row_bytes(plane, window.width));
        const int left = int(format.row_bytes(plane, window.x));
        const int top = format.rows(plane, window.y) + field;
        if (format.is(Format::surface)) {
            picture.surface = {left, top, fields};
        } else {
            picture.data[plane] += top * planes.pitch[plane] + left;
            picture.pitch[plane] = int(planes.pitch[plane]) * fields;
        }
    }
    return picture;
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

void plan_block_reader(Launch &launch, const Pipeline &pipeline)
{
    const pixfuse_config &c = pipeline.config;
    gpu::Group &group = launch.constants.group[0];
    group.layout = layout_of(pipeline.src, true, [&](int channel) { return pipeline.reads(channel); });
    assign_slots(group, [&](int channel) { return channel < 3 || pipeline.reads(channel); });
    assign_slots(launch.constants.group[1], [](int) { return false; });
    if (pipeline.has(Stage::demosaic))
        plan_bayer(launch, pipeline);
    if (!pipeline.has(Stage::upsample_chroma))
        return;

    gpu::Reader &reader = launch.constants.reader;
    const bool replicate = c.interp == PIXFUSE_INTERP_NEAREST;
    if (group.layout.sub_x && (pipeline.is_on_pixel_grid() || !pipeline.dst.sub_x))
        reader.upsample_x = replicate ? gpu::replicated : siting_of(pipeline, c.src);
    if (group.layout.sub_y && (pipeline.is_on_pixel_grid() || !pipeline.dst.sub_y) && !replicate)
        for (int f = 0; f < pipeline.fields(); f++) {
            const double offset = chroma_offset(c, c.src, false, f);
            float *weights = launch.params.field[f].upsample_weights;
            weights[0] = float((offset - 0.5) / 2);
            weights[1] = float((1.5 - offset) / 2);
            reader.upsample_above |= weights[0] != 0;
            reader.upsample_below |= weights[1] != 0;
        }
}

Window resampling_window(const Conversion &conversion)
{
    const pixfuse_desc &src = conversion.config.src;
    return sees_only_the_crop(conversion) ? read_window(conversion) : Window{0, 0, src.width, src.height};
}

void plan_resampling_readers(LaunchPlan &launch, const Pipeline &pipeline)
{
    launch.window = resampling_window(pipeline);
    launch.window_is_aligned =
        !sees_only_the_crop(pipeline) || (!pipeline.config.crop_moves && launch.window.x % (2 * gpu::block_width) == 0);
    if (pipeline.reads_pixels())
        plan_block_reader(launch, pipeline);
    else
        plan_group_readers(launch, pipeline);
}

void plan_writer(Launch &launch, const Pipeline &pipeline)
{
    const pixfuse_config &c = pipeline.config;
    gpu::Constants &k = launch.constants;
    gpu::Writer &writer = k.writer;
    k.resamples = pipeline.has(Stage::resample);
    k.transposed = pipeline.transposed;
    k.fields = pipeline.fields();
    writer.layout = whole_layout(pipeline.dst);
    writer.dither = pipeline.has(Stage::dither);
    writer.border = pipeline.has(Stage::border);
    set_destination(launch, pipeline);
    if (!pipeline.has(Stage::downsample_chroma))
        return;

    // Chroma arrives on the pixel grid if channels mix, and else on the source's.
    if (pipeline.dst.sub_x && (pipeline.mixes || !pipeline.src.sub_x))
        writer.downsample_x = siting_of(pipeline, c.dst);
    writer.downsample_y = pipeline.dst.sub_y && (pipeline.mixes || !pipeline.src.sub_y);
    for (int f = 0; writer.downsample_y && f < k.fields; f++) {
        float *weights = launch.params.field[f].downsample_weights;
        for (int i = 0; i < 4; i++)
            weights[i] = area_weight(chroma_offset(c, c.dst, false, f), i - 1);
        writer.halo_above |= weights[0] != 0;
        writer.halo_below |= weights[3] != 0;
    }
}

void set_destination(Launch &launch, const Conversion &conversion)
{
    const pixfuse_config &c = conversion.config;
    for (int f = 0; f < conversion.fields(); f++) {
        gpu::Field &field = launch.params.field[f];
        const auto rows_before = [&](int y) { return rows_in_field(y, conversion.fields(), f); };
        field.rect_left = c.place_x;
        field.rect_right = c.place_x + c.place_w;
        field.rect_top = rows_before(c.place_y);
        field.rect_bottom = rows_before(c.place_y + c.place_h);
        field.chroma_rect_bottom = rows_before(ceil_shift(c.place_y + c.place_h, conversion.dst.sub_y));
    }
}

void narrow_halo(gpu::Writer &writer)
{
    const auto halves_are_words = [](int bytes) { return bytes % 8 == 0; };
    writer.halves =
        writer.downsample_x == gpu::cosited && std::ranges::all_of(writer.layout.block_row_bytes, halves_are_words);
}

int slots_of(const gpu::Group &group) { return *std::max_element(group.slot, group.slot + 4) + 1; }

int groups_of(const gpu::Constants &constants) { return constants.group[1].slot[1] >= 0 ? 2 : 1; }

} // namespace pixfuse
