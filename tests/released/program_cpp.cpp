// The part of program.c that uses release 1.0's C++ header. It leaves the source mirrored in the output.
#include <pixfuse.hpp>

#include <cstring>

extern "C" int use_the_cpp_header(const pixfuse_planes *src, const pixfuse_planes *dst)
{
    const pixfuse::Image from = pixfuse::image(PIXFUSE_FORMAT_NV12, src->data[0], 16, 16);
    const pixfuse::Image to = pixfuse::image(static_cast<const uchar3 *>(dst->data[0]), 8, 8);
    const pixfuse::Context context;
    context.convert(from, to);

    pixfuse_config config{};
    config.src = from.desc;
    config.dst = to.desc;
    pixfuse::Plan plan(context, config);
    config.hflip = 1;
    plan.update(config);
    plan.run(from.planes, to.planes);
    try {
        config.rotate = 45;
        plan.update(config);
    } catch (const pixfuse::Error &error) {
        return error.status() == PIXFUSE_ERROR_INVALID && std::strstr(plan.describe(), "hflip");
    }
    return 0;
}
