// The CUDA driver that tests run on: a GPU's, or the emulator.
#pragma once

#include <ffnvcodec/dynlink_loader.h>
#include <pixfuse.h>

#include <functional>
#include <string>

namespace pixfuse::test {

// The first call of either makes device 0's primary context current on the calling thread.
const CudaFunctions &cu();
pixfuse_context *context();

void must(CUresult result);
void must(pixfuse_status status, const pixfuse_error &error);

// A function that nv-codec-headers does not load. Null if the driver lacks it.
void *driver_symbol(const char *name);

template <class... Arguments>
CUresult call_driver(const char *name, Arguments... arguments)
{
    return reinterpret_cast<CUresult (*)(Arguments...)>(driver_symbol(name))(arguments...);
}

// A non-blocking stream, which waits for its work when it ends.
class Stream {
public:
    Stream();
    ~Stream();
    Stream(const Stream &) = delete;
    Stream &operator=(const Stream &) = delete;
    operator CUstream() const { return stream; }

private:
    CUstream stream = nullptr;
};

// What `queue` puts on the stream, as a CUDA graph. It needs a GPU.
class CapturedGraph {
public:
    CapturedGraph(CUstream stream, const std::function<void()> &queue);
    ~CapturedGraph();
    CapturedGraph(const CapturedGraph &) = delete;
    CapturedGraph &operator=(const CapturedGraph &) = delete;

    [[nodiscard]] std::size_t nodes() const;
    void launch(CUstream stream) const;

private:
    void *graph = nullptr;
    void *executable = nullptr;
};

// A CUDA context of its own, current on this thread while it lives. The emulator reports what leaks from it.
class OwnContext {
public:
    explicit OwnContext(int device = 0);
    ~OwnContext();
    OwnContext(const OwnContext &) = delete;
    OwnContext &operator=(const OwnContext &) = delete;
    operator CUcontext() const { return handle; }

private:
    CUcontext handle = nullptr;
};

bool on_emulator();
void needs_emulator(); // these skip the test
void needs_gpu();

// See emulator/control.h. All but emulator_misuses() skip the test on a GPU.
long long emulator_count(const char *what);
long long emulator_misuses();
std::string emulator_failed_call();
// The emulator must object once to `action`, which is then not held against the test.
void check_misuse(const std::function<void()> &action);

// Changes a setting of the emulator, and sets it to `after` at the end of the scope.
class EmulatorSetting {
public:
    EmulatorSetting(const char *setting, const std::string &value, const char *after);
    ~EmulatorSetting();
    EmulatorSetting(const EmulatorSetting &) = delete;
    EmulatorSetting &operator=(const EmulatorSetting &) = delete;

private:
    const char *name, *restored;
};

} // namespace pixfuse::test
