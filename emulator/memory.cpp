// Device memory, arrays and surfaces. A device pointer is the address of host memory.
#include "emulator/state.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

using namespace pixfuse::emulator;

namespace {

constexpr std::size_t alignment = 512;
constexpr int junk = 0xa5;
constexpr std::size_t most_junk = 64 << 20; // so that a huge allocation costs only the pages that are used

std::size_t round_up(std::size_t n, std::size_t unit) { return (n + unit - 1) / unit * unit; }

std::size_t free_bytes()
{
    const std::size_t total = state().settings.memory;
    return total - std::min(total, bytes_in_use(current_context().device));
}

CUdeviceptr allocate(std::size_t size)
{
    require(size > 0, Code::invalid_value, "the size is 0");
    require(size <= free_bytes(), Code::out_of_memory);
    const std::size_t readable = round_up(size, 4);
    void *bytes = nullptr;
    require(posix_memalign(&bytes, alignment, readable) == 0, Code::out_of_memory);
    std::memset(bytes, junk, std::min(readable, most_junk));
    Allocation allocation{current_context().context, current_context().device, size, {bytes, std::free}};
    const auto address = std::bit_cast<CUdeviceptr>(bytes);
    state().allocations.emplace(address, std::make_shared<Allocation>(std::move(allocation)));
    return address;
}

void free_allocation(CUdeviceptr address)
{
    const auto at = state().allocations.find(address);
    require(at != state().allocations.end(), Code::invalid_value, "no allocation starts there");
    require_current_to_release(at->second->context);
    state().allocations.erase(at);
}

// It keeps nothing: each allocation is a new one, so that a kernel finds junk in it.
struct Pool : Object {
    [[nodiscard]] const char *kind() const override { return "memory pool"; }
};

CUarray create_array(const CUDA_ARRAY3D_DESCRIPTOR &shape)
{
    constexpr unsigned surface_load_store = 2;
    constexpr std::size_t largest = 65536;
    const bool bytes = shape.Format == CU_AD_FORMAT_UNSIGNED_INT8 && shape.NumChannels == 4;
    const bool floats = shape.Format == CU_AD_FORMAT_FLOAT && shape.NumChannels == 1;
    require((bytes || floats) && shape.Depth == 0, Code::not_supported, "only 2D arrays of uchar4 or float exist here");
    require(shape.Width - 1 < largest && shape.Height - 1 < largest, Code::invalid_value, "the size is out of range");
    auto array = std::make_shared<Array>();
    array->row_bytes = shape.Width * 4;
    array->rows = shape.Height;
    array->for_surfaces = (shape.Flags & surface_load_store) != 0;
    array->words.assign(shape.Width * shape.Height, junk * 0x01010101U);
    return add<CUarray>(array);
}

} // namespace

std::size_t pixfuse::emulator::bytes_in_use(int device)
{
    std::size_t bytes = 0;
    for (const auto &[address, allocation] : state().allocations)
        bytes += allocation->device == device ? allocation->size : 0;
    return bytes;
}

std::shared_ptr<Allocation> pixfuse::emulator::allocation_at(CUdeviceptr address)
{
    auto at = state().allocations.upper_bound(address);
    if (at == state().allocations.begin())
        return nullptr;
    --at;
    return address - at->first < round_up(at->second->size, 4) ? at->second : nullptr;
}

DRIVER_API cuMemAlloc_v2(CUdeviceptr *address, std::size_t size)
{
    return call(__func__, allocates, [&] { out(address) = allocate(size); });
}

DRIVER_API cuMemAllocPitch_v2(CUdeviceptr *address, std::size_t *pitch, std::size_t row_bytes, std::size_t rows,
                              unsigned /*element_bytes*/)
{
    return call(__func__, allocates, [&] {
        out(pitch) = round_up(row_bytes, alignment);
        out(address) = allocate(*pitch * rows);
    });
}

DRIVER_API cuPointerGetAttribute(void *value, int attribute, CUdeviceptr address)
{
    return call(__func__, plain, [&] {
        constexpr int device_ordinal = 9;
        require(attribute == device_ordinal, Code::not_supported, "that attribute is not emulated");
        const auto allocation = allocation_at(address);
        require(allocation != nullptr, Code::invalid_value, "the address is in no allocation");
        out(static_cast<int *>(value)) = allocation->device;
    });
}

DRIVER_API cuMemFree_v2(CUdeviceptr address)
{
    return call(__func__, releases | waits, [&] {
        if (address != 0)
            free_allocation(address);
    });
}

DRIVER_API cuMemPoolCreate(Handle *pool, const int *properties)
{
    return call(__func__, allocates, [&] {
        require(out(properties) == 1 && properties[2] == 1 && properties[3] == current_context().device,
                Code::invalid_value, "a pool must be pinned memory of the current device");
        out(pool) = add<Handle>(std::make_shared<Pool>());
    });
}

DRIVER_API cuMemPoolDestroy(Handle pool)
{
    return call(__func__, releases, [&] { release<Pool>(pool); });
}

DRIVER_API cuMemPoolSetAttribute(Handle pool, int /*attribute*/, void * /*value*/)
{
    return call(__func__, plain, [&] { find_here<Pool>(pool); });
}

DRIVER_API cuMemAllocFromPoolAsync(CUdeviceptr *address, std::size_t size, Handle pool, CUstream stream)
{
    return call(__func__, plain, [&] {
        find_here<Pool>(pool);
        require_stream(stream);
        out(address) = allocate(size);
    });
}

DRIVER_API cuMemFreeAsync(CUdeviceptr address, CUstream /*stream*/)
{
    return call(__func__, releases, [&] { free_allocation(address); });
}

DRIVER_API cuMemGetInfo_v2(std::size_t *available, std::size_t *total)
{
    return call(__func__, plain, [&] {
        out(available) = free_bytes();
        out(total) = state().settings.memory;
    });
}

DRIVER_API cuArrayCreate_v2(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape)
{
    return call(__func__, allocates, [&] {
        out(array) = create_array({out(shape).Width, shape->Height, 0, shape->Format, shape->NumChannels, 0});
    });
}

DRIVER_API cuArray3DCreate_v2(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    return call(__func__, allocates, [&] { out(array) = create_array(out(shape)); });
}

DRIVER_API cuArrayDestroy(CUarray array)
{
    return call(__func__, releases | waits, [&] { release<Array>(array); });
}

DRIVER_API cuSurfObjectCreate(Handle *handle, const CUDA_RESOURCE_DESC *resource)
{
    return call(__func__, allocates, [&] {
        require(out(resource).resType == CU_RESOURCE_TYPE_ARRAY, Code::invalid_value, "a surface needs an array");
        const auto array = find_here<Array>(resource->res.array.hArray);
        require(array->for_surfaces, Code::invalid_value, "the array lacks CUDA_ARRAY3D_SURFACE_LDST");
        auto surface = std::make_shared<Surface>();
        surface->array = array;
        out(handle) = add<Handle>(surface);
    });
}

DRIVER_API cuSurfObjectDestroy(Handle handle)
{
    return call(__func__, releases, [&] { release<Surface>(handle); });
}
