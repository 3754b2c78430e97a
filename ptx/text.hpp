// Cuts PTX text into names and numbers.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pixfuse::ptx {

using Text = std::string_view;

// Whether a character can be part of a register's name, a label or a number.
inline bool is_name_part(char c)
{
    static constexpr auto table = [] {
        std::array<bool, 256> parts{};
        for (const char part : Text("%$_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"))
            parts[uint8_t(part)] = true;
        return parts;
    }();
    return table[uint8_t(c)];
}

// Takes characters off the front for as long as they pass the test.
template <class Test>
Text take_while(Text &text, Test test)
{
    size_t size = 0;
    while (size < text.size() && test(text[size]))
        size++;
    const Text part(text.data(), size);
    text.remove_prefix(size);
    return part;
}

inline Text take_name(Text &text)
{
    return take_while(text, [](char c) { return is_name_part(c); });
}

// Calls body(name) for each name and each number in the text.
template <class Body>
void each_name(Text text, Body body)
{
    while (!text.empty()) {
        if (const Text name = take_name(text); !name.empty())
            body(name);
        else
            text.remove_prefix(1);
    }
}

inline void skip_space(Text &text)
{
    take_while(text, [](char c) { return c == ' ' || c == '\n'; });
}

// Takes the text up to a separator off the front, and drops the separator.
inline Text take_until(Text &text, char separator)
{
    const Text part = take_while(text, [=](char c) { return c != separator; });
    text.remove_prefix(!text.empty());
    return part;
}

// Takes a prefix off the front, if it is there.
inline bool skip(Text &text, Text prefix)
{
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

// Nothing unless the whole text is a decimal number. In PTX, as in C, a leading zero means another base.
inline std::optional<int64_t> decimal(Text text)
{
    int64_t value = 0;
    const char *end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, value);
    if (parsed.ec != std::errc{} || parsed.ptr != end || (text[text[0] == '-'] == '0' && value))
        return {};
    return value;
}

} // namespace pixfuse::ptx
