#include "convert.h"

#include "libavfilter/formats.h"

static const struct {
    const char *noun, *in_option, *out_option;
} tag_words[TAG_COUNT] = {
    [TAG_MATRIX] = {"matrix", "in_color_matrix", "out_color_matrix"},
    [TAG_RANGE] = {"range", "in_range", "out_range"},
    [TAG_CHROMA_LOC] = {"chroma location", "in_chroma_loc", "out_chroma_loc"},
    [TAG_TRANSFER] = {"transfer", "in_transfer", "out_transfer"},
    [TAG_PRIMARIES] = {"primaries", "in_primaries", "out_primaries"},
};

static int is_bt2020(int matrix) { return matrix == AVCOL_SPC_BT2020_NCL || matrix == AVCOL_SPC_BT2020_CL; }

/* Where only the frames will tell whether HDR becomes SDR, the link must not inherit HDR's matrix. */
static AVFilterFormats *output_matrices(const ConvertOptions *options)
{
    AVFilterFormats *list = ff_all_color_spaces();
    unsigned kept = 0;

    if (!list || !(options->tone_maps || options->config.lut) || is_given(&options->out, TAG_TRANSFER))
        return list;
    for (unsigned i = 0; i < list->nb_formats; i++)
        if (!is_bt2020(list->formats[i]))
            list->formats[kept++] = list->formats[i];
    list->nb_formats = kept;
    return list;
}

int ff_convert_negotiate(const AVFilterContext *ctx, AVFilterFormatsConfig *in, AVFilterFormatsConfig *out, int matrix,
                         int range)
{
    const ConvertOptions *options = ff_convert_options(ctx);
    const int has_matrix = ff_pixfuse_tag_is_set(TAG_MATRIX, matrix);
    const int has_range = ff_pixfuse_tag_is_set(TAG_RANGE, range);
    int ret;

    /* Lists of its own let the output differ from the input, so that -colorspace and -color_range reach it. */
    if (in && ((ret = ff_formats_ref(ff_make_formats_list_singleton(AV_PIX_FMT_CUDA), &in->formats)) < 0 ||
               (ret = ff_formats_ref(ff_all_color_spaces(), &in->color_spaces)) < 0 ||
               (ret = ff_formats_ref(ff_all_color_ranges(), &in->color_ranges)) < 0))
        return ret;
    if (!out)
        return 0;
    if ((ret = ff_formats_ref(ff_make_formats_list_singleton(AV_PIX_FMT_CUDA), &out->formats)) < 0 ||
        (ret = ff_formats_ref(has_matrix ? ff_make_formats_list_singleton(matrix) : output_matrices(options),
                              &out->color_spaces)) < 0)
        return ret;
    return ff_formats_ref(has_range ? ff_make_formats_list_singleton(range) : ff_all_color_ranges(),
                          &out->color_ranges);
}

/* A tag that pixfuse has no formula for. */
static int is_foreign(Tag tag, int value)
{
    return ff_pixfuse_tag_is_set(tag, value) && !ff_pixfuse_tag_from_av(tag, value);
}

/* JPEG is always BT.601. Where the other tags imply a matrix, the library takes that one, and so do players. */
int ff_convert_matrix_is_open(const Source *source, const Tags *in)
{
    if (!is_yuv(source->format) || is_yuvj(source->format) || is_given(in, TAG_MATRIX))
        return 0;
    pixfuse_desc desc = ff_pixfuse_desc(source->format, source->width, source->height, in);
    return !pixfuse_desc_resolve(&desc, NULL) && desc.matrix == PIXFUSE_MATRIX_BT601;
}

static void read_input(AVFilterContext *ctx, const Source *source, Conversion *conversion)
{
    const ConvertOptions *options = ff_convert_options(ctx);
    const int guesses = options->in.of[TAG_MATRIX] == MATRIX_GUESS;
    int *tags = conversion->in.of;

    conversion->src_format = source->format;
    for (int i = 0; i < TAG_COUNT; i++)
        tags[i] = ff_pixfuse_tag_is_set(i, options->in.of[i]) ? options->in.of[i] : source->tags.of[i];

    if (source->decodes_dolby_vision) {
        tags[TAG_MATRIX] = AVCOL_SPC_BT2020_NCL;
        tags[TAG_TRANSFER] = AVCOL_TRC_SMPTE2084;
        tags[TAG_PRIMARIES] = AVCOL_PRI_BT2020;
    }
    /* A LUT needs no formula for a camera's log curve or its gamut. */
    if (options->config.lut && is_foreign(TAG_TRANSFER, tags[TAG_TRANSFER]))
        tags[TAG_TRANSFER] = AVCOL_TRC_UNSPECIFIED;
    if (options->config.lut && is_foreign(TAG_PRIMARIES, tags[TAG_PRIMARIES]))
        tags[TAG_PRIMARIES] = AVCOL_PRI_UNSPECIFIED;

    /* RGB and gray frames often carry the matrix of the YUV that they came from, or of a PNG decoder. */
    if (is_rgb(source->format)) {
        tags[TAG_MATRIX] = AVCOL_SPC_RGB;
    } else if (tags[TAG_MATRIX] == AVCOL_SPC_RGB) {
        const enum AVPixelFormat gbr = ff_pixfuse_gbr_format(ctx, source->format);
        if (gbr != AV_PIX_FMT_NONE) {
            conversion->src_format = gbr;
        } else {
            tags[TAG_MATRIX] = AVCOL_SPC_UNSPECIFIED;
            conversion->ignores_gbr_tag = is_yuv(source->format) && !guesses;
        }
    }
    if (guesses && ff_convert_matrix_is_open(source, &conversion->in))
        tags[TAG_MATRIX] = is_hd(source->width, source->height) ? AVCOL_SPC_BT709 : AVCOL_SPC_BT470BG;
}

/* Whether the link's matrix was handed down from an earlier link, not asked for by a later filter. */
static int is_inherited(const AVFilterContext *ctx, int matrix)
{
    for (unsigned left = ctx->graph->nb_filters; left && ctx->nb_inputs; ctx = ctx->inputs[0]->src, left--)
        if ((int)ctx->inputs[0]->colorspace == matrix)
            return 1;
    return 0;
}

/* FFmpeg picks the link's tags as if every CUDA frame were yuv420p. -1 if the link asks for no matrix. */
static int matrix_of_link(AVFilterContext *ctx)
{
    const int matrix = ((const Convert *)ctx->priv)->negotiated_matrix;

    if (matrix == AVCOL_SPC_RGB && !is_inherited(ctx, matrix))
        WARN_ONCE(ctx, WARNING_LINK_MATRIX, "YUV cannot take the matrix gbr that is asked for; set an RGB format\n");
    return matrix == AVCOL_SPC_RGB || (is_foreign(TAG_MATRIX, matrix) && is_inherited(ctx, matrix)) ? -1 : matrix;
}

static void default_to(Tags *tags, Tag tag, int value)
{
    if (!ff_pixfuse_tag_is_set(tag, tags->of[tag]))
        tags->of[tag] = value;
}

/* The options come first, then the link, then what tone mapping implies. */
static void choose_output(AVFilterContext *ctx, const Source *source, enum AVPixelFormat format, Conversion *conversion)
{
    const Convert *s = ctx->priv;
    const int transfer = conversion->in.of[TAG_TRANSFER];
    const int is_bright = is_hdr(transfer) || (transfer == AVCOL_TRC_LINEAR && source->peak > 0);
    const int becomes_sdr =
        !is_given(&s->options.out, TAG_TRANSFER) && (s->options.config.lut || (s->options.tone_maps && is_bright));
    Tags *tags = &conversion->wanted;

    *tags = s->options.out;
    if (is_yuv(format) && !is_given(tags, TAG_MATRIX))
        tags->of[TAG_MATRIX] = matrix_of_link(ctx);

    /* RGB in YUV planes stays so, unless another format or a YUV matrix is asked for. */
    const int stays_gbr = format == source->format && !is_given(tags, TAG_MATRIX);
    conversion->dst_format = stays_gbr ? conversion->src_format : format;
    if (is_yuv(conversion->dst_format) && !is_yuvj(format))
        default_to(tags, TAG_RANGE, s->negotiated_range);

    if (becomes_sdr) {
        tags->of[TAG_TRANSFER] = AVCOL_TRC_BT709;
        default_to(tags, TAG_PRIMARIES, AVCOL_PRI_BT709);
        if (is_yuv(conversion->dst_format))
            default_to(tags, TAG_MATRIX, AVCOL_SPC_BT709);
    }
}

static int asks_for_change(Tag tag, const Tags *in, const Tags *wanted)
{
    const int from = in->of[tag], to = wanted->of[tag];
    const int known = ff_pixfuse_tag_from_av(tag, from);
    return ff_pixfuse_tag_is_set(tag, to) && to != from && (!known || known != ff_pixfuse_tag_from_av(tag, to));
}

int ff_convert_describe(AVFilterContext *ctx, const Source *source, enum AVPixelFormat format, Conversion *conversion)
{
    const AVFilterLink *outlink = ctx->outputs[0];
    pixfuse_config *config = &conversion->config;
    const pixfuse_desc asked_src = config->src, asked_dst = config->dst;

    read_input(ctx, source, conversion);
    choose_output(ctx, source, format, conversion);

    Tags in = conversion->in, wanted = conversion->wanted;
    for (int i = 0; i < TAG_COUNT; i++)
        if (is_foreign(i, in.of[i]))
            in.of[i] = wanted.of[i] = -1;

    config->src = ff_pixfuse_desc(conversion->src_format, source->width, source->height, &in);
    config->dst = ff_pixfuse_desc(conversion->dst_format, outlink->w, outlink->h, &wanted);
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

static int check_foreign_tags(AVFilterContext *ctx, const Source *source, const Conversion *conversion)
{
    const Tags *in = &conversion->in, *wanted = &conversion->wanted;
    const enum AVPixelFormat format = conversion->dst_format;
    const pixfuse_config *config = &conversion->config;
    const int pads = !keeps(conversion, PIXFUSE_CHANGE_BORDER);
    const int pads_in_color = pads && config->fill_rgb[0] + config->fill_rgb[1] + config->fill_rgb[2] > 0;
    const int new_primaries = asks_for_change(TAG_PRIMARIES, in, wanted);
    const int needs_light = new_primaries || asks_for_change(TAG_TRANSFER, in, wanted) || config->linear_light;
    const int needs_rgb = needs_light || config->lut || is_rgb(format) || asks_for_change(TAG_MATRIX, in, wanted);
    const int acts_on[TAG_COUNT] = {
        [TAG_MATRIX] = needs_rgb || pads,
        [TAG_RANGE] = 1,
        [TAG_CHROMA_LOC] = 1,
        [TAG_TRANSFER] = needs_light || pads_in_color,
        [TAG_PRIMARIES] = new_primaries || pads_in_color,
    };

    /* Its frames may be tagged as anything, even as what is asked for. Their metadata suits only deep YUV as it is. */
    if (source->dolby_vision_5 && !source->decodes_dolby_vision &&
        (needs_rgb || asks_for_change(TAG_RANGE, in, wanted) || !is_yuv(format) || depth_of(format) < 10 ||
         is_given(wanted, TAG_TRANSFER) || is_given(wanted, TAG_PRIMARIES) || ff_convert_options(ctx)->tone_maps)) {
        av_log(
            ctx, AV_LOG_ERROR,
            "Dolby Vision profile 5 has no HDR10 or HLG base layer, and would come out green and purple; decoding it "
            "needs apply_dovi=1, no lut, a good RPU and YUV of at least 10 bits\n");
        return AVERROR(ENOSYS);
    }

    for (int i = 0; i < TAG_COUNT; i++) {
        if (asks_for_change(i, in, wanted) && is_foreign(i, wanted->of[i])) {
            av_log(ctx, AV_LOG_ERROR, "Cannot convert to the %s %s; set %s to one that -h filter=scale_cuda lists\n",
                   tag_words[i].noun, ff_pixfuse_tag_name(i, wanted->of[i]), tag_words[i].out_option);
            return AVERROR(ENOSYS);
        }
        if (acts_on[i] && is_foreign(i, in->of[i])) {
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

int ff_convert_resolve(AVFilterContext *ctx, const Source *source, Conversion *conversion)
{
    const Tags *in = &conversion->in, *wanted = &conversion->wanted;
    pixfuse_config *config = &conversion->config;
    const pixfuse_desc *dst = &config->dst;
    pixfuse_error error;

    const int ret = check_foreign_tags(ctx, source, conversion);
    if (ret < 0)
        return ret;
    if (pixfuse_config_resolve(config, &error))
        return ff_pixfuse_error(ctx, &error);

    const int resolved[TAG_COUNT] = {dst->matrix, dst->range, dst->chroma_loc, dst->transfer, dst->primaries};
    for (int i = 0; i < TAG_COUNT; i++)
        conversion->tags.of[i] =
            is_foreign(i, in->of[i]) ? in->of[i] : output_tag(i, resolved[i], in->of[i], wanted->of[i]);
    return 0;
}

void ff_convert_tag_link(AVFilterLink *outlink, const Conversion *conversion, int from_frame)
{
    if (!is_rgb(conversion->src_format) || !is_yuv(conversion->dst_format))
        return;
    outlink->color_range = conversion->tags.of[TAG_RANGE];

    /* Deep RGB may turn out to be HDR, which gets another matrix. */
    if (from_frame || depth_of(conversion->src_format) <= 8 || conversion->tags.of[TAG_MATRIX] != AVCOL_SPC_BT709)
        outlink->colorspace = conversion->tags.of[TAG_MATRIX];
}
