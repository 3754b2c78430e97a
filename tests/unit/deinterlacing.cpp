// Deinterlacing through the C API, on every kind of layout and placement.
#include "conversion.hpp"

#include "tests/reference/deinterlace.hpp"

using namespace pixfuse;
using namespace pixfuse::test;

namespace {

constexpr pixfuse_deint methods[] = {PIXFUSE_DEINT_BWDIF, PIXFUSE_DEINT_YADIF, PIXFUSE_DEINT_YADIF_NOSPATIAL,
                                     PIXFUSE_DEINT_BWDIF_FFMPEG8};

// Three frames with still parts, small changes and noise, so that every branch of both methods is taken.
struct Clip {
    Picture previous, own, next;

    Clip(const pixfuse_desc &desc, Placement placement)
        : previous(desc, placement), own(desc, placement), next(desc, placement)
    {
        const int top = own.layout.max_code();
        own.paint([&](int, int x, int) {
            return x % 23 < 9    ? rng().between(0, top)
                   : x % 23 < 15 ? top * rng().between(0, 1)
                                 : top / 2 + rng().between(0, 6);
        });
        for (Picture *other : {&previous, &next})
            other->paint([&](int c, int x, int y) {
                const int step = x % 7 < 2 ? 0 : x % 7 < 5 ? rng().between(-3, 3) : rng().between(-top, top);
                return std::clamp<double>(own.get(c, x, y) + step, 0, top);
            });
    }

    [[nodiscard]] pixfuse_job job(const Picture &dst, unsigned field,
                                  pixfuse_planes Picture::*planes = &Picture::device) const
    {
        pixfuse_job made = job_of({}, own, dst);
        made.src = own.*planes;
        made.previous = previous.*planes;
        made.next = next.*planes;
        made.field = field;
        return made;
    }

    [[nodiscard]] Picture deinterlaced(const Config &config, unsigned field) const
    {
        Picture result(own.desc);
        const pixfuse_job on_host = job(result, field, &Picture::host);
        result.paint([&](int c, int x, int y) { return reference::deinterlaced(config, on_host, c, x, y); });
        return result;
    }
};

Config with_deint(Config config, pixfuse_deint method)
{
    config.deint = method;
    return config;
}

void check_exact(std::string_view format, pixfuse_deint method, int width, int height, Placement placement)
{
    const Config config = with_deint(make({format, format}, width, height), method);
    const Clip clip(config.src, placement);
    const Plan plan(context(), config);
    for (unsigned field = 0; field <= PIXFUSE_FIELD_PROGRESSIVE; field++) {
        Picture got(config.dst, placement);
        const pixfuse_job job = clip.job(got, field);
        plan.submit(&job, 1);
        got.download();
        const Picture wanted = clip.deinterlaced(config, field);
        got.each([&](int c, int x, int y) {
            if (got.get(c, x, y) != wanted.get(c, x, y))
                fail(show(config) + ", field " + show(field) + ": component " + show(c) + " at " + show(x) + "," +
                     show(y) + " is " + show(got.get(c, x, y)) + ", not " + show(wanted.get(c, x, y)));
        });
    }
}

void check_refused(const Config &config, const std::string &part)
{
    pixfuse_config resolved = config;
    pixfuse_error error{};
    CHECK(pixfuse_config_resolve(&resolved, &error) != PIXFUSE_OK);
    CHECK_CONTAINS(error.message, part);
}

} // namespace

TEST(deinterlacing, is_exact_for_planar_and_semi_planar)
{
    for (const char *format : {"nv12", "yuv420p", "p010", "yuv422p10", "p416", "yuva420p16", "gray", "gbrp12"})
        for (const pixfuse_deint method : methods)
            check_exact(format, method, rng().between(5, 70), rng().between(7, 30), placements[rng().between(0, 4)]);
}

TEST(deinterlacing, is_exact_at_every_small_size)
{
    for (int size = 0; size < 14; size++) {
        check_exact("nv12", PIXFUSE_DEINT_YADIF, 3 + size, 3 + size, Placement::tight);
        check_exact("p010", size % 2 ? PIXFUSE_DEINT_BWDIF : PIXFUSE_DEINT_BWDIF_FFMPEG8, 5 + size, 7 + size,
                    Placement::tight);
    }
}

TEST(deinterlacing, bwdif_takes_packed_formats)
{
    for (const char *format : {"uyvy422", "y210", "bgra", "rgb24"})
        check_exact(format, PIXFUSE_DEINT_BWDIF, 38, 13, Placement::aligned);
}

TEST(sanitizer, deinterlacing)
{
    check_exact("nv12", PIXFUSE_DEINT_YADIF, 531, 21, Placement::tight);
    check_exact("p010", PIXFUSE_DEINT_BWDIF, 528, 20, Placement::aligned);
}

TEST(deinterlacing, comes_before_the_conversion)
{
    Configs configs{make({"nv12", "nv12"}, 64, 48, 40, 30), make({"yuv420p", "bgra"}, 40, 24),
                    tone_mapped(make({"p010", "nv12"}, 48, 32, 20, 12))};
    set_crop(configs.emplace_back(make({"nv12", "nv12"}, 64, 48, 32, 20)), 6, 3, 32, 20);
    configs.emplace_back(Config(configs[0])).crop_moves = 1;
    for (const Config &config : configs)
        for (const unsigned field : {0U, unsigned(PIXFUSE_FIELD_SECOND), unsigned(PIXFUSE_FIELD_PROGRESSIVE)}) {
            const Config both = with_deint(config, PIXFUSE_DEINT_BWDIF);
            const Clip clip(config.src, Placement::aligned);
            Picture got(config.dst);
            const pixfuse_job job = clip.job(got, field);
            const Plan plan(context(), both);
            plan.submit(&job, 1);
            got.download();
            check_same(got, convert(config, clip.deinterlaced(both, field)), show(config));
            CHECK_CONTAINS(plan.stages(), "> deinterlace (bwdif) >");
        }
}

TEST(deinterlacing, a_frame_stands_in_for_missing_neighbours)
{
    const Config config = with_deint(make({"nv12", "nv12"}, 32, 16), PIXFUSE_DEINT_YADIF);
    const Picture src(config.src);
    Picture named(config.dst);
    pixfuse_job job = job_of(config, src, named);
    job.previous = job.next = src.device;
    Plan(context(), config).submit(&job, 1);
    named.download();
    check_same(convert(config, src), named, "with no neighbours");
    CHECK(!pixfuse_config_is_identity(&config));
}

TEST(deinterlacing, refusals)
{
    check_refused(with_deint(make({"nv12", "nv12"}, 16, 6), PIXFUSE_DEINT_BWDIF), "at least 5x7");
    check_refused(with_deint(make({"nv12", "nv12"}, 2, 16), PIXFUSE_DEINT_YADIF), "at least 3x3");
    check_refused(with_deint(make({"uyvy422", "nv12"}, 16, 16), PIXFUSE_DEINT_YADIF), "use bwdif");
    check_refused(with_deint(make({"nv12", "nv12"}, 16, 16), pixfuse_deint(9)), "deint is 9");
    for (const char *format : {"gbrpf32", "x2rgb10", "bayer_rggb8", "rgb210", "surface_rgba"})
        check_refused(with_deint(make({format, "nv12"}, 16, 16), PIXFUSE_DEINT_BWDIF), format);

    Config config = make({"nv12", "nv12"}, 16, 16);
    const Picture src(config.src), dst(config.dst);
    pixfuse_job job = job_of(config, src, dst);
    pixfuse_error error{};
    job.next = src.device;
    CHECK_EQ(pixfuse_plan_submit(Plan(context(), config).get(), &job, 1, nullptr, &error), PIXFUSE_ERROR_INVALID);
    CHECK_CONTAINS(error.message, "set `deint`");
    config.deint = PIXFUSE_DEINT_BWDIF;
    job.previous = dst.device;
    CHECK_EQ(pixfuse_plan_submit(Plan(context(), config).get(), &job, 1, nullptr, &error), PIXFUSE_ERROR_INVALID);
    CHECK_CONTAINS(error.message, "overlaps previous plane");
    config.interlaced = 1;
    check_refused(config, "by fields");
}
