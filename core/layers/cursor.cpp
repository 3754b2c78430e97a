#include "core/layers/cursor.hpp"

#include <algorithm>
#include <cstring>

#include "core/layers/cursor_place.hpp"
#include "core/picture/config.hpp"

using namespace pixfuse;

void pixfuse_cursor::set_shape(const pixfuse_cursor_shape &shape)
{
    shape_ = CursorShape(shape);
    uploaded_ = Uploaded::nothing;
}

bool pixfuse_cursor::touches(const pixfuse_desc &desc, const pixfuse_cursor_state &state) const
{
    gpu::CursorParams params{};
    return !is_empty(place_cursor(params, cursor_target_format(desc), desc, shape_, state));
}

void pixfuse_cursor::draw(const Canvas &canvas, const pixfuse_cursor_state &state, CUstream stream)
{
    gpu::LayerConstants constants{};
    constants.cursor = 1;
    plan_canvas(constants, canvas.desc, canvas.is_aligned());
    gpu::LayerParams params;
    std::memset(&params, 0, offsetof(gpu::LayerParams, engine));
    params.bounds = place_cursor(params.cursor, cursor_target_format(canvas.desc), canvas.desc, shape_, state);
    const LaunchShape shape = address_canvas(params, constants, canvas);
    if (!shape.grid[0])
        return;

    if (std::memcmp(&constants, &constants_, sizeof constants) != 0) {
        kernel_ = load_layer_kernel(device_, constants);
        constants_ = constants;
    }
    if (params.tile_blocks)
        add_colours(params.cursor, canvas.desc, state, stream);
    kernel_->launch(shape, &params, stream);
}

void pixfuse_cursor::add_colours(gpu::CursorParams &params, const pixfuse_desc &desc, const pixfuse_cursor_state &state,
                                 CUstream stream)
{
    const pixfuse_primaries primaries = read_primaries(desc);
    if (!light_.is_for(desc.transfer, primaries, state.white)) {
        light_ = CursorLight(desc.transfer, primaries, state.white);
        if (uploaded_ == Uploaded::converted)
            uploaded_ = Uploaded::nothing;
    }
    params.colours = cursor_colours(desc, light_);
    for (gpu::CursorRing &ring : std::span(params.rings, params.ring_count))
        ring.colour = light_(ring.colour);

    const Uploaded wanted = light_.changes_colours() && !state.keep_colors ? Uploaded::converted : Uploaded::as_given;
    if (params.sprite.opacity > 0 && uploaded_ != wanted)
        upload(wanted, stream);
    params.sprite.texels = texels_.data();
}

void pixfuse_cursor::upload(Uploaded form, CUstream stream)
{
    std::vector<gpu::CursorTexel> converted(form == Uploaded::converted ? shape_.texels.size() : 0);
    if (form == Uploaded::converted)
        std::ranges::transform(shape_.texels, converted.begin(), std::cref(light_));
    uploaded_ = Uploaded::nothing;
    texels_.replace(std::as_bytes(std::span(form == Uploaded::converted ? converted : shape_.texels)), stream);
    uploaded_ = form;
}
