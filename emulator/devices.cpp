// Devices, contexts, and each thread's stack of current contexts.
#include "emulator/state.hpp"

#include <array>

using namespace pixfuse::emulator;

namespace {

// Not a vector: exit handlers still push and pop after the main thread's destructors have run.
thread_local std::array<Handle, 16> stack;
thread_local std::size_t depth = 0;

struct Primary {
    CUcontext context = nullptr;
    int retained = 0;
    unsigned flags = 0;
};

void require_device(CUdevice device)
{
    require(device >= 0 && device < state().settings.devices, Code::invalid_device);
}

Primary &primary(CUdevice device)
{
    static auto &all = *new std::map<CUdevice, Primary>;
    require_device(device);
    return all[device];
}

CUcontext create(CUdevice device)
{
    require_device(device);
    auto context = std::make_shared<Context>();
    context->device = device;
    return add<CUcontext>(context);
}

void push(CUcontext context)
{
    require(depth < stack.size(), Code::unknown, "contexts are pushed and never popped");
    stack[depth] = find<Context>(context, Code::invalid_context)->context;
    ++depth;
}

int attribute(int which, CUdevice device)
{
    require_device(device);
    switch (which) {
    case 1: return 1024;                                                    // threads per block
    case 8: return 48 * 1024;                                               // shared memory per block
    case 10: return 32;                                                     // warp size
    case 38: return state().settings.capability >= 89 ? 50 << 20 : 2 << 20; // L2 cache
    case 81:
        return (state().settings.capability >= 90   ? 228
                : state().settings.capability >= 80 ? 100
                                                    : 64)
               << 10;   // shared memory per multiprocessor
    case 115: return 1; // memory pools
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT: return 512;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT: return 32;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return state().settings.multiprocessors;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED: return 0;
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING: return 1;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return state().settings.capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return state().settings.capability % 10;
    default: throw Failure{Code::invalid_value, "attribute " + std::to_string(which) + " is not emulated"};
    }
}

} // namespace

Context &pixfuse::emulator::current_context()
{
    require(depth > 0, Code::invalid_context, "no context is current");
    return *find<Context>(stack[depth - 1], Code::invalid_context);
}

void pixfuse::emulator::require_current(Handle context)
{
    require(current_context().context == context, Code::invalid_context, "an object belongs to another context");
}

void pixfuse::emulator::require_current_to_release(Handle context)
{
    if (state().failed_call != "cuCtxPushCurrent")
        require_current(context);
}

DRIVER_API cuInit(unsigned flags)
{
    return call(__func__, before_init, [&] {
        require(flags == 0, Code::invalid_value, "the flags must be 0");
        require(state().settings.devices > 0, Code::no_device);
        state().initialized = true;
    });
}

DRIVER_API cuDriverGetVersion(int *version)
{
    return call(__func__, before_init, [&] { out(version) = state().settings.driver; });
}

DRIVER_API cuDeviceGetCount(int *count)
{
    return call(__func__, plain, [&] { out(count) = state().settings.devices; });
}

DRIVER_API cuDeviceGet(CUdevice *device, int ordinal)
{
    return call(__func__, plain, [&] {
        require_device(ordinal);
        out(device) = ordinal;
    });
}

DRIVER_API cuDeviceGetAttribute(int *value, int which, CUdevice device)
{
    return call(__func__, plain, [&] { out(value) = attribute(which, device); });
}

DRIVER_API cuDeviceGetName(char *name, int size, CUdevice device)
{
    return call(__func__, plain, [&] {
        require_device(device);
        require(size > 0, Code::invalid_value, "no room for the name");
        (void)std::snprintf(&out(name), size, "pixfuse emulator %d%s", device, state().settings.model.c_str());
    });
}

DRIVER_API cuDeviceComputeCapability(int *major, int *minor, CUdevice device)
{
    return call(__func__, plain, [&] {
        out(major) = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
        out(minor) = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    });
}

DRIVER_API cuCtxCreate_v2(CUcontext *context, unsigned /*flags*/, CUdevice device)
{
    return call(__func__, allocates, [&] { push(out(context) = create(device)); });
}

DRIVER_API cuCtxDestroy_v2(CUcontext context)
{
    return call(__func__, releases | waits, [&] {
        const auto found = find<Context>(context, Code::invalid_context);
        require(primary(found->device).context != context, Code::invalid_context, "that is a primary context");
        if (depth > 0 && stack[depth - 1] == found->context)
            --depth;
        reclaim(found->context);
    });
}

DRIVER_API cuCtxPushCurrent_v2(CUcontext context)
{
    return call(__func__, plain, [&] { push(context); });
}

DRIVER_API cuCtxPopCurrent_v2(CUcontext *context)
{
    return call(__func__, releases, [&] {
        require(depth > 0, Code::invalid_context, "no context is current");
        --depth;
        if (context)
            *context = std::bit_cast<CUcontext>(stack[depth]);
    });
}

DRIVER_API cuCtxGetCurrent(CUcontext *context)
{
    return call(__func__, plain, [&] { out(context) = std::bit_cast<CUcontext>(depth > 0 ? stack[depth - 1] : 0); });
}

DRIVER_API cuCtxGetDevice(CUdevice *device)
{
    return call(__func__, plain, [&] { out(device) = current_context().device; });
}

DRIVER_API cuCtxSynchronize()
{
    return call(__func__, waits, [] { current_context(); });
}

DRIVER_API cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    return call(__func__, allocates, [&] {
        Primary &p = primary(device);
        if (!p.context)
            p.context = create(device);
        out(context) = p.context;
        ++p.retained;
    });
}

DRIVER_API cuDevicePrimaryCtxRelease(CUdevice device)
{
    return call(__func__, releases, [&] {
        Primary &p = primary(device);
        require(p.retained > 0, Code::invalid_context, "it is not retained");
        if (--p.retained > 0)
            return;
        reclaim(std::bit_cast<Handle>(p.context));
        p.context = nullptr;
    });
}

DRIVER_API cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags)
{
    return call(__func__, plain, [&] { primary(device).flags = flags; });
}

DRIVER_API cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    return call(__func__, plain, [&] {
        out(flags) = primary(device).flags;
        out(active) = primary(device).retained > 0;
    });
}
