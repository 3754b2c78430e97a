#include "core/runtime/buffer.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/runtime/driver.hpp"

namespace pixfuse {
namespace {

constexpr int first_driver_with_context_events = 12050;
constexpr size_t least_capacity = 4096;
constexpr size_t most_kept_bytes = 64 << 20;

} // namespace

MemoryPool::MemoryPool(const Device &device)
    : device_(device),
      record_context_event_(device.driver_version_ >= first_driver_with_context_events
                                ? std::bit_cast<RecordEvent *>(FFNV_SYM_FUNC(device.cu_->lib, "cuCtxRecordEvent"))
                                : nullptr)
{
}

MemoryPool::~MemoryPool()
{
    if (!upload_stream_ && kept_.empty())
        return;
    Device::Current::clean_up(device_, [&] {
        free(kept_);
        if (upload_stream_)
            device_.cu_->cuStreamDestroy(upload_stream_);
    });
}

// Capacities are powers of two, so that blocks suit other tables and a table can grow a little in place.
MemoryPool::Blocks MemoryPool::take(size_t bytes)
{
    const size_t capacity = std::bit_ceil(std::max(bytes, least_capacity));
    Blocks taken;
    {
        const std::lock_guard lock(mutex_);
        const auto oldest = std::ranges::find(kept_, capacity, &Block::capacity);
        if (oldest != kept_.end() && device_.cu_->cuEventQuery(oldest->idle) == CUDA_SUCCESS) {
            device_.cu_->cuEventDestroy(std::exchange(oldest->idle, nullptr));
            taken.splice(taken.end(), kept_, oldest);
            return taken;
        }
    }
    taken.push_back({0, capacity, nullptr});
    CALL(device_, cuMemAlloc, &taken.front().address, capacity);
    return taken;
}

void MemoryPool::keep(Blocks &blocks) noexcept
{
    CUevent &idle = blocks.front().idle;
    if (!record_context_event_ || device_.cu_->cuEventCreate(&idle, CU_EVENT_DISABLE_TIMING) ||
        record_context_event_(device_.context_, idle))
        return free(blocks);
    {
        const std::lock_guard lock(mutex_);
        kept_.splice(kept_.end(), blocks);
        const auto add = [](size_t sum, const Block &block) { return sum + block.capacity; };
        while (std::accumulate(kept_.begin(), kept_.end(), size_t{}, add) > most_kept_bytes)
            blocks.splice(blocks.end(), kept_, kept_.begin());
    }
    free(blocks);
}

void MemoryPool::free(Blocks &blocks) const noexcept
{
    for (const Block &block : blocks) {
        device_.cu_->cuMemFree(block.address);
        if (block.idle)
            device_.cu_->cuEventDestroy(block.idle);
    }
    blocks.clear();
}

CUstream MemoryPool::upload_stream()
{
    const std::lock_guard lock(mutex_);
    if (!upload_stream_)
        CALL(device_, cuStreamCreate, &upload_stream_, CU_STREAM_NON_BLOCKING);
    return upload_stream_;
}

DeviceBuffer::~DeviceBuffer()
{
    if (!block_.empty())
        Device::Current::clean_up(device_,
                                  [&] { recycles_ ? device_.pool_->keep(block_) : device_.pool_->free(block_); });
}

void DeviceBuffer::reserve(size_t bytes, CUstream stream)
{
    if (!block_.empty() && bytes <= block_.front().capacity)
        return;
    const Device::Current current(device_);
    if (!block_.empty()) {
        CALL(device_, cuStreamSynchronize, stream);
        device_.pool_->free(block_);
    }
    block_ = device_.pool_->take(bytes);
}

void DeviceBuffer::clear(size_t offset, size_t bytes, CUstream stream)
{
    const Device::Current current(device_);
    CALL(device_, cuMemsetD8Async, block_.front().address + offset, 0, bytes, stream);
}

void DeviceBuffer::upload_rows(size_t offset, size_t pitch, const void *rows, size_t rows_pitch, size_t row_bytes,
                               size_t count, CUstream stream)
{
    CUDA_MEMCPY2D copy{};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = rows;
    copy.srcPitch = rows_pitch;
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = block_.front().address + offset;
    copy.dstPitch = pitch;
    copy.WidthInBytes = row_bytes;
    copy.Height = count;
    const Device::Current current(device_);
    CALL(device_, cuMemcpy2DAsync, &copy, stream);
}

void DeviceBuffer::replace(std::span<const std::byte> bytes, CUstream stream)
{
    if (bytes.empty())
        return;
    const Device::Current current(device_);
    reserve(bytes.size(), stream);
    // The driver has staged pageable memory by the time that the call returns.
    CALL(device_, cuMemcpyHtoDAsync, block_.front().address, bytes.data(), bytes.size(), stream);
}

void DeviceBuffer::fill(std::span<const std::byte> bytes)
{
    if (bytes.empty())
        return;
    const Device::Current current(device_);
    CUstream stream = device_.pool_->upload_stream();
    replace(bytes, stream);
    CALL(device_, cuStreamSynchronize, stream);
}

} // namespace pixfuse
