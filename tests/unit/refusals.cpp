// Bad input gets a status and one line that names the cause.
#include "conversion.hpp"

#include <algorithm>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstring>

using namespace pixfuse::test;

namespace {

using Clock = std::chrono::steady_clock;

std::string message_of(pixfuse_status status, const pixfuse_error &error, const std::string &what)
{
    check(status == PIXFUSE_ERROR_INVALID || status == PIXFUSE_ERROR_UNSUPPORTED,
          what + " gives status " + show(status));
    check(error.status == status && std::memchr(error.message, 0, sizeof error.message),
          what + " fills the error badly");
    std::string message = error.message;
    check(message.size() > 10 && message.find('\n') == std::string::npos, what + " gives the message " + show(message));
    return message;
}

template <class Function, class... Arguments>
std::string refusal(const std::string &what, Function function, Arguments... arguments)
{
    pixfuse_error error{};
    const pixfuse_status status = function(arguments..., &error);
    check_equal(function(arguments..., nullptr), status, what + " without an error struct");
    return message_of(status, error, what);
}

// Every entry point that takes a configuration must refuse it, within a second.
void check_refused(const Config &config, const std::string &cause, const std::string &what)
{
    context();
    const Clock::time_point start = Clock::now();
    pixfuse_plan *plan = nullptr;
    check_contains(refusal(what, pixfuse_plan_create, context(), &config, &plan), cause, what);
    check(!plan && pixfuse_config_is_identity(&config) == 0, what + " is taken as valid");
    Config copy = config;
    check_contains(refusal(what, pixfuse_config_resolve, &copy), cause, what);
    check(Clock::now() - start < std::chrono::seconds(1), what + " is refused slowly");
}

Config usual() { return make({"nv12", "nv12"}, 64, 48, 32, 24); }

#define REFUSED_FROM(start, cause, change)                                                                             \
    [&] {                                                                                                              \
        Config c = (start);                                                                                            \
        (change);                                                                                                      \
        check_refused(c, cause, #change);                                                                              \
    }()
#define REFUSED(cause, change) REFUSED_FROM(usual(), cause, change)

template <class Enum>
void spoil(Enum &field)
{
    field = static_cast<Enum>(rng().pick({-1, 99, INT_MAX}));
}

// Overwrites a few words of a valid configuration with awkward values.
Config mutated()
{
    Config config = random_config(24);
    auto *bytes = reinterpret_cast<unsigned char *>(&config);
    const auto put = [&](auto value) {
        constexpr int places = offsetof(Config, dolby_vision) / sizeof value; // the rest need a job, or are a pointer
        std::memcpy(bytes + rng().between(0, places - 1) * sizeof value, &value, sizeof value);
    };
    for (int n = rng().between(1, 3); n > 0; --n) {
        const double real =
            rng().pick<double>({NAN, INFINITY, -INFINITY, 1e38, -1e38, 1e-38, 1e-300, 0.5, -0.0, 3, 1e9});
        switch (rng().between(0, 3)) {
        case 0: put(rng().pick({INT_MIN, -1, 90, 32769, INT_MAX, INT_MAX - 1})); break;
        case 1: put(static_cast<float>(real)); break;
        case 2: put(real); break;
        default: put(rng().between(0, 8));
        }
    }
    return config;
}

} // namespace

TEST(refusals, sizes_and_formats)
{
    REFUSED("32769", c.src.width = PIXFUSE_MAX_SIZE + 1);
    REFUSED("32768", c.dst.height = INT_MAX);
    REFUSED("0", c.dst.width = 0);
    REFUSED("-4", c.src.height = -4);
    REFUSED("format", c.src.format = PIXFUSE_FORMAT_NONE);
    REFUSED("format", spoil(c.dst.format));
    REFUSED("bayer_rggb8", c.dst.format = PIXFUSE_FORMAT_BAYER_RGGB8);
    REFUSED("rgb210", c.dst.format = PIXFUSE_FORMAT_RGB210);
    REFUSED("rgb210_unrotated", c.dst.format = PIXFUSE_FORMAT_RGB210_UNROTATED);
    REFUSED_FROM(make({"bayer_rggb8", "nv12"}, 8, 8), "2", c.src.width = 1);
}

TEST(refusals, enums_and_reserved_fields)
{
    REFUSED("matrix", spoil(c.src.matrix));
    REFUSED("matrix", spoil(c.dst.matrix));
    REFUSED("range", spoil(c.src.range));
    REFUSED("chroma", spoil(c.dst.chroma_loc));
    REFUSED("transfer", spoil(c.src.transfer));
    REFUSED("primaries", spoil(c.dst.primaries));
    REFUSED("transfer", c.dst.transfer = static_cast<pixfuse_transfer>(last_transfer + 1));
    REFUSED("primaries", c.src.primaries = static_cast<pixfuse_primaries>(last_primaries + 1));
    REFUSED("interp", spoil(c.interp));
    REFUSED("dither", spoil(c.dither));
    REFUSED("tonemap", spoil(c.tonemap));
    REFUSED("tonemap_mode", spoil(c.tonemap_mode));
    REFUSED("set a tonemap_mode", c.tonemap = PIXFUSE_TONEMAP_GAMMA);
    REFUSED("set a tonemap_mode", c.desat = 1);
    REFUSED("peak_detect needs the tonemap auto", c.peak_detect = 1);
    REFUSED("target_peak is for PQ", c.target_peak = 1000);
    REFUSED("at least 10 bits", c.dolby_vision = 1);
    REFUSED("debayer", spoil(c.debayer));
    REFUSED("depth", spoil(c.depth));
    REFUSED("reserved", c.reserved[3] = 1);
    REFUSED("reserved", c.src.reserved[0] = 1);
    REFUSED("reserved", c.dst.reserved[3] = 1);
    REFUSED("matrix", c.dst.matrix = PIXFUSE_MATRIX_RGB);
    REFUSED_FROM(make({"nv12", "bgra"}, 8, 8), "matrix", c.dst.matrix = PIXFUSE_MATRIX_BT709);
}

TEST(refusals, geometry)
{
    REFUSED("crop", c.crop_x = -1);
    REFUSED("crop", c.crop_x = 64);
    REFUSED("crop", c.crop_h = 48.5);
    REFUSED("crop", c.crop_w = -8);
    REFUSED("crop", c.crop_y = NAN);
    REFUSED("crop", c.crop_w = INFINITY);
    REFUSED("45", c.rotate = 45);
    REFUSED("place", c.place_x = 1);
    REFUSED("place", c.place_w = 34);
    REFUSED("place", set_place(c, 2, 2, INT_MAX - 1, 2));
    REFUSED("place", c.place_y = -2);

    Config fields = usual();
    fields.interlaced = 1;
    REFUSED_FROM(fields, "interl", c.rotate = 90);
    REFUSED_FROM(fields, "interl", c.crop_h = 3);
    REFUSED_FROM(fields, "interl", c.place_y = 2);
    REFUSED_FROM(fields, "interl", c.src.format = PIXFUSE_FORMAT_BAYER_RGGB8);
}

TEST(refusals, values)
{
    Config param = usual();
    param.has_param = 1;
    REFUSED_FROM(param, "param", c.param = 4.5);
    REFUSED_FROM(param, "param", c.param = NAN);
    REFUSED_FROM(with_interp(param, PIXFUSE_INTERP_LANCZOS), "param", c.param = 0.5);
    REFUSED_FROM(with_interp(param, PIXFUSE_INTERP_LANCZOS), "param", c.param = 1e9);
    REFUSED("peak", c.peak = 10001);
    REFUSED("peak", c.peak = -1);
    REFUSED("fill", c.fill_rgb[1] = 255);
    REFUSED("fill", c.fill_transparency = NAN);

    const Config floats = make({"rgbf32", "gbrpf32"}, 8, 8);
    REFUSED_FROM(floats, "float", c.src.float_black = c.src.float_white = 1);
    REFUSED_FROM(floats, "float", c.dst.float_white = INFINITY);
    REFUSED_FROM(floats, "mean", c.mean[2] = NAN);
    REFUSED_FROM(floats, "std", c.std[0] = INFINITY);
    REFUSED_FROM(floats, "depth", c.depth = PIXFUSE_DEPTH_PACK);
    REFUSED("depth", c.depth = PIXFUSE_DEPTH_UNPACK);

    const Config bayer = make({"bayer_rggb8", "nv12"}, 8, 8);
    REFUSED_FROM(bayer, "bayer_bits", c.bayer_bits = 10);
    REFUSED_FROM(bayer, "bayer_bits", c.bayer_bits = 7);
    REFUSED_FROM(bayer, "black_level", c.black_level = 255);
    REFUSED_FROM(bayer, "wb_gains", c.wb_gains[1] = -1);
}

TEST(refusals, null_arguments)
{
    Config config = usual();
    const Picture src(config.src);
    const Picture dst(config.dst);
    const pixfuse::Plan plan(context(), config);
    pixfuse_plan *made = nullptr;
    double m[6];
    refusal("resolve", pixfuse_config_resolve, nullptr);
    refusal("fit", pixfuse_config_fit, nullptr, PIXFUSE_FIT_COVER, 1.0);
    refusal("fit's mode", pixfuse_config_fit, &config, static_cast<pixfuse_fit>(3), 1.0);
    for (const double aspect : {-1.0, double{NAN}, double{INFINITY}})
        refusal("fit's aspect", pixfuse_config_fit, &config, PIXFUSE_FIT_COVER, aspect);
    refusal("transform's config", pixfuse_config_transform, nullptr, m);
    refusal("transform's result", pixfuse_config_transform, &config, nullptr);
    refusal("context_create", pixfuse_context_create, nullptr, nullptr);
    refusal("create's context", pixfuse_plan_create, nullptr, &config, &made);
    refusal("create's config", pixfuse_plan_create, context(), nullptr, &made);
    refusal("create's result", pixfuse_plan_create, context(), &config, nullptr);
    refusal("update's plan", pixfuse_plan_update, nullptr, &config, nullptr);
    refusal("update's config", pixfuse_plan_update, plan.get(), nullptr, nullptr);
    refusal("run's plan", pixfuse_plan_run, nullptr, &src.device, &dst.device, nullptr);
    refusal("run's source", pixfuse_plan_run, plan.get(), nullptr, &dst.device, nullptr);
    refusal("run's output", pixfuse_plan_run, plan.get(), &src.device, nullptr, nullptr);
    refusal("convert's context", pixfuse_convert, nullptr, &config, &src.device, &dst.device, nullptr);
    refusal("convert's config", pixfuse_convert, context(), nullptr, &src.device, &dst.device, nullptr);
    refusal("convert's source", pixfuse_convert, context(), &config, nullptr, &dst.device, nullptr);
    CHECK_EQ(pixfuse_config_is_identity(nullptr), 0);
    pixfuse_plan_destroy(nullptr);
    pixfuse_context_destroy(nullptr);
}

TEST(refusals, planes)
{
    Config config = usual();
    const Picture src(config.src);
    Picture dst(config.dst);
    const std::vector<unsigned char> before = dst.bytes();
    const auto refused = [&](const char *cause, const std::function<void(pixfuse_planes &, pixfuse_planes &)> &change) {
        pixfuse_planes in = src.device;
        pixfuse_planes out = dst.device;
        change(in, out);
        const pixfuse::Plan plan(context(), config);
        CHECK_CONTAINS(refusal(cause, pixfuse_plan_run, plan.get(), &in, &out, nullptr), cause);
        if (!config.aligned) // it needs no promise, since it has the planes at hand
            CHECK_CONTAINS(refusal(cause, pixfuse_convert, context(), &config, &in, &out, nullptr), cause);
    };
    const auto past = [](void *data, std::ptrdiff_t bytes) { return static_cast<char *>(data) + bytes; };
    refused("plane 1", [](auto &in, auto &) { in.data[1] = nullptr; });
    refused("plane 0", [](auto &, auto &out) { out.data[0] = nullptr; });
    refused("pitch", [](auto &in, auto &) { in.pitch[0] = 63; });
    refused("pitch", [](auto &in, auto &) { in.pitch[1] = -63; });
    refused("pitch", [](auto &, auto &out) { out.pitch[1] = 0; });
    refused("pitch", [](auto &, auto &out) { out.pitch[0] = PTRDIFF_MIN; });
    refused("overlap", [](auto &in, auto &out) { out = in; });
    refused("overlap", [&](auto &in, auto &out) { out.data[1] = past(in.data[0], 47 * in.pitch[0] + 63); });
    refused("overlap", [&](auto &, auto &out) { out.data[1] = past(out.data[0], 23 * out.pitch[0]); });
    refused("overlap", [&](auto &in, auto &out) { // its last row, counted upwards, lies on the source's last
        out.pitch[0] = -in.pitch[0];
        out.data[0] = past(in.data[0], (47 + 23) * in.pitch[0]);
    });
    config.aligned = 1;
    refused("aligned", [&](auto &in, auto &) { in.data[0] = past(in.data[0], 8); });
    refused("aligned", [](auto &, auto &out) { out.pitch[1] -= 4; });
    dst.download();
    CHECK(dst.bytes() == before);
}

TEST(refusals, fuzzed_configurations_work_or_are_refused)
{
    const int rounds = on_emulator() ? 6000 : 30;
    int accepted = 0;
    for (int round = 0; round < rounds; ++round) {
        const Config config = mutated();
        Config copy = config;
        pixfuse_error error{};
        double m[6];
        pixfuse_config_transform(&config, m, nullptr);
        pixfuse_config_fit(&copy, PIXFUSE_FIT_CONTAIN, 1, nullptr);
        pixfuse_plan *made = nullptr;
        const pixfuse_status status = pixfuse_plan_create(context(), &config, &made, &error);
        if (status != PIXFUSE_OK) {
            message_of(status, error, show(config) + ": " + error.message);
            continue;
        }
        ++accepted;
        const std::shared_ptr<pixfuse_plan> plan(made, pixfuse_plan_destroy);
        const Placement placement = config.aligned != 0 ? Placement::aligned : Placement::tight;
        const Picture src(config.src, placement);
        Picture dst(config.dst, placement);
        if (pixfuse_plan_run(made, &src.device, &dst.device, nullptr, &error) != PIXFUSE_OK)
            fail(show(config) + ": " + error.message);
        dst.download();
    }
    CHECK(accepted > rounds / 20 && accepted < rounds);
}
