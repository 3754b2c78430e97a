#include "emulator/control.h"

#include "emulator/state.hpp"

#include <charconv>
#include <cstdlib>

using namespace pixfuse::emulator;

namespace {

template <class T>
bool parse(std::string_view text, T &number)
{
    const char *end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, number);
    return result.ec == std::errc{} && result.ptr == end;
}

} // namespace

State::State()
{
    for (const char *name : {"FAIL", "MEMORY", "DEVICES", "CAPABILITY", "PROCESSORS", "MODEL", "REGISTERS", "DRIVER",
                             "CAPTURING", "STRICT", "EXPECT"}) {
        const char *value = std::getenv((std::string("PIXFUSE_EMULATOR_") + name).c_str());
        if (value && *value && !set(name, value)) {
            (void)std::fprintf(stderr, "pixfuse emulator: cannot use PIXFUSE_EMULATOR_%s=%s\n", name, value);
            std::_Exit(99);
        }
    }
}

bool State::set(std::string_view name, std::string_view value)
{
    if (name == "FAIL") {
        const std::size_t colon = value.find(':');
        const bool named = colon != std::string_view::npos;
        failed_call.clear();
        settings.fail_name = value.substr(0, named ? colon : 0);
        return parse(value.substr(named ? colon + 1 : 0), settings.fail_in);
    }
    if (name == "MODEL") {
        settings.model = value;
        return true;
    }
    if (name == "STRICT" || name == "EXPECT") {
        (name == "STRICT" ? settings.strict : settings.expect) = value == "1";
        return value == "0" || value == "1";
    }
    return (name == "MEMORY" && parse(value, settings.memory)) ||
           (name == "DEVICES" && parse(value, settings.devices)) ||
           (name == "CAPABILITY" && parse(value, settings.capability)) ||
           (name == "PROCESSORS" && parse(value, settings.multiprocessors)) ||
           (name == "REGISTERS" && parse(value, settings.registers)) ||
           (name == "CAPTURING" && parse(value, settings.capturing)) ||
           (name == "DRIVER" && parse(value, settings.driver));
}

int pixfuse_emulator_set(const char *name, const char *value)
{
    const std::lock_guard lock(state().mutex);
    return state().set(name, value) ? 0 : -1;
}

long long pixfuse_emulator_count(const char *what)
{
    State &s = state();
    const std::lock_guard lock(s.mutex);
    const std::string_view name = what;
    if (name == "objects")
        return static_cast<long long>(s.objects.size()) + static_cast<long long>(s.allocations.size());
    if (name == "bytes") {
        std::size_t bytes = 0;
        for (int device = 0; device < s.settings.devices; ++device)
            bytes += bytes_in_use(device);
        return static_cast<long long>(bytes);
    }
    const auto at = s.counts.find(name);
    return at == s.counts.end() ? 0 : at->second;
}

const char *pixfuse_emulator_failed_call(void)
{
    const std::lock_guard lock(state().mutex);
    return state().failed_call.empty() ? nullptr : state().failed_call.c_str();
}

int pixfuse_emulator_busy(void) { return inside_driver; }
