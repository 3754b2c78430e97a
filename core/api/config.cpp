// The C functions that need no GPU.
#include "core/picture/config.hpp"

#include <algorithm>

#include "core/api/arguments.hpp"
#include "core/colour/lut.hpp"
#include "core/picture/conversion.hpp"
#include "core/picture/geometry.hpp"
#include "core/picture/planes.hpp"
#include "core/plan/grading.hpp"

using namespace pixfuse;

const char *pixfuse_version(void) { return PIXFUSE_VERSION; }

pixfuse_status pixfuse_config_resolve(pixfuse_config *config, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        validate(given(config, "config"));
        config->dst = output_tags(*config);
    });
}

int pixfuse_config_is_identity(const pixfuse_config *config)
{
    bool identity = false;
    guarded(__func__, nullptr,
            [&] { identity = Conversion(given(config, "config")).keeps_samples() && !config->deint; });
    return identity;
}

pixfuse_status pixfuse_config_fit(pixfuse_config *config, pixfuse_fit mode, double sample_aspect, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        validate(given(config, "config"));
        pixfuse_config fitted = with_rectangles(*config);
        fit(fitted, mode, sample_aspect);
        validate(fitted);
        if (mode != PIXFUSE_FIT_FILL)
            *config = fitted;
    });
}

pixfuse_status pixfuse_config_transform(const pixfuse_config *config, double m[6], pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        validate(given(config, "config"));
        std::fill_n(&given(m, "m"), 6, 0);
        for (const bool source_x : {true, false}) {
            const Mapping mapping = mapping_of(with_rectangles(*config), source_x);
            const double scale = (mapping.reversed ? -mapping.rect_size : mapping.rect_size) / mapping.crop_size;
            double *row = m + (mapping.output_is_x ? 0 : 3);
            row[source_x ? 0 : 1] = scale;
            row[2] = mapping.rect + (mapping.reversed ? mapping.rect_size : 0) - mapping.crop * scale;
        }
    });
}

pixfuse_status pixfuse_config_changes(const pixfuse_config *config, unsigned *changes, pixfuse_error *error)
{
    return guarded(__func__, error, [&] { given(changes, "changes") = Conversion(given(config, "config")).changes(); });
}

pixfuse_status pixfuse_desc_resolve(pixfuse_desc *desc, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        check_desc("", given(desc, "desc"));
        *desc = read_tags(*desc);
    });
}

int pixfuse_planes_are_aligned(const pixfuse_desc *desc, const pixfuse_planes *planes)
{
    return desc && planes && find_format(desc->format) && is_aligned({"", *desc, *planes});
}

pixfuse_status pixfuse_lut_create(const char *text, size_t size, pixfuse_lut **lut, pixfuse_error *error)
{
    return guarded(__func__, error, [&] {
        given(lut, "lut") = nullptr;
        *lut = new pixfuse_lut({size ? &given(text, "text") : "", size});
    });
}

void pixfuse_lut_destroy(pixfuse_lut *lut) { delete lut; }

pixfuse_status pixfuse_dolby_vision_check(const pixfuse_dolby_vision *dolby_vision, pixfuse_error *error)
{
    return guarded(__func__, error, [&] { check_dolby_vision(given(dolby_vision, "dolby_vision")); });
}
