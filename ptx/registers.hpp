// The registers whose values the loader follows: the scalars that a kernel declares in its outermost scope.
#pragma once

#include <vector>

#include "ptx/text.hpp"

namespace pixfuse::ptx {

struct Register {
    int id = -1;      // counted in order of first use; -1 for a name that is not followed
    uint8_t bits = 0; // 1 for a predicate
};

class Registers {
public:
    // Takes what stands between `.reg` and the semicolon, such as ".b32 %r<20>,sum".
    void declare(Text declaration);

    Register find(Text name);

    int count() const { return count_; }

private:
    // One name, or a numbered series: %r<20> is %r0 to %r19.
    struct Declared {
        Text prefix;
        bool is_series;
        uint8_t bits;
        std::vector<int> ids;
    };

    std::vector<Declared> declared_;
    int count_ = 0;
};

} // namespace pixfuse::ptx
