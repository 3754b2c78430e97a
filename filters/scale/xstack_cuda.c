/* xstack_cuda: a conversion for each input, into its part of one frame. The first input decides the colours. */
#include <string.h>

#include "../common/compat.h"
#include "../common/options.h"
#include "../hooks/sw_format.h"
#include "convert.h"
#include "xstack_layout.h"

#include "libavfilter/framesync.h"
#include "libavutil/mem.h"
#include "libavutil/parseutils.h"

typedef struct Tile {
    Convert convert;
    AVFilterLink link, *outlink; /* stands for the tile's part of the output */
} Tile;

typedef struct Stack {
    Convert convert; /* has the options, and owns what the tiles share */
    int inputs, shortest;
    char *fill;
    StackLayout layout;

    FFFrameSync fs;
    Tile *tiles;
    unsigned tile_count;
} Stack;

static AVFilterContext tile_context(const AVFilterContext *ctx, unsigned i)
{
    Tile *tile = &((const Stack *)ctx->priv)->tiles[i];
    return ff_convert_part(ctx, &tile->convert, ctx->inputs + i, &tile->outlink);
}

/* Says all of the first tile's tags, so that the others are converted to them. */
static Tags tags_of_stack(const Conversion *first)
{
    pixfuse_desc desc = first->config.dst;
    Tags tags = first->tags;

    pixfuse_desc_resolve(&desc, NULL);
    const int read[TAG_COUNT] = {desc.matrix, desc.range, desc.chroma_loc, desc.transfer, desc.primaries};
    for (int i = 0; i < TAG_COUNT; i++)
        if (!is_given(&tags, i))
            tags.of[i] = ff_pixfuse_tag_to_av(i, read[i]);
    return tags;
}

static int follow_input(AVFilterContext *ctx, unsigned i, const AVFrame *frame, const Tags *tags)
{
    AVFilterContext own = tile_context(ctx, i);
    Convert *tile = own.priv;

    if (tags && memcmp(&tile->options.out, tags, sizeof(*tags)) != 0) {
        tile->options.out = *tags;
        tile->source.width = 0;
    }
    return ff_convert_follow(&own, frame);
}

/* A conversion that is all border, but for one pixel that the first tile then covers. */
static int fill_gaps(AVFilterContext *ctx, const AVFrame *first, const AVFrame *out)
{
    const Stack *s = ctx->priv;
    const pixfuse_config *tile = &s->tiles[0].convert.conversion.config;
    const pixfuse_planes src = ff_pixfuse_planes(first), dst = ff_pixfuse_planes(out);
    pixfuse_config config = s->convert.options.config;
    pixfuse_error error;

    config.src = (pixfuse_desc){.format = PIXFUSE_FORMAT_GRAY,
                                .width = 1,
                                .height = 1,
                                .transfer = tile->dst.transfer,
                                .primaries = tile->dst.primaries};
    config.dst = tile->dst;
    config.dst.width = out->width;
    config.dst.height = out->height;
    config.premultiplied = tile->premultiplied;
    config.place_x = s->layout.places[0].position[0];
    config.place_y = s->layout.places[0].position[1];
    config.place_w = config.place_h = 1;
    return pixfuse_convert(s->convert.context, &config, &src, &dst, ff_pixfuse_stream(s->convert.pool), &error)
               ? ff_pixfuse_error(ctx, &error)
               : 0;
}

static int draw_tile(AVFilterContext *ctx, unsigned i, const AVFrame *frame, const AVFrame *out)
{
    const Stack *s = ctx->priv;
    const int *position = s->layout.places[i].position;
    AVFilterContext own = tile_context(ctx, i);
    Convert *tile = own.priv;
    const pixfuse_format format = tile->conversion.config.dst.format;
    size_t left[4];
    int top[4];
    AVFrame part = *out;

    /* A size of 0 gives zeros. */
    pixfuse_format_planes(format, position[0], 1, left, NULL);
    pixfuse_format_planes(format, 1, position[1], NULL, top);
    for (int plane = 0; plane < 4 && part.data[plane]; plane++)
        part.data[plane] += (ptrdiff_t)top[plane] * part.linesize[plane] + left[plane];
    tile->is_independent = i > 0 && !s->layout.has_overlaps;
    return ff_convert_run(&own, frame, &part);
}

static int check_alpha(AVFilterContext *ctx, unsigned i)
{
    const Tile *tiles = ((const Stack *)ctx->priv)->tiles;
    const Conversion *own = &tiles[i].convert.conversion;

    if (own->config.premultiplied == tiles[0].convert.conversion.config.premultiplied ||
        !has_flag(own->src_format, AV_PIX_FMT_FLAG_ALPHA) || !has_flag(own->dst_format, AV_PIX_FMT_FLAG_ALPHA))
        return 0;
    av_log(ctx, AV_LOG_ERROR,
           "Only one of the inputs 0 and %u has premultiplied alpha; make them alike, or set a format with no alpha\n",
           i);
    return AVERROR(ENOSYS);
}

static int draw_stack(AVFilterContext *ctx, AVFrame *out)
{
    Stack *s = ctx->priv;
    const Conversion *first = &s->tiles[0].convert.conversion;
    AVFrame *frames[STACK_MOST_INPUTS];
    Tags tags;
    int ret;

    for (unsigned i = 0; i < ctx->nb_inputs; i++) {
        if ((ret = ff_framesync_get_frame(&s->fs, i, &frames[i], 0)) < 0 ||
            (ret = follow_input(ctx, i, frames[i], i ? &tags : NULL)) < 0 || (ret = check_alpha(ctx, i)) < 0)
            return ret;
        if (i == 0) {
            tags = tags_of_stack(first);
            ff_pixfuse_set_tags(out, &first->tags);
            compat_set_alpha_mode(out, has_flag(first->dst_format, AV_PIX_FMT_FLAG_ALPHA) ? compat_alpha_mode(frames[0])
                                                                                          : AVALPHA_MODE_UNSPECIFIED);
        }
    }
    ret = ff_pixfuse_pool_get(ctx, s->convert.pool, out);
    if (ret >= 0 && s->layout.has_gaps)
        ret = fill_gaps(ctx, s->fs.in[0].frame, out);
    for (unsigned i = 0; i < ctx->nb_inputs && ret >= 0; i++)
        ret = draw_tile(ctx, i, frames[i], out);
    return ret;
}

static int send_stack(FFFrameSync *fs)
{
    AVFilterLink *outlink = fs->parent->outputs[0];
    AVFrame *out = av_frame_alloc();
    const int ret = out ? draw_stack(fs->parent, out) : AVERROR(ENOMEM);

    if (ret < 0) {
        av_frame_free(&out);
        return ret;
    }
    out->pts = av_rescale_q(fs->pts, fs->time_base, outlink->time_base);
    out->sample_aspect_ratio = outlink->sample_aspect_ratio;
    return ff_filter_frame(outlink, out);
}

static int config_tile(AVFilterContext *ctx, unsigned i)
{
    const Stack *s = ctx->priv;
    Tile *tile = &s->tiles[i];
    AVFilterContext own = tile_context(ctx, i);
    const AVBufferRef *input_pool = ff_pixfuse_input_pool(&own);

    if (!input_pool)
        return AVERROR(EINVAL);
    if (!ff_pixfuse_is_beside(&(AVFrame){.hw_frames_ctx = (AVBufferRef *)input_pool}, s->convert.pool)) {
        av_log(ctx, AV_LOG_ERROR,
               "Input %u is on another CUDA device context than input 0; make one with -init_hw_device cuda=gpu, and "
               "give it "
               "to each with -hwaccel_device gpu, or with -filter_hw_device gpu and hwupload\n",
               i);
        return AVERROR(EINVAL);
    }
    tile->link = *ctx->outputs[0];
    tile->link.w = s->layout.places[i].size[0];
    tile->link.h = s->layout.places[i].size[1];
    tile->convert.context = s->convert.context;
    tile->convert.negotiated_matrix = tile->link.colorspace;
    tile->convert.negotiated_range = tile->link.color_range;
    tile->convert.source.width = 0;
    return av_buffer_replace(&tile->convert.pool, s->convert.pool);
}

/* As in FFmpeg's stacks, the output starts once every input has a frame, and an input that has ended keeps its last. */
static int config_timing(AVFilterContext *ctx)
{
    Stack *s = ctx->priv;
    FilterLink *out = ff_filter_link(ctx->outputs[0]);

    ff_framesync_uninit(&s->fs);
    int ret = ff_framesync_init(&s->fs, ctx, ctx->nb_inputs);
    if (ret < 0)
        return ret;
    s->fs.on_event = send_stack;
    out->frame_rate = ff_filter_link(ctx->inputs[0])->frame_rate;
    for (unsigned i = 0; i < ctx->nb_inputs; i++) {
        FFFrameSyncIn *in = &s->fs.in[i];
        in->time_base = ctx->inputs[i]->time_base;
        in->sync = 1;
        in->before = EXT_STOP;
        in->after = s->shortest ? EXT_STOP : EXT_INFINITY;
        if (av_cmp_q(out->frame_rate, ff_filter_link(ctx->inputs[i])->frame_rate))
            out->frame_rate = (AVRational){1, 0};
    }
    ret = ff_framesync_configure(&s->fs);
    ctx->outputs[0]->time_base = s->fs.time_base;
    return ret;
}

static int config_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx = outlink->src;
    Stack *s = ctx->priv;
    Convert *shared = &s->convert;
    AVBufferRef *input_pool = ff_pixfuse_input_pool(ctx), *pool = NULL;
    int ret;

    if (!input_pool)
        return AVERROR(EINVAL);
    const enum AVPixelFormat format = ff_converter_output_format(outlink, ff_pixfuse_frames(input_pool)->sw_format);
    if (!ff_format_is_writable(format)) {
        av_log(ctx, AV_LOG_ERROR, "Cannot make %s frames; set format to one such as nv12, p010 or bgra\n",
               av_get_pix_fmt_name(format));
        return AVERROR(ENOSYS);
    }
    if ((ret = ff_stack_lay_out(ctx, &s->layout, format)) < 0 ||
        (ret = ff_pixfuse_pool_create(ctx, input_pool, format, s->layout.size[0], s->layout.size[1], &pool)) < 0)
        return ret;
    av_buffer_unref(&shared->pool);
    shared->pool = pool;
    outlink->w = s->layout.size[0];
    outlink->h = s->layout.size[1];
    outlink->sample_aspect_ratio = shared->options.fit ? (AVRational){1, 1} : ctx->inputs[0]->sample_aspect_ratio;

    /* The side data of the first input says nothing true of the others. */
    const SideData side_data = compat_link_side_data(outlink);
    if (side_data.entries)
        av_frame_side_data_free(side_data.entries, side_data.count);

    ret = shared->context ? 0 : ff_pixfuse_context_create(ctx, pool, &shared->context);
    for (unsigned i = 0; i < ctx->nb_inputs && ret >= 0; i++)
        ret = config_tile(ctx, i);
    if (ret >= 0)
        ret = av_buffer_replace(&ff_filter_link(outlink)->hw_frames_ctx, pool);
    return ret < 0 ? ret : config_timing(ctx);
}

static int count_inputs(AVFilterContext *ctx)
{
    Stack *s = ctx->priv;
    StackLayout *layout = &s->layout;
    const int64_t cells = (int64_t)layout->grid[0] * layout->grid[1];
    const char *wrong = NULL;

    if (layout->text && (cells || layout->tile_size[0]))
        wrong = "A layout cannot go with grid or grid_tile_size; a place such as 0_0_640x360 has a size of its own";
    else if (cells && (cells < 2 || cells > STACK_MOST_INPUTS))
        wrong = "A grid must have 2 to " AV_STRINGIFY(STACK_MOST_INPUTS) " tiles";
    else if (cells && s->inputs != NOT_GIVEN && s->inputs != cells)
        wrong = "The grid has another number of tiles than inputs says; leave inputs out, or use a layout";
    else if (!cells && !layout->text && s->inputs > 2)
        wrong = "More than two inputs need a layout or a grid";
    if (wrong) {
        av_log(ctx, AV_LOG_ERROR, "%s\n", wrong);
        return AVERROR(EINVAL);
    }
    if (!cells && !layout->text) {
        layout->grid[0] = 2;
        layout->grid[1] = 1;
    }
    return cells ? (int)cells : FFMAX(s->inputs, 2);
}

static int add_input(AVFilterContext *ctx)
{
    Stack *s = ctx->priv;
    Tile *tile = &s->tiles[s->tile_count];
    AVFilterPad pad = {.name = av_asprintf("input%u", s->tile_count), .type = AVMEDIA_TYPE_VIDEO};
    const int ret = pad.name ? ff_append_inpad_free_name(ctx, &pad) : AVERROR(ENOMEM);

    tile->convert = s->convert;
    tile->outlink = &tile->link;
    s->tile_count++;
    return ret;
}

static av_cold int init(AVFilterContext *ctx)
{
    Stack *s = ctx->priv;
    ConvertOptions *options = &s->convert.options;
    uint8_t rgba[4] = {0, 0, 0, 255};
    const int count = count_inputs(ctx);
    int ret = count;

    if (ret >= 0 && s->fill && strcmp(s->fill, "none") != 0)
        ret = av_parse_color(rgba, s->fill, -1, ctx);
    if (ret < 0)
        return ret;
    ff_convert_set_fill(options, rgba);
    for (int i = 0; i < TAG_COUNT; i++)
        options->in.of[i] = options->out.of[i] = -1;
    options->in.of[TAG_MATRIX] = MATRIX_GUESS;
    options->config.tonemap = PIXFUSE_TONEMAP_AUTO;
    options->apply_dovi = options->loses_side_data = 1;

    s->tiles = av_calloc(count, sizeof(*s->tiles));
    ret = s->tiles ? 0 : AVERROR(ENOMEM);
    for (int i = 0; i < count && ret >= 0; i++)
        ret = add_input(ctx);
    return ret;
}

static av_cold void uninit(AVFilterContext *ctx)
{
    Stack *s = ctx->priv;

    ff_framesync_uninit(&s->fs);
    for (unsigned i = 0; i < s->tile_count; i++)
        ff_convert_uninit_part(ctx, &s->tiles[i].convert);
    av_freep(&s->tiles);
    ff_convert_uninit(ctx);
}

static int activate(AVFilterContext *ctx) { return ff_framesync_activate(&((Stack *)ctx->priv)->fs); }

static int query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **in, AVFilterFormatsConfig **out)
{
    int ret = 0;

    for (unsigned i = 0; i < ctx->nb_inputs && ret >= 0; i++)
        ret = ff_convert_negotiate(ctx, in[i], i ? NULL : out[0], -1, -1);
    return ret;
}

// clang-format off
#define OPTIONS_OF Stack

/* Values without names are taken in this order, so the options of xstack_vaapi come first. */
static const AVOption xstack_cuda_options[] = {
    INTEGER("inputs", "Number of inputs", inputs, 2, 2, STACK_MOST_INPUTS),
    SWITCH("shortest", "End when any input ends", shortest, 0),
    TEXT_OPTION("layout", "Each input's place, as X_Y or X_Y_SIZE, with | between them", layout.text, NULL),
    OPTION("grid", "Columns and rows of equal tiles, filled row by row", layout.grid, IMAGE_SIZE, .str = NULL, 0, 0, OPTION_FLAGS, NULL),
    OPTION("grid_tile_size", "Size of a grid's tiles; the first input's if unset", layout.tile_size, IMAGE_SIZE, .str = NULL, 0, 0, OPTION_FLAGS, NULL),
    TEXT_OPTION("fill", "Colour of what no input covers, in sRGB; none is black", fill, "none"),

    OPTION("format", "Output pixel format; the first input's if unset", convert.options.format, PIXEL_FMT, .i64 = AV_PIX_FMT_NONE, INT_MIN, INT_MAX, OPTION_FLAGS, NULL),
    CHOICE("fit_mode", "How an input takes a tile of another shape", convert.options.fit, PIXFUSE_FIT_FILL, 0, PIXFUSE_FIT_COVER, "fit_mode"),
        VALUE("fill", "stretch it", PIXFUSE_FIT_FILL, "fit_mode"),
        VALUE("contain", "show all of it, between bars", PIXFUSE_FIT_CONTAIN, "fit_mode"),
        VALUE("cover", "fill the tile, and cut off the rest", PIXFUSE_FIT_COVER, "fit_mode"),

    NOTE_IF_GIVEN("inputs", inputs),
    {0},
};
// clang-format on

AVFILTER_DEFINE_CLASS(xstack_cuda);

static const AVFilterPad outputs[] = {{.name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = config_output}};

const FFFilter ff_vf_xstack_cuda = {
    .FILTER_PUBLIC(name) = "xstack_cuda",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("Stack CUDA videos in a grid or a layout"),
    .FILTER_PUBLIC(priv_class) = &xstack_cuda_class,
    .FILTER_PUBLIC(flags) = AVFILTER_FLAG_DYNAMIC_INPUTS,
    .priv_size = sizeof(Stack),
    .init = init,
    .uninit = uninit,
    .activate = activate,
    FILTER_OUTPUTS(outputs),
    FILTER_QUERY_FUNC2(query_formats),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
