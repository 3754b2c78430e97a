// How output positions map back to the source, one axis at a time.
#pragma once

#include "pixfuse.h"

namespace pixfuse {

// One source axis, and the output axis that runs along it.
struct Mapping {
    double crop, crop_size;
    int rect, rect_size;
    int output_size;
    bool reversed;
    bool output_is_x;

    double scale() const { return crop_size / rect_size; }
    double to_source(double position) const
    {
        return crop + (reversed ? rect + rect_size - position : position - rect) * crop_size / rect_size;
    }
};

// These take a configuration whose rectangles have their sizes.
Mapping mapping_of(const pixfuse_config &config, bool source_x);
void fit(pixfuse_config &config, pixfuse_fit mode, double sample_aspect);

// How many of a plane's first `rows` belong to a field. A progressive picture has one field.
constexpr int rows_in_field(int rows, int fields, int field) { return (rows - field + fields - 1) / fields; }

// Where subsampled chroma lies within its two pixels: 0.5, 1 or 1.5, or for a field 0.75 or 1.25.
double chroma_offset(const pixfuse_config &config, const pixfuse_desc &desc, bool along_x, int field);

} // namespace pixfuse
