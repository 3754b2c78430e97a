// Fails each driver call, or each host allocation, of some use of the C API in turn.
#pragma once

#include <pixfuse.h>

#include <functional>

namespace pixfuse::test {

// Creates, uses and destroys objects, and gives the first failure. Of its own it may not allocate or call the driver.
using Use = std::function<pixfuse_status(pixfuse_error &)>;

// Each failure must be reported by name, and must leak nothing. `check_output` runs whenever the use succeeds, as it
// may when all that failed was a release. Both need the emulator, and give the number of failures tried.
int fail_each_driver_call(const Use &use, const std::function<void()> &check_output);
int fail_each_allocation(const Use &use, const std::function<void()> &check_output);

// The host allocations that `use` makes outside the driver.
long count_allocations(const Use &use);

} // namespace pixfuse::test
