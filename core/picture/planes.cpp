#include "core/picture/planes.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "core/runtime/error.hpp"

namespace pixfuse {
namespace {

// Kernels hold a pitch in an int, and double it for fields.
constexpr ptrdiff_t max_pitch = (1 << 30) - 1;

// A plane's bytes, lowest row first.
struct Extent {
    uint64_t first, pitch, row_bytes, rows;

    uint64_t end() const { return first + (rows - 1) * pitch + row_bytes; }
};

Extent extent_of(const PlacedPicture &picture, int plane)
{
    const Format &format = format_of(picture.desc.format);
    const int rows = format.rows(plane, picture.desc.height);
    const ptrdiff_t pitch = picture.planes.pitch[plane];
    const auto top = reinterpret_cast<uintptr_t>(picture.planes.data[plane]);
    return {top + std::min<ptrdiff_t>(pitch, 0) * (rows - 1), uint64_t(std::abs(pitch)),
            format.row_bytes(plane, picture.desc.width), uint64_t(rows)};
}

// Row by row, since two views side by side in one picture interleave without touching.
bool overlap(const Extent &a, const Extent &b)
{
    if (a.end() <= b.first || b.end() <= a.first)
        return false;
    for (uint64_t row = 0; row < a.rows; row++) {
        const uint64_t begin = a.first + row * a.pitch;
        // The first row of b that ends after this one begins.
        const uint64_t next = begin < b.first + b.row_bytes ? 0 : (begin - b.first - b.row_bytes) / b.pitch + 1;
        if (next < b.rows && b.first + next * b.pitch < begin + a.row_bytes)
            return true;
    }
    return false;
}

int memory_planes(const PlacedPicture &picture)
{
    const Format &format = format_of(picture.desc.format);
    return format.is(Format::surface) ? 0 : format.planes();
}

void check_plane_apart(const PlacedPicture &a, int plane, const PlacedPicture &b, int planes_of_b)
{
    const Extent extent = extent_of(a, plane);
    for (int other = 0; other < planes_of_b; other++)
        PIXFUSE_REQUIRE(!overlap(extent, extent_of(b, other)),
                        "%s plane %d overlaps %s plane %d; give it its own memory", a.role, plane, b.role, other);
}

// Calls put(plane, offset, pitch) for each plane, and gives their end.
template <class Put>
size_t pack_planes(const pixfuse_desc &desc, Put put)
{
    constexpr size_t cache_line = 128;
    const Format &format = format_of(desc.format);
    size_t offset = 0;
    for (int plane = 0, count = format.planes(); plane < count; plane++) {
        const size_t pitch = (format.row_bytes(plane, desc.width) + cache_line - 1) / cache_line * cache_line;
        put(plane, offset, pitch);
        offset += pitch * format.rows(plane, desc.height);
    }
    return offset;
}

} // namespace

void check_planes(const PlacedPicture &picture)
{
    const Format &format = format_of(picture.desc.format);
    for (int plane = 0, count = format.planes(); plane < count; plane++) {
        PIXFUSE_REQUIRE(picture.planes.data[plane], "%s plane %d is null; %s has %d", picture.role, plane, format.name,
                        count);
        if (format.is(Format::surface))
            continue;
        const ptrdiff_t pitch = picture.planes.pitch[plane];
        PIXFUSE_REQUIRE(pitch >= -max_pitch && pitch <= max_pitch, "%s plane %d has pitch %td; the limit is %td bytes",
                        picture.role, plane, pitch, max_pitch);
        const size_t needed = format.row_bytes(plane, picture.desc.width);
        PIXFUSE_REQUIRE(size_t(std::abs(pitch)) >= needed, "%s plane %d has pitch %td; %d pixels of %s need %zu bytes",
                        picture.role, plane, pitch, picture.desc.width, format.name, needed);
    }
}

void check_apart(const PlacedPicture &written)
{
    for (int plane = 1, count = memory_planes(written); plane < count; plane++)
        check_plane_apart(written, plane, written, plane);
}

void check_apart(const PlacedPicture &written, const PlacedPicture &read)
{
    check_apart(written);
    const int written_planes = memory_planes(written);
    const int read_planes = memory_planes(read);
    for (int plane = 0; plane < written_planes; plane++)
        check_plane_apart(written, plane, read, read_planes);
    PIXFUSE_REQUIRE(written_planes || read_planes || written.planes.data[0] != read.planes.data[0],
                    "the %s surface overlaps the %s surface; give it its own", written.role, read.role);
}

bool is_aligned(const PlacedPicture &picture)
{
    uintptr_t bits = 0;
    for (int plane = 0, count = memory_planes(picture); plane < count; plane++)
        bits |= reinterpret_cast<uintptr_t>(picture.planes.data[plane]) | uintptr_t(picture.planes.pitch[plane]);
    return bits % 16 == 0;
}

size_t packed_bytes(const pixfuse_desc &desc)
{
    return pack_planes(desc, [](int, size_t, size_t) {});
}

pixfuse_planes packed_planes(const pixfuse_desc &desc, unsigned char *memory)
{
    pixfuse_planes planes{};
    pack_planes(desc, [&](int plane, size_t offset, size_t pitch) {
        planes.data[plane] = memory + offset;
        planes.pitch[plane] = ptrdiff_t(pitch);
    });
    return planes;
}

} // namespace pixfuse
