#include "interpreter.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <stdexcept>

#include "cuda/abi/types.hpp"

namespace pixfuse::test {
namespace {

using Text = std::string_view;
using Bits = std::uint64_t;
// Holds any value of any type as the number that it means.
__extension__ using Number = __int128;

// Far more than any sample takes.
constexpr int most_steps = 2'000'000;

struct Type {
    int bits = 0; // 0 if it is not an integer or a predicate
    bool is_signed = false;

    Number value_of(Bits raw) const
    {
        const Number range = Number(1) << bits;
        const Number value = raw & (range - 1);
        return is_signed && value >= range / 2 ? value - range : value;
    }
};

Type type_named(Text name)
{
    if (name == "pred")
        return {1};
    if (name.find_first_of("bsu") != 0)
        return {};
    const Text size = name.substr(1);
    return {size == "8" ? 8 : size == "16" ? 16 : size == "32" ? 32 : size == "64" ? 64 : 0, name[0] == 's'};
}

// Bit by bit, as the manual defines bfe.
Bits extract_field(Bits word, unsigned position, unsigned length, Type type)
{
    const unsigned top = type.bits - 1;
    const Bits sign = type.is_signed && length ? word >> std::min(position + length - 1, top) & 1 : 0;
    Bits field = 0;
    for (unsigned i = 0; i <= top; i++)
        field |= (i < length && position + i <= top ? word >> (position + i) & 1 : sign) << i;
    return field;
}

// Nothing for an instruction that is not plain integer arithmetic. The caller cuts the result to its register.
std::optional<Number> calculate(const Statement &statement, const std::vector<Bits> &in)
{
    const Type type = type_named(statement.parts.back());
    if (!type.bits || statement.outputs.size() != 1 || in.empty())
        return {};
    const Text name = statement.opcode.substr(0, statement.opcode.rfind('.'));
    const Number a = type.value_of(in[0]);
    if (in.size() == 1) {
        if (name == "mov")
            return type.bits == 1 ? in[0] != 0 : a;
        if (name == "neg" || name == "not")
            return name == "neg" ? -a : ~a;
        if (name.starts_with("cvt.") && statement.parts.size() == 3 && type_named(statement.parts[1]).bits)
            return type_named(statement.parts[1]).value_of(Bits(a));
        return {};
    }
    const Number b = type.value_of(in[1]);
    if (name == "bfi") {
        const Bits field = Bits(Type{int(std::min<Bits>(in[3] & 255, 64))}.value_of(~Bits(0)));
        const unsigned position = in[2] & 255;
        return position < 64 ? (in[1] & ~(field << position)) | (in[0] & field) << position : in[1];
    }
    if (in.size() > 2) {
        if (name == "selp")
            return in[2] ? a : b;
        if (name == "mad.lo")
            return Bits(a) * Bits(b) + in[2];
        if (name == "bfe")
            return extract_field(in[0], in[1] & 255, in[2] & 255, type);
        return {};
    }
    const int shift = int(std::min<Bits>(in[1] & 0xffffffff, type.bits));
    // The manual leaves a division by zero open, so it gets a result that no shortcut would find.
    const Number undefined = scramble(1, Bits(a));
    const std::pair<Text, Number> results[] = {
        {"add", a + b},
        {"sub", a - b},
        {"and", a & b},
        {"or", a | b},
        {"xor", a ^ b},
        {"min", std::min(a, b)},
        {"max", std::max(a, b)},
        {"shl", shift < 64 ? Bits(a) << shift : 0},
        {"shr", a >> shift},
        {"mul.lo", Bits(a) * Bits(b)},
        {"mul.wide", Bits(a) * Bits(b)},
        {"div", b ? a / b : undefined},
        {"rem", b ? a % b : undefined},
        {"setp.eq", a == b},
        {"setp.ne", a != b},
        {"setp.lt", a < b},
        {"setp.le", a <= b},
        {"setp.gt", a > b},
        {"setp.ge", a >= b},
    };
    for (const auto &[known, result] : results)
        if (known == name)
            return result;
    return {};
}

class Machine {
public:
    Machine(const Listing &listing, const Thread &thread)
        : listing_(listing), thread_(thread), registers_(listing.register_bits.size())
    {
    }

    Trace run()
    {
        size_t next = 0;
        for (int steps = 0; next < listing_.statements.size(); steps++) {
            const Statement &statement = listing_.statements[next++];
            require(steps < most_steps, "the thread does not end", statement);
            if (!read(statement.guard))
                continue;
            if (statement.parts[0] == "ret" || statement.parts[0] == "exit")
                break;
            if (statement.parts[0] == "bra") {
                require(listing_.labels.contains(statement.target), "the label is missing", statement);
                next = listing_.labels.at(statement.target);
            } else {
                execute(statement);
            }
        }
        return std::move(trace_);
    }

private:
    static void require(bool ok, const char *why, const Statement &statement)
    {
        if (!ok)
            throw std::runtime_error(std::string(why) + ", at `" + std::string(statement.text) + "`");
    }

    size_t slot_of(const Term &term) const
    {
        if (term.kind == Term::row_word && registers_[term.value] >= gpu::row_register_count)
            throw std::runtime_error("the index in WORD() is out of range");
        return term.kind == Term::row_word ? registers_[term.value] : term.value;
    }

    Bits read(const Term &term) const
    {
        switch (term.kind) {
        case Term::number: return term.value;
        case Term::constant: return thread_.constants[term.value];
        case Term::thread_index: return thread_.index;
        case Term::block_index: return thread_.block;
        default: return registers_[slot_of(term)] ^ term.negated;
        }
    }

    void write(const Term &term, Bits value)
    {
        if (term.kind != Term::number) // the sink, `_`
            registers_[slot_of(term)] = Bits(Type{listing_.register_bits[slot_of(term)]}.value_of(value));
    }

    bool load(const Statement &statement)
    {
        if (!statement.opcode.starts_with("ld.param") && !statement.opcode.starts_with("ld.global"))
            return false;
        const Text name = statement.parts.back();
        const Type type = name == "f32" ? Type{32} : type_named(name);
        const size_t bytes = type.bits / 8;
        Bits address = inputs_[0] + (inputs_.size() > 1 ? inputs_[1] : 0);
        if (address > thread_.memory.size() || bytes * statement.outputs.size() > thread_.memory.size() - address)
            return false;
        for (const Term &output : statement.outputs) {
            Bits raw = 0;
            std::memcpy(&raw, &thread_.memory[address], bytes);
            write(output, Bits(type.value_of(raw)));
            address += bytes;
        }
        return true;
    }

    void execute(const Statement &statement)
    {
        inputs_.clear();
        for (const Term &term : statement.inputs)
            inputs_.push_back(read(term));
        if (statement.parts[0] == "bfe")
            for (const Term &term : std::span(statement.inputs).subspan(1))
                require(term.kind != Term::number || term.value < 256, "the number is out of range", statement);
        if (const std::optional<Number> result = calculate(statement, inputs_)) {
            require(statement.parts[0] != "mov" || type_named(statement.parts.back()).bits ==
                                                       listing_.register_bits[slot_of(statement.outputs[0])],
                    "the register has another width", statement);
            write(statement.outputs[0], Bits(*result));
            return;
        }
        trace_.push_back({&statement, inputs_});
        if (statement.parts[0] == "cvta") {
            write(statement.outputs[0], inputs_[0]);
        } else if (!load(statement)) {
            Bits hash = scramble(statement.opcode);
            for (const Bits input : inputs_)
                hash = scramble(hash, input);
            // An integer from a float, from another lane or from shared memory may be a loop's bound, so it is kept
            // small. Kernels keep a range as a pair of words, so an odd word is the greater.
            const bool shared = statement.opcode.starts_with("ld.shared");
            const Bits mask = statement.opcode.starts_with("cvt.rzi.") || statement.parts[0] == "shfl" ? 3
                              : shared                                                                 ? 15
                                                                                                       : ~Bits(0);
            Bits word = shared ? (inputs_[0] + (inputs_.size() > 1 ? inputs_[1] : 0)) / 4 : 0;
            for (const Term &output : statement.outputs) {
                hash = scramble(hash, 1);
                write(output, (hash & mask) + (shared && word++ % 2 ? 16 : 0));
            }
        }
    }

    const Listing &listing_;
    const Thread &thread_;
    std::vector<Bits> registers_, inputs_;
    Trace trace_;
};

std::string describe(const Trace &trace, Trace::const_iterator event)
{
    if (event == trace.end())
        return "the end";
    std::string text = "`" + std::string(event->statement->text) + "` on";
    for (const Bits input : event->inputs)
        text += ' ' + std::to_string(input);
    return text;
}

} // namespace

Trace interpret(const Listing &listing, const Thread &thread) { return Machine(listing, thread).run(); }

std::string difference(const Trace &before, const Trace &after)
{
    const auto [was, is] =
        std::mismatch(before.begin(), before.end(), after.begin(), after.end(), [](const Event &a, const Event &b) {
            return a.statement->opcode == b.statement->opcode && a.inputs == b.inputs;
        });
    if (was == before.end() && is == after.end())
        return {};
    return "event " + std::to_string(was - before.begin()) + " was " + describe(before, was) + ", and is " +
           describe(after, is);
}

} // namespace pixfuse::test
