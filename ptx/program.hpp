// A module's PTX, parsed just far enough to follow its integers and its branches.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ptx/opcode.hpp"

namespace pixfuse::ptx {

struct Operand {
    enum Kind : uint8_t { unknown, reg, number, constant } kind = unknown;
    int64_t value = 0; // a register's id, the number, or the n of SPEC_n
};

// One statement. A nested scope, from brace to brace, counts as one that the loader does not know.
struct Instruction : Opcode {
    uint8_t destination_bits = 0; // as declared, if the result is worked out
    bool guard_is_negated = false;
    int target = -1;        // a branch's block
    int row_index = -1;     // the register in WORD(...)
    int first_register = 0; // of those that it may write, in Program::registers
    int written = 0;
    std::string_view text;
    std::array<Operand, 3> in{}; // a branch has one, which is its guard
};

// Runs from a label, or from just after a branch, to the next of either.
struct Block {
    std::string_view label; // without its colon
    int begin, end;
    bool has_declarations = false;
};

struct Program {
    // The text must have been through embed.py, and must outlive this. Fails, quoting the statement, on what could not
    // be folded safely.
    explicit Program(std::string_view text);

    std::string_view head, tail; // round the kernel's body
    std::vector<Instruction> code;
    std::vector<Block> blocks;
    std::vector<int> registers;
    std::vector<int> writers; // for each register, how many instructions write it
};

} // namespace pixfuse::ptx
