#include "ptx/module.hpp"

#include <algorithm>
#include <charconv>

#include "core/error.hpp"

namespace pixfuse {

const Module &find_module(std::string_view name)
{
    const auto found = std::find_if(modules.begin(), modules.end(), [&](const Module &m) { return name == m.name; });
    PIXFUSE_REQUIRE(found != modules.end(), "this build has no kernel %.*s", int(name.size()), name.data());
    return *found;
}

std::string specialise(const Module &module, std::span<const int> constants)
{
    constexpr std::string_view placeholder = "SPEC_";
    std::string_view rest(module.ptx.data(), module.ptx.size());
    std::string text = "// constants:";
    text.reserve(rest.size() + 16 * constants.size());
    for (const int value : constants)
        text += ' ' + std::to_string(value);
    text += '\n';

    for (size_t at = rest.find(placeholder); at != std::string_view::npos; at = rest.find(placeholder)) {
        text += rest.substr(0, at);
        rest.remove_prefix(at + placeholder.size());
        size_t index = 0;
        rest.remove_prefix(std::from_chars(rest.data(), rest.data() + rest.size(), index).ptr - rest.data());
        PIXFUSE_REQUIRE(index < constants.size(), "kernel %s was given no constant %zu", module.name, index);
        text += std::to_string(constants[index]);
    }
    text += rest;
    return text;
}

int needed_driver_version(const Module &module)
{
    // From the release history in the PTX ISA manual: ISA n.m came with CUDA (n + 4).m, but 6.3 with 10.0.
    constexpr std::string_view directive = ".version ";
    const std::string_view text(module.ptx.data(), module.ptx.size());
    const std::string_view number = text.substr(text.find(directive) + directive.size(), 3);
    const int major = number[0] - '0';
    const int minor = number[2] - '0';
    return (major + 4) * 1000 + (major == 6 ? minor - 3 : minor) * 10;
}

} // namespace pixfuse
