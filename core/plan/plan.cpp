#include "core/plan/plan.hpp"

#include "core/picture/config.hpp"
#include "core/picture/geometry.hpp"
#include "core/picture/planes.hpp"
#include "core/runtime/error.hpp"

using namespace pixfuse;

namespace {

// One field of a window of a picture, as a picture of its own.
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

} // namespace

pixfuse_plan::pixfuse_plan(Device &device, const pixfuse_config &config)
    : device_(device), launch_(prepare(config)), tables_(device)
{
    tables_.border(launch_.launch.tables.bytes());
    launch_.launch.tables = {};
}

pixfuse_plan::Launch pixfuse_plan::prepare(const pixfuse_config &config) const
{
    const Conversion conversion(config);
    Launch launch{config, {}, plan_conversion(conversion, device_.compute_capability()), {}, {}};
    const LaunchPlan &launch = launch.launch;
    launch.description = conversion.describe() + ", kernel " + launch.kernel;
    launch.for_aligned = device_.kernel(launch.module, constants_of(launch.constants_for(true)), launch.most_registers);
    if (!config.aligned)
        launch.for_any = device_.kernel(launch.module, constants_of(launch.constants_for(false)));
    return launch;
}

void pixfuse_plan::update(const pixfuse_config &config, CUstream stream)
{
    validate(config);
    usable_ = false;
    Launch next = prepare(config);
    tables_.replace(next.launch.tables.bytes(), stream);
    next.launch.tables = {};
    launch_ = std::move(next);
    usable_ = true;
}

void pixfuse_plan::run(const pixfuse_planes &src, const pixfuse_planes &dst, CUstream stream) const
{
    PIXFUSE_REQUIRE(usable_, "the plan's last update failed; update it again, or make a new plan");
    const pixfuse_config &c = launch_.config;
    const PlacedPicture source{"source", c.src, src};
    const PlacedPicture output{"output", c.dst, dst};
    check_planes(source);
    check_planes(output);
    check_apart(output, source);
    const Kernel *kernel = (is_aligned(source) && is_aligned(output) ? launch_.for_aligned : launch_.for_any).get();
    PIXFUSE_REQUIRE(kernel, "the plan was promised aligned planes, but a pointer or pitch is not a multiple of 16; "
                            "clear `aligned` in its configuration");

    const LaunchPlan &launch = launch_.launch;
    const int fields = launch.constants.fields;
    gpu::Params params = launch.params;
    params.tables = tables_.data();
    gpu::Light &light = params.light;
    for (gpu::Curve *curve :
         {&light.from_camera, &light.decode, &light.display_gain, &light.tone_gain, &light.scene_gain, &light.encode,
          &light.to_camera, &light.decode_negative, &light.encode_negative})
        curve->table = params.tables + curve->offset;
    for (int f = 0; f < fields; f++) {
        params.field[f].src = picture_of(format_of(c.src.format), src, launch.window, fields, f);
        params.field[f].dst = picture_of(format_of(c.dst.format), dst, {0, 0, c.dst.width, c.dst.height}, fields, f);
    }
    kernel->launch({launch.blocks, unsigned(launch.constants.threads), unsigned(launch.shared_words) * 4}, &params,
                   stream);
}
