// The few types that kernels need. Device code includes no standard header.
#pragma once

namespace pixfuse::gpu {

using u8 = unsigned char;
using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

constexpr int warp_size = 32;
constexpr int max_threads = 256;            // in a block
constexpr int max_shared_bytes = 48 * 1024; // what a block gets on every chip without asking

} // namespace pixfuse::gpu
