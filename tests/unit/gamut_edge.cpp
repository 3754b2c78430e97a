#include "gamut_edge.hpp"

#include "tests/reference/colour.hpp"
#include "tests/reference/reference.hpp"

#include <algorithm>
#include <cmath>

namespace pixfuse::test {

Config narrowing(const char *format, pixfuse_transfer from, pixfuse_transfer to, int out_width)
{
    Config config =
        hdr_to_sdr(make({format, "gbrp10"}, 256, 128, out_width, out_width / 2), PIXFUSE_TONEMAP_BT2390, 0, from);
    config.dst.transfer = to;
    return config;
}

Picture edge_colours(const pixfuse_desc &desc, double most_light)
{
    constexpr int patch = 16;
    const reference::Matrix widen = reference::change_primaries(PIXFUSE_PRIMARIES_BT709, desc.primaries);
    Config plain{};
    plain.src = plain.dst = desc;
    const reference::Side side = reference::Job(plain).src;
    std::vector<reference::Colour> patches(static_cast<std::size_t>(desc.width / patch) * (desc.height / patch));
    for (reference::Colour &colour : patches) {
        reference::Colour light{rng().real(0, most_light), rng().real(0, most_light), rng().real(0, most_light)};
        light[rng().between(0, 2)] = 0;
        colour = reference::from_rgb(side.matrix, reference::encode(desc.transfer, reference::operator*(widen, light)));
    }
    Picture picture(desc);
    picture.paint([&](int c, int x, int y) {
        const int size = side.layout.is_chroma(c) ? patch / side.layout.sub_x : patch;
        const double value = patches[y / size * (desc.width / patch) + x / size][c];
        return side.zero(c) + value * side.span(c) + rng().real(-2, 2);
    });
    return picture;
}

EdgeError edge_error(const Config &config, const Picture &src, const Paint &code, bool inside_only)
{
    const reference::Job job(config);
    const reference::Rect all{0, 0, job.dst.width, job.dst.height};
    const std::array wanted{expect(job, src.host, 0, all), expect(job, src.host, 1, all),
                            expect(job, src.host, 2, all)};
    const auto light = [&](double sample) { return reference::decode(job.dst.transfer, {sample / 1023})[0]; };
    EdgeError worst;
    all.each([&](int x, int y) {
        const reference::Colour right{wanted[0].at(x, y)[0], wanted[1].at(x, y)[0], wanted[2].at(x, y)[0]};
        const auto [darkest, brightest] = std::ranges::minmax(right);
        if (inside_only && light(darkest) <= 0)
            return;
        for (int c = 0; c < 3; ++c) {
            const double got = code(c, x, y);
            worst.codes = std::max(worst.codes, std::abs(got - right[c]));
            if (std::abs(got - right[c]) > 1)
                worst.light =
                    std::max(worst.light, std::abs(light(std::clamp(right[c], got - 1, got + 1)) - light(right[c])) /
                                              light(brightest));
        }
    });
    return worst;
}

TEST(gamut_edge, is_within_a_code_or_a_trace_of_light)
{
    Configs configs;
    for (const char *format : {"p016", "gbrp16"})
        for (const pixfuse_transfer from : {PIXFUSE_TRANSFER_PQ, PIXFUSE_TRANSFER_HLG, PIXFUSE_TRANSFER_BT1886})
            for (const pixfuse_transfer to :
                 {PIXFUSE_TRANSFER_BT1886, PIXFUSE_TRANSFER_SRGB, PIXFUSE_TRANSFER_GAMMA28, PIXFUSE_TRANSFER_PQ})
                for (const int width : {256, 171, 128, 32})
                    configs.push_back(narrowing(format, from, to, width));
    for (const Config &config : affordable(configs, 4)) {
        const Picture src = edge_colours(config.src, config.src.transfer == PIXFUSE_TRANSFER_BT1886 ? 1 : 4);
        const Picture dst = convert(config, src);
        const EdgeError error = edge_error(
            config, src, [&](int c, int x, int y) { return dst.get(c, x, y); }, false);
        check_near(error.light, 0, 1e-5, "the light beyond one code in " + show(config));
        record_worst("error at the edge of the gamut, light", error.light);
        if (config.dst.transfer == PIXFUSE_TRANSFER_BT1886)
            record_worst("error at the edge of the gamut, BT.1886 codes", error.codes);
        // It has a straight foot, so nothing magnifies the error.
        if (config.dst.transfer == PIXFUSE_TRANSFER_SRGB)
            check_near(error.codes, 0, 1, "the error of " + show(config));
    }
}

} // namespace pixfuse::test
