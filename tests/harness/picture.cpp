#include "picture.hpp"

#include "harness.hpp"

#include <algorithm>
#include <bit>

namespace pixfuse::test {
namespace {

CUdeviceptr address(const std::shared_ptr<void> &allocation) { return std::bit_cast<CUdeviceptr>(allocation.get()); }

double noise(const pixfuse_desc &desc, const reference::Layout &layout, int c, int x, int y)
{
    double value = rng().real(0, 1);
    const int stretch = (x / 5 + y / 3) % 4;
    if (c == reference::alpha && stretch >= 2)
        value = 3 - stretch;
    if (!layout.is_float())
        return std::min<int>(static_cast<int>(value * (layout.max_code() + 1)), layout.max_code());
    const bool has_range = c != reference::alpha && desc.float_black != desc.float_white;
    return has_range ? desc.float_black + value * (desc.float_white - desc.float_black) : value;
}

} // namespace

Picture::Picture(const pixfuse_desc &description, Placement placement)
    : desc(description), layout(reference::layout(desc.format))
{
    for (int index = 0; index < layout.planes(); ++index)
        add_plane(index, layout.is_surface() ? Placement::tight : placement);
    if (layout.is_surface())
        make_surface();
    // Random bytes are already noise, and RGB210's reach past both ends of its range.
    if (layout.number == reference::Number::rgb210 || !(layout.is_float() || layout.has_alpha()))
        upload();
    else
        paint([&](int c, int x, int y) { return noise(desc, layout, c, x, y); });
}

void Picture::add_plane(int index, Placement placement)
{
    Plane &plane = planes.emplace_back();
    plane.row_bytes = layout.row_bytes(index, desc.width);
    plane.rows = layout.rows(index, desc.height);
    const std::size_t word = layout.word_bytes;
    std::size_t guard = 0;
    std::size_t pitch = plane.row_bytes;
    switch (placement) {
    case Placement::tight: break;
    case Placement::aligned: guard = 256, pitch = (pitch + 256) / 256 * 256; break;
    case Placement::words: guard = 64 + word * (index + 1), pitch += word * (2 * index + 1); break;
    case Placement::unaligned: guard = 65 + 2 * index, pitch = (pitch + 2 + index) | 1; break;
    case Placement::bottom_up: guard = 64, pitch = (pitch + 16) / 16 * 16; break;
    }
    const std::size_t to_last_row = (plane.rows - 1) * pitch;
    plane.memory.resize(guard + to_last_row + plane.row_bytes + guard);
    Random &random = rng();
    std::ranges::generate(plane.memory, [&] { return random.bits() >> 24; });

    const bool upwards = placement == Placement::bottom_up;
    plane.first_row = guard + (upwards ? to_last_row : 0);
    host.data[index] = &plane.memory[plane.first_row];
    host.pitch[index] = static_cast<std::ptrdiff_t>(pitch) * (upwards ? -1 : 1);
    if (layout.is_surface())
        return;
    CUdeviceptr start = 0;
    must(cu().cuMemAlloc(&start, plane.memory.size()));
    plane.allocation = {std::bit_cast<void *>(start), [start](void *) { cu().cuMemFree(start); }};
    device.data[index] = std::bit_cast<void *>(start + plane.first_row);
    device.pitch[index] = host.pitch[index];
}

void Picture::make_surface()
{
    constexpr unsigned surface_load_store = 2;
    CUDA_ARRAY3D_DESCRIPTOR shape{};
    shape.Width = desc.width;
    shape.Height = desc.height;
    shape.Format = layout.is_float() ? CU_AD_FORMAT_FLOAT : CU_AD_FORMAT_UNSIGNED_INT8;
    shape.NumChannels = layout.is_float() ? 1 : 4;
    shape.Flags = surface_load_store;
    CUDA_RESOURCE_DESC resource{};
    must(cu().cuArray3DCreate(&resource.res.array.hArray, &shape));
    planes[0].allocation = {resource.res.array.hArray, cu().cuArrayDestroy};
    unsigned long long object = 0;
    must(call_driver("cuSurfObjectCreate", &object, &resource));
    device.data[0] = std::bit_cast<void *>(object);
    surface = {device.data[0], [object](void *) { call_driver("cuSurfObjectDestroy", object); }};
}

void Picture::copy(const Plane &plane, unsigned char *memory, bool up) const
{
    if (!layout.is_surface())
        return must(up ? cu().cuMemcpyHtoD(address(plane.allocation), memory, plane.memory.size())
                       : cu().cuMemcpyDtoH(memory, address(plane.allocation), plane.memory.size()));
    CUDA_MEMCPY2D request{};
    request.srcMemoryType = up ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_ARRAY;
    request.dstMemoryType = up ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST;
    request.srcHost = request.dstHost = memory;
    request.srcArray = request.dstArray = static_cast<CUarray>(plane.allocation.get());
    request.srcPitch = request.dstPitch = request.WidthInBytes = plane.row_bytes;
    request.Height = plane.rows;
    must(cu().cuMemcpy2D(&request));
}

void Picture::each(const std::function<void(int, int, int)> &visit) const
{
    for (int c = 0; c < 4; ++c)
        for (int y = 0; layout.components[c].exists() && y < layout.height(c, desc.height); ++y)
            for (int x = 0; x < layout.width(c, desc.width); ++x)
                visit(c, x, y);
}

void Picture::paint(const Paint &value)
{
    each([&](int c, int x, int y) { layout.set(host, c, x, y, value(c, x, y)); });
    upload();
}

void Picture::upload()
{
    for (Plane &plane : planes)
        copy(plane, plane.memory.data(), true);
    must(cu().cuStreamSynchronize(nullptr)); // a copy from pageable memory may return before it has arrived
}

void Picture::download()
{
    must(call_driver("cuCtxSynchronize"));
    for (int index = 0; index < layout.planes(); ++index) {
        Plane &plane = planes[index];
        std::vector<unsigned char> now(plane.memory.size());
        copy(plane, now.data(), false);
        for (int y = 0; y < plane.rows; ++y) {
            const std::size_t row = plane.first_row + y * host.pitch[index];
            std::copy_n(&now[row], plane.row_bytes, &plane.memory[row]);
        }
        const auto changed = std::ranges::mismatch(now, plane.memory).in1;
        if (changed != now.end())
            fail("a guard byte of plane " + std::to_string(index) + " was overwritten, " +
                 std::to_string(&*changed - &now[plane.first_row]) + " bytes from its first sample, at a pitch of " +
                 std::to_string(host.pitch[index]));
    }
}

std::vector<unsigned char> Picture::bytes() const
{
    std::vector<unsigned char> packed;
    for (int index = 0; index < layout.planes(); ++index)
        for (int y = 0; y < planes[index].rows; ++y) {
            const auto *row = static_cast<const unsigned char *>(host.data[index]) + y * host.pitch[index];
            packed.insert(packed.end(), row, row + planes[index].row_bytes);
        }
    return packed;
}

} // namespace pixfuse::test
