// Dolby Vision's reshaping and matrices.
#include "grading.hpp"

#include <cmath>

using namespace pixfuse::test;
using pixfuse::Plan;
namespace reference = pixfuse::reference;

namespace {

Config from_dolby_vision(Config config, bool to_sdr)
{
    if (to_sdr)
        config =
            hdr_to_sdr(config, rng().pick({PIXFUSE_TONEMAP_AUTO, PIXFUSE_TONEMAP_BT2390}), 0, PIXFUSE_TRANSFER_HLG);
    config.dolby_vision = 1;
    return config;
}

} // namespace

// PQ is infinitely steep at black, so colours stay off the edge of BT.2020, as a film's do.
TEST(dolby_vision, to_sdr_and_to_hdr10_with_a_new_rpu_for_each_job)
{
    Configs configs;
    for (const Config &route : through_each_kernel())
        for (const bool to_sdr : {true, false})
            if (reference::layout(route.src.format).model == reference::Model::yuv)
                configs.push_back(from_dolby_vision(route, to_sdr));
    configs.push_back(configs[0]);
    configs.back().linear_light = 1;
    for (const Config &config : affordable(configs, 3)) {
        Picture src(config.src);
        src.paint([&](int c, int, int) {
            return (c ? rng().between(470, 554) : rng().between(0, 1023)) << (src.layout.bits - 10);
        });
        const Plan plan(context(), config);
        for (const int profile : {5, 8, 5}) {
            const pixfuse_dolby_vision dolby = reference::sample_dolby_vision(profile, rng().between(0, 50));
            const reference::Grading grading{0, 0, &dolby, {}, {}};
            judge_graded(config, src, run_graded(plan, config, src, grading), grading, "Dolby Vision");
        }
    }
}

TEST(dolby_vision, a_sample_on_a_pivot_takes_the_piece_above)
{
    const Config config = from_dolby_vision(make({"yuv444p10", "gbrp10"}, 1024, 1), false);
    pixfuse_dolby_vision dolby = reference::sample_dolby_vision(5);
    for (int piece = 1; piece < 8; piece += 2)
        dolby.reshaping[0].coefficients[piece][0] += 0.05F;
    Picture src(config.src);
    src.paint([](int c, int x, int) { return c ? 512 : x; });
    verify_graded(config, src, {0, 0, &dolby, {}, {}}, "Dolby Vision");
}

TEST(dolby_vision, bad_metadata_is_refused)
{
    const auto refusal = [](void (*spoil)(pixfuse_dolby_vision &)) {
        pixfuse_dolby_vision dolby = reference::sample_dolby_vision(8);
        pixfuse_error error{};
        CHECK(!pixfuse_dolby_vision_check(&dolby, &error));
        spoil(dolby);
        CHECK(pixfuse_dolby_vision_check(&dolby, &error));
        return std::string(error.message);
    };
    CHECK_CONTAINS(refusal([](auto &d) { d.reshaping[1].pieces = 9; }), "pieces");
    CHECK_CONTAINS(refusal([](auto &d) { d.reshaping[0].pivots[3] = 0; }), "pivot");
    CHECK_CONTAINS(refusal([](auto &d) { d.reshaping[2].coefficients[0][21] = NAN; }), "coefficient");
    CHECK_CONTAINS(refusal([](auto &d) { d.reshaping[0].coefficients[7][2] = 1; }), "luma");
    CHECK_CONTAINS(refusal([](auto &d) { d.rgb_to_lms[8] = INFINITY; }), "rgb_to_lms");

    const Config config = from_dolby_vision(make({"p010", "p010"}, 8, 8), false);
    const Picture src(config.src), dst(config.dst);
    pixfuse_error error{};
    CHECK(pixfuse_plan_run(Plan(context(), config).get(), &src.device, &dst.device, nullptr, &error));
    CHECK_CONTAINS(error.message, "`dolby_vision` must be set in both");
}
