// Registers and runs tests. A program that links this has a main():
//
//     PROGRAM [--list] [--seed N] [--quick] [PATTERN...]
//
// Patterns are shell wildcards on test names. Each test prints one PASS, FAIL or SKIP line. Tests run in one process
// for each core, or in $JOBS, since the driver compiles kernels on one thread. Those of the group "soak" watch the
// device's free memory, so they run alone afterwards.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <type_traits>

namespace pixfuse::test {

// Gives true, so that it can initialise a static.
bool add_test(std::string name, std::function<void()> body) noexcept;

// With --quick, tests that have many cases take a sample of them.
bool is_quick();

// Both end the test.
[[noreturn]] void fail(const std::string &why);
[[noreturn]] void skip(const std::string &why);

// Keeps the largest value under each label, and prints "worst LABEL: value" after the last test.
void record_worst(const std::string &label, double value);

// The same numbers on every machine. Each test gets its own sequence, from its name and --seed.
class Random {
public:
    explicit Random(std::uint64_t seed) : state(seed) {}
    std::uint32_t bits();
    int between(int low, int high); // both included
    double real(double low, double high);
    bool one_in(int n) { return between(1, n) == 1; }
    template <class T>
    T pick(std::initializer_list<T> choices)
    {
        return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
    }

private:
    std::uint64_t state;
};
Random &rng();

std::string show(double number);
inline std::string show(const std::string &text) { return '"' + text + '"'; }
template <class T>
requires std::is_enum_v<T> std::string show(T value) { return std::to_string(static_cast<int>(value)); }

std::string where(const char *file, int line, const char *text);
void check(bool holds, const std::string &what);
void check_near(double got, double wanted, double within, const std::string &what);
void check_contains(const std::string &text, const std::string &part, const std::string &what);

template <class A, class B>
void check_equal(const A &got, const B &wanted, const std::string &what)
{
    if (got != wanted)
        fail(what + " is " + show(got) + ", not " + show(wanted));
}

} // namespace pixfuse::test

// Defines the test "group.name".
#define TEST(group, name)                                                                                              \
    static void test_##group##_##name();                                                                               \
    [[maybe_unused]] static const bool added_##group##_##name =                                                        \
        pixfuse::test::add_test(#group "." #name, test_##group##_##name);                                              \
    static void test_##group##_##name()

#define WHERE(code) pixfuse::test::where(__FILE__, __LINE__, #code)
#define CHECK(condition) pixfuse::test::check(static_cast<bool>(condition), WHERE(condition))
#define CHECK_EQ(got, wanted) pixfuse::test::check_equal(got, wanted, WHERE(got))
#define CHECK_NEAR(got, wanted, within) pixfuse::test::check_near(got, wanted, within, WHERE(got))
#define CHECK_CONTAINS(text, part) pixfuse::test::check_contains(text, part, WHERE(text))
