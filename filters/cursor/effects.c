#include "effects.h"

#include <math.h>
#include <string.h>

#include "libavutil/common.h"

#include "metadata.h"

static void add_ripple(CursorEffects *effects, CursorMoment at, int buttons)
{
    at.pressed = buttons;
    memmove(effects->ripples, effects->ripples + 1, sizeof(effects->ripples) - sizeof(at));
    effects->ripples[CURSOR_MAX_RIPPLES - 1] = at;
}

/* Where frames count the clicks, the count decides: it survives dropped and repeated frames. So does the history, which
 * says whose they were. Gives the buttons that went down. */
static int add_ripples(CursorEffects *effects, const CursorMoment *now, int64_t duration)
{
    const CursorMoment *last = &effects->last;
    const int rising = now->buttons & ~last->buttons;
    const int is_counted = effects->started && now->clicks >= 0 && last->clicks >= 0;
    const int count = is_counted ? (int)av_clip64(now->clicks - last->clicks, 0, CURSOR_MAX_RIPPLES) : 0;

    /* Earlier presses get a head start, or the latest one's ring would cover theirs. */
    for (int age = count - 1; age > 0; age--) {
        CursorMoment earlier = *now;
        earlier.time -= age * duration / CURSOR_MAX_RIPPLES;
        const int button = ff_cursor_history_button(now->click_history, age);
        if (button)
            add_ripple(effects, earlier, button);
    }

    int pressed = is_counted ? 0 : rising;
    if (count) {
        const int latest = ff_cursor_history_button(now->click_history, 0);
        pressed = latest ? latest : rising ? rising : now->buttons ? now->buttons : CURSOR_LEFT;
    }
    pressed |= now->pressed;
    if (pressed)
        add_ripple(effects, *now, pressed);
    return pressed;
}

static void note(CursorEffects *effects, CursorMoment now, int64_t click_duration)
{
    if (now.time < effects->last.time)
        *effects = (CursorEffects){0};
    now.pressed = add_ripples(effects, &now, click_duration);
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
    note(effects, now, options->click_duration);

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
