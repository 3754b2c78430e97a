#include "convert.h"

#include "libavfilter/formats.h"
#include "libavfilter/video.h"

static const struct {
    const char *noun, *in_option, *out_option;
} tag_words[TAG_COUNT] = {
    [TAG_MATRIX] = {"matrix", "in_color_matrix", "out_color_matrix"},
    [TAG_RANGE] = {"range", "in_range", "out_range"},
    [TAG_CHROMA_LOC] = {"chroma location", "in_chroma_loc", "out_chroma_loc"},
    [TAG_TRANSFER] = {"transfer", "in_transfer", "out_transfer"},
    [TAG_PRIMARIES] = {"primaries", "in_primaries", "out_primaries"},
};

int ff_convert_negotiate(AVFilterFormatsConfig *in, AVFilterFormatsConfig *out, int matrix, int range)
{
    const int has_matrix = ff_pixfuse_tag_is_set(TAG_MATRIX, matrix);
    const int has_range = ff_pixfuse_tag_is_set(TAG_RANGE, range);
    int ret;

    /* Lists of its own let the output differ from the input, so that -colorspace and -color_range reach it. */
    if ((ret = ff_formats_ref(ff_make_formats_list_singleton(AV_PIX_FMT_CUDA), &in->formats)) < 0 ||
        (ret = ff_formats_ref(ff_make_formats_list_singleton(AV_PIX_FMT_CUDA), &out->formats)) < 0 ||
        (ret = ff_formats_ref(ff_all_color_spaces(), &in->color_spaces)) < 0 ||
        (ret = ff_formats_ref(ff_all_color_ranges(), &in->color_ranges)) < 0 ||
        (ret = ff_formats_ref(has_matrix ? ff_make_formats_list_singleton(matrix) : ff_all_color_spaces(),
                              &out->color_spaces)) < 0)
        return ret;
    return ff_formats_ref(has_range ? ff_make_formats_list_singleton(range) : ff_all_color_ranges(),
                          &out->color_ranges);
}

/* A tag that pixfuse has no formula for. NVDEC gives 4:4:4 RGB as YUV planes with the RGB matrix, which is one. */
static int is_foreign(Tag tag, int value, enum AVPixelFormat format)
{
    if (tag == TAG_MATRIX && value == AVCOL_SPC_RGB)
        return is_yuv(format);
    return ff_pixfuse_tag_is_set(tag, value) && !ff_pixfuse_tag_from_av(tag, value);
}

static Tags input_tags(const ConvertOptions *options, const Source *source)
{
    Tags tags = source->tags;

    for (int i = 0; i < TAG_COUNT; i++)
        if (ff_pixfuse_tag_is_set(i, options->in.of[i]))
            tags.of[i] = options->in.of[i];

    /* RGB and gray frames often carry the matrix of the YUV that they came from, or of a PNG decoder. */
    if (is_rgb(source->format))
        tags.of[TAG_MATRIX] = AVCOL_SPC_RGB;
    else if (!is_yuv(source->format) && tags.of[TAG_MATRIX] == AVCOL_SPC_RGB)
        tags.of[TAG_MATRIX] = AVCOL_SPC_UNSPECIFIED;
    return tags;
}

/* The options, and then the link, whose values FFmpeg picks as if every CUDA frame were yuv420p. */
static Tags wanted_tags(const AVFilterContext *ctx, enum AVPixelFormat format)
{
    const AVFilterLink *outlink = ctx->outputs[0];
    Tags tags = ((const Convert *)ctx->priv)->options.out;

    if (!is_yuv(format))
        return tags;

    /* A foreign matrix on both links was handed down, not asked for. */
    const int inherited = outlink->colorspace == ctx->inputs[0]->colorspace;
    if (!ff_pixfuse_tag_is_set(TAG_MATRIX, tags.of[TAG_MATRIX]) &&
        !(inherited && is_foreign(TAG_MATRIX, outlink->colorspace, format)))
        tags.of[TAG_MATRIX] = outlink->colorspace;
    if (!ff_pixfuse_tag_is_set(TAG_RANGE, tags.of[TAG_RANGE]) && !ff_fmt_is_forced_full_range(format))
        tags.of[TAG_RANGE] = outlink->color_range;
    return tags;
}

static int asks_for_change(Tag tag, const Tags *in, const Tags *wanted)
{
    const int from = in->of[tag], to = wanted->of[tag];
    const int known = ff_pixfuse_tag_from_av(tag, from);
    return ff_pixfuse_tag_is_set(tag, to) && to != from && (!known || known != ff_pixfuse_tag_from_av(tag, to));
}

int ff_convert_describe(AVFilterContext *ctx, const Source *source, enum AVPixelFormat format, pixfuse_config *config)
{
    const ConvertOptions *options = &((const Convert *)ctx->priv)->options;
    const AVFilterLink *outlink = ctx->outputs[0];
    const pixfuse_desc asked_src = config->src, asked_dst = config->dst;
    Tags in = input_tags(options, source), wanted = wanted_tags(ctx, format);

    for (int i = 0; i < TAG_COUNT; i++)
        if (is_foreign(i, in.of[i], source->format))
            in.of[i] = wanted.of[i] = -1;

    config->src = ff_pixfuse_desc(source->format, source->width, source->height, &in);
    config->dst = ff_pixfuse_desc(format, outlink->w, outlink->h, &wanted);
    if (!config->src.format || !config->dst.format) {
        av_log(ctx, AV_LOG_ERROR, "Unsupported %s format: %s; use one such as nv12, p010, yuv444p, bgra or gbrpf32\n",
               config->src.format ? "output" : "input",
               av_get_pix_fmt_name(config->src.format ? format : source->format));
        return AVERROR(ENOSYS);
    }

    config->src.float_black = asked_src.float_black;
    config->src.float_white = asked_src.float_white;
    config->dst.float_black = asked_dst.float_black;
    config->dst.float_white = asked_dst.float_white;
    config->premultiplied = source->premultiplied;
    config->peak = source->peak;
    return 0;
}

static int check_foreign_tags(AVFilterContext *ctx, const Source *source, enum AVPixelFormat format,
                              const Conversion *conversion, const Tags *in, const Tags *wanted)
{
    const pixfuse_config *config = &conversion->config;
    const int pads = conversion->pads;
    const int pads_in_color = pads && config->fill_rgb[0] + config->fill_rgb[1] + config->fill_rgb[2] > 0;
    const int new_primaries = asks_for_change(TAG_PRIMARIES, in, wanted);
    const int needs_light = new_primaries || asks_for_change(TAG_TRANSFER, in, wanted) || config->linear_light;
    const int needs_rgb = needs_light || is_rgb(format) || asks_for_change(TAG_MATRIX, in, wanted);
    const int acts_on[TAG_COUNT] = {
        [TAG_MATRIX] = needs_rgb || pads,
        [TAG_RANGE] = 1,
        [TAG_CHROMA_LOC] = 1,
        [TAG_TRANSFER] = needs_light || pads_in_color,
        [TAG_PRIMARIES] = new_primaries || pads_in_color,
    };

    /* Its frames may be tagged as anything, even as what is asked for. */
    if (source->dolby_vision_5 && (needs_rgb || ff_pixfuse_tag_is_set(TAG_TRANSFER, wanted->of[TAG_TRANSFER]) ||
                                   ff_pixfuse_tag_is_set(TAG_PRIMARIES, wanted->of[TAG_PRIMARIES]))) {
        av_log(ctx, AV_LOG_ERROR,
               "Dolby Vision profile 5 has no HDR10 or HLG base layer to convert; use the libplacebo filter\n");
        return AVERROR(ENOSYS);
    }

    for (int i = 0; i < TAG_COUNT; i++) {
        if (asks_for_change(i, in, wanted) && is_foreign(i, wanted->of[i], format)) {
            av_log(ctx, AV_LOG_ERROR, "Cannot convert to the %s %s; set %s to one that -h filter=scale_cuda lists\n",
                   tag_words[i].noun, ff_pixfuse_tag_name(i, wanted->of[i]), tag_words[i].out_option);
            return AVERROR(ENOSYS);
        }
        if (acts_on[i] && is_foreign(i, in->of[i], source->format)) {
            av_log(ctx, AV_LOG_ERROR,
                   "Cannot convert from the %s %s; if that tag is wrong, set scale_cuda's %s, and otherwise use "
                   "zscale or libplacebo\n",
                   tag_words[i].noun, ff_pixfuse_tag_name(i, in->of[i]), tag_words[i].in_option);
            return AVERROR(ENOSYS);
        }
    }
    return 0;
}

/* Of FFmpeg's values that mean `resolved`, the one that was asked for, or else the input's. */
static int output_tag(Tag tag, int resolved, int in, int wanted)
{
    if (resolved && ff_pixfuse_tag_from_av(tag, wanted) == resolved)
        return wanted;
    return ff_pixfuse_tag_from_av(tag, in) == resolved ? in : ff_pixfuse_tag_to_av(tag, resolved);
}

/* An untagged input is read as the output's where that is SDR, and as SDR otherwise. */
static int keeps_light(const pixfuse_desc *src, const pixfuse_desc *dst)
{
    const int same_transfer = src->transfer ? src->transfer == dst->transfer : dst->transfer < PIXFUSE_TRANSFER_LINEAR;
    const int same_primaries =
        src->primaries ? src->primaries == dst->primaries : dst->primaries < PIXFUSE_PRIMARIES_BT2020;
    return same_transfer && same_primaries;
}

int ff_convert_resolve(AVFilterContext *ctx, const Source *source, enum AVPixelFormat format, Conversion *conversion)
{
    const Tags in = input_tags(&((const Convert *)ctx->priv)->options, source), wanted = wanted_tags(ctx, format);
    pixfuse_config *config = &conversion->config;
    const pixfuse_desc src = config->src, *dst = &config->dst;
    pixfuse_error error;

    const int ret = check_foreign_tags(ctx, source, format, conversion, &in, &wanted);
    if (ret < 0)
        return ret;
    if (pixfuse_config_resolve(config, &error))
        return ff_pixfuse_error(ctx, &error);

    const int resolved[TAG_COUNT] = {dst->matrix, dst->range, dst->chroma_loc, dst->transfer, dst->primaries};
    for (int i = 0; i < TAG_COUNT; i++)
        conversion->tags.of[i] =
            is_foreign(i, in.of[i], source->format) ? in.of[i] : output_tag(i, resolved[i], in.of[i], wanted.of[i]);

    conversion->keeps_light = keeps_light(&src, dst);
    conversion->keeps_coding = is_yuv(source->format) == is_yuv(format) && !asks_for_change(TAG_MATRIX, &in, &wanted) &&
                               !asks_for_change(TAG_RANGE, &in, &wanted);
    conversion->keeps_alpha =
        has_flag(source->format, AV_PIX_FMT_FLAG_ALPHA) && has_flag(format, AV_PIX_FMT_FLAG_ALPHA);
    return 0;
}

void ff_convert_tag_link(AVFilterLink *outlink, const Source *source, enum AVPixelFormat format, const Tags *tags)
{
    if (is_rgb(source->format) && is_yuv(format)) {
        outlink->colorspace = tags->of[TAG_MATRIX];
        outlink->color_range = tags->of[TAG_RANGE];
    }
}
