#include "convert.h"

#include "../common/compat.h"

#include "libavutil/mastering_display_metadata.h"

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

/* Where PQ stays PQ, the static metadata stays too, within the new peak. */
int ff_convert_prune_frame(const ConvertOptions *options, const Conversion *conversion, AVFrame *frame)
{
    const pixfuse_config *config = &conversion->config;
    const int stays_pq =
        (config->dolby_vision || (config->target_peak > 0 && config->src.transfer == PIXFUSE_TRANSFER_PQ)) &&
        config->dst.transfer == PIXFUSE_TRANSFER_PQ && config->dst.primaries == PIXFUSE_PRIMARIES_BT2020;
    const int limit = config->target_peak > 0 ? (int)config->target_peak : 10000;
    const AVContentLightMetadata *old_light =
        stays_pq ? side_data_of(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, sizeof(*old_light)) : NULL;
    const AVMasteringDisplayMetadata *old_display =
        stays_pq ? side_data_of(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, sizeof(*old_display)) : NULL;
    const int has_light = old_light != NULL, has_display = old_display != NULL;
    const AVContentLightMetadata light = has_light ? *old_light : (AVContentLightMetadata){0};
    const AVMasteringDisplayMetadata display = has_display ? *old_display : (AVMasteringDisplayMetadata){0};

    prune(options, conversion, keeps(conversion, PIXFUSE_CHANGE_LIGHT), compat_frame_side_data(frame));
    if (has_light) {
        AVContentLightMetadata *kept = av_content_light_metadata_create_side_data(frame);
        if (!kept)
            return AVERROR(ENOMEM);
        *kept = (AVContentLightMetadata){FFMIN(light.MaxCLL, (unsigned)limit), FFMIN(light.MaxFALL, (unsigned)limit)};
    }
    if (has_display) {
        AVMasteringDisplayMetadata *kept = av_mastering_display_metadata_create_side_data(frame);
        if (!kept)
            return AVERROR(ENOMEM);
        *kept = display;
        if (av_q2d(display.max_luminance) > limit)
            kept->max_luminance = (AVRational){limit, 1};
    }
    return 0;
}

/* The input's light is unknown until a frame comes, so whatever might become untrue goes. HDR10's data stays true for
 * HDR10 output, unless that has a peak of its own. */
void ff_convert_prune_link(const ConvertOptions *options, const Conversion *conversion, AVFilterLink *link)
{
    const pixfuse_desc *dst = &conversion->config.dst;
    const int hdr10 = dst->transfer == PIXFUSE_TRANSFER_PQ && options->config.target_peak == 0 &&
                      !options->config.lut && (!dst->primaries || dst->primaries == PIXFUSE_PRIMARIES_BT2020);
    const SideData side_data = compat_link_side_data(link);

    prune(options, conversion, hdr10 || !asks_for_light(options), side_data);
    if (side_data.count && asks_for_light(options))
        av_frame_side_data_remove(side_data.entries, side_data.count, AV_FRAME_DATA_ICC_PROFILE);
}
