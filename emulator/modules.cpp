// Loads PTX. Only its constants, version, target and entries are read: the code that runs is compiled for the CPU.
#include "emulator/modules.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sstream>

using namespace pixfuse::emulator;

namespace {

struct Module : Object {
    std::map<std::string, Handle, std::less<>> functions;
    [[nodiscard]] const char *kind() const override { return "module"; }
};

const char *after(const char *text, const char *word)
{
    const char *at = std::strstr(text, word);
    return at ? at + std::strlen(word) : nullptr;
}

// The newest PTX ISA that a driver reads, times ten, from the release history in the PTX manual.
long newest_isa(int driver)
{
    const int major = driver / 1000;
    const int minor = driver % 1000 / 10;
    if (major == 10)
        return 63 + minor;
    if (major < 10)
        return (major - 3) * 10 + minor;
    return (major - 4) * 10 + minor - (major == 12 && minor > 5 ? 1 : 0);
}

void check_header(const char *ptx)
{
    const char *version = after(ptx, "\n.version ");
    const char *target = after(ptx, "\n.target sm_");
    require(version && target, Code::invalid_ptx, "the image is not PTX");
    require(!std::strstr(ptx, "SPEC_") && !std::strstr(ptx, "WORD("), Code::invalid_ptx,
            "a placeholder is left in the PTX");
    char *dot = nullptr;
    const long major = std::strtol(version, &dot, 10);
    const long isa = major * 10 + std::strtol(dot + 1, nullptr, 10);
    require(isa <= newest_isa(state().settings.driver), Code::unsupported_ptx_version);
    require(std::strtol(target, nullptr, 10) <= state().settings.capability, Code::invalid_ptx);
}

std::vector<int> read_constants(const char *ptx)
{
    constexpr std::string_view lead = "// constants:";
    const std::string_view line(ptx, std::strcspn(ptx, "\n"));
    std::vector<int> constants;
    if (line.starts_with(lead)) {
        std::istringstream numbers{std::string(line.substr(lead.size()))};
        for (int number = 0; numbers >> number;)
            constants.push_back(number);
        require(numbers.eof(), Code::invalid_ptx, "the constants are not all integers");
    }
    return constants;
}

CUmodule load(const char *ptx)
{
    current_context();
    check_header(ptx);
    const std::vector<int> constants = read_constants(ptx);
    auto module = std::make_shared<Module>();
    for (const char *entry = after(ptx, ".entry "); entry; entry = after(entry, ".entry ")) {
        const std::string name(entry, std::strcspn(entry, "( \n"));
        const std::string head(entry, std::strcspn(entry, "{"));
        auto function = std::make_shared<Function>();
        function->kernel = find_kernel(name);
        function->constants = constants;
        if (const char *size = after(head.c_str(), "["))
            function->param_bytes = std::strtoul(size, nullptr, 10);
        if (const char *bound = after(head.c_str(), ".maxntid "))
            function->max_threads = std::strtoul(bound, nullptr, 10);
        if (const char *limit = after(head.c_str(), ".maxnreg "))
            function->most_registers = static_cast<int>(std::strtol(limit, nullptr, 10));
        module->functions[name] = add<Handle>(function);
    }
    return add<CUmodule>(module);
}

} // namespace

DRIVER_API cuModuleLoadData(CUmodule *module, const void *image)
{
    return call(__func__, allocates, [&] { out(module) = load(&out(static_cast<const char *>(image))); });
}

DRIVER_API cuModuleUnload(CUmodule handle)
{
    return call(__func__, releases, [&] {
        const auto module = find<Module>(handle);
        release<Module>(handle);
        for (const auto &[name, function] : module->functions)
            state().objects.erase(function);
    });
}

DRIVER_API cuModuleGetFunction(CUfunction *function, CUmodule handle, const char *name)
{
    return call(__func__, plain, [&] {
        const auto module = find_here<Module>(handle);
        const auto at = module->functions.find(std::string_view(&out(name)));
        if (at == module->functions.end())
            throw Failure{Code::not_found, std::string("the PTX has no entry ") + name};
        if (!find<Function>(at->second)->kernel)
            throw Failure{Code::not_supported, std::string(name) + " is not a pixfuse kernel, so it needs a GPU"};
        out(function) = std::bit_cast<CUfunction>(at->second);
    });
}

DRIVER_API cuFuncGetAttribute(int *value, int attribute, CUfunction function)
{
    return call(__func__, plain, [&] {
        constexpr int local_size_bytes = 3, register_count = 4;
        require(attribute == local_size_bytes || attribute == register_count, Code::not_supported,
                "that attribute is not emulated");
        const int needed = state().settings.registers;
        const int used = std::min(needed, find_here<Function>(function)->most_registers);
        out(value) = attribute == register_count ? used : 4 * (needed - used);
    });
}

// The limits are those of the CUDA C++ Programming Guide's table of compute capabilities.
DRIVER_API cuFuncSetAttribute(CUfunction function, int attribute, int value)
{
    return call(__func__, plain, [&] {
        constexpr int max_dynamic_shared_size_bytes = 8;
        const int chip = state().settings.capability;
        const int kibibytes = chip < 70    ? 48
                              : chip < 75  ? 96
                              : chip < 80  ? 64
                              : chip == 80 ? 163
                              : chip == 90 ? 227
                                           : 99;
        require(attribute == max_dynamic_shared_size_bytes, Code::not_supported, "that attribute is not emulated");
        require(value >= 0 && value <= kibibytes * 1024, Code::invalid_value, "the chip has less shared memory");
        find_here<Function>(function)->max_shared_bytes = value;
    });
}
