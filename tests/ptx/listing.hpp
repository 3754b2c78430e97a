// A kernel's PTX as the interpreter reads it. It shares no code with ptx/, so that they cannot share a fault.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace pixfuse::test {

struct Term {
    enum Kind { number, reg, constant, row_word, thread_index, block_index } kind = number;
    std::uint64_t value = 0; // the number, the slot of a register or of the index in WORD(), or the n of SPEC_n
    bool negated = false;    // `!p`
};

struct Statement {
    std::string_view text, opcode;
    std::vector<std::string_view> parts; // of the opcode, between its dots
    Term guard{Term::number, 1};
    std::vector<Term> outputs, inputs; // vectors, pairs and addresses are flattened
    std::string_view target;
};

// The text must outlive this. Names are resolved by scope, and labels must be unique.
struct Listing {
    explicit Listing(std::string_view ptx);

    std::vector<Statement> statements;
    std::map<std::string_view, std::size_t> labels;
    std::vector<int> register_bits; // by slot. The first slots are the row's registers
};

// A hash that is the same on every machine.
std::uint64_t scramble(std::uint64_t seed, std::uint64_t value);
std::uint64_t scramble(std::string_view text);

} // namespace pixfuse::test
