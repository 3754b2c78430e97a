#include "core/batch/batch_job.hpp"

#include <algorithm>
#include <climits>
#include <cstring>

#include "core/picture/config.hpp"
#include "core/picture/planes.hpp"
#include "core/plan/launch_plan.hpp"
#include "core/runtime/error.hpp"

namespace pixfuse {
namespace {

bool is_stack(const pixfuse_pictures &pictures) { return pictures.count == 1 || pictures.is_stack; }

void check_pictures(const char *name, const pixfuse_pictures &pictures, int least)
{
    PIXFUSE_REQUIRE(pictures.count >= least && pictures.count <= PIXFUSE_MAX_BATCH,
                    "`%s` has %d pictures; a batch takes %d to %d", name, pictures.count, least, PIXFUSE_MAX_BATCH);
    PIXFUSE_REQUIRE(pictures.list || !pictures.count, "the list of `%s` is null", name);
}

void check_rows(const char *name, const void *first, ptrdiff_t pitch, bool on_host)
{
    PIXFUSE_REQUIRE(!first || ((on_host || (reinterpret_cast<uintptr_t>(first) | pitch) % 4 == 0) &&
                               pitch >= -INT_MAX && pitch <= INT_MAX),
                    "the address and the pitch of `%s` must be multiples of 4 bytes, and the pitch below 2 GiB", name);
}

pixfuse_desc sized(pixfuse_desc desc, const pixfuse_picture &picture)
{
    desc.width = picture.width ? picture.width : desc.width;
    desc.height = picture.height ? picture.height : desc.height;
    return desc;
}

} // namespace

void check_batch(const pixfuse_config &config, const pixfuse_batch &b)
{
    check_desc("the output's ", config.dst);
    check_pictures("dst", b.dst, 0);
    check_pictures("src", b.src, b.dst.count ? 1 : 0);
    check_enum("", "fit", b.fit, PIXFUSE_FIT_COVER);
    check_enum("", "outside", b.outside, PIXFUSE_OUTSIDE_CLIP);
    check_enum("", "convention", b.convention, PIXFUSE_CONVENTION_OPENCV);
    check_rows(b.boxes ? "boxes" : "matrices", b.boxes ? b.boxes : b.matrices, b.pitch, b.on_host);
    check_rows("indices", b.indices, b.index_pitch, b.indices_on_host);
    check_rows("count", b.count, 0, false);
    PIXFUSE_REQUIRE(b.indices || b.src.count == 1 || b.src.count == b.dst.count || !b.dst.count,
                    "there are %d sources for %d outputs; give `indices` to say which source each takes", b.src.count,
                    b.dst.count);
    PIXFUSE_REQUIRE(
        !b.matrices || !(b.boxes || b.fit || b.convention || b.crop_first || b.outside == PIXFUSE_OUTSIDE_CLIP),
        "`matrices` place the picture, so they cannot go with boxes, a fit, a convention, crop_first or clipping");
    PIXFUSE_REQUIRE(!b.inverse || b.matrices, "`inverse` needs `matrices`");
    PIXFUSE_REQUIRE(!b.no_enlarge || b.fit == PIXFUSE_FIT_CONTAIN, "`no_enlarge` needs the fit contain");
    PIXFUSE_REQUIRE(!b.top_left || b.fit, "`top_left` needs the fit contain or cover");
    if (!b.short_side)
        return;
    PIXFUSE_REQUIRE(b.fit == PIXFUSE_FIT_COVER, "`short_side` needs the fit cover");
    check_range("short_side, which must cover the output,", b.short_side, std::max(config.dst.width, config.dst.height),
                PIXFUSE_MAX_SIZE);
}

BatchJob::BatchJob(const pixfuse_config &config, const pixfuse_batch &batch, gpu::BatchParams &params)
{
    sources_aligned = add_pictures(params.sources, batch.src, config.src, false);
    outputs_aligned = add_pictures(params.outputs, batch.dst, config.dst, true);
    check_apart({"output", config.dst, batch.dst.list->planes},
                {"source", sized(config.src, *batch.src.list), batch.src.list->planes});
    add_rows(params.windows, batch.boxes ? batch.boxes : batch.matrices, batch.pitch,
             (batch.boxes ? 4 : 6) * sizeof(float), batch, batch.on_host);
    add_rows(params.indices, batch.indices, batch.index_pitch, sizeof(int), batch, batch.indices_on_host);
    params.float_indices = batch.indices_are_floats;
    params.inverse_matrices = batch.inverse;
    params.count = reinterpret_cast<const gpu::u8 *>(batch.count);

    gpu::Framing &f = params.framing;
    f.size[gpu::horizontal] = config.dst.width;
    f.size[gpu::vertical] = config.dst.height;
    f.fit = gpu::Fit(batch.fit);
    f.short_side = batch.short_side;
    f.no_enlarge = batch.no_enlarge;
    f.top_left = batch.top_left;
    f.outside = gpu::Outside(batch.outside);
    f.taps_leave_box = !batch.crop_first && (batch.convention == PIXFUSE_CONVENTION_PILLOW ||
                                             batch.convention == PIXFUSE_CONVENTION_TORCHVISION);
}

// Gives whether they are all aligned.
bool BatchJob::add_pictures(gpu::PictureList &list, const pixfuse_pictures &given, pixfuse_desc desc, bool are_outputs)
{
    const char *role = are_outputs ? "output" : "source";
    const Format &format = format_of(desc.format);
    std::vector<gpu::ListedPicture> pictures(is_stack(given) ? 1 : given.count);
    bool aligned = true;
    for (size_t i = 0; i < pictures.size(); i++) {
        const pixfuse_desc own = sized(desc, given.list[i]);
        const PlacedPicture placed{role, own, given.list[i].planes};
        try {
            PIXFUSE_REQUIRE(std::min(own.width, own.height) >= 1 && std::max(own.width, own.height) <= PIXFUSE_MAX_SIZE,
                            "its size is %dx%d; each side must be 1 to %d", own.width, own.height, PIXFUSE_MAX_SIZE);
            PIXFUSE_REQUIRE(!are_outputs || (own.width == desc.width && own.height == desc.height),
                            "its size is %dx%d, and every output must be %dx%d", own.width, own.height, desc.width,
                            desc.height);
            check_planes(placed);
        } catch (const Error &refusal) {
            fail(refusal.details.status, "%s %zu: %s", role, i, refusal.what());
        }
        aligned = aligned && is_aligned(placed);
        pictures[i] = {picture_of(format, placed.planes, {0, 0, own.width, own.height})};
    }

    list.count = given.count;
    list.first = pictures[0];
    if (!is_stack(given))
        add_to_table(list.table, std::as_bytes(std::span(pictures)));
    for (int plane = 0; given.is_stack && given.count > 1 && plane < format.planes(); plane++) {
        PIXFUSE_REQUIRE(!are_outputs || size_t(std::abs(given.step[plane])) >= format.row_bytes(plane, desc.width),
                        "the outputs' plane %d has a step of %td bytes, so they overlap", plane, given.step[plane]);
        list.step[plane] = given.step[plane];
        aligned = aligned && given.step[plane] % 16 == 0;
    }
    return aligned;
}

void BatchJob::add_rows(gpu::Rows &rows, const void *first, ptrdiff_t pitch, size_t row_bytes,
                        const pixfuse_batch &batch, bool on_host)
{
    rows = {static_cast<const gpu::u8 *>(first), int(pitch ? pitch : ptrdiff_t(row_bytes))};
    if (!first || !on_host)
        return;
    std::vector<std::byte> packed(row_bytes * batch.dst.count);
    for (int i = 0; i < batch.dst.count; i++)
        std::memcpy(&packed[i * row_bytes], rows.first + ptrdiff_t(i) * rows.pitch, row_bytes);
    rows.pitch = int(row_bytes);
    add_to_table(rows.first, packed);
}

void BatchJob::add_to_table(const gpu::u8 *&pointer, std::span<const std::byte> bytes)
{
    offsets_.emplace_back(&pointer, table_.add(bytes));
}

void BatchJob::point_at_table(const gpu::u8 *uploaded)
{
    for (const auto &[pointer, offset] : offsets_)
        *pointer = uploaded + offset;
}

} // namespace pixfuse
