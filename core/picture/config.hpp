// Checks a caller's configuration, and settles what it leaves open.
#pragma once

#include <span>

#include "pixfuse.h"

namespace pixfuse {

// Refuses whatever is wrong or past a limit, whichever kernel would run.
void validate(const pixfuse_config &config);

// Its parts. A `role` such as "the source's " starts the message.
void check_enum(const char *role, const char *name, int value, int last);
void check_range(const char *name, double value, double low, double high);
void check_reserved(const char *role, std::span<const int> reserved);
void check_desc(const char *role, const pixfuse_desc &desc);
void check_geometry(const pixfuse_config &given);

// Gives sizes of 0 their meaning.
pixfuse_config with_rectangles(pixfuse_config config);

// What the output should be tagged with.
pixfuse_desc output_tags(const pixfuse_config &config);

// The same conversion with no default and no unspecified tag left in it.
pixfuse_config made_explicit(const pixfuse_config &config);

// What a picture's tags mean, whether or not they are specified. The matrix is that of YUV.
pixfuse_primaries read_primaries(const pixfuse_desc &desc);
pixfuse_matrix read_matrix(const pixfuse_desc &desc);
// The same for all of a source's tags.
pixfuse_desc read_tags(const pixfuse_desc &desc);

// Whether the border's and the cursor's sRGB values pass for the picture's own R'G'B', as they do in FFmpeg's pad.
bool takes_srgb_values(pixfuse_transfer transfer, pixfuse_primaries primaries);

inline bool is_hdr(pixfuse_transfer transfer)
{
    return transfer == PIXFUSE_TRANSFER_PQ || transfer == PIXFUSE_TRANSFER_HLG;
}

// Whether R'G'B' below 0 and above 1 stands for colours outside the primaries' gamut.
inline bool is_extended(pixfuse_transfer transfer)
{
    return transfer == PIXFUSE_TRANSFER_XVYCC || transfer == PIXFUSE_TRANSFER_BT1361;
}

const char *name_of(pixfuse_matrix matrix);
const char *name_of(pixfuse_transfer transfer);
const char *name_of(pixfuse_primaries primaries);
const char *name_of(pixfuse_deint deint);
const char *name_of(pixfuse_interp interp);
const char *name_of(pixfuse_tonemap tonemap);
const char *name_of(pixfuse_tonemap_mode mode);

} // namespace pixfuse
