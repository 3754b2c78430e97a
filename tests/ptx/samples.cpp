// Prints "name module constant..." for a spread of plans that covers every module.
#include <cstdio>
#include <string>

#include "core/blueprint.hpp"
#include "core/device.hpp"

using namespace pixfuse;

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

void print(const char *variant, const pixfuse_config &config, int capability = 90, bool aligned = true)
{
    const Blueprint blueprint = plan_conversion(Conversion(config), capability);
    std::printf("%s-%s-%dx%d-%s %s", pixfuse_format_name(config.src.format), pixfuse_format_name(config.dst.format),
                config.dst.width, config.dst.height, variant, blueprint.module.c_str());
    for (const int constant : constants_of(blueprint.constants_for(aligned)))
        std::printf(" %d", constant);
    std::puts("");
}

} // namespace

int main() // NOLINT(bugprone-exception-escape): a refused sample should end the program
{
    const char *const pairs[][2] = {{"nv12", "bgra"},       {"bgra", "nv12"},      {"p010", "yuv420p"},
                                    {"uyvy422", "rgb24"},   {"rgb24", "gbrpf32"},  {"bayer_rggb8", "nv12"},
                                    {"rgbaf16", "x2rgb10"}, {"yuva420p", "rgba64"}};
    for (const auto &[from, to] : pairs) {
        print("plain", conversion(from, to, 1920, 1080));
        print("plain", conversion(from, to, 1280, 720));
    }
    print("unaligned", conversion("nv12", "rgb24", 1920, 1080), 90, false);
    print("unaligned", conversion("nv12", "nv12", 1281, 721), 90, false);
    print("plain", conversion("nv12", "nv12", 3840, 2160));
    print("plain", conversion("nv12", "nv12", 64, 36));
    for (const int capability : {61, 75, 80})
        print(("sm" + std::to_string(capability)).c_str(), conversion("nv12", "nv12", 960, 540), capability);

    print("tonemap", tone_mapped(conversion("p010", "nv12", 1920, 1080)));
    print("tonemap", tone_mapped(conversion("p010", "nv12", 960, 540)));

    pixfuse_config config = conversion("bgra", "bgra", 1280, 720);
    config.linear_light = 1;
    print("linear-light", config);

    config = conversion("nv12", "nv12", 1080, 1920);
    config.rotate = 90;
    print("turned", config);

    config = conversion("yuv420p", "yuv420p", 720, 576);
    config.interlaced = 1;
    config.interp = PIXFUSE_INTERP_LANCZOS;
    print("fields", config);

    std::puts("cursor-nv12 cursor 3 0 1 1\ncursor-x2rgb10 cursor 3 1 0 0");
}
