#include "core/layers/overlay.hpp"

#include <algorithm>
#include <cstring>

#include "core/picture/config.hpp"
#include "core/picture/planes.hpp"
#include "core/plan/launch_plan.hpp"
#include "core/plan/tuning.hpp"
#include "core/runtime/error.hpp"

using namespace pixfuse;

namespace {

// Far outside any picture, and far inside an int.
constexpr int furthest_position = 1 << 24;

void check_layer(const pixfuse_layer &layer, const Format &canvas)
{
    check_range("the layer's x", layer.x, -furthest_position, furthest_position);
    check_range("the layer's y", layer.y, -furthest_position, furthest_position);
    PIXFUSE_REQUIRE(layer.x % (1 << canvas.sub_x) == 0 && layer.y % (1 << canvas.sub_y) == 0,
                    "the layer is at %d,%d; on %s it must start on a whole %dx%d block", layer.x, layer.y, canvas.name,
                    1 << canvas.sub_x, 1 << canvas.sub_y);
    check_range("the layer's width", layer.width, 0, PIXFUSE_MAX_SIZE);
    check_range("the layer's height", layer.height, 0, PIXFUSE_MAX_SIZE);
    check_range("the layer's transparency", layer.transparency, 0, 1);
    if (layer.white != 0)
        check_range("the layer's white", layer.white, 1, 10000);
}

} // namespace

pixfuse_overlay::pixfuse_overlay(Device &device, KernelChooser &chooser)
    : device_(device), chooser_(chooser), uploaded_(device), scaled_(device), tables_(device), found_box_(device)
{
}

void pixfuse_overlay::set_picture(const pixfuse_overlay_picture &picture)
{
    check_desc("the overlay's ", picture.desc);
    check_reserved("the overlay picture's ", picture.reserved);
    const Format &format = format_of(picture.desc.format);
    PIXFUSE_REQUIRE(!picture.on_host || !format.is(Format::surface), "a %s overlay cannot be in host memory",
                    format.name);
    check_planes({"overlay", picture.desc, picture.planes});

    picture_ = picture;
    picture_.premultiplied = picture.premultiplied && format.has_alpha();
    known_box_ = picture.on_host ? visible_box(picture.desc, picture.planes)
                                 : gpu::Box{0, 0, picture.desc.width, picture.desc.height};
    uploaded_box_.reset();
    is_scaled_ = false;
    scan_ = Scan::not_drawn_yet;
}

pixfuse_desc pixfuse_overlay::drawn_desc(const pixfuse_layer &layer) const
{
    pixfuse_desc drawn = picture_.desc;
    drawn.width = layer.width ? layer.width : drawn.width;
    drawn.height = layer.height ? layer.height : drawn.height;
    const Format &format = format_of(drawn.format);
    if (format.model == Model::bayer)
        drawn.format = PIXFUSE_FORMAT_RGB48;
    else if (format.is(Format::rgb210) || format.is(Format::surface))
        drawn.format = format.is(Format::floating) ? PIXFUSE_FORMAT_GRAYF32 : PIXFUSE_FORMAT_RGBA;
    return drawn;
}

bool pixfuse_overlay::is_converted(const pixfuse_desc &drawn) const
{
    const pixfuse_desc &own = picture_.desc;
    return drawn.format != own.format || drawn.width != own.width || drawn.height != own.height;
}

gpu::Box pixfuse_overlay::bounds_on(const pixfuse_desc &canvas, const pixfuse_layer &layer) const
{
    const pixfuse_desc drawn = drawn_desc(layer);
    const gpu::Box own = is_converted(drawn) ? gpu::Box{0, 0, drawn.width, drawn.height} : known_box_;
    const gpu::Box bounds{std::max(layer.x + own.left, 0), std::max(layer.y + own.top, 0),
                          std::min(layer.x + own.right, canvas.width), std::min(layer.y + own.bottom, canvas.height)};
    return is_empty(known_box_) || is_empty(bounds) || layer.transparency == 1 ? gpu::Box{} : bounds;
}

bool pixfuse_overlay::touches(const pixfuse_desc &canvas, const pixfuse_layer &layer) const
{
    PIXFUSE_REQUIRE(picture_.desc.format, "the overlay has no picture; call pixfuse_overlay_set_picture first");
    check_layer(layer, canvas_format(canvas));
    validate(overlay_conversion(picture_.desc, canvas));
    return !is_empty(bounds_on(canvas, layer));
}

void pixfuse_overlay::check_apart_from(const Canvas &canvas) const
{
    if (!picture_.on_host)
        check_apart({"destination", canvas.desc, canvas.dst}, {"overlay", picture_.desc, picture_.planes});
}

const pixfuse_planes &pixfuse_overlay::on_device(bool is_scaled, CUstream stream)
{
    if (!picture_.on_host)
        return picture_.planes;
    // Scaling reads past the box. Zeros there are transparent, but in premultiplied YUV they are not black.
    const bool needs_all = is_scaled && picture_.premultiplied &&
                           (!format_of(picture_.desc.format).is_rgb() || picture_.desc.float_black != 0);
    const gpu::Box box = needs_all ? gpu::Box{0, 0, picture_.desc.width, picture_.desc.height} : known_box_;
    if (!uploaded_box_ || (needs_all && std::memcmp(&box, &*uploaded_box_, sizeof box) != 0)) {
        uploaded_box_.reset();
        uploaded_.upload(picture_.desc, picture_.planes, box, stream);
        uploaded_box_ = box;
    }
    return uploaded_.planes();
}

const pixfuse_planes &pixfuse_overlay::prepared(const pixfuse_desc &drawn, CUstream stream)
{
    if (!is_converted(drawn))
        return on_device(false, stream);

    pixfuse_job job{};
    job.src = on_device(true, stream);
    pixfuse_config config{};
    config.src = picture_.desc;
    config.dst = drawn;
    if (format_of(drawn.format).is_rgb())
        config.dst.matrix = PIXFUSE_MATRIX_RGB;
    config.premultiplied = picture_.premultiplied;
    config.aligned = is_aligned({"", config.src, job.src});
    if (!scaler_ || !same_config(scaler_->config(), config)) {
        is_scaled_ = false;
        if (scaler_)
            scaler_->recycle_memory();
        scaler_ = std::make_unique<pixfuse_plan>(device_, chooser_, config);
    }
    if (!is_scaled_) {
        scaled_.reserve(drawn, stream);
        job.dst = scaled_.planes();
        scaler_->submit(job, stream);
        is_scaled_ = true;
    }
    return scaled_.planes();
}

void pixfuse_overlay::follow(const OverlayRecipe &recipe, CUstream stream)
{
    OverlayRecipe any_size = recipe;
    any_size.picture.width = any_size.picture.height = any_size.canvas.width = any_size.canvas.height = 2;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it has no padding, and -0 for 0 only plans again
    if (plan_ && !std::memcmp(&any_size, &recipe_, sizeof recipe_))
        return;
    plan_.reset();
    OverlayPlan plan(any_size);
    kernel_ = load_layer_kernel(device_, plan.constants);
    tables_.replace(plan.tables.bytes(), stream);
    point_at_tables(plan.params, tables_.data());
    recipe_ = any_size;
    plan_ = std::move(plan);
}

// A draw reads a picture once, as a scan does. So a picture is scanned only when it is drawn for the second time.
void pixfuse_overlay::use_found_box(gpu::LayerParams &params, const pixfuse_desc &drawn, CUstream stream)
{
    const bool is_known = picture_.on_host && !is_converted(drawn);
    if (is_known || !format_of(drawn.format).has_alpha() || drawn.width * drawn.height < tuning::least_scanned_pixels)
        return;
    if (scan_ == Scan::not_drawn_yet || scan_size_ != std::array{drawn.width, drawn.height}) {
        scan_ = Scan::due;
        scan_size_ = {drawn.width, drawn.height};
        return;
    }
    found_box_.reserve(sizeof(gpu::Box), stream);
    params.found_box = found_box_.data();
    if (scan_ == Scan::done)
        return;
    found_box_.clear(0, sizeof(gpu::Box), stream);
    params.scans = 1;
    const auto rows = unsigned(divide_up(drawn.height, gpu::block_height));
    kernel_->launch({{rows, 1, 1}, unsigned(plan_->constants.engine.tiling.threads), 0}, &params, stream);
    params.scans = 0;
    scan_ = Scan::done;
}

void pixfuse_overlay::draw(const Canvas &canvas, const pixfuse_layer &layer, CUstream stream)
{
    gpu::LayerParams params;
    std::memset(&params, 0, offsetof(gpu::LayerParams, engine));
    params.bounds = bounds_on(canvas.desc, layer);
    const bool draws = !is_empty(params.bounds);
    if (!draws && !canvas.src)
        return;

    const pixfuse_desc drawn = drawn_desc(layer);
    const pixfuse_planes planes = draws ? prepared(drawn, stream) : pixfuse_planes{};
    follow({drawn, canvas.desc, picture_.premultiplied, canvas.premultiplied, layer.white,
            is_aligned({"", drawn, planes}), canvas.is_aligned()},
           stream);
    std::memcpy(&params.engine, &plan_->params, stage_param_bytes(plan_->constants.engine));
    params.x = layer.x;
    params.y = layer.y;
    params.opacity = 1 - layer.transparency;
    if (draws) {
        params.engine.field[0].src = picture_of(format_of(drawn.format), planes, {0, 0, drawn.width, drawn.height});
        use_found_box(params, drawn, stream);
    }
    kernel_->launch(address_canvas(params, plan_->constants, canvas), &params, stream);
}
