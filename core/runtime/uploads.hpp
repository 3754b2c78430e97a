// Device memory for a table that one launch reads.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "core/runtime/buffer.hpp"
#include "core/runtime/capture.hpp"

namespace pixfuse {

// A few slots are used in turn. A stream waits for its slot's last reader, and the host never does. The driver's own
// stream-ordered pool would reserve tens of megabytes.
class Uploads {
public:
    static constexpr std::size_t most_bytes = 1 << 20;

    explicit Uploads(const Device &device) : device_(device) {}
    Uploads(const Uploads &) = delete;
    Uploads &operator=(const Uploads &) = delete;
    ~Uploads();

    // `use` queues the work that reads the bytes on `stream`. A graph gets a copy of its own.
    void lend(std::span<const std::byte> bytes, const Capture &capture, CUstream stream,
              const std::function<void(const unsigned char *)> &use);

private:
    struct Slot {
        std::mutex mutex;
        std::optional<DeviceBuffer> memory;
        CUevent idle = nullptr;
    };

    const Device &device_;
    std::array<Slot, 4> slots_;
    std::atomic<unsigned> turn_ = 0;
};

} // namespace pixfuse
