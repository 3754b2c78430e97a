// What a pixfuse_context holds.
#pragma once

#include "core/batch/batches.hpp"
#include "core/plan/kernel_chooser.hpp"
#include "pixfuse.h"

struct pixfuse_context {
    explicit pixfuse_context(CUcontext context) : device(context), chooser(device), batches(device) {}

    pixfuse::Device device;
    pixfuse::KernelChooser chooser;
    pixfuse::Batches batches;
    pixfuse::Recent<const pixfuse_plan> plans; // pixfuse_convert's
};
