// Copies and fills. Each end is checked against its allocation.
#include "emulator/state.hpp"

#include <climits>
#include <cstring>

using namespace pixfuse::emulator;

namespace {

// One end of a copy.
struct End {
    std::byte *bytes;
    std::size_t pitch;
    Handle context; // 0 on the host
};

End on_host(const void *address, std::size_t pitch = 0)
{
    require(address != nullptr, Code::invalid_value, "a host pointer is null");
    require(!allocation_at(std::bit_cast<CUdeviceptr>(address)), Code::invalid_value, "a host pointer is a device's");
    return {std::bit_cast<std::byte *>(address), pitch, 0};
}

End on_device(CUdeviceptr address, std::size_t size, std::size_t pitch = 0)
{
    const auto allocation = allocation_at(address);
    require(allocation != nullptr, Code::invalid_value, "a device pointer is in no allocation");
    const std::size_t offset = address - std::bit_cast<CUdeviceptr>(allocation->bytes.get());
    require(size <= allocation->size && offset <= allocation->size - size, Code::invalid_value,
            "it passes the end of an allocation");
    return {std::bit_cast<std::byte *>(address), pitch, allocation->context};
}

End anywhere(CUdeviceptr address, std::size_t size)
{
    return allocation_at(address) ? on_device(address, size) : on_host(std::bit_cast<void *>(address));
}

void copy(End to, End from, std::size_t row_bytes, std::size_t rows = 1)
{
    // The driver copies between contexts too, so one end is enough.
    if (to.context != 0 || from.context != 0)
        require_current(to.context == current_context().context ? to.context : from.context);
    for (std::size_t y = 0; y < rows; ++y)
        std::memmove(to.bytes + y * to.pitch, from.bytes + y * from.pitch, row_bytes);
}

struct Side {
    std::size_t x_bytes, y;
    CUmemorytype type;
    const void *host;
    CUdeviceptr device;
    CUarray array;
    std::size_t pitch;
};

End locate(const Side &side, std::size_t row_bytes, std::size_t rows)
{
    if (side.type == CU_MEMORYTYPE_ARRAY) {
        const auto array = find<Array>(side.array);
        require(side.x_bytes + row_bytes <= array->row_bytes && side.y + rows <= array->rows, Code::invalid_value,
                "it passes the edge of an array");
        auto *first = std::bit_cast<std::byte *>(array->words.data());
        return {first + side.y * array->row_bytes + side.x_bytes, array->row_bytes, array->context};
    }
    require(side.pitch <= INT_MAX, Code::invalid_value, "a pitch is negative or too large");
    require(side.pitch >= side.x_bytes + row_bytes, Code::invalid_value, "a pitch is shorter than a row");
    const std::size_t offset = side.y * side.pitch + side.x_bytes;
    if (side.type == CU_MEMORYTYPE_DEVICE)
        return on_device(side.device + offset, (rows - 1) * side.pitch + row_bytes, side.pitch);
    require(side.type == CU_MEMORYTYPE_HOST, Code::invalid_value, "a memory type is not known");
    End end = on_host(side.host, side.pitch);
    end.bytes += offset;
    return end;
}

CUresult copy_2d(const char *name, int traits, const CUDA_MEMCPY2D *request, CUstream stream)
{
    return call(name, traits, [&] {
        require_stream(stream);
        const CUDA_MEMCPY2D &c = out(request);
        if (c.WidthInBytes == 0 || c.Height == 0)
            return;
        const Side from{c.srcXInBytes, c.srcY, c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, c.srcPitch};
        const Side to{c.dstXInBytes, c.dstY, c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, c.dstPitch};
        copy(locate(to, c.WidthInBytes, c.Height), locate(from, c.WidthInBytes, c.Height), c.WidthInBytes, c.Height);
        if (c.srcMemoryType == CU_MEMORYTYPE_HOST)
            state().counts["uploaded bytes"] += static_cast<long long>(c.WidthInBytes * c.Height);
    });
}

End locate(const void *address, std::size_t /*size*/) { return on_host(address); }
End locate(CUdeviceptr address, std::size_t size) { return on_device(address, size); }

struct Unified {
    CUdeviceptr address;
};
End locate(Unified unified, std::size_t size) { return anywhere(unified.address, size); }

template <class To, class From>
CUresult copy_1d(const char *name, int traits, To to, From from, std::size_t size, CUstream stream)
{
    return call(name, traits, [&] {
        require_stream(stream);
        if (size > 0)
            copy(locate(to, size), locate(from, size), size);
    });
}

} // namespace

DRIVER_API cuMemcpy2D_v2(const CUDA_MEMCPY2D *request) { return copy_2d(__func__, waits, request, nullptr); }

DRIVER_API cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *request, CUstream stream)
{
    return copy_2d(__func__, plain, request, stream);
}

DRIVER_API cuMemcpy(CUdeviceptr to, CUdeviceptr from, std::size_t size)
{
    return copy_1d(__func__, waits, Unified{to}, Unified{from}, size, nullptr);
}

DRIVER_API cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, std::size_t size, CUstream stream)
{
    return copy_1d(__func__, plain, Unified{to}, Unified{from}, size, stream);
}

DRIVER_API cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, std::size_t size)
{
    return copy_1d(__func__, waits, to, from, size, nullptr);
}

DRIVER_API cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, std::size_t size, CUstream stream)
{
    return copy_1d(__func__, plain, to, from, size, stream);
}

DRIVER_API cuMemcpyDtoH_v2(void *to, CUdeviceptr from, std::size_t size)
{
    return copy_1d(__func__, waits, to, from, size, nullptr);
}

DRIVER_API cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, std::size_t size, CUstream stream)
{
    return copy_1d(__func__, plain, to, from, size, stream);
}

DRIVER_API cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, std::size_t size)
{
    return copy_1d(__func__, plain, to, from, size, nullptr);
}

DRIVER_API cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, std::size_t size, CUstream stream)
{
    return copy_1d(__func__, plain, to, from, size, stream);
}

DRIVER_API cuMemsetD8Async(CUdeviceptr address, unsigned char value, std::size_t size, CUstream stream)
{
    return call(__func__, plain, [&] {
        require_stream(stream);
        if (size == 0)
            return;
        const End end = on_device(address, size);
        require_current(end.context);
        std::memset(end.bytes, value, size);
    });
}
