// The emulator's Span must allow no more than the GPU's one set of registers does.
#include <stdexcept>

#include "emulator/platform.hpp"
#include "tests/harness/harness.hpp"

void pixfuse::emulator::fault(const char *what) { throw std::logic_error(what); }

namespace pixfuse::test {
namespace {

using gpu::Span;

static_assert(!std::is_copy_constructible_v<Span> && !std::is_copy_assignable_v<Span> &&
              !std::is_move_assignable_v<Span>);

std::string fault_from_another_span()
{
    try {
        const Span another;
    } catch (const std::logic_error &fault) {
        return fault.what();
    }
    return "none";
}

TEST(span, a_second_live_one_is_a_fault)
{
    {
        const Span first;
        CHECK_CONTAINS(fault_from_another_span(), "two spans are live");
        CHECK_CONTAINS(fault_from_another_span(), "two spans are live");
    }
    CHECK_EQ(fault_from_another_span(), std::string("none"));
}

TEST(span, stays_live_when_it_is_returned)
{
    const Span span = [] {
        Span inner;
        inner.set(3, 42);
        return Span(std::move(inner));
    }();
    CHECK_EQ(span.get(3), 42U);
    CHECK_CONTAINS(fault_from_another_span(), "two spans are live");
}

TEST(span, does_not_start_as_zeros)
{
    const Span span;
    for (int word = 0; word < gpu::span_words; word++)
        CHECK(span.get(word) != 0);
}

} // namespace
} // namespace pixfuse::test
