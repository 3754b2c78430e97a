// A picture on the device, with its mirror on the host.
#pragma once

#include "device.hpp"
#include "tests/reference/layout.hpp"

#include <functional>
#include <memory>
#include <vector>

namespace pixfuse::test {

// How planes lie in memory. Every byte that is not a sample starts as noise.
enum class Placement {
    aligned,   // pointers and pitches are multiples of 256, with guard bytes all round
    tight,     // no byte to spare, so that the emulator and compute-sanitizer see any stray read
    words,     // padded, and aligned only to a sample
    unaligned, // odd pointers and odd pitches
    bottom_up, // negative pitches
};
constexpr Placement placements[] = {Placement::aligned, Placement::tight, Placement::words, Placement::unaligned,
                                    Placement::bottom_up};

// Gives the code, or float, of component c at (x, y) on that component's grid.
using Paint = std::function<double(int c, int x, int y)>;

class Picture {
public:
    // It starts as noise over all codes, or over the float range. Alpha has clear and opaque stretches too.
    explicit Picture(const pixfuse_desc &description, Placement placement = Placement::aligned);

    Picture(Picture &&) = default; // a copy would point into the original

    void paint(const Paint &value); // and upload
    void upload();
    // Waits for the context's work, and fails the test if a byte outside the picture has changed.
    void download();

    [[nodiscard]] double get(int c, int x, int y) const { return layout.get(host, c, x, y); }
    [[nodiscard]] std::vector<unsigned char> bytes() const; // the rows, packed
    // Visits every sample of every component.
    void each(const std::function<void(int c, int x, int y)> &visit) const;

    const pixfuse_desc desc;
    const reference::Layout &layout;
    pixfuse_planes host{}, device{};

private:
    struct Plane {
        std::vector<unsigned char> memory;
        std::shared_ptr<void> allocation; // device memory, or an array
        std::size_t first_row = 0, row_bytes = 0;
        int rows = 0;
    };
    std::vector<Plane> planes;
    std::shared_ptr<void> surface;

    void add_plane(int index, Placement placement);
    void make_surface();
    void copy(const Plane &plane, unsigned char *memory, bool up) const;
};

} // namespace pixfuse::test
