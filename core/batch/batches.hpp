// Runs a context's batches, and keeps their kernels and tables.
#pragma once

#include "core/batch/batch_plan.hpp"
#include "core/runtime/uploads.hpp"

namespace pixfuse {

class Batches {
public:
    explicit Batches(Device &device) : device_(device), uploads_(device) {}

    void convert(const pixfuse_config &config, const pixfuse_batch &batch, CUstream stream);

private:
    struct Loaded;
    std::shared_ptr<Loaded> find(const BatchRecipe &recipe);

    Device &device_;
    Uploads uploads_;
    Recent<Loaded> loaded_;
};

} // namespace pixfuse
