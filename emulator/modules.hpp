#pragma once

#include "emulator/machine.hpp"
#include "emulator/state.hpp"

namespace pixfuse::emulator {

// A kernel of a loaded module.
struct Function : Object {
    Kernel kernel = nullptr;
    std::vector<int> constants;
    std::size_t param_bytes = 0;
    unsigned max_threads = 1024;
    int most_registers = 128; // without a limit, the driver chooses one
    unsigned max_shared_bytes = 48 * 1024;
    [[nodiscard]] const char *kind() const override { return "function"; }
};

} // namespace pixfuse::emulator
