#include "floor.hpp"

#include <algorithm>
#include <cmath>

#include "core/runtime/overlap.hpp"

namespace bench {
namespace {

using namespace lavfi;
namespace overlap = pixfuse::overlap;

constexpr unsigned threads = 256;
constexpr size_t vector_bytes = 16;

// Thread i of n takes vectors i, i + n, and so on. It writes the exclusive or of what it has read. A thread that has
// nothing to write does so for one unlikely value, or the compiler would drop its reads.
std::string kernel_text(int vectors, bool overlaps)
{
    std::string text = overlaps ? ".version 7.8\n.target sm_90\n" : ".version 6.3\n.target sm_61\n";
    text += R"(.address_size 64
.visible .entry move(.param .u64 from, .param .u32 reads, .param .u64 to, .param .u32 writes)
{
.reg .b32 first, all, i, count, v<4>, sum<4>;
.reg .b64 base, at;
.reg .pred inside, odd;
)";
    if (overlaps)
        text += "griddepcontrol.launch_dependents; griddepcontrol.wait;\n";
    const std::string block = std::to_string(threads);
    text += "mov.u32 i, %ctaid.x; mov.u32 first, %tid.x; mad.lo.u32 first, i, " + block + ", first;\n" +
            "mov.u32 all, %nctaid.x; mul.lo.u32 all, all, " + block + ";\n" +
            "mov.b32 sum0, 0; mov.b32 sum1, 0; mov.b32 sum2, 0; mov.b32 sum3, 0;\n";
    const auto each_vector = [&](const std::string &pointer, const std::string &count, const char *body) {
        text += "ld.param.u64 base, [" + pointer + "]; ld.param.u32 count, [" + count + "];\n";
        for (int n = 0; n < vectors; n++)
            text += "mad.lo.u32 i, all, " + std::to_string(n) +
                    ", first; setp.lt.u32 inside, i, count; mad.wide.u32 at, i, 16, base;\n" + body;
    };
    each_vector("from", "reads",
                "mov.b32 v0, 0; mov.b32 v1, 0; mov.b32 v2, 0; mov.b32 v3, 0;\n"
                "@inside ld.global.v4.u32 {v0, v1, v2, v3}, [at];\n"
                "xor.b32 sum0, sum0, v0; xor.b32 sum1, sum1, v1; xor.b32 sum2, sum2, v2; xor.b32 sum3, sum3, v3;\n");
    each_vector("to", "writes", "@inside st.global.v4.u32 [at], {sum0, sum1, sum2, sum3};\n");
    return text + R"(xor.b32 v0, sum0, sum1; xor.b32 v0, v0, sum2; xor.b32 v0, v0, sum3;
setp.eq.u32 odd, v0, 123456789;
@odd st.global.u32 [base], v0;
ret;
}
)";
}

} // namespace

Floor::Floor(const Timer &timer) : timer_(timer)
{
    const Device &device = timer.device;
    if (device.is_emulator())
        return;
    const Device::Current current(device);
    CUdevice index = 0;
    int major = 0, minor = 0, driver = 0;
    must_cu(device.cu().cuCtxGetDevice(&index), "cuCtxGetDevice");
    must_cu(device.cu().cuDeviceComputeCapability(&major, &minor, index), "cuDeviceComputeCapability");
    must_cu(device.cu().cuDriverGetVersion(&driver), "cuDriverGetVersion");
    overlaps_ = major * 10 + minor >= overlap::first_compute_capability && driver >= overlap::first_driver_version;
    for (const int vectors : {2, 4, 8})
        must_cu(device.cu().cuModuleLoadData(&kernels_.emplace_back(vectors, nullptr).second,
                                             kernel_text(vectors, overlaps_).c_str()),
                "cuModuleLoadData");
}

Floor::~Floor()
{
    const Device::Current current(timer_.device);
    for (const auto &[vectors, module] : kernels_)
        timer_.device.cu().cuModuleUnload(module);
}

double Floor::time(double bytes_read, double bytes_written) const
{
    if (kernels_.empty())
        return 0;
    const Device &device = timer_.device;
    const Device::Current current(device);
    auto reads = static_cast<unsigned>(std::ceil(bytes_read / vector_bytes));
    auto writes = static_cast<unsigned>(std::ceil(bytes_written / vector_bytes));
    const auto padded = [](size_t vectors) { return (vectors * vector_bytes + 511) / 512 * 512; };
    const size_t count = timer_.ring_size(bytes_read + bytes_written), stride = padded(reads) + padded(writes);
    CUdeviceptr memory = 0;
    must_cu(device.cu().cuMemAlloc(&memory, count * stride), "cuMemAlloc");

    auto *const launch_overlapping = device.extra<overlap::Launch>("cuLaunchKernelEx");
    double least = INFINITY;
    for (const auto &[vectors, module] : kernels_) {
        CUfunction function = nullptr;
        must_cu(device.cu().cuModuleGetFunction(&function, module, "move"), "cuModuleGetFunction");
        const unsigned blocks = (std::max(reads, writes) - 1) / (threads * vectors) + 1;
        const auto launch = [&](size_t i) {
            CUdeviceptr from = memory + i * stride, to = from + padded(reads);
            void *params[] = {&from, &reads, &to, &writes};
            overlap::Attribute attribute;
            const overlap::Config config{{blocks, 1, 1}, {threads, 1, 1}, 0, device.cuda().stream, &attribute, 1};
            if (const CUresult result = overlaps_ ? launch_overlapping(&config, function, params, nullptr)
                                                  : device.cu().cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0,
                                                                               config.stream, params, nullptr))
                must_cu(result, "launching the floor");
        };
        least = std::min(least, timer_.steps(count, launch, /*round_microseconds=*/4000));
    }
    must_cu(device.cu().cuMemFree(memory), "cuMemFree");
    return least;
}

} // namespace bench
