// pixfuse.hpp. Its Context and Plan are at work in all the other tests.
#include "conversion.hpp"

using namespace pixfuse::test;
using pixfuse::image;

TEST(cpp_header, vector_types_convert)
{
    Config config = make({"rgbaf32", "rgb24"}, 21, 9, 13, 5);
    config.src.float_white = 255;
    Picture src(config.src, Placement::tight);
    Picture dst(config.dst);
    const pixfuse::Context own;
    own.convert(image(static_cast<float4 *>(src.device.data[0]), 21, 9, {0, 255}),
                image(static_cast<uchar3 *>(dst.device.data[0]), 13, 5, dst.device.pitch[0]), nullptr, config);
    judge(config, src, dst);

    config = make({"rgba", "rgbf32"}, 21, 9);
    config.dst.float_black = -1;
    config.dst.float_white = 1;
    const Picture bytes(config.src, Placement::tight);
    Picture floats(config.dst, Placement::tight);
    own.convert(image(static_cast<uchar4 *>(bytes.device.data[0]), 21, 9),
                image(static_cast<float3 *>(floats.device.data[0]), 21, 9, {-1, 1}));
    judge(config, bytes, floats);
}

TEST(cpp_header, planes_follow_each_other)
{
    std::vector<char> memory(1024);
    const auto layout = [&](pixfuse_format format, std::size_t pitch) {
        const pixfuse_planes planes = image(format, memory.data(), 5, 3, pitch).planes;
        std::string text;
        for (int i = 0; i < 4 && planes.data[i]; ++i)
            text += std::to_string(static_cast<char *>(planes.data[i]) - memory.data()) + '+' +
                    std::to_string(planes.pitch[i]) + ' ';
        return text;
    };
    CHECK_EQ(layout(PIXFUSE_FORMAT_YUV420P, 0), std::string("0+5 15+3 21+3 "));
    CHECK_EQ(layout(PIXFUSE_FORMAT_YUV420P, 64), std::string("0+64 192+32 256+32 "));
    CHECK_EQ(layout(PIXFUSE_FORMAT_NV12, 64), std::string("0+64 192+64 "));
    CHECK_EQ(layout(PIXFUSE_FORMAT_NONE, 64), std::string());
}

TEST(cpp_header, failures_throw)
{
    try {
        const pixfuse::Plan plan(context(), make({"nv12", "nv12"}, 40000, 2));
    } catch (const pixfuse::Error &error) {
        CHECK_EQ(error.status(), PIXFUSE_ERROR_INVALID);
        return CHECK_CONTAINS(error.what(), "40000");
    }
    fail("nothing was thrown");
}
