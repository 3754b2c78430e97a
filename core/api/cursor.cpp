// The C API's cursor: it keeps the kernel and the shape on the device from one draw to the next.
#include <algorithm>

#include "core/api/context.hpp"
#include "core/layers/cursor_colour.hpp"
#include "core/layers/cursor_layout.hpp"
#include "core/picture/config.hpp"
#include "core/picture/planes.hpp"
#include "core/runtime/buffer.hpp"
#include "core/runtime/error.hpp"
#include "core/runtime/kernel.hpp"

using namespace pixfuse;

struct pixfuse_cursor {
    explicit pixfuse_cursor(Device &device) : device_(device), texels_(device) {}

    const CursorShape &shape() const { return shape_; }

    void set_shape(const pixfuse_cursor_shape &shape)
    {
        shape_ = CursorShape(shape);
        uploaded_ = Uploaded::nothing;
    }

    void draw(const pixfuse_desc &desc, const pixfuse_cursor_state &state, const pixfuse_planes *src,
              const pixfuse_planes &dst, CUstream stream)
    {
        const Format &format = cursor_target_format(desc);
        gpu::CursorParams params = place_cursor(format, desc, shape_, state);
        const PlacedPicture target{"destination", desc, dst};
        check_planes(target);
        if (src) {
            const PlacedPicture source{"source", desc, *src};
            check_planes(source);
            check_apart(target, source);
            params.aligned = is_aligned(source) && is_aligned(target);
        } else {
            check_apart(target);
        }
        const unsigned blocks = address_cursor(params, format, src, dst);
        if (!blocks)
            return;

        load_kernel(format);
        if (params.tile_count)
            add_colours(params, format, desc, state, stream);
        kernel_->launch({{blocks, 1, 1}, gpu::cursor_threads, gpu::cursor_threads * gpu::cursor_shared_words * 4},
                        &params, stream);
    }

private:
    enum class Uploaded { nothing, as_given, converted };

    void load_kernel(const Format &format)
    {
        if (&format == format_)
            return;
        const gpu::CursorConstants constants{format.model == Model::gray ? 1 : 3, format.depth() > 8, format.sub_x,
                                             format.sub_y};
        kernel_ = device_.kernel("cursor", constants_of(constants));
        format_ = &format;
    }

    void add_colours(gpu::CursorParams &params, const Format &format, const pixfuse_desc &desc,
                     const pixfuse_cursor_state &state, CUstream stream)
    {
        const pixfuse_primaries primaries = read_primaries(desc);
        if (!light_.is_for(desc.transfer, primaries, state.white)) {
            light_ = CursorLight(desc.transfer, primaries, state.white);
            if (uploaded_ == Uploaded::converted)
                uploaded_ = Uploaded::nothing;
        }
        params.colours = cursor_colours(format, desc, light_);
        for (gpu::CursorRing &ring : std::span(params.rings, params.ring_count))
            ring.colour = light_(ring.colour);

        const Uploaded wanted =
            light_.changes_colours() && !state.keep_colors ? Uploaded::converted : Uploaded::as_given;
        if (params.sprite.opacity > 0 && uploaded_ != wanted)
            upload(wanted, stream);
        params.sprite.texels = texels_.data();
    }

    void upload(Uploaded form, CUstream stream)
    {
        std::vector<gpu::CursorTexel> converted(form == Uploaded::converted ? shape_.texels.size() : 0);
        if (form == Uploaded::converted)
            std::ranges::transform(shape_.texels, converted.begin(), std::cref(light_));
        uploaded_ = Uploaded::nothing;
        texels_.replace(std::as_bytes(std::span(form == Uploaded::converted ? converted : shape_.texels)), stream);
        uploaded_ = form;
    }

    Device &device_;
    CursorShape shape_;
    CursorLight light_;
    DeviceBuffer texels_;
    Uploaded uploaded_ = Uploaded::nothing;
    const Format *format_ = nullptr; // that `kernel_` is for
    std::shared_ptr<const Kernel> kernel_;
};

pixfuse_status pixfuse_cursor_create(pixfuse_context *context, pixfuse_cursor **cursor, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        PIXFUSE_REQUIRE(cursor, "pixfuse_cursor_create needs a place for the cursor");
        *cursor = nullptr;
        PIXFUSE_REQUIRE(context, "pixfuse_cursor_create needs a context");
        *cursor = std::make_unique<pixfuse_cursor>(context->device).release();
    });
}

pixfuse_status pixfuse_cursor_set_shape(pixfuse_cursor *cursor, const pixfuse_cursor_shape *shape, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        PIXFUSE_REQUIRE(cursor && shape, "pixfuse_cursor_set_shape got a null %s", cursor ? "shape" : "cursor");
        cursor->set_shape(*shape);
    });
}

pixfuse_status pixfuse_cursor_touches(const pixfuse_cursor *cursor, const pixfuse_desc *desc,
                                      const pixfuse_cursor_state *state, int *touches, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        PIXFUSE_REQUIRE(cursor && desc && state && touches, "pixfuse_cursor_touches got a null argument");
        *touches = place_cursor(cursor_target_format(*desc), *desc, cursor->shape(), *state).tile_count > 0;
    });
}

pixfuse_status pixfuse_cursor_draw(pixfuse_cursor *cursor, const pixfuse_desc *desc, const pixfuse_cursor_state *state,
                                   const pixfuse_planes *src, const pixfuse_planes *dst, void *stream,
                                   pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        PIXFUSE_REQUIRE(cursor && desc && state && dst, "pixfuse_cursor_draw got a null argument other than src");
        cursor->draw(*desc, *state, src, *dst, static_cast<CUstream>(stream));
    });
}

void pixfuse_cursor_destroy(pixfuse_cursor *cursor) { delete cursor; }
