#include "core/runtime/capture.hpp"

#include "core/runtime/driver.hpp"

namespace pixfuse {
namespace {

constexpr int relaxed_mode = 2; // CU_STREAM_CAPTURE_MODE_RELAXED

} // namespace

Capture::Capture(Device &device, CUstream stream) : device_(device), mode_(relaxed_mode)
{
    if (!stream) // the default stream cannot be captured
        return;
    const Device::Current current(device);
    int status = 0;
    device.check(device.is_capturing_(stream, &status), "cuStreamIsCapturing");
    if (status)
        device.check(device.exchange_capture_mode_(&mode_), "cuThreadExchangeStreamCaptureMode");
    is_on_ = status != 0;
}

Capture::~Capture()
{
    if (is_on_)
        device_.exchange_capture_mode_(&mode_);
}

void Capture::keep(std::shared_ptr<const void> used) const
{
    if (!is_on_)
        return;
    const std::lock_guard lock(device_.mutex_);
    device_.captured_.insert(std::move(used));
}

} // namespace pixfuse
