// The C functions for batches.
#include <string_view>

#include "core/api/arguments.hpp"
#include "core/api/context.hpp"

using namespace pixfuse;

namespace {

// The size of the first release that has it.
constexpr size_t least_batch_size = offsetof(pixfuse_batch, crop_first) + sizeof(int);

} // namespace

pixfuse_status pixfuse_batch_preset(pixfuse_config *config, pixfuse_batch *batch, const char *name,
                                    pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        constexpr std::string_view names[] = {"pillow", "torchvision", "opencv", "yolo"};
        const std::string_view wanted = &given(name, "name");
        const auto *found = std::ranges::find(names, wanted);
        PIXFUSE_REQUIRE(found != std::end(names), "there is no such preset; use pillow, torchvision, opencv or yolo");
        pixfuse_config &c = given(config, "config");
        pixfuse_batch &b = given(batch, "batch");
        b.convention = wanted == "pillow"        ? PIXFUSE_CONVENTION_PILLOW
                       : wanted == "torchvision" ? PIXFUSE_CONVENTION_TORCHVISION
                                                 : PIXFUSE_CONVENTION_OPENCV;
        c.interp = wanted == "pillow" ? PIXFUSE_INTERP_BICUBIC : PIXFUSE_INTERP_BILINEAR;
        if (wanted != "yolo")
            return;
        b.fit = PIXFUSE_FIT_CONTAIN;
        std::ranges::fill(c.fill_rgb, 114 / 255.0F);
    });
}

pixfuse_status pixfuse_batch_convert(pixfuse_context *context, const pixfuse_config *config, const pixfuse_batch *batch,
                                     void *stream, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        given(context, "context")
            .batches.convert(given(config, "config"),
                             sized_struct(&given(batch, "batch"), 0, least_batch_size, "batch"),
                             static_cast<CUstream>(stream));
    });
}
