// Runs the integer part of one thread of a kernel, with or without its placeholders.
//
// Plain integer instructions and branches do what the PTX manual says. Any other instruction is recorded, and its
// results are a hash of its opcode and its inputs. Two kernels that leave the same record therefore do the same
// whatever those instructions mean.
#pragma once

#include <span>
#include <string>

#include "listing.hpp"

namespace pixfuse::test {

struct Thread {
    std::span<const int> constants;
    std::span<const std::byte> memory; // what loads of parameters and of global memory find at the lowest addresses
    unsigned index = 0, block = 0;
};

struct Event {
    const Statement *statement;
    std::vector<std::uint64_t> inputs;
};

using Trace = std::vector<Event>;

// Throws on an instruction that is not valid, and on a thread that does not end.
Trace interpret(const Listing &listing, const Thread &thread);

// Describes the first event that differs. Empty if none does.
std::string difference(const Trace &before, const Trace &after);

} // namespace pixfuse::test
