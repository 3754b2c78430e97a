#include "core/runtime/uploads.hpp"

#include <algorithm>

#include "core/runtime/driver.hpp"

namespace pixfuse {
namespace {

// The driver takes a copy from pageable memory of up to this size without waiting for the stream.
constexpr size_t piece_bytes = 64 << 10;

} // namespace

Uploads::~Uploads()
{
    for (Slot &slot : slots_)
        if (slot.idle)
            Device::Current::clean_up(device_, [&] { device_.cu_->cuEventDestroy(slot.idle); });
}

void Uploads::lend(std::span<const std::byte> bytes, const Capture &capture, CUstream stream,
                   const std::function<void(const unsigned char *)> &use)
{
    if (bytes.empty())
        return use(nullptr);
    if (capture.is_on()) {
        const auto own = std::make_shared<DeviceBuffer>(device_);
        own->fill(bytes);
        capture.keep(own);
        return use(own->data());
    }

    Slot &slot = slots_[turn_++ % slots_.size()];
    const std::lock_guard lock(slot.mutex);
    const Device::Current current(device_);
    if (!slot.memory)
        slot.memory.emplace(device_);
    slot.memory->reserve(most_bytes, stream);
    if (!slot.idle)
        CALL(device_, cuEventCreate, &slot.idle, CU_EVENT_DISABLE_TIMING);
    CALL(device_, cuStreamWaitEvent, stream, slot.idle, 0);
    const auto address = std::bit_cast<CUdeviceptr>(slot.memory->data());
    for (size_t done = 0; done < bytes.size(); done += piece_bytes)
        CALL(device_, cuMemcpyHtoDAsync, address + done, &bytes[done], std::min(bytes.size() - done, piece_bytes),
             stream);
    use(slot.memory->data());
    CALL(device_, cuEventRecord, slot.idle, stream);
}

} // namespace pixfuse
