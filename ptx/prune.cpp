// Half of a specialised kernel's lines are left over from the folding. Without them the driver compiles it a fifth
// faster.
#include <memory_resource>
#include <unordered_set>
#include <vector>

#include "ptx/module.hpp"
#include "ptx/text.hpp"

namespace pixfuse {
namespace {

using namespace ptx;

struct Line {
    Text text;
    Text gives; // if not empty, the line is needed only where another has this name
};

// The name, if the line is a label or puts a number in a register.
Text only_effect_of(Text line)
{
    if (skip(line, "mov.b") || skip(line, "mov.pred")) {
        take_until(line, ' ');
        const Text name = take_name(line);
        return skip(line, ",") && line.ends_with(';') && decimal(line.substr(0, line.size() - 1)) ? name : Text();
    }
    const Text name = take_name(line);
    return line == ":" ? name : Text();
}

// The target, if the line is a plain jump.
Text target_of(Text line)
{
    const Text name = skip(line, "bra.uni ") ? take_name(line) : Text();
    return line == ";" ? name : Text();
}

} // namespace

std::string prune(std::string_view ptx)
{
    std::vector<Line> lines;
    // A statement may run over several lines, and then none of them is touched.
    bool starts_statement = true;
    Text jump;
    for (Text rest = ptx; !rest.empty();) {
        const Text line = take_until(rest, '\n');
        const Text gives = starts_statement ? only_effect_of(line) : Text();
        if (!jump.empty() && gives == jump && line.ends_with(':'))
            lines.pop_back();
        lines.push_back({line, gives});
        jump = starts_statement ? target_of(line) : Text();
        starts_statement = line.ends_with(';') || line.ends_with(':') || line.ends_with('}');
    }

    std::pmr::monotonic_buffer_resource arena;
    std::pmr::unordered_set<Text> named(lines.size(), &arena);
    for (const Line &line : lines)
        if (line.gives.empty())
            each_name(line.text, [&](Text name) { named.insert(name); });

    std::string text;
    text.reserve(ptx.size());
    for (const Line &line : lines)
        if (line.gives.empty() || named.contains(line.gives))
            text.append(line.text).push_back('\n');
    return text;
}

} // namespace pixfuse
