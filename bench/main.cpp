#include <cstdio>

#include "measures.hpp"

namespace {

constexpr const char *usage = R"(Usage: pixfuse-bench [OPTION...] [GROUP | CASE]...

Times scale_cuda through libavfilter, and checks its output. Beside it are the floor (a kernel that only
moves as many bytes), the driver's copy, and NPP.
Groups: resample other same-size formats hdr rotate growth sweep staged wide moving sizes cursor chain
        grading ladder host first memory (all by default).
A case is any part of "GROUP/CASE" that has an @ or a colon in it, such as nv12@2160p:nv12@720p.

  --stock      also time FFmpeg's own filters; its scale_cuda takes the driver many seconds to compile
  --file=PATH  also decode this 2160p video with NVDEC into the ladder
  --plans      print each plan on stderr
  --quick      run five frames of each case, for a profiler
  --small      the same on tiny frames, to see that everything works
)";

int run(int argc, char **argv)
{
    bench::Settings settings;
    bool only_first_frame = false, only_zoom = false;
    av_log_set_level(AV_LOG_WARNING);

    for (const std::string argument : std::vector(argv + 1, argv + argc)) {
        if (argument == "--stock")
            settings.stock = true;
        else if (argument.starts_with("--file="))
            settings.file = argument.substr(7);
        else if (argument == "--plans")
            av_log_set_level(AV_LOG_VERBOSE);
        else if (argument == "--quick" || argument == "--small")
            settings.quick = true;
        else if (argument == "--first-frame") // how time_first_frame runs this program
            only_first_frame = true;
        else if (argument == "--first-zoom") // likewise
            only_zoom = true;
        else if (!argument.starts_with("-"))
            settings.chosen.push_back(argument);
        else
            return std::fputs(usage, argument == "--help" ? stdout : stderr), argument != "--help";
        if (argument == "--small")
            settings.shrink = 20;
    }

    if (settings.stock && !avfilter_get_by_name("scale_cuda_stock"))
        throw std::runtime_error("--stock needs an FFmpeg that was built with scale_cuda_stock");

    const lavfi::Device device;
    const bench::Timer timer{device, settings};
    if (only_first_frame)
        return std::printf("%f\n", first_frame_milliseconds(timer)) < 0;

    if (only_zoom)
        return std::puts(zoom_from_cold(timer).c_str()) < 0;

    std::printf("device     %s, FFmpeg %s\n", device.name().c_str(), av_version_info());
    bench::Table table;
    time_conversions(timer, table);
    time_moving(timer, table);
    time_cursor(timer, table);
    time_chain(timer, table);
    time_grading(timer, table);
    time_ladder(timer, table);
    time_photographs(timer);
    time_host(timer);
    time_first_frame(timer);
    measure_memory(timer);
    for (const std::string &word : settings.chosen)
        if (!timer.settings.matched.contains(word))
            throw std::runtime_error("no group or case matches '" + word + "'; see --help");
    return !table.all_right();
}

} // namespace

int main(int argc, char **argv)
{
    try {
        return run(argc, argv);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "pixfuse-bench: %s\n", error.what());
        return 1;
    }
}
