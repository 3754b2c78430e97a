// A look-up table, as a .cube file holds it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "pixfuse.h"

struct pixfuse_lut {
    struct Table {
        int size = 0; // 0 if the file has none
        std::array<float, 3> low{0, 0, 0}, high{1, 1, 1};
        std::vector<std::array<float, 3>> entries;
    };

    // Refuses a bad file, and names the line.
    explicit pixfuse_lut(std::string_view text);

    Table channels, cube; // 1D and 3D, in the order in which they act
    std::uint64_t serial; // tells it from one that had its address before
};
