// Checks one call's pictures, boxes and framing, and puts them in the kernel's terms.
#pragma once

#include "core/runtime/tables.hpp"
#include "cuda/abi/batch.hpp"
#include "pixfuse.h"

namespace pixfuse {

// Refuses settings that are out of range, or that would have no effect.
void check_batch(const pixfuse_config &config, const pixfuse_batch &batch);

class BatchJob {
public:
    // Fills in `params`, but for the addresses of what must be uploaded.
    BatchJob(const pixfuse_config &config, const pixfuse_batch &batch, gpu::BatchParams &params);

    // Lists of pictures, and the rows that are in host memory. It is empty for stacks with boxes on the device.
    std::span<const std::byte> table() const { return table_.bytes(); }
    void point_at_table(const gpu::u8 *uploaded);

    bool sources_aligned = true, outputs_aligned = true;

private:
    bool add_pictures(gpu::PictureList &list, const pixfuse_pictures &given, pixfuse_desc desc, bool are_outputs);
    void add_rows(gpu::Rows &rows, const void *first, ptrdiff_t pitch, size_t row_bytes, const pixfuse_batch &batch,
                  bool on_host);
    void add_to_table(const gpu::u8 *&pointer, std::span<const std::byte> bytes);

    Tables table_;
    std::vector<std::pair<const gpu::u8 **, int>> offsets_;
};

} // namespace pixfuse
