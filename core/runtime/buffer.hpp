// Device memory for tables, and for the pictures that the library keeps.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <span>

#include "core/runtime/device.hpp"

namespace pixfuse {

// Lets tables come and go while the GPU is busy. cuMemFree waits for every stream, and so would a copy on the default
// stream. So memory that is given up waits here until the GPU has done with it, and uploads have a stream of their own.
class MemoryPool {
public:
    struct Block {
        CUdeviceptr address = 0;
        std::size_t capacity = 0;
        CUevent idle = nullptr; // in the pool: follows all work that was queued when it came
    };
    // Lists hand a block over with no allocation, so that a destructor can.
    using Blocks = std::list<Block>;

    explicit MemoryPool(const Device &device);
    MemoryPool(const MemoryPool &) = delete;
    MemoryPool &operator=(const MemoryPool &) = delete;
    ~MemoryPool();

    // These need the context to be current. take() gives one block.
    Blocks take(std::size_t bytes);
    void keep(Blocks &blocks) noexcept;
    void free(Blocks &blocks) const noexcept;
    CUstream upload_stream();

private:
    using RecordEvent = CUresult CUDAAPI(CUcontext, CUevent);

    const Device &device_;
    RecordEvent *record_context_event_; // from CUDA 12.5 on; without it, keep() has to free
    std::mutex mutex_;
    CUstream upload_stream_ = nullptr;
    Blocks kept_; // the oldest first
};

// It only grows.
class DeviceBuffer {
public:
    explicit DeviceBuffer(const Device &device) : device_(device) {}
    DeviceBuffer(const DeviceBuffer &) = delete;
    DeviceBuffer &operator=(const DeviceBuffer &) = delete;
    ~DeviceBuffer();

    // Makes room, and loses the contents if it has to grow. Only then does it wait for `stream`.
    void reserve(std::size_t bytes, CUstream stream);
    // These change a part of it in order on `stream`. `rows` may be freed on return.
    void clear(std::size_t offset, std::size_t bytes, CUstream stream);
    void upload_rows(std::size_t offset, std::size_t pitch, const void *rows, std::size_t rows_pitch,
                     std::size_t row_bytes, std::size_t count, CUstream stream);
    // Replaces the contents in order on `stream`. It waits only if it has to grow. `bytes` may be freed on return.
    void replace(std::span<const std::byte> bytes, CUstream stream);
    // Fills a buffer that nothing uses yet, so that any stream may read it. It waits for that copy alone.
    void fill(std::span<const std::byte> bytes);
    // The destructor will leave the memory to the pool.
    void recycle() const { recycles_ = true; }

    unsigned char *data() const
    {
        return block_.empty() ? nullptr : std::bit_cast<unsigned char *>(block_.front().address);
    }

private:
    const Device &device_;
    MemoryPool::Blocks block_; // one, or none
    mutable std::atomic<bool> recycles_ = false;
};

} // namespace pixfuse
