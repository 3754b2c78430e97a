#include "ptx/program.hpp"

#include <algorithm>
#include <charconv>
#include <memory_resource>
#include <unordered_map>

#include "core/error.hpp"

namespace pixfuse::ptx {
namespace {

using Text = std::string_view;

// Takes the text up to a separator off the front.
Text take(Text &text, char separator)
{
    const Text part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    return part;
}

Type type_of(Text name)
{
    if (name == "pred")
        return {1, false};
    const Text size = name.substr(std::min<size_t>(name.size(), 1));
    const int bits = size == "32" ? 32 : size == "64" ? 64 : size == "16" ? 16 : size == "8" ? 8 : 0;
    return {uint8_t(name.starts_with('f') ? 0 : bits), name.starts_with('s')};
}

// Opcodes with any other modifier, such as a rounding or a saturation, are not worked out.
Op op_of(Text name)
{
    static constexpr std::pair<Text, Op> ops[] = {
        {"mov", Op::mov},     {"cvt", Op::cvt},      {"add", Op::add},     {"sub", Op::sub},    {"neg", Op::neg},
        {"mul.lo", Op::mul},  {"mul.wide", Op::mul}, {"mad.lo", Op::mad},  {"div", Op::div},    {"rem", Op::rem},
        {"min", Op::min},     {"max", Op::max},      {"and", Op::bit_and}, {"or", Op::bit_or},  {"xor", Op::bit_xor},
        {"not", Op::bit_not}, {"shl", Op::shl},      {"shr", Op::shr},     {"bfe", Op::bfe},    {"selp", Op::selp},
        {"setp.eq", Op::eq},  {"setp.ne", Op::ne},   {"setp.lt", Op::lt},  {"setp.le", Op::le}, {"setp.gt", Op::gt},
        {"setp.ge", Op::ge},
    };
    const auto *found = std::find_if(std::begin(ops), std::end(ops), [&](const auto &op) { return op.first == name; });
    return found == std::end(ops) ? Op::other : found->second;
}

void parse_opcode(Instruction &instruction, Text opcode)
{
    const auto take_type = [&] {
        const size_t dot = opcode.rfind('.');
        const Type type = dot == Text::npos ? Type{} : type_of(opcode.substr(dot + 1));
        opcode = opcode.substr(0, dot);
        return type;
    };
    instruction.result = instruction.source = take_type();
    if (opcode.starts_with("cvt."))
        instruction.result = take_type();
    else if (opcode.starts_with("setp."))
        instruction.result = {1, false};
    else if (opcode == "mul.wide")
        instruction.result.bits *= 2;
    if (instruction.source.bits && instruction.result.bits)
        instruction.op = op_of(opcode);
}

class Parser {
public:
    explicit Parser(Program &program) : program_(program) {}

    void parse(Text body)
    {
        program_.code.reserve(std::count(body.begin(), body.end(), '\n'));
        start_block({});
        while (!body.empty()) {
            const Text line = take(body, '\n');
            if (line.ends_with(':'))
                start_block(line);
            else
                parse_line(line);
        }
        for (const auto &[index, label] : branches_) {
            const auto found = labels_.find(label);
            PIXFUSE_REQUIRE(found != labels_.end(), "the PTX lacks label %.*s", int(label.size()), label.data());
            program_.code[index].target = found->second;
        }
    }

private:
    void start_block(Text label)
    {
        if (!label.empty())
            labels_[label.substr(0, label.size() - 1)] = int(program_.blocks.size());
        program_.blocks.push_back({label, int(program_.code.size()), int(program_.code.size())});
    }

    // Compilers name registers by a class and a number. Any other name gives -1.
    int register_at(Text text)
    {
        static constexpr Text classes[] = {"%r", "%f", "%p", "%rd", "%rs", "%fd"};
        size_t digits = 1;
        while (digits < text.size() && text[digits] >= 'a' && text[digits] <= 'z')
            digits++;
        const size_t kind = std::find(std::begin(classes), std::end(classes), text.substr(0, digits)) - classes;
        size_t number = 0;
        if (kind == std::size(classes) ||
            std::from_chars(text.data() + digits, text.data() + text.size(), number).ec != std::errc{})
            return -1;
        std::vector<int> &ids = ids_[kind];
        if (number >= ids.size())
            ids.resize(8 * number + 4096, -1);
        if (ids[number] < 0) {
            ids[number] = int(program_.writers.size());
            program_.writers.push_back(0);
        }
        return ids[number];
    }

    int list_registers(Text text)
    {
        int count = 0;
        for (size_t at = text.find('%'); at != Text::npos; at = text.find('%', at + 1))
            if (const int id = register_at(text.substr(at)); id >= 0) {
                program_.registers.push_back(id);
                count++;
            }
        return count;
    }

    Operand operand_of(Text text)
    {
        if (text.starts_with('%')) {
            const int id = register_at(text);
            return {id < 0 ? Operand::unknown : Operand::reg, id};
        }
        const bool is_constant = text.starts_with("SPEC_");
        int64_t value = 0;
        const char *end = text.data() + text.size();
        const auto parsed = std::from_chars(text.data() + (is_constant ? 5 : 0), end, value);
        return {parsed.ec != std::errc{} || parsed.ptr != end ? Operand::unknown
                : is_constant                                 ? Operand::constant
                                                              : Operand::number,
                value};
    }

    void parse_line(Text line)
    {
        Instruction &instruction = program_.code.emplace_back();
        program_.blocks.back().end++;
        instruction.text = line;
        instruction.first_register = int(program_.registers.size());
        const Text whole = line;
        if (line.starts_with('@')) {
            const Text guard = take(line, ' ');
            instruction.guard_is_negated = guard[1] == '!';
            instruction.guard = register_at(guard.substr(guard.find('%')));
        }
        const Text opcode = take(line, ' ');
        line = line.substr(0, line.rfind(';'));
        PIXFUSE_REQUIRE(!opcode.starts_with("brx"), "the PTX has a jump table, which the loader cannot follow");

        // An instruction writes its first operand, unless that is an address. A scope in braces may write anything.
        Text written = opcode.starts_with('{') ? whole : line.substr(0, line.find(line.starts_with('{') ? '}' : ','));
        if (written.starts_with('[') || written.starts_with("SPAN") || opcode.starts_with('.') ||
            opcode.starts_with("bar"))
            written = {};
        instruction.written = list_registers(written);
        for (int i = 0; i < instruction.written; i++)
            program_.writers[program_.registers[instruction.first_register + i]]++;
        if (const size_t span = line.find("SPAN("); span != Text::npos)
            instruction.span_index = register_at(line.substr(span + 5));

        if (opcode == "bra" || opcode == "bra.uni") {
            instruction.op = Op::branch;
            branches_.emplace_back(program_.code.size() - 1, line);
            start_block({});
        } else if (opcode == "ret;" && instruction.guard < 0) {
            instruction.op = Op::stop;
            start_block({});
        } else if (instruction.written == 1 && instruction.guard < 0 && line.find('{') == Text::npos) {
            parse_opcode(instruction, opcode);
            take(line, ',');
            for (Operand &operand : instruction.in)
                operand = operand_of(take(line, ','));
        }
    }

    Program &program_;
    std::array<std::vector<int>, 6> ids_;
    std::pmr::monotonic_buffer_resource arena_;
    std::pmr::unordered_map<Text, int> labels_{&arena_};
    std::vector<std::pair<size_t, Text>> branches_;
};

} // namespace

Program::Program(std::string_view text)
{
    // A module has one kernel. Its body is the scope that opens after `.entry`.
    const size_t begin = text.find("\n{\n", text.find(".entry ")) + 3;
    size_t end = begin;
    for (int depth = 1; depth; end++) {
        end = text.find_first_of("{}", end);
        PIXFUSE_REQUIRE(end != Text::npos, "the PTX has no whole kernel");
        depth += text[end] == '{' ? 1 : -1;
    }
    head = text.substr(0, begin);
    tail = text.substr(end - 1);
    Parser(*this).parse(text.substr(begin, end - 1 - begin));
}

} // namespace pixfuse::ptx
