// Streams and events. All work is done before its call returns, so these only check their handles.
#include "emulator/state.hpp"

using namespace pixfuse::emulator;

namespace {

struct Stream : Object {
    [[nodiscard]] const char *kind() const override { return "stream"; }
};

struct Event : Object {
    [[nodiscard]] const char *kind() const override { return "event"; }
};

} // namespace

void pixfuse::emulator::require_stream(CUstream stream)
{
    constexpr Handle last_special = 2; // the default stream, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD
    if (std::bit_cast<Handle>(stream) <= last_special)
        current_context();
    else
        find_here<Stream>(stream);
}

DRIVER_API cuStreamCreate(CUstream *stream, unsigned /*flags*/)
{
    return call(__func__, allocates, [&] { out(stream) = add<CUstream>(std::make_shared<Stream>()); });
}

DRIVER_API cuStreamDestroy_v2(CUstream stream)
{
    return call(__func__, releases, [&] { release<Stream>(stream); });
}

DRIVER_API cuStreamQuery(CUstream stream)
{
    return call(__func__, plain, [&] { require_stream(stream); });
}

DRIVER_API cuStreamSynchronize(CUstream stream)
{
    return call(__func__, waits, [&] { require_stream(stream); });
}

DRIVER_API cuStreamIsCapturing(CUstream stream, int *status)
{
    return call(__func__, plain, [&] {
        require_stream(stream);
        out(status) = state().settings.capturing;
    });
}

DRIVER_API cuThreadExchangeStreamCaptureMode(int *mode)
{
    static thread_local int own_mode = 0;
    return call(__func__, plain, [&] { std::swap(out(mode), own_mode); });
}

DRIVER_API cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/)
{
    return call(__func__, plain, [&] {
        require_stream(stream);
        find<Event>(event);
    });
}

DRIVER_API cuEventCreate(CUevent *event, unsigned /*flags*/)
{
    return call(__func__, allocates, [&] { out(event) = add<CUevent>(std::make_shared<Event>()); });
}

DRIVER_API cuEventDestroy_v2(CUevent event)
{
    return call(__func__, releases, [&] { release<Event>(event); });
}

DRIVER_API cuEventRecord(CUevent event, CUstream stream)
{
    return call(__func__, plain, [&] {
        require_stream(stream);
        find_here<Event>(event);
    });
}

DRIVER_API cuCtxRecordEvent(CUcontext context, CUevent event)
{
    return call(__func__, plain, [&] {
        require(find<Event>(event)->context == std::bit_cast<Handle>(context), Code::invalid_handle,
                "the event belongs to another context");
    });
}

DRIVER_API cuEventQuery(CUevent event)
{
    return call(__func__, plain, [&] { find<Event>(event); });
}

DRIVER_API cuEventSynchronize(CUevent event)
{
    return call(__func__, waits, [&] { find<Event>(event); });
}
