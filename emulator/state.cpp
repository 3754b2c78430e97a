#include "emulator/state.hpp"

#include <cstdlib>

namespace pixfuse::emulator {

thread_local bool inside_driver = false;

namespace {

void say(const std::string &what) { (void)std::fprintf(stderr, "pixfuse emulator: %s\n", what.c_str()); }

void count(std::string_view what)
{
    auto &counts = state().counts;
    const auto at = counts.find(what);
    ++(at != counts.end() ? at : counts.emplace(what, 0).first)->second;
}

bool due_to_fail(std::string_view name)
{
    Settings &settings = state().settings;
    if (settings.fail_in == 0 || (!settings.fail_name.empty() && settings.fail_name != name))
        return false;
    return --settings.fail_in == 0;
}

void run(std::string_view name, int traits, const std::function<void()> &body)
{
    State &s = state();
    count(name);
    count("calls");
    if (traits & allocates)
        count("allocations");
    if (traits & waits)
        count("waits");
    require(s.initialized || (traits & before_init), Code::not_initialized, "cuInit was not called");

    if (!due_to_fail(name))
        return body();
    s.failed_call = name;
    if (std::getenv("PIXFUSE_EMULATOR_FAIL"))
        say("failing " + s.failed_call + " on purpose");
    if (traits & releases)
        body();
    throw Failure{(traits & allocates) ? Code::out_of_memory : Code::unknown, ""};
}

// Runs after the program's own destructors and exit handlers.
__attribute__((destructor)) void at_exit()
{
    State &s = state();
    const std::lock_guard lock(s.mutex);
    while (!s.objects.empty()) {
        const Handle context = s.objects.begin()->second->context;
        report_misuse("leaked a context");
        reclaim(context);
    }
    if (s.settings.strict && s.counts["misuses"] > 0) {
        (void)std::fflush(nullptr);
        std::_Exit(99);
    }
}

} // namespace

State &state()
{
    static State &only = *new State; // never destroyed, since callers release things while the process exits
    return only;
}

CUresult enter(std::string_view name, int traits, const std::function<void()> &body)
{
    if (name.ends_with("_v2"))
        name.remove_suffix(3);
    inside_driver = true;
    const std::lock_guard lock(state().mutex);
    CUresult result = CUDA_SUCCESS;
    try {
        run(name, traits, body);
    } catch (const Failure &failure) {
        result = static_cast<CUresult>(failure.code);
        // FFmpeg carries on after a failed cuCtxPushCurrent, so what follows from that is no news.
        if (!failure.misuse.empty() && (failure.code != Code::invalid_context || state().failed_call.empty()))
            report_misuse(std::string(name) + ": " + failure.misuse);
    } catch (const std::bad_alloc &) {
        result = static_cast<CUresult>(Code::out_of_memory);
    }
    inside_driver = false;
    return result;
}

void report_misuse(const std::string &what)
{
    if (state().settings.expect)
        return count("expected");
    count("misuses");
    say(what);
}

void reclaim(Handle context)
{
    State &s = state();
    s.objects.erase(context);
    std::map<std::string, int> leaks;
    std::erase_if(s.objects,
                  [&](const auto &entry) { return entry.second->context == context && ++leaks[entry.second->kind()]; });
    std::erase_if(s.allocations,
                  [&](const auto &entry) { return entry.second->context == context && ++leaks["allocation"]; });
    leaks.erase("function"); // they go with their module
    for (const auto &[kind, number] : leaks)
        report_misuse("leaked " + std::to_string(number) + " x " + kind);
}

} // namespace pixfuse::emulator
