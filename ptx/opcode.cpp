#include "ptx/opcode.hpp"

#include <algorithm>

namespace pixfuse::ptx {
namespace {

using Text = std::string_view;

// The instructions whose results are worked out, less their types. With any other modifier, such as .sat, .hi or .cc,
// or with a comparison's .and, the name is not in this table.
constexpr struct {
    Text name;
    Op op;
    uint8_t inputs;
} folded[] = {
    {"mov", Op::mov, 1},     {"cvt", Op::cvt, 1},    {"add", Op::add, 2},      {"sub", Op::sub, 2},
    {"neg", Op::neg, 1},     {"mul.lo", Op::mul, 2}, {"mul.wide", Op::mul, 2}, {"mad.lo", Op::mad, 3},
    {"div", Op::div, 2},     {"rem", Op::rem, 2},    {"min", Op::min, 2},      {"max", Op::max, 2},
    {"and", Op::bit_and, 2}, {"or", Op::bit_or, 2},  {"xor", Op::bit_xor, 2},  {"not", Op::bit_not, 1},
    {"shl", Op::shl, 2},     {"shr", Op::shr, 2},    {"bfe", Op::bfe, 3},      {"selp", Op::selp, 3},
    {"setp.eq", Op::eq, 2},  {"setp.ne", Op::ne, 2}, {"setp.lt", Op::lt, 2},   {"setp.le", Op::le, 2},
    {"setp.gt", Op::gt, 2},  {"setp.ge", Op::ge, 2},
};

// With any modifiers, these change no register outside their first operand. That is not true of all of PTX:
// tcgen05.ld.red writes its second too.
constexpr Text writing_first_operand[] = {
    "abs",      "activemask", "add",   "addc", "and",  "atom",  "bfe",  "bfi",   "bfind", "brev", "clz",
    "cnot",     "copysign",   "cos",   "cvt",  "cvta", "div",   "dp2a", "dp4a",  "ex2",   "fma",  "ld",
    "ldmatrix", "ldu",        "lg2",   "lop3", "mad",  "mad24", "madc", "match", "max",   "min",  "mma",
    "mov",      "mul",        "mul24", "neg",  "not",  "or",    "popc", "prmt",  "rcp",   "red",  "redux",
    "rem",      "rsqrt",      "sad",   "selp", "set",  "setp",  "shf",  "shfl",  "shl",   "shr",  "sin",
    "slct",     "sqrt",       "st",    "sub",  "subc", "suld",  "sust", "testp", "tex",   "vote", "xor",
};

// Their first operand is an input. bar.red is not among them, since it has a result.
constexpr Text writing_nothing[] = {"bar.sync",     "bar.arrive",           "bar.warp.sync",
                                    "barrier.sync", "barrier.sync.aligned", "barrier.arrive"};

// Takes the last modifier off the name.
Type take_type(Text &name)
{
    static constexpr std::pair<Text, uint8_t> sizes[] = {{"8", 8}, {"16", 16}, {"32", 32}, {"64", 64}};
    const size_t dot = name.rfind('.');
    const Text type = dot == Text::npos ? Text() : name.substr(dot + 1);
    name = name.substr(0, dot);
    if (type == "pred")
        return {1, false};
    if (type.find_first_of("bsu") == 0)
        for (const auto &[size, bits] : sizes)
            if (type.substr(1) == size)
                return {bits, type[0] == 's'};
    return {};
}

} // namespace

Opcode decode(Text name)
{
    Opcode opcode;
    const Text root = name.substr(0, name.find('.'));
    if (root == "bra")
        opcode.op = Op::branch;
    else if (root == "ret" || root == "exit")
        opcode.op = Op::stop;
    if (opcode.op != Op::other || std::ranges::count(writing_nothing, name))
        opcode.writes = Writes::nothing;
    else if (std::ranges::count(writing_first_operand, root))
        opcode.writes = Writes::first_operand;

    opcode.result = opcode.source = take_type(name);
    if (root == "cvt")
        opcode.result = take_type(name);
    else if (root == "setp")
        opcode.result = {1, false};
    else if (name == "mul.wide")
        opcode.result.bits = opcode.source.bits < 64 ? 2 * opcode.source.bits : 0;
    for (const auto &row : folded)
        if (row.name == name && opcode.source.bits && opcode.result.bits) {
            opcode.op = row.op;
            opcode.inputs = row.inputs;
        }
    return opcode;
}

} // namespace pixfuse::ptx
