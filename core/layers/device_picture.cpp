#include "core/layers/device_picture.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/picture/planes.hpp"

namespace pixfuse {
namespace {

// Finds alpha in a row, a word of 8 bytes at a time. Every format's pixels divide that, or are twice as long.
class AlphaFinder {
public:
    explicit AlphaFinder(const Component &alpha) : pixel_bytes_(alpha.step_bits / 8)
    {
        for (int bit = alpha.offset_bits; bit < 128; bit += alpha.step_bits)
            masks_[bit / 64] |= (~uint64_t{} >> (64 - alpha.bits)) << bit % 64;
    }

    // The first and the last such pixel, or as near as a word tells. The first is the greater if there is none.
    std::array<int, 2> ends(const unsigned char *row, int width) const
    {
        const int bytes = width * pixel_bytes_;
        const auto has_alpha = [&](int at) {
            uint64_t word = 0;
            if (at + 8 <= bytes)
                std::memcpy(&word, row + at, 8);
            else
                std::memcpy(&word, row + at, bytes - at);
            return word & masks_[at / 8 % 2];
        };
        int first = 0;
        while (first < bytes && !has_alpha(first))
            first += 8;
        if (first >= bytes)
            return {width, -1};
        int last = (bytes - 1) / 8 * 8;
        while (!has_alpha(last))
            last -= 8;
        return {first / pixel_bytes_, (last + 7) / pixel_bytes_};
    }

private:
    int pixel_bytes_;
    uint64_t masks_[2]{};
};

} // namespace

void DevicePicture::reserve(const pixfuse_desc &desc, CUstream stream)
{
    const size_t bytes = packed_bytes(desc);
    if (bytes > bytes_) {
        bytes_ = 0;
        memory_.reserve(bytes, stream);
        bytes_ = bytes;
        written_ = {Range{0, bytes}};
    }
    planes_ = packed_planes(desc, memory_.data());
}

void DevicePicture::upload(const pixfuse_desc &desc, const pixfuse_planes &host, const gpu::Box &box, CUstream stream)
{
    const Format &format = format_of(desc.format);
    reserve(desc, stream);
    for (const Range &range : written_)
        if (format.has_alpha() && range.begin < range.end)
            memory_.clear(range.begin, range.end - range.begin, stream);
    written_ = {Range{0, bytes_}};

    std::array<Range, 4> written{};
    for (int plane = 0; box.right && plane < format.planes(); plane++) {
        const size_t left = format.row_bytes(plane, box.left);
        const int top = format.rows(plane, box.top);
        const int rows = format.rows(plane, box.bottom) - top;
        // The driver copies rows only from low addresses to high, so a picture that is upside down in memory stays so.
        const bool upside_down = host.pitch[plane] < 0;
        const ptrdiff_t pitch = planes_.pitch[plane];
        if (upside_down) {
            planes_.data[plane] =
                static_cast<gpu::u8 *>(planes_.data[plane]) + (format.rows(plane, desc.height) - 1) * pitch;
            planes_.pitch[plane] = -pitch;
        }
        const auto lowest_row = [&](const pixfuse_planes &planes) {
            return static_cast<gpu::u8 *>(planes.data[plane]) +
                   (upside_down ? top + rows - 1 : top) * planes.pitch[plane];
        };
        const size_t begin = lowest_row(planes_) - memory_.data();
        memory_.upload_rows(begin + left, pitch, lowest_row(host) + left, std::abs(host.pitch[plane]),
                            format.row_bytes(plane, box.right) - left, rows, stream);
        written[plane] = {begin, begin + rows * pitch};
    }
    if (format.has_alpha())
        written_ = written;
}

gpu::Box visible_box(const pixfuse_desc &desc, const pixfuse_planes &host)
{
    const Format &format = format_of(desc.format);
    if (!format.has_alpha())
        return {0, 0, desc.width, desc.height};
    const Component &alpha = format.components[alpha_channel];
    const AlphaFinder finder(alpha);
    gpu::Box box{desc.width, desc.height, 0, 0};
    for (int y = 0; y < desc.height; y++) {
        const auto [first, last] =
            finder.ends(static_cast<const gpu::u8 *>(host.data[alpha.plane]) + y * host.pitch[alpha.plane], desc.width);
        if (first <= last)
            box = {std::min(box.left, first), std::min(box.top, y), std::max(box.right, last + 1), y + 1};
    }
    if (!box.right)
        return {};
    // Whole chroma blocks, and one more that interpolation may reach.
    const auto lower = [](int edge, int sub) { return std::max((edge & -(1 << sub)) - 2 * sub, 0); };
    const auto upper = [](int edge, int sub, int limit) {
        return std::min((ceil_shift(edge, sub) + sub) << sub, limit);
    };
    return {lower(box.left, format.sub_x), lower(box.top, format.sub_y), upper(box.right, format.sub_x, desc.width),
            upper(box.bottom, format.sub_y, desc.height)};
}

} // namespace pixfuse
