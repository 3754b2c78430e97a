/* The highlight, click ripples and idle fade. They follow timestamps, so the frame rate does not matter. */
#ifndef PIXFUSE_FILTERS_CURSOR_EFFECTS_H
#define PIXFUSE_FILTERS_CURSOR_EFFECTS_H

#include <pixfuse.h>

enum { CURSOR_CLICK_NONE, CURSOR_CLICK_RIPPLE };
enum { CURSOR_MAX_RIPPLES = PIXFUSE_CURSOR_MAX_RINGS - 1 };

/* Times are in microseconds. */
typedef struct CursorEffectOptions {
    double opacity;
    double highlight, highlight_width;
    uint8_t highlight_color[4];
    int click;
    double click_radius;
    uint8_t click_color[4], right_click_color[4];
    int64_t click_duration, hide_idle, fade;
} CursorEffectOptions;

/* The pointer on one frame. */
typedef struct CursorMoment {
    int64_t time;
    double x, y;
    int buttons;
    int64_t clicks; /* or -1 */
    int click_history;
    int pressed; /* buttons that commands pressed since the frame before */
} CursorMoment;

typedef struct CursorEffects {
    int started;
    CursorMoment last, last_active;
    CursorMoment ripples[CURSOR_MAX_RIPPLES]; /* oldest first; `pressed` is 0 in an unused one */
} CursorEffects;

/* Notes the moment, and sets the state's transparency and rings. */
void ff_cursor_effects_apply(CursorEffects *effects, const CursorEffectOptions *options, CursorMoment now,
                             pixfuse_cursor_state *state);

#endif
