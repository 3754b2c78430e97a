/* transpose_cuda: the options of FFmpeg's filter, in front of a conversion that only rotates and flips. */
#include "../common/compat.h"
#include "../common/options.h"
#include "../hooks/link.h"
#include "convert.h"

enum { CCLOCK_FLIP, CLOCK, CCLOCK, CLOCK_FLIP, REVERSAL, HFLIP, VFLIP, DIRECTION_COUNT };
enum { KEEP_NONE, KEEP_LANDSCAPE, KEEP_PORTRAIT };

typedef struct Transpose {
    Convert convert;
    int direction, kept_shape;
} Transpose;

static int config_input(AVFilterLink *inlink)
{
    static const struct {
        int rotate, hflip, vflip;
    } steps[DIRECTION_COUNT] = {
        [CCLOCK_FLIP] = {270, 0, 1}, [CLOCK] = {90, 0, 0}, [CCLOCK] = {270, 0, 0}, [CLOCK_FLIP] = {90, 0, 1},
        [REVERSAL] = {180, 0, 0},    [HFLIP] = {0, 1, 0},  [VFLIP] = {0, 0, 1},
    };
    Transpose *s = inlink->dst->priv;
    ConvertOptions *options = &s->convert.options;
    int width, height;

    ff_link_visible_size(inlink, &width, &height);
    const int turns =
        !(s->kept_shape == KEEP_LANDSCAPE && width >= height) && !(s->kept_shape == KEEP_PORTRAIT && width <= height);
    options->rotate = turns ? steps[s->direction].rotate : 0;
    options->hflip = turns && steps[s->direction].hflip;
    options->vflip = turns && steps[s->direction].vflip;
    return 0;
}

// clang-format off
#define OPTIONS_OF Transpose

static const AVOption transpose_cuda_options[] = {
    CHOICE("dir", "How to rotate or flip", direction, CCLOCK_FLIP, 0, DIRECTION_COUNT - 1, "dir"),
        VALUE("cclock_flip", "a quarter turn anticlockwise, and then top for bottom", CCLOCK_FLIP, "dir"),
        VALUE("clock", "a quarter turn clockwise", CLOCK, "dir"),
        VALUE("cclock", "a quarter turn anticlockwise", CCLOCK, "dir"),
        VALUE("clock_flip", "a quarter turn clockwise, and then top for bottom", CLOCK_FLIP, "dir"),
        VALUE("reversal", "half a turn", REVERSAL, "dir"),
        VALUE("hflip", "left for right", HFLIP, "dir"),
        VALUE("vflip", "top for bottom", VFLIP, "dir"),
    CHOICE("passthrough", "Leave pictures of this shape as they are", kept_shape, KEEP_NONE, 0, KEEP_PORTRAIT, "passthrough"),
        VALUE("none", "no shape", KEEP_NONE, "passthrough"),
        VALUE("landscape", "at least as wide as high", KEEP_LANDSCAPE, "passthrough"),
        VALUE("portrait", "at least as high as wide", KEEP_PORTRAIT, "passthrough"),
    {0},
};
// clang-format on

AVFILTER_DEFINE_CLASS(transpose_cuda);

static const AVFilterPad inputs[] = {
    {.name = "default",
     .type = AVMEDIA_TYPE_VIDEO,
     .config_props = config_input,
     .filter_frame = ff_convert_filter_frame},
};

const FFFilter ff_vf_transpose_cuda = {
    .FILTER_PUBLIC(name) = "transpose_cuda",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("Rotate or flip CUDA frames"),
    .FILTER_PUBLIC(priv_class) = &transpose_cuda_class,
    .priv_size = sizeof(Transpose),
    .init = ff_convert_init_unscaled,
    .uninit = ff_convert_uninit,
    FILTER_INPUTS(inputs),
    FILTER_OUTPUTS(ff_convert_outputs),
    FILTER_SINGLE_PIXFMT(AV_PIX_FMT_CUDA),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
