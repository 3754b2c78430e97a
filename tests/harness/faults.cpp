#include "faults.hpp"

#include "device.hpp"
#include "harness.hpp"

#include <cstdlib>
#include <new>

namespace pixfuse::test {
namespace {

// This thread's use of operator new, while it is watched.
struct Heap {
    int (*in_driver)() = nullptr;
    long made = 0, freed = 0, failing = 0;
    [[nodiscard]] bool watched() const { return in_driver && in_driver() == 0; }
};
thread_local Heap heap;

struct Outcome {
    pixfuse_status status;
    std::string message;
    long allocations;
};

CUcontext current_context()
{
    CUcontext current = nullptr;
    must(cu().cuCtxGetCurrent(&current));
    return current;
}

Outcome attempt(const Use &use, long failing_call, long failing_allocation, std::string &failed_call)
{
    const long long objects = emulator_count("objects");
    CUcontext before = current_context();
    pixfuse_error error{};
    pixfuse_status status = PIXFUSE_OK;
    {
        const EmulatorSetting failure("FAIL", std::to_string(failing_call), "0");
        heap = {reinterpret_cast<int (*)()>(driver_symbol("pixfuse_emulator_busy")), 0, 0, failing_allocation};
        status = use(error);
        heap.in_driver = nullptr;
        failed_call = emulator_failed_call();
    }
    const std::string when =
        " after failing " + (failing_allocation != 0 ? "allocation " + std::to_string(failing_allocation)
                                                     : "call " + std::to_string(failing_call) + ", " + failed_call);
    check_equal(emulator_count("objects"), objects, "the number of driver objects" + when);
    check_equal(heap.freed, heap.made - (failing_allocation != 0 && heap.made >= failing_allocation ? 1 : 0),
                "the number of host blocks freed" + when);
    check(current_context() == before, "another context is current" + when);
    check(status == PIXFUSE_OK || error.status == status, "the error holds another status" + when);
    return {status, error.message, heap.made};
}

// Lets tables that are built once be built, so that they do not look like leaks.
void warm_up(const Use &use)
{
    needs_emulator();
    pixfuse_error error{};
    must(use(error), error);
}

// Destroying cannot report a failure, and makes only these calls.
bool may_go_unreported(const std::string &call)
{
    for (const char *part : {"Free", "Unload", "Destroy", "Release", "Current", "Synchronize"})
        if (call.find(part) != std::string::npos)
            return true;
    return false;
}

} // namespace

int fail_each_driver_call(const Use &use, const std::function<void()> &check_output)
{
    warm_up(use);
    for (int n = 1;; ++n) {
        std::string call;
        const Outcome outcome = attempt(use, n, 0, call);
        if (outcome.status == PIXFUSE_OK) {
            check_output();
            if (call.empty())
                return n - 1;
            check(may_go_unreported(call), "the failure of " + call + " was not reported");
            continue;
        }
        check(!call.empty(), outcome.message);
        check(outcome.status == PIXFUSE_ERROR_DRIVER || outcome.status == PIXFUSE_ERROR_MEMORY,
              "the status for " + call);
        check_contains(outcome.message, call, "the message");
    }
}

int fail_each_allocation(const Use &use, const std::function<void()> &check_output)
{
    warm_up(use);
    for (int n = 1;; ++n) {
        std::string call;
        const Outcome outcome = attempt(use, 0, n, call);
        if (outcome.status == PIXFUSE_OK) {
            check_output();
            if (outcome.allocations < n)
                return n - 1;
            continue;
        }
        check_equal(outcome.status, PIXFUSE_ERROR_MEMORY, "the status with \"" + outcome.message + '"');
        check_contains(outcome.message, "memory", "the message");
    }
}

long count_allocations(const Use &use)
{
    std::string call;
    const Outcome outcome = attempt(use, 0, 0, call);
    check(outcome.status == PIXFUSE_OK, outcome.message);
    return outcome.allocations;
}

} // namespace pixfuse::test

using pixfuse::test::heap;

void *operator new(std::size_t size, const std::nothrow_t & /*tag*/) noexcept
{
    return heap.watched() && ++heap.made == heap.failing ? nullptr : std::malloc(size + (size == 0 ? 1 : 0));
}

void *operator new(std::size_t size)
{
    if (void *block = operator new(size, std::nothrow))
        return block;
    throw std::bad_alloc();
}

void operator delete(void *block) noexcept
{
    if (block && heap.watched())
        ++heap.freed;
    std::free(block);
}

void operator delete(void *block, std::size_t /*size*/) noexcept { operator delete(block); }
