// A kernel that has been specialised and loaded.
#pragma once

#include <array>
#include <bit>

#include "core/runtime/device.hpp"

namespace pixfuse {

// A kernel's struct of constants, as the loader takes it.
template <class Constants>
std::vector<int> constants_of(const Constants &constants)
{
    const auto words = std::bit_cast<std::array<int, sizeof(Constants) / sizeof(int)>>(constants);
    return {words.begin(), words.end()};
}

struct LaunchShape {
    std::array<unsigned, 3> grid{1, 1, 1};
    unsigned threads = 0;
    unsigned shared_bytes = 0;
};

class Kernel {
public:
    Kernel(const Device &device, const Module &module, const ptx::Program &program, std::vector<int> constants,
           const KernelLimits &limits);
    Kernel(const Kernel &) = delete;
    Kernel &operator=(const Kernel &) = delete;
    ~Kernel();

    void launch(const LaunchShape &shape, void *params, CUstream stream) const;

private:
    friend class Device;

    // It takes the place of what was loaded before.
    void load(std::string ptx, int registers);
    int attribute(int which) const;
    bool raise_if_spilling(int &limit) const;

    const Device &device_;
    const Module &source_;
    std::vector<int> constants_;
    bool waits_last_;
    CUmodule module_ = nullptr;
    CUfunction function_ = nullptr;
};

} // namespace pixfuse
