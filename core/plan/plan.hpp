// A blueprint on a device: its kernels loaded and its tables uploaded.
#pragma once

#include <memory>
#include <string>

#include "core/plan/launch_plan.hpp"
#include "core/runtime/device.hpp"

struct pixfuse_plan {
public:
    pixfuse_plan(pixfuse::Device &device, const pixfuse_config &config);

    void update(const pixfuse_config &config, CUstream stream);
    void run(const pixfuse_planes &src, const pixfuse_planes &dst, CUstream stream) const;

    const pixfuse_config &config() const { return launch_.config; }
    const std::string &description() const { return launch_.description; }

private:
    struct Launch {
        pixfuse_config config;
        std::string description;
        pixfuse::LaunchPlan launch;
        std::shared_ptr<const pixfuse::Kernel> for_aligned, for_any; // no for_any if alignment is promised
    };

    Launch prepare(const pixfuse_config &config) const;

    pixfuse::Device &device_;
    Launch launch_;
    pixfuse::DeviceBuffer tables_;
    bool usable_ = true;
};
