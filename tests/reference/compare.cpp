#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace pixfuse::reference {
namespace {

constexpr double dither_reach = 63.0 / 128;

double float_error(const Job &job, int c, double got, double wanted)
{
    if (job.dst.layout.number == Number::half && std::abs(wanted) >= 65520)
        wanted *= INFINITY;
    if (got == wanted || (std::isnan(got) && std::isnan(wanted)))
        return 0;
    const bool plain = c == alpha || job.config.depth != PIXFUSE_DEPTH_NONE;
    const double range = plain ? 1 : std::abs(job.dst.span(c) / job.config.std[c]);
    // Its own rounding is half a unit of a half's 11 bits, or of a bfloat's 8.
    const Number number = job.dst.layout.number;
    const double rounding = number == Number::half     ? std::ldexp(1, std::max(std::ilogb(got), -14) - 11)
                            : number == Number::bfloat ? std::ldexp(1, std::max(std::ilogb(got), -126) - 8)
                                                       : 0;
    return std::max(std::abs(got - wanted) - rounding, 0.0) / std::max(range, std::abs(wanted));
}

// What is wrong with the bits round a sample, if anything.
const char *spare_bits_fault(const Job &job, const pixfuse_planes &dst, int c, int x, int y)
{
    const Layout &l = job.dst.layout;
    const Component &at = l.components[c];
    if (l.padding.exists()) {
        const std::uint32_t ones = ~0U >> (32 - 8 * l.word_bytes + l.padding.shift);
        return l.word(dst, l.padding, x, y) >> l.padding.shift == ones ? nullptr : "its padding is not all ones";
    }
    if (!l.is_float() && (l.word(dst, at, x, y) & ~(l.max_code() << at.shift)) != 0)
        return "bits outside it are set";
    const bool has_spare = c == 0 && l.sub_x == 2 && l.planes() == 1 && x % 2 == 0 && x == job.dst.width - 1;
    return has_spare && l.word(dst, at, x, y) != l.word(dst, at, x + 1, y) ? "the spare luma after it differs"
                                                                           : nullptr;
}

} // namespace

double sample_error(const Job &job, int c, double got, double wanted)
{
    if (job.dst.layout.is_float())
        return float_error(job, c, got, wanted);
    return std::abs(got - (std::isnan(wanted) ? 0 : std::clamp<double>(wanted, 0, job.dst.layout.max_code())));
}

double tolerance(const Job &job)
{
    const Layout &out = job.dst.layout;
    if (job.config.depth != PIXFUSE_DEPTH_NONE)
        return out.is_float() ? 1e-7 : 0;
    const bool curves = job.changes_light || job.linear_light;
    if (out.is_float())
        return curves ? 0.5 / 1023 : 1e-5;
    if (out.bits <= 10)
        return out.bits == 8 ? 0.6 : 1;
    return curves ? 1 << (out.bits - 10) : out.bits == 12 ? 1 : 4;
}

Verdict compare(const pixfuse_config &config, const pixfuse_planes &src, const pixfuse_planes &dst,
                std::optional<Rect> window, const Grading &grading)
{
    return compare(Job(config, grading), src, dst, window);
}

Verdict compare(const Job &job, const pixfuse_planes &src, const pixfuse_planes &dst, std::optional<Rect> window)
{
    const Layout &out = job.dst.layout;
    Verdict verdict;
    for (int c = 0; c < 4; ++c) {
        if (!out.components[c].exists())
            continue;
        const Rect area = on_grid(out, c, window.value_or(Rect{0, 0, job.dst.width, job.dst.height}));
        const Grid expected = expect(job, src, c, area);
        area.each([&](int x, int y) {
            const Pixel &wanted = expected.at(x, y);
            const double got = out.get(dst, c, x, y);
            const double off = sample_error(job, c, got, wanted[sample]) * wanted[opacity];
            const double allowed =
                tolerance(job) + (job.dithers && c != alpha && wanted[is_fill] == 0 ? dither_reach : 0);
            const char *fault = off <= allowed ? spare_bits_fault(job, dst, c, x, y) : "that is too far";
            verdict.worst = std::max(verdict.worst, off);
            if (!fault || !verdict.wrong.empty())
                return;
            std::ostringstream text;
            text.precision(8);
            text << (out.is_rgb() ? "RGBA" : "YUVA")[c] << " at " << x << ',' << y << " is " << got << " for "
                 << wanted[sample] << " (error " << off << " of " << allowed << "): " << fault;
            verdict.wrong = text.str();
        });
    }
    return verdict;
}

} // namespace pixfuse::reference
