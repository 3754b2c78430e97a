#include "harness.hpp"

#include "device.hpp"

#include <fnmatch.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <mutex>
#include <sstream>
#include <vector>

namespace pixfuse::test {
namespace {

struct Skip : std::runtime_error {
    using std::runtime_error::runtime_error;
};

std::map<std::string, std::function<void()>> &tests()
{
    static std::map<std::string, std::function<void()>> all;
    return all;
}

std::map<std::string, double> &worst()
{
    static std::map<std::string, double> all;
    return all;
}

bool quick = false;

struct Arguments {
    bool list = false;
    std::uint64_t seed = 1;
    std::vector<std::string> patterns;
};

Arguments parse(const std::vector<std::string> &words)
{
    Arguments arguments;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i] == "--list") {
            arguments.list = true;
        } else if (words[i] == "--seed") {
            arguments.seed = std::stoull(words.at(++i));
        } else if (words[i] == "--quick") {
            quick = true;
        } else {
            arguments.patterns.push_back(words[i]);
        }
    }
    return arguments;
}

std::vector<std::string> select(const std::vector<std::string> &patterns)
{
    const auto matches = [](const std::string &pattern, const std::string &name) {
        return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    };
    std::vector<std::string> names;
    for (const auto &test : tests())
        if (patterns.empty() || std::ranges::any_of(patterns, [&](auto &p) { return matches(p, test.first); }))
            names.push_back(test.first);
    for (const std::string &pattern : patterns)
        check(std::ranges::any_of(names, [&](auto &name) { return matches(pattern, name); }),
              "no test is named " + pattern);
    return names;
}

bool run(const std::string &name, std::uint64_t seed)
{
    std::uint64_t own_seed = seed;
    for (const char letter : name)
        own_seed = own_seed * 131 + letter;
    rng() = Random(own_seed);
    std::string line = "PASS " + name;
    try {
        const long long misuses = emulator_misuses();
        tests()[name]();
        check(emulator_misuses() == misuses, "the emulator saw a leak or a misuse of the driver");
    } catch (const Skip &why) {
        line = "SKIP " + name + ": " + why.what();
    } catch (const std::exception &why) {
        line = "FAIL " + name + ": " + why.what() + " [--seed " + std::to_string(seed) + "]";
    }
    std::cout << line + '\n' << std::flush;
    return !line.starts_with("FAIL");
}

int job_count()
{
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    const char *jobs = std::getenv("JOBS");
    return jobs && *jobs ? std::stoi(jobs) : CPU_COUNT(&cores);
}

// Each process takes the next test that none has begun, and leaves its worst values in a file.
bool run_in_processes(const std::vector<std::string> &names, std::uint64_t seed, int processes)
{
    using Counter = std::atomic<std::size_t>;
    auto *next =
        new (mmap(nullptr, sizeof(Counter), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Counter;
    std::FILE *values = std::tmpfile();
    for (int process = 0; process < processes; ++process) {
        const pid_t child = fork();
        check(child >= 0, "cannot start a process");
        if (child > 0)
            continue;
        bool passed = true;
        for (std::size_t i = (*next)++; i < names.size(); i = (*next)++)
            passed &= run(names[i], seed);
        for (const auto &[label, value] : worst())
            dprintf(fileno(values), "%.17g %s\n", value, label.c_str());
        std::exit(passed ? 0 : 1);
    }

    bool passed = true;
    for (int status = 0; wait(&status) > 0; passed &= status == 0)
        if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
            std::cout << "FAIL harness: a process ended with the wait status " << status << std::endl;
    std::rewind(values);
    char label[256];
    for (double value = 0; std::fscanf(values, "%lf %255[^\n]", &value, label) == 2;)
        record_worst(label, value);
    std::fclose(values);
    return passed;
}

int run_all(const Arguments &arguments)
{
    std::vector<std::string> together, alone;
    const int jobs = job_count();
    for (const std::string &name : select(arguments.patterns)) {
        if (arguments.list)
            std::cout << name << '\n';
        else
            (jobs > 1 && !name.starts_with("soak.") ? together : alone).push_back(name);
    }
    bool passed = together.empty() || run_in_processes(together, arguments.seed, std::min<int>(jobs, together.size()));
    for (const std::string &name : alone)
        passed &= run(name, arguments.seed);
    std::cout.precision(3);
    for (const auto &[label, value] : worst())
        std::cout << "worst " << label << ": " << value << '\n';
    return passed ? 0 : 1;
}

} // namespace

bool add_test(std::string name, std::function<void()> body) noexcept
{
    if (!tests().emplace(std::move(name), std::move(body)).second)
        std::terminate(); // two tests have one name
    return true;
}

bool is_quick() { return quick; }

void fail(const std::string &why) { throw std::runtime_error(why); }
void skip(const std::string &why) { throw Skip(why); }
void record_worst(const std::string &label, double value)
{
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    worst()[label] = std::max(worst()[label], value);
}

// The high bits of Knuth's 64-bit linear congruential generator.
std::uint32_t Random::bits()
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state >> 32;
}

int Random::between(int low, int high) { return low + static_cast<int>(bits() * (1ULL + (high - low)) >> 32); }
double Random::real(double low, double high) { return low + (high - low) * std::ldexp(bits(), -32); }

Random &rng()
{
    thread_local Random random(1);
    return random;
}

std::string show(double number)
{
    std::ostringstream text;
    text.precision(12);
    text << number;
    return text.str();
}

std::string where(const char *file, int line, const char *text)
{
    const std::string path = file;
    return path.substr(path.rfind('/') + 1) + ':' + std::to_string(line) + ": " + text;
}

void check(bool holds, const std::string &what)
{
    if (!holds)
        fail(what);
}

void check_near(double got, double wanted, double within, const std::string &what)
{
    if (!(std::abs(got - wanted) <= within))
        fail(what + " is " + show(got) + ", not within " + show(within) + " of " + show(wanted));
}

void check_contains(const std::string &text, const std::string &part, const std::string &what)
{
    if (text.find(part) == std::string::npos)
        fail(what + " is " + show(text) + ", which lacks " + show(part));
}

} // namespace pixfuse::test

int main(int argc, char **argv)
{
    try {
        return pixfuse::test::run_all(pixfuse::test::parse({argv + 1, argv + argc}));
    } catch (const std::exception &why) {
        std::cerr << why.what() << "\nusage: " << argv[0] << " [--list] [--seed N] [--quick] [PATTERN...]\n";
        return 2;
    }
}
