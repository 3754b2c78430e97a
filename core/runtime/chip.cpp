#include "core/runtime/chip.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace pixfuse {

// The TU116 and TU117 chips have none, and run tensor instructions slowly on other units. No attribute tells them from
// the other chips of capability 7.5, so this goes by the cards' names. "T40" and "T10" are other cards.
bool has_tensor_cores(int compute_capability, const char *name)
{
    constexpr std::array without{"GTX 16", " MX", " T400", " T5", " T600", " T1000", " T1200", " T2000", "CMP 30HX"};
    return compute_capability > 75 || (compute_capability == 75 && std::ranges::none_of(without, [&](const char *part) {
                                           return std::strstr(name, part);
                                       }));
}

} // namespace pixfuse
