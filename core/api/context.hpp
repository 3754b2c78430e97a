// What a pixfuse_context holds.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "core/batch/batches.hpp"
#include "core/plan/kernel_chooser.hpp"
#include "pixfuse.h"

struct pixfuse_context {
    explicit pixfuse_context(CUcontext context) : device(context), chooser(device), batches(device) {}

    pixfuse::Device device;
    pixfuse::KernelChooser chooser;
    pixfuse::Batches batches;

    std::mutex mutex;
    std::list<std::shared_ptr<const pixfuse_plan>> plans; // pixfuse_convert's, most recently used first
};
