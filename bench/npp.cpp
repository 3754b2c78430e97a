#include "npp.hpp"

#include <cstdlib>

namespace bench {
namespace {

struct Size {
    int width, height;
};
struct Rect {
    int x, y, width, height;
};
enum { npp_linear = 2, npp_cubic = 4, npp_lanczos = 16, npp_rggb = 1 };

void *load(const char *library)
{
    const char *home = std::getenv("CUDA_HOME");
    return dlopen((std::string(home ? home : "/usr/local/cuda") + "/lib64/" + library).c_str(), RTLD_LAZY);
}

void *find(void *library, const char *name)
{
    void *function = dlsym(library, name);
    if (!function)
        throw std::runtime_error(std::string("NPP has no ") + name);
    return function;
}

} // namespace

Npp::Npp(const lavfi::Device &device)
{
    if (device.is_emulator() || !load("libnppc.so"))
        return;
    geometry_ = load("libnppig.so");
    color_ = load("libnppicc.so");

    const auto attribute = [&](int number) {
        int value = 0;
        lavfi::must_cu(device.cu().cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(number), 0),
                       "cuDeviceGetAttribute");
        return value;
    };
    stream_.stream = device.cuda().stream;
    stream_.multiprocessors = attribute(16);
    stream_.threads_per_multiprocessor = attribute(39);
    stream_.threads_per_block = attribute(1);
    stream_.shared_bytes_per_block = attribute(8);
    stream_.major = attribute(75);
    stream_.minor = attribute(76);
}

template <class... Arguments>
void Npp::call(void *function, Arguments... arguments) const
{
    if (const int status = reinterpret_cast<int (*)(Arguments..., Stream)>(function)(arguments..., stream_); status < 0)
        throw std::runtime_error("NPP failed with status " + std::to_string(status));
}

// NPP resizes no interleaved chroma. It gets the same bytes as two planes, and is spared splitting and joining them.
Npp::Job Npp::resize(const Case &c) const
{
    const int word = c.in.format == AV_PIX_FMT_P010 ? 2 : 1;
    const bool packed = c.in.format == AV_PIX_FMT_BGRA;
    if (c.in.format != c.out.format || (!packed && word == 1 && c.in.format != AV_PIX_FMT_NV12))
        return {};

    void *function = find(geometry_, packed      ? "nppiResize_8u_C4R_Ctx"
                                     : word == 2 ? "nppiResize_16u_C1R_Ctx"
                                                 : "nppiResize_8u_C1R_Ctx");
    const int mode = c.interp == PIXFUSE_INTERP_BILINEAR  ? npp_linear
                     : c.interp == PIXFUSE_INTERP_LANCZOS ? npp_lanczos
                                                          : npp_cubic;
    return [=, this](const AVFrame &in, const AVFrame &out) {
        for (int i = 0; i < (packed ? 1 : 3); i++) {
            const int plane = i > 0, offset = i == 2 ? word : 0;
            const Size from{in.width >> plane, in.height >> plane}, to{out.width >> plane, out.height >> plane};
            call(function, in.data[plane] + ptrdiff_t{offset} * from.width, in.linesize[plane], from,
                 Rect{0, 0, from.width, from.height}, out.data[plane] + ptrdiff_t{offset} * to.width,
                 out.linesize[plane], to, Rect{0, 0, to.width, to.height}, mode);
        }
    };
}

Npp::Job Npp::convert(const Case &c) const
{
    const Size size{c.in.width, c.in.height};
    const auto is = [&](AVPixelFormat from, AVPixelFormat to) { return c.in.format == from && c.out.format == to; };

    if (is(AV_PIX_FMT_NV12, AV_PIX_FMT_RGB24))
        return [=, this, f = find(color_, "nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx")](const AVFrame &in, const AVFrame &out) {
            call(f, in.data, in.linesize[0], out.data[0], out.linesize[0], size);
        };
    if (is(AV_PIX_FMT_NV12, AV_PIX_FMT_YUV420P))
        return [=, this, f = find(color_, "nppiNV12ToYUV420_8u_P2P3R_Ctx")](const AVFrame &in, const AVFrame &out) {
            call(f, in.data, in.linesize[0], out.data, out.linesize, size);
        };
    if (is(AV_PIX_FMT_BGRA, AV_PIX_FMT_YUV420P))
        return [=, this, f = find(color_, "nppiBGRToYCbCr420_709CSC_8u_AC4P3R_Ctx")](const AVFrame &in,
                                                                                     const AVFrame &out) {
            call(f, in.data[0], in.linesize[0], out.data, out.linesize, size);
        };
    if (is(AV_PIX_FMT_UYVY422, AV_PIX_FMT_NV12))
        return
            [=, this, f = find(color_, "nppiCbYCr422ToYCbCr420_8u_C2P2R_Ctx")](const AVFrame &in, const AVFrame &out) {
                call(f, in.data[0], in.linesize[0], out.data[0], out.linesize[0], out.data[1], out.linesize[1], size);
            };
    if (is(AV_PIX_FMT_BAYER_RGGB8, AV_PIX_FMT_RGB24))
        return [=, this, f = find(color_, "nppiCFAToRGB_8u_C1C3R_Ctx")](const AVFrame &in, const AVFrame &out) {
            call(f, in.data[0], in.linesize[0], size, Rect{0, 0, size.width, size.height}, out.data[0], out.linesize[0],
                 int{npp_rggb}, 0);
        };
    return {};
}

Npp::Job Npp::job(const Case &c) const
{
    if (!is_loaded() || c.crop || c.rotate || c.linear_light || c.light != Light::sdr)
        return {};
    return c.in.width == c.out.width && c.in.height == c.out.height ? convert(c) : resize(c);
}

} // namespace bench
