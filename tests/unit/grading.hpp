// For conversions whose jobs, or whose LUT, the reference must be told of.
#pragma once

#include "conversion.hpp"
#include "tests/reference/reference.hpp"
#include "tests/reference/samples.hpp"

namespace pixfuse::test {

inline Picture run_graded(const Plan &plan, const Config &config, const Picture &src,
                          const reference::Grading &grading = {})
{
    Picture dst(config.dst);
    pixfuse_job job = job_of(config, src, dst);
    job.scene_peak = static_cast<float>(grading.scene_peak);
    job.scene_mean = static_cast<float>(grading.scene_mean);
    job.dolby_vision = grading.dolby_vision;
    plan.submit(&job, 1);
    dst.download();
    return dst;
}

inline void judge_graded(const Config &config, const Picture &src, const Picture &dst,
                         const reference::Grading &grading, const std::string &label)
{
    const reference::Verdict verdict = reference::compare(config, src.host, dst.host, {}, grading);
    check(verdict.wrong.empty(), verdict.wrong + " | " + show(config));
    if (!dst.layout.is_float())
        record_worst(label + " error in codes at " + std::to_string(dst.layout.bits) + " bits", verdict.worst);
}

inline void verify_graded(const Config &config, const Picture &src, const reference::Grading &grading,
                          const std::string &label)
{
    judge_graded(config, src, run_graded(Plan(context(), config), config, src, grading), grading, label);
}

// One for each kernel.
inline Configs through_each_kernel()
{
    Config moving = make({"p010", "rgb24"}, 48, 24, 30, 14);
    moving.crop_moves = 1;
    return {make({"p010", "nv12"}, 48, 24, 24, 12),       make({"p010", "p010"}, 37, 15),
            make({"yuv444p12", "gbrp10"}, 37, 15),        make({"x2rgb10", "p010"}, 48, 24, 24, 12),
            make({"gbrpf32", "gbrpf32"}, 48, 24, 30, 12), moving};
}

} // namespace pixfuse::test
