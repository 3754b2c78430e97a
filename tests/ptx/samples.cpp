// Writes MODULE-NAME.ptx in the current folder, as the loader would give it to the driver, for a spread of plans.
#include <fstream>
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

void write(const std::string &module, const std::string &name, const std::vector<int> &constants, int capability = 90,
           int most_registers = 0)
{
    std::string text = specialise(ptx::Program(find_module(module).ptx), constants);
    if (most_registers)
        limit_registers(text, most_registers);
    std::ofstream file(module + "-" + name + "-sm" + std::to_string(capability) + ".ptx");
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << (capability >= 90 ? with_overlap(text) : text);
}

void sample(const char *variant, const pixfuse_config &config, int capability = 90, bool aligned = true)
{
    const Blueprint blueprint = plan_conversion(Conversion(config), capability);
    const std::string name = std::string(pixfuse_format_name(config.src.format)) + "-" +
                             pixfuse_format_name(config.dst.format) + "-" + std::to_string(config.dst.height) + "p-" +
                             variant;
    write(blueprint.module, name, constants_of(blueprint.constants_for(aligned)), capability,
          aligned ? blueprint.most_registers : 0);
}

} // namespace

int main() // NOLINT(bugprone-exception-escape): a refused sample should end the program
{
    const char *const pairs[][2] = {{"nv12", "bgra"},       {"bgra", "nv12"},      {"p010", "yuv420p"},
                                    {"uyvy422", "rgb24"},   {"rgb24", "gbrpf32"},  {"bayer_rggb8", "nv12"},
                                    {"rgbaf16", "x2rgb10"}, {"yuva420p", "rgba64"}};
    for (const auto &[from, to] : pairs) {
        sample("plain", conversion(from, to, 1920, 1080));
        sample("plain", conversion(from, to, 1280, 720));
    }
    sample("unaligned", conversion("nv12", "rgb24", 1920, 1080), 90, false);
    sample("unaligned", conversion("nv12", "nv12", 1281, 721), 90, false);
    sample("plain", conversion("nv12", "nv12", 3840, 2160));
    sample("plain", conversion("nv12", "nv12", 64, 36));
    for (const int capability : {61, 75, 80})
        sample("plain", conversion("nv12", "nv12", 960, 540), capability);

    sample("tonemap", tone_mapped(conversion("p010", "nv12", 1920, 1080)));
    sample("tonemap", tone_mapped(conversion("p010", "nv12", 960, 540)));

    pixfuse_config config = conversion("bgra", "bgra", 1280, 720);
    config.linear_light = 1;
    sample("linear-light", config);

    config = conversion("nv12", "nv12", 1080, 1920);
    config.rotate = 90;
    sample("turned", config);

    config = conversion("yuv420p", "yuv420p", 720, 576);
    config.interlaced = 1;
    config.interp = PIXFUSE_INTERP_LANCZOS;
    sample("fields", config);

    write("cursor", "nv12", {3, 0, 1, 1});
    write("cursor", "x2rgb10", {3, 1, 0, 0});
}
