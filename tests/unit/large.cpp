// The longest sides, the largest offsets, and frames of real sizes.
#include "conversion.hpp"

#include <bit>

using namespace pixfuse::test;

namespace {

Configs longest_rows()
{
    constexpr int most = PIXFUSE_MAX_SIZE;
    Configs configs;
    for (const Pair pair : {Pair{"nv12", "nv12"}, {"bayer_grbg8", "yuyv422"}, {"yuva420p", "gbrapf32"}})
        for (const auto &[from, to] : {std::pair{most, most}, {most, 9001}, {most, 1}, {3, most}})
            configs.push_back(make(pair, from, 2, to, 2));
    return configs;
}

void copy_rows(const Picture &shape, const pixfuse_planes &from, const pixfuse_planes &to)
{
    for (int plane = 0; plane < shape.layout.planes(); ++plane)
        for (int y = 0; y < shape.layout.rows(plane, shape.desc.height); ++y)
            must(cu().cuMemcpyDtoD(std::bit_cast<CUdeviceptr>(to.data[plane]) + y * to.pitch[plane],
                                   std::bit_cast<CUdeviceptr>(from.data[plane]) + y * from.pitch[plane],
                                   shape.layout.row_bytes(plane, shape.desc.width)));
}

} // namespace

TEST(large, widest_pictures) { verify_all(longest_rows()); }

TEST(large, tallest_pictures)
{
    Configs configs = longest_rows();
    for (Config &config : configs) {
        std::swap(config.src.width, config.src.height);
        std::swap(config.dst.width, config.dst.height);
    }
    verify_all(configs);
}

// The last rows lie more than 4 GiB in, as they do in the largest pictures. All planes share these rows side by side.
TEST(large, offsets_past_32_bits)
{
    constexpr std::ptrdiff_t pitch = 1 << 28;
    constexpr int rows = 18;
    CUdeviceptr start = 0;
    if (cu().cuMemAlloc(&start, rows * pitch) != CUDA_SUCCESS)
        skip("needs 4.5 GiB of device memory");
    const std::shared_ptr<void> owner(nullptr, [start](void *) { cu().cuMemFree(start); });
    pixfuse_planes far[2] = {};
    for (int i = 0; i < 8; ++i) {
        far[i / 4].data[i % 4] = std::bit_cast<void *>(start + 1024 * i);
        far[i / 4].pitch[i % 4] = pitch;
    }
    Configs configs;
    for (const Pair pair : routes)
        for (const int width : {40, 24})
            configs.push_back(make(pair, 40, rows, width, rows));
    for (const Config &config : affordable(configs)) {
        const Picture src(config.src);
        Picture dst(config.dst);
        copy_rows(src, src.device, far[0]);
        pixfuse::Plan(context(), config).run(far[0], far[1]);
        copy_rows(dst, far[1], dst.device);
        judge(config, src, dst);
    }
}

// With every multiprocessor busy, a race shows as a wrong sample.
TEST(large, whole_frames)
{
    needs_gpu();
    Config hdr = tone_mapped(make({"p010", "nv12"}, 3840, 2160, 1920, 1080));
    hdr.src.chroma_loc = PIXFUSE_CHROMA_TOPLEFT;
    for (Config config : {hdr, make({"nv12", "nv12"}, 3840, 2160, 1920, 1080), make({"bgr0", "nv12"}, 3840, 2160),
                          make({"gbrpf32", "p010"}, 1920, 1080, 1280, 720)}) {
        config.aligned = 1;
        verify(config, Picture(config.src));
    }
}
