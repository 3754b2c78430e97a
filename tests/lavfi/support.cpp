#include "support.hpp"

#include <cstdio>
#include <cstring>

#include "tests/reference/reference.hpp"

namespace lavfi {
namespace {

// It has a fixed size, since allocations may be failing.
thread_local char logged[4096];
thread_local bool logging = false;

void keep(void *context, int level, const char *format, va_list arguments)
{
    const size_t used = std::strlen(logged);
    if (!logging)
        av_log_default_callback(context, level, format, arguments);
    else if (level <= AV_LOG_WARNING)
        std::vsnprintf(logged + used, sizeof(logged) - used, format, arguments);
}

} // namespace

const Device &device()
{
    static const Device first(Device::Stream::own);
    return first;
}

Log::Log()
{
    av_log_set_callback(keep);
    logged[0] = 0;
    logging = true;
}

Log::~Log() { logging = false; }

std::string Log::text() const { return logged; }

pixfuse_config between(const AVFrame &in, const AVFrame &out)
{
    pixfuse_config config{};
    config.src = describe(in);
    config.dst = describe(out);
    return config;
}

void judge(const pixfuse_config &config, const AVFrame &in, const AVFrame &out, const std::string &what)
{
    const std::string wrong = pixfuse::reference::compare(config, planes_of(in), planes_of(out)).wrong;
    pixfuse::test::check(wrong.empty(), what + ": " + wrong);
}

Frame filtered(const AVFrame &host, const std::string &description)
{
    const Frame input = device().upload(host);
    return download(*Graph(*input, description).run(*input));
}

void tag_hdr10(AVFrame &frame)
{
    frame.colorspace = AVCOL_SPC_BT2020_NCL;
    frame.color_range = AVCOL_RANGE_MPEG;
    frame.color_trc = AVCOL_TRC_SMPTE2084;
    frame.color_primaries = AVCOL_PRI_BT2020;
}

} // namespace lavfi
