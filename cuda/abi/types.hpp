// The few types that kernels need. Device code includes no standard header.
#pragma once

namespace pixfuse::gpu {

using u8 = unsigned char;
using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

// `right` and `bottom` lie outside.
struct Box {
    int left, top, right, bottom;
};

constexpr int warp_size = 32;
constexpr int bank_count = 32; // of shared memory
constexpr int cache_line_bytes = 128;
constexpr int max_threads = 256;              // in a block
constexpr int plain_shared_bytes = 48 * 1024; // what a block gets on every chip without asking

// RowRegisters holds one row of a pixel block, with every plane's words in one array.
// The first plane has room for eight pixels of four floats.
constexpr int first_plane_words = 32;
constexpr int other_plane_words = 8;
constexpr int half_row_words = 4; // in any plane of a subsampled format
constexpr int row_register_count = first_plane_words + 3 * other_plane_words;

} // namespace pixfuse::gpu
