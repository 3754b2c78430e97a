#include "ptx/module.hpp"

#include <algorithm>

#include "ptx/error.hpp"

namespace pixfuse {

const Module &find_module(std::string_view name)
{
    const auto found = std::find_if(modules.begin(), modules.end(), [&](const Module &m) { return name == m.name; });
    if (found == modules.end())
        throw ptx::Error("this build has no kernel " + std::string(name));
    return *found;
}

int needed_driver_version(const Module &module)
{
    // From the release history in the PTX ISA manual: ISA n.m came with CUDA (n + 4).m, but 6.3 with 10.0.
    constexpr std::string_view directive = ".version ";
    const std::string_view number = module.ptx.substr(module.ptx.find(directive) + directive.size(), 3);
    const int major = number[0] - '0';
    const int minor = number[2] - '0';
    return (major + 4) * 1000 + (major == 6 ? minor - 3 : minor) * 10;
}

} // namespace pixfuse
