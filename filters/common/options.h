/* Rows of an AVOption table. The file that uses them defines OPTIONS_OF as its private struct. */
#ifndef PIXFUSE_FILTERS_OPTIONS_H
#define PIXFUSE_FILTERS_OPTIONS_H

#include "libavutil/opt.h"

#define OPTION_FLAGS (AV_OPT_FLAG_FILTERING_PARAM | AV_OPT_FLAG_VIDEO_PARAM)

// clang-format off
#define OPTION(name, help, field, type, initial, min, max, flags, unit) \
    {name, help, offsetof(OPTIONS_OF, field), AV_OPT_TYPE_##type, {initial}, min, max, flags, unit}

#define CHOICE(name, help, field, initial, min, max, unit) \
    OPTION(name, help, field, INT, .i64 = (initial), min, max, OPTION_FLAGS, unit)
#define VALUE(name, help, value, unit) {name, help, 0, AV_OPT_TYPE_CONST, {.i64 = (value)}, 0, 0, OPTION_FLAGS, unit}

/* Follows an option's row, and tells a value that the user gave from the default. Defaults are set in the table's
 * order, so the field holds NOT_GIVEN until the option is set. Having no flags, this row is not in the help. */
#define NOT_GIVEN (-2)
#define NOTE_IF_GIVEN(name, field) OPTION(name "_not_given", NULL, field, INT, .i64 = NOT_GIVEN, NOT_GIVEN, INT_MAX, 0, NULL)
// clang-format on

#define INTEGER(name, help, field, initial, min, max) CHOICE(name, help, field, initial, min, max, NULL)
#define SWITCH(name, help, field, initial) OPTION(name, help, field, BOOL, .i64 = (initial), 0, 1, OPTION_FLAGS, NULL)
#define REAL(name, help, field, initial, min, max)                                                                     \
    OPTION(name, help, field, DOUBLE, .dbl = (initial), min, max, OPTION_FLAGS, NULL)
#define TEXT_OPTION(name, help, field, initial)                                                                        \
    OPTION(name, help, field, STRING, .str = (initial), 0, 0, OPTION_FLAGS, NULL)

#endif
