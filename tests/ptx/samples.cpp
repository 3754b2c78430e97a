#include "samples.hpp"

#include <algorithm>
#include <cstring>

#include "core/batch/batch_plan.hpp"
#include "core/colour/lut.hpp"
#include "core/layers/canvas.hpp"
#include "core/layers/overlay_plan.hpp"
#include "core/plan/debander.hpp"
#include "core/plan/deinterlacer.hpp"
#include "core/plan/launch_plan.hpp"
#include "core/plan/scene_meter.hpp"

namespace pixfuse::test {
namespace {

pixfuse_config conversion(const char *from, const char *to, int width, int height)
{
    pixfuse_config config{};
    config.src.format = pixfuse_format_from_name(from);
    config.src.width = 1920;
    config.src.height = 1080;
    config.dst.format = pixfuse_format_from_name(to);
    config.dst.width = width;
    config.dst.height = height;
    return config;
}

pixfuse_config tone_mapped(pixfuse_config config)
{
    config.src.transfer = PIXFUSE_TRANSFER_PQ;
    config.src.primaries = PIXFUSE_PRIMARIES_BT2020;
    config.dst.transfer = PIXFUSE_TRANSFER_BT1886;
    config.dst.primaries = PIXFUSE_PRIMARIES_BT709;
    return config;
}

template <class Params>
std::vector<std::byte> memory_of(const Params &params, std::span<const std::byte> tables = {})
{
    std::vector<std::byte> memory(sizeof params + tables.size());
    std::memcpy(memory.data(), &params, sizeof params);
    std::copy(tables.begin(), tables.end(), memory.begin() + sizeof params);
    return memory;
}

// Its planes lie far beyond a sample's memory, and start `skew` bytes past an aligned address.
gpu::Picture picture_of(const pixfuse_desc &desc, const gpu::Layout &layout, int skew)
{
    gpu::Picture picture{};
    picture.width = desc.width;
    picture.height = desc.height;
    picture.chroma_width = desc.width >> layout.sub_x;
    picture.chroma_height = desc.height >> layout.sub_y;
    for (int plane = 0; plane < 4; plane++) {
        picture.data[plane] = reinterpret_cast<gpu::u8 *>((std::uintptr_t(plane + 1) << 28) + skew);
        picture.pitch[plane] = 1 << 16;
        picture.row_bytes[plane] = desc.width * layout.block_row_bytes[plane] / gpu::block_width;
    }
    return picture;
}

Sample scaling_sample(const std::string &variant, const pixfuse_config &config, const LaunchPlan &launch,
                      bool aligned = true)
{
    const std::string name = std::string(pixfuse_format_name(config.src.format)) + "-" +
                             pixfuse_format_name(config.dst.format) + "-" + std::to_string(config.dst.height) + "p-" +
                             variant;
    gpu::GradedParams params{launch.params, launch.grading};
    std::ranges::fill(params.grading.dolby.pieces, 2);
    params.tiling = launch.constants.tiling;
    std::ranges::copy(launch.constants.staging, params.staging);
    params.tables = reinterpret_cast<const gpu::u8 *>(sizeof params); // NOLINT(bugprone-sizeof-expression)
    params.field[0].src = picture_of(config.src, launch.constants.group[0].layout, !aligned);
    params.field[0].dst = picture_of(config.dst, launch.constants.writer.layout, !aligned);
    return {launch.module,
            name,
            constants_of(launch.constants_for(aligned)),
            aligned ? launch.most_registers : 0,
            launch.param_bytes(),
            memory_of(params, launch.tables.bytes())};
}

// A few tiles. A cursor has a sprite that inverts, and a ring.
Sample layer_sample(const std::string &name, const gpu::LayerConstants &k, const pixfuse_desc &canvas,
                    const gpu::Params &engine = {})
{
    gpu::LayerParams params{};
    params.from = params.to = picture_of(canvas, k.engine.writer.layout, !k.engine.writer.layout.aligned);
    params.bounds = params.cursor.clip = params.cursor.sprite.box = {0, 0, 300, 20};
    params.tile_blocks = 2;
    params.copies = params.cursor.ring_count = params.cursor.inverts = 1;
    params.engine = engine;
    params.engine.field[0].src = params.from;
    return {"layer", name, constants_of(k), layer_registers(k), layer_param_bytes(k), memory_of(params)};
}

Sample cursor_sample(const char *format, bool aligned)
{
    const pixfuse_desc canvas = conversion(format, format, 0, 0).src;
    gpu::LayerConstants k{};
    k.cursor = 1;
    plan_canvas(k, canvas, aligned);
    return layer_sample(std::string("cursor-on-") + format, k, canvas);
}

Sample overlay_sample(const char *from, const char *on, pixfuse_transfer transfer = {}, bool premultiplied = false)
{
    pixfuse_config both = conversion(from, on, 1920, 1080);
    both.dst.transfer = transfer;
    const OverlayPlan plan({both.src, both.dst, premultiplied, false, 0, true, true});
    return layer_sample(std::string(from) + "-on-" + on, plan.constants, both.dst, plan.params);
}

Sample deinterlacing_sample(const char *format, pixfuse_deint deint, bool aligned)
{
    pixfuse_config config = conversion(format, format, 1920, 1080);
    config.deint = deint;
    pixfuse_job job{};
    for (int plane = 0; plane < 4; plane++) {
        job.src.data[plane] = reinterpret_cast<void *>((std::uintptr_t(plane + 1) << 28) + !aligned);
        job.src.pitch[plane] = 1 << 16;
    }
    LaunchShape shape;
    const gpu::DeinterlaceParams params = deinterlace_params(config, job, job.src, shape);
    return {"deinterlace",
            std::string(format) + "-" + std::to_string(deint),
            constants_of(deinterlace_constants(config, aligned)),
            deinterlace_registers(deinterlace_constants(config, aligned)),
            sizeof params,
            memory_of(params)};
}

Sample batch_sample(const Chip &chip, const char *variant, const pixfuse_config &config, const pixfuse_batch &batch,
                    bool aligned = true)
{
    const BatchPlan plan({config, batch}, chip);
    gpu::BatchParams params = plan.params;
    params.sources = {nullptr, picture_of(config.src, plan.constants.engine.group[0].layout, !aligned), {}, 1};
    params.outputs = {nullptr, picture_of(config.dst, plan.constants.engine.writer.layout, !aligned), {}, 1};
    params.framing.size[0] = params.framing.size[1] = config.dst.width;
    return {"batch",
            std::string(pixfuse_format_name(config.src.format)) + "-" + pixfuse_format_name(config.dst.format) + "-" +
                variant,
            constants_of(plan.constants_for(aligned, true)),
            plan.most_registers(aligned),
            plan.param_bytes(),
            memory_of(params, plan.tables.bytes())};
}

void add_batch_samples(std::vector<Sample> &all, const Chip &chip)
{
    const auto tensor = [](const char *from, const char *to) {
        pixfuse_config config = conversion(from, to, 224, 224);
        config.interp = PIXFUSE_INTERP_BILINEAR;
        config.mean[0] = 0.5;
        return config;
    };
    pixfuse_batch batch{};
    all.push_back(batch_sample(chip, "plain", tensor("nv12", "gbrpf32"), batch));
    all.push_back(batch_sample(chip, "plain", tensor("rgb24", "gbrpf32"), batch));
    all.push_back(batch_sample(chip, "unaligned", conversion("rgb24", "rgbbf16", 224, 224), batch, false));
    all.push_back(batch_sample(chip, "tonemap", tone_mapped(tensor("p010", "gbrpf16")), batch));
    batch.convention = PIXFUSE_CONVENTION_PILLOW;
    all.push_back(batch_sample(chip, "pillow", tensor("rgb24", "gbrpf32"), batch));
    const float matrix[6]{};
    batch = {};
    batch.matrices = matrix;
    all.push_back(batch_sample(chip, "warp", tensor("nv12", "gbrpf32"), batch));
}

} // namespace

std::vector<Sample> samples(const Chip &chip)
{
    std::vector<Sample> all;
    const auto sample = [&](const char *variant, const pixfuse_config &config, bool aligned = true) {
        all.push_back(scaling_sample(variant, config, plan_fixed(Pipeline(config), chip), aligned));
    };
    const char *const pairs[][2] = {{"nv12", "bgra"},       {"bgra", "nv12"},      {"p010", "yuv420p"},
                                    {"uyvy422", "rgb24"},   {"rgb24", "gbrpf32"},  {"bayer_rggb8", "nv12"},
                                    {"rgbaf16", "x2rgb10"}, {"yuva420p", "rgba64"}};
    for (const auto &[from, to] : pairs) {
        sample("plain", conversion(from, to, 1920, 1080));
        sample("plain", conversion(from, to, 1280, 720));
    }
    sample("unaligned", conversion("nv12", "rgb24", 1920, 1080), false);
    sample("unaligned", conversion("nv12", "nv12", 1281, 721), false);
    sample("independent", conversion("nv12", "nv12", 640, 360));
    all.back().waits_last = true;
    sample("plain", conversion("nv12", "nv12", 3840, 2160));
    sample("plain", conversion("nv12", "nv12", 64, 36));
    sample("plain", conversion("nv12", "nv12", 960, 540));
    sample("plain", conversion("x2rgb10", "p010", 960, 540));
    sample("plain", conversion("yuva420p", "yuva420p", 960, 540));

    sample("tonemap", tone_mapped(conversion("p010", "nv12", 1920, 1080)));
    sample("tonemap", tone_mapped(conversion("p010", "nv12", 960, 540)));
    pixfuse_config graded = tone_mapped(conversion("p010", "nv12", 960, 540));
    graded.tonemap = PIXFUSE_TONEMAP_AUTO;
    sample("auto", graded);
    graded.dolby_vision = 1;
    sample("dolby-vision", graded);
    graded = tone_mapped(conversion("p010", "nv12", 1920, 1080));
    graded.tonemap_mode = PIXFUSE_TONEMAP_MODE_ITP;
    sample("itp", graded);
    const pixfuse_lut lut(
        "LUT_1D_SIZE 2\nLUT_3D_SIZE 2\n0 0 0\n1 1 1\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1");
    graded = conversion("p010", "nv12", 960, 540);
    graded.lut = &lut;
    sample("lut", graded);
    const gpu::SceneParams scene = scene_params(Conversion(graded), {});
    all.push_back({"scene", "p010", constants_of(scene_constants(format_of(graded.src.format))), 0, sizeof scene,
                   memory_of(scene)});

    const gpu::DebandParams deband = deband_params(Conversion(graded));
    all.push_back({"deband", "p010", constants_of(deband_constants(format_of(graded.src.format), true)), 0,
                   sizeof deband, memory_of(deband)});

    pixfuse_config config = conversion("bgra", "bgra", 1280, 720);
    config.linear_light = 1;
    sample("linear-light", config);
    config.vflip = 1; // which keeps it from the column kernel
    sample("linear-light-flipped", config);
    sample("plain", conversion("rgbaf16", "x2rgb10", 2560, 1440));

    // Tiles of several rounds, which keep their sums in registers throughout.
    for (const auto &[from, to] : {std::pair{"nv12", "nv12"}, {"bayer_rggb8", "nv12"}, {"rgba64", "rgba64"}}) {
        config = conversion(from, to, 1920, 1080);
        config.src.width = 3840, config.src.height = 2160;
        config.linear_light = config.src.format == PIXFUSE_FORMAT_NV12;
        sample("halved", config);
    }

    config = conversion("gbrpf32", "nv12", 32, 18);
    LaunchPlan first = plan_fixed(Pipeline(config), chip);
    all.push_back(scaling_sample("gather", config, first));
    first.constants.summing = gpu::to_scratch;
    all.push_back(scaling_sample("scatter", config, first));
    config.dst.width = 160, config.dst.height = 90;
    all.push_back(scaling_sample("no-scratch", config, plan_fixed(Pipeline(config), chip, false)));

    config = conversion("nv12", "nv12", 1080, 1920);
    config.rotate = 90;
    sample("rotated", config);

    config = conversion("yuv420p", "yuv420p", 720, 576);
    config.interlaced = 1;
    config.interp = PIXFUSE_INTERP_LANCZOS;
    sample("fields", config);

    config = conversion("rgb24", "rgb24", 224, 224);
    LaunchPlan any_size = plan_fixed(Pipeline(config), chip);
    any_size.serve_any_size();
    all.push_back(scaling_sample("any-size", config, any_size));

    for (pixfuse_config moving :
         {conversion("nv12", "nv12", 1280, 720), tone_mapped(conversion("p010", "nv12", 960, 540))}) {
        moving.crop_moves = 1;
        const Pipeline pipeline(moving);
        int number = 0;
        for (LaunchPlan &launch : plan_moving(pipeline, chip))
            if (launch.adapt(launch, pipeline))
                all.push_back(scaling_sample("moving" + std::to_string(number++), moving, launch));
    }

    add_batch_samples(all, chip);
    all.push_back(cursor_sample("nv12", true));
    all.push_back(cursor_sample("x2rgb10", false));
    all.push_back(overlay_sample("yuva420p", "yuv420p"));
    all.push_back(overlay_sample("bgra", "p010", PIXFUSE_TRANSFER_PQ));
    all.push_back(overlay_sample("yuva420p", "rgbaf16", {}, true));
    all.push_back(deinterlacing_sample("nv12", PIXFUSE_DEINT_BWDIF, true));
    all.push_back(deinterlacing_sample("nv12", PIXFUSE_DEINT_YADIF, true));
    all.push_back(deinterlacing_sample("p010", PIXFUSE_DEINT_YADIF_NOSPATIAL, false));
    return all;
}

} // namespace pixfuse::test
