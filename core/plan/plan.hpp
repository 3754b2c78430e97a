// A plan on a device: its kernels loaded and its tables uploaded.
#pragma once

#include <list>
#include <memory>
#include <string>

#include "core/picture/config.hpp"
#include "core/plan/debander.hpp"
#include "core/plan/deinterlacer.hpp"
#include "core/plan/kernel_chooser.hpp"
#include "core/plan/loaded_launch.hpp"
#include "core/plan/scene_meter.hpp"
#include "core/runtime/buffer.hpp"

namespace pixfuse {

// Compares their bytes, but for the padding, which may hold anything.
bool same_config(const pixfuse_config &a, const pixfuse_config &b);
// With the whole source as its crop, and the whole output as its destination rectangle.
pixfuse_config without_window(pixfuse_config config);

} // namespace pixfuse

struct pixfuse_plan {
public:
    pixfuse_plan(pixfuse::Device &device, pixfuse::KernelChooser &chooser, const pixfuse_config &config);

    void update(const pixfuse_config &config, CUstream stream);
    void pin_crop(CUstream stream);
    // Refuses what submit() would, and queues nothing.
    void check(const pixfuse_job &job) const;
    void submit(const pixfuse_job &job, CUstream stream) const;
    // Destroying the plan will then not wait for the GPU.
    void recycle_memory() const
    {
        tables_.recycle();
        scene_.recycle();
    }

    const pixfuse_config &config() const { return setup_->config; }
    // Whether it was made for this configuration, and for this very LUT.
    bool is_for(const pixfuse_config &config) const;
    // With the tags that it is made with.
    const pixfuse_desc &output() const { return setup_->output; }
    const std::string &description() const { return setup_->description; }
    const std::string &stages() const { return setup_->stages; }

private:
    // All that follows from a configuration.
    struct Setup {
        explicit Setup(const pixfuse_config &given)
            : config(given), pipeline(pixfuse::after_debanding(given)), output(pixfuse::output_tags(given))
        {
        }

        pixfuse_config config;
        pixfuse::Pipeline pipeline; // of the launch that converts
        pixfuse_desc output;
        std::unique_ptr<pixfuse::LoadedLaunch> fixed; // for the plan's own window, unless that moves
        std::list<pixfuse::LoadedLaunch> moving;      // for any window
        std::optional<pixfuse::Deinterlacer> deinterlacer;
        std::optional<pixfuse::Debander> debander;
        std::optional<pixfuse::SceneMeter> meter;
        std::uint64_t lut_serial = 0;
        std::string description, stages;

        bool only_deinterlaces() const { return deinterlacer && !debander && pipeline.keeps_samples(); }
    };

    std::unique_ptr<Setup> set_up(const pixfuse_config &config, bool pinned, pixfuse::Tables &tables);
    void replace(const pixfuse_config &config, bool pinned, CUstream stream);
    // Gives whether they are aligned.
    bool check_planes_of(const pixfuse_job &job) const;
    pixfuse::Pipeline pipeline_for(const pixfuse_job &job) const;
    void deband_and_convert(const pixfuse_job &job, bool aligned, CUstream stream) const;
    void convert(const pixfuse_job &job, bool aligned, CUstream stream) const;
    static void finish(Setup &setup);

    pixfuse::Device &device_;
    pixfuse::KernelChooser &chooser_;
    std::unique_ptr<Setup> setup_;
    pixfuse::DeviceBuffer tables_;
    pixfuse::DeviceBuffer scene_; // what peak detection remembers, which outlasts an update
    bool usable_ = true;
};
