// The bytes that a kernel reads beside its pictures, gathered for one upload.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace pixfuse {

class Tables {
public:
    // Gives the table's offset, which is the start of a cache line.
    template <class Table>
    int add(const Table &table)
    {
        const auto added = std::as_bytes(std::span(table));
        const std::size_t offset = bytes_.size();
        bytes_.insert(bytes_.end(), added.begin(), added.end());
        bytes_.resize((bytes_.size() + 127) / 128 * 128);
        return int(offset);
    }

    std::span<const std::byte> bytes() const { return bytes_; }

private:
    std::vector<std::byte> bytes_;
};

} // namespace pixfuse
