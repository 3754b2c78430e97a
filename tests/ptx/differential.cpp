// Interprets kernels before and after they are specialised. Both must do the same.
#include <algorithm>

#include "interpreter.hpp"
#include "ptx/module.hpp"
#include "random_kernel.hpp"
#include "samples.hpp"
#include "tests/harness/harness.hpp"

namespace pixfuse::test {
namespace {

// Threads at a picture's corner and within it, some in a tile's halo and some not.
constexpr struct {
    unsigned index, block;
} places[] = {{0, 0}, {17, 0}, {34, 0}, {51, 1}, {127, 2}};

struct Outcome {
    std::string difference;
    bool stores = false; // to the picture, so the kernel was followed to its last stage
};

Outcome compare(const Listing &whole, const std::string &specialised, std::span<const int> constants,
                std::span<const std::byte> memory = {})
{
    const Listing folded(specialised);
    Outcome outcome;
    for (const auto &[index, block] : places) {
        const Trace before = interpret(whole, {constants, memory, index, block});
        outcome.difference = difference(before, interpret(folded, {constants, memory, index, block}));
        if (!outcome.difference.empty())
            return {"in thread " + std::to_string(index) + ", " + outcome.difference};
        outcome.stores |= std::any_of(before.begin(), before.end(), [](const Event &event) {
            return event.statement->opcode.starts_with("st.global") ||
                   event.statement->opcode.starts_with("atom.global");
        });
    }
    return outcome;
}

TEST(kernels, do_the_same_when_specialised)
{
    // The older chips have modules of their own.
    std::vector<Sample> all = samples({});
    for (const Chip &chip : {chips[0], chips[1]})
        for (Sample &sample : samples(chip))
            if (sample.module.find('_') != std::string::npos && sample.name.ends_with("540p-plain"))
                all.push_back(std::move(sample));
    for (const Module &module : modules) {
        const Listing whole(module.ptx);
        const ptx::Program program(module.ptx);
        int compared = 0;
        for (const Sample &sample : all) {
            if (sample.module != module.name)
                continue;
            Outcome outcome;
            try {
                outcome = compare(whole, prune(specialise(program, sample.constants)), sample.constants, sample.memory);
            } catch (const std::exception &error) {
                outcome.difference = error.what();
            }
            check(outcome.difference.empty(), sample.module + "-" + sample.name + ": " + outcome.difference);
            check(outcome.stores, sample.module + "-" + sample.name + " was not followed as far as a store");
            compared++;
        }
        check(compared, std::string(module.name) + " has no sample");
    }
}

TEST(kernels, a_planted_fault_is_found)
{
    const Sample sample =
        samples(chips[0]).front(); // it does not prefetch, so it has no loop that a fault makes endless
    const std::string_view ptx = find_module(sample.module).ptx;
    const Listing whole(ptx);
    const std::string right = specialise(ptx::Program(ptx), sample.constants);
    const std::pair<std::string, std::string> faults[] = {
        {",word0;", ",word1;"}, // the wrong word of the row
        {"\n@%p", "\n@!%p"},    // a guard's sense
        {",8;", ",9;"},         // a folded number
    };
    for (const auto &[from, to] : faults) {
        std::string wrong = right;
        for (size_t at = wrong.find(from); at != std::string::npos; at = wrong.find(from, at + 1))
            wrong.replace(at, from.size(), to);
        CHECK_CONTAINS(compare(whole, wrong, sample.constants, sample.memory).difference, "event");
    }
}

std::vector<int> random_constants()
{
    std::vector<int> constants(random_kernel_constants);
    for (int &constant : constants)
        constant = rng().one_in(4) ? int(rng().bits()) : rng().between(-2, 16);
    return constants;
}

TEST(random_kernels, do_the_same_when_specialised)
{
    constexpr int count = 1500;
    int shortened = 0;
    for (int i = 0; i < count; i++) {
        const std::string text = random_kernel();
        const std::vector<int> constants = random_constants();
        const std::string specialised = prune(specialise(ptx::Program(text), constants));
        const Listing whole(text);
        if (const std::string wrong = compare(whole, specialised, constants).difference; !wrong.empty())
            fail(std::string(wrong).append(". This:\n").append(text).append("became:\n").append(specialised));
        shortened += Listing(specialised).statements.size() < whole.statements.size();
    }
    // Or a specialiser that folded nothing would pass.
    CHECK(shortened > count / 3);
}

// The specialiser is shown a kernel without a modifier, a negation or a first destination, as if it had overlooked
// that.
TEST(random_kernels, a_planted_fault_is_found)
{
    const std::pair<std::string, std::string> faults[] = {{".sat", ""}, {"@!", "@"}, {" _|", " "}};
    for (const auto &[overlooked, rest] : faults) {
        bool found = false;
        for (int i = 0; i < 200 && !found; i++) {
            const std::string text = random_kernel();
            std::string seen = text;
            if (const size_t at = seen.find(overlooked); at != std::string::npos)
                seen.replace(at, overlooked.size(), rest);
            const std::vector<int> constants = random_constants();
            found = !compare(Listing(text), specialise(ptx::Program(seen), constants), constants).difference.empty();
        }
        check(found, "overlooking " + overlooked + " made no difference");
    }
}

} // namespace
} // namespace pixfuse::test
