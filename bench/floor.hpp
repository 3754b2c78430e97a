// The yardstick: the fastest plain kernel that reads and writes as many bytes as a case, and computes nothing.
#pragma once

#include "timing.hpp"

namespace bench {

class Floor {
public:
    explicit Floor(const Timer &timer);
    ~Floor();
    Floor(const Floor &) = delete;
    Floor &operator=(const Floor &) = delete;

    // Microseconds a launch, or 0 on the emulator, which runs only the library's kernels.
    double time(double bytes_read, double bytes_written) const;

private:
    const Timer &timer_;
    bool overlaps_ = false;                         // with the launch before, as the library's launches do on this GPU
    std::vector<std::pair<int, CUmodule>> kernels_; // by the 16-byte vectors that a thread moves
};

} // namespace bench
