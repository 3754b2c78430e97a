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

// Gives sizes of 0 their meaning.
pixfuse_config with_rectangles(pixfuse_config config);

// What the output should be tagged with.
pixfuse_desc output_tags(const pixfuse_config &config);

// The same conversion with no default and no unspecified tag left in it.
pixfuse_config made_explicit(const pixfuse_config &config);

inline bool is_sdr_gamma(pixfuse_transfer transfer)
{
    return transfer >= PIXFUSE_TRANSFER_BT1886 && transfer <= PIXFUSE_TRANSFER_GAMMA28;
}

inline bool is_bt601(pixfuse_primaries primaries)
{
    return primaries == PIXFUSE_PRIMARIES_BT601_625 || primaries == PIXFUSE_PRIMARIES_BT601_525;
}

const char *name_of(pixfuse_matrix matrix);
const char *name_of(pixfuse_transfer transfer);
const char *name_of(pixfuse_primaries primaries);
const char *name_of(pixfuse_interp interp);
const char *name_of(pixfuse_tonemap tonemap);

} // namespace pixfuse
