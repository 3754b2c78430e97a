// The names of errors, and the entry points that can only give one.
#include "emulator/state.hpp"

using namespace pixfuse::emulator;

namespace {

struct Text {
    Code code;
    const char *name, *meaning;
};

constexpr Text texts[] = {
    {Code{}, "CUDA_SUCCESS", "no error"},
    {Code::invalid_value, "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
    {Code::out_of_memory, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
    {Code::not_initialized, "CUDA_ERROR_NOT_INITIALIZED", "the driver is not initialised"},
    {Code::no_device, "CUDA_ERROR_NO_DEVICE", "there is no device"},
    {Code::invalid_device, "CUDA_ERROR_INVALID_DEVICE", "there is no such device"},
    {Code::invalid_context, "CUDA_ERROR_INVALID_CONTEXT", "invalid context"},
    {Code::invalid_ptx, "CUDA_ERROR_INVALID_PTX", "the PTX does not compile for this device"},
    {Code::unsupported_ptx_version, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "the PTX is newer than the driver"},
    {Code::invalid_handle, "CUDA_ERROR_INVALID_HANDLE", "invalid handle"},
    {Code::not_found, "CUDA_ERROR_NOT_FOUND", "there is no such symbol"},
    {Code::illegal_address, "CUDA_ERROR_ILLEGAL_ADDRESS", "a kernel made an illegal access"},
    {Code::not_supported, "CUDA_ERROR_NOT_SUPPORTED", "the emulator cannot do that"},
    {Code::unknown, "CUDA_ERROR_UNKNOWN", "unknown error"},
};

CUresult look_up(int code, const char *Text::*field, const char **result)
{
    *result = nullptr;
    for (const Text &text : texts)
        if (static_cast<int>(text.code) == code)
            *result = text.*field;
    return *result ? CUDA_SUCCESS : static_cast<CUresult>(Code::invalid_value);
}

CUresult refuse(const char *name)
{
    return call(name, plain, [] { throw Failure{Code::not_supported, "this is not emulated, so it needs a GPU"}; });
}

} // namespace

DRIVER_API cuGetErrorName(int code, const char **name) { return look_up(code, &Text::name, name); }
DRIVER_API cuGetErrorString(int code, const char **meaning) { return look_up(code, &Text::meaning, meaning); }

// nv-codec-headers will not load a driver that lacks these. Their arguments are never read.
#define NOT_EMULATED(name)                                                                                             \
    DRIVER_API name() { return refuse(#name); }

NOT_EMULATED(cuCtxSetLimit)
NOT_EMULATED(cuDevicePrimaryCtxReset)
NOT_EMULATED(cuMemAllocManaged)
NOT_EMULATED(cuStreamAddCallback)
NOT_EMULATED(cuLinkCreate)
NOT_EMULATED(cuLinkAddData)
NOT_EMULATED(cuLinkComplete)
NOT_EMULATED(cuLinkDestroy)
NOT_EMULATED(cuModuleGetGlobal)
NOT_EMULATED(cuTexObjectCreate)
NOT_EMULATED(cuTexObjectDestroy)
NOT_EMULATED(cuGLGetDevices_v2)
NOT_EMULATED(cuGraphicsGLRegisterImage)
NOT_EMULATED(cuGraphicsUnregisterResource)
NOT_EMULATED(cuGraphicsMapResources)
NOT_EMULATED(cuGraphicsUnmapResources)
NOT_EMULATED(cuGraphicsSubResourceGetMappedArray)
NOT_EMULATED(cuGraphicsResourceGetMappedPointer_v2)
