// A spread of plans. On the chips below, they use every module between them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/runtime/chip.hpp"

namespace pixfuse::test {

struct Sample {
    std::string module, name;
    std::vector<int> constants;
    int most_registers = 0;
    std::size_t param_bytes;
    // The kernel's parameters and then its tables, with addresses that count from the first byte.
    std::vector<std::byte> memory;
    bool waits_last = false;
};

// A GTX 1060, a T4, an RTX 3060, an L4, an H100 and an RTX 5060 Ti.
constexpr Chip chips[] = {{61, false, 10, 96 << 10, 1536 << 10},
                          {75, true, 40, 64 << 10, 4 << 20},
                          {86, true, 28, 100 << 10, 3 << 20},
                          {89, true, 58, 100 << 10, 48 << 20},
                          {},
                          {120, true, 36, 100 << 10, 32 << 20}};

std::vector<Sample> samples(const Chip &chip);

} // namespace pixfuse::test
