// Runs a kernel's blocks one after another, and checks the accesses that they make.
#include "emulator/modules.hpp"

#include <algorithm>
#include <climits>
#include <sstream>

namespace pixfuse::emulator {

thread_local Block block;

namespace {

struct Range {
    std::uintptr_t begin = 0, size = 0;
    [[nodiscard]] bool holds(std::uintptr_t address, std::size_t bytes) const
    {
        return address - begin < size && address - begin + bytes <= size;
    }
};

// What a launch has touched so far. Holding it keeps it alive, as the driver would by waiting before it frees.
struct Launch {
    Handle context = 0;
    std::vector<Range> ranges;
    std::vector<std::shared_ptr<Allocation>> allocations;
    std::map<Handle, std::shared_ptr<Array>> surfaces;
};

thread_local Launch *launch = nullptr;

// Lets other threads into the driver while a kernel runs.
struct Running {
    explicit Running(Launch &current)
    {
        launch = &current;
        state().mutex.unlock();
    }
    ~Running()
    {
        state().mutex.lock();
        launch = nullptr;
    }
    Running(const Running &) = delete;
    Running &operator=(const Running &) = delete;
};

[[gnu::noinline]] void admit(const std::vector<Range> &ranges, const char *verb, const void *pointer, std::size_t bytes)
{
    const std::lock_guard lock(state().mutex);
    const auto address = std::bit_cast<std::uintptr_t>(pointer);
    const auto allocation = allocation_at(address);
    const bool ours = allocation && allocation->context == launch->context;
    const auto begin = allocation ? std::bit_cast<std::uintptr_t>(allocation->bytes.get()) : 0;
    if (ours) {
        launch->allocations.push_back(allocation);
        launch->ranges.push_back({begin, allocation->size});
        if (ranges.back().holds(address, bytes))
            return;
    }
    std::ostringstream text;
    text << verb << " of " << bytes << " bytes at ";
    if (ours)
        text << "offset " << address - begin << " of an allocation of " << allocation->size;
    else
        text << pointer << (allocation ? ", in another context" : ", in no allocation");
    fault(text.str().c_str());
}

inline void check(const std::vector<Range> &ranges, const char *verb, const void *pointer, std::size_t bytes)
{
    for (const Range &range : ranges)
        if (range.holds(std::bit_cast<std::uintptr_t>(pointer), bytes))
            return;
    admit(ranges, verb, pointer, bytes);
}

void run(const Function &function, const unsigned (&grid)[3], unsigned threads, unsigned shared_bytes,
         const void *params)
{
    static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= 16);
    std::vector<std::byte> shared(shared_bytes);
    // A kernel that reads past the params that it declares finds junk.
    constexpr std::size_t most_param_bytes = 4096;
    std::vector<std::byte> declared(most_param_bytes, std::byte{0xff});
    std::copy_n(static_cast<const std::byte *>(params), function.param_bytes, declared.begin());
    Launch current;
    current.context = function.context;
    const Running running(current);
    for (int z = 0; z < static_cast<int>(grid[2]); ++z)
        for (int y = 0; y < static_cast<int>(grid[1]); ++y)
            for (int x = 0; x < static_cast<int>(grid[0]); ++x) {
                std::fill(shared.begin(), shared.end(), std::byte{0xff}); // NaN, which a weight of 0 does not hide
                block = {function.constants, {x, y, z}, static_cast<int>(threads), shared};
                function.kernel(declared.data());
            }
}

} // namespace

void fault(const char *what)
{
    std::ostringstream text;
    text << what << ", in block " << block.index[0] << ',' << block.index[1] << ',' << block.index[2];
    throw Failure{Code::illegal_address, text.str()};
}

void check_read(const void *address, std::size_t bytes) { check(launch->ranges, "read", address, bytes); }

void check_write(const void *address, std::size_t bytes) { check(launch->ranges, "write", address, bytes); }

std::uint32_t &surface_word(std::uint64_t surface, int x_bytes, int y)
{
    auto &array = launch->surfaces[surface];
    if (!array) {
        const std::lock_guard lock(state().mutex);
        array = find<Surface>(surface, Code::illegal_address)->array.lock();
        if (!array || array->context != launch->context)
            fault("a surface's array is destroyed, or in another context");
    }
    const auto column = static_cast<std::size_t>(x_bytes);
    const auto row = static_cast<std::size_t>(y);
    if (column % 4 != 0 || column >= array->row_bytes || row >= array->rows)
        fault("a surface access is misaligned or out of bounds");
    return array->words[(row * array->row_bytes + column) / 4];
}

DRIVER_API cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void **params,
                          void **extra)
{
    return call(__func__, plain, [&] {
        require_stream(stream);
        const auto function = find_here<Function>(handle);
        require(grid_x - 1 < INT_MAX && grid_y - 1 < 65535 && grid_z - 1 < 65535, Code::invalid_value,
                "the grid is empty or too large");
        require(block_x - 1 < function->max_threads, Code::invalid_value, "the block is empty or too large");
        require(shared_bytes <= function->max_shared_bytes, Code::invalid_value, "too much shared memory");
        require(block_y == 1 && block_z == 1, Code::not_supported, "only one-dimensional blocks are emulated");
        require(params && *params && !extra, Code::invalid_value, "a kernel takes one parameter struct");
        state().counts["stream"] = std::bit_cast<long long>(stream);
        state().counts["blocks"] += static_cast<long long>(grid_x) * grid_y * grid_z;
        run(*function, {grid_x, grid_y, grid_z}, block_x, shared_bytes, *params);
    });
}

} // namespace pixfuse::emulator
