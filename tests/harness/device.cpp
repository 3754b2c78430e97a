#include "device.hpp"

#include "emulator/control.h"
#include "harness.hpp"

#include <memory>

#define EMULATOR(function) reinterpret_cast<decltype(&(function))>(driver_symbol(#function))

namespace pixfuse::test {
namespace {

bool driver_is_loaded = false;

struct Driver {
    CudaFunctions *functions = nullptr;
    pixfuse_context *context = nullptr;

    Driver()
    {
        CUcontext primary = nullptr;
        check(cuda_load_functions(&functions, nullptr) == 0, "no CUDA driver: put the emulator on LD_LIBRARY_PATH");
        check(functions->cuInit(0) == CUDA_SUCCESS &&
                  functions->cuDevicePrimaryCtxRetain(&primary, 0) == CUDA_SUCCESS &&
                  functions->cuCtxPushCurrent(primary) == CUDA_SUCCESS,
              "the CUDA driver does not start");
        pixfuse_error error{};
        must(pixfuse_context_create(primary, &context, &error), error);
        driver_is_loaded = true;
    }
    ~Driver()
    {
        pixfuse_context_destroy(context);
        functions->cuDevicePrimaryCtxRelease(0);
        cuda_free_functions(&functions);
    }
    Driver(const Driver &) = delete;
    Driver &operator=(const Driver &) = delete;
};

const Driver &driver()
{
    static const Driver only;
    return only;
}

} // namespace

const CudaFunctions &cu() { return *driver().functions; }
pixfuse_context *context() { return driver().context; }
void *driver_symbol(const char *name) { return dlsym(cu().lib, name); }

void must(CUresult result)
{
    const char *name = nullptr;
    if (result != CUDA_SUCCESS)
        fail(cu().cuGetErrorName(result, &name) == CUDA_SUCCESS ? name : "a driver call failed");
}

void must(pixfuse_status status, const pixfuse_error &error)
{
    if (status != PIXFUSE_OK)
        fail(error.message);
}

Stream::Stream() { must(cu().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING)); }

Stream::~Stream()
{
    cu().cuStreamSynchronize(stream);
    cu().cuStreamDestroy(stream);
}

CapturedGraph::CapturedGraph(CUstream stream, const std::function<void()> &queue)
{
    constexpr int capture_mode_global = 0; // the strictest
    must(call_driver("cuStreamBeginCapture_v2", stream, capture_mode_global));
    queue();
    must(call_driver("cuStreamEndCapture", stream, &graph));
    must(call_driver("cuGraphInstantiateWithFlags", &executable, graph, 0ULL));
}

CapturedGraph::~CapturedGraph()
{
    call_driver("cuGraphExecDestroy", executable);
    call_driver("cuGraphDestroy", graph);
}

std::size_t CapturedGraph::nodes() const
{
    std::size_t count = 0;
    must(call_driver("cuGraphGetNodes", graph, static_cast<void *>(nullptr), &count));
    return count;
}

void CapturedGraph::launch(CUstream stream) const { must(call_driver("cuGraphLaunch", executable, stream)); }

OwnContext::OwnContext(int device) { must(cu().cuCtxCreate(&handle, 0, device)); }
OwnContext::~OwnContext() { cu().cuCtxDestroy(handle); }

bool on_emulator() { return EMULATOR(pixfuse_emulator_set) != nullptr; }

void needs_emulator()
{
    if (!on_emulator())
        skip("needs the emulator");
}

void needs_gpu()
{
    if (on_emulator())
        skip("needs a GPU");
}

long long emulator_count(const char *what)
{
    needs_emulator();
    return EMULATOR(pixfuse_emulator_count)(what);
}

long long emulator_misuses() { return driver_is_loaded && on_emulator() ? emulator_count("misuses") : 0; }

void check_misuse(const std::function<void()> &action)
{
    const long long before = emulator_count("expected");
    const EmulatorSetting expect("EXPECT", "1", "0");
    action();
    check(emulator_count("expected") == before + 1, "the emulator did not object");
}

std::string emulator_failed_call()
{
    needs_emulator();
    const char *name = EMULATOR(pixfuse_emulator_failed_call)();
    return name ? name : "";
}

EmulatorSetting::EmulatorSetting(const char *setting, const std::string &value, const char *after)
    : name(setting), restored(after)
{
    needs_emulator();
    check(EMULATOR(pixfuse_emulator_set)(name, value.c_str()) == 0, "the emulator refuses the setting " + value);
}

EmulatorSetting::~EmulatorSetting() { EMULATOR(pixfuse_emulator_set)(name, restored); }

} // namespace pixfuse::test
