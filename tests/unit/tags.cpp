// How a picture that lacks some tags is read, and what the output is then tagged with.
#include "conversion.hpp"

#include <memory>

using namespace pixfuse::test;

namespace {

constexpr pixfuse_transfer hdr_transfers[] = {PIXFUSE_TRANSFER_PQ, PIXFUSE_TRANSFER_HLG};

struct Tags {
    pixfuse_matrix matrix;
    pixfuse_transfer transfer;
    pixfuse_primaries primaries;
};

pixfuse_desc tagged(pixfuse_desc desc, Tags tags)
{
    desc.matrix = tags.matrix, desc.transfer = tags.transfer, desc.primaries = tags.primaries;
    return desc;
}

Config tagged(Config config, Tags from, Tags to = {})
{
    config.src = tagged(config.src, from);
    config.dst = tagged(config.dst, to);
    return config;
}

pixfuse_desc output_of(Config config)
{
    pixfuse::call(pixfuse_config_resolve, &config);
    return config.dst;
}

void check_reads_as(const Config &config, Tags meant)
{
    Config stated = config;
    stated.src = tagged(config.src, meant);
    const Picture src(config.src);
    check_same(convert(config, src), convert(stated, src), show(config));
}

// An orange cursor over the whole of a black picture.
Picture under_cursor(const pixfuse_desc &desc)
{
    pixfuse_cursor *made = nullptr;
    pixfuse::call(pixfuse_cursor_create, context(), &made);
    const std::unique_ptr<pixfuse_cursor, decltype(&pixfuse_cursor_destroy)> cursor(made, pixfuse_cursor_destroy);
    const unsigned char orange[] = {230, 120, 30, 255};
    const pixfuse_cursor_shape shape{PIXFUSE_CURSOR_RGBA, 1, 1, orange, 0, {}};
    pixfuse::call(pixfuse_cursor_set_shape, made, &shape);
    pixfuse_cursor_state state{};
    state.transform[0] = desc.width, state.transform[3] = desc.height;
    state.interp = PIXFUSE_CURSOR_NEAREST;
    Picture picture = flat(desc, {64, 512, 512});
    pixfuse::call(pixfuse_cursor_draw, made, &desc, &state, nullptr, &picture.device, nullptr);
    picture.download();
    return picture;
}

} // namespace

TEST(tags, hdr_is_bt2020_unless_it_says_otherwise)
{
    const Tags sdr{{}, PIXFUSE_TRANSFER_BT1886, PIXFUSE_PRIMARIES_BT709};
    const Config config = make({"p010", "gbrp10"}, 16, 8);
    for (const pixfuse_transfer transfer : hdr_transfers) {
        const Tags whole{PIXFUSE_MATRIX_BT2020_NCL, transfer, PIXFUSE_PRIMARIES_BT2020};
        for (const Tags some : {Tags{{}, transfer, {}}, {whole.matrix, transfer, {}}, {{}, transfer, whole.primaries}})
            for (const Tags to : {Tags{}, sdr, {{}, sdr.transfer, {}}, {{}, {}, PIXFUSE_PRIMARIES_BT601_625}})
                check_reads_as(tagged(config, some, to), whole);
        check_reads_as(tagged(config, {PIXFUSE_MATRIX_BT709, transfer, {}}, sdr),
                       {PIXFUSE_MATRIX_BT709, transfer, whole.primaries});
        check_reads_as(tagged(config, {{}, transfer, PIXFUSE_PRIMARIES_DISPLAY_P3}, sdr),
                       {whole.matrix, transfer, PIXFUSE_PRIMARIES_DISPLAY_P3});
    }
}

TEST(tags, sdr_is_bt601_unless_its_primaries_are_bt2020)
{
    const Config config = make({"p010", "gbrp10"}, 16, 8);
    check_reads_as(tagged(config, {{}, {}, PIXFUSE_PRIMARIES_BT2020}),
                   {PIXFUSE_MATRIX_BT2020_NCL, {}, PIXFUSE_PRIMARIES_BT2020});
    for (const pixfuse_primaries primaries : {PIXFUSE_PRIMARIES_BT709, PIXFUSE_PRIMARIES_DISPLAY_P3})
        check_reads_as(tagged(config, {{}, {}, primaries}), {PIXFUSE_MATRIX_BT601, {}, primaries});
    check_reads_as(tagged(config, {}, {{}, PIXFUSE_TRANSFER_PQ, PIXFUSE_PRIMARIES_BT2020}),
                   {PIXFUSE_MATRIX_BT601, PIXFUSE_TRANSFER_BT1886, PIXFUSE_PRIMARIES_BT709});
}

TEST(tags, hdr_rgb_becomes_hdr10)
{
    const Config config =
        tagged(make({"x2rgb10", "yuv444p10"}, 4, 2), {{}, PIXFUSE_TRANSFER_PQ, PIXFUSE_PRIMARIES_BT2020});
    CHECK_EQ(output_of(config).matrix, PIXFUSE_MATRIX_BT2020_NCL);
    check_same(convert(config, flat(config.src, {600, 600, 100})), flat(config.dst, {552, 293, 530}), show(config));
}

TEST(tags, the_output_decides_the_matrix_from_rgb)
{
    const Tags wide{{}, {}, PIXFUSE_PRIMARIES_BT2020};
    const Tags pq{{}, PIXFUSE_TRANSFER_PQ, {}};
    const Tags sdr{{}, PIXFUSE_TRANSFER_BT1886, PIXFUSE_PRIMARIES_BT709};
    for (const Pair pair : {Pair{"gbrp10", "p010"}, {"bayer_rggb16", "nv12"}, {"rgbf32", "gray10"}}) {
        const auto matrix = [&](Tags from, Tags to) { return output_of(tagged(make(pair, 4, 4), from, to)).matrix; };
        for (const Tags tags : {wide, pq, {{}, PIXFUSE_TRANSFER_HLG, {}}}) {
            CHECK_EQ(matrix(tags, {}), PIXFUSE_MATRIX_BT2020_NCL);
            CHECK_EQ(matrix(sdr, tags), PIXFUSE_MATRIX_BT2020_NCL);
            CHECK_EQ(matrix(tags, sdr), PIXFUSE_MATRIX_BT709);
            CHECK_EQ(matrix(tags, {PIXFUSE_MATRIX_BT601, {}, {}}), PIXFUSE_MATRIX_BT601);
        }
        CHECK_EQ(matrix({{}, {}, PIXFUSE_PRIMARIES_DISPLAY_P3}, {}), PIXFUSE_MATRIX_BT709);
    }
}

TEST(tags, the_output_names_what_would_be_misread)
{
    const auto check_output = [](Tags from, Tags to, pixfuse_matrix matrix, pixfuse_primaries primaries) {
        const Config config = tagged(make({"p010", "p010"}, 8, 8, 4, 4), from, to);
        check_equal(output_of(config).matrix, matrix, "the matrix of " + show(config));
        check_equal(output_of(config).primaries, primaries, "the primaries of " + show(config));
    };
    const Tags pq{{}, PIXFUSE_TRANSFER_PQ, {}};
    check_output(pq, {}, {}, {});
    check_output(pq, {{}, PIXFUSE_TRANSFER_HLG, {}}, {}, {});
    check_output(pq, {{}, PIXFUSE_TRANSFER_BT1886, {}}, {}, PIXFUSE_PRIMARIES_BT2020);
    check_output(pq, {{}, PIXFUSE_TRANSFER_BT1886, PIXFUSE_PRIMARIES_BT709}, PIXFUSE_MATRIX_BT2020_NCL,
                 PIXFUSE_PRIMARIES_BT709);
    check_output({}, pq, PIXFUSE_MATRIX_BT601, PIXFUSE_PRIMARIES_BT709);
    check_output({}, {{}, {}, PIXFUSE_PRIMARIES_BT2020}, PIXFUSE_MATRIX_BT601, PIXFUSE_PRIMARIES_BT2020);
}

TEST(tags, naming_what_hdr_implies_changes_nothing)
{
    const Config config = tagged(make({"p010", "p010"}, 8, 8), {{}, PIXFUSE_TRANSFER_PQ, {}},
                                 {PIXFUSE_MATRIX_BT2020_NCL, {}, PIXFUSE_PRIMARIES_BT2020});
    CHECK(pixfuse_config_is_identity(&config));
}

// The fill is held against the reference, and the cursor against the fill.
TEST(tags, the_cursor_and_the_fill_read_them_alike)
{
    Configs configs;
    for (int transfer = 0; transfer <= last_transfer; ++transfer)
        for (int primaries = 0; primaries <= last_primaries; ++primaries) {
            const Tags tags{{}, static_cast<pixfuse_transfer>(transfer), static_cast<pixfuse_primaries>(primaries)};
            Config &config = configs.emplace_back(tagged(make({"p010", "p010"}, 2, 2, 4, 2), tags));
            set_place(config, 2, 0, 2, 2);
            config.fill_rgb[0] = 230 / 255.0F, config.fill_rgb[1] = 120 / 255.0F, config.fill_rgb[2] = 30 / 255.0F;
        }
    for (const Config &config : affordable(configs, 20)) {
        const Picture src(config.src);
        Picture filled = convert(config, src);
        judge(config, src, filled);
        const Picture drawn = under_cursor(config.src);
        for (int c = 0; c < 3; ++c)
            check_near(drawn.get(c, 0, 0), filled.get(c, 0, 0), 1, "the cursor's colour on " + show(config));
    }
}

TEST(tags, a_description_resolves_to_how_it_is_read)
{
    pixfuse_desc sdr = make({"nv12", "nv12"}, 8, 8).src, hdr = sdr, rgb = make({"bgra", "nv12"}, 8, 8).src;
    hdr.transfer = PIXFUSE_TRANSFER_HLG;
    for (pixfuse_desc *desc : {&sdr, &hdr, &rgb})
        pixfuse::call(pixfuse_desc_resolve, desc);
    CHECK(sdr.matrix == PIXFUSE_MATRIX_BT601 && sdr.range == PIXFUSE_RANGE_LIMITED);
    CHECK(sdr.transfer == PIXFUSE_TRANSFER_BT1886 && sdr.primaries == PIXFUSE_PRIMARIES_BT709);
    CHECK(hdr.matrix == PIXFUSE_MATRIX_BT2020_NCL && hdr.primaries == PIXFUSE_PRIMARIES_BT2020);
    CHECK(rgb.matrix == PIXFUSE_MATRIX_RGB && rgb.range == PIXFUSE_RANGE_FULL);
    sdr.width = 0;
    CHECK_EQ(pixfuse_desc_resolve(&sdr, nullptr), PIXFUSE_ERROR_INVALID);
}

TEST(tags, changes_name_what_is_converted)
{
    const auto changes_with = [](void (*change)(Config &)) {
        Config config = make({"nv12", "p010"}, 8, 8);
        change(config);
        unsigned changes = ~0U;
        pixfuse::call(pixfuse_config_changes, &config, &changes);
        return static_cast<pixfuse_change>(changes);
    };
    CHECK(!changes_with([](Config &) {}));
    CHECK(
        !changes_with([](Config &c) { c.dst.matrix = PIXFUSE_MATRIX_BT601, c.dst.transfer = PIXFUSE_TRANSFER_SRGB; }));
    CHECK_EQ(changes_with([](Config &c) { c.dst.height = 4; }), PIXFUSE_CHANGE_SIZE);
    CHECK_EQ(changes_with([](Config &c) { c.crop_y = 0.5; }), PIXFUSE_CHANGE_CROP);
    CHECK_EQ(changes_with([](Config &c) { c.vflip = 1; }), PIXFUSE_CHANGE_ORIENTATION);
    CHECK_EQ(changes_with([](Config &c) { c.place_x = 2; }), PIXFUSE_CHANGE_BORDER);
    CHECK_EQ(changes_with([](Config &c) { c.dst.range = PIXFUSE_RANGE_FULL; }), PIXFUSE_CHANGE_CODING);
    CHECK_EQ(changes_with([](Config &c) { c.dst.transfer = PIXFUSE_TRANSFER_PQ; }), PIXFUSE_CHANGE_LIGHT);
    CHECK_EQ(changes_with([](Config &c) { c.dst.format = PIXFUSE_FORMAT_YUVA420P; }), PIXFUSE_CHANGE_ALPHA);
}
