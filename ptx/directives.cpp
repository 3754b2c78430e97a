// Changes to a specialised kernel that concern its launch, not its pixels.
#include "ptx/module.hpp"

namespace pixfuse {
namespace {

void replace_line(std::string &text, std::string_view start, std::string_view line)
{
    const size_t at = text.find(start);
    text.replace(at, text.find('\n', at) - at, line);
}

// Gives how many places there were.
int insert_before_each(std::string &text, std::string_view instruction, std::string_view added)
{
    int count = 0;
    for (size_t at = text.find(instruction); at != std::string::npos;
         at = text.find(instruction, at + added.size() + 1)) {
        text.insert(text.rfind('\n', at) + 1, added);
        count++;
    }
    return count;
}

} // namespace

void limit_registers(std::string &ptx, int most) { replace_line(ptx, ".maxntid ", ".maxnreg " + std::to_string(most)); }

void limit_params(std::string &ptx, size_t bytes)
{
    const size_t at = ptx.find('[', ptx.find(".entry ")) + 1;
    ptx.replace(at, ptx.find(']', at) - at, std::to_string(bytes));
}

std::string with_overlap(std::string_view ptx, bool waits_last)
{
    // The driver may move a read-only load ahead of the wait, so there are none.
    constexpr std::string_view read_only = "ld.global.nc";
    std::string text;
    text.reserve(ptx.size() + 128);
    for (size_t at = ptx.find(read_only); at != std::string_view::npos; at = ptx.find(read_only)) {
        text.append(ptx.substr(0, at)).append("ld.global");
        ptx.remove_prefix(at + read_only.size());
    }
    text += ptx;

    constexpr std::string_view least_version = ".version 7.8";
    if (text.compare(text.find(".version "), least_version.size(), least_version) < 0)
        replace_line(text, ".version ", least_version);
    replace_line(text, ".target ", ".target sm_90");
    const size_t body = text.find("\n{\n", text.find(".entry ")) + 3;
    if (!waits_last) {
        constexpr std::string_view wait = "griddepcontrol.wait;\ngriddepcontrol.launch_dependents;\n";
        return insert_before_each(text, "bar.warp.sync", wait) ? text : text.insert(body, wait);
    }

    // Only the first block waits, so that the others make room at once.
    text.insert(body, ".reg .pred %first_block;\n.reg .b32 %block_x, %block_y;\ngriddepcontrol.launch_dependents;\n");
    constexpr std::string_view wait = "mov.u32 %block_x, %ctaid.x;\nmov.u32 %block_y, %ctaid.y;\n"
                                      "or.b32 %block_x, %block_x, %block_y;\nsetp.eq.u32 %first_block, %block_x, 0;\n"
                                      "@%first_block griddepcontrol.wait;\n";
    insert_before_each(text, "ret;", wait);
    return text;
}

} // namespace pixfuse
