// Folding is safe as long as every write to a register and every jump is seen. So whatever is not understood here is
// taken to write all the registers that it names, and is refused if it might jump.
#include "ptx/program.hpp"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>

#include "ptx/error.hpp"
#include "ptx/registers.hpp"

namespace pixfuse::ptx {
namespace {

void require(bool ok, const char *why, Text statement)
{
    if (!ok)
        throw Error(why + (", in `" + std::string(statement) + '`'));
}

// A position within a text, widened to its line.
Text line_at(Text text, size_t at)
{
    text.remove_prefix(text.rfind('\n', at) + 1);
    return take_until(text, '\n');
}

// Where the first SPEC_n or WORD(...) is.
size_t find_placeholder(Text text) { return std::min(text.find("SPEC_"), text.find("WORD(")); }

void refuse_placeholders(Text text, const char *why)
{
    if (const size_t at = find_placeholder(text); at != Text::npos)
        require(false, why, line_at(text, at));
}

// Ends at the first comma that is in no brackets.
Text first_operand(Text operands)
{
    int depth = 0;
    return take_while(operands, [&](char c) {
        depth += (c == '{' || c == '(') - (c == '}' || c == ')');
        return c != ',' || depth;
    });
}

// The length of the scope that the text starts with.
size_t scope_size(Text text)
{
    int depth = 0;
    Text rest = text;
    const Text inside = take_while(rest, [&](char c) { return (depth += (c == '{') - (c == '}')) > 0; });
    require(!rest.empty(), "a scope does not end", line_at(text, 0));
    return inside.size() + 1;
}

class Parser {
public:
    explicit Parser(Program &program) : program_(program) {}

    // Takes the kernel's body off the front of the text, up to its closing brace.
    void parse(Text &text)
    {
        program_.code.reserve(std::count(text.begin(), text.end(), '\n'));
        start_block({});
        for (skip_space(text); !text.starts_with('}'); skip_space(text))
            take_statement(text);
        program_.writers.resize(registers_.count());
        for (const int id : program_.registers)
            program_.writers[id]++;
        resolve_labels();
    }

private:
    // A name in an instruction, to be looked up once all labels are known.
    struct Mention {
        size_t instruction;
        Text name;
    };

    void start_block(Text label)
    {
        if (!label.empty())
            require(labels_.emplace(label, int(program_.blocks.size())).second, "a label is defined twice", label);
        program_.blocks.push_back({label, int(program_.code.size()), int(program_.code.size())});
    }

    void resolve_labels()
    {
        for (const auto &[index, name] : mentions_) {
            Instruction &instruction = program_.code[index];
            const auto found = labels_.find(name);
            if (instruction.op == Op::branch) {
                require(found != labels_.end(), "the target is not a label of the outermost scope", instruction.text);
                instruction.target = found->second;
            } else if (found != labels_.end()) {
                require(false, "only a plain branch in the outermost scope may name that scope's labels",
                        line_at(instruction.text, name.data() - instruction.text.data()));
            }
        }
    }

    void take_statement(Text &text)
    {
        if (text.empty())
            throw Error("it has no whole kernel");
        Text rest = text;
        const Text name = take_name(rest);
        if (!name.empty() && (skip(rest, ":") || skip(rest, " :"))) {
            start_block(name);
            text = rest;
            return;
        }
        // Line numbers for a debugger are the one statement that has no semicolon.
        const bool is_scope = text[0] == '{';
        const size_t size = is_scope                    ? scope_size(text)
                            : text.starts_with(".loc ") ? text.find('\n')
                                                        : text.find(';') + 1;
        if (size == 0 || size == Text::npos)
            require(false, "a statement does not end", line_at(text, 0));

        Instruction &instruction = program_.code.emplace_back();
        program_.blocks.back().end++;
        instruction.text = text.substr(0, size);
        instruction.first_register = int(program_.registers.size());
        text.remove_prefix(size);
        if (is_scope)
            parse_scope(instruction);
        else if (instruction.text[0] == '.')
            parse_directive(instruction);
        else
            parse_instruction(instruction);
        instruction.written = int(program_.registers.size()) - instruction.first_register;
    }

    // A scope may declare a name again, so nothing in it is folded, and it is kept or dropped whole.
    void parse_scope(const Instruction &scope)
    {
        refuse_placeholders(scope.text, "a placeholder is in a nested scope");
        may_write_anything(scope.text);
    }

    void parse_directive(Instruction &directive)
    {
        Text rest = directive.text.substr(1, directive.text.size() - 2);
        const Text name = take_name(rest);
        refuse_placeholders(directive.text, "a placeholder is in a directive");
        if (name == "pragma" || name == "loc")
            return;
        require(name == "reg" || name == "local" || name == "shared" || name == "param", "the directive is unknown",
                directive.text);
        directive.op = Op::declaration;
        program_.blocks.back().has_declarations = true;
        if (name == "reg")
            registers_.declare(rest);
    }

    void parse_instruction(Instruction &instruction)
    {
        Text rest = instruction.text.substr(0, instruction.text.size() - 1);
        const bool is_guarded = skip(rest, "@");
        Operand guard{Operand::number, 1};
        if (is_guarded) {
            instruction.guard_is_negated = skip(rest, "!");
            const Text predicate = take_name(rest);
            require(!predicate.empty(), "the guard has no predicate", instruction.text);
            guard = operand_of(predicate);
            skip_space(rest);
        }
        const Text name = take_while(rest, [](char c) { return is_name_part(c) || c == '.' || c == ':'; });
        require(!name.empty() && name[0] >= 'a' && name[0] <= 'z', "there is no opcode", instruction.text);
        require(!name.starts_with("brx"), "a jump table cannot be followed", instruction.text);
        const auto [known, is_new] = opcodes_.try_emplace(name);
        if (is_new)
            known->second = decode(name);
        static_cast<Opcode &>(instruction) = known->second;
        const bool is_plain = !is_guarded && skip(rest, " ");
        skip_space(rest);

        if (instruction.op == Op::branch) {
            instruction.in[0] = guard;
            mentions_.push_back({program_.code.size() - 1, rest.substr(0, rest.find_last_not_of(" \n") + 1)});
            start_block({});
        } else if (instruction.op == Op::stop && !is_guarded) {
            start_block({});
        } else if (!(instruction.inputs && is_plain && parse_operands(instruction, rest))) {
            instruction.op = Op::other;
            instruction.inputs = 0;
            list_writes(instruction.writes, rest);
        }
        if (const size_t at = find_placeholder(rest); at != Text::npos)
            parse_placeholder(instruction, rest.substr(at));
    }

    // False unless there are one destination register and as many inputs as the opcode is known with.
    bool parse_operands(Instruction &instruction, Text operands)
    {
        const Register destination = registers_.find(take_name(operands));
        if (destination.id < 0)
            return false;
        for (int i = 0; i < instruction.inputs; i++) {
            if (!skip(operands, ","))
                return false;
            instruction.in[i] = operand_of(take_while(operands, [](char c) { return c != ','; }));
        }
        if (!operands.empty())
            return false;
        instruction.destination_bits = destination.bits;
        program_.registers.push_back(destination.id);
        return true;
    }

    // Anything but a whole name or a decimal number is unknown: `!%p1`, `%r1+4` and `%v.x`, for example.
    Operand operand_of(Text text)
    {
        if (const int id = registers_.find(text).id; id >= 0)
            return {Operand::reg, id};
        const bool is_constant = skip(text, "SPEC_");
        const std::optional<int64_t> number = decimal(text);
        return {!number ? Operand::unknown : is_constant ? Operand::constant : Operand::number, number.value_or(0)};
    }

    // The text starts at the instruction's first placeholder. One that was left in would reach the driver.
    void parse_placeholder(Instruction &instruction, Text text)
    {
        if (!skip(text, "WORD(")) {
            require(instruction.op == Op::mov && instruction.in[0].kind == Operand::constant,
                    "a constant may only be the source of an integer mov with no guard", instruction.text);
            return;
        }
        instruction.row_index = registers_.find(take_until(text, ')')).id;
        require(instruction.row_index >= 0, "the index in WORD() is not a register", instruction.text);
        require(find_placeholder(text) == Text::npos, "WORD() shares its instruction with another placeholder",
                instruction.text);
    }

    void list_writes(Writes writes, Text operands)
    {
        if (writes == Writes::anything) {
            may_write_anything(operands);
        } else if (writes == Writes::first_operand && !operands.starts_with('[') && !operands.starts_with("WORD(")) {
            each_name(first_operand(operands), [&](Text name) { may_write(name); });
        }
    }

    // False if the name is not that of a register which is followed.
    bool may_write(Text name)
    {
        const int id = registers_.find(name).id;
        if (id >= 0)
            program_.registers.push_back(id);
        return id >= 0;
    }

    void may_write_anything(Text text)
    {
        each_name(text, [&](Text name) {
            if (!may_write(name))
                mentions_.push_back({program_.code.size() - 1, name});
        });
    }

    Program &program_;
    Registers registers_;
    std::pmr::monotonic_buffer_resource arena_;
    std::pmr::unordered_map<Text, int> labels_{&arena_};
    std::pmr::unordered_map<Text, Opcode> opcodes_{&arena_}; // a hundred or so make up 50,000 instructions
    std::vector<Mention> mentions_;
};

} // namespace

Program::Program(std::string_view text)
{
    // A module has one kernel. Its body is the scope that opens after `.entry`.
    constexpr Text opening = "\n{\n";
    const size_t brace = text.find(opening, text.find(".entry "));
    if (brace == Text::npos)
        throw Error("it has no whole kernel");
    head = text.substr(0, brace + opening.size());
    tail = text.substr(head.size());
    Parser(*this).parse(tail);
    for (const Text outside : {head, tail})
        refuse_placeholders(outside, "a placeholder is outside the kernel, as in a function that was not inlined");
}

} // namespace pixfuse::ptx
