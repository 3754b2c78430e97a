// A module's PTX, parsed just far enough to follow its integers and its branches.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace pixfuse::ptx {

enum class Op : uint8_t {
    other, // anything whose result is not worked out
    branch,
    stop,
    mov,
    cvt,
    add,
    sub,
    neg,
    mul,
    mad,
    div,
    rem,
    min,
    max,
    bit_and,
    bit_or,
    bit_xor,
    bit_not,
    shl,
    shr,
    bfe,
    selp,
    eq,
    ne,
    lt,
    le,
    gt,
    ge,
};

struct Type {
    uint8_t bits = 0; // 1 for a predicate, and 0 for what is not an integer
    bool is_signed = false;
};

struct Operand {
    enum Kind : uint8_t { unknown, reg, number, constant } kind = unknown;
    int64_t value = 0; // a register's id, the number, or the n of SPEC_n
};

struct Instruction {
    std::string_view text;
    Op op = Op::other;
    Type result, source;
    std::array<Operand, 3> in{};
    int guard = -1; // the predicate of `@p`
    bool guard_is_negated = false;
    int target = -1;     // a branch's block
    int span_index = -1; // the register in SPAN(...)
    int first_register;  // of those that it writes, in Program::registers
    int written = 0;
};

// Runs from a label, or from just after a branch, to the next of either.
struct Block {
    std::string_view label;
    int begin, end;
};

struct Program {
    // The text must have been through embed.py, and must outlive this.
    explicit Program(std::string_view text);

    std::string_view head, tail; // round the kernel's body
    std::vector<Instruction> code;
    std::vector<Block> blocks;
    std::vector<int> registers;
    std::vector<int> writers; // for each register, how many instructions write it
};

} // namespace pixfuse::ptx
