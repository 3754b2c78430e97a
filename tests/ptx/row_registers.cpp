// The emulator's RowRegisters must allow no more than the GPU's one set of registers does.
#include <stdexcept>

#include "emulator/platform.hpp"
#include "tests/harness/harness.hpp"

void pixfuse::emulator::fault(const char *what) { throw std::logic_error(what); }

namespace pixfuse::test {
namespace {

using gpu::RowRegisters;

static_assert(!std::is_copy_constructible_v<RowRegisters> && !std::is_copy_assignable_v<RowRegisters> &&
              !std::is_move_assignable_v<RowRegisters>);

std::string fault_from_another_row()
{
    try {
        const RowRegisters another;
    } catch (const std::logic_error &fault) {
        return fault.what();
    }
    return "none";
}

TEST(row_registers, a_second_live_one_is_a_fault)
{
    {
        const RowRegisters first;
        CHECK_CONTAINS(fault_from_another_row(), "two RowRegisters are live");
        CHECK_CONTAINS(fault_from_another_row(), "two RowRegisters are live");
    }
    CHECK_EQ(fault_from_another_row(), std::string("none"));
}

TEST(row_registers, stays_live_when_it_is_returned)
{
    const RowRegisters row = [] {
        RowRegisters inner;
        inner.set(3, 42);
        return RowRegisters(std::move(inner));
    }();
    CHECK_EQ(row.get(3), 42U);
    CHECK_CONTAINS(fault_from_another_row(), "two RowRegisters are live");
}

TEST(row_registers, does_not_start_as_zeros)
{
    const RowRegisters row;
    for (int word = 0; word < gpu::row_register_count; word++)
        CHECK(row.get(word) != 0);
}

} // namespace
} // namespace pixfuse::test
