// The other tests are only as good as the emulator's checks and the reference's verdict, so these make each one fail.
#include "conversion.hpp"

#include "tests/reference/reference.hpp"

#include <bit>

using namespace pixfuse::test;
namespace reference = pixfuse::reference;

TEST(instruments, the_reference_finds_one_wrong_code)
{
    const Config config = make({"nv12", "yuv420p"}, 40, 30, 27, 19);
    const Picture src(config.src);
    const Picture dst = convert(config, src);
    CHECK_EQ(reference::compare(config, src.host, dst.host).wrong, std::string());
    const double right = dst.get(2, 13, 9);
    dst.layout.set(dst.host, 2, 13, 9, right < 128 ? right + 2 : right - 2);
    CHECK_CONTAINS(reference::compare(config, src.host, dst.host).wrong, "V at 13,9");
    CHECK_CONTAINS(reference::compare(config, src.host, dst.host, reference::Rect{21, 15, 6, 4}).wrong, "V at 13,9");
    CHECK_EQ(reference::compare(config, src.host, dst.host, reference::Rect{3, 5, 9, 7}).wrong, std::string());
}

TEST(instruments, the_reference_checks_spare_bits)
{
    for (const Pair pair : {Pair{"nv12", "p010"}, {"nv12", "0rgb"}}) {
        const Config config = make(pair, 4, 4);
        const Picture src(config.src);
        const Picture dst = convert(config, src);
        *static_cast<unsigned char *>(dst.host.data[0]) ^= 1;
        CHECK_CONTAINS(reference::compare(config, src.host, dst.host).wrong, "at 0,0");
    }
}

TEST(instruments, a_changed_guard_byte_is_seen)
{
    Picture picture(make({"gray", "gray"}, 5, 3).src);
    const unsigned char other = ~static_cast<unsigned char *>(picture.host.data[0])[5];
    must(cu().cuMemcpyHtoD(std::bit_cast<CUdeviceptr>(picture.device.data[0]) + 5, &other, 1));
    try {
        picture.download();
    } catch (const std::runtime_error &why) {
        return CHECK_CONTAINS(why.what(), "guard byte");
    }
    fail("it was not");
}

TEST(instruments, the_emulator_stops_stray_accesses)
{
    needs_emulator();
    const Config config = make({"gray", "gray"}, 32, 8);
    const pixfuse::Plan plan(context(), config);
    const Picture whole(config.src, Placement::tight);
    const Picture shorter(make({"gray", "gray"}, 32, 7).src, Placement::tight);
    const auto run = [&](const Picture &src, const Picture &dst) {
        return pixfuse_plan_run(plan.get(), &src.device, &dst.device, nullptr, nullptr);
    };
    check_misuse([&] { CHECK_EQ(run(shorter, whole), PIXFUSE_ERROR_DRIVER); });
    check_misuse([&] { CHECK_EQ(run(whole, shorter), PIXFUSE_ERROR_DRIVER); });
    const OwnContext other(1);
    const Picture elsewhere(config.src);
    check_misuse([&] { CHECK_EQ(run(elsewhere, whole), PIXFUSE_ERROR_DRIVER); });
}

TEST(instruments, the_emulator_refuses_what_the_driver_does)
{
    needs_emulator();
    const Picture picture(make({"gray", "gray"}, 8, 2).src, Placement::tight);
    CUDA_MEMCPY2D copy{};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = picture.host.data[0];
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = std::bit_cast<CUdeviceptr>(picture.device.data[0]);
    copy.srcPitch = copy.WidthInBytes = 8;
    copy.Height = 2;
    for (const int pitch : {7, -8, 9}) {
        copy.dstPitch = pitch;
        check_misuse([&] { CHECK(cu().cuMemcpy2D(&copy) != CUDA_SUCCESS); });
    }
    CUmodule module = nullptr;
    check_misuse(
        [&] { CHECK(cu().cuModuleLoadData(&module, "\n.version 6.3\n.target sm_61\nSPEC_A") != CUDA_SUCCESS); });
    check_misuse([] {
        const OwnContext leaky;
        CUdeviceptr lost = 0;
        must(cu().cuMemAlloc(&lost, 1));
    });
}
