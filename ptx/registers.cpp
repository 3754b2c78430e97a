#include "ptx/registers.hpp"

#include "ptx/error.hpp"

namespace pixfuse::ptx {
namespace {

// Far more than any kernel has. It keeps a register's number from overflowing.
constexpr size_t longest_series = 1 << 24;

// 0 for a type that `mov` cannot give a number to, such as a vector or a byte.
uint8_t bits_of(Text type)
{
    if (type == "pred")
        return 1;
    const Text size = type.find_first_of("bsuf") == 0 ? type.substr(1) : Text();
    return size == "16" ? 16 : size == "32" ? 32 : size == "64" ? 64 : 0;
}

} // namespace

// A register that is left out is never known, so it is safe to pass over any form but the plain ones.
void Registers::declare(Text declaration)
{
    skip_space(declaration);
    const uint8_t bits = skip(declaration, ".") ? bits_of(take_name(declaration)) : 0;
    skip_space(declaration);
    if (!bits || declaration.starts_with('.'))
        return;
    while (!declaration.empty()) {
        Text item = take_until(declaration, ',');
        const Text name = take_name(item);
        const bool is_series = skip(item, "<");
        const size_t size = is_series ? decimal(take_until(item, '>')).value_or(0) : 1;
        if (!name.empty() && item.empty() && size <= longest_series)
            declared_.push_back({name, is_series, bits, std::vector<int>(size, -1)});
    }
}

Register Registers::find(Text name)
{
    for (Declared &declared : declared_) {
        const size_t digits = declared.prefix.size();
        if (declared.is_series ? name.size() <= digits : name.size() != digits)
            continue;
        // Names are a few characters long, so a loop is quicker than a call of memcmp.
        size_t at = 0;
        while (at < digits && name[at] == declared.prefix[at])
            at++;
        if (at < digits)
            continue;
        size_t number = 0;
        for (; at < name.size() && name[at] >= '0' && name[at] <= '9' && number < longest_series; at++)
            number = 10 * number + (name[at] - '0');
        if (at < name.size() || number >= declared.ids.size())
            continue;
        // The assembler takes such a name, but the manual does not say which register it means.
        if (name.size() > digits + 1 && name[digits] == '0')
            throw Error("`" + std::string(name) + "` could be either of two registers; drop the leading zero");
        int &id = declared.ids[number];
        if (id < 0)
            id = count_++;
        return {id, declared.bits};
    }
    return {};
}

} // namespace pixfuse::ptx
