// Programmatic dependent launch, which nv-codec-headers does not declare. The layouts are those of CUDA 12's cuda.h.
//
// A kernel launched this way has its blocks placed while the kernel before it on the stream is still ending, and waits
// for that kernel's results before it reads a picture. It saves the gap between launches and changes no order.
//
// A kernel that needs nothing of the one before it waits last instead, and then the two run side by side. It still ends
// after that one, so whatever follows sees both results.
#pragma once

#include <array>

#include <ffnvcodec/dynlink_cuda.h>

namespace pixfuse::overlap {

constexpr int first_compute_capability = 90;
constexpr int first_driver_version = 12030; // the first whose graphs can capture such a launch

struct Attribute {
    int id = 6; // CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION
    alignas(8) std::array<int, 16> value{1};
};

struct Config {
    std::array<unsigned, 3> blocks, threads;
    unsigned shared_bytes;
    CUstream stream;
    Attribute *attributes;
    unsigned attribute_count;
};

using Launch = CUresult CUDAAPI(const Config *config, CUfunction function, void **params, void **extra);

} // namespace pixfuse::overlap
