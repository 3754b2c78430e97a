// The bytes that a kernel reads beside its pictures, gathered for one upload.
#pragma once

#include <cstddef>
#include <map>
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

// One table of weights. Most ratios repeat theirs every few outputs, so equal sets are stored once.
template <class Word>
class WeightSets {
public:
    // Gives the set's offset in bytes.
    int add(std::vector<Word> set)
    {
        const auto [found, is_new] = offsets_.try_emplace(std::move(set), int(words_.size() * sizeof(Word)));
        if (is_new)
            words_.insert(words_.end(), found->first.begin(), found->first.end());
        return found->second;
    }

    const std::vector<Word> &words() const { return words_; }

private:
    std::map<std::vector<Word>, int> offsets_;
    std::vector<Word> words_;
};

} // namespace pixfuse
