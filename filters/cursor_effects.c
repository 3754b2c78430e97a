#include "cursor_effects.h"

#include <math.h>
#include <string.h>

#include "libavutil/common.h"

#include "cursor_metadata.h"

/* Where frames count the clicks, the count decides: it survives dropped and repeated frames. */
static int new_presses(const CursorEffects *effects, const CursorMoment *now)
{
    const CursorMoment *last = &effects->last;
    const int rising = now->buttons & ~last->buttons;
    if (!effects->started || now->clicks < 0 || last->clicks < 0)
        return now->pressed | rising;
    if (now->clicks <= last->clicks)
        return now->pressed;
    return now->pressed | (rising ? rising : now->buttons ? now->buttons : CURSOR_LEFT);
}

static void note(CursorEffects *effects, CursorMoment now)
{
    if (now.time < effects->last.time)
        *effects = (CursorEffects){0};
    now.pressed = new_presses(effects, &now);
    if (now.pressed) {
        memmove(effects->ripples, effects->ripples + 1, sizeof(effects->ripples) - sizeof(now));
        effects->ripples[CURSOR_MAX_RIPPLES - 1] = now;
    }
    const CursorMoment *active = &effects->last_active;
    if (!effects->started || now.pressed || now.buttons || fabs(now.x - active->x) + fabs(now.y - active->y) > 0.01)
        effects->last_active = now;
    effects->last = now;
    effects->started = 1;
}

static pixfuse_cursor_ring ring(const CursorMoment *at, double radius, double width, const uint8_t color[4],
                                double opacity)
{
    pixfuse_cursor_ring result = {.x = at->x, .y = at->y, .radius = (float)radius, .width = (float)width};
    for (int i = 0; i < 4; i++)
        result.rgba[i] = (float)(color[i] / 255.0 * (i == 3 ? opacity : 1));
    return result;
}

void ff_cursor_effects_apply(CursorEffects *effects, const CursorEffectOptions *options, CursorMoment now,
                             pixfuse_cursor_state *state)
{
    note(effects, now);

    const int64_t overdue = now.time - effects->last_active.time - options->hide_idle;
    const double shown =
        options->hide_idle && overdue > 0 ? fmax(1 - (double)overdue / (double)FFMAX(options->fade, 1), 0) : 1;
    state->transparency = (float)(1 - options->opacity * shown);
    state->rings[0] = ring(&now, options->highlight, options->highlight_width, options->highlight_color, shown);

    for (int i = 0; options->click == CURSOR_CLICK_RIPPLE && i < CURSOR_MAX_RIPPLES; i++) {
        const CursorMoment *ripple = &effects->ripples[i];
        const int64_t age = now.time - ripple->time;
        if (!ripple->pressed || age >= options->click_duration)
            continue;
        const double progress = (double)age / (double)options->click_duration;
        const uint8_t *color = ripple->pressed == CURSOR_RIGHT ? options->right_click_color : options->click_color;
        state->rings[i + 1] = ring(ripple, options->click_radius * (0.25 + 0.75 * progress), options->click_radius / 8,
                                   color, 1 - progress);
    }
}
