// What a pixfuse_context holds.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "core/runtime/device.hpp"
#include "pixfuse.h"

struct pixfuse_context {
    explicit pixfuse_context(CUcontext context) : device(context) {}

    pixfuse::Device device;

    std::mutex mutex;
    std::list<std::shared_ptr<const pixfuse_plan>> plans; // pixfuse_convert's, most recently used first
};
