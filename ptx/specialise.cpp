// Makes one kernel's PTX from a module and its constants.
//
// The driver could fold the constants itself, but its time follows the size of the text, most of which is dead for any
// one plan. So this follows the constants through the kernel's integer instructions and drops the blocks that cannot be
// reached. Knowing those values, it also turns WORD(register) into a register's name, which PTX has no way to say.
#include <algorithm>
#include <bit>
#include <memory>
#include <memory_resource>
#include <optional>
#include <utility>

#include "cuda/abi/types.hpp"
#include "ptx/error.hpp"
#include "ptx/module.hpp"

namespace pixfuse {
namespace {

using namespace ptx;
using Value = std::optional<int64_t>;
using Operands = std::array<Value, 3>;

int64_t wrap(int64_t value, Type type)
{
    const int spare = 64 - type.bits;
    const uint64_t high = uint64_t(value) << spare;
    return type.is_signed ? int64_t(high) >> spare : int64_t(high >> spare);
}

// Operands are already extended to 64 bits as their type says.
Value compute(const Instruction &instruction, int64_t a, int64_t b, int64_t c)
{
    const Type type = instruction.source;
    const bool less = type.is_signed ? a < b : uint64_t(a) < uint64_t(b);
    const bool shift_fits = b >= 0 && b < type.bits;
    switch (instruction.op) {
    case Op::mov:
    case Op::cvt: return a;
    case Op::add: return uint64_t(a) + b;
    case Op::sub: return uint64_t(a) - b;
    case Op::neg: return -uint64_t(a);
    case Op::mul: return uint64_t(a) * b;
    case Op::mad: return uint64_t(a) * b + c;
    case Op::div: return b && type.bits < 64 ? Value(a / b) : Value();
    case Op::rem: return b > 0 && a >= 0 ? Value(a % b) : Value();
    case Op::min: return less ? a : b;
    case Op::max: return less ? b : a;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::bit_not: return ~a;
    case Op::shl: return shift_fits ? Value(uint64_t(a) << b) : Value();
    case Op::shr: return !shift_fits ? Value() : type.is_signed ? a >> b : int64_t(uint64_t(a) >> b);
    case Op::bfe:
        return shift_fits && c > 0 && c <= type.bits - b ? wrap(a >> b, {uint8_t(c), type.is_signed}) : Value();
    case Op::eq: return a == b;
    case Op::ne: return a != b;
    case Op::lt: return less;
    case Op::le: return less || a == b;
    case Op::gt: return !less && a != b;
    case Op::ge: return !less;
    default: return {};
    }
}

class Folder {
public:
    Folder(const Program &program, std::span<const int> constants)
        : program_(program), constants_(constants), values_(program.writers.size()), varies_(program.writers.size()),
          changed_at_(program.writers.size()), reached_(program.blocks.size())
    {
        // Knowledge only shrinks from one pass to the next, and a pass that loses none is right.
        reach(0);
        while (changed_) {
            changed_ = false;
            for (size_t block = 0; block < reached_.size(); block++)
                if (reached_[block] && is_stale(block))
                    run(block);
        }
    }

    void write(std::string &text) const;

private:
    // The known values of the registers that have several writers, in order of id. The others need no state by block.
    using State = std::pmr::vector<std::pair<int, int64_t>>;

    struct Known {
        Value result; // or whether the instruction branches, or its index in WORD()
        Operands operands;
    };

    // Few blocks are reached, and touching memory for all would take as long as the folding.
    struct Reached {
        State entry;
        std::pmr::vector<Known> known; // by instruction
        int run_at = 0;                // the time of its last run, or 0 if it has not run with this entry
    };

    static auto find(auto &state, int id)
    {
        return std::lower_bound(state.begin(), state.end(), id,
                                [](const auto &known, int wanted) { return known.first < wanted; });
    }

    Value read(int id) const
    {
        if (program_.writers[id] == 1)
            return values_[id];
        const auto found = find(state_, id);
        return found != state_.end() && found->first == id ? found->second : Value();
    }

    void assign(int id, Value value)
    {
        if (program_.writers[id] == 1) {
            // A value that is lost stays lost, or it could circle through a loop's registers for ever.
            if (values_[id] && values_[id] != value)
                changed_ = varies_[id] = true;
            const Value next = value && !varies_[id] ? value : Value();
            if (std::exchange(values_[id], next) != next)
                changed_at_[id] = time_;
            return;
        }
        auto found = find(state_, id);
        if (found != state_.end() && found->first == id)
            found = state_.erase(found);
        if (value)
            state_.emplace(found, id, *value);
    }

    Value read(const Operand &operand, Type type) const
    {
        Value value;
        if (operand.kind == Operand::reg) {
            value = read(int(operand.value));
        } else if (operand.kind == Operand::constant) {
            if (size_t(operand.value) >= constants_.size())
                throw Error("the kernel was given no constant " + std::to_string(operand.value));
            value = constants_[operand.value];
        } else if (operand.kind == Operand::number) {
            value = operand.value;
        }
        if (!value)
            return value;
        return type.bits == 1 ? *value != 0 : wrap(*value, type);
    }

    // Leaves the operands that are known, and may be written as numbers, in `known`.
    Value evaluate(const Instruction &instruction, Operands &known) const
    {
        const Op op = instruction.op;
        const Type type = instruction.source;
        if (op == Op::selp) {
            const Value condition = read(instruction.in[2], {1, false});
            return condition ? read(instruction.in[*condition ? 0 : 1], type) : condition;
        }
        Operands in{0, 0, 0};
        // bfe reads the low byte of a register, but the assembler refuses a larger number in its place.
        const Type later = op == Op::shl || op == Op::shr ? Type{32, false} : op == Op::bfe ? Type{8, false} : type;
        for (int i = 0; i < instruction.inputs; i++) {
            in[i] = read(instruction.in[i], i ? later : type);
            known[i] = type.bits > 1 && instruction.in[i].kind == Operand::reg ? in[i] : Value();
        }
        if (op == Op::bit_and && (in[0] == 0 || in[1] == 0))
            return 0;
        if (op == Op::bit_or && type.bits == 1 && (in[0] == 1 || in[1] == 1))
            return 1;
        const Value result = in[0] && in[1] && in[2] ? compute(instruction, *in[0], *in[1], *in[2]) : Value();
        return result ? wrap(*result, instruction.result) : result;
    }

    void reach(size_t block)
    {
        const size_t count = program_.blocks[block].end - program_.blocks[block].begin;
        reached_[block] =
            std::make_unique<Reached>(Reached{State(state_, &arena_), std::pmr::vector<Known>(count, &arena_)});
    }

    void flow(size_t from, size_t to)
    {
        if (to == reached_.size())
            return;
        if (!reached_[to]) {
            reach(to);
            changed_ |= to <= from;
            return;
        }
        State &entry = reached_[to]->entry;
        auto kept = entry.begin(), own = state_.begin();
        for (const auto &known : entry) {
            while (own != state_.end() && own->first < known.first)
                ++own;
            if (own != state_.end() && *own == known)
                *kept++ = known;
        }
        if (kept == entry.end())
            return;
        changed_ |= to <= from;
        reached_[to]->run_at = 0;
        entry.erase(kept, entry.end());
    }

    // Whether anything that the block reads has changed since it last ran. After the first passes, little has.
    bool is_stale(size_t block) const
    {
        const int run_at = reached_[block]->run_at;
        const auto is_newer = [&](const Operand &in) {
            return in.kind == Operand::reg && changed_at_[in.value] >= run_at;
        };
        const auto first = program_.code.begin();
        return !run_at ||
               std::any_of(first + program_.blocks[block].begin, first + program_.blocks[block].end,
                           [&](const Instruction &instruction) {
                               return std::ranges::any_of(instruction.in, is_newer) ||
                                      (instruction.row_index >= 0 && changed_at_[instruction.row_index] >= run_at);
                           });
    }

    void run(size_t block)
    {
        reached_[block]->run_at = ++time_;
        state_ = reached_[block]->entry;
        for (int i = program_.blocks[block].begin; i < program_.blocks[block].end; i++) {
            const Instruction &instruction = program_.code[i];
            Known &known = reached_[block]->known[i - program_.blocks[block].begin];
            if (instruction.op == Op::stop)
                return;
            if (instruction.op == Op::branch) {
                const Value guard = read(instruction.in[0], {1, false});
                const Value taken = known.result = guard ? Value(bool(*guard) != instruction.guard_is_negated) : guard;
                if (taken != 0)
                    flow(block, instruction.target);
                if (taken == 1)
                    return;
                continue;
            }
            const Value result = instruction.inputs ? evaluate(instruction, known.operands) : Value();
            known.result = instruction.row_index < 0 ? result : read(instruction.row_index);
            for (int w = 0; w < instruction.written; w++)
                assign(program_.registers[instruction.first_register + w], result);
        }
        flow(block, block + 1);
    }

    void write_instruction(std::string &text, const Instruction &instruction, const Known &known) const;

    const Program &program_;
    std::span<const int> constants_;
    std::pmr::monotonic_buffer_resource arena_{1 << 16};
    std::vector<Value> values_; // of the registers that have one writer
    std::vector<bool> varies_;
    std::vector<int> changed_at_;
    std::vector<std::unique_ptr<Reached>> reached_; // by block
    State state_{&arena_};
    bool changed_ = true;
    int time_ = 0; // counts the runs of blocks
};

// The driver unrolls a loop only if its count stands in the instruction, and never simplifies a division.
void write_with_numbers(std::string &text, const Instruction &instruction, Operands operands)
{
    std::string_view rest = instruction.text;
    const bool divides = instruction.op == Op::div;
    Value &divisor = operands[1];
    if ((divides || instruction.op == Op::rem) && rest.substr(3, 5) == ".u32 " && divisor &&
        std::has_single_bit(uint64_t(*divisor))) {
        text += divides ? "shr.u32" : "and.b32";
        rest.remove_prefix(rest.find(' '));
        divisor = divides ? std::countr_zero(uint64_t(*divisor)) : *divisor - 1;
    }
    for (const Value &value : operands) {
        const size_t comma = rest.find(',');
        if (comma == std::string_view::npos)
            break;
        text.append(rest.substr(0, comma + 1));
        rest.remove_prefix(comma + 1);
        if (value) {
            text.append(std::to_string(*value));
            rest.remove_prefix(rest.find_first_of(",;"));
        }
    }
    text.append(rest);
}

void Folder::write_instruction(std::string &text, const Instruction &instruction, const Known &known) const
{
    const std::string_view line = instruction.text;
    const Value &result = known.result;
    if (instruction.row_index >= 0) {
        if (!result || *result < 0 || *result >= gpu::row_register_count)
            throw Error("it cannot work out the word in `" + std::string(line) + '`');
        const size_t word = line.find("WORD(");
        text.append(line.substr(0, word)).append("word").append(std::to_string(*result));
        text.append(line.substr(line.find(')', word) + 1));
    } else if (!result) {
        write_with_numbers(text, instruction, known.operands);
    } else if (instruction.op == Op::branch) {
        if (!*result)
            return;
        text.append("bra.uni ").append(program_.blocks[instruction.target].label).append(";");
    } else {
        // A conversion's register may be wider than its type, so the declaration gives the width.
        const uint8_t bits = instruction.destination_bits;
        const size_t space = line.find(' ');
        text.append(bits == 1 ? "mov.pred" : "mov.b" + std::to_string(bits));
        text.append(line.substr(space, line.find(',') + 1 - space));
        text.append(std::to_string(wrap(*result, {bits, bits > 1}))).append(";");
    }
    text += '\n';
}

void Folder::write(std::string &text) const
{
    for (size_t b = 0; b < reached_.size(); b++) {
        const Block &block = program_.blocks[b];
        if (reached_[b]) {
            if (!block.label.empty())
                text.append(block.label).append(":\n");
            for (int i = block.begin; i < block.end; i++)
                write_instruction(text, program_.code[i], reached_[b]->known[i - block.begin]);
        } else if (block.has_declarations) {
            // A name holds to the end of the kernel, whether or not its declaration is reached.
            for (int i = block.begin; i < block.end; i++)
                if (program_.code[i].op == Op::declaration)
                    write_instruction(text, program_.code[i], {});
        }
    }
}

} // namespace

std::string specialise(const Program &program, std::span<const int> constants)
{
    std::string text = "// constants:";
    for (const int value : constants)
        text += ' ' + std::to_string(value);
    text += '\n';
    text.reserve(1 << 18);
    text += program.head;
    text += ".reg .b32 word<" + std::to_string(gpu::row_register_count) + ">;\n";
    Folder(program, constants).write(text);
    text += program.tail;
    return text;
}

} // namespace pixfuse
