#include "convert.h"

#include <math.h>

#include "../common/compat.h"

#include "libavutil/dovi_meta.h"
#include "libavutil/mastering_display_metadata.h"

static const void *find(const AVFrame *frame, enum AVFrameSideDataType type, size_t size)
{
    const AVFrameSideData *side_data = av_frame_get_side_data(frame, type);
    return side_data && side_data->size >= size ? side_data->data : NULL;
}

static int asks_for_light(const ConvertOptions *options)
{
    return options->tone_maps || ff_pixfuse_tag_is_set(TAG_TRANSFER, options->out.of[TAG_TRANSFER]) ||
           ff_pixfuse_tag_is_set(TAG_PRIMARIES, options->out.of[TAG_PRIMARIES]);
}

/* Takes the first peak that is plausible: at least SDR's 100 nits, and within PQ. Real files have others, mostly from
 * tools that wrote the wrong unit or a placeholder. A `nits` of 0 means unknown. */
static void consider_peak(Source *source, double nits, double least)
{
    if (source->peak > 0 || nits == 0)
        return;
    if (nits >= FFMAX(least, 100) && nits <= 10000)
        source->peak = nits;
    else if (isnan(source->implausible_peak))
        source->implausible_peak = nits;
}

static void read_peak(const AVFrame *frame, Source *source)
{
    const AVContentLightMetadata *light = find(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, sizeof(*light));
    const AVMasteringDisplayMetadata *display = find(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, sizeof(*display));

    /* The brightest pixel cannot be darker than the brightest frame's mean. */
    if (light)
        consider_peak(source, light->MaxCLL, light->MaxFALL <= 10000 ? light->MaxFALL : 0);
    if (display && display->has_luminance && display->max_luminance.den)
        consider_peak(source, av_q2d(display->max_luminance), 0);
}

void ff_convert_read_side_data(const ConvertOptions *options, const AVFrame *frame, Source *source)
{
    const int given = options->in.of[TAG_TRANSFER];
    const int transfer = ff_pixfuse_tag_is_set(TAG_TRANSFER, given) ? given : source->tags.of[TAG_TRANSFER];

    source->peak = options->config.peak;
    source->implausible_peak = NAN;
    if (!frame->nb_side_data)
        return;
    /* HLG is relative to whatever display shows it, so the one that it was graded on says nothing of its codes. */
    if (asks_for_light(options) && (transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_LINEAR))
        read_peak(frame, source);

    /* This is how FFmpeg's decoders tell the profile. */
    const AVDOVIMetadata *dolby = find(frame, AV_FRAME_DATA_DOVI_METADATA, sizeof(*dolby));
    const AVDOVIRpuDataHeader *header = dolby ? av_dovi_get_header(dolby) : NULL;
    source->dolby_vision_5 = header && header->vdr_rpu_profile == 0 && header->bl_video_full_range_flag;
}

static void prune(const ConvertOptions *options, const Conversion *conversion, int keeps_light, SideData side_data)
{
    const int keeps_color = keeps_light && keeps(conversion, PIXFUSE_CHANGE_CODING);
    const struct {
        enum AVFrameSideDataType type;
        int holds;
    } beyond_ffmpegs_lists[] = {
        {AV_FRAME_DATA_DISPLAYMATRIX, options->rotate != ROTATE_AUTO},
        {AV_FRAME_DATA_AFD, keeps(conversion, CHANGES_FRAMING)},
        {AV_FRAME_DATA_VIDEO_ENC_PARAMS, keeps(conversion, CHANGES_GEOMETRY)},
        {AV_FRAME_DATA_DOVI_RPU_BUFFER, keeps_color},
        {AV_FRAME_DATA_DOVI_METADATA, keeps_color},
        {AV_FRAME_DATA_AMBIENT_VIEWING_ENVIRONMENT, keeps_light},
    };

    if (!side_data.count || !*side_data.count)
        return;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(beyond_ffmpegs_lists); i++)
        if (!beyond_ffmpegs_lists[i].holds)
            av_frame_side_data_remove(side_data.entries, side_data.count, beyond_ffmpegs_lists[i].type);
    compat_remove_side_data(side_data, (keeps(conversion, CHANGES_GEOMETRY) ? 0 : AV_SIDE_DATA_PROP_SIZE_DEPENDENT) |
                                           (keeps_light ? 0 : AV_SIDE_DATA_PROP_COLOR_DEPENDENT));
}

void ff_convert_prune_frame(const ConvertOptions *options, const Conversion *conversion, AVFrame *frame)
{
    prune(options, conversion, keeps(conversion, PIXFUSE_CHANGE_LIGHT), compat_frame_side_data(frame));
}

/* The input's light is unknown until a frame comes, so whatever might become untrue goes. HDR10's data stays true for
 * HDR10 output, which is never tone mapped. */
void ff_convert_prune_link(const ConvertOptions *options, const Conversion *conversion, AVFilterLink *link)
{
    const pixfuse_desc *dst = &conversion->config.dst;
    const int hdr10 =
        dst->transfer == PIXFUSE_TRANSFER_PQ && (!dst->primaries || dst->primaries == PIXFUSE_PRIMARIES_BT2020);
    const SideData side_data = compat_link_side_data(link);

    prune(options, conversion, hdr10 || !asks_for_light(options), side_data);
    if (side_data.count && asks_for_light(options))
        av_frame_side_data_remove(side_data.entries, side_data.count, AV_FRAME_DATA_ICC_PROFILE);
}
