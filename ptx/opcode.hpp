// What the loader knows of PTX's opcodes.
#pragma once

#include <cstdint>
#include <string_view>

namespace pixfuse::ptx {

enum class Op : uint8_t {
    other, // anything whose result is not worked out
    declaration,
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

// Which of the registers that an instruction names it may change.
enum class Writes : uint8_t {
    nothing,
    first_operand, // all of `a|b` or `{a,b}`, and none of an address
    anything,
};

// The defaults are right for any instruction that does not jump.
struct Opcode {
    Op op = Op::other;
    Writes writes = Writes::anything;
    Type result, source;
    uint8_t inputs = 0; // how many operands follow the destination, if the result is worked out
};

// Takes an opcode with all its modifiers, such as "mul.wide.s32".
Opcode decode(std::string_view name);

} // namespace pixfuse::ptx
