// Checks on the pointers and pitches that callers pass.
#pragma once

#include "core/picture/format.hpp"

namespace pixfuse {

struct PlacedPicture {
    const char *role; // such as "source", for messages
    const pixfuse_desc &desc;
    const pixfuse_planes &planes;
};

// Refuses null planes, and pitches that are too short or too long.
void check_planes(const PlacedPicture &picture);
// Refuses planes of `written` that share a byte with each other.
void check_apart(const PlacedPicture &written);
// Refuses those too, and planes of `written` that share a byte with a plane of `read`.
void check_apart(const PlacedPicture &written, const PlacedPicture &read);
// Whether every pointer and pitch is a multiple of 16.
bool is_aligned(const PlacedPicture &picture);

// A picture in one block of memory, with aligned rows.
size_t packed_bytes(const pixfuse_desc &desc);
pixfuse_planes packed_planes(const pixfuse_desc &desc, unsigned char *memory);

} // namespace pixfuse
