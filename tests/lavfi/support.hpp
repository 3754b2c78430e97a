// What the tests of this folder share.
#pragma once

#include "graph.hpp"
#include "picture.hpp"
#include "tests/harness/device.hpp"
#include "tests/harness/harness.hpp"

namespace lavfi {

using pixfuse::test::emulator_count;
using pixfuse::test::rng;

// The first device, with a stream of the application's own.
const Device &device();

// Keeps FFmpeg's warnings and errors on this thread while it lives.
class Log {
public:
    Log();
    ~Log();
    Log(const Log &) = delete;
    Log &operator=(const Log &) = delete;

    [[nodiscard]] std::string text() const;
};

// A configuration with two host frames' formats and sizes, and nothing else.
pixfuse_config between(const AVFrame &in, const AVFrame &out);
// Ends the test unless the host frame `out` is what the reference makes of `in`.
void judge(const pixfuse_config &config, const AVFrame &in, const AVFrame &out, const std::string &what);

// Uploads a host frame, and downloads what a new graph makes of it.
Frame filtered(const AVFrame &host, const std::string &description);

void tag_hdr10(AVFrame &frame);

// Halfway through, a stream changes its format and size, or with `one_size` only its tags. That one is interlaced.
enum class Stream { changing, one_size, with_overlay };

// Each runs a short stream with cursor metadata again and again. No failure may crash, leak or give a wrong frame.
void fail_each_driver_call(const std::string &description, Stream stream = Stream::changing);
void fail_each_allocation(const std::string &description, Stream stream = Stream::changing);

} // namespace lavfi
