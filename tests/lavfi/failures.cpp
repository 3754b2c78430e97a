// Each driver call and each host allocation fails in turn, from the filter's start to its last frame.
#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <new>
#include <tuple>
#include <utility>

#include "support.hpp"

namespace {

// The allocation that brings this to 0 fails.
thread_local long allocations_left = 0;
int (*driver_is_busy)() = nullptr;

// Of operator new, since FFmpeg last allocated.
thread_local unsigned long library_allocations = 0;

// Every allocation of the filter and of FFmpeg counts. Loading a kernel takes libpixfuse thousands, which tests/unit
// fails one by one, so here only its 1st, 2nd, 4th and so on in a row do.
bool allocation_fails(bool by_library)
{
    if (allocations_left <= 0 || driver_is_busy())
        return false;
    library_allocations = by_library ? library_allocations + 1 : 0;
    return (!by_library || std::has_single_bit(library_allocations)) && --allocations_left == 0;
}

template <class Function>
Function *next(const char *name)
{
    return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
}

} // namespace

// FFmpeg allocates with the first two, and libpixfuse with operator new.
extern "C" int posix_memalign(void **memory, size_t alignment, size_t size) noexcept
{
    static auto *real = next<int(void **, size_t, size_t)>("posix_memalign");
    return allocation_fails(false) ? ENOMEM : real(memory, alignment, size);
}

// A new thread calls this before ThreadSanitizer knows of the thread, which crashes.
#ifndef __SANITIZE_THREAD__
extern "C" void *realloc(void *memory, size_t size) noexcept
{
    static auto *real = next<void *(void *, size_t)>("realloc");
    return allocation_fails(false) ? nullptr : real(memory, size);
}
#endif

void *operator new(size_t size, const std::nothrow_t & /*tag*/) noexcept
{
    return allocation_fails(true) ? nullptr : std::malloc(std::max(size, size_t{1}));
}

void *operator new(size_t size)
{
    void *memory = operator new(size, std::nothrow);
    return memory ? memory : throw std::bad_alloc();
}

void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t /*size*/) noexcept { std::free(memory); }

namespace lavfi {
namespace {

using pixfuse::test::check;

// A stream whose third frame needs another plan.
class Attempt {
public:
    Attempt(std::string filters, const Frame &first, const Frame &second, Stream kind)
        : description(std::move(filters)), inputs{first.get(), first.get(), second.get(), second.get()}, stream(kind)
    {
        if (stream == Stream::with_overlay)
            overlay = picture(AV_PIX_FMT_BGRA, 12, 8);
    }

    // Gives the first error. It goes on after one, as an application may.
    int run(const std::function<void()> &start_failing)
    {
        for (Frame &output : outputs)
            output = new_frame();
        Graph graph;
        int error = graph.open(*inputs[0], description, start_failing, overlay.get());
        if (error < 0)
            return error;
        for (size_t i = 0; i < inputs.size(); i++) {
            inputs[i]->pts = static_cast<int64_t>(i);
            int status = 0;
            if (overlay) {
                overlay->pts = inputs[i]->pts;
                status = graph.push(*overlay, 1);
            }
            if (status >= 0)
                status = graph.push(*inputs[i]);
            if (status >= 0)
                status = graph.pull(*outputs[i]);
            error = error < 0 || (status == AVERROR(EAGAIN) && stream == Stream::one_size) ? error : status;
        }
        return error;
    }

    // The first call learns the right frames. Where a filter holds frames back, a failure may move them up.
    void check_outputs(const std::string &when)
    {
        for (size_t i = 0; i < outputs.size(); i++) {
            const uint32_t sum = outputs[i]->buf[0] ? checksum(*download(*outputs[i])) : 0;
            right[i] = is_learnt ? right[i] : sum;
            const bool is_right =
                stream == Stream::changing ? right[i] && sum == right[i] : std::ranges::count(right, sum) > 0;
            check(is_right || (!sum && (is_learnt || stream != Stream::changing)),
                  "a wrong frame was passed on " + when);
            outputs[i].reset();
        }
        is_learnt = true;
        CHECK(right.back());
    }

private:
    std::string description;
    std::array<AVFrame *, 4> inputs;
    Stream stream;
    Frame overlay;
    std::array<Frame, 4> outputs;
    std::array<uint32_t, 4> right{};
    bool is_learnt = false;
};

// `fail(attempt, n)` makes the nth step fail, and gives false if there are fewer.
void fail_in_turn(const std::string &description, Stream stream, const std::function<bool(Attempt &, int)> &fail)
{
    pixfuse::test::needs_emulator();
    const Frame first = device().upload(*picture(AV_PIX_FMT_P010, 40, 24));
    const Frame second =
        stream == Stream::one_size ? clone(*first) : device().upload(*picture(AV_PIX_FMT_NV12, 200, 30));
    first->flags = second->flags = stream == Stream::one_size ? AV_FRAME_FLAG_INTERLACED : 0;
    tag_hdr10(*first);
    av_dict_parse_string(&first->metadata, "lavfi.cursor.x=3,lavfi.cursor.y=4", "=", ",", 0);

    Attempt attempt(description, first, second, stream);
    const Log quiet;
    must(attempt.run({}), description);
    attempt.check_outputs("with no failure");

    const long long objects = emulator_count("objects");
    int n = 1;
    for (bool more = true; more; n++) {
        more = fail(attempt, n);
        attempt.check_outputs("when step " + std::to_string(n) + " failed");
        check(emulator_count("objects") == objects, "something leaked when step " + std::to_string(n) + " failed");
    }
    CHECK(n > 20);
}

bool fail_driver_call(Attempt &attempt, int n)
{
    const Log log;
    const pixfuse::test::EmulatorSetting setting("FAIL", std::to_string(n), "0");
    const int status = attempt.run({});
    const std::string call = pixfuse::test::emulator_failed_call();
    if (call.empty())
        return must(status, "running with no failure"), false;

    // Nothing is lost when one of these fails, and they are called where no error can be returned.
    const bool may_be_harmless = call.starts_with("cuCtxP") || call == "cuMemFree" || call == "cuModuleUnload" ||
                                 call == "cuStreamDestroy" || call == "cuMemFreeAsync" || call == "cuMemPoolDestroy";
    check(status < 0 || may_be_harmless, "the failure of " + call + " was swallowed");
    check(status >= 0 || log.text().find(call) != std::string::npos, call + " is not named in: " + log.text());
    return true;
}

bool fail_allocation(Attempt &attempt, int n)
{
    driver_is_busy = reinterpret_cast<int (*)()>(pixfuse::test::driver_symbol("pixfuse_emulator_busy"));
    const Log quiet;
    const int status = attempt.run([n] { allocations_left = n, library_allocations = 0; });
    const bool failed = std::exchange(allocations_left, 0) == 0;
    check(failed || status >= 0, "it fails when no allocation does");
    return failed;
}

constexpr const char *scale = "scale_cuda=20:12:format=bgra:crop_w=iw-2", *tonemap = "tonemap_cuda=format=nv12";

TEST(failures, driver_calls_of_scale_cuda) { fail_each_driver_call(scale); }
TEST(failures, driver_calls_of_tonemap_cuda) { fail_each_driver_call(tonemap); }
TEST(failures, allocations_of_scale_cuda) { fail_each_allocation(scale); }
TEST(failures, allocations_of_tonemap_cuda) { fail_each_allocation(tonemap); }

[[maybe_unused]] const bool added = []() noexcept {
    const std::tuple<std::string, std::string, Stream> others[] = {
        {"overlay_cuda", "overlay_cuda=2:2:w=16", Stream::with_overlay},
        {"bwdif_cuda", "bwdif_cuda=mode=1", Stream::one_size},
        {"yadif_cuda", "yadif_cuda", Stream::one_size},
        {"deint", "scale_cuda=20:12:deint=bwdif", Stream::one_size},
        {"peak_detect", "setparams=color_trc=smpte2084,scale_cuda=20:12:interl=0:peak_detect=1", Stream::one_size},
        {"deband", "scale_cuda=20:12:interl=0:deband=1:deband_grain=0:deband_threshold=0.001", Stream::one_size},
        {"transpose_cuda", "transpose_cuda", Stream::one_size},
        {"pad_cuda", "pad_cuda=iw+8:ih+4:-1:-1:red", Stream::one_size},
        {"multiscale_cuda", "multiscale_cuda=20x12|8x8[a][b];[b]nullsink;[a]null", Stream::one_size},
        // A split that fails leaves one input a frame behind, so all frames must have the same tags.
        {"xstack_cuda",
         "setparams=range=tv:color_primaries=bt709:color_trc=bt709:colorspace=bt709,"
         "split,xstack_cuda=layout=0_0|w0_4_16x8",
         Stream::one_size},
        {"colorspace_cuda", "colorspace_cuda=pc", Stream::one_size},
    };
    for (const auto &other : others) {
        pixfuse::test::add_test("failures.driver_calls_of_" + std::get<0>(other),
                                [other] { fail_each_driver_call(std::get<1>(other), std::get<2>(other)); });
        pixfuse::test::add_test("failures.allocations_of_" + std::get<0>(other),
                                [other] { fail_each_allocation(std::get<1>(other), std::get<2>(other)); });
    }
    return true;
}();

} // namespace

void fail_each_driver_call(const std::string &description, Stream stream)
{
    fail_in_turn(description, stream, fail_driver_call);
}
void fail_each_allocation(const std::string &description, Stream stream)
{
    fail_in_turn(description, stream, fail_allocation);
}

} // namespace lavfi
