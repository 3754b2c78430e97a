// The list of the kernels that are compiled into the emulator.
#include "emulator/platform.hpp"

namespace pixfuse::emulator {
namespace {

const Registration *latest = nullptr;

} // namespace

thread_local constinit bool tensor_cores = true;

Registration::Registration(const char *name, Kernel usual, Kernel dp4a) noexcept
    : name(name), usual(usual), dp4a(dp4a), next(latest)
{
    latest = this;
}

Kernel find_kernel(std::string_view name)
{
    for (const Registration *entry = latest; entry; entry = entry->next) {
        if (!name.starts_with(entry->name))
            continue;
        const std::string_view suffix = name.substr(entry->name.size());
        if (suffix.empty() || suffix == "_sm75")
            return entry->usual;
        if (suffix == "_dp4a")
            return entry->dp4a;
    }
    return nullptr;
}

} // namespace pixfuse::emulator
