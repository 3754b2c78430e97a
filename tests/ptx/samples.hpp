// A spread of plans, which between them use every module.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace pixfuse::test {

struct Sample {
    std::string module, name;
    std::vector<int> constants;
    int capability = 90;
    int most_registers = 0;
    std::size_t param_bytes;
    // The kernel's parameters and then its tables, with addresses that count from the first byte.
    std::vector<std::byte> memory;
    bool waits_last = false;
};

std::vector<Sample> samples();

} // namespace pixfuse::test
